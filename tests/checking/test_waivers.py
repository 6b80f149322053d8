from datetime import UTC, date, datetime, timedelta

import pytest
from made_results import requirement, result, waiver

from acceptance.checking.waivers import apply_waivers

pytestmark = pytest.mark.usefixtures("release")

FOG = {"sky": "fog", "lane": "1"}


def sliced(fog=(0, 5), rain=(0, 500)):
    return requirement({("fog", "1"): fog, ("rain", "1"): rain}, per=["sky", "lane"])


def outcome(made, *waivers, **fields):
    found = result(made, waivers=waivers, **fields)
    return found.waivers[0].status, found.gate, found.exit_code


def test_a_waiver_opens_the_gate_and_leaves_every_verdict():
    found = result(sliced(), waivers=[waiver(FOG)])
    assert (found.verdict, found.gate, found.exit_code) == ("inconclusive", "open", 0)
    assert [(s.verdict, s.waived) for s in found.requirements[0].slices] == [
        ("inconclusive", True),
        ("pass", False),
    ]


def test_a_fail_is_excused_only_by_a_waiver_that_covers_it():
    assert outcome(sliced(fog=(5, 5)), waiver(FOG)) == ("does not cover", "closed", 1)
    assert outcome(sliced(fog=(5, 5)), waiver(FOG, covers="fail")) == ("applied", "open", 0)


def test_the_exit_code_is_that_of_the_worst_slice_without_a_waiver():
    assert outcome(sliced(fog=(5, 5), rain=(0, 5)), waiver(FOG, covers="fail")) == ("applied", "closed", 3)


@pytest.mark.parametrize("named", [{}, {"sky": "fog"}, FOG | {"sky": "fgo"}, FOG | {"road": "town"}])
def test_a_waiver_that_does_not_name_exactly_one_slice_excuses_none(named):
    assert outcome(sliced(), waiver(named)) == ("unmatched", "closed", 3)


def test_a_waiver_names_its_slice_as_cells_do():
    assert outcome(sliced(), waiver({"Lane": "1.0", "SKY": "Fog"}, requirement="r1"))[0] == "applied"


def test_a_waiver_excuses_no_other_requirement():
    found = result(sliced(), sliced().model_copy(update={"id": "R2"}), waivers=[waiver(FOG)])
    assert found.gate == "closed"


@pytest.mark.parametrize(("day", "status"), [(30, "applied"), (31, "expired")])
def test_a_waiver_holds_through_its_last_day(day, status):
    _, (found,) = apply_waivers([waiver(FOG, expires="2030-05-30")], [sliced()], [], on=date(2030, 5, day))
    assert found.status == status


def test_source_date_epoch_does_not_keep_a_waiver_alive(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    assert outcome(sliced(), waiver(FOG, expires=yesterday)) == ("expired", "closed", 3)


def test_an_idle_waiver_says_why():
    assert outcome(sliced(fog=(0, 500)), waiver(FOG))[0] == "not needed"
    assert outcome(sliced(), waiver(requirement="R2"), not_checked=["R2"])[0] == "not checked"
