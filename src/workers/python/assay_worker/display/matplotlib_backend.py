"""A matplotlib backend that opens no window: showing a figure displays it in the cell."""

from __future__ import annotations

from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

from . import display
from .figures import finish_figures


class FigureManager(FigureManagerBase):  # type: ignore[misc]
    def show(self) -> None:
        display(self.canvas.figure)

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        finish_figures(display)


class FigureCanvas(FigureCanvasAgg):  # type: ignore[misc]
    manager_class = FigureManager


def show(*_: object, **__: object) -> None:
    finish_figures(display)
