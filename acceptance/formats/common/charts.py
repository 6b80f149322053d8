"""Line charts as inline SVG. A chart is described by its parts, in the data's own units."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from markupsafe import Markup

from acceptance.formats.common import numbers

Point = tuple[float, float]
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 680, 360, 78, 650, 16, 310
_TONES = {"pass": "var(--pass)", "inconclusive": "var(--open)", "fail": "var(--fail)", "plain": "var(--soft)"}
_COLOURS = tuple(f"var(--line-{n})" for n in range(1, 7))  # the template colours.css defines them all
_DASHES = ("none", "7 3", "2 3", "9 3 2 3")  # so that lines differ in print, and without colour vision


@dataclass(frozen=True)
class Axis:
    """An end that is not given comes from the data. A log axis leaves out what is not above zero."""

    label: str = ""
    low: float | None = None
    high: float | None = None
    log: bool = False
    percent: bool = False

    def holds(self, value: float) -> bool:
        return math.isfinite(value) and (value > 0 or not self.log)

    def fitted(self, values: Iterable[float]) -> "Axis":
        held = [value for value in values if self.holds(value)] or [1.0]
        low = min(held) if self.low is None or not self.holds(self.low) else self.low
        high = max(held) if self.high is None else self.high
        if high <= low:
            high = low * 10 if self.log else low + (abs(low) or 1)
        return replace(self, low=low, high=high)

    def share(self, value: float) -> float:
        """How far along a fitted axis the value lies: 0 at its low end and 1 at its high end."""
        assert self.low is not None and self.high is not None
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low) if value > 0 else -1
        return (value - self.low) / (self.high - self.low)

    def ticks(self, most: int = 7) -> list[tuple[float, str]]:
        """Round values on a fitted axis, with their labels."""
        assert self.low is not None and self.high is not None
        low, high = self.low, self.high
        if self.log and high / low >= 10:
            powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
            steps = (1, 2, 5) if high / low < 10 ** (most / 3) else (1,)
            values = [
                float(f"{s}e{p}") for p in powers[:: math.ceil(len(powers) / (most + 1))] for s in steps
            ]
        else:
            power = math.floor(math.log10((high - low) / most))
            step = next(s for s in (1, 2, 5, 10) if (high - low) / (s * 10.0**power) <= most)
            first = math.floor(low / (step * 10.0**power))
            values = [float(f"{n * step}e{power}") for n in range(first, first + most + 2)]
        return [(v, numbers.stated(v, percent=self.percent)) for v in values if low <= v <= high]


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[Point]
    tone: str | None = None  # pass, inconclusive, fail or plain; otherwise the next colour


class LimitLine(NamedTuple):
    """A dashed line across the chart, at `x` or at `y`."""

    label: str
    x: float | None = None
    y: float | None = None


class Marker(NamedTuple):
    label: str
    x: float
    y: float


@dataclass(frozen=True)
class Region:
    """A shaded polygon. An infinite coordinate is the chart's edge."""

    label: str
    corners: Sequence[Point]
    tone: str = "pass"

    @classmethod
    def between(cls, label: str, low: float, high: float, tone: str = "pass") -> "Region":
        """The band from one x to another."""
        return cls(label, [(low, -math.inf), (high, -math.inf), (high, math.inf), (low, math.inf)], tone)


def chart(
    title: str,
    x: Axis,
    y: Axis,
    series: Sequence[Series],
    *,
    limits: Sequence[LimitLine] = (),
    markers: Sequence[Marker] = (),
    regions: Sequence[Region] = (),
) -> Markup:
    """A figure with its legend. `title` is what a screen reader says in its place."""
    points = [*(point for line in series for point in line.points), *((m.x, m.y) for m in markers)]
    plot = _Plot(
        x.fitted([*(p[0] for p in points), *(line.x for line in limits if line.x is not None)]),
        y.fitted([*(p[1] for p in points), *(line.y for line in limits if line.y is not None)]),
    )
    strokes = [_stroke(n, line) for n, line in enumerate(series)]
    shades = [Markup('fill="{}" fill-opacity=".14"').format(_TONES[region.tone]) for region in regions]
    parts = [
        *plot.axes(),
        _clipped(
            [*map(plot.polygon, regions, shades), *map(plot.path, (line.points for line in series), strokes)]
        ),
        *map(plot.limit, limits),
        *map(plot.marker, markers),
    ]
    legend = [_key(line.label, "M0 5H26", style) for line, style in zip(series, strokes, strict=True)]
    legend += [_key(area.label, "M0 0H26V10H0Z", style) for area, style in zip(regions, shades, strict=True)]
    return Markup(
        '<figure class="chart"><svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>'
        "<figcaption>{}</figcaption></figure>"
    ).format(_WIDTH, _HEIGHT, title, Markup().join(parts), Markup().join(legend))


def _clipped(shapes: Sequence[Markup]) -> Markup:
    """An inner SVG cuts off whatever runs past the axes."""
    inner = Markup('<svg x="{0}" y="{1}" width="{2}" height="{3}" viewBox="{0} {1} {2} {3}">{4}</svg>')
    return inner.format(_LEFT - 1, _TOP - 1, _RIGHT - _LEFT + 2, _BOTTOM - _TOP + 2, Markup().join(shapes))


def _key(label: str, path: str, style: Markup) -> Markup:
    """An entry of the legend. What has no label gets none."""
    entry = Markup('<span><svg aria-hidden="true"><path d="{}" {}/></svg>{}</span>')
    return entry.format(path, style, label) if label else Markup()


def _stroke(n: int, line: Series) -> Markup:
    colour = _TONES[line.tone] if line.tone else _COLOURS[n % len(_COLOURS)]
    style = Markup('fill="none" stroke="{}" stroke-width="2" stroke-dasharray="{}"')
    return style.format(colour, _DASHES[n % len(_DASHES)])


def _text(x: float, y: float, anchor: str, words: str, kind: str = "tick") -> Markup:
    shape = Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}" class="{}">{}</text>')
    return shape.format(x, y, anchor, kind, words)


@dataclass(frozen=True)
class _Plot:
    x: Axis
    y: Axis

    def across(self, value: float) -> float:
        return _LEFT + min(max(self.x.share(value), -50), 50) * (_RIGHT - _LEFT)

    def down(self, value: float) -> float:
        return _BOTTOM - min(max(self.y.share(value), -50), 50) * (_BOTTOM - _TOP)

    def axes(self) -> Iterator[Markup]:
        rule = Markup('<path d="{}" stroke="var(--rule)"/>')
        for value, label in self.x.ticks():
            yield rule.format(f"M{self.across(value):.1f} {_TOP}V{_BOTTOM}")
            yield _text(self.across(value), _BOTTOM + 18, "middle", label)
        for value, label in self.y.ticks():
            yield rule.format(f"M{_LEFT} {self.down(value):.1f}H{_RIGHT}")
            yield _text(_LEFT - 7, self.down(value) + 4, "end", label)
        yield Markup('<path d="M{} {}V{}H{}" fill="none" stroke="var(--soft)"/>').format(
            _LEFT, _TOP, _BOTTOM, _RIGHT
        )
        yield _text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, "middle", self.x.label, "label")
        upright = _text(-(_TOP + _BOTTOM) / 2, 13, "middle", self.y.label, "label")
        yield Markup('<g transform="rotate(-90)">{}</g>').format(upright)

    def path(self, points: Sequence[Point], style: Markup) -> Markup:
        """A point that an axis cannot hold breaks the line. Points that fall together are drawn once."""
        moves, last = [], None
        for x, y in points:
            here = f"{self.across(x):.1f} {self.down(y):.1f}" if self.x.holds(x) and self.y.holds(y) else None
            if here and here != last:
                moves.append(("L" if last else "M") + here)
            last = here
        return Markup('<path d="{}" {}/>').format("".join(moves), style)

    def polygon(self, region: Region, style: Markup) -> Markup:
        corners = " ".join(f"{self.across(x):.1f},{self.down(y):.1f}" for x, y in region.corners)
        return Markup('<polygon points="{}" {}/>').format(corners, style)

    def limit(self, line: LimitLine) -> Markup:
        dashed = Markup('<path d="{}" stroke="var(--ink)" stroke-dasharray="4 3"/>')
        if line.x is not None and 0 <= self.x.share(line.x) <= 1:
            at = self.across(line.x)
            return dashed.format(f"M{at:.1f} {_TOP}V{_BOTTOM}") + self._beside(at, _TOP + 13, line.label)
        if line.y is not None and 0 <= self.y.share(line.y) <= 1:
            at = self.down(line.y)
            return dashed.format(f"M{_LEFT} {at:.1f}H{_RIGHT}") + self._beside(_LEFT, at - 5, line.label)
        return Markup()

    def marker(self, marker: Marker) -> Markup:
        if not (0 <= self.x.share(marker.x) <= 1 and 0 <= self.y.share(marker.y) <= 1):
            return Markup()
        x, y = self.across(marker.x), self.down(marker.y)
        dot = Markup('<circle cx="{:.1f}" cy="{:.1f}" r="4.5" fill="var(--ink)" stroke="var(--paper)"/>')
        return dot.format(x, y) + self._beside(x, y + 18 if y < _BOTTOM - 24 else y - 9, marker.label)

    def _beside(self, x: float, y: float, words: str) -> Markup:
        if x > _LEFT + 0.6 * (_RIGHT - _LEFT):
            return _text(x - 7, y, "end", words, "label")
        return _text(x + 7, y, "start", words, "label")
