"""Which of pyplot's figures a statement draws on. Each has a name, `@figure:N`, that is used and changed like any."""

from __future__ import annotations

import itertools
import sys
import weakref
from typing import Any

from .. import import_hooks
from .callers import watch
from .effects import Effects

PREFIX = "@figure:"
# These begin the current figure anew.
_CLEARERS = frozenset(("clf", "clear"))
_DRAWING_PACKAGES = frozenset(("matplotlib", "pylab", "seaborn"))
_DRAWERS = frozenset(("plot", "hist", "boxplot"))


class Figures:
    def __init__(self) -> None:
        self._names: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
        self._numbers = itertools.count(1)
        self._touched: set[str] = set()
        self._new: set[str] = set()
        import_hooks.watch({"matplotlib.pyplot": self._watch})

    def name_of(self, value: object) -> str | None:
        figure = getattr(sys.modules.get("matplotlib.figure"), "Figure", None)
        return self._names.get(value) if figure and isinstance(value, figure) else None

    def begin_statement(self) -> None:
        self._touched, self._new = set(), set()

    def end_statement(self, effects: Effects, namespace: dict[str, object]) -> set[str]:
        """Returns the figures that the statement's variables may now hold."""
        carried = {name for name in effects.carried if name.startswith(PREFIX)}
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and not self._touched and effects.called and pyplot.get_fignums():
            # `PdfPages` takes the current figure without asking pyplot, and a branch that is passed over asks nothing.
            takes = any(type(namespace.get(name)).__name__ == "PdfPages" for name in effects.uses)
            draws = not (effects.packages.isdisjoint(_DRAWING_PACKAGES) and effects.called.isdisjoint(_DRAWERS))
            if (takes and "savefig" in effects.called) or (draws and effects.branches and not carried):
                pyplot.gcf()
        touched = self._touched | carried
        cleared = touched if effects.called and effects.called <= _CLEARERS and self._touched else set()
        anew = self._new | cleared
        effects.uses |= touched - anew
        effects.changes |= touched - anew
        effects.defines |= anew
        return touched

    def _watch(self, pyplot: Any) -> None:
        # All that draws on no figure in particular, in any library, asks one of these for it.
        for name in ("gcf", "figure"):
            watch(pyplot, name, lambda *_: None, self._touch)

    def _touch(self, figure: Any) -> None:
        if figure not in self._names:
            self._names[figure] = f"{PREFIX}{next(self._numbers)}"
            self._new.add(self._names[figure])
        self._touched.add(self._names[figure])
