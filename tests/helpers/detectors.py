"""Simulated detectors, and requirement files for them."""

import numpy as np
import pandas as pd

DETECTOR = {"correlated_by": "none", "actual": "label == 1", "predicted": "score >= 1"}
SKY = {"conditions": {"sky": ["clear", "fog"]}}


def file_of(*requirements, more=None, **data):
    """Requirements R1, R2, ... on the data set `t`. One that is text is a criterion."""
    listed = [{"criterion": each} if isinstance(each, str) else each for each in requirements]
    return {
        "data": {"t": DETECTOR | data, **(more or {})},
        "requirements": [{"id": f"R{n}", **each} for n, each in enumerate(listed, 1)],
    }


def frames(tracks=400, length=5, gap=4.0, seed=1, digits=None):
    """Half of the tracks are pedestrians. They score `gap` higher, or a little less in fog."""
    generator = np.random.default_rng(seed)
    track = np.repeat(np.arange(tracks), length)
    label, fog = track % 2, track % 4 > 1
    noise = 0.6 * generator.normal(size=tracks)[track] + 0.8 * generator.normal(size=track.size)
    score = label * (gap - 0.4 * fog) - 1 + noise
    return pd.DataFrame(
        {
            "track": track,
            "frame": np.tile(np.arange(length), tracks),
            "sky": np.where(fog, "fog", "clear"),
            "km": generator.integers(1, 9, track.size) / 4,
            "label": label,
            "score": score if digits is None else score.round(digits),
        }
    )
