"""What a plan says of `sample` and `weight`: the designs compared, and what the stated one saves."""

import math
from collections.abc import Iterator

from acceptance.formats.plans import words
from acceptance.formats.plans.records import Record
from acceptance.formats.plans.sheet import Table
from acceptance.planning.labelling import Design, Labelling
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.words import percent, plain_number

_NOTHING = 0.98  # a design that needs this share of the labels, or more, saves nothing


def labelling_summary(requirement: ResolvedRequirement, plan: Labelling, unit: str) -> Iterator[str]:
    """What the stated design saves in one slice, for the top of the plan."""
    stated, data = plan.stated, requirement.side.data
    if not math.isfinite(stated.labels + plan.plain):
        return
    share, average = stated.labels / plan.plain, " on average" * stated.is_sequential
    verb, others = ("labels", "labelling everything") if data.sample else ("takes", "a test without weights")
    said = f"{requirement.id} {verb} {_size(stated.labels)} {unit} a slice{average}"
    if data.sample:
        pool = _size(stated.chosen.size)
        said += f", from a pool of {'up to ' * stated.is_sequential}{pool}"
    said += f". That is {share:.0%} of the {_size(plan.plain)} that {others} needs at a fixed size"
    said += ", so this design saves nothing." if share >= _NOTHING else "."
    if data.sample and stated.is_sequential and share < _NOTHING <= stated.labels / plan.designs[0].labels:
        said += " The sequential test saves that much by itself, and the sample saves nothing."
    if (best := plan.best) is not stated:
        said += f" With  one_in: {best.one_in}  it would be {_size(best.labels)}."
    yield said


def labelling_parts(requirement: ResolvedRequirement, plan: Labelling) -> Iterator[str | Table]:
    data = requirement.side.data
    if data.largest_weight:
        yield (
            f"The weights are taken to average {plan.mean_weight * data.largest_weight:.3g}, with "
            f"{plain_number(data.largest_weight)} as the largest. Unless results show otherwise, failures "
            "are taken to have the largest. Weights save runs only where most failures have small ones, "
            "and the largest is close to the average."
        )
    if not (sample := data.sample):
        return
    yield (
        f"The sizes above count labels. The flag is taken to catch {percent(sample.catches)} of the failures "
        f"and to mark {percent(sample.marks)} of the pool. If it does worse, a pass is less likely, and the "
        "confidence still holds. The pool has to be collected whole, so only labelling is saved."
    )
    headers = ["one_in", "labels, fixed size", "pool"]
    headers += ["labels, sequential (average)", "pool (longest)"] * bool(plan.stated.sequential)
    rows = [_row(plan, design) for design in plan.designs]
    yield Table.of(headers, rows, "One slice under each design", 1, plan.designs.index(plan.stated))


def _row(plan: Labelling, design: Design) -> list[str]:
    marks = ["stated"] * (design is plan.stated) + ["best"] * (design is plan.best)
    sizes = [design.fixed.size * design.labelled, design.fixed.size]
    if design.sequential:
        sizes += [design.sequential.average * design.labelled, design.sequential.size]
    return [f"{design.one_in:,}" + f" ({', '.join(marks)})" * bool(marks), *map(_size, sizes)]


def _size(size: float) -> str:
    return words.size(_rounded(size))


def _rounded(size: float) -> float | None:
    if not math.isfinite(size):
        return None
    return math.ceil(size) if size >= 100 else float(f"{size:.3g}")


def labelling_record(plan: Labelling) -> Record:
    """For one slice. `labels` is the average where the test is sequential, and `pool` the longest."""

    def sizes(design: Design) -> Record:
        return {
            "one_in": design.one_in,
            "labels": _rounded(design.labels),
            "pool": _rounded(design.chosen.size),
        }

    saving = 1 - plan.stated.labels / plan.plain
    return sizes(plan.stated) | {
        "unweighted": _rounded(plan.plain),
        "saving": saving if math.isfinite(saving + plan.plain) else None,
        "best_one_in": plan.best.one_in,
        "designs": list(map(sizes, plan.designs)),
    }
