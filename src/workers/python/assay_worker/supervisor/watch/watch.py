"""Answers the worker's `watch.start` and `watch.stop`."""

from __future__ import annotations

import contextlib
import glob
import os
import time
from collections import Counter
from typing import Any

from ...observers.paths import Paths
from ...settings import LIMITS
from .accounting import Account
from .activity import Activity
from .clues import NONE
from .folders import Folders, UnwatchableError
from .processes import Processes, have_worked, packets_and_connections, processes_of

# To wake for each event would slow the reader. The system queues 16,384 of them.
DRAIN_SECONDS = 0.005
# Watches take a walk to set, so they stay for the next statement.
KEPT_SECONDS = 2.0

_FLOODED = "More happened to the workspace's files than the system could report."
_LEFT_RUNNING = "It left a process running, whose reads cannot be seen."
_BESIDE = "A process that an earlier statement started was at work, and its reads cannot be seen."
_FILE_FACTS = "It may have used the size or the time of a file, which is not recorded."
_NETWORK = "It may have got data over the network, which may have changed since."


class Watch:
    def __init__(self, worker: int, scratch: str) -> None:
        # When `tend` is next due.
        self.due: float | None = None
        self._worker = worker
        self._scratch = scratch
        self._folders: Folders | None = None
        # While a statement is watched.
        self._activity: Activity | None = None
        self._failure = ""
        self._since_ms = 0.0
        self._traffic: tuple[int, int] | None = None
        self._copies: set[str] = set()
        # As the last watched statement left them, and as this one found them.
        self._left: Processes = {}
        self._found: Processes = {}
        # What the pools that are alive have read for earlier statements.
        self._pool_reads: dict[str, Any] = {}

    def start(self, params: dict[str, Any]) -> None:
        self._activity, self._failure = None, ""
        try:
            self._arm(os.path.realpath(params["workspace"]))
        except UnwatchableError as error:
            self._release()
            self._failure = str(error)
            return
        self._found = processes_of(self._worker) if params["spawned"] else {}
        self._traffic = packets_and_connections()
        self._copies = self._copy_notes()
        self._activity = Activity()
        self._since_ms = time.time() * 1000
        self.due = time.monotonic() + DRAIN_SECONDS

    def tend(self) -> None:
        if self._activity:
            self._drain()
            self.due = time.monotonic() + DRAIN_SECONDS
        else:
            self._release()

    def stop(self, params: dict[str, Any]) -> dict[str, Any] | None:
        """`params` is empty if the statement turned out to do nothing unseen."""
        until_ms = time.time() * 1000
        self._drain()
        activity, self._activity = self._activity, None
        if not activity or not self._folders:
            return {"failure": self._failure}
        self.due = time.monotonic() + KEPT_SECONDS
        if not params:
            return None
        running = processes_of(self._worker) if params["spawned"] else {}
        left, self._left = self._left, running
        activity.finish()
        if activity.overflowed or max(len(activity.reads), len(activity.changed)) > LIMITS["filesPerCell"]:
            return {"failure": _FLOODED}
        activity.reads -= self._copied_since()
        account = Account(self._folders, activity, Paths(self._folders.root, self._scratch), params)
        watched = account.to_json()
        self._recall_pool_reads(watched["reads"], running, caches=params["usesPool"] and account.clues.caches)
        doubts = [
            *self._doubts_of_processes(left if params["usesPool"] else {}, running, defers=account.clues.defers),
            *account.doubts,
            *self._doubts_of_network(account),
            *([_FILE_FACTS] if account.clues.uses_file_facts() else []),
        ]
        return {**watched, "sinceMs": self._since_ms, "untilMs": until_ms, **({"doubt": doubts[0]} if doubts else {})}

    def _arm(self, root: str) -> None:
        if self._folders and self._folders.root == root:
            for _ in self._folders.events():
                pass
            if not self._folders.outdated:
                return
        else:
            self._release()
            self._folders = Folders(root)
        self._folders.watch_all()
        # The walk itself has opened every folder, and a large one fills the queue.
        if not sum(1 for _ in self._folders.events()):
            raise UnwatchableError("The workspace's file system does not report reads.")

    def _drain(self) -> None:
        if self._activity and self._folders:
            for label, mask in self._folders.events():
                self._activity.add(label, mask)

    def _release(self) -> None:
        if self._folders:
            self._folders.close()
        self._folders = self.due = None

    def _doubts_of_processes(self, left: Processes, running: Processes, *, defers: bool) -> list[str]:
        if (defers and running) or any(not running[pid].in_pool for pid in running.keys() - self._found.keys()):
            return [_LEFT_RUNNING]
        meanwhile = any(not process.in_pool for process in have_worked(self._found, running))
        since_last = any(not process.of_joblib for process in have_worked(left, self._found))
        return [_BESIDE] if meanwhile or since_last else []

    def _doubts_of_network(self, account: Account) -> list[str]:
        if program := account.clues.delegate():
            return [f"It ran {program}, whose reads cannot be seen."]
        before, now = self._traffic, packets_and_connections()
        sent, connected = (now[0] != before[0], now[1] != before[1]) if before and now else (True, True)
        suspect = (sent and account.clues.names_network) or (connected and account.clues.runs_unknown_program())
        return [_NETWORK] if suspect else []

    def _recall_pool_reads(self, reads: list[dict[str, Any]], running: Processes, *, caches: bool) -> None:
        """A pool's processes may keep what they read for an earlier statement."""
        earlier = self._pool_reads if any(process.in_pool for process in self._found.values()) else {}
        now = {item["path"]: item for item in reads}
        if caches:
            reads += [{**item, "clue": NONE, "count": 0} for path, item in earlier.items() if path not in now]
        self._pool_reads = {**earlier, **now} if running else {}

    def _copy_notes(self) -> set[str]:
        return set(glob.glob(os.path.join(glob.escape(self._scratch), "kept", "*", "*.path")))

    def _copied_since(self) -> Counter[str]:
        """The worker reads a file to copy it for Undo."""
        copied: Counter[str] = Counter()
        for note in self._copy_notes() - self._copies:
            with contextlib.suppress(OSError), open(note, "rb") as file:
                copied[os.fsdecode(file.read())] += 1
        return copied
