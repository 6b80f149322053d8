"""Atoms: the values that are taken from each row. They are data, so that equal ones are computed once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from acceptance.spec.expressions.tree import Node
from acceptance.tables.compiler import Compiler


@dataclass(frozen=True)
class Term:
    """An expression, read in one of the compiler's ways; or whether it met a blank or an unreadable cell."""

    node: Node
    way: str
    aspect: Literal["sql", "blank", "unreadable"] = "sql"
    near: float | None = None  # the number that it is to be compared with


@dataclass(frozen=True)
class Formula:
    template: str  # SQL with {0}, {1}, ... and none of the user's text
    args: tuple["Atom", ...]


Atom = Term | Formula


def formula(template: str, *args: Atom) -> Formula:
    return Formula(template, args)


def compiled(atom: Atom, compiler: Compiler) -> str:
    if isinstance(atom, Term):
        return str(getattr(compiler.value(atom.node, atom.way, atom.near), atom.aspect))
    return atom.template.format(*(compiler.named(compiled(arg, compiler)) for arg in atom.args))


def nodes(atom: Atom) -> Iterator[Node]:
    if isinstance(atom, Term):
        yield atom.node
    else:
        yield from (node for arg in atom.args for node in nodes(arg))
