"""What is changed in a library when a cell imports it, so that it behaves as in a notebook."""

from __future__ import annotations

import functools
import importlib
import os
import sys
from types import FrameType
from typing import Any

from . import import_hooks
from .cells import sources
from .display import display, wide_tables
from .session import Session

MATPLOTLIB_BACKEND = f"module://{__package__}.display.matplotlib_backend"


def install(session: Session) -> None:
    def is_printing(frame: FrameType) -> bool:
        from .cells import printing

        return printing.is_printing(session, frame)

    import_hooks.watch(
        {
            "linecache": lambda _: sources.cache_all_lines(session),
            "inspect": lambda module: sources.patch_inspect(module, session),
            "multiprocessing.context": _prefer_fork,
            "multiprocessing.spawn": lambda module: _send_definitions(module, session),
            "subprocess": _find_own_python,
            "pandas": lambda module: wide_tables.widen_pandas(module, is_printing),
            "polars": lambda module: wide_tables.widen_polars(module, is_printing),
            "rich.table": _widen_rich,
            "matplotlib.figure": _note_saved_figures,
            "matplotlib": _draw_inline,
            "matplotlib.pyplot": _stay_inline,
            "plotly.io._renderers": lambda module: setattr(module, "show", _show_plotly),
            "altair": lambda module: setattr(module.TopLevelMixin, "show", _show),
            "PIL.Image": lambda module: setattr(module.Image, "show", _show),
            "IPython.core.display": _replace_display,
            "IPython.core.display_functions": _replace_display,
        }
    )


def _prefer_fork(context: Any) -> None:
    """From Python 3.14 the default is a fork server, whose processes would get only some of the cells' variables."""
    if sys.platform == "linux":
        context._default_context._default_context = context._concrete_contexts["fork"]


def _send_definitions(spawn: Any, session: Session) -> None:
    original = spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, object]:
        from .cells.spawning import Definitions

        return {**original(name), "assay_definitions": Definitions(session)}

    spawn.get_preparation_data = get_preparation_data


def _find_own_python(subprocess: Any) -> None:
    """Windows looks beside the running program before it looks on PATH. In a venv, that finds the base Python."""
    if sys.platform != "win32" or sys.prefix == sys.base_prefix:
        return
    original = subprocess.Popen.__init__

    @functools.wraps(original)
    def __init__(self: object, args: Any, *others: Any, **options: Any) -> None:  # noqa: N807
        words = args.split() if isinstance(args, str) else args if isinstance(args, (list, tuple)) else ()
        name = str(words[0]).lower().removesuffix(".exe") if words else ""
        if name in ("python", "pythonw") and not (others or options.get("shell") or options.get("executable")):
            options["executable"] = os.path.join(os.path.dirname(sys.executable), f"{name}.exe")
        original(self, args, *others, **options)

    subprocess.Popen.__init__ = __init__


def _widen_rich(module: Any) -> None:
    from .display.rich_tables import widen_rich

    widen_rich(module)


def _note_saved_figures(module: Any) -> None:
    from .display.saved_figures import note_saving
    from .observers.callers import watch

    watch(module.Figure, "savefig", note_saving)


def _draw_inline(matplotlib: Any) -> None:
    # Not through MPLBACKEND, which would reach subprocesses that cannot import the backend.
    matplotlib.rcParams["backend"] = MATPLOTLIB_BACKEND


def _stay_inline(pyplot: Any) -> None:
    """Scripts choose Agg by habit, under which `show` does nothing, or a backend that would open a window."""
    original = pyplot.switch_backend

    def switch_backend(newbackend: Any) -> None:
        name = newbackend.lower() if isinstance(newbackend, str) else ""
        original(MATPLOTLIB_BACKEND if name.endswith("agg") or name == "macosx" else newbackend)

    pyplot.switch_backend = switch_backend


def _show(value: object, *_: object, **__: object) -> None:
    display(value)


def _show_plotly(fig: Any, *_: object, **__: object) -> None:
    display(importlib.import_module("plotly.graph_objects").Figure(fig) if isinstance(fig, dict) else fig)


def _replace_display(module: Any) -> None:
    if "display" in vars(module):
        module.display = display
