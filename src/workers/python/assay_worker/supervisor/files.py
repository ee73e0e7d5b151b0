"""The kernel's private folder, and files carried over the connection."""

from __future__ import annotations

import contextlib
import os


def read(path: str, offset: int, length: int) -> str:
    import binascii

    # Opening a FIFO would block the supervisor for good.
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(f"{path} is not a regular file")
    with open(path, "rb") as file:
        file.seek(offset)
        return binascii.b2a_base64(file.read(length), newline=False).decode()


def write(path: str, offset: int, data: str, last: bool) -> None:
    import binascii

    partial = f"{path}.assay-partial"
    if offset == 0:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(partial, "r+b" if offset else "wb") as file:
        file.seek(offset)
        file.write(binascii.a2b_base64(data))
    if last:
        _put_in_place(partial, path)


def _put_in_place(partial: str, path: str) -> None:
    """On a shared file system the file may be the very one that was sent, and a program may have it open."""
    if os.path.isfile(path):
        import filecmp
        import shutil

        if filecmp.cmp(partial, path, shallow=False):
            os.remove(partial)
            return
        shutil.copymode(path, partial)
    os.replace(partial, path)


def touch(path: str) -> None:
    with contextlib.suppress(OSError):  # The cell has removed the folder.
        open(path, "wb").close()


def make_private_folder(parent: str | None) -> str:
    if parent is None:
        import tempfile

        parent = tempfile.gettempdir()
    folder = os.path.join(os.path.realpath(parent), f"assay-kernel-{os.urandom(8).hex()}")
    os.mkdir(folder, 0o700)
    return folder


def remove_tree(folder: str) -> None:
    try:
        os.rmdir(folder)
    except OSError:
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
