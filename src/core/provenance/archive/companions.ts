// Some data sets are several files, of which code names only one.

interface Format {
  suffix: RegExp;
  /** `%` stands for the path without its suffix, and `@` for all of it. */
  companions: string[];
  /** Those that change what is read when they appear. */
  awaited: string[];
}

const FORMATS: Format[] = [
  { suffix: /\.shp$/, companions: ["%.dbf", "%.shx"], awaited: ["%.prj", "%.cpg"] },
  { suffix: /\.SHP$/, companions: ["%.DBF", "%.SHX"], awaited: ["%.PRJ", "%.CPG"] },
  { suffix: /\.tab$/, companions: ["%.dat", "%.map", "%.id"], awaited: [] },
  { suffix: /\.(tiff?|jp2|vrt|asc)$/i, companions: ["%.tfw", "%.j2w", "%.prj", "@.ovr"], awaited: ["@.aux.xml"] },
  { suffix: /\.(bil|bip|bsq|img|flt|envi)$/i, companions: ["%.hdr", "@.hdr", "%.prj", "@.aux.xml"], awaited: [] },
  { suffix: /\.hdr$/i, companions: ["%.img", "%.bil", "%.bip", "%.bsq", "%.dat", "%.raw"], awaited: [] },
  { suffix: /\.grd$/i, companions: ["%.gri"], awaited: [] },
  { suffix: /\.(sqlite3?|db3?|gpkg|mbtiles)$/i, companions: [], awaited: ["@-wal"] },
  { suffix: /\.(duckdb|ddb|db)$/i, companions: [], awaited: ["@.wal"] },
];

/** The files that may be read with this one. The absence of an `awaited` one is worth recording. */
export function companionsOf(label: string): { path: string; awaited: boolean }[] {
  return FORMATS.filter(({ suffix }) => suffix.test(label)).flatMap(({ suffix, companions, awaited }) =>
    [...companions, ...awaited].map((form) => ({
      path: (form.startsWith("%") ? label.replace(suffix, "") : label) + form.slice(1),
      awaited: awaited.includes(form),
    })),
  );
}

/** The database whose write-ahead log has this label. An empty log is as good as none. */
export function databaseOfLog(label: string): string | undefined {
  return /^(.+)[-.]wal$/.exec(label)?.[1];
}

/** What an open database keeps beside its file, and that holds none of its data. */
export function isDatabaseLitter({ path, bytes }: { path: string; bytes: number }): boolean {
  return /\.\w+-(shm|journal)$/.test(path) || (bytes === 0 && databaseOfLog(path) !== undefined);
}
