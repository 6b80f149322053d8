"""Draws from a pool. The draw depends on the seed, the ids and the flags, and on nothing else.

A unit is a row, or a whole cluster where rows are correlated. It is drawn if one of its rows is flagged, or
if the MD5 digest of `seed`, U+001F and its id, read as a number, is below 2**128 / `one_in`. An id is taken
in lower case, and the parts of an id of several columns are joined by U+001F too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from acceptance.counting.selection import Identity, identity
from acceptance.counting.weights import flag_term
from acceptance.spec.sampling import Sample
from acceptance.tables import cells, sql
from acceptance.tables.faults import Fault, refuse_faults, unknown
from acceptance.tables.scan import Scan
from acceptance.tables.scan_plan import Atoms

SEPARATOR = "\x1f"


@dataclass(frozen=True)
class PoolAtoms:
    """What a draw reads of each row."""

    key: Identity
    unit: Identity
    flag: str
    faults: tuple[Fault, ...]

    @classmethod
    def of(cls, atoms: Atoms) -> "PoolAtoms":
        data, term = atoms.data, flag_term(atoms)
        key, flag = identity(atoms, data.key or (), of_cluster=False), atoms.key(term)
        unit = key if data.drawn_by == data.key else identity(atoms, data.drawn_by, of_cluster=True)
        remedy = "'flagged' must be true or false in every row of the pool, labelled or not."
        return cls(key, unit, flag, (*key.empty, *unit.empty, unknown(f"{flag} IS NULL", term, remedy)))


@dataclass(frozen=True)
class Pool:
    """All rows of a data set with `sample`, with SQL on its scan's `rows`."""

    scan: Scan
    atoms: PoolAtoms

    @classmethod
    def of(cls, scan: Scan) -> "Pool":
        """Every row needs its ids and its flag, whether or not a requirement counts it."""
        atoms = PoolAtoms.of(scan)
        refuse_faults(scan, atoms.faults, "the draw")
        return cls(scan, atoms)

    @property
    def sample(self) -> Sample:
        assert self.scan.data.sample is not None
        return self.scan.data.sample

    @property
    def key(self) -> str:
        return self._as_text(self.atoms.key.names)

    @property
    def unit(self) -> str:
        return self._as_text(self.atoms.unit.names)

    @property
    def has_clusters(self) -> bool:
        return self.atoms.unit != self.atoms.key

    @cached_property
    def weight(self) -> str:
        """1 in a flagged unit, `one_in` in any other that is drawn, and 0 in the rest."""
        if not self.has_clusters:
            return self._weight_of(self.atoms.flag, self.unit)
        # The digest is slow, so each cluster's is taken once.
        names, flagged = self.atoms.unit.names, f"bool_or({self.atoms.flag})"
        listed = [f"{self.unit} AS unit_id", f"{self._weight_of(flagged, self.unit)} AS unit_weight"]
        clusters = self.scan.engine.store(sql.select(listed, self.scan.cells, by=names))
        cases = (
            f"WHEN {self.unit} IN (SELECT unit_id FROM {clusters} WHERE unit_weight = {weight}) THEN {weight}"
            for weight in dict.fromkeys((1, self.sample.one_in))
        )
        return f"CASE {' '.join(cases)} ELSE 0 END"

    def _weight_of(self, flagged: str, unit: str) -> str:
        one_in, digest = self.sample.one_in, f"md5({sql.text(self.sample.seed + SEPARATOR)} || {unit})"
        is_drawn = f"{digest} <= '{(2**128 - 1) // one_in:032x}'"
        return f"CASE WHEN {flagged} THEN 1 WHEN {is_drawn} THEN {one_in} ELSE 0 END"

    def _as_text(self, names: Sequence[str]) -> str:
        """The same text for an id whether a file stores it as a number or as text."""
        cased = self.scan.names("id") if self.scan.cased_keys else ()
        texts = (
            f"CAST({name} AS VARCHAR)"
            if self.scan.is_native(name) or name not in cased
            else cells.as_id(name)
            for name in names
        )
        return f"({' || chr(31) || '.join(texts)})"
