import hashlib
import json
from pathlib import Path

import pytest
from command_line import run
from detectors import DETECTOR, SKY, file_of, frames

import acceptance

BOTH = ({"criterion": "miss_rate <= 9%", "per": "sky"}, "fpr <= 12%")


@pytest.fixture
def search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def search(file, *options, table=None):
        (frames() if table is None else table).to_csv("t.csv", index=False)
        data = {name: own | {"path": "t.csv"} for name, own in file["data"].items()}
        Path("f.yaml").write_text(json.dumps(file | {"data": data}))
        return run("threshold", "f.yaml", *options)

    return search


def test_the_terminal_the_json_and_the_page_give_one_window(search):
    shown = search(file_of(*BOTH, **SKY), "--json", "r.json", "--html", "r.html")
    stored, page = json.loads(Path("r.json").read_text()), Path("r.html").read_text()
    low, high = (stored["window"][end]["threshold"] for end in ("low", "high"))
    assert shown.exit_code == 0 and low < stored["recommended"] < high
    for output in (shown.output, page):
        assert f"from {low} to {high}." in output
        assert "R1 in sky=fog closes the high end." in output and "R2 closes the low end." in output
    assert "Miss rate by threshold" in page and "ROC curve" in page
    assert acceptance.threshold("f.yaml").window.model_dump() == stored["window"]


@pytest.mark.parametrize(("limit", "code"), [("9%", 0), ("2.5%", 3), ("0.1%", 1)])
def test_the_exit_code_is_that_of_a_check(search, limit, code):
    shown = search(file_of(f"miss_rate <= {limit}", f"fpr <= {limit}"), "--json", "-", "--html", "r.html")
    assert (shown.exit_code, json.loads(shown.stdout)["window"] is None) == (code, code != 0)


@pytest.mark.parametrize("rows", [0, 1, 7])
@pytest.mark.parametrize("criteria", [BOTH, ("precision >= 50%",), ("f1 >= 0.5", "fpr <= 9%")])
def test_next_to_no_data_give_no_window(search, rows, criteria):
    shown = search(file_of(*criteria, **SKY), "--html", "r.html", table=frames().head(rows))
    assert shown.exit_code in (1, 3) and "No threshold" in shown.output


def test_a_requirement_with_no_slice_left_gives_no_window(search):
    left = {"except": {"sky": ["clear", "fog"], "reason": "r"}}
    shown = search(file_of(BOTH[0] | left, BOTH[1], **SKY))
    assert shown.exit_code == 3 and "no slice is left to judge" in shown.output


def test_observed_verdicts_are_said_to_carry_no_confidence(search):
    shown = search(file_of({"criterion": "miss_rate <= 5%", "method": "observed"}))
    assert "carry no confidence" in shown.output and "The chance of" not in shown.output


def test_a_users_text_stays_text(search):
    table = frames().replace({"fog": "<b>\x1b[31m"})
    file = file_of(*BOTH, conditions={"sky": "seen"}) | {"title": "<script>"}
    shown = search(file, "--html", "r.html", table=table)
    assert "\x1b" not in shown.output and "sky=<b>" in shown.output
    assert "<script>" not in Path("r.html").read_text() and "sky=&lt;b&gt;" in Path("r.html").read_text()


def test_no_output_overwrites_the_data(search):
    assert search(file_of(*BOTH, **SKY), "--json", "t.csv").exit_code == 2
    assert Path("t.csv").read_text().startswith("track,")


OWN = {"metrics": {"lost": {"events": "score < 1", "trials": "label == 1"}}}
OTHER = {"u": DETECTOR | {"predicted": "score >= 2"}}
ON_EACH = [{"criterion": "miss_rate <= 9%", "data": name} for name in "tu"]
REFUSED = {
    "no requirement depends on a threshold": (file_of("auc >= 0.8"), []),
    "R1: the data set 't' has no single threshold": (file_of("fpr <= 9%", predicted="frame == 1"), []),
    "has no single threshold": (file_of("fpr <= 9%", predicted="score >= 1 and km < 2"), []),
    "R2: 'lost <= 5%' reads 'score' itself": (file_of("fpr <= 9%", "lost <= 5%", **OWN), []),
    "t, u have different thresholds": (file_of(*ON_EACH, more=OTHER), []),
    "Did you mean 't'": (file_of("fpr <= 9%"), ["--data-set", "tt"]),
    "no requirement on 'u' depends": (file_of(ON_EACH[0], more=OTHER), ["--data-set", "u"]),
    "write numbers like": (file_of("fpr <= 9%"), ["--at", "0.5;0.6"]),
    "finite numbers": (file_of("fpr <= 9%"), ["--at", "nan"]),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_searched_is_refused_by_name(search, message):
    shown = search(REFUSED[message][0], *REFUSED[message][1])
    assert shown.exit_code == 2 and message in shown.output


@pytest.mark.parametrize(
    ("file", "options"),
    [
        (file_of(*ON_EACH, more=OTHER), ["--data-set", "t"]),
        (file_of("fpr <= 9%", "lost <= 5%", **OWN), ["--only", "R1"]),
    ],
)
def test_what_is_left_out_is_listed(search, file, options):
    shown = search(file, *options)
    assert shown.exit_code == 0 and "Not searched: R2" in shown.output


def test_a_requirement_that_fails_at_every_threshold_takes_the_green_away(search):
    shown = search(file_of(*BOTH, "auc >= 0.99999", **SKY), "--html", "r.html", table=frames(gap=3.4))
    page = Path("r.html").read_text()
    for output in (shown.output, page):
        assert "The release is blocked, whatever the threshold" in output
        assert "Recommended" not in output
        assert "Failing whatever the threshold: R3." in output
    assert 'class="banner fail"' in page


def test_data_that_the_search_does_not_need_do_not_stop_it():
    drives = {"path": "absent.csv", "correlated_by": "none", "metrics": {"stops": {"events": "n"}}}
    asked = [{"criterion": "miss_rate <= 9%", "data": "t"}, {"criterion": "stops <= 1%", "data": "drives"}]
    found = acceptance.threshold(file_of(*asked, more={"drives": drives}), {"t": frames()})
    assert found.window and "could not be judged" in found.warnings[-1]


def test_an_untested_slice_is_not_blamed_on_the_threshold(search):
    shown = search(file_of(*BOTH, conditions={"sky": ["clear", "fog", "snow"]}))
    assert "R1 was never tested in sky=snow" in shown.output
    assert "passes at no threshold" not in shown.output


def test_every_output_has_the_hashes_of_the_inputs(search):
    shown = search(file_of(*BOTH, **SKY), "--json", "r.json", "--html", "r.html")
    for name in ("t.csv", "f.yaml"):
        digest = hashlib.sha256(Path(name).read_bytes()).hexdigest()
        assert all(
            digest in text for text in (shown.output, *(Path(f"r.{e}").read_text() for e in ("json", "html")))
        )
