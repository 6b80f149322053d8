"""Surveys the columns that no requirement reads, for `explore`.

`columns` adds them to a scan's plan. `features` and `levels` cut each into a few levels, `survey` sums the
rows by those levels, and `spots` tallies any set of levels as a requirement would tally a slice.
"""
