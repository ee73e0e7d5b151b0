# What a kernel does around each cell, as far as that can change a result.
from __future__ import annotations

import ast
import contextlib
import importlib.util
import inspect
import os
import sys
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from assay_worker.display.figures import finish_figures, render

ROOT = os.getcwd()
shown: list[bytes] = []
_on_import: dict[str, list[Callable[[Any], object]]] = {}
after_cell: list[Callable[[], object]] = []
_loops: list[Any] = []
_reserved: dict[int, dict[str, Any]] = {}


class Kernel:
    def __init__(self, number: int, variables: dict[str, Any]) -> None:
        self.variables = variables
        self.reserved = reserved_in(number)


def reserved_in(number: int) -> dict[str, Any]:
    """The names of a kernel that get their values back after each cell."""
    return _reserved.setdefault(number, {"display": display})


# The innermost is running a cell. The others wait for it.
running: list[Kernel] = []


def start(variables: dict[str, Any]) -> None:
    running[:] = [Kernel(0, variables)]
    sys.path.insert(0, ROOT)
    sys.meta_path.insert(0, _ImportWatcher())
    after_import("matplotlib", lambda matplotlib: matplotlib.rcParams.update(backend="agg"))
    after_import("matplotlib.pyplot", _open_no_window)
    # The text of a table is that of plain Python with no terminal, in a notebook and in a wide window too.
    os.environ.setdefault("COLUMNS", "80")
    after_import("pandas", lambda pandas: pandas.set_option("display.max_columns", 0))
    if sys.platform == "linux":
        after_import("multiprocessing.context", _prefer_fork)
    if "get_ipython" in variables:
        variables["get_ipython"]().events.register("post_run_cell", lambda _: end_cell())
    end_cell()


def end_cell() -> None:
    if "matplotlib.pyplot" in sys.modules:
        finish_figures(display)
    for action in after_cell:
        action()
    running[-1].variables.update(running[-1].reserved)


def reserve(**values: object) -> None:
    running[-1].reserved.update(values)
    running[-1].variables.update(values)


def run(code: str, failed: bool = False) -> None:
    """For code that cannot stand in a script as it is: it awaits, is indented, or `failed` after some of its work."""
    try:
        source = textwrap.dedent(code) if code.lstrip("\r\n")[:1] in " \t" else code
        compiled = compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        result = eval(compiled, running[-1].variables)
        if inspect.iscoroutine(result):
            import asyncio

            _loops[:] = _loops or [asyncio.new_event_loop()]
            _loops[0].run_until_complete(result)
    except (Exception, SystemExit) as error:
        if not failed:
            raise
        print(repr(error))


@contextlib.contextmanager
def may_fail() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        print(f"A statement that the result does not rest on failed: {error!r}", file=sys.stderr)


def display(*values: Any, **options: Any) -> None:
    ipython = sys.modules.get("IPython.display")
    for value in values:
        is_figure = isinstance(value, getattr(sys.modules.get("matplotlib.figure"), "Figure", ()))
        if is_figure:
            shown.append(render(value))
        if ipython:
            ipython.display(ipython.Image(shown[-1]) if is_figure else value, **options)
        else:
            print(value)


def after_import(name: str, action: Callable[[Any], object]) -> None:
    if name in sys.modules:
        action(sys.modules[name])
    else:
        _on_import.setdefault(name, []).append(action)


class _ImportWatcher:
    def __init__(self) -> None:
        self._finding: set[str] = set()

    def find_spec(self, name: str, *_: object, **__: object) -> Any:
        if name not in _on_import or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._finding.remove(name)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def exec_module(module: Any) -> None:
                load(module)
                for action in _on_import.pop(module.__name__, []):
                    action(module)

            spec.loader.exec_module = exec_module
        return spec


def _open_no_window(pyplot: Any) -> None:
    switch = pyplot.switch_backend
    pyplot.switch_backend = lambda name: switch("agg" if str(name).lower().endswith(("agg", "macosx")) else name)
    pyplot.show = lambda *_, **__: finish_figures(display)


def _prefer_fork(context: Any) -> None:
    """From Python 3.14 the default is a fork server, whose processes would each run this file again."""
    context._default_context._default_context = context._concrete_contexts["fork"]
