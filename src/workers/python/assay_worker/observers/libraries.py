"""What is known about common libraries. Whatever is not listed here is assumed to change all that it is given."""

from __future__ import annotations

import gc
import sys
import types
from collections.abc import Iterable
from itertools import islice
from typing import Any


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
    altair joblib matplotlib mpl_toolkits numpy openpyxl pandas patsy PIL plotly polars pyarrow pylab scipy seaborn
    sklearn sqlite3 statsmodels
""")
KNOWN_PACKAGES = PLAIN_PACKAGES | NATIVE_PACKAGES
# Importing these changes nothing either, but they hold state that any call may change.
PURE_IMPORTS = KNOWN_PACKAGES | _words("asyncio concurrent ctypes duckdb multiprocessing requests threading")
# All that these read is seen, by an audit event or a watched call.
SEEN_PACKAGES = KNOWN_PACKAGES | _words("""
    IPython attr attrs bokeh bottleneck brotli bs4 cffi_backend charset_normalizer click cloudpickle contourpy cycler
    dateutil dill docx dotenv duckdb fontTools formulaic great_tables greenlet httpx jinja2 kiwisolver markupsafe mizani
    more_itertools mpmath msgpack narwhals networkx numexpr orjson packaging plotnine psutil pydantic pydantic_core pytz
    rapidfuzz regex requests rich rpds shapely simplejson six sqlalchemy sympy tabulate threadpoolctl toml tomli tornado
    tqdm typing_extensions tzdata ujson unicodedata2 urllib3 wrapt xlrd xlsxwriter yaml zmq zstandard
""")
# What a call into these returns, or hands to a callback, is no part of their own state.
FRESH_RESULTS = _words("csv glob json os pathlib")
# These, and these parts of pyarrow, open files in ways that are not watched.
BLIND_PACKAGES = _words("cffi ctypes dbm shelve")
BLIND_CALLS = _words("OSFile LocalFileSystem SubTreeFileSystem FileSystemDataset from_uri make_fragment copy_files")
_OPENERS = _words("CDLL Dataset File imread load open read")
DATABASE_CLIENTS = _words("MySQLdb adbc_driver_postgresql connectorx oracledb psycopg psycopg2 pymssql pyodbc")
CONNECTION_CHANGERS = _words("""
    append close commit create create_function create_view executescript insert_into register rollback to_sql to_table
    to_view unregister write_database
""")
SAMPLERS = _words("""
    binomial choice choices gauss normal permutation poisson rand randint randn random rvs sample shuffle uniform
""")
FILE_FACTS = _words("getsize getmtime getctime st_size st_mtime st_mtime_ns st_ctime st_birthtime")

SETTERS = _words("""
    seed manual_seed use rc rcdefaults chdir putenv umask setlocale setcontext getcontext filterwarnings
    simplefilter basicConfig seterr setstate setrecursionlimit reset_option switch_backend Config xkcd enable tzset
""")
# What these set is followed under a name of its own.
NAMED_SETTINGS = _words("environ putenv seed manual_seed set_state setstate")
SETTER_PREFIXES = ("set_", "register", "enable_", "disable_")
ARGUMENT_CHANGERS = _words("""
    shuffle heapify heappush heappop heappushpop heapreplace insort insort_left insort_right copyto put place putmask
    put_along_axis fill_diagonal at setattr delattr setitem delitem iadd readinto
""")
TABLE_CHANGERS = _words("""
    append clear drop_in_place extend fill insert insert_column itemset partition pop put remove replace_column resize
    isetitem reverse scatter setfield setflags sort update byteswap __setitem__ __delitem__ __iadd__
""")
CONTAINER_CHANGERS = TABLE_CHANGERS | _words("""
    add appendleft difference_update discard extendleft intersection_update move_to_end popitem popleft rotate
    setdefault subtract symmetric_difference_update
""")
CONTAINER_READERS = _words("""
    copy count difference endswith format get index intersection issubset items join keys lower most_common replace
    split startswith strip union upper values
""")
# Methods that leave a fitted model, or any other object of the packages above, as it was.
OBJECT_READERS = _words("""
    conf_int decision_function get_feature_names_out get_params get_prediction inverse_transform predict
    predict_log_proba predict_proba score score_samples summary summary2 transform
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
# Calls in whose string arguments any word may be a variable.
STRING_EVALUATORS = _words("eval evaluate dmatrix model_matrix")
FORMULA_PACKAGES = _words("bambi formulaic lifelines linearmodels patsy pyfixest statsmodels")
# How many arguments these of NumPy take before the array that they write to.
OUTPUT_POSITIONS = {"clip": 3, "dot": 2, "round": 2, "around": 2, "cumsum": 3, "take": 3}
SQL_RUNNERS = _words("execute executemany executescript sql")
READER_PREFIXES = ("read", "scan_", "load", "open", "from_", "imread", "Parquet", "memory_map", "Excel")
READERS = _words("dataset Dataset File connect sql execute query fromfile genfromtxt memmap")

_VALUE_PACKAGES = _words("datetime decimal fractions pathlib re uuid zoneinfo")
_SCALARS = frozenset((str, bytes, int, float, complex, bool, range, type(None)))
_CONTAINERS = _words("list tuple dict set frozenset bytearray deque Counter OrderedDict")
_SAMPLED_ITEMS = 20
_MAX_FLAT_ITEMS = 10_000
_MAX_PARTS = 500
_PANDAS_WATCHERS = ("pandas.core.groupby", "pandas.core.window", "pandas.core.resample", "pandas.io.formats")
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
    # It stands for its module, and keeps nothing of the work that it starts.
    if cls.__module__ == "multiprocessing.context" and cls.__name__.endswith("Context"):
        return "library", package
    if package in _VALUE_PACKAGES and not hasattr(cls, "__next__"):
        return "value", package
    if hasattr(cls, "__next__") or cls.__name__ == "defaultdict":
        return "stream", package
    if package in ("builtins", "collections") and cls.__name__ in _CONTAINERS:
        return "container", package
    if package == "numpy" and _is_array_of_objects(value):
        return "object", _package(type(value.flat[0]).__module__)  # type: ignore[attr-defined]
    if package == "numpy" and not cls.__module__.startswith("numpy.random"):
        return ("value" if issubclass(cls, sys.modules["numpy"].generic) else "table"), package
    if package in ("pandas", "polars", "pyarrow") and hasattr(cls, "__getitem__") and cls.__name__ != "HDFStore":
        return "table", package
    return "object", package


def keeps_no_state(package: str, function: str) -> bool:
    """Whether a function of a package that is not known leaves all that it has read in the value which it returns."""
    if package == "duckdb":
        return function == "connect"
    if package in ("multiprocessing", "concurrent"):
        return not is_setter(function)
    return function in _OPENERS or function.startswith(("read_", "open_"))


def is_setter(name: str) -> bool:
    return name in SETTERS or name == "set" or name.startswith(SETTER_PREFIXES)


def module_of(value: object) -> str:
    """The module that it is, or in which it or its class was defined."""
    cls = type(value)
    if issubclass(cls, types.ModuleType):
        return str(object.__getattribute__(value, "__dict__").get("__name__"))
    wraps = cls is types.MethodType or cls.__module__ == "functools"
    return str(getattr(value, "__module__", "") if wraps or issubclass(cls, _CODE) else cls.__module__)


def holds_objects(value: object, depth: int = 2) -> bool:
    """Whether a figure, a connection, a file or a function could be reached through it. It samples the items."""
    kind, _ = kind_of(value)
    if kind == "table":
        return type(value).__name__ in ("LazyFrame", "memmap", "NpzFile")
    if kind != "container":
        return kind in ("object", "stream") or (depth < 2 and kind == "library")
    items: Any = value.values() if isinstance(value, dict) else value
    # What is empty now may be filled by a thread.
    return not items or depth == 0 or any(holds_objects(item, depth - 1) for item in islice(items, _SAMPLED_ITEMS))


def holds_text(value: object) -> bool:
    return any(type(item).__name__ in ("str", "StringIO") for item in _sample_of(value))


def holds_stream(value: object) -> bool:
    return any(kind_of(item)[0] == "stream" for item in _sample_of(value))


def _sample_of(value: Any, depth: int = 2) -> list[object]:
    """The value itself, or the first few items of a container and of those within it."""
    if depth == 0 or kind_of(value)[0] != "container":
        return [value]
    items = islice(value.values() if isinstance(value, dict) else value, _SAMPLED_ITEMS)
    return [part for item in items for part in _sample_of(item, depth - 1)]


def parts_of(values: Iterable[object]) -> set[int]:
    """The identities of the values that can change, and of the nearest such objects within them."""
    found: dict[int, object] = {}
    waiting = list(values)
    for value in islice(waiting, _MAX_PARTS):
        kind, _ = kind_of(value)
        if kind not in ("value", "library") and id(value) not in found and type(value) is not types.FunctionType:
            found[id(value)] = value
            if kind != "table" and not (kind == "container" and len(value) > _MAX_PARTS):  # type: ignore[arg-type]
                waiting += gc.get_referents(value)
    return {identity for identity, value in found.items() if type(value) not in (tuple, frozenset, object)}


def may_share(value: object, source: object) -> bool:
    """Whether a change to a new value could change a variable that it was computed from, or the reverse."""
    (kind, package), (source_kind, source_package) = kind_of(value), kind_of(source)
    if value is source or source_kind != "table":
        return True
    if kind == "object":
        return package not in NATIVE_PACKAGES or package == "numpy"
    if kind != "table" or package != source_package:
        return True
    if package == "numpy":
        numpy = sys.modules["numpy"]
        arrays = type(value) is numpy.ndarray and type(source) is numpy.ndarray and not source.dtype.hasobject  # type: ignore[attr-defined]
        return not arrays or bool(numpy.may_share_memory(value, source))
    # From version 3, pandas copies a table's data before it is written through another.
    copies = package != "pandas" or int(sys.modules["pandas"].__version__.partition(".")[0]) >= 3
    return not (copies and type(value).__name__ in ("DataFrame", "Series", "LazyFrame", "Table"))


def are_apart(value: object, other: object) -> bool:
    """Two flat containers have nothing that they could share."""
    return value is not other and is_flat(value) and is_flat(other)


def is_only_holder(namespace: dict[str, object], name: str) -> bool:
    """Whether nothing else refers to what that name holds. The count of a new object allows for the call's own."""
    count = getattr(sys, "getrefcount", None)
    fresh: dict[str, object] = {name: []}
    return count is not None and count(namespace[name]) == count(fresh[name])


def is_bare_function(value: object) -> bool:
    """Whether it is a function that holds nothing but its code, so that handing it to a pool cannot change it."""
    if type(value) is not types.FunctionType:
        return False
    defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
    return not value.__closure__ and not vars(value) and _SCALARS.issuperset(map(type, defaults))


def is_flat(value: Any) -> bool:
    """Whether it is a container of plain numbers or text, and small enough to look through."""
    if type(value) not in (list, tuple, set, dict) or len(value) > _MAX_FLAT_ITEMS:
        return False
    return _SCALARS.issuperset(map(type, [*value, *value.values()] if type(value) is dict else value))


def watches_its_data(value: object) -> bool:
    """Whether it keeps the table that it was made from, and so changes when that does."""
    kind, package = kind_of(value)
    if package == "pandas":
        return kind != "library" and type(value).__module__.startswith(("pandas.api.typing", *_PANDAS_WATCHERS))
    return kind == "object" and package in ("altair", "scipy", "statsmodels", "seaborn")


def has_object_column(table: Any) -> bool:
    if kind_of(table) != ("table", "pandas"):
        return False
    return any(dtype == "object" for dtype in (table.dtypes if table.ndim == 2 else [table.dtype]))


def _is_array_of_objects(value: Any) -> bool:
    """Such as the axes that `subplots` gives."""
    if type(value).__name__ != "ndarray" or value.dtype.kind != "O" or value.size == 0:
        return False
    return type(value.flat[0]).__name__ != "ndarray" and kind_of(value.flat[0])[0] == "object"


def _is_unbound(value: object) -> bool:
    if type(value) is not types.BuiltinFunctionType:
        return True
    return isinstance(value.__self__, (types.ModuleType, type(None)))


def _package(module: object) -> str:
    name = module.partition(".")[0] if isinstance(module, str) else "?"
    return name if name.startswith("__") else name.lstrip("_")
