"""What the text of a statement, its commands and their scripts says of the files that they use.

An event does not say whose it is, so this tells a read that is the statement's from one that may be another program's.
It is also all there is to go by for what makes no event: a file outside the workspace, one that is absent, the network.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator

NAMED, LIKELY, NONE = "named", "likely", "none"
_MAX_PATH = 500


def _any_of(words: str) -> str:
    return "(?:" + "|".join(map(re.escape, words.split())) + ")"


_WORD = re.compile(r"""[^\s'"`,;:()<>|&=]+""")
_QUOTED = re.compile(r"""'([^'\n]{1,500})'|"([^"\n]{1,500})\"""")
_COMMENT = re.compile(r"(?m)(^|\s)#.*")
_PLACEHOLDER = re.compile(r"\{[^}]*\}|\$\{?\w+\}?|%\d*[sd]")
_WILDCARD = re.compile(r"[*?\[]")
_LISTER = _any_of("listdir scandir iterdir walk list.files list.dirs dir_ls readdir readdirSync")
_SHELL_LISTER = rf"(?:^|[\s;|&('\"`]){_any_of('ls find tar zip du tree rsync grep')}[\s'\"]"
_LISTS = re.compile(rf"\b{_LISTER}\(|{_SHELL_LISTER}", re.MULTILINE)
_LISTS_HERE = re.compile(
    rf"""\b(?<!\.){_LISTER}\(\s*\)|\bos\.{_LISTER}\(\s*\)|['"]\./?['"]|\b(getcwd|cwd)\(|Path\(\)|{_SHELL_LISTER}.*\.(\s|$)""",
    re.MULTILINE,
)
_PROBES = re.compile(
    rf"\b{_any_of('exists isfile is_file isdir is_dir FileNotFoundError OSError')}\b|[\[t] !? ?-[efsd] "
)
_APPENDS = re.compile(r""">>|['"]a[bt]?\+?['"]\s*[,)]|append ?= ?T|tee -a""")
_DEFERS = re.compile(r"return_as|imap|_async\b|\.submit\(|\.start\(|\bfork\(|initializer")
_FACT_CALLS = _any_of("getmtime getsize st_mtime st_size file.info file.mtime file.size")
_FILE_FACTS = re.compile(rf"\b{_FACT_CALLS}\b|(^|[;|&(])\s*(du|stat|ls -\w*l\w*) ")
_CACHES = re.compile(r"cache|\bglobal |initializer|<<-")
_NETWORK_WORDS = _any_of(
    "aws boto3 curl download.file ftplib gcloud gsutil httpx httr httr2 mysql psql psycopg psycopg2 pymysql rclone "
    "requests scp socket sqlalchemy ssh urllib wget"
)
_NETWORK = re.compile(rf"\b(?!file:)[a-z][a-z0-9+]+://|\b{_NETWORK_WORDS}\b")
_LOCAL_PROGRAMS = re.compile(
    _any_of(
        "[ R Rscript awk bash cat cd cmp cp cut dash diff do done echo else env fi find for grep gunzip gzip head if "
        "join ln ls make mkdir mv paste perl printf rm sed seq set sh sleep sort tail tar tee test then touch tr uniq "
        "unzip wc xargs zcat zip zsh"
    )
    + r"|python[\d.]*"
)
# They read from a store of their own, or have a server do the work.
_DELEGATES = re.compile(rf"(?:^|[\s;|&(`'\"])({_any_of('bsub docker git podman qsub sbatch srun svn')})['\"]?[\s,]")


class Clues:
    def __init__(self, code: list[str], commands: list[str], values: list[str]) -> None:
        self._programs = {posixpath.basename(name) for command in commands for name in _programs_in(command)}
        self._commands = "\n".join(commands)
        self._text = "\n".join([*(_COMMENT.sub("", text) for text in code), self._commands])
        self._values = values
        self.paths = {path for path in (*_paths_in(self._text), *values) if len(path) < _MAX_PATH}
        self.words = set(re.findall(r"\w+", self._text))
        self._names = {posixpath.basename(path.rstrip("/")) for path in self.paths}
        self._parts = {part for path in self.paths for part in path.split("/")}
        self._stems = {name.partition(".")[0] for name in self._names if "." in name}
        templates = {_PLACEHOLDER.sub("*", path) for path in self.paths}
        self._open_suffixes = {
            "." + name.rpartition(".")[2]
            for name in map(posixpath.basename, templates)
            if name.startswith(".") or _WILDCARD.search(name)
        }
        self.lists = bool(_LISTS.search(self._text))
        self.lists_here = self.lists and bool(_LISTS_HERE.search(self._text))
        # It does not wait for all the work that it gives to a pool.
        self.defers = bool(_DEFERS.search(self._text))
        self.caches = bool(_CACHES.search(self._text))
        self.names_network = bool(_NETWORK.search("\n".join([self._text, *values])))

    def for_file(self, label: str) -> str:
        name = posixpath.basename(label)
        stem, suffix = posixpath.splitext(name)
        if name in self._names or (suffix == ".py" and (stem in self.words or stem == "__init__")):
            return NAMED
        is_companion = name.partition(".")[0] in self._stems
        is_default = name.lower() == "makefile" and "make" in self.words
        in_named_folder = any(folder in self._names for folder in label.split("/")[:-1])
        return LIKELY if is_companion or is_default or in_named_folder or suffix in self._open_suffixes else NONE

    def mentions(self, label: str) -> bool:
        return posixpath.basename(label) in self._parts

    def hands_over(self, folder: str) -> bool:
        """Whether the folder, or one above it, is named by itself and not only on the way to a file."""
        return any(part in self._names for part in folder.split("/") if part)

    def patterns(self) -> Iterator[tuple[str, str]]:
        """The glob patterns, each as the folder at which its wildcards begin, if that is known, and the rest."""
        for path in self.paths:
            parts = path.split("/")
            first = next((at for at, part in enumerate(parts) if _WILDCARD.search(part)), len(parts))
            start, rest = "/".join(parts[:first]), _PLACEHOLDER.sub("*", "/".join(parts[first:]))
            # A whole command, in quotes, is not one.
            if re.fullmatch(r"\S*\*\S*\.\w+", rest) or (start and rest.strip("*/") == "" and rest):
                yield "" if _PLACEHOLDER.search(start) else start, rest

    def looked_for(self) -> Iterator[tuple[str, str]]:
        """If the code asks whether files exist: the paths that it names, and how sure it is that it asks of each."""
        if not _PROBES.search(self._text):
            return
        asked = {path for line in self._text.splitlines() if _PROBES.search(line) for path in _paths_in(line)}
        quoted = {*_quoted_in(self._text), *self._commands.split(), *self._values}
        for path in self.paths & (quoted | asked):
            has_suffix = re.fullmatch(r"[\w ./-]*\w\.[A-Za-z]\w{0,7}", path)
            if has_suffix or (path in asked and path in quoted and re.fullmatch(r"[\w ./-]*\w", path)):
                yield path, NAMED if path in asked else NONE

    def appended(self, labels: set[str]) -> set[str]:
        """Those of these changed files that may have been added to: those that it says so of, or else all."""
        lines = [line for line in self._text.splitlines() if _APPENDS.search(line)]
        named = [{label for label in labels if posixpath.basename(label) in line} for line in lines]
        return set().union(*named) if all(named) else labels

    def parent_steps(self) -> int:
        """How far up a script goes from its own path."""
        lines = [line for line in self._text.splitlines() if "__file__" in line]
        levels = [int(level) + 1 for line in lines for level in re.findall(r"parents\[(\d)\]", line)]
        return max([*levels, *(len(re.findall(r"\.parent\b|dirname\(", line)) for line in lines)], default=0)

    def uses_file_facts(self) -> bool:
        """To print a file's size or time is fine."""
        return any(_FILE_FACTS.search(line) and "print" not in line for line in self._text.splitlines())

    def goes_home(self) -> bool:
        return bool(re.search(r"\bhome\(\)", self._text))

    def delegate(self) -> str | None:
        found = _DELEGATES.search(self._text)
        return found[1] if found else None

    def runs_unknown_program(self) -> bool:
        scripts = (".sh", ".py", ".R")
        return any(not _LOCAL_PROGRAMS.fullmatch(name) and not name.endswith(scripts) for name in self._programs)


def _programs_in(command: str) -> Iterator[str]:
    words = shlex.shlex(command.replace("\n", " ; "), posix=True, punctuation_chars=True)
    words.whitespace_split = True
    starts = True
    try:
        for word in words:
            if word in (";", "|", "||", "&&", "&", "("):
                starts = True
            elif starts and "=" not in word:
                starts = False
                yield word
    except ValueError:  # A quote is not closed.
        yield command


def _quoted_in(text: str) -> list[str]:
    return [single or double for single, double in _QUOTED.findall(text)]


def _paths_in(text: str) -> list[str]:
    return [*_quoted_in(text), *_WORD.findall(text)]
