"""An expression as data: a small tree that can name columns, constants and a fixed set of operations."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from acceptance.words import fold

ValueType = Literal["truth", "number", "text", "cell"]  # a cell is read as whatever its place needs

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
LOGIC = ("and", "or", "not")
FUNCTIONS = ("abs", "sqrt", "least", "greatest", "coalesce")


@dataclass(frozen=True)
class Column:
    name: str = field(compare=False)
    key: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", fold(self.name))


@dataclass(frozen=True)
class Constant:
    value: bool | float | str
    kind: ValueType


@dataclass(frozen=True)
class Call:
    op: str
    args: tuple["Node", ...]
    terms: int = field(default=1, compare=False)


Node = Column | Constant | Call
TRUE = Constant(True, "truth")


def number(value: float) -> Constant:
    return Constant(float(value), "number")


def call(op: str, *args: Node) -> Call:
    return Call(op, args, 1 + sum(arg.terms if isinstance(arg, Call) else 1 for arg in args))


def kind(node: Node) -> ValueType:
    if isinstance(node, Column):
        return "cell"
    if isinstance(node, Constant):
        return node.kind
    if node.op == "coalesce":
        return next((found for found in map(kind, node.args) if found != "cell"), "cell")
    return "truth" if node.op in (*COMPARISONS, *LOGIC, "is null", "is absent") else "number"


def walk(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args if isinstance(node, Call) else ():
        yield from walk(arg)


def columns(*nodes: Node) -> list[Column]:
    """The columns that the expressions read, once each."""
    return list(dict.fromkeys(part for node in nodes for part in walk(node) if isinstance(part, Column)))


def substitute(node: Node, by: dict[Column, Node]) -> Node:
    if isinstance(node, Call):
        return call(node.op, *(substitute(arg, by) for arg in node.args))
    return by.get(node, node) if isinstance(node, Column) else node
