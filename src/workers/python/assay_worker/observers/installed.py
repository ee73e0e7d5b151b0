"""The packages that this interpreter can import, read from the names of the records that installers leave."""

from __future__ import annotations

import os
import sys
import time

# A folder that changed this recently could change again without its time moving.
_MTIME_RESOLUTION_NS = 50_000_000


class InstalledPackages:
    def __init__(self) -> None:
        self._times: list[tuple[str, int]] | None = None
        self._last: dict[str, dict[str, str]] | None = None

    def changes(self, workspace: str) -> dict[str, dict[str, str]] | None:
        """None while nothing has changed since the last call, which costs one `stat` for each folder."""
        folders = [folder for folder in sys.path if isinstance(folder, str) and folder not in ("", ".", workspace)]
        conda_folder = os.path.join(sys.prefix, "conda-meta")
        times = [(folder, _modified_ns(folder)) for folder in (*folders, conda_folder)]
        if times == self._times:
            return None
        self._times = (
            times if all(abs(time.time_ns() - modified) > _MTIME_RESOLUTION_NS for _, modified in times) else None
        )
        conda = _conda_packages(conda_folder)
        packages = dict(conda)
        for folder in reversed(folders):
            packages.update(_distributions(folder))
        found = {"packages": dict(sorted(packages.items())), "condaPackages": conda}
        known, self._last = self._last, found
        return None if found == known else found


def _distributions(folder: str) -> dict[str, str]:
    found = {}
    for record in _names(folder):
        # pip leaves a record that starts with "~" when an upgrade is cut short.
        if record.endswith((".dist-info", ".egg-info")) and record[0] != "~":
            name, *rest = record.rpartition(".")[0].split("-")
            version = rest[0] if rest else _declared_version(os.path.join(folder, record))
            if version:
                found[name.lower().replace("_", "-").replace(".", "-")] = version
    return found


def _declared_version(record: str) -> str | None:
    for path in (os.path.join(record, "METADATA"), os.path.join(record, "PKG-INFO"), record):
        try:
            with open(path, encoding="utf-8", errors="replace") as lines:
                return next((line[8:].strip() for line in lines if line.startswith("Version:")), None)
        except OSError:
            continue
    return None


def _conda_packages(folder: str) -> dict[str, str]:
    records = (name.rsplit("-", 2) for name in _names(folder) if name.endswith(".json"))
    return {record[0]: record[1] for record in sorted(records) if len(record) == 3}


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def _modified_ns(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns
    except (OSError, ValueError):
        return 0
