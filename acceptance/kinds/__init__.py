"""The kinds of requirement, one module each. `dispatch` is the only place that chooses among them.

`plan` and `bound` must start without loading a query engine or a parser of requirement files. So a kind
imports what it needs from `counting` inside the methods that count.
"""
