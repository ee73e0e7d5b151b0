import { z } from "zod";
import { UNDECODED } from "../../../base/encoding";
import { counted, formatBytes, showName, truncate } from "../../../base/text";
import { defineTool, type Tool, type ToolResult } from "../tool";
import { encodingArgument, GIVE_ENCODING, pathArgument } from "./arguments";
import { binaryFormat, dimensionsOf, imageType } from "./binary";
import { Confinement, type FileScope } from "./confinement";
import { profileOf, type Profile } from "./data-profile";
import { renderNotebook } from "./notebook";
import { splitLines, withFile, type OpenFile } from "./open-file";
import { withExplainedErrors } from "./system-errors";

const MAX_CHARS = 20_000;
const MAX_LINE_CHARS = 2000;
const MAX_COUNTED_BYTES = 16_000_000;
const MAX_SCANNED_CHARS = 500_000_000;
const MAX_NOTEBOOK_BYTES = 20_000_000;
/** 5 MB in base64, which is the lowest limit among the providers. */
const MAX_IMAGE_BYTES = 3_750_000;
const MAX_IMAGE_SIDE = 8000;

interface Range {
  offset: number;
  limit: number;
}

export function readFileTool(scope: FileScope): Tool {
  return defineTool({
    name: "read_file",
    description:
      "Shows numbered lines of a text file as they are, with its size, encoding and line endings. Shows a notebook " +
      "as cells and an image as an image. For CSV, TSV, Excel, Parquet, Feather and SQLite files it gives a profile: " +
      "sheets or tables, separator, header row, types and missing values. Use it before you load a data file in a cell.",
    effect: "read",
    arguments: {
      path: pathArgument.describe("Relative to the workspace."),
      offset: z.int().min(0).max(1e9).default(1).describe("The first line to show, from 1."),
      limit: z.int().min(1).max(1e9).default(200).describe("How many lines to show."),
      raw: z.boolean().default(false).describe("Show a notebook's JSON, as edit_file sees it."),
      encoding: encodingArgument,
    },
    prepare: ({ path, offset, limit, raw, encoding }) => ({
      run: (signal) =>
        withExplainedErrors(path, async () => {
          const place = await (await Confinement.of(scope)).resolve(path, "read");
          const asNotebook = !raw && /\.ipynb$/i.test(path);
          const range = { offset: Math.max(1, offset), limit };
          const { facts, body, images } = await withFile(place, encoding, (file) =>
            view(file, range, { asNotebook, profile: () => profileOf(file, place, encoding) }, signal),
          );
          const detail = `${showName(place.shown)}: ${facts.join(", ")}`;
          return { text: [detail, ...body].join("\n"), detail, ...(images && { images }) };
        }),
    }),
  });
}

interface View {
  facts: string[];
  body: string[];
  images?: ToolResult["images"];
}

interface Reading {
  asNotebook: boolean;
  profile: () => Promise<Profile>;
}

async function view(
  file: OpenFile,
  range: Range,
  { asNotebook, profile }: Reading,
  signal: AbortSignal,
): Promise<View> {
  const facts = [formatBytes(file.size)];
  const mimeType = imageType(file.head);
  if (mimeType !== undefined) return viewImage(file, mimeType);
  const known = binaryFormat(file.head);
  if (known !== undefined || file.headText === null) {
    const found = await profile();
    if ("text" in found && found.text) return { facts, body: [found.text] };
    const what =
      known === undefined ? `It starts with the bytes ${file.head.toString("hex", 0, 16)}` : `It is ${known}`;
    const orElse = known === undefined ? ", or set encoding if it is UTF-16 text" : "";
    return {
      facts: [...facts, "binary"],
      body: [
        `${what}. ${"problem" in found ? `${found.problem} ` : ""}Load it in a cell to see what it holds${orElse}.`,
      ],
    };
  }
  if (asNotebook) {
    const notebook = file.size <= MAX_NOTEBOOK_BYTES ? renderNotebook(file.codec.decode(await file.bytes())) : null;
    if (notebook) {
      const body = await viewLines([notebook.text], range, true);
      return { facts: [...facts, `a notebook of ${counted(notebook.cells, "cell")}`], body };
    }
    facts.push(file.size <= MAX_NOTEBOOK_BYTES ? "not a valid notebook" : "too large to show as cells");
  }
  const body = await viewLines(file.text(signal), range, file.size <= MAX_COUNTED_BYTES);
  if (file.isMisread || body.some((line) => line.includes(UNDECODED))) {
    body.push(
      `[${UNDECODED} is in the file, or stands for bytes that are not valid ${file.codec.name}. ${GIVE_ENCODING}]`,
    );
  }
  const found = range.offset === 1 && (await profile());
  if (found && "text" in found && found.text) body.push("", `Profile: ${found.text}`);
  return { facts: [...facts, ...describeText(file, file.headText)], body };
}

async function viewImage(file: OpenFile, mimeType: string): Promise<View> {
  const facts = [formatBytes(file.size), mimeType];
  const tooLarge = ["It is too large to show. Display a reduced copy from a cell."];
  if (file.size > MAX_IMAGE_BYTES) return { facts, body: tooLarge };
  const bytes = await file.bytes();
  const size = await dimensionsOf(bytes);
  if (size === null) return { facts, body: ["It is damaged or incomplete, and cannot be shown."] };
  facts.push(`${size.join(" x ")} pixels`);
  if (Math.max(...size) > MAX_IMAGE_SIDE) return { facts, body: tooLarge };
  return { facts, body: [], images: [{ mimeType, data: bytes.toString("base64") }] };
}

function describeText({ head, size, codec, isMisread }: OpenFile, text: string): string[] {
  const partial = size > head.length;
  const endings = Object.entries({ CRLF: /\r\n/, LF: /(?<!\r)\n/, CR: partial ? /\r[^\n]/ : /\r(?!\n)/ })
    .filter(([, pattern]) => pattern.test(text))
    .map(([name]) => name);
  const encoding = `${isMisread ? "not valid " : ""}${codec.name}${codec.hasByteOrderMark ? " with a byte order mark" : ""}`;
  return [
    partial ? `${encoding} in its first ${formatBytes(head.length)}` : encoding,
    ...(endings.length > 0 ? [`${endings.join(" and ")} line endings`] : []),
  ];
}

async function viewLines(
  chunks: AsyncIterable<string> | string[],
  { offset, limit }: Range,
  countAll: boolean,
): Promise<string[]> {
  const shown: string[] = [];
  let [total, chars, full] = [0, 0, false];
  const scan = { chars: 0 };
  for await (const lines of splitLines(capped(chunks, scan), MAX_LINE_CHARS)) {
    for (const { text, length } of lines) {
      total += 1;
      full ||= shown.length >= limit || chars >= MAX_CHARS;
      if (total < offset || full) continue;
      const line = `${total}| ${showControls(truncate(text, MAX_LINE_CHARS, length))}`;
      shown.push(line);
      chars += line.length + 1;
    }
    if (full && !countAll) break;
  }
  if (scan.chars > MAX_SCANNED_CHARS) return [...shown, "[read_file goes no further into a file. Use a cell.]"];
  if (shown.length === 0) return [total === 0 ? "[The file is empty.]" : `[The file ends at line ${total}.]`];
  const next = offset + shown.length;
  if (full)
    shown.push(`[Lines ${offset} to ${next - 1}${countAll ? ` of ${total}` : ""}. Continue with offset ${next}.]`);
  return shown;
}

async function* capped(chunks: AsyncIterable<string> | string[], scan: { chars: number }): AsyncGenerator<string> {
  for await (const chunk of chunks) {
    scan.chars += chunk.length;
    if (scan.chars > MAX_SCANNED_CHARS) return;
    yield chunk;
  }
}

/** Characters that change how a file parses, and that nobody could see. Tabs stay. */
function showControls(line: string): string {
  return line.replace(
    /(?!\t)[\p{Cc}\u00a0\u202f\u200b\u2028\u2029\ufeff]/gu,
    (character) => `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}
