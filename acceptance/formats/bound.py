"""The bounds on one count, for the terminal."""

import math

from acceptance.checking.single_count import BoundResult
from acceptance.formats.common import numbers


def bound_text(found: BoundResult) -> str:
    percent, unit = found.exposure is None, found.unit or "units"
    if found.exposure is None:
        size, per, suffix = numbers.counted(found.trials or 0, "trial"), 1, ""
        method = "Clopper-Pearson, exact if the trials are independent"
    else:
        size, per = f"{numbers.stated(found.exposure)} {unit}", 10 ** max(int(math.log10(found.exposure)), 0)
        suffix = f" per {per:,} {unit}" if per > 1 else f" per {found.unit or 'unit'}"
        method = "Garwood, exact if the events are independent"
    lines = [
        f"{numbers.counted(found.events, 'event')} in {size}",
        f"  estimate     {numbers.nearest(found.estimate * per, percent=percent)}{suffix}",
        f"  lower bound  {numbers.lower(found.lower * per, percent=percent)}{suffix}",
        f"  upper bound  {numbers.upper(found.upper * per, percent=percent)}{suffix}",
    ]
    if found.rule_of_three is not None:
        lines[-1] += f"  (rule of three: {numbers.nearest(found.rule_of_three * per, percent=percent)})"
    lines.append(f"Bounds are {numbers.confidence(found.confidence, found.sides)}. {method}.")
    return "\n".join(lines) + "\n"
