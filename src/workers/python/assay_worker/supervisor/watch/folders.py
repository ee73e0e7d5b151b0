"""The watches on a workspace's folders, and on what its links lead to."""

from __future__ import annotations

import errno
import os
import time
from collections.abc import Iterator

from ...settings import FOLDERS, LIMITS
from . import inotify

BYTECODE = "__pycache__"
# The supervisor answers nothing else meanwhile.
_MAX_WALK_SECONDS = 5
_NETWORK_TYPES = ("9p", "afs", "beegfs", "ceph", "cifs", "fuse.", "gpfs", "lustre", "nfs", "panfs", "smb", "wekafs")
_RESHAPING = inotify.CREATE | inotify.MOVED_TO | inotify.MOVED_FROM
_TOO_MANY_FOLDERS = "The workspace has more folders than can be watched."


class UnwatchableError(Exception):
    """Its message is a sentence for the user."""


class Folders:
    """A folder is known by its label: relative to the workspace, which itself is the empty string."""

    def __init__(self, root: str) -> None:
        self.root = root
        # By label, where each link leads that stays in the workspace.
        self.links: dict[str, str] = {}
        # Folders or links have come or gone, so the watches no longer fit.
        self.outdated = False
        self._labels: dict[int, str] = {}
        self._remote = _network_mounts()
        try:
            self._inotify = inotify.Inotify()
        except OSError as error:
            raise UnwatchableError(f"The system would not watch the workspace ({error.strerror}).") from error

    def watch_all(self) -> None:
        self.outdated, self._labels, self.links = False, {}, {}
        deadline = time.monotonic() + _MAX_WALK_SECONDS
        self._check_local(self.root)
        waiting = [""]
        for label in waiting:
            if len(waiting) > LIMITS["watchedFolders"] or time.monotonic() > deadline:
                raise UnwatchableError(_TOO_MANY_FOLDERS)
            if self._add(label) and not label.endswith(BYTECODE):
                waiting += self._inner(label)

    def events(self) -> Iterator[tuple[str, int]]:
        """Each has a label and a mask. An overflow has the workspace's label."""
        for watch, mask, name in self._inotify.events():
            folder = self._labels.get(watch)
            if mask & inotify.OVERFLOW:
                self.outdated = True
                yield "", mask
            # The folder above tells of a folder's opening too.
            elif folder is not None and not (name and mask & inotify.IS_FOLDER and not mask & _RESHAPING):
                label = _joined(folder, os.fsdecode(name)) if name else folder
                if mask & _RESHAPING and not self.outdated:
                    self.outdated = bool(mask & inotify.IS_FOLDER) or os.path.islink(os.path.join(self.root, label))
                yield label, mask

    def close(self) -> None:
        self._inotify.close()

    def _add(self, label: str) -> bool:
        """False for one that is gone, or is watched under another name."""
        try:
            watch = self._inotify.add(os.path.join(self.root, label))
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ELOOP, errno.ENOTDIR):
                return False
            # A folder that cannot be listed may still be entered.
            if error.errno == errno.EACCES and not os.access(os.path.join(self.root, label), os.X_OK):
                return False
            raise UnwatchableError(
                _TOO_MANY_FOLDERS if error.errno == errno.ENOSPC else f"{label}/ cannot be watched ({error.strerror})."
            ) from error
        first = self._labels.setdefault(watch, label)
        if first != label:
            self.links[label] = first
        return first == label

    def _inner(self, folder: str) -> list[str]:
        try:
            with os.scandir(os.path.join(self.root, folder)) as listing:
                entries = list(listing)
        except OSError:
            return []
        if folder and any(entry.name in FOLDERS["environmentMarkers"] for entry in entries):
            return []
        inner = []
        for entry in entries:
            label = _joined(folder, entry.name)
            if entry.name in FOLDERS["skipped"] and entry.name != BYTECODE:
                continue
            if entry.is_dir(follow_symlinks=False) or (entry.is_symlink() and self._leads_out(label)):
                inner.append(label)
        return inner

    def _leads_out(self, link: str) -> bool:
        target = os.path.realpath(os.path.join(self.root, link))
        if os.path.join(target, "").startswith(os.path.join(self.root, "")):
            self.links[link] = target[len(self.root) + 1 :]
            return False
        self._check_local(target)
        return True

    def _check_local(self, path: str) -> None:
        """Another machine can read there unheard, as a job on a cluster does."""
        folder = os.path.join(path, "")
        above = max((mount for mount in self._remote if folder.startswith(mount)), key=len, default="")
        if any(remote for mount, remote in self._remote.items() if mount == above or mount.startswith(folder)):
            raise UnwatchableError("The workspace has files on a network file system, which cannot be watched.")


def _joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _network_mounts() -> dict[str, bool]:
    """By mount point, with a slash at its end, whether it is one."""
    try:
        with open("/proc/self/mounts", "rb") as file:
            rows = [line.split() for line in file]
    except OSError as error:
        raise UnwatchableError("The system does not say which file system the workspace is on.") from error
    points = (os.fsdecode(row[1].replace(b"\\040", b" ")) for row in rows)
    return {os.path.join(point, ""): row[2].decode().startswith(_NETWORK_TYPES) for point, row in zip(points, rows)}
