"""How much memory this process holds."""

from __future__ import annotations

import os
import sys


def resident_bytes() -> int | None:
    """None where the system does not say."""
    try:
        return _ask_system()
    except (ImportError, OSError, ValueError, AttributeError):
        return None


def _ask_system() -> int | None:
    if sys.platform != "win32" and os.path.exists("/proc/self/statm"):
        with open("/proc/self/statm", "rb") as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    import ctypes

    if sys.platform == "win32":
        # PROCESS_MEMORY_COUNTERS: two DWORDs, then eight SIZE_Ts, of which the second is the working set.
        header = 8 // ctypes.sizeof(ctypes.c_size_t)
        counters = (ctypes.c_size_t * (header + 8))()
        this_process = ctypes.c_void_p(-1)
        known = ctypes.WinDLL("psapi").GetProcessMemoryInfo(this_process, counters, ctypes.sizeof(counters))
        return int(counters[header + 1]) if known else None
    else:  # noqa: RET505 (mypy takes only an else to be for the other platforms)
        # proc_taskinfo, of 96 bytes, begins with the virtual and the resident size.
        info = (ctypes.c_uint64 * 12)()
        task_info = 4
        size = ctypes.CDLL(None).proc_pidinfo(os.getpid(), task_info, ctypes.c_uint64(0), info, ctypes.sizeof(info))
        return int(info[1]) if size > 0 else None
