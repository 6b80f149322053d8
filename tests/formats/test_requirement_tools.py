"""The JUnit file, as StrictDoc and sphinx-test-reports read it. Each test needs its tool on the PATH."""

import json
import shutil
import subprocess

import pytest
from made_results import requirement, result, waiver

from acceptance.formats.check.junit import result_junit

SPHINX_SETTINGS = """\
extensions = ["sphinx_needs", "sphinx_test_reports"]
needs_id_regex = ".*"
tr_property_link_types = {"traces": "links"}
"""
SPHINX_PAGE = """\
Evidence
========

.. req:: No collision
   :id: SG-1

.. req:: Darkness
   :id: HZ-2

.. test-file:: Acceptance
   :file: junit.xml
   :id: ACCEPTANCE
   :auto_suites:
   :auto_cases:
"""


def junit():
    """A slice that passes, one that is waived and one that fails."""
    counts = {"clear": (0, 500), "fog": (0, 5), "rain": (50, 500)}
    traced = requirement(counts, per="sky", traces=["SG-1", "HZ-2"])
    return result_junit(result(traced, waivers=[waiver({"sky": "fog"})]))


def run_tool(folder, packages, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"install {packages} in an environment of their own, and put {command[0]} on the PATH")
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)


def test_strictdoc_reads_each_slice_with_its_traces(tmp_path):
    (tmp_path / "acceptance.pytest.junit.xml").write_text(junit())
    run_tool(tmp_path, "strictdoc", "strictdoc", "export", ".", "--formats=json", "--no-parallelization")
    (document,) = json.loads((tmp_path / "output/json/index.json").read_text())["DOCUMENTS"]
    tests = [node for node in document["NODES"][0]["NODES"] if "STATUS" in node]
    assert [test["STATUS"] for test in tests] == ["PASSED", "SKIPPED", "FAILED"]
    assert {(test["REQUIREMENT"], test["TRACES"]) for test in tests} == {("R1", "SG-1, HZ-2")}


def test_sphinx_test_reports_links_each_slice_to_its_traces(tmp_path):
    for name, text in {"junit.xml": junit(), "conf.py": SPHINX_SETTINGS, "index.rst": SPHINX_PAGE}.items():
        (tmp_path / name).write_text(text)
    if shutil.which("sphinx-build") and not shutil.which("test-reports"):
        pytest.skip("this Sphinx has no sphinx-test-reports")
    run_tool(tmp_path, "sphinx-test-reports", "sphinx-build", "-b", "needs", ".", "out")
    (version,) = json.loads((tmp_path / "out/needs.json").read_text())["versions"].values()
    tests = [need for need in version["needs"].values() if need["type"] == "testcase"]
    assert sorted(test["result"] for test in tests) == ["failed", "passed", "skipped"]
    assert all({"SG-1", "HZ-2"} <= set(test["links"]) for test in tests)
