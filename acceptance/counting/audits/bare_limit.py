"""The doubt `bare-limit`: a limit such as 0.5, where 0.5% may be meant."""

import re
from collections.abc import Iterator

from acceptance.doubts import Doubt
from acceptance.spec.criteria import Criterion
from acceptance.words import percent, plain_number

_LAX = 0.1


def bare_limit(criterion: Criterion) -> Iterator[Doubt]:
    """Against a baseline it is the margin, which allows more failures whichever way the limit points."""
    is_margin = criterion.baseline == "difference"
    share = criterion.limit if criterion.is_upper else -criterion.limit
    is_share = criterion.kind in ("proportion", "f1") and (is_margin or not criterion.baseline)
    if is_share and share >= _LAX and re.search(r"[0-9.]$", criterion.text):
        yield Doubt(
            "bare-limit",
            f"In '{criterion.text}', {plain_number(share)} means {percent(share)}. Write "
            f"{plain_number(share)}% if that is meant, and otherwise {percent(share)}.",
        )
