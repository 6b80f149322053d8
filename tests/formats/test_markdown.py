import html
import re

from hypothesis import given
from hypothesis import strategies as st
from made_results import blocked, hostile, many, requirement, result
from markdown_it import MarkdownIt

from acceptance.formats.check.markdown import escaped, result_markdown

render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
OWN_TAGS = {"h2", "h3", "p", "strong", "blockquote", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"}


def test_the_verdict_comes_first_and_the_worst_requirement_next():
    page = render(result_markdown(blocked()))
    assert re.search("<h2>(.*)</h2>", page)[1] == "❌ FAIL: the release is blocked"
    assert page.index("<td>PED-1") < page.index("<td>FA-1") < page.index("<td>REC-1")


def test_markup_and_pipes_stay_text():
    page = render(result_markdown(hostile()))
    assert set(re.findall(r"<(\w+)", page)) <= OWN_TAGS
    assert "{{ 7*7 }} | *a* [b](c)" in page
    assert "\x1b" not in page


@given(st.text("\\`*_[]()<>|~&#!:;=-+/ a1", min_size=1, max_size=12).filter(lambda t: t == t.strip()))
def test_any_text_survives_a_table_cell(text):
    cell = re.search("<td>(.*)</td>", render(f"| a |\n|---|\n| {escaped(text)} |"))[1]
    assert "<" not in cell
    assert html.unescape(cell) == text


def test_thousands_of_slices_make_a_short_summary():
    text = result_markdown(many(3000))
    assert "The worst 20 are shown" in text
    assert len(text) < 8000


def test_a_summary_is_cut_to_what_github_takes():
    one = requirement({"é" * 900 + str(n): (30, 100) for n in range(20)}, per="x")
    text = result_markdown(result(*(one.model_copy(update={"id": f"R{n}"}) for n in range(40))))
    assert len(text.encode()) < 2**20
    assert "The rest is cut to fit" in text
