from datetime import date
from pathlib import Path

import pytest
from requirement_files import claim_with, file_with, read, refusal

from acceptance.checking.loading import load
from acceptance.errors import InputError
from acceptance.kinds.dispatch import rule_of

FORMAT_1 = Path(__file__).with_name("format-1.yaml")


def test_a_file_of_format_1_still_opens_and_means_the_same():
    spec = load(FORMAT_1)
    rules = {
        c.stated.id: (c.side.name, rule_of(c).limit, rule_of(c).risk, rule_of(c).method)
        for c in spec.requirements
    }
    assert rules == {
        "A": ("objects", 0.01, 0.01, "auto"),
        "B": ("drives", 2, 0.05, "auto"),
        "C": ("log", 1, 0.05, "sequential"),
        "D": ("objects", 0.97, 0.05, "auto"),
        "E": ("objects", 0.01, 0.05, "auto"),
        "F": ("objects", 0.01, 0.05, "auto"),
        "G": ("counted", 0.5, 0.05, "auto"),
        "H": ("objects", 0.005, 0.05, "auto"),
        "I": ("tracked", 0.001, 0.05, "rule_of_three"),
        "J": ("objects", 0, 0.05, "observed"),
    }
    assert (rule_of(spec.requirements[1]).burst, rule_of(spec.requirements[1]).at_least) == (2, 50_000)
    assert spec.requirements[7].paired
    assert spec.file.data["previous"].path == ("previous.csv",)
    assert spec.file.waivers[0].expires == date(2027, 6, 30)


def test_a_later_format_is_refused_with_that_reason_alone():
    said = refusal(file_with(top="format: 2\nnovelty: 1"))
    assert said == "r.yaml:11: this release reads format 1, not '2'. Upgrade acceptance to read it."


def test_scalars_mean_what_they_say():
    values = ["NO", "off", "1.10", "1.1", "010", "1e-3", "12:30", "null", "2024-03-01"]
    claim = claim_with(f"conditions: {{v: [{', '.join(values)}]}}", "id: 1.10")
    assert (claim.stated.id, claim.side.data.condition("V").declared) == ("1.10", tuple(values))


def test_all_of_a_files_errors_come_at_once_each_with_its_line():
    said = refusal("""\
confidence: 95
data:
  objects:
    actual: a & b
    predicted: score > 1
  drives:
    exposure: {km: km}
    metrics: {brakes: {events: n}}
requirements:
  - id: A
    criterion: mis_rate <= 1%
  - id: B
    criterion: recall <= 99%
    sides: 3
  - id: b
    criterion: brakes <= 1 per km
    pre: road
""")
    expected = [
        (1, "Did you mean 95%?"),
        (4, "Write 'and' for &."),
        (6, "needs 'correlated_by'"),
        (11, "A: no metric 'mis_rate'. Did you mean 'miss_rate'?"),
        (13, "wrong way round"),
        (14, "write 1 or 2"),
        (15, "used twice (first on line 12)"),
        (17, "unknown key 'pre'. Did you mean 'per'?"),
    ]
    for message, (line, words) in zip(said.splitlines(), expected, strict=True):
        assert message.startswith(f"r.yaml:{line}: ")
        assert words in message


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        (
            {"requirement": "criterion: recall >= 9%\ncriterion: recall >= 99%"},
            "given twice (first on line 10)",
        ),
        ({"requirement": "criterion:"}, "'criterion' is missing"),
        ({"requirement": "where:"}, "this is empty"),
        ({"requirement": "correlated_by: none"}, "belongs under a data set"),
        ({"top": "per: light"}, "belongs under a requirement"),
        ({"data": "sheet: Results"}, "belongs under a data set's 'read'"),
        ({"requirement": "method: exact"}, "'normal', not 'exact'"),
        ({"requirement": "confidence: 50%"}, "above 50%"),
        ({"requirement": "simultaneous: maybe"}, "true or false"),
        ({"requirement": "window: 6 of 5"}, "'2 of 5'"),
        ({"requirement": "at_least: 2.000"}, "Write 2000 or 2."),
        ({"requirement": "except: {light: night}"}, "'reason' is missing"),
        ({"requirement": "except: {reason: why}"}, "name the slice"),
        ({"requirement": "except: {light: night, reason: dark, rare}"}, "comma needs quotes"),
        ({"data": "metrics: {m: {events: least(a, b)}}"}, "comma needs quotes"),
        ({"data": "metrics: {m: x > 1}"}, "{events: n_phantom}"),
        ({"data": "metrics: {Recall: {events: x}}"}, "built-in metric"),
        ({"data": "metrics: {m: {events: x}, M: {events: y}}"}, "twice"),
        ({"data": "exposure: distance_km"}, "exposure: {km: distance_km}"),
        ({"data": "exposure: {km: km}\nexposure_from: t"}, "not both"),
        ({"data": "counts: {tp: a, fn: b, fp: c}"}, "not both"),
        ({"data": "correlated_by: null"}, "write none"),
        ({"data": "correlated_by: [none, track]"}, "stands alone"),
        ({"data": "correlated_by: TODO"}, "replace TODO"),
        ({"data": "burst: 1.5"}, "whole number"),
        ({"data": "actual: \"'label'\""}, "backticks"),
        ({"data": "read: {encoding: klingon}"}, "no encoding"),
        ({"data": "read: {delimiter: ,}"}, "one character"),
        ({"data": "conditions: {light: day}"}, "[day, night]"),
        ({"data": "conditions: {light: [day, Day]}"}, "twice"),
        ({"data": "conditions: {light: [(empty)]}"}, "reserved"),
        ({"data": "conditions: {d: {column: x}}"}, "either 'values'"),
        ({"data": "conditions: {d: {edges: [0, 20, 20]}}"}, "each above the one before"),
        ({"data": "conditions: {d: {edges: [0, '18:30']}}"}, "all numbers"),
        ({"data": "conditions: {d: {edges: [0, 1], labels: [a, b]}}"}, "one name for each bin"),
        ({"data": "conditions: {d: {column: a, value: b, values: seen}}"}, "not both"),
        ({"top": "waivers: [{requirement: R1, reason: x, approved_by: y, expires: 1.2.2030}]"}, "2027-06-30"),
        ({"top": "waivers: [{requirement: R1, reason: x, expires: 2030-01-01}]"}, "'approved_by' is missing"),
        ({"data": "actual: `my label` == 1"}, "whole value in double quotes"),
        ({"data": "predicted: ! missed"}, "Write 'not' for !"),
        ({"data": "predicted: !missed"}, "Write 'not' for !"),
        ({"top": "title: !!python/name:os.getcwd x"}, "as a tag"),
        ({"data": "path: *.csv"}, "needs quotes"),
        ({"data": 'path: "C:\\data\\t.csv"'}, "single quotes"),
        ({"data": "key: [a, b"}, "starts on line 8"),
        ({"top": "\tper: light"}, "not tabs"),
        ({"top": "title:\u00a0x\nsides: 2"}, "non-breaking"),
        ({"top": "```"}, "Remove the ```"),
        ({"top": "---\ntitle: x"}, "one document"),
        ({"top": "\u00a0\u00a0per: light"}, "non-breaking"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_with_its_file_its_line_and_the_remedy(changes, says):
    said = refusal(file_with(**changes))
    assert says in said
    assert all(line.split(":")[0] == "r.yaml" and line.split(":")[1].isdigit() for line in said.splitlines())


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "Is this the right file?"),
        ("label,score\n1,0.9\n", "Is this the right file?"),
        ("data: {t: {path: t.csv}}\nrequirements: []", "requirements: this is empty"),
        ("data: {path: t.csv}\nrequirements: [{id: A, criterion: recall >= 9%}]", "give the data set a name"),
        ("title: März".encode("cp1252"), "Save it as UTF-8"),
    ],
)
def test_a_file_of_another_shape_gets_one_line(text, says):
    (line,) = refusal(text).splitlines()
    assert says in line


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_reads_the_same(encoding):
    text = file_with(top="title: März")
    assert read(text.replace("\n", "\r\n").encode(encoding))[0] == read(text)[0]


@pytest.mark.parametrize("waivers", ["waivers:", "waivers: []"])
def test_the_last_waiver_may_be_taken_out(waivers):
    assert read(file_with(top=waivers))[0].waivers == ()


def test_edges_make_bins_of_which_the_last_is_closed():
    condition = claim_with("conditions: {d: {edges: [0, 20, 40, 80]}}").side.data.condition("d")
    assert condition.declared == ("[0, 20)", "[20, 40)", "[40, 80]")


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        pytest.param("a: " + "[" * 40 + "]" * 40, "nested more than 30", id="deep"),
        pytest.param("[" * 100_000, "Flatten it", id="very deep"),
        pytest.param("&a [*a]", "refers to itself", id="loop"),
        pytest.param(LAUGHS, "500,000 values", id="many aliases"),
        pytest.param(f"a: &a {'x' * 10**5}\nb: [{'*a, ' * 200}]", "10,000,000 characters", id="long aliases"),
        pytest.param("".join(f"k{n}: 1\n" for n in range(5000)), "Stopped after 100 errors", id="errors"),
    ],
)
def test_input_past_a_stated_limit_is_refused(text, says):
    assert says in refusal(text)


def test_a_huge_or_missing_file_gets_one_line(tmp_path):
    (tmp_path / "big.yaml").write_bytes(b"#" * 2_000_001)
    for name, says in (("big.yaml", "2 MB at most"), ("gone.yaml", "No such file"), ("", "cannot read")):
        with pytest.raises(InputError, match=says):
            load(tmp_path / name)


def test_a_python_mapping_reads_as_the_same_yaml_does():
    data = {
        "path": Path("t.csv"),
        "correlated_by": "none",
        "actual": "label == 1",
        "predicted": "score >= 0.5",
    }
    content = {
        "confidence": 0.99,
        "data": {"t": data | {"conditions": {"light": ("day", "night")}, "where": None}},
        "requirements": [{"id": "R1", "criterion": "miss_rate <= 1%", "simultaneous": True}],
    }
    assert load(content).file == read(file_with(requirement="simultaneous: true", top="confidence: 99%"))[0]
