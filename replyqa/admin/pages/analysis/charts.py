"""Charts as SVG, so that they need no script and each part of one is a link."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.html import format_html
from django.utils.safestring import SafeString

from replyqa.admin.pages.analysis.period import Period

MOST_TICKS = 6
# There are hundreds of these on a page, and a template would take a third of its time over them.
BLOCK = (
    '<a href="{url}" data-amount="{amount}" tabindex="-1"><title>{when} · {label}: {grouped}</title>'
    '<rect class="is-{key}" {box} /></a>'
)


@dataclass(frozen=True)
class Figure:
    label: str
    amount: int
    url: str
    key: str = ""  # It picks the colour.


@dataclass(frozen=True)
class ColumnChart:
    legend: Sequence[Figure]
    blocks: Sequence[str]  # As SVG.
    ticks: Sequence[tuple[str, str]]  # Where, and the label.
    top: int

    @property
    def middle(self) -> int:
        return self.top // 2


def column_chart(legend: Sequence[Figure], columns: Sequence[tuple[Period, Sequence[Figure]]]) -> ColumnChart:
    top = _round_up(max(sum(figure.amount for figure in stack) for _, stack in columns))
    width, blocks = 1 / len(columns), []
    for place, (period, stack) in enumerate(columns):
        height, when = 0, period.title if stack else ""
        for figure in (figure for figure in stack if figure.amount):
            height += figure.amount
            box = {"x": (place + 0.12) * width, "width": 0.76 * width, "y": 1 - height / top}
            box["height"] = figure.amount / top
            sides = SafeString(" ".join(f'{side}="{_percent(share)}"' for side, share in box.items()))
            blocks.append(format_html(BLOCK, **vars(figure), when=when, grouped=f"{figure.amount:,}", box=sides))
    every = math.ceil(len(columns) / MOST_TICKS)
    places = range(every // 2, len(columns), every)
    ticks = [(_percent((place + 0.5) * width), columns[place][0].label) for place in places]
    return ColumnChart([figure for figure in legend if figure.amount], blocks, ticks, top)


def bar_chart(figures: Sequence[Figure], *, keep_order: bool = False) -> list[tuple[Figure, str]]:
    """Each figure with the length of its bar: the largest first and without those at zero, unless the order counts."""
    longest = max(figure.amount for figure in figures)
    if not keep_order:
        figures = sorted((figure for figure in figures if figure.amount), key=lambda figure: -figure.amount)
    return [(figure, _percent(figure.amount / longest)) for figure in figures] if longest else []


def _round_up(highest: int) -> int:
    """A round number for the top of the axis, whose half is a whole number too."""
    power: int = 10 ** (len(str(highest)) - 1)
    tops = (round(power * step) for step in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10))
    return next(top for top in tops if top >= highest and top % 2 == 0)


def _percent(share: float) -> str:
    return f"{share:.3%}"
