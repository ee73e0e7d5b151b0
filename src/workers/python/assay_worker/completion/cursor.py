"""What surrounds the cursor in code that is still being typed, and so cannot be parsed."""

from __future__ import annotations

import re

_TOKENS = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<string>'''(?:\\.|[^\\])*?''' | \"\"\"(?:\\.|[^\\])*?\"\"\"
          | (?!''')'(?:\\.|[^\\'\n])*(?:'|(?=\n)) | (?!\"\"\")"(?:\\.|[^\\"\n])*(?:"|(?=\n)))
      | (?P<open_string>'''|\"\"\"|['"])
      | (?P<mark>[][(){},])""",
    re.VERBOSE | re.DOTALL,
)


class Bracket:
    def __init__(self, mark: str, position: int) -> None:
        self.mark = mark
        self.position = position
        self.commas = 0
        self.argument_start = position + 1


class Cursor:
    def __init__(self, before: str) -> None:
        self.before = before
        # The brackets that are open at the cursor, innermost last.
        self.brackets: list[Bracket] = []
        self.in_comment = False
        # Inside a string: where it starts, and its quote.
        self.string: tuple[int, str] | None = None
        self._openers: dict[int, int] = {}
        self._scan()

    def word_start(self, end: int) -> int:
        while end > 0 and f"_{self.before[end - 1]}".isidentifier():
            end -= 1
        return end

    def expression_ending_at(self, end: int) -> str:
        """The chain of names, dots, brackets and strings that ends there, such as `frames["a"].price`."""
        start = end
        while True:
            if start - 1 in self._openers:
                start = self._openers[start - 1]
                continue
            start = self.word_start(start)
            if start == 0 or self.before[start - 1] != ".":
                return self.before[start:end]
            start -= 1
            if self.brackets:  # Inside brackets, a chain may go on from the line above.
                start = len(self.before[:start].rstrip())

    def _scan(self) -> None:
        for token in _TOKENS.finditer(self.before):
            text = token.group()
            if token.lastgroup == "open_string":
                self.string = (token.start(), text)
                return
            if token.lastgroup == "comment":
                self.in_comment = token.end() == len(self.before)
            elif token.lastgroup == "string":
                self._openers[token.end() - 1] = token.start()
            elif text in "([{":
                self.brackets.append(Bracket(text, token.start()))
            elif self.brackets and text == ",":
                self.brackets[-1].commas += 1
                self.brackets[-1].argument_start = token.end()
            elif self.brackets:
                self._openers[token.start()] = self.brackets.pop().position
