"""From files to typed rows, and one scan of them. Nothing here knows a requirement."""
