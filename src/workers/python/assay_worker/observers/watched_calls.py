"""The calls that reach files or process variables with no audit event, and so are watched themselves."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any

from .. import import_hooks
from .callers import USER, Watcher, caller, replace, watch
from .file_access import NETWORK, FileAccess
from .paths import as_text
from .sql import SqlFiles

# By module: the functions whose first argument is a file, a folder, a pattern or a list of them. `*` ends a prefix.
_READERS = {
    "polars": "read_* scan_*",
    "pyarrow": "memory_map input_stream",
    "pyarrow.csv": "read_csv open_csv",
    "pyarrow.dataset": "dataset parquet_dataset",
    "pyarrow.feather": "read_table read_feather",
    "pyarrow.ipc": "open_file open_stream",
    "pyarrow.json": "read_json open_json",
    "pyarrow.orc": "read_table ORCFile.__init__",
    "pyarrow.parquet": "read_* ParquetFile.__init__ ParquetDataset.__init__",
    "pandas": "read_hdf read_spss HDFStore.__init__",
    "scipy.io": "mmread mminfo",
    "PIL.ImageFont": "truetype",
    "cv2": "imread",
    "geopandas": "read_file",
    "pyogrio": "read_dataframe read_arrow",
    "rasterio": "open",
    "xarray": "open_dataset open_dataarray open_mfdataset open_zarr load_dataset",
}
# These have read all that they will by the time they return.
_EAGER = ("read_", "load_", "imread", "mm", "truetype")
_NO_FILES = ("read_clipboard", "read_database", "read_database_uri", "scan_pyarrow_dataset")
# The same for those that are given a file to write, as their first or second argument.
_WRITERS = {
    "polars": "DataFrame.write_* LazyFrame.sink_*",
    "pyarrow.csv": "write_csv",
    "pyarrow.feather": "write_feather",
    "pyarrow.parquet": "ParquetWriter.__init__",
    "duckdb": "DuckDBPyRelation.to_csv DuckDBPyRelation.to_parquet DuckDBPyRelation.write_*",
}
_DUCKDB_READERS = ("read_csv", "read_json", "read_parquet", "from_csv_auto", "from_parquet")
_DUCKDB_SQL = ("sql", "query", "from_query", "execute", "executemany")
# The methods of a relation whose text may hold a query.
_DUCKDB_CLAUSES = ("query", "filter", "select", "project", "aggregate", "join")
_PATH_KEYWORDS = ("file", "path", "source", "where", "name", "input", "output", "dest", "font", "fp")
_MAX_SQL_TEXTS = 1000


class WatchedCalls:
    def __init__(self, files: FileAccess) -> None:
        self._files = files
        self._watch_variables()
        self._watch_checks(os.path, "exists", "isfile", "isdir")
        access = os.access
        self._watch_checks(os, "access")
        for functions in (os.supports_dir_fd, os.supports_effective_ids, os.supports_follow_symlinks):
            functions.update([os.access] if access in functions else [])
        self._watch_links()
        import_hooks.watch(dict.fromkeys({*_READERS, *_WRITERS}, self._watch_library))
        import_hooks.watch(
            {
                "pathlib": lambda module: self._watch_checks(module.Path, "exists", "is_file", "is_dir"),
                "duckdb": self._watch_duckdb,
                "h5py": lambda module: watch(module.File, "__init__", self._guarded(self._on_hdf5)),
                "multiprocessing.process": lambda module: watch(module.BaseProcess, "start", self._on_worker),
            }
        )

    def on_sql(self, text: str, parameters: list[str]) -> None:
        seen = self._files.reads.statement.sql
        # Past the limit, one that is no query stands for the rest.
        seen.add(text if len(seen) < _MAX_SQL_TEXTS else "")
        # Tokens take time, and a statement that names a file has one of these.
        if not any(mark in text for mark in (".", "/", "read_", "ttach", "TTACH")):
            return
        named = SqlFiles(text, parameters)
        self._read(named.read)
        self._files.on_native_writes(named.written)
        for name in named.attached:
            self._on_database(name)
        if named.computed:
            self._files.reads.statement.doubt_files("Its SQL works out the name of a file.")

    def _guarded(self, handler: Callable[..., None]) -> Watcher:
        return lambda arguments, keywords: self._files.handle(handler, (arguments, keywords))

    def _watch_library(self, module: Any) -> None:
        for owner, name in _functions(module, _READERS.get(module.__name__, "")):
            watch(owner, name, self._guarded(self._on_read if name.startswith(_EAGER) else self._on_scan))
        for owner, name in _functions(module, _WRITERS.get(module.__name__, "")):
            watch(owner, name, self._guarded(self._on_write))

    def _watch_duckdb(self, duckdb: Any) -> None:
        for owner in (duckdb, duckdb.DuckDBPyConnection):
            for name in _DUCKDB_READERS:
                watch(owner, name, self._guarded(self._on_scan))
            for name in _DUCKDB_SQL:
                watch(owner, name, self._guarded(self._on_duckdb_sql), sees_variables=True)
            watch(owner, "table_function", self._guarded(self._on_table_function))
        for name in _DUCKDB_CLAUSES:
            watch(duckdb.DuckDBPyRelation, name, self._guarded(self._on_duckdb_clause), sees_variables=True)
        watch(duckdb, "connect", self._guarded(self._on_connect), self._on_connected)

    def _watch_checks(self, owner: Any, *names: str) -> None:
        files = self._files

        def watched(function: Callable[..., bool]) -> Callable[..., bool]:
            def check(*arguments: Any, **keywords: Any) -> bool:
                if arguments:
                    files.handle(files.reads.on_probe, arguments[:1], settle=False)
                return function(*arguments, **keywords)

            return check

        for name in names:
            replace(owner, name, watched(getattr(owner, name)))

    def _watch_links(self) -> None:
        """`realpath` and `resolve` come here. What is then read goes by the name of the link's target."""
        files, original = self._files, os.readlink

        def readlink(path: Any, *, dir_fd: int | None = None) -> Any:
            target = original(path, dir_fd=dir_fd)
            if dir_fd is None:
                files.handle(files.reads.on_link, (path,), settle=False)
            return target

        replace(os, "readlink", readlink)
        os.supports_dir_fd.update([os.readlink] if original in os.supports_dir_fd else [])

    def _watch_variables(self) -> None:
        environ: Any = type(os.environ)
        get, put = environ.__getitem__, environ.__setitem__

        def getitem(variables: Any, key: Any) -> Any:
            try:
                value = get(variables, key)
            except KeyError:
                if caller() == USER:
                    self._files.reads.statement.unset_variables.add(_variable_name(key))
                raise
            self._files.reads.statement.variables.add(_variable_name(key))
            return value

        def setitem(variables: Any, key: Any, value: Any) -> None:
            with contextlib.suppress(KeyError):
                # `load_dotenv(override=True)` sets again what the kernel started with.
                if get(variables, key) == value and caller() == "dotenv":
                    return
            put(variables, key, value)
            self._files.reads.statement.assigned_variables.add(_variable_name(key))

        replace(environ, "__getitem__", getitem)
        replace(environ, "__setitem__", setitem)

    def _on_worker(self, *_: object) -> None:
        self._files.handle(self._files.on_worker, ())

    def _on_scan(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self._on_read(arguments, keywords, lazy=True)

    def _on_read(self, arguments: tuple[Any, ...], keywords: dict[str, Any], *, lazy: bool = False) -> None:
        filesystem = keywords.get("filesystem")
        if filesystem is not None and type(filesystem).__name__ != "LocalFileSystem":
            self._files.reads.statement.doubt_source(NETWORK)
        elif keywords.get("mode", "r") not in ("w", "w+", "wb") and "w" not in _texts(arguments[1:3]):
            self._read(_paths_among(arguments, keywords), lazy=lazy)

    def _read(self, paths: list[str], *, lazy: bool = True) -> None:
        for path in paths:
            path = path.removeprefix("file://")
            if _is_remote(path):
                self._files.reads.statement.doubt_source(NETWORK)
            else:
                self._files.reads.on_source(path)
                if lazy:
                    self._files.reads.statement.lazy.add(os.path.expanduser(path))

    def _on_write(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        self._files.on_native_writes(_paths_among(arguments, keywords))

    def _on_hdf5(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        mode = arguments[2] if len(arguments) > 2 else keywords.get("mode")
        if mode in (None, "r", "r+", "a"):
            self._read(_paths_among(arguments, keywords))
        if mode not in (None, "r"):
            self._on_write(arguments, keywords)

    def _on_duckdb_sql(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        given = [*arguments, *keywords.values()]
        texts = [value for value in given if type(value) is str]
        parameters = _texts([value for value in given if type(value) is not str], depth=3)
        self.on_sql(texts[0] if texts else "", parameters)

    def _on_duckdb_clause(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        for text in _texts([*arguments, *keywords.values()]):
            if "from" in text.lower():
                self.on_sql(f"select {text}", [])

    def _on_table_function(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        name, *parameters = _texts([*arguments, *keywords.values()], depth=3) or [""]
        self.on_sql(f"from {name}(?)", parameters)

    def _on_connect(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        for name in _texts([*arguments[:1], keywords.get("database")]):
            self._on_database(name)

    def _on_database(self, name: str) -> None:
        if _is_remote(name):
            self._files.reads.statement.doubt_source(NETWORK)
        else:
            self._files.on_database(name)

    def _on_connected(self, connection: Any) -> None:
        self._files.databases.add_duckdb_connection(connection)
        if self._files.reads.statement.databases:
            self._files.handle(self._read_views, (connection,))

    def _read_views(self, connection: Any) -> None:
        """A view that is stored in the database may draw on other files."""
        with connection.cursor() as cursor:
            for (text,) in cursor.execute("select sql from duckdb_views() where not internal").fetchall():
                self._read(SqlFiles(text, []).read)


def _functions(module: Any, names: str) -> Iterator[tuple[Any, str]]:
    for name in names.split():
        class_name, _, name = name.rpartition(".")
        owner = getattr(module, class_name, None) if class_name else module
        prefixed = [other for other in vars(owner) if other.startswith(name[:-1])] if owner and "*" in name else [name]
        yield from ((owner, other) for other in prefixed if owner and other not in _NO_FILES)


def _paths_among(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> list[str]:
    """The first argument that can be one: it may come after `self`, or after a table."""
    named = [value for key, value in keywords.items() if key.startswith(_PATH_KEYWORDS) and key != "names"]
    return next(filter(None, (_texts([value]) for value in (*arguments[:2], *named))), [])


def _texts(values: Any, depth: int = 2) -> list[str]:
    texts = []
    for value in values:
        if isinstance(value, (str, os.PathLike)):
            texts.append(as_text(value) or "")
        elif type(value) in (list, tuple, dict) and depth > 1 and len(value) <= 100_000:
            texts += _texts(value.values() if type(value) is dict else value, depth - 1)
    return texts


def _is_remote(name: str) -> bool:
    """An address, or what DuckDB takes for a database server."""
    server = name.startswith(("md:", "postgres:", "mysql:")) or "dbname=" in name or "host=" in name
    return "://" in name or (server and not os.path.exists(name))


def _variable_name(key: str | bytes) -> str:
    return os.fsdecode(key).upper() if os.name == "nt" else os.fsdecode(key)
