"""Assay's Python kernel. It needs only the standard library, of Python 3.9 or later.

Whatever a kernel imports before its first cell costs every kernel time and memory. So those modules use the C halves
of the standard library (`_json`, `_signal`, `_thread`, `_ast`), import `typing` only for the type checker, and leave
the rest to the function that needs it.
"""

from __future__ import annotations

import os
import sys
from _frozen_importlib_external import FileFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

FOLDER = os.path.dirname(__file__)


def main(arguments: list[str]) -> None:
    if sys.dont_write_bytecode:
        sys.path_hooks.insert(0, _find_own_modules)
    if sys.platform == "linux" and arguments[:1] == ["template"]:
        from .supervisor.template import serve_forks

        serve_forks(int(arguments[1]), arguments[2:])
    elif arguments[:1] == ["worker"]:
        from .supervisor import system
        from .worker import serve

        serve(*(system.inherited_descriptor(int(argument)) for argument in arguments[1:]))
    else:
        from .supervisor.relay import supervise

        supervise()


def _find_own_modules(path: str) -> FileFinder:
    if not f"{path}{os.sep}".startswith(FOLDER + os.sep):
        raise ImportError
    return FileFinder(path, (_CachingLoader, [".py"]))


class _CachingLoader(SourceFileLoader):
    """PYTHONDONTWRITEBYTECODE is meant for the user's folders. Compiling this package would double every start."""

    def get_code(self, fullname: str) -> CodeType | None:
        setting, sys.dont_write_bytecode = sys.dont_write_bytecode, False
        try:
            return super().get_code(fullname)
        finally:
            sys.dont_write_bytecode = setting
