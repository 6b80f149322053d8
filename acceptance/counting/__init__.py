"""From rows to tallies: which rows count, in which slices and clusters."""
