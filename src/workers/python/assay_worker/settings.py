"""The limits and lists that come with `start`. They are empty until then, and are explained in kernels/settings.ts."""

LIMITS: dict[str, int] = {}
FOLDERS: dict[str, list[str]] = {}
