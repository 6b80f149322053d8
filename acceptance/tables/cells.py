"""How a stored cell becomes text, a number, a truth value or a time. Each is NULL where it is none."""

import re
from dataclasses import replace

from acceptance.spec.expressions.moments import DAY, MONTHS
from acceptance.tables import sql
from acceptance.tables.notation import grouped_number, thousands_marks
from acceptance.tables.parts import Field
from acceptance.words import FALSE_WORDS, TRUE_WORDS

BLANKS = ("", "nan", "-nan")
# Most cells sort into one of these ranges, and are spared the trimming. Only spaces and the spellings of
# `nan` start a blank, so the ranges leave out what starts with NA, Na, nA or na.
_NO_BLANKS = (("0", "NA"), ("NB", "Na"), ("Nb", "nA"), ("nb", "~"), ("-.", "-:"))
SPREADSHEET_ERRORS = (
    *("#div/0!", "#n/a", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"),
    "#formula!",  # the workbook reader's mark for one that was not calculated
)
DURATION = (
    r"^(?:(-?[0-9]+) days?,? )?[+]?([0-9]+):([0-5][0-9]):([0-5][0-9](?:[.][0-9]+)?)$"  # as Python writes it
)
_SPACE = "[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"  # all that Python strips
_CLOCK = r"([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9](?:[.][0-9]+)?))? ?(am|pm)?"
_ZONE = r" ?(?:z|utc|([-+])([0-9]{2}):?([0-9]{2})?)?"


def raw(field: Field) -> str:
    """The cell as it is written."""
    if field.type == "duration":
        return _duration_text(field.sql)
    return field.sql if field.type == "text" else f"CAST({field.sql} AS VARCHAR)"


def _duration_text(seconds: str) -> str:
    """As pandas writes it to a text file: `0 days 00:00:01.500000`."""
    microseconds = f"round({seconds} * 1e6)"

    def digits(unit: int, modulus: int, width: int) -> str:
        whole, wrapped = (f"floor({microseconds} / {sql.number(n)})" for n in (unit, unit * modulus))
        return f"lpad(CAST(CAST({whole} - {wrapped} * {modulus} AS BIGINT) AS VARCHAR), {width}, '0')"

    days = f"CAST(CAST(floor({microseconds} / {sql.number(DAY * 1e6)}) AS BIGINT) AS VARCHAR)"
    clock = " || ':' || ".join(
        digits(unit * 10**6, most, 2) for unit, most in ((3600, 24), (60, 60), (1, 60))
    )
    return f"({days} || ' days ' || {clock} || replace('.' || {digits(1, 10**6, 6)}, '.000000', ''))"


def folded(text: str) -> str:
    """As `words.fold`: in lower case, and without surrounding spaces."""
    return f"lower({_trimmed(text)})"


def _trimmed(text: str) -> str:
    """DuckDB's `trim` takes ten times as long for so many kinds of space."""
    return f"regexp_replace({text}, '^{_SPACE}+|{_SPACE}+$', '', 'g')"


def plain(text: str) -> str:
    """Folded text, with `1.0` as `1`. pandas writes whole numbers so in a column that has empty cells."""
    whole = f"regexp_replace({text}, '[.,]0+$', '')"
    pattern = "'^-?[0-9]+[.,]0{1,2}$'"
    return f"CASE WHEN {text} LIKE '%0' AND regexp_matches({text}, {pattern}) THEN {whole} ELSE {text} END"


def is_trimmed(text: str) -> str:
    """A quick test that spares most cells the trimming, which is slow."""
    return f"{text} >= '!' AND {text} < '~' AND right({text}, 1) BETWEEN '!' AND '~'"


def as_id(text: str) -> str:
    """The form in which ids are compared: `folded` and `plain`. A date is the same with or without 00:00:00.

    Most ids are not padded, are not NaN and do not end in `.0` or `:00`, so they are only put in lower case.
    """
    last = f"right({text}, 1)"
    is_bare = f"{is_trimmed(text)} AND {last} NOT IN ('n', 'N')"
    has_mark = sql.any_of(*(f"contains({text}, '{mark}')" for mark in ".,:"))
    is_plain = f"{last} <> '0' OR NOT ({has_mark})"
    slow = f"regexp_replace({plain(as_text(Field(text)))}, '[ t]00:00:00$', '')"
    return f"CASE WHEN {is_bare} AND ({is_plain}) THEN lower({text}) ELSE {slow} END"


def is_blank(field: Field) -> str:
    cell = field.sql
    if field.type in ("double", "single"):
        return f"({cell} IS NULL OR isnan({cell}))"
    if field.type not in ("text", "other"):
        return f"({cell} IS NULL)"
    cell = raw(field)
    quick = " OR ".join(f"({cell} >= '{low}' AND {cell} < '{high}')" for low, high in _NO_BLANKS)
    return f"CASE WHEN {quick} THEN FALSE ELSE COALESCE({folded(cell)} IN ({sql.texts(BLANKS)}), TRUE) END"


def as_text(field: Field, unknown: tuple[str, ...] = ()) -> str:
    """Folded text. The words in `unknown` stand for no value."""
    cell, missing = raw(field), (*BLANKS, *unknown)
    known = "".join(
        f"WHEN {cell} = {sql.text(common)} THEN {sql.text(common.lower())} "
        for common in field.common
        if re.fullmatch(r"[\w-]+", common, re.ASCII) and common.lower() not in missing
    )
    quick, slow = (
        f"CASE WHEN {t} NOT IN ({sql.texts(missing)}) THEN {t} END" for t in (f"lower({cell})", folded(cell))
    )
    return slow if field.is_coded else f"CASE {known}WHEN {is_trimmed(cell)} THEN {quick} ELSE {slow} END"


def as_number(field: Field, near: float | None = None) -> str:
    """The cell as a double, which may be NaN. `near` is the one number that it is compared with, if any."""
    if field.type == "single" and near is not None and abs(near) < 1e38:
        # A float32 0.7 is below the double 0.7, so it is compared in its own width.
        limit = sql.number(near)
        is_at_limit = f"{field.sql} = CAST({limit} AS FLOAT)"
        return f"CASE WHEN {is_at_limit} THEN {limit} ELSE CAST({field.sql} AS DOUBLE) END"
    if field.type in ("integer", "double", "truth"):
        return f"CAST({field.sql} AS DOUBLE)"
    if field.type == "duration" and field.unit:
        return _in_units(field.sql, field.unit)
    if field.type in ("timestamp", "duration", "list"):
        return "CAST(NULL AS DOUBLE)"
    cell = raw(field)
    if field.unit:
        days, hours, minutes, seconds = (_group(folded(cell), DURATION, n) for n in range(1, 5))
        total = f"({_or_zero(days)} * 24 + {_or_zero(hours)}) * 3600 + {_or_zero(minutes)} * 60"
        duration = _in_units(f"{total} + TRY_CAST({seconds} AS DOUBLE)", field.unit)
        return f"COALESCE({as_number(replace(field, unit=None))}, {duration})"
    tidy = f"replace({_trimmed(cell)}, '−', '-')"
    marks = thousands_marks(field.decimal)
    is_grouped = f"regexp_matches({tidy}, {sql.text(f'^{grouped_number(field.decimal)}$')})"
    ungrouped = f"regexp_replace({tidy}, {sql.text(f'[{marks}]')}, '', 'g')"
    is_word = f"{cell} >= 'A' AND {is_trimmed(cell)}"  # which no tidying makes a number
    # An engine may compute what the first WHEN holds for every row, so that one is kept cheap.
    slow = (
        f"CASE WHEN {cell} IS NULL OR ({is_word}) THEN NULL "
        f"WHEN {is_grouped} THEN {_cast(ungrouped, field.decimal)} ELSE {_cast(tidy, field.decimal)} END"
    )
    return f"COALESCE({_cast(cell, field.decimal)}, {slow})"


def _in_units(seconds: str, unit: float) -> str:
    """Converts by way of whole nanoseconds, so that 0.07 s is exactly 70 ms."""
    return f"(round(CAST({seconds} AS DOUBLE) * 1e9) / {sql.number(round(unit * 1e9))})"


def _cast(text: str, decimal: str | None) -> str:
    if decimal == ".":
        return f"TRY_CAST({text} AS DOUBLE)"
    pointed = f"replace({text}, ',', '.')" if decimal else text
    return f"CASE WHEN NOT contains({text}, '.') THEN TRY_CAST({pointed} AS DOUBLE) END"


def as_truth(field: Field) -> str:
    if field.type == "truth":
        return field.sql
    numeric = f"CASE {as_number(field)} WHEN 1 THEN TRUE WHEN 0 THEN FALSE END"
    if field.type not in ("text", "other"):
        return numeric
    cell = raw(field)
    return (
        f"CASE WHEN {cell} IN ('0', 'False', 'false') THEN FALSE "
        f"WHEN {cell} IN ('1', 'True', 'true') THEN TRUE "
        f"WHEN {folded(cell)} IN ({sql.texts(TRUE_WORDS)}) THEN TRUE "
        f"WHEN {folded(cell)} IN ({sql.texts(FALSE_WORDS)}) THEN FALSE ELSE {numeric} END"
    )


def as_count(field: Field) -> str:
    """A number, or a truth value as 1 or 0."""
    if field.type not in ("text", "other"):
        return as_number(field)
    return f"COALESCE({as_number(field)}, CAST({as_truth(field)} AS DOUBLE))"


def as_instant(field: Field) -> str:
    """Seconds since 1970. A time with a zone is taken to UTC, and one without stays as it is."""
    if field.type == "timestamp":
        return f"epoch(CAST({field.sql} AS TIMESTAMP))"
    cell, text = raw(field), folded(raw(field))
    ending = f"(?:,?[ t]{_CLOCK}{_ZONE})?$"
    days = "".join(
        f"WHEN regexp_matches({text}, '^{pattern}{ending}') THEN {day} "
        for pattern, day in _days(text, field.dates)
    )
    zone = [_group(text, f"{_CLOCK}{_ZONE}$", n) for n in (5, 6, 7)]
    sign = f"CASE WHEN {zone[0]} = '-' THEN -1 ELSE 1 END"
    offset = f"{sign} * ({_or_zero(zone[1])} * 3600 + {_or_zero(zone[2])} * 60)"
    clock = f"CASE WHEN contains({text}, ':') THEN {as_clock(field)} ELSE 0 END"
    return (
        f"CASE WHEN {cell} LIKE '____-__-__' OR {cell} LIKE '____-__-__ __:__:__' "
        f"OR {cell} LIKE '____-__-__T__:__:__' "
        f"THEN epoch(TRY_CAST({cell} AS TIMESTAMP)) {_iso_times(cell)} "
        f"ELSE epoch(TRY_CAST(CASE {days}END AS TIMESTAMP)) + {clock} - {offset} END"
    )


def _iso_times(cell: str) -> str:
    """Cases for the times that programs write, with a fraction or a zone. The general way is far slower."""
    stamp = "^[0-9]{4}-[0-9]{2}-[0-9]{2}[ T]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,6})?"
    hours, minutes = _or_zero(f"left(right({cell}, 5), 2)"), _or_zero(f"right({cell}, 2)")
    sign = f"CASE WHEN left(right({cell}, 6), 1) = '-' THEN -1 ELSE 1 END"
    in_utc, local = f"replace({cell}, 'Z', '')", f"left({cell}, length({cell}) - 6)"
    return (
        f"WHEN regexp_matches({cell}, '{stamp}Z?$') THEN epoch(TRY_CAST({in_utc} AS TIMESTAMP)) "
        f"WHEN regexp_matches({cell}, '{stamp}[-+][0-9]{{2}}:[0-9]{{2}}$') "
        f"THEN epoch(TRY_CAST({local} AS TIMESTAMP)) - {sign} * ({hours} * 3600 + {minutes} * 60)"
    )


def as_order(field: Field) -> str:
    """A number as it is, and a date, a time or a duration in seconds."""
    if field.type == "timestamp":
        return as_instant(field)
    number, seconds = (as_number(replace(field, unit=unit)) for unit in (None, 1.0))
    if field.type not in ("text", "other"):
        return f"NULLIF({seconds}, {sql.NAN})"
    cell = raw(field)
    is_plain_time = f"regexp_matches({cell}, '^[0-9]{{4}}-[0-9-]{{5}}[ T][0-9:]{{8}}([.][0-9]{{1,9}})?$')"
    return (
        f"CASE WHEN {cell} LIKE '____-__-__%' AND {is_plain_time} THEN epoch(TRY_CAST({cell} AS TIMESTAMP)) "
        f"ELSE NULLIF(COALESCE({number}, {as_instant(field)}, {seconds}), {sql.NAN}) END"
    )


def _days(text: str, order: str | None) -> list[tuple[str, str]]:
    """The ways of writing a date, each with the SQL that rewrites it as year-month-day."""
    short, year, month = "([0-9]{1,2})", "([0-9]{4})", f"({'|'.join(MONTHS)})[a-z]*[.]?"
    by_order = (3, 1, 2) if order == "month-first" else (3, 2, 1)
    forms = [
        (f"{year}[-/.]{short}[-/.]{short}[.]?", (1, 2, 3)),
        (f"{year}([0-9]{{2}})([0-9]{{2}})", (1, 2, 3)),
        (f"{short}[.]{short}[.]{year}", by_order),
        (f"{short}[.]?[- ]{month}[- ]{year}", (3, 2, 1)),
        (f"{month} {short},? {year}", (3, 1, 2)),
        (f"{month}[-/ ]{year}", (2, 1, 0)),  # a month stands for its first day
        (f"{year}[-/ ]{month}", (1, 2, 0)),
        (f"{year}[-/]{short}", (1, 2, 0)),
        (f"{short}[-/]{year}", (2, 1, 0)),
    ]
    if order:
        forms.append((f"{short}[-/]{short}[-/]{year}", by_order))
    days = []
    for pattern, groups in forms:
        y, m, d = (_group(text, f"^{pattern}", n) if n else "'1'" for n in groups)
        if month in pattern:
            cases = " ".join(f"WHEN '{name}' THEN '{n}'" for n, name in enumerate(MONTHS, 1))
            m = f"CASE {m} {cases} END"
        days.append((pattern, f"{y} || '-' || {m} || '-' || {d}"))
    return days


def as_clock(field: Field) -> str:
    """Seconds since midnight, by the clock as it is written."""
    if field.type == "timestamp":
        return f"{_local(field)} - floor({_local(field)} / {DAY}) * {DAY}"
    hour, minute, second, half = (
        _group(folded(raw(field)), f"(?:^|[ t]){_CLOCK}{_ZONE}$", n) for n in range(1, 5)
    )
    hour = f"TRY_CAST({hour} AS DOUBLE)"
    hours = f"CASE {half} WHEN 'am' THEN {hour} % 12 WHEN 'pm' THEN {hour} % 12 + 12 ELSE {hour} END"
    seconds = f"{hours} * 3600 + {_or_zero(minute)} * 60 + {_or_zero(second)}"
    quick = f"epoch(TRY_CAST('1970-01-01 ' || right({raw(field)}, 8) AS TIMESTAMP))"
    return (
        f"CASE WHEN {raw(field)} LIKE '____-__-_____:__:__' THEN {quick} WHEN {hour} < 24 THEN {seconds} END"
    )


def _local(field: Field) -> str:
    """A timestamp's seconds since 1970 by the clock of its own zone."""
    if field.zone in (None, "UTC"):
        return as_instant(field)
    if fixed := re.fullmatch(r"([-+])([0-9]{2}):?([0-9]{2})", str(field.zone)):
        return f"({as_instant(field)} {fixed[1]} {int(fixed[2]) * 3600 + int(fixed[3]) * 60})"
    return f"epoch({field.sql} AT TIME ZONE {sql.text(str(field.zone))})"


def _group(text: str, pattern: str, n: int) -> str:
    return f"regexp_extract({text}, '{pattern}', {n})"


def _or_zero(text: str) -> str:
    return f"COALESCE(TRY_CAST({text} AS DOUBLE), 0)"
