"""Finding one's way in the report, in Chromium."""

from pathlib import Path

import pytest
from browsing import on_screen, printed, visible
from made_results import blocked, many, requirement, result, waiver

import acceptance
from acceptance.formats.check.html import result_html

EXAMPLE = Path(__file__).parents[2] / "requirements" / "pedestrian-blocked.yaml"


@pytest.fixture(scope="module")
def example():
    return acceptance.check(EXAMPLE, curves=False).to_html()


def mostly_waived():
    """Thirty failures are waived, and what blocks is one thin slice."""
    counts = {f"site {n}": (50, 100) for n in range(30)} | {"harbour": (0, 5), "depot": (0, 900)}
    waivers = [waiver({"site": f"site {n}"}, covers="fail") for n in range(30)]
    return result_html(result(requirement(counts, per="site"), waivers=waivers))


@pytest.mark.parametrize("width", [1200, 400])
def test_untested_fog_is_named_on_the_first_screen(opened, example, width):
    page = opened(example, width=width)
    assert "weather=fog was never tested" in page.inner_text(".banner")
    assert on_screen(page, page.locator(".blockers").get_by_text("weather=fog"))


def test_the_counts_and_the_contents_lead_to_parts_that_exist(opened, example):
    page = opened(example)
    assert " ".join(visible(page, ".glance li")[0].split()) == "5 requirements 2 fail 2 inconclusive 1 pass"
    broken = "links => links.map(a => a.hash).filter(hash => !document.getElementById(hash.slice(1)))"
    assert page.locator("a").evaluate_all(broken) == []


def test_each_legend_and_assumption_stands_once(example):
    for words in ("the dot is the estimate", "that differ in track are independent", "voids the confidence"):
        assert example.count(words) == 1


def test_a_plain_pass_starts_folded_opens_by_its_link_and_is_printed(opened, example):
    page = opened(example)
    assert not page.is_visible("#r4 .slices") and page.is_visible("#r1 .slices")
    page.locator(".overview").get_by_role("link", name="FA-1").click()
    assert page.is_visible("#r4 .slices")
    page.get_by_role("button", name="Fold all", exact=True).click()
    assert visible(page, ".slices") == []
    assert "the false positive rate is at most 3%" in " ".join(printed(page, "A4"))


def test_many_waivers_leave_the_real_blocker_on_the_first_screen(opened):
    page = opened(mostly_waived())
    assert "R1 lacks the evidence to pass where site is harbour" in page.inner_text(".banner")
    assert "site 0" not in page.inner_text(".banner")
    assert on_screen(page, page.locator(".blockers").get_by_text("site=harbour"))


def test_the_overview_pairs_a_verdict_with_its_own_slice_and_waived_failures_sort_first(opened):
    page = opened(mostly_waived())
    row = " ".join(page.inner_text(".overview tbody tr").split())
    assert "INCONCLUSIVE and 30 waived failures" in row and "site=harbour" in row
    assert visible(page, ".slices tbody th")[-2:] == ["harbour", "depot"]


def test_the_search_narrows_every_table_and_hides_requirements_without_a_match(opened):
    page = opened(result_html(blocked()))
    page.get_by_label("Search the tables").fill("NIGHT rain")
    assert visible(page, ".slices tbody th") == ["night · rain"]
    assert visible(page, ".requirement h3") == ["FAIL PED-1 Detected"]


def test_the_search_reaches_past_the_first_500_rows_and_stays_in_view(opened):
    page = opened(result_html(many(520, across=20)))
    last = page.locator(".slices tbody th").last.text_content()
    page.locator(".account").scroll_into_view_if_needed()
    assert on_screen(page, page.get_by_label("Search the tables"))
    page.get_by_label("Search the tables").fill(last)
    assert last in visible(page, ".slices tbody th")


@pytest.mark.parametrize("scripted", [True, False])
def test_a_cell_of_the_grid_leads_to_its_row(opened, scripted):
    page = opened(result_html(blocked()), java_script_enabled=scripted)
    if scripted:
        page.get_by_label("Not passed only").check()
    page.locator(".grid td.pass a").click()
    assert visible(page, "tr:target th") == ["day · clear"]
    assert on_screen(page, page.locator("tr:target"))


def test_slices_that_are_numbers_sort_by_value(opened):
    page = opened(
        result_html(result(requirement(dict.fromkeys(["0.25", "0.5", "1.5"], (0, 400)), per="gain")))
    )
    for order in (["0.25", "0.5", "1.5"], ["1.5", "0.5", "0.25"]):
        page.locator(".slices").get_by_role("button", name="gain").click()
        assert visible(page, ".slices tbody th") == order


@pytest.mark.parametrize(("across", "down"), [(6, 6), (25, 25)])
def test_long_values_keep_the_failing_cell_on_the_printed_page(opened, across, down):
    counts = {(f"{y:_<40}", f"{x:W<40}"): (0, 400) for y in range(down) for x in range(across)}
    counts[next(reversed(counts))] = (50, 100)
    page = opened(result_html(result(requirement(counts, per=["road", "sky"]))), width=688)
    page.emulate_media(media="print")
    cell = page.locator(".grid td.fail").bounding_box()
    assert cell["x"] + cell["width"] <= 688
