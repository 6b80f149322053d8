"""Starts a run: opens its session, and lets each requirement's kind say what it needs of the scans."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from acceptance.counting.count_plan import CountPlan, Neighbours, plan_count
from acceptance.kinds.dispatch import rule_of
from acceptance.spec.loaded import Spec
from acceptance.spec.parts import parts_of
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.tables.run import Run
from acceptance.tables.session import Session, open_session


@contextmanager
def planned_counts(
    spec: Spec, requirements: Sequence[ResolvedRequirement], run: Run
) -> Iterator[tuple[Session, list[CountPlan]]]:
    """There is a plan for each part. No rows have been read yet, so the caller may add to the scans."""
    spec.refuse_unknown_data_sets(run.data)
    spec.refuse_unread_data_sets(run.data, requirements)
    neighbours = Neighbours([part for each in spec.requirements for part in parts_of(each)])
    with open_session(spec.data_sets, run) as session:
        yield (
            session,
            [
                plan_count(session, part, spec.place(part), rule_of(part).measure, neighbours)
                for requirement in requirements
                for part in parts_of(requirement)
            ],
        )
