"""One weak range must not drown among the pairs of many other columns."""

import numpy as np
import pandas as pd
from explored import MISSES, found

CARS = MISSES | {"correlated_by": "track", "weigh": "clusters"}


def cars(seed, far_miss_rate, count=400, far=20):
    """Simulated tracks of ten frames, of which a few lie beyond 60 m, with nine columns of noise."""
    rng = np.random.default_rng(seed)
    distance = np.concatenate([rng.uniform(5, 60, count - far), rng.uniform(60, 80, far)]).round(1)
    mean = np.where(distance >= 60, far_miss_rate, 0.08)
    own_rate = rng.beta(2 * mean, 2 * (1 - mean))
    track = np.repeat(np.arange(count), 10)
    noise = {name: rng.random(track.size).round(3) for name in "abcdefghi"}
    miss = (rng.random(track.size) < own_rate[track]).astype(int)
    return pd.DataFrame({"track": track, "distance": distance[track], **noise, "miss": miss})


def test_a_few_far_tracks_are_found_without_naming_their_column():
    spots = [found(cars(seed, 0.62), CARS, "missed <= 20%") for seed in range(5)]
    assert spots == [["distance >= 60"]] * 5


def test_nothing_is_found_where_far_tracks_are_like_the_rest():
    assert [found(cars(seed, 0.08), CARS, "missed <= 8%") for seed in range(3)] == [[], [], []]
