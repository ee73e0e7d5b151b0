# Stands in for Assay's `host`: each call gets the answer that was recorded, and no model is asked.
from __future__ import annotations

import decimal
import hashlib
import json
import re
import threading
from collections.abc import Callable
from typing import Any

from assay_worker.jsonable import jsonable

from .cells import end_cell, reserved_in
from .checks import faults

# What each child's cells have submitted in this run. Its parent gets that in place of the recorded output.
_submitted: dict[str, Any] = {}


def give_host(number: int, recorded: str, before_answer: Callable[[Any], object] = id) -> None:
    answers = json.loads(recorded)
    lock = threading.Lock()

    def answer(method: str, *question: Any) -> Any:
        # Older records have no keys for some methods.
        keys = ("", _key_of(question))
        with lock:
            same = [each for each in answers if each["method"] == method and each["key"] in keys]
            if not same:
                faults.append(f"No answer was recorded for a call of host.{method}. An export asks no model or tool.")
                raise RuntimeError(f"{faults[-1]} Put the question back as it was, or ask it in Assay.")
            # The last one stays, for a loop that polls and for a cell that is run again.
            if len(same) > 1:
                answers.remove(same[0])
            before_answer(same[0])
        if "error" in same[0]:
            raise RuntimeError(same[0]["error"])
        if method == "submit_output":
            _submitted[same[0]["agentId"]] = json.loads(json.dumps(jsonable(question[0])))
        return json.loads(json.dumps(_with_submissions(same[0].get("result"))))

    host = _Host(answer)
    reserved_in(number).update(
        host=host,
        llm_query=lambda prompt, model=None, fresh=False: host.llm(prompt, model),
        llm_query_batched=lambda prompts, model=None, fresh=False: host.llm(list(prompts), model),
        rlm_query=lambda prompt, model=None, fresh=False: _text_of(host.delegate(prompt, model=model)),
        rlm_query_batched=lambda prompts, model=None, fresh=False: [
            _text_of(result) for result in host.delegate(list(prompts), model=model)
        ],
    )
    end_cell()


class _Host:
    def __init__(self, answer: Callable[..., Any], method: str = "") -> None:
        self._answer = answer
        self._method = method

    def __getattr__(self, name: str) -> _Host:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Host(self._answer, f"{self._method}.{name}".lstrip("."))

    def __call__(self, *_arguments: Any, **_named: Any) -> Any:
        return self._answer(self._method)

    def submit_output(self, output: Any, completion_bullets: Any = None) -> Any:
        return self._answer("submit_output", output)

    def llm(self, prompt_or_prompts: Any, model: Any = None, fresh: bool = False) -> Any:
        return self._answer("llm", _one_or_many(prompt_or_prompts), model)

    def delegate(self, request_or_requests: Any, *others: Any, model: Any = None, **_named: Any) -> Any:
        return self._answer("delegate", _one_or_many(request_or_requests), others[3] if len(others) > 3 else model)

    def call(self, server: Any, tool: Any, args: Any = None) -> Any:
        return self._answer("mcp.call", server, tool, args or {})

    def exec_background(self, code: Any) -> Any:
        return self._answer("exec_background", code)


def _with_submissions(result: Any) -> Any:
    if isinstance(result, list):
        return [_with_submissions(item) for item in result]
    if isinstance(result, dict) and result.get("output") is not None and result.get("child_id") in _submitted:
        return {**result, "output": _submitted[result["child_id"]]}
    return result


def _one_or_many(value: Any) -> Any:
    return value if isinstance(value, (str, bytes, dict)) or not hasattr(value, "__iter__") else list(value)


def _key_of(question: tuple[Any, ...]) -> str:
    text = _as_javascript_writes(json.loads(json.dumps(jsonable(list(question))), parse_int=float))
    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:24]


def _as_javascript_writes(value: Any) -> str:
    """The recorded key is of its JSON, which has other forms for numbers, and puts keys that are indices first."""
    if isinstance(value, list):
        return f"[{','.join(map(_as_javascript_writes, value))}]"
    if isinstance(value, dict):
        indices = sorted((key for key in value if re.fullmatch("0|[1-9][0-9]*", key) and int(key) < 2**32 - 1), key=int)
        pairs = (map(_as_javascript_writes, (key, value[key])) for key in dict.fromkeys([*indices, *value]))
        return f"{{{','.join(map(':'.join, pairs))}}}"
    if not isinstance(value, float):
        return json.dumps(value, ensure_ascii=False)
    digits = decimal.Decimal(repr(value + 0.0)).normalize(decimal.Context())
    return format(digits, "f" if value == 0 or 1e-6 <= abs(value) < 1e21 else "e")


def _text_of(result: Any) -> str:
    if result.get("error"):
        raise RuntimeError(f"The child {result['child_id']} failed: {result['error']}")
    output = result["output"]
    return (output or "") if output is None or isinstance(output, str) else json.dumps(output, ensure_ascii=False)
