"""What one statement reached outside the namespace."""

from __future__ import annotations

from typing import Optional

# A file as it was opened: its size, and in milliseconds its mtime and its ctime. Windows keeps no ctime.
Opened = tuple[int, float, Optional[float]]


class Accesses:
    """Paths are labels, except where it says otherwise."""

    def __init__(self) -> None:
        # None for a file that was not looked at as it was opened.
        self.reads: dict[str, Opened | None] = {}
        # Handed to code whose reads cannot be seen.
        self.suspects: set[str] = set()
        # The paths and patterns, as they were given, that it handed to a reader which may read them later.
        self.lazy: set[str] = set()
        self.writes: set[str] = set()
        # Files that it left alone, and may write over when its data is another.
        self.skipped: set[str] = set()
        # The paths of data that it wrote where files are not followed, as in a hidden folder.
        self.hidden_writes: set[str] = set()
        # Those of `reads` that it only added to, and never looked at.
        self.appends: set[str] = set()
        # By folder and pattern, the time of the listing in milliseconds.
        self.listings: dict[tuple[str, str], float] = {}
        self.absent: set[str] = set()
        self.present: set[str] = set()
        # Process variables: read, asked for in vain, and given a value by the user's code.
        self.variables: set[str] = set()
        self.unset_variables: set[str] = set()
        self.assigned_variables: set[str] = set()
        # The real paths of the database files that it opened, and the SQL that it was seen to run.
        self.databases: set[str] = set()
        self.sql: set[str] = set()
        self.displays: list[int] = []
        self.wrote_in_background = False
        # It may have written files that are not in `writes`.
        self.native = False
        # Why it may have read files unseen, and why it may depend on something that is no file of this machine.
        self.unseen_files = ""
        self.unseen_source = ""
        # What the system told of it, to be passed on to Assay.
        self.watched: object = None

    @property
    def is_empty(self) -> bool:
        return not any(vars(self).values())

    def doubt_files(self, reason: str) -> None:
        self.native = True
        self.unseen_files = self.unseen_files or reason

    def doubt_source(self, reason: str) -> None:
        self.unseen_source = self.unseen_source or reason

    def add_inputs(self, other: Accesses) -> None:
        """Makes it depend on all that was read for something which it uses."""
        for label, opened in other.reads.copy().items():
            self.reads[label] = earlier(self.reads.get(label), opened)
        self.appends -= other.reads.keys()
        self.listings = {**self.listings, **other.listings}
        self.suspects |= other.suspects
        self.absent |= other.absent
        self.present |= other.present
        self.variables |= other.variables
        self.unset_variables |= other.unset_variables
        self.databases |= other.databases
        # What is in doubt happened at another time, so no watch of this statement can settle it.
        self.doubt_source(other.unseen_source or other.unseen_files)

    def to_json(self) -> dict[str, object]:
        if self.is_empty:
            return {}
        listings = [
            {"folder": folder, "atMs": at_ms, **({"pattern": pattern} if pattern else {})}
            for (folder, pattern), at_ms in self.listings.copy().items()
        ]
        fields: dict[str, object] = {
            "reads": [*self.reads, *(self.suspects - self.reads.keys())],
            "writes": sorted(self.writes),
            "skipped": sorted(self.skipped),
            "appends": sorted(self.appends),
            "listings": listings,
            "absent": sorted(self.absent),
            "present": sorted(self.present - self.reads.keys()),
            "variables": sorted(self.variables),
            "unsetVariables": sorted(self.unset_variables),
            "displays": self.displays,
            "native": self.native,
            "unseen": self.unseen_source or self.unseen_files,
            "unwatchable": bool(self.unseen_source),
            "watched": self.watched,
        }
        return {key: value for key, value in fields.items() if value}


def earlier(first: Opened | None, second: Opened | None) -> Opened | None:
    """Of two states in which one file was read, the one that it is least likely to be in still."""
    if first is None or second is None:
        return first or second
    return min(first, second, key=lambda opened: opened[2] or opened[1])
