"""Dates and times as they are written in a requirement file."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, time
from typing import Literal

DAY = 86_400


@dataclass(frozen=True)
class Moment:
    grain: Literal["day", "instant", "clock"]
    seconds: float  # since 1970, or for a time of day since midnight


def parse_moment(text: str) -> Moment | None:
    """`2024-03-01`, `2024-03-01 18:30` or `18:30`; None for anything else."""
    text = text.strip().upper()
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?", text):
            when = datetime.fromisoformat(text)
            seconds = when.replace(tzinfo=when.tzinfo or UTC).timestamp()
            return Moment("day" if len(text) == len("2024-03-01") else "instant", seconds)
        if text == "24:00":
            return Moment("clock", DAY)
        if re.fullmatch(r"\d\d?:\d\d(:\d\d(\.\d+)?)?", text):
            clock = time.fromisoformat(text if text[1] != ":" else "0" + text)
            return Moment(
                "clock", clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6
            )
    except ValueError:
        pass
    return None
