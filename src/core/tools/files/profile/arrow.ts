import { CompressionType, setCompressionCodec, tableFromIPC, Type, type DataType } from "@uwdata/flechette";
import { decompress as fromZstd } from "fzstd";
import { decompress as fromLz4 } from "lz4js";
import { counted } from "../../../../base/text";
import { columnLines } from "./columns";

const TYPE_NAMES = new Map<number, string>(Object.entries(Type).map(([name, id]) => [id, name.toLowerCase()]));

// Nothing is ever written, so nothing is encoded.
setCompressionCodec(CompressionType.LZ4_FRAME, { decode: (bytes) => fromLz4(bytes), encode: (bytes) => bytes });
setCompressionCodec(CompressionType.ZSTD, { decode: (bytes) => fromZstd(bytes), encode: (bytes) => bytes });

export function profileArrow(bytes: Buffer): string[] {
  const table = tableFromIPC(new Uint8Array(bytes));
  return [
    `An Arrow or Feather file of ${counted(table.numRows, "row")} in ${counted(table.numCols, "column")}.`,
    ...columnLines(table.schema.fields, ({ name, type }, index) => {
      const { nullCount } = table.getChildAt(index);
      return [name, typeOf(type) + (nullCount > 0 ? `; ${nullCount.toLocaleString("en-US")} missing` : "")];
    }),
  ];
}

function typeOf({ typeId }: DataType): string {
  return TYPE_NAMES.get(typeId)?.replace(/^(large)?utf8(view)?$/, "string") ?? "unknown";
}
