"""Stated limits on input, set well above real use. Past one of them comes a quick refusal."""

FILE_BYTES = 2_000_000
INCLUDED_FILES = 200  # which together may hold FILE_BYTES
INCLUDE_DEPTH = 20
YAML_DEPTH = 30
YAML_NODES = 500_000  # with every alias written out
YAML_TEXT = 10_000_000  # characters, likewise
EXPRESSION_LENGTH = 10_000
EXPRESSION_BRACKETS = 25
EXPRESSION_DEPTH = 60
EXPRESSION_TERMS = 20_000  # with `in`, `between` and chained comparisons written out
SLICES = 250_000  # of one requirement
SLICE_LIMITS = 2_000  # entries under one requirement's `limits`
PARTS = 500  # of one requirement: its distinct limits, for each condition under `per_each`
WINDOW = 10_000
