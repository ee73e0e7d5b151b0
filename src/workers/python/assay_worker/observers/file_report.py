"""What a whole cell did to files, under the keys by which Assay reads it."""

from __future__ import annotations


class FileReport:
    def __init__(self) -> None:
        self.flags: dict[str, bool] = {}
        # Labels, in the order in which they came.
        self.lists: dict[str, dict[str, None]] = {}

    def add(self, key: str, label: str) -> None:
        self.lists.setdefault(key, {})[label] = None

    def to_json(self) -> dict[str, object]:
        return {**self.flags, **{key: list(labels) for key, labels in self.lists.items()}}
