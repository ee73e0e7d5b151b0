"""The process between Assay and the worker. `system` is all that differs between operating systems."""

import sys

if sys.platform == "win32":
    from . import windows as system
else:
    from . import posix as system

__all__ = ["system"]
