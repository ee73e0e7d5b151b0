# The order of a set of strings follows from a seed that Python reads as it starts.
from __future__ import annotations

import os
import subprocess
import sys

# Why that order may not be the recorded one.
set_order_doubts: list[str] = []


def hash_strings_with(seed: int, *others: int) -> None:
    """A script that was started without a seed starts itself again. A notebook cannot."""
    given = os.environ.get("PYTHONHASHSEED", "")
    script = sys._getframe(1)
    if not given.isdecimal() and script.f_back is None and os.path.isfile(sys.argv[0]):
        command = [sys.executable, *getattr(sys, "orig_argv", ["", *sys.argv])[1:]]
        variables = {**os.environ, "PYTHONHASHSEED": str(seed)}
        if sys.platform == "win32":
            sys.exit(subprocess.call(command, env=variables))
        os.execve(sys.executable, command, variables)
    if given != str(seed):
        set_order_doubts.append(f"If the order of a set matters, start Python or Jupyter with PYTHONHASHSEED={seed}.")
    elif others:
        set_order_doubts.append("The cells ran in kernels that each ordered sets differently, as one process cannot.")
