"""How a slice stands to its limit, by which every output and the choice of failing rows find the worst."""

import math

from acceptance.results.records import Limit, SliceResult
from acceptance.verdict import Verdict


def deciding_limit(limit: Limit, found: SliceResult) -> tuple[bool, float]:
    """Whether it is one from above, and its value. Of two, it is the one that leaves less room."""
    value = limit.value if found.limit is None else found.limit
    ends = [end for end in (found.lower, found.upper) if end is not None] or [found.estimate or 0]
    if found.lower_limit is not None and min(ends) - found.lower_limit < value - max(ends):
        return False, found.lower_limit
    return limit.operator in ("<=", "<"), value


def badness(limit: Limit, found: SliceResult) -> tuple[int, float]:
    """A fail is as bad as its better bound, and any other slice as its worse one."""
    is_upper, value = (True, 0.0) if found.share_beyond else deciding_limit(limit, found)
    measured = found.share_beyond or found
    bound = measured.upper if is_upper != (found.verdict is Verdict.FAIL) else measured.lower
    return found.verdict.severity, math.inf if bound is None else bound - value if is_upper else value - bound
