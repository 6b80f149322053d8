"""The result of `check`, in each format."""
