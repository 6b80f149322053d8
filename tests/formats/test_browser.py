"""The report in real Chromium. The fixture `opened` fails on any console message or request."""

import pytest
from browsing import printed, visible
from made_results import blocked, hostile, many

from acceptance.formats.check.html import result_html


def test_the_filter_hides_what_passed_and_brings_it_back(opened):
    page = opened(result_html(blocked()))
    page.get_by_label("Not passed only").check()
    assert visible(page, ".overview tbody th") == ["FA-1", "PED-1"]
    assert visible(page, ".slices tbody th") == ["town", "day · rain", "night · clear", "night · rain"]
    page.get_by_label("Not passed only").uncheck()
    assert len(visible(page, ".slices tbody th")) == 7


def test_a_column_sorts_as_numbers_in_both_directions(opened):
    page = opened(result_html(blocked()))
    for order in (["0", "412", "1,000", "2,000"], ["2,000", "1,000", "412", "0"]):
        page.locator("#r3").get_by_role("button", name="trials").click()
        assert visible(page, "#r3 .slices td:nth-of-type(3)") == order


def test_a_long_table_shows_the_rest_of_its_rows_without_javascript(opened):
    page = opened(result_html(many(520, across=20)), java_script_enabled=False)
    assert page.locator(".slices tbody tr:visible").count() == 500
    page.get_by_label("Show all 520 rows").check()
    assert page.locator(".slices tbody tr:visible").count() == 520


def test_without_javascript_only_the_controls_are_missing(opened):
    with_it, without = (opened(result_html(blocked()), java_script_enabled=on) for on in (True, False))
    words = with_it.inner_text("main").replace(with_it.inner_text(".toolbar"), "").split()
    assert without.inner_text("main").split() == words


def test_markup_and_template_syntax_stay_text(opened):
    page = opened(result_html(hostile()))
    assert '<b id="x">&amp;</b><script>alert(1)</script> {{ 7*7 }}' in page.inner_text("h1")
    assert (page.locator("#x").count(), page.locator("script").count()) == (0, 1)


def test_a_line_crosses_the_limit_just_where_its_slice_is_inconclusive(opened):
    page = opened(result_html(blocked()))
    table = page.locator("#r3 .slices")
    plot = table.locator("td.plot div").first.bounding_box()
    limit = plot["x"] + plot["width"] * float(table.get_attribute("style").split(":")[1].rstrip("%")) / 100
    sides = {}
    for verdict in ("pass", "inconclusive", "fail"):
        line = table.locator(f"tr.{verdict} .plot i").bounding_box()
        sides[verdict] = (line["x"] > limit, line["x"] + line["width"] > limit)
    assert sides == {"pass": (False, False), "inconclusive": (False, True), "fail": (True, True)}


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_print_holds_every_slice_and_names_the_result_on_each_page(opened, paper):
    page = opened(result_html(many(120, across=12)))
    page.get_by_label("Not passed only").check()
    sheets = printed(page, paper)
    assert all("Release 2.4 · FAIL · 2026-05-04" in sheet for sheet in sheets)
    assert all(f"site {n // 12} · band {n % 12} " in " ".join(sheets) for n in range(120))
    assert sum("lower bound" in sheet for sheet in sheets) >= 3  # the long table's header repeats
    assert all(words in sheets[-1] for words in ("5" * 64, "Approved by"))
