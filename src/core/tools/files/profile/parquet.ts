import { parquetMetadataAsync, parquetSchema, type ColumnMetaData, type SchemaTree } from "hyparquet";
import { counted } from "../../../../base/text";
import { columnLines, quoted, textOf } from "./columns";

/** From the footer alone, so the file may have any size and any compression. */
export async function profileParquet(file: {
  size: number;
  bytes(start: number, end: number): Promise<Buffer>;
}): Promise<string[]> {
  const metadata = await parquetMetadataAsync({
    byteLength: file.size,
    slice: async (start, end = file.size) => new Uint8Array(await file.bytes(start, end)).buffer,
  });
  const chunks = metadata.row_groups.flatMap(({ columns }) => columns.flatMap(({ meta_data }) => meta_data ?? []));
  const byName = Map.groupBy(chunks, ({ path_in_schema }) => path_in_schema[0]);
  const { children } = parquetSchema(metadata);
  return [
    `A Parquet file of ${counted(Number(metadata.num_rows), "row")} in ${counted(children.length, "column")}.`,
    ...columnLines(children, (column) => {
      const { name } = column.element;
      return [
        name,
        [typeOf(column), ...(column.children.length > 0 ? [] : statisticsOf(byName.get(name) ?? []))].join("; "),
      ];
    }),
  ];
}

function typeOf({ element: { logical_type, converted_type, type } }: SchemaTree): string {
  return (logical_type?.type ?? converted_type ?? type ?? "struct").toLowerCase();
}

function statisticsOf(chunks: ColumnMetaData[]): string[] {
  const all = chunks.map(({ statistics = {} }) => statistics);
  const ends = all.flatMap(({ min_value, max_value }) => [min_value, max_value]).filter((end) => end !== undefined);
  const [least, greatest] = [ends.sort((a, b) => (a < b ? -1 : 1))[0], ends.at(-1)].map((end) =>
    typeof end === "string" ? quoted(end, 30) : textOf(end),
  );
  const missing = all.reduce((sum, { null_count = NaN }) => sum + Number(null_count), 0);
  return [
    ...(least && greatest ? [`${least} to ${greatest}`] : []),
    ...(missing === 0
      ? []
      : [Number.isNaN(missing) ? "missing values not counted" : `${missing.toLocaleString("en-US")} missing`]),
  ];
}
