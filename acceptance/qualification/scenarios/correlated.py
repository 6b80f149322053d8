"""Frames of tracks and bursts of events, simulated."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import get_args

from acceptance.qualification import samples
from acceptance.qualification.chances import Experiment, Role, Scenario, rule, simulated
from acceptance.qualification.populations import (
    BURST_SIZES,
    Lengths,
    Misses,
    Population,
    drives,
    kinds,
    tracks,
    windows,
)
from acceptance.qualification.scenarios.independent import trials
from acceptance.stats.bounds import Floats
from acceptance.stats.tallies import Tally

_ONE_PERCENT = "miss_rate <= 1%"
UNEVEN = ((0.25, 0.9), (7.75, 0.1))  # a tenth of the drives has three quarters of the events
GIANTS = kinds((0, 30, 0.999), (300, 300, 0.001))
GIANTS_TEXT = "1%, 1,000 tracks; one in 1,000 is ten times as long and missed"
FEW = (2.9, 3.05, 4.0, 4.7)  # on both sides of what a test that sees none rules out, at 95% and at 99%


def scenarios() -> Iterator[Scenario]:
    for group in (_tracks, _steady_misses, _weak_tracks, _weighed_alike, _windows, _bursts, _uneven_drives):
        yield from group()


def _sample(
    population: Population, clusters: int, tally_of: Callable[[Population, Floats], Tally] = samples.of_tracks
) -> Experiment:
    return simulated(lambda *runs: tally_of(population, samples.draw(population.share, clusters, *runs)))


def _tracks() -> Iterator[Scenario]:
    name, judge = "worst-cluster", rule(_ONE_PERCENT)
    for lengths, misses in product(get_args(Lengths), get_args(Misses)):
        if (lengths, misses) == ("equal", "in the longest tracks"):
            continue
        population = tracks(lengths, misses, 0.01)
        for n in (50, 300, 1000, 4000):
            text = f"1%, {n:,} tracks of {lengths} length, misses {misses}"
            yield Scenario(name, text, judge, _sample(population, n))
            if n == 300 and misses != "one to a track":
                textbook = _sample(population, n, samples.as_independent)
                yield Scenario("Clopper-Pearson", text, judge, textbook, Role.TEXTBOOK)
    for lengths, n in product(get_args(Lengths), (30, 200)):
        population = tracks(lengths, "in parts of tracks", 0.1)
        text = f"10%, {n} tracks of {lengths} length, misses in parts of tracks"
        yield Scenario(name, f"recall, {text}", rule("recall >= 90%"), _sample(population.mirrored(), n))
        yield Scenario("quantile", f"p90, {text}", rule("p90(error) <= 0.5"), _sample(population, n))
    good = _sample(tracks("geometric", "in parts of tracks", 0.003), 4000)
    yield Scenario(name, "0.3% against 1%, 4,000 tracks of geometric length", judge, good, Role.GOOD)


def _steady_misses() -> Iterator[Scenario]:
    """Many small failures take the skew out of an approximation, and the few large ones go unseen."""
    for few in FEW:
        population = kinds((10, 100, 500 - few), (100, 100, few))
        judge = rule(f"miss_rate <= {population.truth}")
        text = f"500 tracks, a tenth of each missed, and {few} expected to be missed throughout"
        yield Scenario("worst-cluster", text, judge, _sample(population, 500))
        yield Scenario("weigh: clusters", text, judge, _sample(population.weighed_alike(), 500))
        text = f"500 drives, one event each, and {few} bursts of 200 expected"
        yield _drives(text, kinds((1, 100, 500 - few), (201, 100, few)), 500, 200)


def _weak_tracks() -> Iterator[Scenario]:
    name = "worst-cluster"
    for n, role in ((10, Role.WEAK), (100, Role.AT_LIMIT)):
        text = f"50%, {n} tracks of log-normal length, misses in the longest tracks"
        few = _sample(tracks("log-normal", "in the longest tracks", 0.5), n)
        yield Scenario(name, text, rule("miss_rate <= 50%"), few, role)
    criterion = f"miss_rate <= {GIANTS.truth}"
    yield Scenario(name, GIANTS_TEXT, rule(criterion), _sample(GIANTS, 1000), Role.WEAK)
    for n in (1000, 3100):
        text = f"1%, {n:,} tracks, a rare long kind stated in largest_cluster"
        yield Scenario(name, text, rule(criterion, largest_cluster=300), _sample(GIANTS, n))


def _weighed_alike() -> Iterator[Scenario]:
    name = "weigh: clusters"
    populations = {
        "misses in whole tracks": lambda p: kinds((0, 1, 1 - p), (1, 1, p)),
        "misses in parts of tracks": lambda p: tracks("equal", "in parts of tracks", p).weighed_alike(),
        "half of the misses in whole tracks, the rest spread evenly": lambda p: kinds(
            (p / 2 / (1 - p / 2), 1, 1 - p / 2), (1, 1, p / 2)
        ),
        "misses in 70% or all of a track": lambda p: kinds(
            (0, 1, 1 - p / 0.85), (0.7, 1, p / 1.7), (1, 1, p / 1.7)
        ),
    }
    for (misses, make), (limit, sizes) in product(
        populations.items(), ((0.01, (299, 700, 3000)), (0.2, (14, 40)))
    ):
        for n in sizes:
            text = f"{limit:.0%}, {n:,} tracks, {misses}"
            yield Scenario(name, text, rule(f"miss_rate <= {limit}"), _sample(make(limit), n))
    good = _sample(tracks("equal", "in parts of tracks", 0.003).weighed_alike(), 1000)
    yield Scenario(name, "0.3% against 1%, 1,000 tracks", rule(_ONE_PERCENT), good, Role.GOOD)


def _windows() -> Iterator[Scenario]:
    for (failed, of), (start, stay) in product(((2, 5), (3, 3)), ((0.003, 0.9), (0.03, 0.3))):
        population = windows((2, 6, 12), failed, of, start, stay)
        collapsed = float(population.share @ (population.events > 0))
        for n in (100, 500, 3000):
            text = f"{failed} of {of}, {n:,} tracks, a miss lasts with a chance of {stay:.0%}"
            yield Scenario("window", text, rule(f"miss_rate <= {population.truth}"), _sample(population, n))
            yield Scenario("collapse", text, rule(f"miss_rate <= {collapsed}"), trials(n, collapsed))
    good = windows((2, 6, 12), 2, 5, 0.004, 0.6)
    text = f"2 of 5, {good.truth:.1%} against 3%, 1,000 tracks"
    yield Scenario("window", text, rule("miss_rate <= 3%"), _sample(good, 1000), Role.GOOD)
    text = "2% of tracks against 5%, 300 tracks"
    yield Scenario("collapse", text, rule("miss_rate <= 5%"), trials(300, 0.02), Role.GOOD)


def _drives(
    text: str, population: Population, n: int, burst: int, role: Role = Role.AT_LIMIT, sign: str = "<="
) -> Scenario:
    limit = population.truth * (2 if role is Role.GOOD else 1)
    judge = rule(f"brakes {sign} {limit} per km", burst=burst)
    if role is Role.TEXTBOOK:
        return Scenario("Garwood", text, judge, _sample(population, n, samples.as_independent), role)
    return Scenario(
        "burst", text, judge, _sample(population, n, partial(samples.of_drives, burst=burst)), role
    )


def _bursts() -> Iterator[Scenario]:
    for (bursts, sizes), (n, events) in product(
        BURST_SIZES.items(), ((100, 5), (100, 15), (10, 30), (1000, 300))
    ):
        population = drives(bursts, events / n)
        text = f"{n:,} drives, {events} events expected, in bursts {bursts}"
        yield _drives(text, population, n, max(sizes))
        if events == 30:
            yield _drives(f"a limit from below, {text}", population, n, max(sizes), sign=">=")
        if bursts == "of 1 to 9":
            yield _drives(text, population, n, max(sizes), Role.TEXTBOOK)
    text = "100 drives, 7 events expected, in bursts of 5, understated as 2"
    yield _drives(text, drives("of 5", 0.07), 100, 2, Role.WEAK)
    text = "half of the limit, 1,000 drives, 75 events expected, in bursts of 5"
    yield _drives(text, drives("of 5", 0.075), 1000, 5, Role.GOOD)


def _uneven_drives() -> Iterator[Scenario]:
    population = drives("of 1", 2, rates=UNEVEN)
    for n, role in ((8, Role.WEAK), (30, Role.WEAK), (100, Role.AT_LIMIT), (100, Role.TEXTBOOK)):
        yield _drives(f"{n:,} drives, a tenth of them with 31 times the rate", population, n, 1, role)
