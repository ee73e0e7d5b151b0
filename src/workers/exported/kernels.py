# These cells ran in several kernels. In this one process, each has its own variables, options and working folder.
from __future__ import annotations

import copy
import decimal
import os
import sys
import types
import warnings
from collections.abc import Callable
from typing import Any

from .cells import Kernel, after_import, end_cell, run, running
from .chance import chance

# For each setting of the process: how to read it, how to write it, and what a new kernel starts with.
_settings: list[tuple[Callable[[], Any], Callable[[Any], object], Callable[[], Any]]] = []
_saved: dict[Kernel, dict[int, Any]] = {}
_origins: dict[int, tuple[int, list[str]]] = {}
_kernels: dict[int, Kernel] = {}
_waiting: dict[int, tuple[int, str]] = {}
# What the script or the notebook had before any cell ran.
_common: dict[str, Any] = {}


def use_kernels(origins: dict[int, tuple[int, list[str]]]) -> None:
    """`origins` says which kernel each got variables from, and their names."""
    _origins.update(origins)
    _common.update(running[0].variables)
    _follow(os.getcwd, os.chdir)
    _follow(lambda: dict(os.environ), lambda values: _replace(os.environ, values))
    _follow(lambda: sys.path[:], lambda folders: sys.path.__setitem__(slice(None), folders))
    _follow(lambda: decimal.getcontext().copy(), lambda context: decimal.setcontext(context.copy()))
    _settings.append((chance.get_state, chance.set_state, dict))
    after_import("numpy", _follow_numpy)
    after_import("pandas", _follow_pandas)
    after_import("matplotlib.pyplot", _follow_figures)
    after_import("matplotlib", _follow_matplotlib)


def enter(number: int) -> None:
    """The cells that follow belong to this kernel."""
    old, new = running[0], kernel(number)
    main = old.variables
    old.variables = {name: main.pop(name) for name in list(main) if name not in _common}
    main.update(_rebound(new.variables, new.variables, main))
    new.variables = main
    _switch(old, new)
    running[0] = new


def later(place: int, number: int, code: str) -> None:
    """A cell of another kernel, to be run when a call of `host` waits for it."""
    _waiting[place] = (number, code)


def advance(until: int) -> None:
    for place in sorted(_waiting):
        if place > until or place not in _waiting or kernel(_waiting[place][0]) in running:
            continue
        number, code = _waiting.pop(place)
        _switch(running[-1], kernel(number))
        running.append(kernel(number))
        try:
            run(code)
            end_cell()
        finally:
            _switch(running.pop(), running[-1])


def kernel(number: int) -> Kernel:
    """When it is first asked for, it takes its copies of the variables that it was given."""
    if number not in _kernels:
        made = _kernels[number] = Kernel(number, {"__name__": "__main__"})
        if number in _origins:
            origin, names = _origins[number]
            source = kernel(origin).variables
            given = {name: value for name, value in source.copy().items() if name not in _common}
            copies: dict[int, Any] = {}
            for name in given.keys() & set(names):
                try:
                    given[name] = copy.deepcopy(given[name], copies)
                except TypeError:  # A module, for one, cannot be copied and need not be.
                    continue
            made.variables.update(_rebound(given, source, made.variables))
        made.variables.update(made.reserved)
    return _kernels[number]


def _rebound(values: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """A function that moves to another kernel finds its global names there."""

    def move(value: Any) -> Any:
        if not isinstance(value, types.FunctionType) or value.__globals__ is not old:
            return value
        moved = types.FunctionType(value.__code__, new, value.__name__, value.__defaults__, value.__closure__)
        moved.__kwdefaults__ = value.__kwdefaults__
        vars(moved).update(vars(value))
        return moved

    return {name: move(value) for name, value in values.items() if name not in _common}


def _switch(old: Kernel, new: Kernel) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _saved[old] = {index: read() for index, (read, _, _) in enumerate(_settings)}
        saved = _saved.get(new, {})
        for index, (_, write, initial) in enumerate(_settings):
            write(saved[index] if index in saved else initial())


def _follow(read: Callable[[], Any], write: Callable[[Any], object]) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        initial = read()
    _settings.append((read, write, lambda: initial))


def _replace(mapping: Any, values: dict[Any, Any]) -> None:
    mapping.clear()
    mapping.update(values)


def _follow_numpy(numpy: Any) -> None:
    _follow(numpy.get_printoptions, lambda options: numpy.set_printoptions(**options))
    _follow(numpy.geterr, lambda options: numpy.seterr(**options))


def _follow_pandas(pandas: Any) -> None:
    def options(group: Any, prefix: str = "") -> dict[str, Any]:
        found = {}
        for name in dir(group):
            value = getattr(group, name)
            is_group = type(value) is type(pandas.options)
            found.update(options(value, f"{prefix}{name}.") if is_group else {prefix + name: value})
        return found

    def write(wanted: dict[str, Any]) -> None:
        for name, value in options(pandas.options).items():
            if wanted.get(name, value) != value:
                pandas.set_option(name, wanted[name])

    _follow(lambda: options(pandas.options), write)


def _follow_matplotlib(matplotlib: Any) -> None:
    params = matplotlib.rcParams
    _follow(lambda: {name: params[name] for name in params if name != "backend"}, params.update)


def _follow_figures(_pyplot: object) -> None:
    figures = sys.modules["matplotlib._pylab_helpers"].Gcf.figs
    _follow(figures.copy, lambda managers: _replace(figures, managers))
