"""Simulated tables for `explore`, and ways to search them and to paste what was found."""

import re

import numpy as np
import pandas as pd
import yaml

import acceptance

PAIR = "light == 'night' and sky == 'rain'"
MISSES = {"correlated_by": "none", "metrics": {"missed": {"events": "miss"}}}
TRACKS = MISSES | {"correlated_by": "track", "order": "step"}
BRAKES = {"correlated_by": "none", "exposure": {"km": "km"}, "metrics": {"brakes": {"events": "n"}}}
BURSTS = BRAKES | {"correlated_by": "drive", "burst": 3}


def conditions(rng, size):
    return pd.DataFrame(
        {
            "light": rng.choice(["day", "dusk", "night"], size, p=[0.5, 0.2, 0.3]),
            "sky": rng.choice(["clear", "rain", "fog", "snow"], size),
            "range_m": rng.uniform(0, 100, size).round(1),
        }
    )


def objects(rng, size=6000, rate=lambda rows: 0.02):
    rows = conditions(rng, size)
    return rows.assign(miss=(rng.random(size) < rate(rows)).astype(int))


def tracks(rng, count=1500, rate=lambda rows: 0.02, correlation=0.5):
    """Tracks of geometric length that come closer. Each has a miss rate of its own, around `rate`."""
    rows = conditions(rng, count).rename_axis("track").reset_index()
    mean, spread = rate(rows) * np.ones(count), 1 / correlation - 1
    own = rng.beta(mean * spread, (1 - mean) * spread) if correlation < 1 else rng.random(count) < mean
    rows = rows.loc[rows.index.repeat(rng.geometric(0.15, count))].reset_index(drop=True)
    step = rows.groupby("track").cumcount()
    miss = (rng.random(len(rows)) < own[rows["track"]]).astype(int)
    return rows.assign(step=step, range_m=(rows["range_m"] - step / 4).abs().round(1), miss=miss)


def drives(rng, size=2000, rate=lambda rows: 0.002, burst=1):
    rows = conditions(rng, size).rename_axis("drive").reset_index()
    km = rng.uniform(10, 200, size).round(1)
    return rows.assign(km=km, n=burst * rng.poisson(rate(rows) * km / burst))


def at_night_in_rain(weak, usual):
    return lambda rows: np.where((rows["light"] == "night") & (rows["sky"] == "rain"), weak, usual)


def file_of(data=MISSES, criterion="missed <= 2%", **requirement):
    requirement = {key.rstrip("_"): value for key, value in requirement.items()}
    return {"data": {"t": data}, "requirements": [{"id": "R1", "criterion": criterion, **requirement}]}


def explore(rows, *args, **requirement):
    return acceptance.explore(file_of(*args, **requirement), {"t": rows})


def found(rows, *args, **requirement):
    return [spot.condition for spot in explore(rows, *args, **requirement).findings]


def left_out(exploration):
    return {each.column: each.reason for each in exploration.searches[0].left_out}


def assert_pasting_works(file, data=None):
    """Each printed line, pasted as it says, makes a slice that fails with the counts that were shown."""
    exploration = acceptance.explore(file, data)
    lines = re.findall(r"(?m)^ {6}(\S+: \{value: .*)$", str(exploration))
    pasted = yaml.load("\n".join(lines), yaml.BaseLoader)
    assert list(pasted) == [spot.name for spot in exploration.findings]
    sets = {
        name: own | {"conditions": own.get("conditions", {}) | pasted} for name, own in file["data"].items()
    }
    (requirement,) = file["requirements"]
    for spot in exploration.findings:
        by_per = {"data": sets, "requirements": [requirement | {"per": spot.name}]}
        slices = {s.slice[spot.name]: s for s in acceptance.check(by_per, data).requirements[0].slices}
        assert set(slices) == {"true", "false"}
        where = f"({requirement.get('where', 'true')}) and {spot.condition}"
        by_where = file | {"requirements": [requirement | {"where": where, "per": []}]}
        for own in (slices["true"], acceptance.check(by_where, data).requirements[0].slices[0]):
            assert own.verdict == "fail"
            assert _counts(own) == _counts(spot)
    return exploration


def _counts(own):
    return own.events, own.trials, own.exposure, own.clusters


_RATE = "brakes <= 2 per 1,000 km"
# None of these has a weak spot. The true rate is at the limit, or as stated.
UNIFORM = {
    "independent rows": lambda rng: found(objects(rng, 3000)),
    "independent rows, at five times the limit": lambda rng: found(objects(rng, 3000, lambda rows: 0.1)),
    "a rate": lambda rng: found(drives(rng), BRAKES, _RATE),
    "a rate in bursts of 3": lambda rng: found(drives(rng, burst=3), BURSTS, _RATE),
    "tracks with correlated misses": lambda rng: found(tracks(rng, 600), TRACKS),
    "tracks that are missed whole": lambda rng: found(tracks(rng, 600, correlation=1), TRACKS),
    "collapse: all, beyond the limit": lambda rng: found(
        tracks(rng, 600, lambda rows: 0.3, correlation=0.1), TRACKS, collapse="all"
    ),
}
PLANTED = {
    "6,000 rows, 8% against 1%": lambda rng: found(objects(rng, 6000, at_night_in_rain(0.08, 0.01))),
    "3,000 tracks, 15% against 1%": lambda rng: found(
        tracks(rng, 3000, at_night_in_rain(0.15, 0.01)), TRACKS
    ),
    "2,000 drives with bursts, 10 against 1 per 1,000 km": lambda rng: found(
        drives(rng, 2000, at_night_in_rain(0.01, 0.001), burst=3), BURSTS, _RATE
    ),
}


def simulated(scenario, runs):
    return [scenario(np.random.default_rng(seed)) for seed in range(runs)]
