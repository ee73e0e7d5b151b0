"""Starts a supervisor; with `worker`, a worker that is not forked; with `template`, a process to fork both from."""

import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("Assay needs Python 3.9 or later, not " + sys.version.split()[0])
    folder = os.path.dirname(os.path.abspath(__file__))
    if sys.path and os.path.realpath(sys.path[0]) == os.path.realpath(folder):
        del sys.path[0]
    # On the path only for this import: the package finds its own modules, and cells see nothing of it.
    sys.path.insert(0, folder)
    from assay_worker.entry import main

    del sys.path[0]
    main(*sys.argv[1:])
