"""Translates a query from DuckDB's dialect to Spark's, so that it gives the same values.

sqlglot translates the syntax. The rewrites here cover what the two engines compute differently. The result
means the same under any time zone, ANSI mode and parser setting, so that no session has to be changed.
"""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sqlglot
from sqlglot import exp

from acceptance.errors import InternalError

EPOCH = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"
_DEPTH = 20_000  # sqlglot takes some 25 frames for each bracket
_DIGITS = "[0-9]+(?:_[0-9]+)*"
_NUMBER = (
    rf"(?i)^\s*([-+]?(?:(?:{_DIGITS}(?:[.](?:{_DIGITS})?)?|[.]{_DIGITS})(?:e[-+]?{_DIGITS})?"
    r"|inf(?:inity)?|nan))\s*\z"
)


def column(name: str) -> str:
    """What a user's column is called in Spark, where letter case, dots and `${...}` would mean something."""
    return f"c_{name.encode(errors='replace').hex()}"


def text(value: str) -> str:
    """Backslashes, quotes and `${...}` depend on the session's settings, so they are written as bytes."""
    if re.search(r"""[^ -~]|[\\'"$]""", value):
        return f"CAST(X'{value.encode(errors='replace').hex()}' AS STRING)"
    return f"'{value}'"


def translate(query: str, numbering: Callable[[str], str]) -> str:
    """`numbering` gives the SQL that counts the rows of the table with that name."""
    with _deep_recursion():
        tree = sqlglot.parse_one(query, read="duckdb")
        for window in list(tree.find_all(exp.Window)):
            if isinstance(window.this, exp.RowNumber) and not window.args.get("order"):
                assert window.parent_select is not None
                window.replace(exp.var(numbering(window.parent_select.args["from_"].name)))
        for select in list(tree.find_all(exp.Select)):
            _pin_filter(select)
        for node in reversed(list(tree.bfs())):  # the innermost first
            if (rewrite := _REWRITES.get(type(node))) and (written := rewrite(node)):
                node.replace(exp.var(written))
        return _sql(tree)


def _pin_filter(select: exp.Select) -> None:
    """Keeps a filter above layers of named values. Moved below them, it would double in size with each.

    Spark moves no filter past a value that depends on the partition.
    """
    where, source = select.args.get("where"), select.args.get("from_")
    if not (where and source and where.find(exp.Column)) or select.is_star or source.this.alias:
        return
    if sum(layer.is_star for layer in source.find_all(exp.Select)) > 1:
        pinned = exp.select("*", "spark_partition_id() AS pin").from_(source.this, copy=False)
        select.from_(pinned.subquery(copy=False), copy=False).where("pin >= 0", copy=False)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _DEPTH))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)


def _sql(node: exp.Expr) -> str:
    """A name or a text is rewritten only here, so that the rewrite of its parent can still read it."""
    holder = exp.Paren(this=node.copy())
    for leaf in list(holder.find_all(exp.Identifier, exp.Literal)):
        if leaf.is_string:
            leaf.replace(exp.var(text(leaf.name)))
        elif isinstance(leaf, exp.Identifier) and leaf.quoted:
            leaf.replace(exp.to_identifier(column(leaf.name)))
    return str(holder.this.sql("spark", copy=False, unsupported_level=sqlglot.ErrorLevel.RAISE))


def _pattern(node: exp.Expr) -> str:
    """In Java, `$` also matches before a last line break."""
    return text(re.sub(r"(?<!\\)\$\Z", r"\\z", node.expression.name))


def _replacement(node: exp.RegexpReplace) -> str:
    pattern, new = node.expression.name, node.args["replacement"].name
    is_single = pattern.startswith("^") or pattern.endswith("$")
    if re.search(r"[\\$]", new) or not (is_single or node.args.get("modifiers")):
        raise InternalError(f"Spark has no form of regexp_replace for '{pattern}'.")
    return f"regexp_replace({_sql(node.this)}, {_pattern(node)}, {text(new)})"


def _cast(node: exp.Cast) -> str | None:
    if not node.to.is_type("text", "varchar"):
        return None
    value = _sql(node.this)
    plain = f"CAST({value} AS STRING)"
    return f"IF(typeof({value}) IN ('double', 'float'), {_float_text(plain)}, {plain})"


def _float_text(java: str) -> str:
    """Java writes 1.0E7, 1.0E-5 and Infinity for DuckDB's 10000000.0, 1e-05 and inf."""
    in_full = _replaced(f"CAST(CAST({java} AS DECIMAL(38, 21)) AS STRING)", ("([.][0-9]+?)0*$", "$1"))
    other = _replaced(
        f"lower({java})", ("inity|[.]0(?=e)", ""), ("e(?=[0-9])", "e+"), ("e-(?=[0-9]$)", "e-0")
    )
    return (
        f"CASE WHEN NOT contains({java}, 'E') AND NOT contains({java}, 'I') THEN lower({java}) "
        f"WHEN {java} RLIKE {text('E(-4|[7-9]|1[0-5])$')} THEN {in_full} ELSE {other} END"
    )


def _replaced(value: str, *changes: tuple[str, str]) -> str:
    for old, new in changes:
        value = f"regexp_replace({value}, {text(old)}, {text(new)})"
    return value


def _try_cast(node: exp.TryCast) -> str | None:
    """Of text. Java would take `1d` and `0x1p3` for numbers, and not `1_000`."""
    if node.to.is_type("json"):  # Spark's JSON functions take text, and give NULL where it is no JSON
        return _sql(node.this)
    if not node.to.is_type("double"):
        return None
    return f"TRY_CAST(replace(regexp_extract({_sql(node.this)}, {text(_NUMBER)}, 1), '_', '') AS DOUBLE)"


def _floor(node: exp.Floor) -> str:
    """Spark's is a BIGINT, which holds neither infinity nor NaN."""
    value = _double(node.this)
    return f"IF(abs({value}) < 1e18, CAST(floor({value}) AS DOUBLE), {value})"


def _lower(node: exp.Lower) -> str:
    """DuckDB maps one letter to one letter, wherever it stands in the word."""
    return f"lower(replace(replace({_sql(node.this)}, {text('İ')}, 'i'), {text('Σ')}, {text('σ')}))"


def _division(node: exp.Div) -> str:
    """In doubles, whatever the operands. Under ANSI mode a zero would stop the query even where unused."""
    return f"try_divide({_double(node.this)}, {_double(node.expression)})"


def _hash(node: exp.Anonymous) -> str | None:
    """Spark's `hash` has only 32 bits, so that rows would collide."""
    return f"xxhash64({', '.join(map(_sql, node.expressions))})" if node.name.lower() == "hash" else None


def _double(node: exp.Expr) -> str:
    return f"CAST({_sql(node)} AS DOUBLE)"


_REWRITES: dict[type[exp.Expr], Callable[[Any], str | None]] = {
    exp.Anonymous: _hash,
    exp.Cast: _cast,
    exp.TryCast: _try_cast,
    exp.Floor: _floor,
    exp.Lower: _lower,
    exp.Div: _division,
    exp.AtTimeZone: lambda node: f"convert_timezone('UTC', {_sql(node.args['zone'])}, {_sql(node.this)})",
    exp.Sign: lambda node: f"nanvl(sign({_sql(node.this)}), 0e0)",
    exp.Bracket: lambda node: f"try_element_at({_sql(node.this)}, {_sql(node.expressions[0])})",
    exp.TimeToUnix: lambda node: f"CAST(CAST({_sql(node.this)} - {EPOCH} AS DECIMAL(20, 6)) AS DOUBLE)",
    exp.RegexpLike: lambda node: f"regexp_like({_sql(node.this)}, {_pattern(node)})",
    exp.RegexpExtract: lambda node: (
        f"regexp_extract({_sql(node.this)}, {_pattern(node)}, {_sql(node.args['group'])})"
    ),
    exp.RegexpReplace: _replacement,
}
