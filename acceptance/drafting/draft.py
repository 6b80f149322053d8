"""Puts the guesses together as a commented requirement file."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from acceptance.drafting.conditions import Guess, clusters_of, conditions_of
from acceptance.drafting.measures import Measure, measure_of, per
from acceptance.drafting.profiles import Profile
from acceptance.drafting.quoting import line, one_or_more, scalar
from acceptance.drafting.vocabulary import slug
from acceptance.words import counted, fold, listing

_OPENING = """\
# A draft, guessed from the names and values of the columns. Read every line, and replace each TODO:
# until then it cannot be checked, so it cannot pass.
"""


@dataclass(frozen=True)
class _Table:
    name: str
    profile: Profile
    measure: Measure
    conditions: list[Guess]
    is_mileage: bool = False  # whether it only gives another table its exposure


def draft(profiles: list[Profile], folder: Path) -> str:
    """`folder` is where the file will be, which its paths start from."""
    tables = _tables(profiles)
    lines = [
        _OPENING + f"title: {scalar(', '.join(table.name for table in tables))}",
        "confidence: 95%",
        "",
        "data:",
    ]
    for table in tables:
        lines += _data_set(table, folder)
    lines += ["", "requirements:"]
    number = 1
    for table in (table for table in tables if not table.is_mileage):
        for n, criterion in enumerate(table.measure.criteria[:3]):
            own = _requirement(table, f"R{number}", criterion, several=len(tables) > 1, explained=not n)
            lines += [f"  # {text[2:]}" for text in own] if n else own
            number += 1
    return "\n".join(lines) + "\n"


def _tables(profiles: list[Profile]) -> list[_Table]:
    tables: list[_Table] = []
    for profile in profiles:
        name = slug(_stem(profile), (table.name for table in tables))
        tables.append(_table(name, profile, measure_of(profile, name)))
    mileage = next((table for table in tables if not table.measure.criteria), None)
    if mileage and mileage.measure.unit:
        for n, table in enumerate(tables):
            linked = measure_of(table.profile, table.name, (mileage.name, mileage.measure.unit))
            if linked.is_log:
                log = _table(table.name, table.profile, linked)
                at = next(n for n, other in enumerate(tables) if other.name == mileage.name)
                tables[n], tables[at] = _met(log, tables[at])
    return [
        table if table.measure.criteria or table.is_mileage else _without_events(table) for table in tables
    ]


def _stem(profile: Profile) -> str:
    path = Path(os.path.abspath(profile.paths[0]))
    if len(profile.paths) > 1 or "*" in path.name:
        return "results"
    return path.name.partition(".")[0] or "results"


def _table(name: str, profile: Profile, measure: Measure) -> _Table:
    used = [*measure.used, *clusters_of(profile, measure.used)[:2]]
    return _Table(name, profile, measure, conditions_of(profile, used))


def _met(log: _Table, mileage: _Table) -> tuple[_Table, _Table]:
    """An event log and its mileage meet on the conditions that share values, whatever their names."""
    ours, theirs = [], {guess.column: guess for guess in mileage.conditions}
    for guess in log.conditions:
        shared = (g for g in theirs.values() if set(map(fold, g.values)) & set(map(fold, guess.values)))
        if other := next((g for g in shared if g.column.kind == "text" or g.name == guess.name), None):
            values = tuple({fold(value): value for value in (*guess.values, *other.values)}.values())
            ours.append(replace(guess, values=values))
            theirs[other.column] = replace(other, name=guess.name, values=values)
    unique = list({guess.name: guess for guess in theirs.values()}.values())
    return replace(log, conditions=ours), replace(mileage, conditions=unique, is_mileage=True)


def _without_events(table: _Table) -> _Table:
    comment = "a column of counts; or run init on this table and its event log together"
    lines = [*table.measure.lines, line(2, "metrics:"), line(3, "events: {events: TODO}", comment)]
    criteria = [f"events <= TODO{per(table.measure.unit)}"]
    return replace(table, measure=replace(table.measure, lines=lines, criteria=criteria, is_rate=True))


def _data_set(table: _Table, folder: Path) -> list[str]:
    profile = table.profile
    lines = [
        line(1, f"{table.name}:", f"{counted(profile.rows, 'row')}"),
        line(2, f"path: {one_or_more(_from(folder, path) for path in profile.paths)}"),
    ]
    if settings := profile.read.model_dump(exclude_defaults=True):
        values = {k: value if isinstance(value, tuple) else [str(value)] for k, value in settings.items()}
        lines.append(line(2, f"read: {{{', '.join(f'{k}: {one_or_more(v)}' for k, v in values.items())}}}"))
    lines += [*(() if table.is_mileage else _correlation(table)), *table.measure.lines]
    if table.conditions:
        lines.append(line(2, "conditions:", "the values found: add each that must be tested and is missing"))
        lines += [guess.line for guess in table.conditions]
    return lines


def _from(folder: Path, path: str) -> str:
    if os.path.isabs(path) or path.startswith("~"):
        return path
    return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()


def _correlation(table: _Table) -> list[str]:
    likely = [column.name for column in clusters_of(table.profile, table.measure.used)]
    guess = f"likely {likely[0]}" if likely else "no column looks like such an id"
    lines = [
        line(2, "", "Name the column whose rows fail together, as the frames of one track do."),
        line(2, "", "Write none only if every row is independent of the others."),
        line(2, "correlated_by: TODO", guess + (f"; or {listing(likely[1:], 3)}" if likely[1:] else "")),
    ]
    if table.measure.is_rate:
        lines.append(line(2, "# burst: 3", "needed with a column above: the most events from one cause"))
    return lines


def _requirement(table: _Table, name: str, criterion: str, *, several: bool, explained: bool) -> list[str]:
    limit = "the limit, such as 2" if " per " in criterion else "the limit, such as 1%"
    lines = [line(1, f"- id: {name}"), line(2, f"criterion: {_plain(criterion)}", limit * explained)]
    if several:
        lines.append(line(2, f"data: {table.name}"))
    if table.conditions and explained:
        comment = "it must hold for each value; [a, b] asks for every combination"
        lines.append(line(2, f"per: {table.conditions[0].name}", comment))
    return lines


def _plain(criterion: str) -> str:
    """Outside { }, the comma of 10,000 needs no quotes."""
    return criterion if scalar(bare := criterion.replace(",", "")) == bare else scalar(criterion)
