"""What a reader sees of a page that is open in the browser."""

import io

import pytest


def visible(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def on_screen(page, locator):
    """Whether all of it is in the window, without scrolling further."""
    box, window = locator.bounding_box(), page.viewport_size
    return box is not None and box["y"] >= 0 and box["y"] + box["height"] <= window["height"]


def printed(page, paper):
    """The text of each sheet."""
    pypdf = pytest.importorskip("pypdf", reason="install the extra 'browser'")
    sheets = pypdf.PdfReader(io.BytesIO(page.pdf(format=paper))).pages
    return [" ".join(sheet.extract_text().split()) for sheet in sheets]
