"""What a pool yields when its flagged rows are all labelled, and one in k of the others.

Weights are given as shares of the largest, so a flagged row has 1/k and any other drawn row has 1.
"""

from dataclasses import dataclass

import numpy as np

from acceptance.stats.bisection import first_float, for_all
from acceptance.stats.bounds import Floats

_BOLDEST = 0.99  # the largest bet, which leaves some wealth after a failure of the largest weight


@dataclass(frozen=True)
class Yield:
    """The kinds of labelled unit, with the mean number of each for one trial or one unit of exposure.

    `y` and `m` are a unit's weighted failures and trials. A rate's events have no size of their own, and
    `exposure` is the weighted exposure that comes with them.
    """

    y: Floats
    m: Floats
    count: Floats
    exposure: float
    labelled: float  # the share of the pool that is labelled

    @classmethod
    def of(cls, rate: float, *, one_in: int, catches: float, marks: float, is_rate: bool) -> "Yield":
        """For a system that fails at `rate`, and a flag that `catches` and `marks` these shares.

        >>> round(Yield.of(0.005, one_in=5, catches=0.8, marks=0.02, is_rate=False).labelled, 3)
        0.216
        """
        light, caught, missed = 1 / one_in, rate * catches, rate * (1 - catches)
        if is_rate:
            events = np.array([caught, missed * light])
            return cls(np.array([light, 1]), np.zeros(2), events, light, marks + (1 - marks) * light)
        marks = min(max(marks, caught), 1 - missed)  # the flag marks the failures that it catches
        count = np.array([caught, marks - caught, missed * light, max(1 - marks - missed, 0) * light])
        y, m = np.array([light, 0, 1, 0]), np.array([light, light, 1, 1])
        return cls(y, m, count, 0.0, float(count.sum()))

    def growth(self, bet: float, limit: float) -> float:
        """What one trial or unit of exposure adds to the log wealth of a sequential test, on average."""
        return float(self.count @ np.log1p(bet * (limit * self.m - self.y)) + bet * limit * self.exposure)

    def best_bet(self, limit: float) -> float:
        """The bet with the highest growth. Growth is concave in the bet, so its slope falls."""
        gains = limit * self.m - self.y

        def is_falling(bets: Floats) -> np.typing.NDArray[np.bool_]:
            slopes = (gains / (1 + np.outer(bets, gains))) @ self.count + limit * self.exposure
            return np.asarray(slopes <= 0)

        start = np.zeros(1)
        return float(first_float(for_all(is_falling, start), start, start + _BOLDEST)[0])
