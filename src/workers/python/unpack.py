"""The bootstrap's second step: reads the workers' sources from standard input, and starts the supervisor from them."""

import json
import os
import sys
import tempfile


def unpack(size: int) -> None:
    archive = bytearray()
    while len(archive) < size:
        chunk = os.read(0, min(size - len(archive), 65536))
        if not chunk:
            sys.exit("The connection closed before Assay's worker had arrived.")
        archive += chunk

    folder = tempfile.mkdtemp(prefix="assay-worker-")
    for name, source in json.loads(archive).items():
        path = os.path.join(folder, *name.split("/"))
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(source.encode())
    del archive

    sys.path.insert(0, os.path.join(folder, "python"))
    from assay_worker.supervisor.relay import supervise

    del sys.path[0]
    supervise(unpacked=folder)
