# Stands in for Assay's `host`: each call gets the answer that was recorded, and no model is asked.
import hashlib as _hashlib
import json as _json
from typing import Any as _Any

_ANSWERS: "list[dict[str, _Any]]" = []


def _answer(method: str, question: _Any = None, model: _Any = None) -> _Any:
    text = _json.dumps([question, model], ensure_ascii=False, separators=(",", ":"), default=str)
    key = _hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
    left = [answer for answer in _ANSWERS if answer["method"] == method]
    if not left:
        raise RuntimeError(f"No answer was recorded for this call of host.{method}.")
    found = next((answer for answer in left if answer["key"] == key), left[0])
    if found["key"] or len(left) > 1:
        _ANSWERS.remove(found)
    if "error" in found:
        raise RuntimeError(found["error"])
    return found.get("result")


class _Host:
    def __init__(self, method: str = "") -> None:
        self._method = method

    def __getattr__(self, name: str) -> "_Host":
        if name.startswith("_"):
            raise AttributeError(name)
        return _Host(f"{self._method}.{name}".lstrip("."))

    def __call__(self, *_arguments: _Any, **_named: _Any) -> _Any:
        return _answer(self._method)

    def llm(self, prompt_or_prompts: _Any, model: _Any = None, **_named: _Any) -> _Any:
        return _answer("llm", prompt_or_prompts, model)

    def delegate(self, request_or_requests: _Any, *_arguments: _Any, model: _Any = None, **_named: _Any) -> _Any:
        return _answer("delegate", request_or_requests, model)


def _text(result: _Any) -> str:
    if result["error"]:
        raise RuntimeError(result["error"])
    return result["output"] if isinstance(result["output"], str) else _json.dumps(result["output"])


def rlm_query(prompt: str, model: _Any = None, **_named: _Any) -> str:
    return _text(_answer("delegate", prompt, model))


def rlm_query_batched(prompts: _Any, model: _Any = None, **_named: _Any) -> "list[str]":
    return [_text(result) for result in _answer("delegate", list(prompts), model)]


def llm_query(prompt: str, model: _Any = None, **_named: _Any) -> _Any:
    return _answer("llm", prompt, model)


def llm_query_batched(prompts: _Any, model: _Any = None, **_named: _Any) -> _Any:
    return _answer("llm", list(prompts), model)


host = _Host()
