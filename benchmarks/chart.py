"""The chart of results/speed.md."""

from __future__ import annotations

from html import escape
from pathlib import Path

_LEFT, _BAR, _ROW = 100, 370, 20


def write_chart(path: Path, rates: dict[str, dict[str, tuple[float, str]]]) -> None:
    """A group of bars for each site, each group on a scale of its own. A crawler has its rate and any recall."""
    shapes, y = ['<text x="16" y="26" font-size="15" font-weight="600">Pages a second, whole process</text>'], 34
    for site, each in rates.items():
        shapes.append(f'<text x="16" y="{(y := y + 22)}" font-weight="600">{escape(site)}</text>')
        for name, (rate, recall) in each.items():
            y, width = y + _ROW, rate / (max(each.values())[0] or 1) * _BAR
            colour = "#b4451f" if name == "Longinus" else "#a8adb3"
            note = f'<tspan dx="8" fill="#666">recall {recall}</tspan>' if recall else ""
            shapes.append(
                f'<text x="16" y="{y}">{name}</text>'
                f'<rect x="{_LEFT}" y="{y - 12}" width="{width:.0f}" height="15" rx="2" fill="{colour}"/>'
                f'<text x="{_LEFT + width + 6:.0f}" y="{y}">{rate:.1f}{note}</text>'
            )
        y += 6
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="610" height="{y + 10}" {font}>'
    path.write_text("\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>\n"]))
