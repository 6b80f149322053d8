"""From a requirement file and its data to a result."""
