"""The report: one offline HTML file. Its parts are the templates under `report/`."""

import re
from collections import Counter
from collections.abc import Iterable

from acceptance.formats.check import curve_charts, plots, slice_rows, slices, steps
from acceptance.formats.check.columns import columns
from acceptance.formats.check.definitions import MetricNames, defined
from acceptance.formats.check.findings import failing_count, finding
from acceptance.formats.check.outline import Outline
from acceptance.formats.check.summary import Summary
from acceptance.formats.common.pages import render_page
from acceptance.formats.common.scales import Scale
from acceptance.formats.common.text import one_line
from acceptance.results.records import Result
from acceptance.results.slices import Measured
from acceptance.words import counted, plural

_METHODS = {
    "clopper-pearson": "Clopper-Pearson (exact)",
    "garwood": "Garwood's Poisson bound (exact)",
    "rule-of-three": "the rule of three",
    "gaffke": "Gaffke's bound",
    "gaffke-paired": "Gaffke's bound on the change within each pair",
    "gaffke-unpaired": "Gaffke's bound on each release, at half of the risk",
    "poisson-form": "the Poisson form of Gaffke's bound, in the stated mix",
    "prevalence-gaffke": "Gaffke's bound on recall and false positive rate, at the stated prevalence",
    "worst-cluster": "the worst-cluster bound (approximate)",
    "burst": "the burst bound (approximate)",
    "observed": "the observed value, with no bound",
    "sequential": "a sequential likelihood ratio",
    "fay-feuer": "Fay-Feuer, re-weighted to the stated mix (approximate)",
    "auc-clopper-pearson": "Clopper-Pearson on the smaller of the two classes",
    "prevalence-clopper-pearson": "Clopper-Pearson on recall and false positive rate, at the stated "
    "prevalence",
    "prevalence-worst-cluster": "worst-cluster bounds on recall and false positive rate, at the stated "
    "prevalence (approximate)",
    "mover": "each release's bounds, combined by square-and-add (approximate)",
    "mover-paired": "bounds on the pairs that differ, combined by square-and-add (approximate)",
    "student-t": "Student's t bound, for normal values",
    "normal-tolerance": "the exact tolerance bound, for normal values",
    "order-statistics": "order statistics (exact)",
    "conditional-ratio": "the conditional ratio of two rates (exact)",
}
_GUARANTEES = {
    "proven": "The bounds are proven to keep their confidence",
    "simulated": "The bounds kept their confidence in simulations, with no proof",
    "none": "The bounds carry no confidence",
}


def result_html(result: Result) -> str:
    return _render("report.html", result)


def notebook_html(result: Result) -> str:
    """A fragment that neither takes nor changes the notebook's styles."""
    return _render("notebook.html", result)


def _render(template: str, result: Result) -> str:
    summary = Summary(result)
    return render_page(
        template,
        result=result,
        summary=summary,
        outline=Outline(summary),
        slices=slices,
        slice_rows=slice_rows,
        Scale=Scale,
        steps=steps,
        plots=plots,
        draw=curve_charts,
        columns=columns,
        defined=defined,
        metric_names=MetricNames.of,
        plural=plural,
        finding=finding,
        failing_count=failing_count,
        methods_of=_methods_of,
        guarantee_of=_guarantee_of,
        css_text=_css_text,
    )


def _css_text(text: str) -> str:
    """Text for a string in a style sheet, where HTML's escapes mean nothing."""
    return re.sub(r"[^\w .,:()-]", lambda match: f"\\{ord(match[0]):06x} ", one_line(text))


def _methods_of(measurements: Iterable[Measured]) -> str:
    methods = dict.fromkeys(measured.method for measured in measurements)
    return "; ".join(_METHODS.get(method, method) for method in methods) or "none"


def _guarantee_of(measurements: Iterable[Measured]) -> str:
    """A result of release 0.1.0 does not record its guarantees, and gets no sentence."""
    counts = Counter(each.guarantee for each in measurements if each.guarantee and each.method != "observed")
    sentences = []
    for guarantee, count in counts.items():
        where = f" in {counted(count, 'slice')}" if len(counts) > 1 else ""
        sentences.append(f"{_GUARANTEES[guarantee]}{where}.")
    return " ".join(sentences)
