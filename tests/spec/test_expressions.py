import re
from contextlib import suppress

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from acceptance.errors import InputError
from acceptance.spec.expressions import parsing
from acceptance.spec.expressions.parsing import parse_expression
from acceptance.spec.expressions.tree import Call, Column, walk

ALLOWED = {
    *[
        "=",
        "!=",
        "<",
        "<=",
        ">",
        ">=",
        "and",
        "or",
        "not",
        "+",
        "-",
        "*",
        "/",
        "%",
        "neg",
        "abs",
        "sqrt",
        "least",
        "greatest",
        "coalesce",
    ],
    "is null",
}


def written(node):
    """The tree in prefix form."""
    if isinstance(node, Call):
        return f"({node.op} {' '.join(map(written, node.args))})"
    if isinstance(node, Column):
        return node.name
    return f"{node.value:g}" if node.kind == "number" else repr(node.value)


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a == 1", "(= a 1)"),
        ("a = 1", "(= a 1)"),
        ("a <> 1", "(!= a 1)"),
        ("1 < a", "(> a 1)"),
        ("0 < x <= 5", "(and (> x 0) (<= x 5))"),
        ("x between 1 and 2", "(and (>= x 1) (<= x 2))"),
        ("a in (1, 2)", "(or (= a 1) (= a 2))"),
        ("a not in ['x', \"y\"]", "(not (or (= a 'x') (= a 'y')))"),
        ("a is not null", "(not (is null a))"),
        ("NOT a == 1 OR b AND c", "(or (not (= a 1)) (and b c))"),
        ("a + b * 2 > -1e-3", "(> (+ a (* b 2)) -0.001)"),
        ("a - b - c", "(- (- a b) c)"),
        ("frame % 5 == 0", "(= (% frame 5) 0)"),
        ("a--1", "(- a -1)"),
        ("ABS(a) > sqrt(b)", "(> (abs a) (sqrt b))"),
        ("coalesce(a, least(b, 0), greatest(c, 1))", "(coalesce a (least b 0) (greatest c 1))"),
        ("a == True", "(= a True)"),
        ("a > -inf", "(> a -inf)"),
        ("`Speed (km/h)` < 50", "(< Speed (km/h) 50)"),
        ("order > left", "(> order left)"),
        ("box.height > größe", "(> box.height größe)"),
        ("name == 'O''Neill'", '(= name "O\'Neill")'),
        ("day >= '2024-03-01'", "(>= day '2024-03-01')"),
        ("a ≥ −1 and b ≠ “x” and c == ‘y’", "(and (>= a -1) (!= b 'x') (= c 'y'))"),
        ("band == '≤ 5%' and `a ≥ 1,000`", "(and (= band '≤ 5%') a ≥ 1,000)"),
        ("x < 1 or x > 1", "(or (< x 1) (> x 1))"),
        ("x >= 1 and x <= 1", "(and (>= x 1) (<= x 1))"),
        ("a != 'x' and a != 'y'", "(and (!= a 'x') (!= a 'y'))"),
        ("t > '22:00' or t < '06:00'", "(or (> t '22:00') (< t '06:00'))"),
    ],
)
def test_an_expression_means_what_it_says(text, tree):
    assert written(parse_expression(text)) == tree


def test_column_names_have_no_letter_case_or_surrounding_spaces():
    assert parse_expression("` Score ` > 1") == parse_expression("score > 1")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("a == 1 & b == 2", "'and'"),
        ("a | b", "'or'"),
        ("~a", "'not'"),
        ("!a", "'not'"),
        ("my column > 5", "backticks"),
        ('"my column" > 5', "backticks"),
        ("a == null", "is null"),
        ("a == None", "is null"),
        ("a != NaN", "is null"),
        ("a == ''", "is null"),
        ("`` > 1", "no name"),
        ("day > 2024-03-01", "date goes in quotes"),
        ("day > 1/3/2024", "date in quotes"),
        ("t > 18:30", "time goes in quotes"),
        ("a > 'high'", "not text"),
        ("a > 5%", "0.05"),
        ("a > 50% - 1", "0.05"),
        ("a > 0,5", "decimal point"),
        ("a in (1,000, 2,000)", "thousands"),
        ("a ** 2 > 1", "x * x"),
        ("a => 1", ">="),
        ("a == 2 or 1", "x in (1, 2)"),
        ("a == 'x' or 'y'", "x in ('a', 'b')"),
        ("a = b is null", "brackets"),
        ("id == 9007199254740993", "quotes"),
        ("-0.5 > e > 0.5", "no value can meet"),
        ("e < -0.5 and e > 0.5", "no value can meet"),
        ("e between 5 and 1", "no value can meet"),
        ("a == 'x' and a == 'y'", "no value can meet"),
        ("t > '22:00' and t < '06:00'", "no value can meet"),
        ("a != 'x' or a != 'y'", "every value meets"),
        ("e > -1 or e < 1", "every value meets"),
        ("max(a, b) > 1", "greatest"),
        ("abs(a, b)", "one value"),
        ("coalesce(a, 'x', 1)", "cannot mix"),
        ("score >= TODO", "replace TODO"),
        ("(" * 26 + "a" + ")" * 26, "nested more than 25"),
        ("null[" * 25, "cannot read"),
        ("a" + " + a" * 100, "nested more than 60"),
        ("not " * 2000 + "a", "not not"),
        ("a" * 10_001, "longer than"),
        ("(" * 12 + "a" + " in (b, c, d))" * 12, "terms"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slip_is_refused_with_the_remedy(text, says):
    with pytest.raises(InputError, match=re.escape(says)):
        parse_expression(text)


def test_a_long_list_of_choices_is_not_deep():
    assert len(parse_expression(f"id in ({', '.join(map(str, range(1500)))})").args) == 1500


@pytest.mark.parametrize(
    "text",
    [
        "a in (select a from 't.csv')",
        "(select 1)",
        "a in other_table",
        "a in unnest(b)",
        "exists (from t)",
        "read_csv('t.csv')",
        "main.abs(a)",
        "a.abs()",
        "abs(a).b",
        "`getenv`('HOME') == a",
        "abs(x -> x)",
        "a; drop table t",
        "a /* b */",
        "a::int",
        "a[1]",
        "[a for a in b]",
        "{a: 1}",
        "@a",
        "?",
        "*",
        "t.*",
        "__import__('os')",
    ],
)
def test_no_expression_reaches_a_table_a_file_or_code(text):
    with pytest.raises(InputError):
        parse_expression(text)


def test_of_all_the_engines_functions_only_the_whitelist_can_be_called():
    names = {name for (name,) in duckdb.sql("SELECT function_name FROM duckdb_functions()").fetchall()}
    called = set()
    for name in filter(str.isidentifier, names):
        for arguments in ("a", "a, b"):
            with suppress(InputError):
                parse_expression(f"{name}({arguments})")
                called.add(name)
    assert called - {"coalesce"} == {"abs", "sqrt", "least", "greatest", "length"}


WORDS = "a `b` 1 'x' ( ) [ ] , . + - * / < = ! and or not in is null between abs coalesce select from t.a f("


@settings(max_examples=500)
@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=7))
def test_any_run_of_words_is_refused_or_holds_only_allowed_operations(words):
    with suppress(InputError):
        assert {
            part.op for part in walk(parse_expression(" ".join(words))) if isinstance(part, Call)
        } <= ALLOWED


def test_the_parser_is_not_subclassed_since_its_compiled_build_forbids_that():
    from sqlglot.parser import Parser

    parse_expression("a > 1")
    assert not [each for each in Parser.__subclasses__() if each.__module__.startswith("acceptance")]


@pytest.mark.parametrize("name", ["case", "if", "any", "date", "$x", "connect_by_root"])
def test_a_column_may_have_a_name_that_means_something_in_sql(name):
    assert parse_expression(f"abs({name}) > 1") == parse_expression(f"abs(`{name}`) > 1")


def test_a_plain_expression_means_what_the_sql_parser_says_it_does(monkeypatch):
    def read(text):
        try:
            return repr(parsing.parse_group_expression(text))
        except InputError as error:
            return str(error)

    names = ["a", "Score_1", "inf", "notes", "android", "in", "NULL", "true", "count", "e1"]
    values = ["0", "0.5", "007", "9007199254740993", "'a b.c-d'", "''", "'2024-03'", "'18'"]
    tests = ["", *(f"{sign}{value}" for sign in ("=", " == ", " != ", "<", " >= ") for value in values)]
    texts = [f"{start}{name}{test}" for start in ("", "NOT ") for name in names for test in tests]
    assert sum(bool(parsing._PLAIN.fullmatch(text)) for text in texts) == 2 * 7 * len(tests)
    without_parser = list(map(read, texts))
    monkeypatch.setattr(parsing, "_PLAIN", re.compile("(?!)"))
    assert without_parser == list(map(read, texts))
