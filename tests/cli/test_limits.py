"""The command under what a CI job or a cluster sets around it."""

import sys
from pathlib import Path

import pytest
from command_line import run, run_apart, write_table

from acceptance.tables.engines import memory

pytestmark = pytest.mark.usefixtures("release")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_a_small_check_fits_into_an_address_space_of_1000_mb():
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    assert run_apart("check", "release.yaml", preexec_fn=limit).returncode == 0


@pytest.mark.parametrize(("engines_own", "limit"), [("18.8 GiB", "1000MB"), ("457.7 MiB", "300MB")])
def test_the_default_memory_limit_stays_below_a_containers(engines_own, limit):
    assert memory.default_limit(2, engines_own) == limit


@pytest.mark.parametrize(("epoch", "code"), [("", 0), ("soon", 2)])
def test_an_empty_source_date_is_none(epoch, code):
    assert run_apart("check", "release.yaml", env={"SOURCE_DATE_EPOCH": epoch}).returncode == code


@pytest.mark.parametrize("slip", [["release.yaml", "--nonsense"], ["broken.yaml"], ["gone.yaml"]])
def test_a_bad_run_leaves_no_failing_rows_from_the_run_before(slip):
    write_table(misses=3)
    Path("broken.yaml").write_text("data: [")
    run("check", "release.yaml", "--failures", "f.csv")
    assert run("check", *slip, "--failures", "f.csv").exit_code == 2
    assert not Path("f.csv").exists()


@pytest.mark.parametrize("change", [("t.csv", "f.csv\n    slip: 1"), ("t.csv", "f*.csv")])
def test_failing_rows_that_serve_as_a_data_set_are_spared(change):
    write_table(misses=3)
    run("check", "release.yaml", "--failures", "f.csv")
    Path("release.yaml").write_text(Path("release.yaml").read_text().replace(*change))
    assert run("check", "release.yaml", "--failures", "f.csv").exit_code == 2
    assert Path("f.csv").exists()
