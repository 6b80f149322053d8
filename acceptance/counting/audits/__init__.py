"""Examinations of the rows, for whatever could hide a failure."""
