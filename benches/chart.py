#!/usr/bin/env python3
"""Draws docs/speed.svg from the two tables that compare spelunk with Spin in docs/performance.md."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
PANEL, LABELS, BARS, ROW, TOP = 400, 160, 185, 20, 54

Bar = tuple[str, float]


def table(heading: str) -> list[Bar]:
    """The first and the last column of the table whose first column has this heading."""
    rows = (DOCS / "performance.md").read_text().split(f"| {heading} |")[1].split("\n\n")[0].splitlines()[2:]
    cells = [row.strip("| ").split(" | ") for row in rows]
    return sorted(((row[0], float(row[-1])) for row in cells), key=lambda bar: -bar[1])


def panel(left: int, title: str, bars: list[Bar], most: float) -> Iterator[str]:
    yield f'<text x="{left + LABELS}" y="{TOP - 8}" font-weight="bold">{title}</text>'
    for row, (name, ratio) in enumerate(bars):
        top, length = TOP + ROW * row, BARS * ratio / most
        yield f'<text x="{left + LABELS - 6}" y="{top + 12}" text-anchor="end">{escape(name)}</text>'
        yield f'<rect x="{left + LABELS}" y="{top}" width="{length:.1f}" height="15" fill="#2f74ba"/>'
        yield f'<text x="{left + LABELS + length + 5:.1f}" y="{top + 12}">{ratio:.0f}</text>'


def main() -> None:
    dve, nets = table("DVE model"), table("Net")
    most, height = max(ratio for _, ratio in dve + nets), TOP + ROW * max(len(dve), len(nets)) + 8
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * PANEL} {height}" width="{2 * PANEL}"',
        ' font-family="sans-serif" font-size="12" fill="#1c2430">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="10" y="20" font-size="14">Times as fast as Spin, on one thread</text>',
        *panel(0, "DVE", dve, most),
        *panel(PANEL, "Nets", nets, most),
        "</svg>\n",
    ]
    (DOCS / "speed.svg").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
