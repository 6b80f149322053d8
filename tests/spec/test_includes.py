"""`include` and `parameters`."""

import hashlib
from pathlib import Path

import pytest

import acceptance
from acceptance.checking.loading import load
from acceptance.errors import InputError

BASE = """\
parameters: {limit: 2%, lights: [day]}
data:
  t:
    path: t.csv
    correlated_by: none
    actual: label == 1
    predicted: score >= 0.5
    conditions: {light: ${lights}}
requirements:
  - {id: R1, criterion: miss_rate <= ${limit}, per: light}
"""


@pytest.fixture(autouse=True)
def base(write):
    write("common/t.csv", "label,score,light\n200 × 1,0.9,day\n")
    write("common/base.yaml", BASE)


@pytest.fixture
def loaded(write):
    def loaded(text, **others):
        for name, content in ({"top": text} | others).items():
            write(f"{name}.yaml", content)
        return load("top.yaml")

    return loaded


@pytest.fixture
def refused(loaded):
    def refused(text, **others):
        with pytest.raises(InputError) as error:
            loaded(text, **others)
        return str(error.value)

    return refused


def test_a_variant_changes_the_parameters_and_reads_the_data_beside_the_base(write):
    write("variants/a.yaml", "include: ../common/base.yaml\nparameters: {limit: 1%, lights: [day, night]}\n")
    assert acceptance.check("common/base.yaml").verdict == "pass"
    result = acceptance.check("variants/a.yaml")
    assert result["R1"].criterion == "miss_rate <= 1%"
    assert [(s.slice["light"], s.trials) for s in result["R1"].slices] == [("day", 200), ("night", 0)]
    assert [file.path for file in result.data[0].files] == ["../common/t.csv"]
    assert "has no results yet" not in str(acceptance.plan("variants/a.yaml"))


def test_an_included_file_is_hashed_verified_and_never_overwritten(write):
    write("top.yaml", "include: [common/base.yaml]\n")
    result = acceptance.check("top.yaml")
    (included,) = result.provenance.included
    assert (included.path, included.sha256) == ("common/base.yaml", hashlib.sha256(BASE.encode()).hexdigest())
    with pytest.raises(InputError):
        result.to_json("common/base.yaml")
    result.to_json("result.json")
    assert acceptance.verify("result.json").agrees
    write("common/base.yaml", BASE + "# a comment\n")
    assert [each.where for each in acceptance.verify("result.json").differences] == [
        "included file common/base.yaml.sha256"
    ]


def test_errors_name_the_file_and_the_line_in_which_they_stand(refused, write):
    write("common/base.yaml", BASE + "  - {id: R2, criterion: mis_rate <= 1%}\nconfidance: 99%\n")
    lines = refused("include: [common/base.yaml]\nrequirements:\n  - {id: R1, criterion: recall >= 90%}\n")
    base = Path("common/base.yaml")
    assert f"{base}:11: R2: no metric 'mis_rate'" in lines
    assert f"{base}:12: unknown key 'confidance'" in lines
    assert f"top.yaml:3: the id 'R1' is used twice (first at {base}:10)" in lines


def test_a_file_that_is_included_twice_counts_once(loaded):
    spec = loaded("include: [a.yaml, common/../common/base.yaml]\n", a="include: [common/base.yaml]\n")
    assert ([each.id for each in spec.requirements], len(spec.included)) == (["R1"], 2)


@pytest.mark.parametrize(
    ("ours", "theirs", "holds"),
    [("", "99%", 0.99), ("90%", "99%", 0.99), ("99%", "90%", 0.99), ("90%", "", 0.9)],
)
def test_an_included_requirement_has_the_stricter_of_the_stated_confidences(
    loaded, write, ours, theirs, holds
):
    write("common/base.yaml", BASE + f"confidence: {theirs}\n" * bool(theirs))
    top = "include: [common/base.yaml]\nrequirements: [{id: R2, criterion: recall >= 90%}]\n"
    included, own = loaded(top + f"confidence: {ours}\n" * bool(ours)).requirements
    assert (included.confidence, own.confidence) == (holds, {"": 0.95, "90%": 0.9, "99%": 0.99}[ours])


def test_a_waiver_does_not_carry_over_to_another_variant(loaded, write):
    waiver = "waivers: [{requirement: R1, reason: a pilot, approved_by: the board, expires: 2999-01-01}]\n"
    write("common/base.yaml", BASE + waiver + "goals: {SG-1: safe}\nsigners: [assessor]\n")
    file = loaded("include: [common/base.yaml]\nsigners: [manager, assessor]\n").file
    assert (file.waivers, list(file.goals), file.signers) == ((), ["SG-1"], ("assessor", "manager"))


@pytest.mark.parametrize(
    ("top", "other", "said"),
    [
        ("include: [a.yaml]", "include: [top.yaml]", "a.yaml:1: include: top.yaml would include itself"),
        ("include: [b.yaml]", "", "top.yaml:1: include: there is no file b.yaml"),
        ("include: [common]", "", "there is no file common"),
        ("include: [a.yaml]", "just text", "Is this the right file?"),
        ("include: [a.yaml]", "format: 2", "a.yaml:1: this release reads format 1"),
        ("include: [{a: b}]", "", "name the files"),
        ("include: [common/base.yaml]\nparameters: {limt: 1%}", "", "Did you mean 'limit'?"),
        ("include: [common/base.yaml]\nparameters: {limit: [1%]}", "", "cannot be part of a text"),
        ("include: [common/base.yaml]\nparameters: {limit: ${lights}}", "", "cannot use another"),
        ("include: [common/base.yaml, a.yaml]", "parameters: {limit: 1%}", "has another value at"),
        (
            "include: [common/base.yaml]\ndata: {t: {path: x.csv}}",
            "",
            "top.yaml:2: the data set 't' is declared",
        ),
        (
            "include: [common/base.yaml, a.yaml]",
            "\nrequirements: [{id: ${nam}}]",
            "a.yaml:2: no parameter 'nam'",
        ),
        (BASE.replace("limit: 2%", "other: 2%"), "", "top.yaml:10: no parameter 'limit'"),
    ],
)
def test_what_cannot_be_put_together_is_explained(refused, top, other, said):
    assert said in refused(top, a=other)


def test_the_file_that_includes_both_settles_a_disagreement(loaded):
    spec = loaded("include: [common/base.yaml, a.yaml]\nparameters: {limit: 3%}", a="parameters: {limit: 1%}")
    assert spec.requirements[0].criterion.limit == 0.03


def test_free_text_may_hold_what_looks_like_a_parameter(loaded):
    plain = BASE.split("\n", 1)[1].replace("${lights}", "seen").replace("${limit}", "1%")
    assert loaded(plain + "title: build ${CI_JOB}\n").file.title == "build ${CI_JOB}"
    assert loaded(plain + "title: $${CI_JOB}\n").file.title == "$${CI_JOB}"
    assert loaded(BASE + "title: $${limit} is ${limit}\n").file.title == "${limit} is 2%"


def test_the_limits_on_size_and_nesting_cover_the_whole(refused):
    chain = {f"f{n}": f"include: [f{n + 1}.yaml]\n" for n in range(30)}
    assert "20 deep" in refused("include: [f0.yaml]\n", **chain)
    large = dict.fromkeys("ab", "# " + "x" * 1100000 + "\ntitle: t\n")
    assert "2 MB in all" in refused("include: [a.yaml, b.yaml]\n", **large)
    blown_up = f"parameters: {{p: {'x' * 100_000}}}\ntitle: {'${p}' * 200}\n"
    assert "10,000,000 characters" in refused("include: [a.yaml]\n", a=blown_up)
