"""Drives ipykernel through jupyter_client, and times it here, so that the way to this process is not counted.

Each line of input is a JSON list of a function's name and its arguments; each line of output is its result.
"""

import json
import subprocess
import sys
import time

from jupyter_client.manager import start_new_kernel

running = []


def start(code):
    """Milliseconds from nothing to the first result."""
    while running:
        manager, client = running.pop()
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    started = time.perf_counter()
    running.append(start_new_kernel(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
    run(code)
    return (time.perf_counter() - started) * 1000


def run(code):
    started = time.perf_counter()
    reply = running[0][1].execute_interactive(code, output_hook=lambda _message: None)
    assert reply["content"]["status"] == "ok", reply
    return (time.perf_counter() - started) * 1000


def pid():
    return running[0][0].provisioner.pid


for line in sys.stdin:
    name, *arguments = json.loads(line)
    print(json.dumps(globals()[name](*arguments)), flush=True)
for manager, _ in running:
    manager.shutdown_kernel(now=True)
