# Keeps the cells from doing their work twice, and compares what they write with what was recorded.
from __future__ import annotations

import atexit
import contextlib
import hashlib
import os
import sys
import tempfile

from .cells import ROOT, running, shown
from .hashing import set_order_doubts

# What went wrong, where a cell may have caught the error.
faults: list[str] = []
_changed_inputs: list[str] = []
# Where each earlier result waits while the cells run.
_set_aside: dict[str, str] = {}
_PID = os.getpid()


def prepare(inputs: dict[str, str], edits: dict[str, str], edited: dict[str, str], made: list[str]) -> None:
    """`edits` has the hash that each file must start with. Where that is unknown, `edited` has the one it must not."""
    if _is_worker_process():
        return
    twice = [path for path, before in edits.items() if _hash_of(path) not in (before, None)]
    twice += [path for path, after in edited.items() if _hash_of(path) == after]
    if twice:
        raise RuntimeError(
            f"Nothing was run. These cells change {', '.join(twice)} in place, and it is no longer what they started "
            "from, so the change could be applied twice. Put the original there, and run this again."
        )
    _changed_inputs[:] = [path for path, recorded in inputs.items() if _hash_of(path) != recorded]
    present = [path for path in made if os.path.isfile(_at(path)) and not os.path.islink(_at(path))]
    if present:
        atexit.register(_put_back)
        folder = tempfile.mkdtemp(prefix=".before-export-", dir=ROOT)
        for number, path in enumerate(present, 1):
            aside = os.path.join(folder, f"{number}-{os.path.basename(path)}")
            os.rename(_at(path), aside)
            _set_aside[path] = aside


def check(results: dict[str, str]) -> None:
    if _is_worker_process():
        return
    found = {path: _hash_of(path) for path in results}
    _put_back()
    faults.extend(f"{path} was not written." for path in results if found[path] is None)
    _warn([path for path, recorded in results.items() if found[path] not in (recorded, None)])
    if faults:
        raise RuntimeError(" ".join(faults))


def check_figure(name: str, recorded: str) -> None:
    """Saves the figure that a cell showed."""
    same = [picture for picture in shown if hashlib.sha256(picture).hexdigest() == recorded]
    if same:
        with open(_at(name), "wb") as file:
            file.write(same[0])
    elif shown and name.endswith(".png"):
        _warn(["The figure that was shown"])
    else:
        print("The figure was not compared with the recorded one: only matplotlib's can be.", file=sys.stderr)


def _warn(different: list[str]) -> None:
    """Other bytes are no failure: the data may be new, and a PDF holds the time."""
    for name in different:
        print(f"Warning: {name} is not the recorded file. {_likely_cause()}", file=sys.stderr)


def _likely_cause() -> str:
    if _changed_inputs:
        return f"These inputs have changed or are missing: {', '.join(_changed_inputs)}."
    usual = "Look for edited code, other package versions, the clock, the network, or chance that no seed controls."
    return " ".join([usual, *set_order_doubts])


def _put_back() -> None:
    """An earlier result returns if nothing took its place, and is kept if other bytes did."""
    while _set_aside and os.getpid() == _PID:
        path, aside = _set_aside.popitem()
        if not os.path.lexists(_at(path)):
            os.makedirs(os.path.dirname(_at(path)), exist_ok=True)
            os.rename(aside, _at(path))
        elif _hash_of(path) == _hash_of(aside):
            os.remove(aside)
        else:
            print(f"The earlier {path} is kept as {aside}.", file=sys.stderr)
        with contextlib.suppress(OSError):
            os.rmdir(os.path.dirname(aside))


def _is_worker_process() -> bool:
    """Where multiprocessing cannot fork, each of its processes runs this file again."""
    return running[0].variables.get("__name__") == "__mp_main__"


def _at(path: str) -> str:
    return os.path.join(ROOT, path)


def _hash_of(path: str) -> str | None:
    if not os.path.isfile(_at(path)):
        return None
    digest = hashlib.sha256()
    with open(_at(path), "rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()
