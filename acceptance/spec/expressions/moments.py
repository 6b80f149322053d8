"""Dates and times as they are written in a requirement file."""

import re
from calendar import monthrange
from datetime import UTC, datetime, time
from typing import Literal, NamedTuple

DAY = 86_400
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Moment(NamedTuple):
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


def days_of_month(text: str) -> tuple[str, str] | None:
    """The first and the last day of a month such as `NOV-2025` or `2025-11`; None for anything else."""
    text = text.strip().lower()
    if named := re.fullmatch(f"({'|'.join(MONTHS)})[a-z]*[-/ ]([12][0-9]{{3}})", text):
        text = f"{named[2]}-{MONTHS.index(named[1]) + 1:02}"
    if not re.fullmatch("[12][0-9]{3}-(0[1-9]|1[0-2])", text):
        return None
    return f"{text}-01", f"{text}-{monthrange(int(text[:4]), int(text[5:]))[1]}"
