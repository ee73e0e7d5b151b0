// Ways in which a number may or may not get from a file into a result.
//
// A case is its cells. `IN` names a table whose one value is `k`, and `OTHER` a table that never changes. The last cell is
// an expression, which is saved. Plain Python decides whether the result depends on `IN`.

export const PRELUDE = `
import csv, functools, importlib.util, io, itertools, os, sqlite3, sys
import duckdb, numpy as np, pandas as pd, polars as pl, statsmodels.formula.api as smf
def number(path):
    with open(path) as file: return int(file.read().split()[1])
def save(name, value):
    with open(name, 'w') as file: file.write(repr(value))
`;

export const MODULES = {
  "loaders.py": `import functools
@functools.lru_cache
def load(path): return [open(path).read()]
def first(path): return load(path)
`,
  "lazy.py": `import functools
class Survey:
    def __init__(self, path): self.path = path
    @functools.cached_property
    def text(self): return open(self.path).read()
`,
  "script.py":
    "import sys\nrows = [open(sys.argv[1]).read()]\ndef add(row): rows.append(row)\ndef all_rows(): return rows\n",
  "config.py": "SET = {'n': 0}\ndef get(): return SET\ndef n(): return SET['n']\ndef fresh(): return {'n': 0}\n",
  "reader.py": "TEXT = open(PATH).read()\n",
  "plain.py": "answer = 42\n",
};

const POINTS = "d = pd.DataFrame({'x': [1., 2, 3, 5], 'y': [1., 3, 2, 7]})";
const LOADER = "@functools.lru_cache\ndef load(path): return [number(path)]";
const DUCK = "con = duckdb.connect()";
const LITE = "con = sqlite3.connect(':memory:')";
const DUCK_TABLES = `${DUCK}\ncon.execute(f"create table t as from '{IN}'")\ncon.execute(f"create table u as from '{OTHER}'")`;
const LITE_TABLES = `${LITE}\npd.read_csv(IN).to_sql('t', con)\npd.read_csv(OTHER).to_sql('u', con)\ncon.commit()`;

export const CASES: Record<string, string[]> = {
  "a method that is handed on": ["rows = []", "list(map(rows.append, [k]))", "rows"],
  "a buffer behind a logging handler": [
    "import logging\ntext = io.StringIO()\nlog = logging.getLogger('a')\nlog.handlers.clear()\nlog.addHandler(logging.StreamHandler(text))",
    "logging.getLogger('a').warning(k)",
    "text.getvalue()",
  ],
  "a list behind a logging handler": [
    "import logging\nrows = []\nclass Keep(logging.Handler):\n    def emit(self, record): rows.append(record.msg)",
    "logging.getLogger('b').handlers.clear()\nlogging.getLogger('b').addHandler(Keep())",
    "logging.getLogger('b').warning(k)",
    "rows",
  ],
  "a buffer that nothing logs to": ["text = io.StringIO()", "logging.getLogger('b').warning(k)", "text.getvalue()"],
  "a method that pandas calls": ["rows = []", "pd.Series([k]).apply(rows.append)", "rows"],
  "a method that only looks": ["names = {1: 'a'}", "pd.Series([k]).map(names.get)", "names"],
  "a method called through its class": ["d = {}", "dict.update(d, a=k)", "d"],
  "an output given by position": ["a = np.ones(2)", "np.add(a, k, a)", "a"],
  "an array that is only added to another": ["a = np.ones(2)", "b = np.add(a, k)", "a"],
  "copy=False": ["a = np.array([np.nan])", "np.nan_to_num(a, copy=False, nan=k)", "a"],
  isetitem: [POINTS, "d.isetitem(0, [k] * 4)", "d"],
  "an object in a table": ["d = pd.DataFrame({'s': [set()]})", "d['s'][0].add(k)", "d"],
  "a list in a copied table": ["rows = []\nd = pd.DataFrame({'s': [rows]})", "rows.append(k)", "d"],
  "a shallow copy": ["a = [[]]\nb = a.copy()", "b[0].append(k)", "a"],
  "names that once were aliases": ["a = b = [[]]", "a = [[]]\nb = [[]]", "a.append(k)", "b"],
  "a class attribute": ["class C: n = 0\nc = C()", "C.n = k", "c.n"],
  "the main module": ["n = k", "getattr(sys.modules[__name__], 'n')"],
  "a generator that is read later": ["n = 0\ng = (x * n for x in [1, 2])", "n = k", "list(g)"],
  "a map that is read later": ["n = 0\ng = map(lambda x: x * n, [1, 2])", "n = k", "list(g)"],
  "a partial": ["rows = []\nadd = functools.partial(rows.append)", "add(k)", "rows"],
  "a function in a dict": ["n = 0\ndef f(): return n\nsteps = {}\nsteps['f'] = f", "n = k", "steps['f']()"],
  "a function that an alias was given": [
    "n = 0\nsteps = []\nsame = steps\nsteps.append(lambda: n)",
    "n = k",
    "same[0]()",
  ],
  "a formula": [POINTS, "n = k", "smf.wls('y ~ I(x ** n)', d).fit().params"],
  "a formula in a parameter": [
    POINTS,
    "n = k\ndef fit(text): return smf.ols(text, d).fit()",
    "fit('y ~ I(x ** n)').params",
  ],
  "a query in a dict": [POINTS, "n = k\nfilters = {'big': 'x > @n'}", "d.query(filters['big'])"],
  "a query whose column is named as a variable": [POINTS, "x = k", "d.query('x > 1')"],
  "SQL that is put together": ["frame = pd.DataFrame({'a': [k]})", "duckdb.sql('from ' + 'emarf'[::-1]).fetchall()"],
  "a file in a clause of a relation": ["duckdb.sql('select 2 as b').filter(f\"b in (from '{IN}')\").fetchall()"],
  "a variable in a clause of a relation": [
    "frame = pd.DataFrame({'a': [k]})",
    "duckdb.sql('select 2 as b').filter('b in (from frame)').fetchall()",
  ],
  "a file of a table function": ["duckdb.table_function('read_csv', [IN]).fetchall()"],
  "a view of a variable": [
    `${DUCK}\nframe = pd.DataFrame({'a': [0]})\ncon.execute('create view v as from frame')`,
    "frame = pd.DataFrame({'a': [k]})",
    "con.sql('from v').fetchall()",
  ],
  "an option that is set beside a seed": [
    "def prepare(n):\n    np.random.seed(1)\n    np.set_printoptions(precision=n)",
    "prepare(k)\ntext = str(np.array([1 / 3]))\nnp.set_printoptions(precision=8)",
    "text",
  ],

  "a default argument": ["def f(x, seen=[]):\n    seen.append(x)\n    return seen", "f(k)", "f(0)"],
  "an attribute of a function": ["def f(): return f.n", "f.n = k", "f()"],
  "a decorator's memory": [
    "def memo(f):\n    seen = {}\n    return lambda p: seen[p] if p in seen else seen.setdefault(p, f(p))\n@memo\ndef get(p): return number(p)",
    "get(IN)",
    "get(IN)",
  ],
  "a property that loads once": [
    "class S:\n    kept = None\n    @property\n    def n(self):\n        if self.kept is None: self.kept = number(IN)\n        return self.kept\ns = S()",
    "repr(s.n)",
    "s.n",
  ],
  "an operator that changes its object": [
    "class L(list):\n    def __lshift__(self, x): self.append(x)\nrows = L()",
    "rows << k",
    "rows",
  ],
  "an item that is stored by the user's code": [
    "log = []\nclass D(dict):\n    def __setitem__(self, key, x): log.append(x)\nd = D()",
    "d['a'] = [k]",
    "log",
  ],
  "a missing key": ["import collections\nd = {'a': collections.defaultdict(int)}", "d['a'][k]", "d"],
  "an iterator in a list": ["its = [iter(range(9))]", "[x for x in itertools.islice(its[0], k)]", "next(its[0])"],
  "a generator of NumPy in a dict": ["r = {'a': np.random.default_rng(0)}", "r['a'].random(k)", "r['a'].random()"],
  "a generator that pandas draws from": [
    POINTS,
    "r = np.random.default_rng(0)",
    "d.sample(k, random_state=r)",
    "r.random()",
  ],
  "a generator that a distribution keeps": [
    "import scipy.stats\nr = np.random.default_rng(0)\nn = scipy.stats.norm()\nn.random_state = r",
    "n.rvs(k)",
    "r.random()",
  ],
  "a step of a pipeline": [
    `${POINTS}\nfrom sklearn import pipeline, preprocessing\nstep = preprocessing.StandardScaler()\nwhole = pipeline.make_pipeline(step)`,
    "whole.fit(d * k)",
    "step.mean_",
  ],
  "an estimator that does not copy": [
    "from sklearn import preprocessing\na = np.array([[1.], [3]])\ns = preprocessing.StandardScaler(copy=False).fit(a * k)",
    "s.transform(a)",
    "a",
  ],
  "a row of an array": ["a = np.zeros((2, 2))", "for row in a: row += k", "a"],
  "a row in a comprehension": ["a = np.zeros((2, 2))", "[row.fill(k) for row in a]", "a"],
  "a part of a split": ["a = np.zeros(4)\nleft, right = np.split(a, 2)", "left[:] = k", "a"],
  "a reshaped array": ["a = np.zeros(4)\nb = np.reshape(a, (2, 2)).T", "a[0] = k", "b"],
  "an array under a table": ["a = np.zeros((2, 2))\nd = pd.DataFrame(a, copy=False)", "a[0] = k", "d"],
  "a table under an array": [`${POINTS}\na = d['x'].values`, "d.loc[0, 'x'] = k", "a"],
  "a view of a dict": ["d = {}\nkeys = d.keys()", "d[k] = 1", "list(keys)"],
  "a sum of lists": ["inner = []\nboth = [inner] + [[]]", "inner.append(k)", "both"],
  "tables that are changed in a loop": [`${POINTS}\ne = d.copy()`, "for t in (d, e): t['n'] = k", "e"],
  "a table in a dict": [`${POINTS}\ntables = dict(a=d)`, "tables['a'].loc[0, 'x'] = k", "d"],
  "columns that are renamed": [POINTS, "d.columns = [k, 'y']", "d"],
  "a name of an index": [POINTS, "d.index.name = k", "d"],
  "a column that is popped": ["d = pd.DataFrame({2: [1], 3: [4]})", "d.pop(k)", "d"],
  "a polars table": ["p = pl.DataFrame({'a': [1]})", "p.hstack([pl.Series('b', [k])], in_place=True)", "p.rows()"],
  "a lazy function of polars": [
    "n = 0\np = pl.LazyFrame({'a': [1]}).select(pl.col('a').map_batches(lambda s: s * n, pl.Int64))",
    "n = k",
    "p.collect().rows()",
  ],
  "an expression of polars": [
    "n = 0\ne = pl.col('a').map_batches(lambda s: s * n, pl.Int64)",
    "n = k",
    "pl.DataFrame({'a': [1]}).select(e).rows()",
  ],
  "a vectorised function": ["n = 0\nf = np.vectorize(lambda x: x * n)", "n = k", "f([1])"],
  "a function that a library's object keeps": [
    "from sklearn import preprocessing\nn = 0\ndef g(x): return x * n\ns = preprocessing.FunctionTransformer(g)",
    "n = k",
    "s.transform(np.ones(1))",
  ],
  "a method that is added to pandas": [
    `${POINTS}\nn = 0\npd.DataFrame.scaled = lambda t: t * n`,
    "n = k",
    "d.scaled()",
  ],
  "an accessor": [
    `${POINTS}\nn = 0\n@pd.api.extensions.register_dataframe_accessor('lab')\nclass Lab:\n    def __init__(self, t): self.n = n`,
    "n = k",
    "d.copy().lab.n",
  ],
  "a function that is registered with another": [
    "@functools.singledispatch\ndef f(x): return 0\nn = 0\n@f.register\ndef _(x: int): return n",
    "n = k",
    "f(1)",
  ],
  "a function that a decorator lists": [
    "steps = []\nn = 0\ndef step(f):\n    steps.append(f)\n    return f\n@step\ndef g(): return n",
    "n = k",
    "[f() for f in steps]",
  ],
  "a branch that is not taken": ["n = 0", "if k > 2: n = 1", "n"],
  "a branch that assigns what was there": ["n = 1", "if k == 2: n = 1\nelse: n = 5", "n"],
  "a loop that ends early": ["for n in range(9):\n    if n == k: break", "n"],
  "a variable that a walrus sets": ["n = 0", "[n := x for x in range(k)]", "n"],
  "a process variable that is removed": [
    "os.environ['LAB'] = '1'",
    "if k > 2: del os.environ['LAB']",
    "os.getenv('LAB')",
  ],
  "a process variable that a branch sets": [
    "os.environ['LAB2'] = '1'",
    "if k > 2: os.environ['LAB2'] = '2'",
    "os.getenv('LAB2')",
  ],
  "a file that is copied": ["import shutil", "shutil.copy(IN, 'copy.txt')", "number('copy.txt')"],
  "a file that is still open for writing": [
    "out = open('open.txt', 'w')",
    "print(k, file=out, flush=True)",
    "open('open.txt').read()",
  ],
  "an array on disk": [
    "m = np.memmap('m.bin', mode='w+', shape=1)",
    "m[0] = k\nm.flush()",
    "np.fromfile('m.bin', 'u1')",
  ],
  "a file by its folder's descriptor": [
    "fd = os.open('.', os.O_RDONLY)",
    "os.read(os.open(IN, os.O_RDONLY, dir_fd=fd), 9)",
  ],
  "a file in a pool of threads": [
    "from concurrent.futures import ThreadPoolExecutor\nwith ThreadPoolExecutor() as pool: rows = list(pool.map(number, [IN]))",
    "rows",
  ],
  "a future that is asked later": [
    "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor()\nf = pool.submit(number, IN)",
    "n = f.result()\npool.shutdown()",
    "n",
  ],
  "a line that linecache kept": [
    "import linecache\nlinecache.checkcache(IN)\nlinecache.clearcache()\nlinecache.getline(IN, 1)",
    "linecache.getline(IN, 2)",
  ],
  "a cached call": [LOADER, "load(IN)", "load(IN)"],
  "a cached call among others": [LOADER, "a = load(IN)\nb = load(OTHER)\na.append(1)", "load(OTHER), b"],
  "a cached result that is changed": [LOADER, "a = load(OTHER)", "a.append(k)", "load(OTHER)"],
  "a cached result that is changed at once": [LOADER, "load(OTHER).append(k)", "load(OTHER)"],
  "a cache that a loop fills": [LOADER, "for path in [IN, OTHER]: load(path)", "load(IN)"],
  "a cache that a function reads": [LOADER, "load(IN)\ndef total(): return load(IN)", "total()"],
  "a cached call in a module": ["import loaders", "loaders.load(IN)", "loaders.first(IN)"],
  "a cache that was cleared": [LOADER, "for path in [IN, OTHER]: load(path)", "load.cache_clear()", "load(OTHER)"],
  "a cache that is handed on": [LOADER, "load(IN)", "list(map(load, [IN]))"],
  "a result of a loop's cached call that is changed": [
    LOADER,
    "rows = [load(p) for p in [OTHER]]",
    "load(OTHER).append(k)",
    "rows",
  ],
  "a module's cached result that is changed": [
    "import loaders",
    "a = loaders.first(OTHER)",
    "a.append(k)",
    "loaders.load(OTHER)",
  ],
  "a module's dict under another name": ["import config", "own = config.get()", "own['n'] = k", "config.n()"],
  "a module's result that is its own": ["import config", "own = config.fresh()", "own['n'] = k", "config.fresh()"],
  "a module that is loaded by its path": [
    "spec = importlib.util.spec_from_file_location('by_path', 'reader.py')\nm = importlib.util.module_from_spec(spec)",
    "m.PATH = IN\nspec.loader.exec_module(m)",
    "m.TEXT",
  ],
  "a cached method": ["class S:\n    @functools.cache\n    def n(self): return number(IN)\ns = S()", "s.n()", "s.n()"],
  "a cached property": [
    "class S:\n    @functools.cached_property\n    def n(self): return number(IN)\ns = S()",
    "s.n",
    "s.n",
  ],
  "a module's cached property": ["import lazy\ns = lazy.Survey(IN)", "s.text", "s.text"],

  "a table of DuckDB": [DUCK_TABLES, "con.sql('from t').fetchall()"],
  "another table of DuckDB": [DUCK_TABLES, "con.sql('from u').fetchall()"],
  "a table that was replaced": [
    DUCK_TABLES,
    "con.execute('create or replace table t as from u')",
    "con.sql('from t').df()",
  ],
  "a table that was added to": [DUCK_TABLES, "con.execute('insert into main.\"U\" from t')", "con.sql('from u').df()"],
  "a table that was renamed": [DUCK_TABLES, "con.execute('alter table t rename to w')", "con.sql('from w').df()"],
  "a table behind a view": [
    DUCK_TABLES,
    "con.execute('create view v as from u')\ncon.execute('insert into u from t')",
    "con.sql('from v').df()",
  ],
  "a table behind a relation": [
    DUCK_TABLES,
    "r = con.sql('from u')\ncon.execute('insert into u from t')",
    "con.sql('from r').df()",
  ],
  "a table behind a macro": [
    DUCK_TABLES,
    "con.execute('create macro m() as table from u')\ncon.execute('insert into u from t')",
    "con.sql('from m()').df()",
  ],
  "a table by its name": [DUCK_TABLES, "con.table('t').df()"],
  "a table through a cursor": [
    DUCK_TABLES,
    "other = con.cursor()\nother.execute('insert into u from t')",
    "con.sql('from u').df()",
  ],
  "a table that came back": [
    DUCK_TABLES,
    "con.begin()\ncon.execute('create or replace table t as from u')\ncon.rollback()",
    "con.sql('from t').df()",
  ],
  "rows that wait": [DUCK_TABLES, "con.execute('from t')", "con.fetchall()"],
  "a table of SQLite": [LITE_TABLES, "pd.read_sql('select * from t', con)"],
  "another table of SQLite": [LITE_TABLES, "pd.read_sql('select * from u', con)"],
  "a table that a parameter fills": [
    LITE_TABLES,
    "con.execute('update u set a = ?', [k])",
    "con.execute('select * from u').fetchall()",
  ],
  "a table that a trigger fills": [
    LITE_TABLES,
    "con.execute('create table w (a)')\ncon.execute('create trigger g after insert on w begin update u set a = new.a; end')",
    "con.execute('insert into w values (?)', [k])",
    "con.execute('select * from u').fetchall()",
  ],
  "a table whose name is worked out": [LITE_TABLES, "con.execute('select * from ' + chr(116)).fetchall()"],
  "a cursor that is read later": [LITE_TABLES, "rows = con.execute('select * from t')", "rows.fetchall()"],

  "a script that is run after other work": ["n = k", "%run plain.py", "answer"],
  "a variable that a script leaves alone": ["n = 1", "%run script.py {IN}", "n"],
  "a variable of a script": ["%run script.py {IN}", "rows"],
  "a function of a script": ["%run script.py {OTHER}", "add(k)", "all_rows()"],
  "an assignment that failed": ["n = 1", "n = k / 0", "n"],
  "a column that could not be made": [POINTS, "d['z'] = d['typo'] * k", "d"],
  "an assignment that failed half-way": ["n = 1", "n = d_missing[0] = k", "n"],
};
