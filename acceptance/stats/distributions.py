"""Quantiles of the beta and gamma distributions, each checked against its own distribution function.

SciPy's inverse beta is off by a factor of two and more for some shapes (a first shape of exactly 1000,
in SciPy 1.17), at times on the unsafe side. So its answer is only a proposal here: one that the
distribution function does not confirm is solved again by bisection.
"""

from collections.abc import Callable

import numpy as np
import scipy

from acceptance.stats.bisection import Index, first_float
from acceptance.stats.bounds import Floats, Mask, floats

_TOLERANCE = 1e-10
_HUGE_SHAPE = 1e5

# Is x at or beyond the quantile? The second argument selects the elements that x belongs to.
_Beyond = Callable[[Floats, Index], Mask]


def beta_upper(a: Floats, b: Floats, risk: float) -> Floats:
    """The point with the probability `risk` above it."""
    a, b = floats(a, b)
    proposal = scipy.special.betainccinv(a, b, risk)
    return _confirmed(proposal, lambda x, at: scipy.special.betaincc(a[at], b[at], x) <= risk, 1.0)


def beta_lower(a: Floats, b: Floats, risk: float) -> Floats:
    """The point with the probability `risk` below it."""
    a, b = floats(a, b)
    proposal = scipy.special.betaincinv(a, b, risk)
    return _confirmed(proposal, lambda x, at: scipy.special.betainc(a[at], b[at], x) >= risk, 1.0)


def gamma_upper(shape: Floats, risk: float) -> Floats:
    """The point with the probability `risk` above it, at a scale of 1."""
    proposal = scipy.special.gammainccinv(shape, risk)
    return _confirmed(proposal, lambda x, at: scipy.special.gammaincc(shape[at], x) <= risk, np.inf)


def gamma_lower(shape: Floats, risk: float) -> Floats:
    """The point with the probability `risk` below it, at a scale of 1.

    Far into the lower tail of a huge shape, SciPy's distribution function cuts its series short, so it
    cannot be the judge there. The Cornish-Fisher expansion is good to 1e-11 for such shapes.
    """
    huge, z = shape > _HUGE_SHAPE, scipy.special.ndtri(risk)
    a, root, rest = shape[huge], np.sqrt(shape[huge]), shape[~huge]
    quantiles = np.empty(shape.shape)
    quantiles[huge] = (
        a + z * root + (z**2 - 1) / 3 + (z**3 - 7 * z) / (36 * root) - (3 * z**4 + 7 * z**2 - 16) / (810 * a)
    )
    proposal = scipy.special.gammaincinv(rest, risk)
    quantiles[~huge] = _confirmed(proposal, lambda x, at: scipy.special.gammainc(rest[at], x) >= risk, np.inf)
    return quantiles


def _confirmed(proposal: Floats, beyond: _Beyond, end: float) -> Floats:
    everywhere = np.arange(proposal.size)
    # Close to 1, what matters is the distance from 1: a recall of 99.9999999% is a miss rate of 1e-9.
    slack = np.maximum(_TOLERANCE * np.minimum(proposal, end - proposal), 4 * np.spacing(proposal))
    just_below = np.maximum(proposal - slack, 0).ravel()
    just_above = np.minimum(proposal + slack, end).ravel()
    off = (beyond(just_below, everywhere) | ~beyond(just_above, everywhere)).reshape(proposal.shape)
    if off.any():
        start = np.zeros(int(off.sum()))
        proposal[off] = first_float(lambda x, at: beyond(x, np.flatnonzero(off)[at]), start, start + end)
    return proposal
