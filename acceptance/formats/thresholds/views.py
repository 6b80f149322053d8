"""The outputs of `threshold`."""

from acceptance.formats.common.json import dumps
from acceptance.formats.plans.sheet import sheet_html, sheet_text
from acceptance.formats.thresholds.words import release_verdict, sheet
from acceptance.thresholds.result import Thresholds


def thresholds_json(found: Thresholds) -> str:
    return dumps(found.model_dump(mode="json"))


def thresholds_text(found: Thresholds, *, plain: bool = False) -> str:
    return sheet_text(sheet(found), every_row=True, plain=plain)


def thresholds_html(found: Thresholds, *, notebook: bool = False) -> str:
    """One offline page, or a fragment for a notebook."""
    from acceptance.formats.common.pages import render_page

    if notebook:
        return sheet_html(sheet(found), notebook=True)
    return render_page("threshold.html", sheet=sheet(found), found=found, tone=release_verdict(found))
