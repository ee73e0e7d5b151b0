"""What is known about common libraries. Whatever is not listed here is assumed to change all that it is given."""

from __future__ import annotations

import sys
import types


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Packages whose functions leave their arguments and global state alone, except for the calls listed below.
PLAIN_PACKAGES = _words("""
    __future__ abc array ast base64 bisect builtins calendar cmath collections contextlib copy csv dataclasses datetime
    decimal difflib enum fnmatch fractions functools glob gzip hashlib heapq html inspect io itertools json locale
    logging math ntpath numbers operator os pathlib pickle platform posixpath pprint random re shutil statistics string
    struct subprocess sys tempfile textwrap time typing unicodedata urllib uuid warnings zipfile zlib zoneinfo
    assay_worker
""")
# The same, but with compiled code that can reach files without an audit event.
NATIVE_PACKAGES = _words("""
    altair joblib matplotlib numpy openpyxl pandas PIL plotly polars pyarrow scipy seaborn sklearn statsmodels
""")
KNOWN_PACKAGES = PLAIN_PACKAGES | NATIVE_PACKAGES
# Importing these changes nothing either, but they hold state that any call may change.
PURE_IMPORTS = KNOWN_PACKAGES | _words("asyncio concurrent ctypes duckdb multiprocessing requests sqlite3 threading")

SETTERS = _words("""
    seed use rc rcdefaults chdir putenv umask setlocale setcontext getcontext filterwarnings simplefilter basicConfig
    seterr setstate setrecursionlimit reset_option switch_backend Config xkcd enable tzset
""")
SETTER_PREFIXES = ("set_", "register", "enable_", "disable_")
ARGUMENT_CHANGERS = _words("""
    shuffle heapify heappush heappop heappushpop heapreplace insort insort_left insort_right copyto put place putmask
    put_along_axis fill_diagonal at setattr delattr setitem delitem iadd readinto
""")
TABLE_CHANGERS = _words("""
    append clear drop_in_place extend fill insert insert_column itemset partition pop put remove replace_column resize
    reverse scatter setfield setflags sort update byteswap __setitem__ __delitem__ __iadd__
""")
CONTAINER_CHANGERS = TABLE_CHANGERS | _words("""
    add appendleft difference_update discard extendleft intersection_update move_to_end popitem popleft rotate
    setdefault subtract symmetric_difference_update
""")
CONTAINER_READERS = _words("""
    copy count difference endswith format get index intersection issubset items join keys lower most_common replace
    split startswith strip union upper values
""")
# Methods of a table whose result may share its memory.
VIEWS = _words("""
    astype diagonal get items iteritems pipe ravel reshape squeeze swapaxes to_frame to_numpy transpose view xs
""")
# Functions that only look at what they are given, whatever it is, and return nothing of it.
PURE_BUILTINS = _words(
    "print display repr str len type isinstance id hash format bool int float round abs callable range"
)
NAMESPACE_READERS = _words("eval exec globals locals __import__ get_ipython")
# Calls whose string arguments may name variables: `df.query("a > @limit")`, SQL over a DataFrame, a formula.
STRING_EVALUATORS = _words("query eval sql execute evaluate ols glm logit from_formula dmatrix dmatrices")
READER_PREFIXES = ("read", "scan_", "load", "open", "from_", "imread", "Parquet", "memory_map", "Excel")
READERS = _words("dataset Dataset File connect sql execute query fromfile genfromtxt memmap")

_VALUE_PACKAGES = _words("datetime decimal fractions pathlib re uuid zoneinfo")
_SCALARS = frozenset((str, bytes, int, float, complex, bool, range, type(None)))
_CONTAINERS = _words("list tuple dict set frozenset bytearray deque Counter OrderedDict")
_CODE = (types.FunctionType, types.BuiltinFunctionType, type)


def kind_of(value: object) -> tuple[str, str]:
    """A value's kind and its package.

    A `value` cannot change. A `table` or a `container` changes only through known methods. A `stream` changes by being
    read. `library` is a module, or a function or class of one. Nothing is known about an `object`.
    """
    cls = type(value)
    if cls in _SCALARS:
        return "value", "builtins"
    if issubclass(cls, types.ModuleType):
        return "library", _package(vars(value).get("__name__"))
    if issubclass(cls, _CODE) and _is_unbound(value):
        package = _package(getattr(value, "__module__", None))
        return ("object" if package == "__main__" else "library"), package
    package = _package(cls.__module__)
    if package in _VALUE_PACKAGES and not hasattr(cls, "__next__"):
        return "value", package
    if hasattr(cls, "__next__") or cls.__name__ == "defaultdict":
        return "stream", package
    if package in ("builtins", "collections") and cls.__name__ in _CONTAINERS:
        return "container", package
    if package == "numpy" and not cls.__module__.startswith("numpy.random"):
        return ("value" if issubclass(cls, sys.modules["numpy"].generic) else "table"), package
    if package in ("pandas", "polars", "pyarrow") and hasattr(cls, "__getitem__") and cls.__name__ != "HDFStore":
        return "table", package
    return "object", package


def _is_unbound(value: object) -> bool:
    if type(value) is not types.BuiltinFunctionType:
        return True
    return isinstance(value.__self__, (types.ModuleType, type(None)))


def _package(module: object) -> str:
    name = module.partition(".")[0] if isinstance(module, str) else "?"
    return name if name.startswith("__") else name.lstrip("_")
