"""One table in each format that is read, and the doubts that a check of it raises."""

import pandas as pd

FORMATS = ("csv", "csv.gz", "jsonl", "parquet", "xlsx")
COUNTED = {"actual": None, "predicted": None}
DRIVES = COUNTED | {"exposure": {"km": "km"}, "metrics": {"loss": {"events": "fa"}}}
RATE, LOSS = "loss <= 1 per 10,000 km", "loss <= 1%"


def saved(frame, stem, suffix):
    path = f"{stem}.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        write = {"parquet": frame.to_parquet, "xlsx": frame.to_excel}.get(suffix, frame.to_csv)
        write(path, index=False)
    return path


def detections(rows, start=0):
    """Clean trials that differ only in their ids."""
    return pd.DataFrame({"id": range(start, start + rows), "label": 1, "score": 0.9})


def events_of(events, **more):
    return COUNTED | {"metrics": {"loss": {"events": events, **more}}}


def doubts_in(result):
    return sorted({doubt.id for doubt in result.doubts if not doubt.accepted})
