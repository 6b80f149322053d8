"""The self-test: evidence that this installation computes what the tool promises."""

import platform

from acceptance.qualification.cases import cases
from acceptance.qualification.measuring import measurements
from acceptance.qualification.record import SelfTest
from acceptance.qualification.references import references
from acceptance.results.provenance import timestamp, versions


def run_selftest(*, full: bool) -> SelfTest:
    return SelfTest(
        created=timestamp(),
        platform=platform.platform(),
        versions=versions("duckdb"),
        full=full,
        references=list(references()),
        cases=list(cases()),
        measurements=list(measurements(full=full)),
    )
