"""What is wanted of each row of a data set, collected before its files are read.

An atom is a small value of a row, such as "is a pedestrian" or "its distance bin". A `ScanPlan` hands out a
column name for each atom that it is asked for. The scan that follows answers the same questions with the
same names, and refuses an atom that was not planned.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from acceptance.spec.data_sets import DataSet
from acceptance.spec.expressions.tree import Column, Node, columns
from acceptance.tables.atoms import Atom, Term, nodes
from acceptance.tables.engines.protocol import Engine
from acceptance.tables.parts import Wanted
from acceptance.tables.source import Source

Role = Literal["key", "amount", "detail", "pile", "cluster", "id"]
FILE = Column("_file")  # each row's file or sheet, unless the table has a column of that name


class Mend(NamedTuple):
    """A `fill`, or one change of a `replace`, and the key that is true where it applies."""

    column: str
    old: str | None  # None for `fill`
    new: str
    key: str


class Atoms(ABC):
    """The names of a data set's atoms in queries."""

    source: Source
    atoms: Mapping[tuple[Role, Atom], str]
    mends: Sequence[Mend]

    @abstractmethod
    def _name(self, role: Role, atom: Atom) -> str: ...

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def data(self) -> DataSet:
        return self.source.data

    @property
    def engine(self) -> Engine:
        return self.source.engine

    def key(self, atom: Atom) -> str:
        """A value with few possibilities, by which rows are grouped."""
        return self._name("key", atom)

    def amount(self, atom: Atom) -> str:
        """A whole or `sql.fixed` number, which is summed."""
        return self._name("amount", atom)

    def detail(self, atom: Atom) -> str:
        """A value that is kept for each row."""
        return self._name("detail", atom)

    def pile(self, atom: Atom) -> str:
        """A value of which `cells` keeps a list. That is far smaller than `rows`, but must fit in memory."""
        return self._name("pile", atom)

    def identifier(self, column: Column, *, of_cluster: bool) -> str:
        """An id, the same in any letter case. Only a cluster's is in `cells`."""
        return self._name("cluster" if of_cluster else "id", Term(column, "raw"))

    def columns_read(self, *expressions: Node) -> list[Column]:
        """With each condition's name replaced by the columns that it stands for."""
        named = ((column, self.data.condition(column.name)) for column in columns(*expressions))
        return columns(
            *(condition.reads(column.name) if condition else column for column, condition in named)
        )

    def names(self, *roles: Role) -> list[str]:
        names = [name for (role, _), name in self.atoms.items() if role in roles]
        if "key" in roles:
            names += [*(mend.key for mend in self.mends), "untidy"]
        return names

    @property
    def sums(self) -> list[str]:
        """What a grouping selects to sum each amount under its own name."""
        return [f"SUM({name}) AS {name}" for name in self.names("amount")]


class ScanPlan(Atoms):
    atoms: dict[tuple[Role, Atom], str]

    def __init__(self, source: Source, prefix: str, scratch: Path, *, keeps_gaps: bool = False) -> None:
        self.source, self.atoms = source, {}
        self._keeps_gaps = keeps_gaps or bool(self.data.fill)
        self._prefix, self._scratch = prefix, scratch
        self._required: dict[Column, None] = {}
        self._optional: dict[Column, None] = {}
        changes: list[tuple[str, str | None, str]] = [(c, None, new) for c, new in self.data.fill.items()]
        changes += [(c, old, new) for c, pairs in self.data.replace.items() for old, new in pairs.items()]
        self.mends = tuple(Mend(*change, f"{prefix}mend{n}") for n, change in enumerate(changes))
        of_boxes = ("image", "class") if self.data.boxes else ()  # to name a failing row by
        self.require(Column(name) for name in (*self.data.fill, *self.data.replace, *of_boxes))

    def _name(self, role: Role, atom: Atom) -> str:
        if (role, atom) not in self.atoms:
            self.atoms[role, atom] = f"{self._prefix}{role}{len(self.atoms)}"
            self.require(columns(*nodes(atom)))
        return self.atoms[role, atom]

    def afresh(self) -> "ScanPlan":
        """A plan for the same source, with no atoms yet."""
        return ScanPlan(self.source, self._prefix, self._scratch)

    def require(self, wanted: Iterable[Column]) -> None:
        """Every file must have these columns. A condition's name stands for the columns that it reads."""
        for column in wanted:
            read = self.columns_read(column)
            if not (self.data.each_row_is_a_cluster and column.key == "row"):
                self._required |= dict.fromkeys(each for each in read if each != FILE)
            if FILE in read:
                self.look_for(FILE)
            self.look_for(column)

    def look_for(self, column: Column) -> None:
        """Read a column in the files that have it."""
        self._optional.setdefault(column)

    def wanted(self, more: Iterable[Column] = ()) -> Wanted:
        """What the readers are to look for, with `more` columns that a file may lack."""
        optional = tuple(c for c in dict.fromkeys([*self._optional, *more]) if c not in self._required)
        return Wanted(
            tuple(self._required),
            optional,
            self.data.read,
            self._scratch,
            filled=self._keeps_gaps,
            may_miss_rows="missing-results" in self.data.accept,
        )
