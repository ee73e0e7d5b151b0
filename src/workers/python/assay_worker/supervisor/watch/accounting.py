"""Turns what was heard during a statement into its `watched`, which provenance/capture/report.ts describes."""

from __future__ import annotations

import itertools
import os
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from ...observers.paths import Paths
from ...observers.reads import state_of
from .activity import Activity
from .clues import LIKELY, NAMED, NONE, Clues
from .folders import Folders

_SCRIPT = re.compile(r"\.(py|r|rmd|qmd|sh|bash|pl|js|jl|rb|awk|sql|do|mk|smk|ipynb)$|(^|/)[^./]+$", re.IGNORECASE)
_SETTINGS = re.compile(r"\.(ya?ml|toml|json|ini|cfg|conf|env|txt|lst|vrt)$", re.IGNORECASE)
_WORD = re.compile(r"[\w~./*:-]+")
_MAX_TEXT_BYTES = 256 * 1024
_MAX_SETTINGS_BYTES = 32 * 1024
_MAX_TEXTS = 100
_MAX_LOOKS = 2000

Item = dict[str, Any]


class Account:
    def __init__(self, folders: Folders, activity: Activity, paths: Paths, told: dict[str, Any]) -> None:
        """`told` is what the worker said of the statement."""
        self._root = folders.root
        self._links = folders.links
        self._activity = activity
        self._paths = paths
        self._told = told
        self._cwd = told["cwd"]
        read = [*told["scripts"], *activity.reads]
        self._scripts = [label for label in dict.fromkeys(read) if _SCRIPT.search(label)][:_MAX_TEXTS]
        settings = [label for label in activity.reads if _SETTINGS.search(label)][:_MAX_TEXTS]
        code = [*told["code"], *(self._text_of(label, _MAX_TEXT_BYTES) for label in self._scripts)]
        # Such a file may be data, so only its paths count.
        words = (word for name in settings for word in _WORD.findall(self._text_of(name, _MAX_SETTINGS_BYTES)))
        listed = [word for word in words if "/" in word or "." in word]
        self.clues = Clues(code, told["commands"], [*told["values"], *listed])
        # Where a relative path may start.
        self._bases = list(dict.fromkeys([self._cwd, self._root, *map(os.path.dirname, map(self._at, self._scripts))]))
        self.doubts: list[str] = []

    def to_json(self) -> dict[str, Any]:
        activity = self._activity
        listings = list(self._listings())
        listed = tuple(f"{item['path']}/".removeprefix("./") for item in listings if item["clue"] != NONE)
        kept = [label for label in activity.reads if label not in activity.changed]
        reads = [self._read(label, listed) for label in kept]
        modified = {label for label in activity.changed - activity.arrived if os.path.isfile(self._at(label))}
        return {
            "reads": [item for item in (*reads, *self._through_links(reads), *self._outside()) if item["opened"]],
            "listings": listings,
            "probes": list(self._probes()),
            "writes": sorted(activity.changed),
            "edits": sorted(activity.changed & activity.reads.keys()),
            "appends": sorted(self.clues.appended(modified) - activity.reads.keys()),
            "variables": sorted(self._told["variables"].keys() & self.clues.words),
        }

    def _read(self, label: str, listed: tuple[str, ...]) -> Item:
        clue = self.clues.for_file(label)
        if clue == NONE and label.startswith(listed):
            clue = LIKELY
        return {"path": label, "clue": clue, "count": self._activity.reads[label], "opened": state_of(self._at(label))}

    def _through_links(self, reads: list[Item]) -> Iterator[Item]:
        """A file is heard under its own name. It may have been reached by a link, which can lead elsewhere later."""
        by_folder: dict[str, list[Item]] = {}
        for item in reads if self._links else ():
            for label in itertools.accumulate(item["path"].split("/"), posixpath.join):
                by_folder.setdefault(label, []).append(item)
        for link, target in self._links.items():
            clue = NAMED if self.clues.mentions(link) else self.clues.for_file(link)
            for item in by_folder.get(target, ()):
                yield {**item, "path": link + item["path"][len(target) :], "clue": clue}

    def _listings(self) -> Iterator[Item]:
        clues, activity = self.clues, self._activity
        heard = {label: count for label, count in activity.listings.items() if count}
        used = {posixpath.dirname(label) for label in activity.reads}
        matched: set[str] = set()
        for start, pattern in clues.patterns():
            labels = [self._label(os.path.join(base, start)) for base in self._bases]
            folders = [label for label in labels if label in heard] if start else self._fitting(pattern, heard)
            for folder in dict.fromkeys(folders):
                matched.update(name for name in heard if _is_searched(name, folder or "", pattern))
                yield {"path": folder or ".", "pattern": pattern, "clue": NAMED, "count": heard[folder or ""]}
        for folder, count in heard.items():
            if folder in matched and not clues.lists:
                continue
            if self._holds_modules(folder):
                others = any(not self._holds_modules(name) for name in heard)
                clue = LIKELY if clues.lists_here else NONE if clues.lists and not others else None
            elif clues.hands_over(folder) or (clues.lists and (folder in used or clues.lists_here or not folder)):
                clue = LIKELY
            else:
                clue = NONE if clues.lists or folder in used else None
            if clue:
                yield {"path": folder or ".", "clue": clue, "count": count}

    def _fitting(self, pattern: str, heard: dict[str, int]) -> list[str]:
        """A pattern with no folder was used in one that the code names apart from it, or else where the code ran."""
        named = [folder for folder in heard if posixpath.basename(folder) and self.clues.hands_over(folder)]
        return named or [folder for folder in heard if not self._holds_modules(folder)] or list(heard)

    def _holds_modules(self, folder: str) -> bool:
        """Python lists the folders from which it may import."""
        modules = [label for label in self._scripts if label.endswith(".py")]
        if any(posixpath.dirname(label) == folder for label in modules):
            return True
        runs_python = bool(modules) or self._told["imports"] or any("python" in word for word in self.clues.words)
        return runs_python and self._at(folder).rstrip("/") in (self._cwd, self._root)

    def _probes(self) -> Iterator[Item]:
        activity = self._activity
        folders = {self._at(posixpath.dirname(label)) for label in activity.reads}
        for path, clue in list(self.clues.looked_for())[:_MAX_LOOKS]:
            bases = self._bases if "/" in path else [*self._bases, *folders]
            labels = {self._label(os.path.join(base, path)) for base in bases} - {None, ""}
            if labels.isdisjoint(activity.reads) and labels.isdisjoint(activity.changed):
                found = [label for label in labels if label and os.path.lexists(self._at(label))]
                yield from ({"path": label, "clue": clue, "exists": bool(found)} for label in found or labels)

    def _outside(self) -> Iterator[Item]:
        """No watch reaches there. A file that the code names is taken to be read, and a folder is a doubt."""
        variables = [value for name, value in self._told["variables"].items() if name in self.clues.words]
        named = [path for path in (*self.clues.paths, *variables) if path.startswith(("/", "~", ".."))]
        depths = [label.count("/") + 1 for label in self._scripts if label.endswith(".py")]
        if self.clues.goes_home() or self.clues.parent_steps() > max(depths, default=99):
            named.append("~" if self.clues.goes_home() else os.path.dirname(self._root))
        for given in sorted(named)[:_MAX_LOOKS]:
            fixed = re.split(r"[*?\[{$%]", given)[0]
            path = os.path.expanduser(fixed if fixed == given else posixpath.dirname(fixed))
            places = [os.path.normpath(os.path.join(base, path)) for base in self._bases]
            existing = [place for place in places if place.strip("/") and os.path.exists(place)]
            if not path or any(self._label(place) is not None for place in existing):
                continue
            for place in dict.fromkeys(existing):
                if place.startswith(tuple(self._told["private"])):
                    continue
                if os.path.isdir(place) and self._paths.folder_label(place):
                    self.doubts.append(f"Its code names {place}, which is outside the workspace and is not watched.")
                elif self._paths.label(place) and not os.access(place, os.X_OK):
                    yield {"path": place, "clue": NAMED, "count": 1, "opened": state_of(place)}

    def _at(self, label: str) -> str:
        return os.path.join(self._root, label)

    def _label(self, path: str) -> str | None:
        """None outside the workspace."""
        folder = os.path.join(os.path.normpath(path), "")
        root = os.path.join(self._root, "")
        return folder[len(root) : -1] if folder.startswith(root) else None

    def _text_of(self, label: str, max_bytes: int) -> str:
        state = state_of(self._at(label))
        if state is None or state[0] > max_bytes:
            return ""
        try:
            with open(self._at(label), errors="replace", encoding="utf-8") as file:
                return file.read(max_bytes).replace("\0", "\n")
        except OSError:
            return ""


def _is_searched(folder: str, start: str, pattern: str) -> bool:
    return folder == start or ("/" in pattern and folder.startswith(posixpath.join(start, "")))
