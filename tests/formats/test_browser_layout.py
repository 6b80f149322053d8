"""Layout and accessibility in Chromium. The fixture `opened` fails on any console message or request."""

import tempfile
from functools import cache
from pathlib import Path

import pytest
from every_kind import checked
from made_results import blocked, hostile, many, passing, requirement, result, waiver

from acceptance.formats.check.html import result_html


@cache
def every_kind():
    with tempfile.TemporaryDirectory() as folder:
        return checked(Path(folder))


LONG = "x" * 150
REPORTS = {
    "passing": lambda: passing(not_checked=["R2"]),
    "blocked": lambda: blocked(waivers=[waiver({"road": "town"}, requirement="FA-1")]),
    "hostile": hostile,
    "every kind": every_kind,
    "many": lambda: many(120, across=12),
    "long words": lambda: result(
        requirement({LONG: (9, 10)}, per=LONG, id=LONG), title=LONG, labels={LONG: LONG}
    ),
}
every_report = pytest.mark.parametrize("name", REPORTS)


@every_report
def test_axe_finds_nothing_serious(opened, name):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="install the extra 'browser'")
    found = axe.Axe().run(opened(result_html(REPORTS[name]()))).response["violations"]
    assert [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")] == []


@every_report
def test_the_page_does_not_scroll_sideways_at_400_px(opened, name):
    assert (
        opened(result_html(REPORTS[name]()), width=400).evaluate("document.documentElement.scrollWidth")
        <= 400
    )


@every_report
def test_nothing_is_wider_than_an_a4_page(opened, name):
    page = opened(result_html(REPORTS[name]()), width=688)  # 210 mm, less the margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
