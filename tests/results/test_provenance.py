import hashlib
import json
import shutil
from pathlib import Path

import pytest
from command_line import EVERY_REPORT, REPORTS, run, run_apart, write_table

pytestmark = pytest.mark.usefixtures("release")


def test_a_result_records_its_inputs_time_and_labels(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    found = json.loads(run("check", "release.yaml", "--label", "build=a=1", "--json", "-").stdout)
    record, (file,) = found["provenance"], found["data"][0]["files"]
    assert record["sha256"] == hashlib.sha256(Path("release.yaml").read_bytes()).hexdigest()
    assert file["sha256"] == hashlib.sha256(Path("t.csv").read_bytes()).hexdigest()
    assert (record["created"], record["labels"]) == ("1970-01-02T00:00:00Z", {"build": "a=1"})
    assert {"acceptance", "python", "duckdb", "scipy"} <= record["versions"].keys()


def test_the_same_inputs_give_the_same_bytes_in_another_folder_and_time_zone(tmp_path):
    write_table(misses=30)
    written = []
    for n, zone in enumerate(["UTC", "Asia/Tokyo"]):
        folder = tmp_path / f"checkout{n}"
        folder.mkdir()
        for name in ("release.yaml", "t.csv"):
            shutil.copy(name, folder)
        env = {"SOURCE_DATE_EPOCH": "1700000000", "TZ": zone, "PYTHONHASHSEED": str(n)}
        run_apart("check", folder / "release.yaml", *EVERY_REPORT, "--failures", "f.csv", env=env, cwd=folder)
        written.append([(folder / path).read_bytes() for path in (*REPORTS.values(), "f.csv")])
    assert written[0] == written[1]


def test_a_source_date_epoch_that_is_no_time_is_refused(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "yesterday")
    outcome = run("check", "release.yaml")
    assert outcome.exit_code == 2
    assert "SOURCE_DATE_EPOCH is 'yesterday'" in outcome.stderr
