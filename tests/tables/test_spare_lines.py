"""Harmless untidiness is read in place, with the right rows and line numbers. Anything else is not."""

import hashlib
import random

import pytest

import acceptance
from acceptance.tables.readers import spare_lines, tidy

NOTES = ["", "plain", '"a, b"', '"two\nlines"', '"two\r\n\r\nlines"', '"say ""so"""', '""']


def untidy_table(seed):
    """A table's text, its number of rows, and the lines on which its misses start."""
    dice = random.Random(seed)
    ends = dice.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
    header = dice.choice(["id", ""]) + ",note,label,score"
    fillers = dice.choice([[""], ["", ",,,"], ["", ",,,", header, "\ufeff" + header]])
    text, missed = dice.choice(["", "Run 7\n\n"]) + header + ends[0], []
    for row in range(rows := dice.randint(2, 40)):
        text += "".join(dice.choice(fillers) + dice.choice(ends) for _ in range(dice.choice([0, 0, 0, 1, 2])))
        if is_miss := dice.random() < 0.3:
            missed.append(text.count("\n") + 1)
        text += f"{row},{dice.choice(NOTES)},1,{0.1 if is_miss else 0.9}{dice.choice(ends)}"
    return text.rstrip("\r\n") + dice.choice(["", "\n", "\n\n\n"]), rows, missed


@pytest.mark.parametrize("seed", range(40))
def test_no_copy_is_made_and_failing_rows_have_their_lines(check, monkeypatch, seed):
    """Some of these tables count as large, and are glanced at before they are read."""
    monkeypatch.setattr(spare_lines, "_BLOCK", 50)
    monkeypatch.setattr(spare_lines, "_GLANCES", 8)
    monkeypatch.delattr(tidy, "copy")
    text, rows, missed = untidy_table(seed)
    result = check(text.encode())
    assert (result.slices[0].events, result.slices[0].trials) == (len(missed), rows)
    assert sorted(row.line for row in result.failing_rows) == missed[: len(result.failing_rows) or 1]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("9,,1,0.9,0.1", "t.csv:5: this line has 5 cells"),
        ("9,1,0.1", "t.csv:5: this line has 3 cells"),
        ('9,"stray,1,0.9\n10,,1,0.1\n11,end",1,0.9', "t.csv:5: a quote"),
        ('9,"never closed,1,0.9', "t.csv:5: a stray quote"),
        ("9,,1,high", "line 5"),
    ],
)
def test_a_harmless_line_does_not_hide_a_harmful_one(refusal, line, says):
    assert says in refusal(f"id,note,label,score\n1,,1,0.9\r\n\n2,,1,0.1\n{line}\n3,,1,0.9\n".encode())


@pytest.mark.parametrize("header", [",kind,outcome", ", kind, outcome", "id,kind,outcome"])
def test_the_header_again_is_no_trial_even_if_its_first_column_has_no_name(check, header):
    """As when files that pandas wrote with their index are joined end to end."""
    data = {"actual": "true", "predicted": "outcome != 'miss'"}
    result = check(f"{header}\n0,a,miss\n9 × $N,a,ok\n" * 3, data, whole=True)
    (every_row,) = result.requirements[0].slices
    assert (every_row.events, every_row.trials) == (3, 30)
    assert "t.csv repeats its header 2 times" in result.to_text()


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("filler", ["", ",,\n", '"","",""\n', "objClass,runId,hit\n"])
@pytest.mark.parametrize("again", ["RunId,ObjClass,Hit", "runid ,objclass ,hit", '  "runId",objClass,hit'])
def test_a_header_in_another_order_and_spelling_is_followed(counts, encoding, filler, again):
    table = f"objClass,runId,hit\n50 × ped,r$N,1\n{filler}{again}\n5 × x$N,ped,0\n"
    data = {"actual": "true", "predicted": "hit", "read": {"encoding": encoding}}
    assert counts(table, data, where="objClass == 'ped'") == (5, 55)


def test_a_header_again_with_its_unnamed_column_in_front_is_followed(counts):
    table = "kind,id,hit,\n50 × ped,r$N,1,\n,id,kind,hit\n5 × ,x$N,ped,0\n"
    assert counts(table, {"actual": "kind == 'ped'", "predicted": "hit"}) == (5, 55)


def test_a_padded_header_is_no_trial_beside_a_row_of_quoted_empty_cells(counts):
    header = ",  kind,  outcome\n"
    table = f'{header}50 × $N,a,ok\n"","",""\nx,a,miss\n{header}y,a,miss\n'
    assert counts(table, {"actual": "true", "predicted": "outcome != 'miss'"}) == (2, 52)


@pytest.mark.parametrize(("encoding", "before"), [("utf-8", 50), ("cp1252", 500)])
def test_a_quoted_cell_may_follow_several_spaces(counts, encoding, before):
    data = {"actual": "true", "predicted": "outcome != 'miss'", "read": {"encoding": encoding}}
    assert counts(f'id,outcome\n{before} × $N,ok\n5 × x$N,  "miss"\n', data) == (5, before + 5)


@pytest.mark.parametrize("filler", ["id,answer", ","])
def test_a_line_that_is_no_row_does_not_shift_a_join_by_position(write, counts, filler):
    write("truth.csv", "wanted\na\nb\nc\nd\n")
    data = {
        "actual": "true",
        "predicted": "answer == wanted",
        "join": [{"path": "truth.csv", "on": "row_number"}],
    }
    assert counts(f"id,answer\n1,a\n2,b\n{filler}\n3,c\n4,a\n", data) == (1, 4)


def test_rows_of_empty_cells_in_one_file_leave_the_lines_of_the_others_alone(write, check, monkeypatch):
    monkeypatch.delattr(tidy, "copy")
    write("a.csv", "label,score\n1,0.9\n1,0.1\n")
    write("b.csv", "label,score\n,\n1,0.2\n,\n")
    write("c.csv", "label,score\n1,0.8\n1,0.7\n1,0.3\n")
    result = check(data={"path": "*.csv"})
    assert result.slices[0].trials == 6
    assert [(row.file, row.line) for row in result.failing_rows] == [("a.csv", 3), ("b.csv", 3), ("c.csv", 4)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "shift_jis"])
def test_another_encoding_needs_no_tidy_copy_and_keeps_its_lines_and_its_hash(check, monkeypatch, encoding):
    monkeypatch.delattr(tidy, "copy")
    place = "表示" if encoding == "shift_jis" else "Köln"
    stored = f"Run 7\r\nlabel,score,place\r\n1,0.9,{place}\r\n\r\n1,0.1,{place}\r\n".encode(encoding)
    data = {"read": {"encoding": encoding}, "conditions": {"place": [place]}}
    result = check(stored, data, per="place", whole=True)
    (requirement,) = result.requirements
    assert [(each.slice, each.events, each.trials) for each in requirement.slices] == [
        ({"place": place}, 1, 2)
    ]
    assert [(row.file, row.line) for row in requirement.failing_rows] == [("t.csv", 5)]
    assert result.data[0].files[0].sha256 == hashlib.sha256(stored).hexdigest()


def test_bytes_that_are_not_of_the_stated_encoding_are_refused_however_far_down(refusal):
    rows = b"label,score,place\n" + b"1,0.9,a\n" * 20_000 + b"1,0.9,\x81\n"
    assert "t.csv: this is not text in CP1252" in refusal(rows, {"read": {"encoding": "cp1252"}})


def test_a_group_is_named_by_the_line_of_its_first_row(write):
    write("t.csv", "image,miss\n\na,0\n\n\nb,1\nb,0\n")
    groups = {"from": "rows", "group_by": "image", "columns": {"lost": "any(miss)"}, "correlated_by": "none"}
    data = {"rows": {"path": "t.csv"}, "images": groups | {"actual": "true", "predicted": "not lost"}}
    result = acceptance.check({"data": data, "requirements": [{"id": "R", "criterion": "miss_rate <= 1%"}]})
    assert [row.line for row in result.requirements[0].failing_rows] == [6]
