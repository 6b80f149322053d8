import pytest
from made_results import hostile, many, requirement, result

from acceptance.formats.history import MOST_SLICES, history_html
from acceptance.sign_off.history import Release, history_of


def page_of(*results):
    return history_html(history_of([Release(f"2.{n}", each) for n, each in enumerate(results)]))


def with_another_file(made):
    return made.model_copy(update={"provenance": made.provenance.model_copy(update={"sha256": "6" * 64})})


def test_bounds_are_drawn_against_the_limit_with_a_mark_where_the_definition_changed(opened):
    laxer = with_another_file(result(requirement((30, 1000), "miss_rate <= 5%")))
    page = opened(page_of(result(requirement((1, 1000))), result(requirement((30, 1000))), laxer))
    bars, limits = (
        [
            each.evaluate("path => { const box = path.getBBox(); return [box.y, box.y + box.height] }")
            for each in paths
        ]
        for paths in (page.locator("svg .span").all(), page.locator("svg .limit").all())
    )
    wholly_below = [top > limit for (top, _), (limit, _) in zip(bars, limits, strict=True)]
    assert wholly_below == [True, False, True]
    assert [each.locator("path.changed").count() for each in page.locator("svg g").all()] == [0, 0, 1]
    assert "miss_rate <= 1% -> miss_rate <= 5%" in page.locator(".note").inner_text()


def test_a_rate_in_another_unit_is_drawn_on_one_scale(opened):
    criteria = ("brakes <= 2 per 10,000 km", "brakes <= 0.2 per 1,000 km")
    page = opened(page_of(*(result(requirement((1, 90_000), criterion)) for criterion in criteria)))
    assert len({dot.get_attribute("cy") for dot in page.locator("svg circle").all()}) == 1


@pytest.mark.parametrize("made", [hostile(), many(200)], ids=["hostile", "many"])
def test_the_page_fits_a_phone_and_shows_text_as_text(opened, made):
    page = opened(page_of(*[made] * 14), width=375)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("#x").count() == 0
    assert page.locator("figure").count() == min(len(made.requirements[0].slices), MOST_SLICES)
