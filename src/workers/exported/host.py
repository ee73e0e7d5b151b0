# Stands in for Assay's `host`: each call gets the answer that was recorded, and no model is asked.
from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Callable
from typing import Any

from assay_worker.jsonable import jsonable

from .cells import end_cell, reserved_in
from .checks import faults


def give_host(number: int, recorded: str, before_answer: Callable[[Any], object] = id) -> None:
    answers = json.loads(recorded)
    lock = threading.Lock()

    def answer(method: str, question: Any = None, model: Any = None) -> Any:
        key = _key_of(question, model) if method in ("llm", "delegate") else ""
        with lock:
            same = [each for each in answers if (each["method"], each["key"]) == (method, key)]
            if not same:
                faults.append(f"No answer was recorded for a call of host.{method}. An export asks no model.")
                raise RuntimeError(f"{faults[-1]} Put the question back as it was, or ask it in Assay.")
            # The last one stays, for a loop that polls and for a cell that is run again.
            if len(same) > 1:
                answers.remove(same[0])
            before_answer(same[0])
        if "error" in same[0]:
            raise RuntimeError(same[0]["error"])
        return json.loads(json.dumps(same[0].get("result")))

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

    def llm(self, prompt_or_prompts: Any, model: Any = None, fresh: bool = False) -> Any:
        return self._answer("llm", prompt_or_prompts, model)

    def delegate(self, request_or_requests: Any, *others: Any, model: Any = None, **_named: Any) -> Any:
        return self._answer("delegate", request_or_requests, others[3] if len(others) > 3 else model)


def _key_of(question: Any, model: Any) -> str:
    if hasattr(question, "__iter__") and not isinstance(question, (str, bytes, dict)):
        question = list(question)
    # The recorded key is of JavaScript's JSON, which writes 1.0 as 1.
    plain = json.loads(json.dumps(jsonable([question, model])), parse_float=_whole_if_possible)
    text = json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:24]


def _whole_if_possible(text: str) -> float:
    return int(float(text)) if float(text).is_integer() else float(text)


def _text_of(result: Any) -> str:
    if result.get("error"):
        raise RuntimeError(f"The child {result['child_id']} failed: {result['error']}")
    output = result["output"]
    return (output or "") if output is None or isinstance(output, str) else json.dumps(output, ensure_ascii=False)
