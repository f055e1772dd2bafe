"""Curves as inline SVG. Users' text never goes to Matplotlib, which would read it as a formula."""

import io
from collections.abc import Callable, Sequence
from html import escape

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from whichnode.markup import Html

PALETTE = ("#2563eb", "#e8710a", "#0d9488", "#db2777", "#7c3aed", "#65a30d", "#b45309", "#0ea5e9", "#dc2626")
GREY = "#6b7280"


def svg(draw: Callable[[Axes], None], label: str, size: tuple[float, float] = (5.2, 3.3)) -> Html:
    text = io.StringIO()
    with rc_context({"svg.fonttype": "none", "font.size": 9.5}):
        figure = Figure(size, layout="constrained")
        draw(figure.subplots())
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", transparent=True, metadata=metadata)
    return Html(f'<svg role="img" aria-label="{escape(label)}"{text.getvalue().partition("<svg")[2]}')


def plain_axes(axes: Axes) -> None:
    axes.spines[:].set_visible(False)
    axes.grid(axis="y", color=GREY, alpha=0.2, lw=0.7)
    axes.set_axisbelow(True)
    axes.tick_params(which="both", colors=GREY, length=0, pad=5)


def curve(
    axes: Axes,
    x: Sequence[float],
    y: Sequence[float],
    counting: str,
    show: Callable[[float], str],
    colour: str,
) -> None:
    """One line over a count, which ends in a dot."""
    axes.plot(x, y, color=colour, lw=2, marker="o", ms=6, markevery=[-1], clip_on=False)
    axes.set(xlim=(x[0], x[-1]))
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=isinstance(y[0], int), steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(lambda value, _: show(value))
    axes.set_xlabel(counting, color=GREY)
    plain_axes(axes)
