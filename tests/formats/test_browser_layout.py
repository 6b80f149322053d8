"""Layout and accessibility in Chromium. The fixture `opened` fails on any console message or request."""

import tempfile
from functools import cache
from pathlib import Path

import pytest
from detectors import SKY, file_of, frames
from every_kind import checked
from made_results import blocked, hostile, many, passing, requirement, result, waiver

import acceptance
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
DETECTOR = file_of({"criterion": "miss_rate <= 9%", "per": "sky"}, "fpr <= 12%", "auc >= 0.9", **SKY)
PAGES = {name: lambda made=made: result_html(made()) for name, made in REPORTS.items()} | {
    "plan": cache(lambda: acceptance.plan("miss_rate <= 1%", expect="0.5%").to_html()),
    "threshold": cache(lambda: acceptance.threshold(DETECTOR, {"t": frames()}).to_html()),
}
every_page = pytest.mark.parametrize("name", PAGES)


def serious_faults(page):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright", reason="install the extra 'browser'")
    violations = axe.Axe().run(page).response["violations"]
    return [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")]


def colour(page, selector, of):
    return page.locator(selector).first.evaluate(f"node => getComputedStyle(node).{of}")


@every_page
def test_axe_finds_nothing_serious(opened, name):
    assert serious_faults(opened(PAGES[name]())) == []


@pytest.mark.parametrize("name", ["blocked", "plan", "threshold"])
def test_dark_mode_keeps_its_contrast_and_prints_on_white(opened, name):
    page = opened(PAGES[name](), color_scheme="dark")
    assert colour(page, "html", "backgroundColor") == "rgb(20, 24, 30)"
    assert serious_faults(page) == []
    page.emulate_media(media="print")
    assert colour(page, "html", "backgroundColor") == "rgb(255, 255, 255)"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_high_contrast_keeps_the_bounds_the_shading_and_the_charts(opened, scheme):
    page = opened(PAGES["blocked"](), forced_colors="active", color_scheme=scheme)
    ink = colour(page, "body", "color")
    assert colour(page, ".plot i", "backgroundColor") == colour(page, ".grid .fail", "backgroundColor") == ink
    assert "gradient" in colour(page, "td.plot div", "backgroundImage")
    chart = opened(PAGES["plan"](), forced_colors="active", color_scheme=scheme)
    assert colour(chart, ".chart svg svg path", "stroke") == ink


@every_page
def test_nothing_is_wider_than_a_phone_or_an_a4_page(opened, name):
    page = opened(PAGES[name](), width=400)
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.set_viewport_size({"width": 688, "height": 900})  # 210 mm, less the margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
