"""Harmless untidiness is read in place, with the right rows and line numbers. Anything else is not."""

import random

import pytest

import acceptance
from acceptance.tables.readers import spare_lines, tidy

NOTES = ["", "plain", '"a, b"', '"two\nlines"', '"two\r\n\r\nlines"', '"say ""so"""', '""']


def untidy_table(seed):
    """A table's text, its number of rows, and the lines on which its misses start."""
    dice = random.Random(seed)
    ends = dice.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
    text, missed = dice.choice(["", "Run 7\n\n"]) + "id,note,label,score" + ends[0], []
    for row in range(rows := dice.randint(2, 40)):
        text += "".join(dice.choice(ends) for _ in range(dice.choice([0, 0, 0, 1, 2])))
        if is_miss := dice.random() < 0.3:
            missed.append(text.count("\n") + 1)
        text += f"{row},{dice.choice(NOTES)},1,{0.1 if is_miss else 0.9}{dice.choice(ends)}"
    return text.rstrip("\r\n") + dice.choice(["", "\n", "\n\n\n"]), rows, missed


@pytest.mark.parametrize("seed", range(25))
def test_no_copy_is_made_and_failing_rows_have_their_lines(check, monkeypatch, seed):
    monkeypatch.setattr(spare_lines, "_BLOCK", 50)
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


def test_a_group_is_named_by_the_line_of_its_first_row(write):
    write("t.csv", "image,miss\n\na,0\n\n\nb,1\nb,0\n")
    groups = {"from": "rows", "group_by": "image", "columns": {"lost": "any(miss)"}, "correlated_by": "none"}
    data = {"rows": {"path": "t.csv"}, "images": groups | {"actual": "true", "predicted": "not lost"}}
    result = acceptance.check({"data": data, "requirements": [{"id": "R", "criterion": "miss_rate <= 1%"}]})
    assert [row.line for row in result.requirements[0].failing_rows] == [6]
