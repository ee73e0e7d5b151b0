"""Assay's Python kernel. It needs only the standard library, of Python 3.9 or later.

A module that few kernels need, and that is slow to import, is left to the function that uses it.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from types import CodeType

FOLDER = os.path.dirname(__file__)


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


if sys.dont_write_bytecode:
    sys.path_hooks.insert(0, _find_own_modules)
