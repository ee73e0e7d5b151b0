"""Files that a cell handed to a reader which opens them in compiled code, as pyarrow, polars and DuckDB do."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterable
from itertools import islice

from .files import is_path
from .spellings import Spellings

MAX_FILES = 5000
# What a folder holds when it is a data set. Any other may share its name with an argument by chance.
_PARTS = (".parquet", ".pq", ".arrow", ".feather", ".ipc", ".orc", ".zarr")


def named_files(arguments: list[ast.expr], spellings: Spellings) -> list[list[str]]:
    """The files that each path, folder or pattern stands for."""
    found = []
    room = MAX_FILES
    for text in dict.fromkeys(text for argument in arguments for text in spellings.of(argument)):
        # SQL names its files in quotes.
        for candidate in (text, *text.split("'")[1::2], *text.split('"')[1::2]):
            found.append(_files(candidate)[:room])
            room -= len(found[-1])
            if room == 0:
                return found
    return found


def _files(text: str) -> list[str]:
    if not is_path(text) or not any(character.isalnum() for character in text):
        return []
    path = os.path.expanduser(text)
    if os.path.isfile(path):
        return [path]
    if os.path.isdir(path):
        files = _take(os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
        return files if path.endswith(_PARTS) else [file for file in files if file.endswith(_PARTS)]
    if "*" in path and "." in os.path.basename(path):
        import glob

        return _take(glob.iglob(path, recursive=True))
    return []


def _take(paths: Iterable[str]) -> list[str]:
    return list(islice(paths, MAX_FILES))
