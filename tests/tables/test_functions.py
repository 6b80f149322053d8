import pandas as pd
import pytest

ANSWERS = "output\n5 × [FAIL] wrong answer $N\n15 × [PASS] answer $N\n"


def metric(events, **more):
    return {"actual": None, "predicted": None, "metrics": {"bad": {"events": events}}, **more}


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("starts_with(output, '[fail]')", 5),
        ("not starts_with(output, '[PASS]')", 5),
        ("contains(output, 'WRONG')", 5),
        ("contains(output, 'answer 2')", 2),
        ("length(output) > 16", 5),
        ("if(contains(output, 'wrong'), 'bad', 'good') == 'good'", 15),
        ("if(length(output) > 99, 'long', 'short') == 'long'", 0),
    ],
)
def test_text_is_searched_without_regard_to_letter_case(counts, events, expected):
    assert counts(ANSWERS, metric(events), criterion="bad <= 1%") == (expected, 20)


def test_signs_in_the_sought_text_are_plain_text(counts):
    table = "output\n100% {0} it's\n1000 x\n"
    assert counts(table, metric('contains(output, "0% {0} it\'s")'), criterion="bad <= 1%") == (1, 2)


@pytest.mark.parametrize(
    ("table", "events", "said"),
    [
        (ANSWERS, "starts_with(output, '[FIAL]')", "no cell of 'output' in 't' starts with '[FIAL]'"),
        (ANSWERS, "contains(output, 'wrong') or contains(output, 'rnog')", "contains 'rnog'"),
        (ANSWERS + "**[FAIL]** late\n", "starts_with(output, '[FAIL]')", "nearly, but not quite"),
        (ANSWERS + "Wrong_answer\n", "contains(output, 'wrong answer')", "line 22"),
        ("n,output\n1,fail\n2,\n", "contains(output, 'fail')", "'output' is empty or NaN in line 3"),
        ("n,seen\n1,1\n2,\n", "if(seen, 0, 1) == 1", "'seen' is empty or NaN in line 3"),
        ("hits\n[]\n\"['a', 'b']\"\n", "length(hits) > 1", "not plain text or a list in JSON"),
        (ANSWERS, "if(length(output) > 16, 'bad', 'good') == 'bda'", "'bda', which does not occur"),
        (ANSWERS, "contains('FAIL', output)", "takes a column and then text"),
        (ANSWERS, "contains(output, '')", "true of every cell"),
        (ANSWERS, "if(output, 1)", "a test and two values"),
    ],
)
def test_a_slip_in_a_function_cannot_hide_failures(refusal, table, events, said):
    assert said in refusal(table, metric(events), criterion="bad <= 1%")


def test_text_that_never_occurred_can_be_declared(check):
    test = "starts_with(output, '[FAIL]')"
    declared = metric(test, conditions={"failed": {"value": test, "values": ["true", "false"]}})
    assert check("output\n400 × [PASS] $N\n", declared, criterion="bad <= 1%").verdict == "pass"


def test_if_needs_only_the_value_that_it_chooses(counts):
    table = "seen,distance\n1,40\n1,20\n0,\n"
    assert counts(table, metric("if(seen, distance, 0) < 30"), criterion="bad <= 1%") == (2, 3)


def test_length_counts_the_elements_of_a_list(write, counts):
    frame = pd.DataFrame({"hits": [["a", "b, c"], [], ["d"]], "km": [1, 1, 1]})
    write("t.jsonl", frame.to_json(orient="records", lines=True))
    frame.to_parquet("t.parquet")
    for table, path in ((None, "t.jsonl"), (None, "t.parquet"), (frame, None)):
        data = metric("length(hits)", path=path, exposure={"km": "km"})
        assert counts(table, data, criterion="bad <= 1 per km") == (3, 3)
