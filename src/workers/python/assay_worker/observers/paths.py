"""Which files provenance is about, and the names that it knows them by."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from ..settings import FOLDERS

_CODE_SUFFIXES = (".py", ".pyc", ".so", ".pth", ".ttf", ".otf", ".pem")
_DEVICES = ("/dev/", "/proc/", "/sys/")


class Paths:
    """A label is relative to the workspace with forward slashes, or absolute for a file outside it."""

    def __init__(self, workspace: str, scratch: str) -> None:
        self._workspace = workspace
        self._roots = _prefixes((workspace,))
        environment = _prefixes((sys.prefix, sys.base_prefix, scratch))
        self._skipped_inside = tuple(p for p in environment if p.startswith(self._roots) and p not in self._roots)
        system = (*FOLDERS["system"], os.environ.get("SYSTEMROOT", "/proc"))
        shares = os.path.join(os.environ.get("XDG_RUNTIME_DIR", "/run"), "gvfs")
        self._environment = environment
        self._system = _prefixes(map(os.path.expanduser, system))
        self._data = _prefixes(map(os.path.expanduser, (*FOLDERS["data"], shares)))

    def label_all(self, paths: Iterable[object]) -> list[str]:
        return [label for label in self.label_each(paths) if label is not None]

    def label_each(self, paths: Iterable[object]) -> list[str | None]:
        """Labels paths as `open` got them. A cell may open tens of thousands, in a few folders."""
        folders: dict[str, str | None] = {}
        labels: list[str | None] = []
        # The last folder inside the workspace, in which each file's label is the folder's and its name.
        last_head, last_folder = None, ""
        for given in paths:
            path = given if type(given) is str else as_text(given)
            if path is None:
                labels.append(None)
                continue
            if os.altsep:
                path = path.replace(os.altsep, os.sep)
            head, separator, name = path.rpartition(os.sep)
            if head == last_head and head:
                labels.append(last_folder + name)
                continue
            given_head = head
            if head.endswith("__pycache__"):
                # A module whose bytecode is cached is imported without its source being opened.
                head, separator, name = head[: -len("__pycache__")] or ".", os.sep, name.partition(".")[0] + ".py"
            head += separator
            if head not in folders:
                folders[head] = self._folder_label(head)
            folder = folders[head]
            if folder is None or ((name.endswith(_CODE_SUFFIXES) or name[:1] == ".") and os.path.isabs(folder)):
                labels.append(None)
            else:
                labels.append(folder + name)
                if head == given_head + separator and not os.path.isabs(folder):
                    last_head, last_folder = given_head, folder
        return labels

    def label(self, path: str) -> str | None:
        if "__pycache__" in path:
            return None
        return self.label_each((path,))[0]

    def label_of_code(self, path: str) -> str | None:
        """For one of the user's modules, which counts outside the workspace too."""
        folder = self._folder_label(os.path.dirname(path) or ".")
        return None if folder is None else folder + os.path.basename(path)

    def label_of_data(self, path: str) -> str | None:
        """For a file that is known to be data, which counts in a hidden folder or one of the system's too."""
        absolute = os.path.abspath(path)
        if os.path.normcase(absolute).startswith((*self._environment, *_DEVICES)) or self.is_inside(absolute):
            return None
        return absolute if set(absolute.split(os.sep)).isdisjoint(FOLDERS["skipped"]) else None

    def folder_label(self, path: str) -> str | None:
        """The workspace itself is a dot."""
        label = self._folder_label(path)
        return None if label is None else os.path.normpath(label) if os.path.isabs(label) else label[:-1] or "."

    def path_of(self, label: str) -> str:
        return os.path.join(self._workspace, label)

    def is_inside(self, path: str) -> bool:
        return os.path.normcase(path).startswith(self._roots)

    def _folder_label(self, folder: str) -> str | None:
        try:
            absolute = os.path.join(os.path.abspath(folder), "")
        except (OSError, ValueError):
            return None
        comparable = os.path.normcase(absolute)
        root = next((root for root in self._roots if comparable.startswith(root)), None)
        parts = absolute[len(root or "") :].split(os.sep)
        if not set(parts).isdisjoint(FOLDERS["skipped"]):
            return None
        if root is not None:
            return None if comparable.startswith(self._skipped_inside) else "/".join(parts)
        system = comparable.startswith(self._system) and not comparable.startswith(self._data)
        if system or comparable.startswith(self._environment) or any(map(_is_hidden, parts)):
            return None
        # The user may know the workspace by a link to it.
        real = os.path.join(os.path.realpath(absolute), "")
        return self._folder_label(real) if self.is_inside(real) else absolute


def as_text(path: object) -> str | None:
    """None for a file descriptor."""
    return os.fsdecode(path) if isinstance(path, (str, bytes, os.PathLike)) else None


def _is_hidden(folder: str) -> bool:
    return folder == "AppData" or (folder[:1] == "." and folder not in FOLDERS["hiddenData"])


def _prefixes(folders: Iterable[str]) -> tuple[str, ...]:
    forms = (form(folder) for folder in folders for form in (os.path.abspath, os.path.realpath))
    return tuple(dict.fromkeys(os.path.normcase(os.path.join(folder, "")) for folder in forms))
