"""Captures matplotlib's figures, each once."""

from __future__ import annotations

import io
import sys
import weakref
from collections.abc import Callable
from typing import Any

# The hash of the picture that each figure was last shown as.
_shown: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()


def finish_figures(show: Callable[[Any], None] | None) -> None:
    """Closes pyplot's figures, and first shows those that have not been shown as they now are."""
    pyplot = sys.modules["matplotlib.pyplot"]
    managers = sys.modules["matplotlib._pylab_helpers"].Gcf.get_all_fig_managers()
    try:
        for manager in sorted(managers, key=lambda manager: manager.num):
            figure = manager.canvas.figure
            # An empty figure has one child, its background.
            if show and len(figure.get_children()) > 1 and not _is_as_shown(figure):
                show(figure)
    finally:
        if managers:
            pyplot.close("all")


def render(figure: Any) -> bytes:
    content = draw_figure(figure)
    _shown[figure] = hash(content)
    figure.stale = False
    return content


def was_shown(figure: Any) -> bool:
    return figure in _shown


def _is_as_shown(figure: Any) -> bool:
    # Saving a figure also marks it as stale.
    return figure in _shown and (not figure.stale or hash(draw_figure(figure)) == _shown[figure])


def draw_figure(figure: Any) -> bytes:
    """At the figure's own size, unless that would cut off a label or a legend."""
    content = _save(figure, None)
    return _save(figure, "tight") if _overflows(figure) else content


def _save(figure: Any, box: str | None) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi="figure", bbox_inches=box)
    return buffer.getvalue()


def _overflows(figure: Any) -> bool:
    if not hasattr(figure.canvas, "get_renderer"):
        return True
    drawn, page = figure.get_tightbbox(figure.canvas.get_renderer()), figure.bbox_inches.padded(0.02)
    return bool(drawn.x0 < page.x0 or drawn.y0 < page.y0 or drawn.x1 > page.x1 or drawn.y1 > page.y1)
