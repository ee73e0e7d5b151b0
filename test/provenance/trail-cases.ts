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
