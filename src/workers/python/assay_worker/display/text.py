"""Keeps a text within what Assay takes."""

MAX_TEXT_CHARACTERS = 100_000


def shorten(text: str, limit: int = MAX_TEXT_CHARACTERS) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[... {len(text) - 2 * half:,} characters omitted ...]\n{text[-half:]}"
