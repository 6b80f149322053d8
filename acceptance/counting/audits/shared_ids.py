"""The doubt `shared-ids`: cluster ids that may restart in each file, so that two clusters pass for one."""

from collections.abc import Iterator

from acceptance.counting.selection import Selection
from acceptance.doubts import Doubt
from acceptance.spec.requirements import Requirement
from acceptance.tables import sql
from acceptance.tables.faults import described, yaml_word
from acceptance.tables.scan_plan import FILE
from acceptance.words import counted


def shared_ids(stated: Requirement, selection: Selection, counts: str) -> Iterator[Doubt]:
    """Merging clusters hides a failure only where a good row can make up for a bad one."""
    scan, cluster = selection.scan, selection.cluster
    has_key = selection.key.columns and FILE not in selection.key.columns
    if has_key or not (cluster.names and scan.pieces[1:] and (stated.collapse == "all" or stated.window)):
        return
    ends = ["MIN(piece) AS one", "MAX(piece) AS other"]
    clusters = sql.select(ends, scan.cells, where=counts, by=cluster.names)
    shared = sql.select(["*", "COUNT(*) OVER ()"], f"({clusters})", where="one < other")
    for *values, one, other, count in scan.engine.rows(
        f"{shared} ORDER BY {', '.join(cluster.names)} LIMIT 1"
    ):
        names = ", ".join(yaml_word(column.name) for column in (FILE, *cluster.columns))
        files = " and ".join(scan.source.shown(scan.pieces[piece]) for piece in (one, other))
        yield Doubt(
            "shared-ids",
            f"{described(cluster.columns, values)} occurs in both {files}, and is taken for one cluster. In "
            f"all, '{scan.name}' has {counted(count, 'such id')}. If the ids restart in each file, write  "
            f"correlated_by: [{names}]  and if a cluster does go on in the next file, name a 'key'.",
        )
