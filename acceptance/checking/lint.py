"""What can be said of a requirement file without its data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from acceptance.checking.loading import load
from acceptance.checking.sentences import sentence
from acceptance.checking.waivers import spelling
from acceptance.errors import InputError
from acceptance.planning.least import least_evidence
from acceptance.results.provenance import today
from acceptance.spec.conditions import EMPTY, OUTSIDE
from acceptance.spec.loaded import Spec
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.spec.slices import declared_slices
from acceptance.words import fold, shorten, suggestion


@dataclass(frozen=True)
class Restatement:
    id: str
    title: str
    sentence: str
    slices: int | None  # None where the data decide how many there are
    least_evidence: str | None  # in each slice


@dataclass(frozen=True)
class Linted:
    path: str
    requirements: list[Restatement]
    warnings: list[str]


def lint_files(paths: Sequence[str]) -> list[Linted]:
    """The errors of all the files are raised together."""
    specs, errors = [], []
    for path in paths:
        try:
            specs.append(load(path, without_data=True))
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise InputError("\n".join(errors))
    return [
        Linted(
            spec.document.name,
            [_restated(requirement) for requirement in spec.requirements],
            list(_warnings(spec)),
        )
        for spec in specs
    ]


def _restated(requirement: ResolvedRequirement) -> Restatement:
    stated = requirement.stated
    conditions = (requirement.side.data.condition(name) for name in stated.per)
    slices = len(declared_slices(requirement)) if all(c and c.declared for c in conditions) else None
    return Restatement(stated.id, stated.title, sentence(requirement), slices, least_evidence(requirement))


def _warnings(spec: Spec) -> Iterator[str]:
    """A waiver that cannot apply opens no gate, so it is no error."""
    requirements = {fold(requirement.id): requirement for requirement in spec.requirements}
    for n, waiver in enumerate(spec.file.waivers):
        start = f"{spec.document.place(('waivers', n))}: the waiver for {waiver.requirement}"
        requirement = requirements.get(fold(waiver.requirement))
        per = requirement.stated.per if requirement else ()
        if requirement is None:
            hint = suggestion(waiver.requirement, (r.id for r in spec.file.requirements))
            yield f"{start} names no requirement. {hint}"
        elif set(map(fold, waiver.slice)) != set(map(fold, per)):
            wanted = f"a value for each of: {', '.join(per)}" if per else "no 'slice'"
            yield f"{start} matches no slice. Give it {wanted}."
        elif waiver.expires < today():
            yield f"{start} expired on {waiver.expires}. Remove or renew it."
        else:
            yield from (f"{start} {problem}" for problem in _undeclared(requirement, waiver.slice))


def _undeclared(requirement: ResolvedRequirement, named: Mapping[str, str]) -> Iterator[str]:
    for name, value in named.items():
        condition = requirement.side.data.condition(name)
        declared = condition.declared if condition else None
        if declared and spelling(value, {*declared, EMPTY, OUTSIDE}) is None:
            yield f"names '{shorten(value)}', which '{name}' does not declare. {suggestion(value, declared)}"
