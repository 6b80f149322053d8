"""The stored format of a result, and what can be told from it alone."""
