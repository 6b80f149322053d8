"""Bounds on the area under the ROC curve."""

import numpy as np
import scipy

from acceptance.stats.bounds import Bounds, Floats
from acceptance.stats.exact import clopper_pearson


def auc_bounds(auc: Floats, positives: Floats, negatives: Floats, *, risk: float) -> Bounds:
    """Clopper-Pearson on the smaller class, whose variance no distribution of scores exceeds."""
    n = np.minimum(positives, negatives)
    return clopper_pearson(np.clip(auc * n, 0, n), n, risk=risk)


def delong(auc: Floats, variance: Floats, *, risk: float) -> Bounds:
    """The interval of DeLong, DeLong and Clarke-Pearson (1988). It is too narrow to decide on."""
    margin = -scipy.special.ndtri(risk) * np.sqrt(variance)
    return Bounds(np.maximum(auc - margin, 0), np.minimum(auc + margin, 1))
