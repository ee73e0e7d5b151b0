# The magics that can change a result, for where there is no IPython.
from __future__ import annotations

import os
import re
import runpy
import shlex
import subprocess
import sys
from typing import Any

from .cells import running


def magic(name: str, line: str, body: str = "") -> Any:
    variables = running[-1].variables
    line = _filled_in(line, {**variables, **sys._getframe(1).f_locals})
    if name == "!":
        subprocess.run(line, shell=True)
    elif name == "=!":
        output = subprocess.run(line, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
        return output.decode(errors="replace").splitlines()
    elif name in ("bash", "sh"):
        subprocess.run([name], input=body.encode(), check=True)
    elif name == "cd":
        os.chdir(os.path.expanduser(line.strip("'\"") or "~"))
    elif name == "pwd":
        return os.getcwd()
    elif name == "env" and line:
        key, *value = re.split(r"\s*=\s*|\s+", line, maxsplit=1)
        os.environ.update({key: value[0]} if value else {})
        return os.environ[key]
    elif name == "writefile":
        paths = [word for word in _words(line) if word not in ("-a", "--append")]
        with open(os.path.expanduser(paths[0]), "w" if paths == _words(line) else "a", encoding="utf-8") as file:
            file.write(body)
    elif name == "run":
        original, sys.argv = sys.argv, _words(line)
        try:
            names = runpy.run_path(sys.argv[0], run_name="__main__")
        finally:
            sys.argv = original
        variables.update({key: value for key, value in names.items() if not key.startswith("__")})
    return None


def _words(line: str) -> list[str]:
    return shlex.split(line.replace("\\", "\\\\"))


def _filled_in(text: str, names: dict[str, Any]) -> str:
    def fill(match: re.Match[str]) -> str:
        if match[2]:
            is_quoted = text[: match.start()].count("'") % 2
            return str(names[match[2]]) if match[2] in names and not is_quoted else match[0]
        try:
            return str(eval(match[1], names)) if match[1] else match[0][0]
        except Exception:
            return match[0]

    return re.sub(r"\{\{|\}\}|\$\$|(?<!\$)\{([^{}]+)\}|\$(\w+)", fill, text)
