"""Parses expressions into trees."""

import re
from functools import lru_cache

from acceptance.errors import InputError
from acceptance.spec import limits
from acceptance.spec.expressions.nodes import ALLOWED, comparison, named, operation
from acceptance.spec.expressions.slips import as_typed
from acceptance.spec.expressions.tree import (
    FUNCTIONS,
    Constant,
    Node,
    aggregates,
    number,
)
from acceptance.spec.units import parse_number
from acceptance.words import shorten

_NAME = r"(?!(?:and|or|not|in|between|is|null|true|false)\b)[a-z_][a-z0-9_]*"
_PLAIN = re.compile(
    rf"(?P<negated>not +)?(?P<name>{_NAME})"
    r"(?: *(?P<sign>[<>=!]=|[<>=]) *(?:(?P<number>[0-9]+(?:\.[0-9]+)?)|'(?P<text>[\w .-]*)'))?",
    re.IGNORECASE | re.ASCII,
)


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Node:
    """An expression on one row."""
    node = parse_group_expression(text)
    if calls := aggregates(node):
        raise InputError(
            f"in '{shorten(text)}': {calls[0].op} works on a group of rows, so it belongs under 'columns' "
            f"of a data set with 'group_by'. On one row, the functions are {', '.join(FUNCTIONS)}."
        )
    return node


def parse_group_expression(text: str) -> Node:
    """An expression that may also hold aggregates."""
    if len(text) > limits.EXPRESSION_LENGTH:
        raise InputError(
            f"the expression is longer than {limits.EXPRESSION_LENGTH:,} characters. Shorten it."
        )
    try:
        node = _tree(as_typed(text))
    except InputError as error:
        raise InputError(f"in '{shorten(text)}': {error}") from None
    if node is None:
        raise InputError(f"cannot read '{shorten(text)}'. {ALLOWED}")
    return node


def _tree(source: str) -> Node | None:
    """Most files have only columns and single comparisons, and are spared importing the SQL parser."""
    if not (plain := _PLAIN.fullmatch(source)):
        from acceptance.spec.expressions.syntax import parsed_tree

        return parsed_tree(source)
    node = named(plain["name"])
    if plain["sign"]:
        value = number(parse_number(plain["number"])) if plain["number"] else Constant(plain["text"], "text")
        node = comparison(plain["sign"].replace("==", "="), node, value)
    return operation("not", node) if plain["negated"] else node
