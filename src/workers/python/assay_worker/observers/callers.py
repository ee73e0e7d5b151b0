"""Whose code is behind an event, and how to watch a library's function without changing what it does."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from types import CodeType, FrameType, FunctionType
from typing import Any

from .. import FOLDER

# What `caller` gives, beside the name of an installed package.
USER = "<user>"
# Python's or Assay's own housekeeping, and the steps of a search by pattern.
MACHINERY = "<machinery>"

_STANDARD = "<standard>"
_STANDARD_FOLDERS = (
    os.path.dirname(os.__file__) + os.sep,
    os.path.join(sys.base_prefix, "DLLs"),
    "<frozen ",
    "<string>",
)
_MACHINERY_MODULES = frozenset(("glob", "importlib", "linecache", "pkgutil", "platform", "tempfile", "ctypes", "uuid"))
_MACHINERY_FUNCTIONS = frozenset(("glob", "rglob", "rmtree", "makedirs", "mkdir", "which", "socketpair"))
_OBSERVERS = os.path.dirname(__file__)
_CALL = compile("__function(*__arguments, **__keywords)", "<watched>", "eval")

Watcher = Callable[[tuple[Any, ...], dict[str, Any]], None]


@functools.lru_cache(maxsize=4096)
def owner_of(filename: str) -> str:
    for marker in ("site-packages", "dist-packages"):
        if marker in filename:
            return filename.rpartition(marker)[2][1:].replace("\\", "/").partition("/")[0].partition(".")[0]
    if filename.startswith(FOLDER):
        return _STANDARD if filename.startswith(_OBSERVERS) else __name__.partition(".")[0]
    return _STANDARD if filename.startswith(_STANDARD_FOLDERS) else USER


def is_standard(module: object) -> bool:
    file = file_of(module)
    return owner_of(file) == _STANDARD if file else getattr(module, "__name__", "") in sys.builtin_module_names


def file_of(module: object) -> str:
    """Not by `getattr`, which would make a lazy module load."""
    file = object.__getattribute__(module, "__dict__").get("__file__") if isinstance(module, type(sys)) else None
    return file if isinstance(file, str) else ""


def caller() -> str:
    """The owner of the nearest code on the stack that is not the standard library's."""
    frame: FrameType | None = sys._getframe(1)
    library = ""
    while frame:
        owner = owner_of(frame.f_code.co_filename)
        if owner == USER:
            return library or USER
        if owner != _STANDARD:
            library = library or owner
        elif _is_machinery(frame, within_library=bool(library)):
            return MACHINERY
        frame = frame.f_back
    return library or USER


def is_called_by_user() -> bool:
    """Directly, or through pathlib."""
    frame: FrameType | None = sys._getframe(1)
    while frame and (frame.f_code.co_filename.startswith(_OBSERVERS) or "pathlib" in frame.f_code.co_filename):
        if frame.f_code.co_name in _MACHINERY_FUNCTIONS:
            return False
        frame = frame.f_back
    return frame is not None and owner_of(frame.f_code.co_filename) == USER


def is_loading_user_module() -> bool:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        code = frame.f_code
        if code.co_name == "<module>" and code.co_filename.endswith(".py") and owner_of(code.co_filename) == USER:
            return frame.f_globals.get("__name__") != "__main__"
        frame = frame.f_back
    return False


def is_within(package: str) -> bool:
    frame: FrameType | None = sys._getframe(1)
    while frame and not str(frame.f_globals.get("__name__")).startswith(package + "."):
        frame = frame.f_back
    return frame is not None


def _is_machinery(frame: FrameType, *, within_library: bool) -> bool:
    module = str(frame.f_globals.get("__name__")).partition(".")[0]
    if within_library:
        return module == "importlib"
    return module in _MACHINERY_MODULES or frame.f_code.co_name in _MACHINERY_FUNCTIONS


def watch(
    owner: Any,
    name: str,
    before: Watcher,
    after: Callable[[Any], None] | None = None,
    *,
    sees_variables: bool = False,
) -> None:
    """Shows `before` the arguments of each call of a module's or a class's function, and `after` its result.

    The function is called from a frame that stands for its caller's, so that its warnings name the same line. With
    `sees_variables` that frame has the caller's variables too, which DuckDB takes for tables.
    """
    function = getattr(owner, name, None)
    if function is None:
        return

    def watched(*arguments: Any, **keywords: Any) -> Any:
        before(arguments, keywords)
        frame = sys._getframe().f_back or sys._getframe()
        try:
            result = eval(*stand_in(frame, function, arguments, keywords, sees_variables=sees_variables))
        except BaseException as error:
            if (own := error.__traceback__) and own.tb_next:
                own.tb_next = own.tb_next.tb_next
            raise
        if after:
            after(result)
        return result

    replace(owner, name, watched)


def stand_in(
    frame: FrameType, function: object, arguments: object, keywords: object, *, sees_variables: bool = False
) -> tuple[CodeType, dict[str, Any], dict[str, Any]]:
    """What `eval` needs to make a call that seems to come from `frame`."""
    scope = dict(frame.f_locals) if sees_variables else {}
    scope.update(__function=function, __arguments=arguments, __keywords=keywords)
    place = frame.f_code
    code = _CALL.replace(co_filename=place.co_filename, co_name=place.co_name, co_firstlineno=frame.f_lineno or 1)
    return code, frame.f_globals, scope


def replace(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Also where the function was defined, since that is where pickle looks for it."""
    function = getattr(owner, name)
    functools.update_wrapper(wrapper, function)
    home = sys.modules.get(getattr(function, "__module__", None) or "")
    if isinstance(function, FunctionType) and getattr(home, wrapper.__name__, None) is function:
        setattr(home, wrapper.__name__, wrapper)
    elif isinstance(owner, type(sys)):
        wrapper.__module__, wrapper.__qualname__ = owner.__name__, name
    setattr(owner, name, wrapper)
