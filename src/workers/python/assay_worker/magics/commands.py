"""What the magics do. Translated cells reach this through the builtin `__magics__`."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from typing import Any

from ..session import Session
from . import UsageError

LINE_MAGICS = (
    *("autoreload", "cd", "conda", "config", "env", "load_ext", "ls", "matplotlib"),
    *("pip", "pwd", "reload_ext", "run", "time", "timeit", "who"),
)
CELL_MAGICS = ("bash", "sh", "time", "timeit", "writefile")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\$\$|(?<!\$)\{([^{}]+)\}|\$(\w+)")


class Timer:
    def __init__(self) -> None:
        self.__enter__()

    def __enter__(self) -> None:
        self._wall, self._cpu = time.perf_counter(), time.process_time()

    def __exit__(self, *_: object) -> None:
        print(f"CPU times: total: {_duration(time.process_time() - self._cpu)}")
        print(f"Wall time: {_duration(time.perf_counter() - self._wall)}")

    def stop(self, value: object) -> object:
        self.__exit__()
        return value


class Magics:
    timer = Timer

    def __init__(self, session: Session) -> None:
        self._session = session

    def shell(self, command: str) -> None:
        _report(subprocess.run(self._expand(command), shell=True).returncode)

    def shell_lines(self, command: str) -> list[str]:
        finished = subprocess.run(self._expand(command), shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        return finished.stdout.decode(errors="replace").splitlines()

    def ls(self, arguments: str) -> None:
        self.shell(f"{'ls' if shutil.which('ls') else 'dir'} {arguments}")

    def pip(self, arguments: str) -> None:
        words = self._words(arguments)
        packages = [word for word in words[1:] if word not in ("-q", "--quiet")]
        if importlib.util.find_spec("pip"):
            _report(subprocess.run([sys.executable, "-m", "pip", *words]).returncode)
        elif words[:1] == ["install"] and not any(word.startswith("-") for word in packages):
            self._install(packages)
        elif uv := shutil.which("uv"):
            _report(subprocess.run([uv, "pip", *words, "--python", sys.executable]).returncode)
        else:
            raise UsageError("This environment has no pip. Use host.env.install(packages) or host.env.list(packages).")
        importlib.invalidate_caches()

    def conda(self, arguments: str) -> None:
        command, *packages = [word for word in self._words(arguments) if word not in ("-y", "--yes", "-q")] or [""]
        if command != "install" or any(word.startswith("-") for word in packages):
            raise UsageError("Only `%conda install PACKAGES` is supported. For anything else, use `!conda`.")
        self._install(packages)

    def matplotlib(self, _backend: str) -> None:
        """Figures always appear in the cell."""

    def config(self, setting: str) -> None:
        if not setting.startswith(("InlineBackend", "Completer", "IPCompleter")):
            raise UsageError("%config has no effect here: this is not IPython.")

    def load_ext(self, name: str) -> None:
        if name != "autoreload":
            raise UsageError(f"The IPython extension {name} cannot be loaded: this is not IPython.")

    reload_ext = load_ext

    def autoreload(self, _mode: str) -> None:
        """Edited modules are always reloaded."""

    def cd(self, folder: str) -> None:
        os.chdir(os.path.expanduser(self._expand(folder).strip("'\"") or "~"))
        print(os.getcwd())

    def pwd(self, _arguments: str) -> str:
        return os.getcwd()

    def env(self, arguments: str) -> object:
        name, *value = re.split(r"\s*=\s*|\s+", self._expand(arguments), maxsplit=1)
        if value:
            os.environ[name] = value[0]
            return None
        # Only the names: the values of all variables would put the user's credentials in the conversation.
        return os.environ[name] if name else sorted(os.environ)

    def who(self, _arguments: str) -> None:
        names = self._session.namespace.keys() - self._session.reserved.keys()
        print(*sorted(name for name in names if not name.startswith("_")), sep="\t")

    def run(self, arguments: str) -> None:
        import runpy

        words = self._words(arguments)
        if not words or words[0].startswith("-"):
            raise UsageError("%run takes a Python file and its arguments, and no options.")
        original, sys.argv = sys.argv, words
        try:
            names = runpy.run_path(words[0], run_name="__main__")
        finally:
            sys.argv = original
        self._session.namespace.update({name: value for name, value in names.items() if not name.startswith("__")})

    def timeit(self, arguments: str) -> None:
        self._time_repeatedly(*_timeit_options(arguments), setup="pass")

    def cell_timeit(self, arguments: str, body: str) -> None:
        options, setup = _timeit_options(arguments)
        self._time_repeatedly(options, body, setup)

    def cell_bash(self, _arguments: str, body: str) -> None:
        subprocess.run(["bash"], input=body.encode(), check=True)

    def cell_sh(self, _arguments: str, body: str) -> None:
        subprocess.run(["sh"], input=body.encode(), check=True)

    def cell_writefile(self, arguments: str, body: str) -> None:
        words = self._words(arguments)
        paths = [word for word in words if word not in ("-a", "--append")]
        if len(paths) != 1:
            raise UsageError("%%writefile takes one file name, after -a to append.")
        with open(os.path.expanduser(paths[0]), "w" if paths == words else "a", encoding="utf-8") as file:
            file.write(body)
        print(f"Writing {paths[0]}")

    def _time_repeatedly(self, options: dict[str, int], statement: str, setup: str) -> None:
        import statistics
        import timeit

        timer = timeit.Timer(statement, setup or "pass", globals=self._session.namespace)
        loops = options.get("n") or timer.autorange()[0]
        times = [total / loops for total in timer.repeat(options.get("r") or 7, loops)]
        mean, spread = _duration(statistics.mean(times)), _duration(statistics.pstdev(times))
        print(f"{mean} ± {spread} per loop (mean ± std. dev. of {len(times)} runs, {loops:,} loops each)")

    def _install(self, packages: list[str]) -> None:
        self._session.reserved["host"].env.install(packages)
        importlib.invalidate_caches()
        print(f"Installed {' '.join(packages)}")

    def _words(self, arguments: str) -> list[str]:
        """A backslash stays, since it separates the parts of a Windows path."""
        lexer = shlex.shlex(self._expand(arguments), posix=True)
        lexer.whitespace_split, lexer.escape = True, ""
        return list(lexer)

    def _expand(self, text: str) -> str:
        """Fills in `{expression}` and `$name`, as IPython does. What is not Python's is left for the shell."""
        frame: Any = sys._getframe()
        while frame.f_globals is globals():
            frame = frame.f_back
        names = {**self._session.namespace, **frame.f_locals}

        def fill(match: re.Match[str]) -> str:
            if match[2]:
                return (
                    str(names[match[2]])
                    if match[2] in names and text[: match.start()].count("'") % 2 == 0
                    else match[0]
                )
            try:
                return str(eval(match[1], names)) if match[1] else match[0][0]
            except Exception:
                return match[0]

        return _PLACEHOLDER.sub(fill, text)


def _timeit_options(arguments: str) -> tuple[dict[str, int], str]:
    options = {}
    while option := re.match(r"-([nr])\s*(\d+)\s*", arguments):
        options[option[1]] = int(option[2])
        arguments = arguments[option.end() :]
    return options, arguments


def _report(status: int) -> None:
    if status:
        print(f"[The command exited with status {status}]", file=sys.stderr)


def _duration(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 1:
            return f"{seconds * scale:.3g} {unit}" if seconds < 1000 else f"{seconds:.0f} s"
    return f"{seconds * 1e9:.3g} ns"
