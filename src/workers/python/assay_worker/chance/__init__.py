"""Gives unseeded code random numbers that a replay or an export can give it again.

Exports and spawned processes cannot import this package, and run the text of its files in one namespace instead. So
those files import each other only with `from .name import ...`, which is then left out.
"""

from __future__ import annotations

import os
import re

from .. import FOLDER
from .processes import start
from .streams import Chance

_FILES = ("import_hooks.py", "chance/streams.py", "chance/libraries.py", "chance/processes.py")


def install(scratch: str) -> Chance:
    return start(_source, sign_in(scratch))


def sign_in(scratch: str) -> str:
    """Another process makes this folder when it has drawn unseeded numbers."""
    return os.path.join(scratch, "unseeded")


def _source() -> str:
    texts = ["from __future__ import annotations\n"]
    for name in _FILES:
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            texts.append(re.sub(r"(?m)^from (__future__|\.+\w+) import .*", "", file.read()))
    return "".join(texts)
