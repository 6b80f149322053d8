"""Builds the nodes of an expression's tree, and refuses those that would make no sense."""

import math

from acceptance.errors import InputError
from acceptance.spec.expressions.moments import days_of_month, parse_moment
from acceptance.spec.expressions.slips import check_logic
from acceptance.spec.expressions.tree import (
    AGGREGATES,
    FUNCTIONS,
    LOGIC,
    SEARCHES,
    Call,
    Column,
    Constant,
    Node,
    aggregates,
    alternatives,
    call,
    columns,
    kind,
    number,
)
from acceptance.words import shorten

ALLOWED = (
    "An expression may hold comparisons, and, or, not, in, between, is null, arithmetic and "
    f"{', '.join(FUNCTIONS)}. Text goes in quotes, and a column name with spaces in `backticks`."
)


def named(name: str) -> Node:
    """What a name without backticks stands for."""
    return number(math.inf) if name.lower() == "inf" else Column(name)


def joined(op: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else operation(op, *parts)


def operation(op: str, *args: Node) -> Node:
    if any(kind(arg) == "text" for arg in args):
        raise InputError(
            "text in quotes can only be compared. A column's name goes in `backticks`, "
            "and a list of choices reads x in ('a', 'b')."
        )
    if op in LOGIC:
        check_logic(op, args)
    return call(op, *args)


def function(name: str, args: list[Node]) -> Node:
    if name in AGGREGATES:
        return _aggregate(name, args)
    if name not in FUNCTIONS:
        raise InputError(
            f"there is no function '{shorten(name)}'. The functions are {', '.join(FUNCTIONS)} and, "
            f"over a group, {', '.join(AGGREGATES)}."
        )
    if name in SEARCHES:
        return _search(name, args)
    if name == "length":
        if len(args) != 1 or not isinstance(args[0], Column):
            raise InputError("length takes one column, which holds text or lists.")
        return call(name, *args)
    if name == "if" and (len(args) != 3 or kind(args[0]) == "text"):
        raise InputError("if takes a test and two values, as in if(seen, distance, 0).")
    single = name in ("abs", "sqrt")
    if not args or single != (len(args) == 1):
        raise InputError(f"{name} takes {'one value' if single else 'two values or more'}.")
    choice = call(name, *args)
    if not alternatives(choice):
        return operation(name, *args)
    kinds = set(map(kind, alternatives(choice))) - {"cell"}
    if "text" in kinds and len(kinds) > 1:
        raise InputError(f"{name} cannot mix text with numbers or truth values.")
    return choice


def _search(name: str, args: list[Node]) -> Node:
    match args:
        case [Column() | Call() as subject, Constant(value=str(text))] if kind(subject) in ("cell", "text"):
            if not text.strip():
                raise InputError(f"{name} would be true of every cell. Give it the text to look for.")
            return call(name, *args)
    raise InputError(f"{name} takes a column and then text in quotes, as in {name}(output, 'FAIL').")


def _aggregate(name: str, args: list[Node]) -> Node:
    if len(args) != 1 and (name != "count" or args):
        of_a_row = {
            "min": " For the smaller of two, write least.",
            "max": " For the larger of two, write greatest.",
        }
        raise InputError(f"{name} takes one value, from each row of a group.{of_a_row.get(name, '')}")
    if aggregates(*args):
        raise InputError("one aggregate cannot hold another. Derive a second data set from this one.")
    return operation(name, *args)


def comparison(op: str, left: Node, right: Node) -> Node:
    if not (columns(left, right) or aggregates(left, right)):
        raise InputError(
            "a comparison of two constants reads no column. A column's name goes in `backticks`."
        )
    if isinstance(left, Constant):
        left, right, op = right, left, op.translate(str.maketrans("<>", "><"))
    if isinstance(right, Constant) and op in ("=", "!="):
        _check_equal_to(left, right)
    if "text" in (kind(left), kind(right)):
        if {kind(left), kind(right)} & {"number", "truth"}:
            raise InputError("text cannot be compared with a number or a truth value. Remove the quotes.")
        if (
            isinstance(right, Constant)
            and op not in ("=", "!=")
            and (days := days_of_month(str(right.value)))
        ):
            right = Constant(days[op in ("<=", ">")], "text")
        is_moment = isinstance(right, Constant) and parse_moment(str(right.value))
        if op not in ("=", "!=") and not is_moment:
            raise InputError(
                f"'{op}' compares numbers, dates such as '2024-03-01' and times such as '18:30', not text."
            )
    return call(op, left, right)


def _check_equal_to(left: Node, right: Constant) -> None:
    if right.kind == "text" and isinstance(left, Column) and not str(right.value).strip():
        raise InputError("an empty cell equals nothing. Write 'x is null' or 'x is not null'.")
    if right.kind == "number" and 2**53 <= abs(float(right.value)) < math.inf:
        raise InputError("so long a number would equal its neighbours too. Put it in quotes.")
