"""Hooks a library's function so that nothing can tell, and describes each of the user's calls of it."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import sys
import threading
import warnings
from collections.abc import Callable, Collection, Iterable
from types import FrameType, ModuleType
from typing import Any

from ..lines import first_line
from ..observers.callers import USER, owner_of, replace, stand_in
from . import WRAPPER_FILE, note_fault, running
from .report import Report

# One place in the code has its data checked this often in a statement. After that its rows are only counted.
MAX_CHECKS = 100

Handler = Callable[["Call"], None]
Filter = Callable[[tuple[Any, ...], dict[str, Any]], bool]

# The threads that are in a handler, whose own calls are not the user's.
_handling: set[int] = set()
# By `id`, since a method of a compiled class may have no hash.
_hooks: set[int] = set()


class Call:
    """A call that has returned. It must not outlive its handler, since it holds the user's tables."""

    def __init__(
        self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any], frame: FrameType, entry: FrameType
    ) -> None:
        self.name: str = function.__name__
        self.arguments, self.keywords = arguments, keywords
        self.subject: Any = arguments[0] if arguments else next(iter(keywords.values()), None)
        self.result: Any = None
        # The length that a table had before a call with `inplace`.
        self.length_before = len(arguments[0]) if keywords.get("inplace") is True else None
        # The frame that the user's code called: the hook's own, unless the call came through the library.
        self.entry = entry
        self._function, self._frame = function, frame

    def begin(self, tree: ast.Module) -> None:
        self._tree, self._statement = tree, tree.body[running.statement]
        self._report: Report = running.report or Report()
        running.report = self._report
        frame: FrameType | None = self._frame
        while frame and frame.f_code.co_filename != running.filename:
            frame = frame.f_back
        start = first_line(self._statement)
        self.line = (frame and frame.f_lineno) or start
        self._place = {"line": self.line, "statementLine": start}
        code = self._frame.f_code
        self._site = (running.statement, self.line, code.co_filename, self._frame.f_lineno, self._frame.f_lasti)
        self._report.calls[self._site] += 1
        # Whether the handler should look at the data, beside counting its rows.
        self.checks = self._report.calls[self._site] <= MAX_CHECKS

    @functools.cached_property
    def given(self) -> dict[str, Any]:
        """The arguments that were passed, by name."""
        return {**dict(zip(_positional_names(self._function), self.arguments)), **self.keywords}

    def find(self, kind: str, about: object, sentence: str) -> None:
        """`about` tells this finding from others of its kind. The sentence comes without its full stop."""
        filename = self._frame.f_code.co_filename
        if not filename.startswith("<"):
            sentence += f" ({label_of(filename)}, line {self._frame.f_lineno})"
        self._report.add_finding({**self._place, "kind": kind, "key": f"{kind}:{about}", "message": sentence + "."})

    def step(
        self, operation: str, before: int | None, after: int | None, sources: Iterable[object] = (), **fields: object
    ) -> None:
        step = {**self._place, "operation": operation, "before": before, "after": after}
        step.update((name, value) for name, value in fields.items() if value)
        made = self.result if self.length_before is None else self.subject
        self._report.add_step(self._site, step, sources, None if operation == "write" else made)

    def pass_on(self) -> None:
        """Says that the result has the subject's rows."""
        if self.result is not None:
            self._report.pass_on(self.subject, self.result)

    def statement_has(self, *words: object) -> bool:
        """Whether the line or statement of the call has one of these names or constants: a sign of what was meant."""
        nodes = ast.walk(self._statement)
        simple = (node for node in nodes if isinstance(node, ast.stmt) and not hasattr(node, "body"))
        around = (node for node in simple if node.lineno <= self.line <= (node.end_lineno or 0))
        return self._has(words, (part for node in around for part in ast.walk(node)))

    def goes_on_to(self, *words: object) -> bool:
        """The same for the cell from this line on: a sign that the user knows of a flaw, and is about to mend it."""
        return self._has(words, (node for node in ast.walk(self._tree) if getattr(node, "lineno", 0) >= self.line))

    def _has(self, words: Collection[object], nodes: Iterable[ast.AST]) -> bool:
        code = self._frame.f_code
        # A function from elsewhere has no tree at hand, and counts whole.
        found = [] if code.co_filename == running.filename else [*code.co_names, *code.co_consts]
        found += [item for constant in found if type(constant) is tuple for item in constant]
        for node in nodes:
            found.append(node.value if isinstance(node, ast.Constant) else getattr(node, "attr", None))
        return any(word in words for word in found if type(word) in (str, int, float))


def hook(
    owner: Any,
    names: str,
    handler: Handler,
    *,
    when: Filter | None = None,
    through: Collection[str] = (),
    sees_variables: bool = False,
) -> None:
    """Has `handler` see each call that the user makes to these functions of a module or class, once it has returned.

    `when` is a quick test of the arguments. A call from within a library counts only if the user's own call was to a
    function named in `through`, as `PACKAGE.FUNCTION`. A name that this version of the library lacks is passed over.

    Never hook a method that counts the references to its table, as pandas' `fillna` does, or that looks for variables
    in a frame of its caller's choosing, as `query` and `from_formula` do. Hook what those call, with `through`.
    """
    for name in names.split():
        home = next((base for base in getattr(owner, "__mro__", ()) if name in vars(base)), owner)
        function = getattr(home, name, None)
        if function is None or id(function) in _hooks:
            continue
        library = sys.modules[getattr(owner, "__module__", owner.__name__).partition(".")[0].lstrip("_")]
        folder = os.path.join(os.path.dirname(library.__file__ or library.__name__), "")
        wrapper = _wrap(function, handler, folder, when, through, sees_variables)
        aliases = _aliases(home, name, library.__name__)
        replace(home, name, wrapper)
        for holder, alias in aliases:
            setattr(holder, alias, wrapper)
        _hooks.add(id(wrapper))


def label_of(path: object) -> str | None:
    """A file's name as the protocol has it. None for a buffer, an address or a list."""
    if not isinstance(path, (str, os.PathLike)):
        path = getattr(path, "name", None) if hasattr(type(path), "fileno") else None
    if not isinstance(path, (str, os.PathLike)) or "://" in (text := os.fsdecode(path)) or text[:1] == "<":
        return None
    absolute = os.path.abspath(os.path.expanduser(text))
    for root in (running.workspace, os.path.realpath(running.workspace)):
        if os.path.normcase(absolute).startswith(os.path.normcase(os.path.join(root, ""))):
            return os.path.relpath(absolute, root).replace(os.sep, "/")
    return absolute


def _aliases(home: Any, name: str, package: str) -> list[tuple[Any, str]]:
    """Every way to a function must lead to its hook, or pickle would refuse the original as an impostor."""
    function = vars(home).get(name)
    if isinstance(home, type):
        return [(home, alias) for alias, value in vars(home).items() if value is function]
    return [(module, name) for module in _modules_of(package) if vars(module).get(name) is function is not None]


@functools.cache
def _modules_of(package: str) -> list[ModuleType]:
    loaded = sys.modules.copy().items()
    return [module for name, module in loaded if name.startswith(package + ".") and type(module) is ModuleType]


def _wrap(
    function: Any, handler: Handler, folder: str, when: Filter | None, through: Collection[str], sees_variables: bool
) -> Callable[..., Any]:
    def watched(*arguments: Any, **keywords: Any) -> Any:
        has_stand_in = False
        try:
            if (when and not when(arguments, keywords)) or running.tree is None or threading.get_ident() in _handling:
                return function(*arguments, **keywords)
            frame = sys._getframe().f_back
            is_inner = frame is None or frame.f_code.co_filename.startswith(folder)
            call = _call_of(function, arguments, keywords, folder, through) if through or not is_inner else None
            if frame is None or is_inner:
                result = function(*arguments, **keywords)
            else:
                has_stand_in = True
                result = eval(*stand_in(frame, function, arguments, keywords, sees_variables=sees_variables))
            if call:
                call.result = result
                _handle(handler, call)
            return result
        except BaseException as error:
            _hide_frames(error, with_stand_in=has_stand_in)
            raise
        finally:
            # It holds this frame, and the cycle would keep the tables until the next collection.
            call = None

    # pandas and polars blame a warning on the first frame whose file is outside their folder.
    watched.__code__ = watched.__code__.replace(co_filename=folder + WRAPPER_FILE)
    return watched


def _hide_frames(error: BaseException, *, with_stand_in: bool) -> None:
    """Before Python 3.11 the hook's own frame comes back, and is left out when a cell's failure is described."""
    if own := error.__traceback__:
        if with_stand_in and own.tb_next:
            own.tb_next = own.tb_next.tb_next
        error.__traceback__ = own.tb_next


def _call_of(
    function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any], folder: str, through: Collection[str]
) -> Call | None:
    """None unless the call is the user's."""
    own = entry = sys._getframe(1)
    while frame := entry.f_back:
        filename = frame.f_code.co_filename
        if not filename.startswith(folder) and owner_of(filename) == USER:
            package = str(entry.f_globals.get("__name__")).partition(".")[0]
            if entry is not own and f"{package}.{entry.f_code.co_name}" not in through:
                return None
            try:
                return Call(function, arguments, keywords, frame, entry)
            except Exception:  # The arguments are wrong, which is for the library to say.
                return None
        if not through:
            break
        entry = frame
    return None


class _InHandler:
    """Stands for the pattern of a filter of warnings. `catch_warnings` would have shown warnings shown again."""

    @staticmethod
    def match(_: str) -> bool:
        return threading.get_ident() in _handling


_SILENCE = ("ignore", None, Warning, _InHandler, 0)


def _handle(handler: Handler, call: Call) -> None:
    tree = running.tree
    if tree is None:
        return
    filters: Any = warnings.filters
    thread = threading.get_ident()
    try:
        _handling.add(thread)
        filters.insert(0, _SILENCE)
        call.begin(tree)
        handler(call)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in polars is no `Exception`.
        note_fault(call.name, error)
    finally:
        _handling.discard(thread)
        if _SILENCE in filters:
            filters.remove(_SILENCE)


@functools.cache
def _positional_names(function: Any) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [parameter.name for parameter in parameters if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD]
