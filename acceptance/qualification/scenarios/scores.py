"""The area under the ROC curve, and precision and npv at another prevalence."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
from scipy import special

from acceptance.qualification import samples
from acceptance.qualification.chances import Experiment, Role, Scenario, binomial, enumerated, rule, simulated
from acceptance.qualification.populations import tracks
from acceptance.stats.bounds import Floats
from acceptance.stats.tallies import Classes, Counts, Ranks, Tally

# Each class scores at one of two levels. The AUC, from the shares x of positives and y of negatives that
# are at their worse level, is linear in each, so the true shares give the true AUC. These are far harder
# on a bound than smooth scores are.
_Auc = Callable[[Floats, Floats], Floats]
_LEVELS: dict[str, _Auc] = {
    "outliers beyond the other class": lambda x, y: (1 - x) * (1 - y),
    "only outliers overlap": lambda x, y: 1 - x * y,
    "a yes-or-no score": lambda x, y: 1 - (x + y) / 2,
}
_CLASSES = (
    (5, 0.46, 5, 0.01),
    (5, 0.01, 5, 0.001),
    (29, 0.1, 10_000, 1e-6),
    (46, 0.1, 5000, 0.002),
    (60, 0.11, 5000, 0.95),
    (100, 0.05, 100, 0.05),
    (20_000, 1e-5, 1000, 0.02),
)
# The prevalence, the positives with their recall, and the negatives with their false positive rate.
_DETECTORS = (
    (0.01, 100, 0.69, 900, 0.067),
    (0.01, 5000, 0.999, 370, 0.01),
    (1e-4, 10, 0.5, 1_000_000, 1e-4),
    (1e-4, 1000, 0.9, 38_000, 1e-4),
    (0.5, 4, 0.4, 6, 0.5),
)


def scenarios() -> Iterator[Scenario]:
    yield from _two_levels()
    yield from _smooth_scores()
    yield from _prevalences()


def _ranked(auc: Floats, positives: int, negatives: int) -> Tally:
    ones = np.ones(auc.shape)
    pairs = ones * positives * negatives
    return Ranks(auc * positives * negatives, pairs, None, ones * positives, ones * negatives, ones * 0)


def _at_levels(auc: _Auc, positives: int, negatives: int, low: Floats, high: Floats) -> Tally:
    return _ranked(auc(low / positives, high / negatives), positives, negatives)


def _two_levels() -> Iterator[Scenario]:
    for (name, auc), (positives, x, negatives, y) in product(_LEVELS.items(), _CLASSES):
        truth = float(auc(np.array(x), np.array(y)))
        counts = partial(binomial, positives, x), partial(binomial, negatives, y)
        experiment = enumerated(partial(_at_levels, auc, positives, negatives), *counts)
        text = f"{truth:.7g}, {positives:,} positives, {negatives:,} negatives, {name}"
        yield Scenario("auc", text, rule(f"auc >= {truth}"), experiment)


def _smooth_scores() -> Iterator[Scenario]:
    """Scores from N(2, 1) and N(0, 1), in steps of 0.2."""
    edges = np.concatenate([[-np.inf], np.linspace(-3, 5, 41), [np.inf]])
    of_positives, of_negatives = np.diff(special.ndtr(edges - 2)), np.diff(special.ndtr(edges))

    def auc(high: Floats, low: Floats) -> Floats:
        area: Floats = (high * (low.cumsum(axis=-1) - low / 2)).sum(axis=-1)
        return area

    def sample(positives: int, negatives: int) -> Experiment:
        def draw(runs: int, generator: np.random.Generator) -> Tally:
            high = samples.draw(of_positives, positives, runs, generator) / positives
            low = samples.draw(of_negatives, negatives, runs, generator) / negatives
            return _ranked(auc(high, low), positives, negatives)

        return simulated(draw)

    truth = float(auc(of_positives, of_negatives))
    for positives, negatives in ((40, 40), (100, 900), (2000, 2000)):
        text = f"{truth:.2f}, {positives:,} positives, {negatives:,} negatives, normal scores"
        yield Scenario("auc", text, rule(f"auc >= {truth}"), sample(positives, negatives))
    text = f"{truth:.2f} against 0.85, 100 positives, 900 negatives"
    yield Scenario("auc", text, rule("auc >= 0.85"), sample(100, 900), Role.GOOD)


def _precision(prevalence: float, recall: float, alarms: float) -> float:
    return 1 / (1 + (1 - prevalence) * alarms / (prevalence * recall))


def _detector(positives: int, recall: float, negatives: int, alarms: float) -> Experiment:
    counts = partial(binomial, positives, recall), partial(binomial, negatives, alarms)
    return enumerated(lambda tp, fp: Classes(Counts.of(tp, positives), Counts.of(fp, negatives)), *counts)


def _prevalences() -> Iterator[Scenario]:
    for prevalence, positives, recall, negatives, alarms in _DETECTORS:
        judge = rule(f"precision >= {_precision(prevalence, recall, alarms)}", prevalence=prevalence)
        text = f"at {prevalence:g}, {positives:,} positives, {negatives:,} negatives"
        yield Scenario("prevalence", text, judge, _detector(positives, recall, negatives, alarms))
        npv = _precision(1 - prevalence, 1 - alarms, 1 - recall)
        judge = rule(f"npv >= {npv}", prevalence=prevalence)
        yield Scenario("prevalence", f"npv {text}", judge, _detector(positives, recall, negatives, alarms))
    classes = tracks("geometric", "in whole tracks", 0.1), tracks("equal", "in whole tracks", 0.01)

    def draw(runs: int, generator: np.random.Generator) -> Tally:
        positives, negatives = (samples.draw(each.share, 10_000, runs, generator) for each in classes)
        return Classes(
            samples.of_tracks(classes[0], positives, events_fail=False),
            samples.of_tracks(classes[1], negatives),
        )

    judge = rule(f"precision >= {_precision(0.01, 0.9, 0.01)}", prevalence=0.01, largest_cluster=400)
    yield Scenario("prevalence", "at 0.01, 10,000 tracks of each class", judge, simulated(draw))
    text, good = "65% against 50% at 1%, 500 positives, 10,000 negatives", _detector(500, 0.9, 10_000, 0.005)
    yield Scenario("prevalence", text, rule("precision >= 50%", prevalence=0.01), good, Role.GOOD)
