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

    main = os.path.join(folder, "python", "main.py")
    sys.argv = [main, "supervisor", folder]
    with open(main, "rb") as script:
        code = compile(script.read(), main, "exec")
    exec(code, {"__name__": "__main__", "__file__": main})
