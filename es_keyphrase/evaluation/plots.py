"""The report's plots, as inline SVG. Every figure plotted is a share from 0 to 1."""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

_WIDTH, _HEIGHT = 440, 320
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 420, 14, 272


class Point(NamedTuple):
    x: float
    y: float
    note: str
    radius: float = 3.0


def curve(points: Sequence[Point], x_title: str, y_title: str, diagonal: bool = False) -> str:
    """Draw joined points. The y axis starts near the lowest point, unless there is a diagonal."""
    low = 0.0 if diagonal else min(int(min(point.y for point in points) * 10) / 10, 0.9)

    def place(point: Point) -> tuple[float, float]:
        return round(_LEFT + point.x * (_RIGHT - _LEFT), 1), _height((point.y - low) / (1 - low))

    parts = [_frame(x_title, y_title, low, 1.0)]
    parts += [
        _text(_LEFT + (_RIGHT - _LEFT) * i / 5, _BOTTOM + 18, f"{i / 5:.0%}") for i in range(6)
    ]
    if diagonal:
        parts.append(f'<path class="ideal" d="M{_LEFT} {_BOTTOM}L{_RIGHT} {_TOP}"/>')
    path = " ".join("{},{}".format(*place(point)) for point in points)
    parts.append(f'<polyline class="line" points="{path}"/>')
    for point in points:
        x, y = place(point)
        parts.append(
            f'<circle class="mark" cx="{x}" cy="{y}" r="{point.radius:.1f}">'
            f"<title>{escape(point.note)}</title></circle>"
        )
    return _svg(f"{y_title} against {x_title.lower()}", parts)


def histogram(counts: Sequence[int], x_title: str) -> str:
    """Draw the share of records with each value 0, 1, 2 and so on."""
    total, step = sum(counts) or 1, (_RIGHT - _LEFT) / len(counts)
    high = math.ceil(10 * max(1, *counts) / total) / 10
    parts = [_frame(x_title, "Share of records", 0.0, high)]
    for value, count in enumerate(counts):
        left, top = _LEFT + value * step, _height(count / total / high)
        parts.append(
            f'<rect class="mark" x="{left + 0.15 * step:.1f}" y="{top}" width="{0.7 * step:.1f}" '
            f'height="{_BOTTOM - top:.1f}"><title>{count:,} records</title></rect>'
        )
        parts.append(_text(left + step / 2, _BOTTOM + 18, str(value)))
    return _svg(x_title, parts)


def bar(share: float) -> str:
    """Draw one bar for a cell of a table, beside its figure."""
    return (
        '<svg class="bar" viewBox="0 0 100 10" aria-hidden="true"><rect class="track" width="100" '
        f'height="10"/><rect class="mark" width="{100 * share:.1f}" height="10"/></svg>'
    )


def _height(share: float) -> float:
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)


def _frame(x_title: str, y_title: str, low: float, high: float) -> str:
    parts = []
    for i in range(6):
        y = _height(i / 5)
        parts.append(f'<path class="grid" d="M{_LEFT} {y}H{_RIGHT}"/>')
        parts.append(_text(_LEFT - 6, y + 4, f"{low + (high - low) * i / 5:.0%}", 'class="end"'))
    parts.append(_text((_LEFT + _RIGHT) / 2, _HEIGHT - 8, x_title))
    parts.append(_text(-(_TOP + _BOTTOM) / 2, 13, y_title, 'transform="rotate(-90)"'))
    return "".join(parts)


def _text(x: float, y: float, text: str, more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {more}>{escape(text)}</text>'


def _svg(title: str, parts: Sequence[str]) -> str:
    return (
        f'<svg class="plot" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="{escape(title)}">{"".join(parts)}</svg>'
    )
