"""All that the formats need to know of a result's `limit.kind`."""

import math
from dataclasses import dataclass, replace

from acceptance.results.records import Limit


@dataclass(frozen=True)
class StoredKind:
    is_share: bool = False  # always shown in percent. Any other figure is if its criterion is
    ends: tuple[float, float] = (-math.inf, math.inf)  # that the figure cannot pass
    counts_events: bool = True  # whether the events are evidence, to be shown beside the trials
    by_share_beyond: bool = False  # whether the verdict is that of the share of values beyond the limit
    of_values: bool = False  # whether the trials are measured values


_VALUES = StoredKind(counts_events=False, of_values=True)
_KINDS = {
    "proportion": StoredKind(is_share=True, ends=(0, 1)),
    "rate": StoredKind(ends=(0, math.inf)),
    "auc": StoredKind(ends=(0, 1), counts_events=False),
    "quantile": replace(_VALUES, counts_events=True, by_share_beyond=True),
    "mean": _VALUES,
}


def stored_kind(limit: Limit, method: str = "auto") -> StoredKind:
    kind = _KINDS[limit.kind]
    if kind.by_share_beyond and (limit.lower or method == "normal"):
        return _VALUES
    if limit.against_baseline:
        kind = replace(kind, ends=(0 if limit.against_baseline == "ratio" else -math.inf, math.inf))
    return replace(kind, is_share=False) if limit.metric.lower() == "f1" else kind
