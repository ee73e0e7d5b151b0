"""The `host` API of cells. Each method only sends its arguments; Assay checks them and does the work."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

Call = Callable[[str, object], Any]


def api_names(call: Call) -> dict[str, object]:
    """What cells find in their namespace. The short forms keep working when a cell rebinds `host`."""
    host = Host(call)

    def llm_query(prompt: str, model: str | None = None, fresh: bool = False) -> Any:
        """Ask a model one question, and return its answer as text. See `host.llm`."""
        return host.llm(prompt, model, fresh)

    def llm_query_batched(prompts: Iterable[str], model: str | None = None, fresh: bool = False) -> Any:
        """Ask a model several questions at once, and return the answers in the same order."""
        return host.llm(_batch(prompts), model, fresh)

    def rlm_query(prompt: str, model: str | None = None, fresh: bool = False) -> str:
        """Hand a question to a child agent, which can run cells, and return its answer as text."""
        return _text_of(host.delegate(prompt, model=model, fresh=fresh))

    def rlm_query_batched(prompts: Iterable[str], model: str | None = None, fresh: bool = False) -> list[str]:
        """Hand each question to a child agent of its own, and return the answers in the same order."""
        return [_text_of(result) for result in host.delegate(_batch(prompts), model=model, fresh=fresh)]

    short_forms = (llm_query, llm_query_batched, rlm_query, rlm_query_batched)
    return {"host": host, **{function.__name__: function for function in short_forms}}


class _Api:
    __slots__ = ("_call", "_name")

    def __init__(self, call: Call, name: str) -> None:
        self._call = call
        self._name = name

    def __repr__(self) -> str:
        return f"<{self._name}: {', '.join(name for name in dir(self) if not name.startswith('_'))}>"

    def _send(self, method: str, **arguments: object) -> Any:
        return self._call(f"{self._name}.{method}", {**arguments, "_line": _line_reached()})


def _line_reached() -> int | None:
    """Where the running cell is, whichever of its threads asks."""
    import threading

    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    line = None
    while frame is not None:
        if frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith("<cell "):
            line = frame.f_lineno
        frame = frame.f_back
    return line


class Host(_Api):
    """Assay, from inside a cell. Calls block, are safe from several threads, and raise RuntimeError when refused."""

    __slots__ = ("env", "mcp")

    def __init__(self, call: Call) -> None:
        super().__init__(call, "host")
        self.env = Environments(call, "host.env")
        self.mcp = Mcp(call, "host.mcp")

    def submit_output(self, output: Any, completion_bullets: list[str] | None = None) -> Any:
        """End the run with `output` when this cell ends. `completion_bullets` say what was done."""
        return self._send("submit_output", output=output, completion_bullets=completion_bullets)

    def llm(self, prompt_or_prompts: str | Iterable[str], model: str | None = None, fresh: bool = False) -> Any:
        """Ask a model. A list of prompts runs concurrently and gives a list of answers, in order.

        Answers that a failed cell had already received are reused at no cost, unless `fresh` is true.
        """
        return self._send("llm", prompt_or_prompts=_one_or_many(prompt_or_prompts), model=model, fresh=fresh)

    def delegate(
        self,
        request_or_requests: Any,
        name: str | None = None,
        output_schema: dict[str, Any] | None = None,
        share: list[str] | None = None,
        model: str | None = None,
        max_turns: int | None = None,
        wait: bool = True,
        fresh: bool = False,
    ) -> Any:
        """Give a task to a child agent with its own kernel on this environment, or a list of tasks to one each.

        `share` names variables of which each child gets a copy. `output_schema` is a JSON Schema that its output
        must fit. A result is a dict of `child_id`, `name`, `stop_reason`, `output`, `completion_bullets`,
        `artifacts`, `usage`, `error` and `environment`. With `wait=False` the call returns ids for `host.collect`.
        """
        return self._send(
            "delegate",
            request_or_requests=_one_or_many(request_or_requests),
            name=name,
            output_schema=output_schema,
            share=share,
            model=model,
            max_turns=max_turns,
            wait=wait,
            fresh=fresh,
        )

    def children(self) -> Any:
        """List this agent's children, each with its state."""
        return self._send("children")

    def collect(self, ids: str | list[str] | None = None, timeout: float | None = None) -> Any:
        """Wait for the given children, or for all, and return their results. `timeout` is in seconds."""
        return self._send("collect", ids=ids, timeout=timeout)

    def send_message(self, id: str, text: str) -> Any:
        """Give a running child a message, which it reads at its next step."""
        return self._send("send_message", id=id, text=text)

    def stop_child(self, id: str) -> Any:
        """Stop a child and its descendants."""
        return self._send("stop_child", id=id)

    def exec_background(self, code: str) -> Any:
        """Run Python code in a new kernel on this environment, and return its id at once. It shares no variables."""
        return self._send("exec_background", code=code)

    def exec_peek(self, id: str) -> Any:
        """Return the `status`, the `stdout` so far and the `error` of background code."""
        return self._send("exec_peek", id=id)

    def exec_interrupt(self, id: str) -> Any:
        """Interrupt background code."""
        return self._send("exec_interrupt", id=id)

    def artifacts(self) -> Any:
        """List the files and figures that cells have made in this workspace, in any session.

        Each is a dict with `path`, `state`, `reasons`, `inputs` and `code`, among others.
        """
        return self._send("artifacts")

    def provenance(self, path: str | os.PathLike[str]) -> Any:
        """Return an artifact's whole record: its state, code, inputs and environment. None if no cell wrote it."""
        return self._send("provenance", path=os.fspath(path) if isinstance(path, os.PathLike) else path)

    def stale(self) -> Any:
        """List the artifacts that are stale, edited or missing, as `artifacts` does."""
        return self._send("stale")

    def refresh(self, paths: str | list[str] | None = None) -> Any:
        """Rebuild what is stale, or these files, and return the `files` and `numbers` that changed."""
        return self._send("refresh", paths=paths)

    def save_artifact(self, path: str) -> Any:
        """Record a file of the workspace as an artifact."""
        return self._send("save_artifact", path=path)

    def send_files(self, paths: str | list[str]) -> Any:
        """Copy files from the user's workspace to a kernel that runs on another machine."""
        return self._send("send_files", paths=paths)


class Environments(_Api):
    """The environments that cells can run on."""

    __slots__ = ()

    def list(self, packages: Iterable[str] | None = None) -> Any:
        """List the known environments, and for each which of `packages` it has."""
        return self._send("list", packages=packages)

    def use(self, name: str) -> Any:
        """Run this agent's later cells, and its later children, on another environment. Variables do not carry over."""
        return self._send("use", name=name)

    def install(self, packages: Iterable[str], language: str | None = None) -> Any:
        """Install packages with the environment's own manager. The user may be asked first.

        `language="r"` installs into the R environment.
        """
        return self._send("install", packages=packages, language=language)

    def create(self) -> Any:
        """Make a `.venv` in the workspace, and run this agent's later cells on it."""
        return self._send("create")


class Mcp(_Api):
    """The MCP servers of the config."""

    __slots__ = ()

    def call(self, server: str, tool: str, args: dict[str, Any] | None = None) -> Any:
        """Call a server's tool, and return its result."""
        return self._send("call", server=server, tool=tool, args=args or {})


def _one_or_many(value: Any) -> Any:
    return value if isinstance(value, (str, bytes, dict)) or not hasattr(value, "__iter__") else list(value)


def _batch(prompts: Iterable[str]) -> list[str]:
    if isinstance(prompts, str):
        raise RuntimeError("A batched query takes a list of prompts, not one string.")
    return list(prompts)


def _text_of(result: dict[str, Any]) -> str:
    if result.get("error"):
        raise RuntimeError(f"The child {result['child_id']} failed: {result['error']}")
    output = result["output"]
    if output is None or isinstance(output, str):
        return output or ""
    return json.dumps(output, ensure_ascii=False)
