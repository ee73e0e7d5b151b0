import { convert } from "html-to-text";
import { Codec } from "../../../base/codec";
import { looksBinary } from "../../../base/encoding";
import { AssayError } from "../../../base/errors";
import { binaryFormat } from "../files/binary";
import type { Download } from "./download";

/** HTML loses its markup and keeps its links and tables. Other text stays as it is. */
export function pageText(page: Download): string {
  const text = decodePage(page);
  const isHtml = page.contentType ? /html/i.test(page.contentType) : /^\s*<(!doctype html|html)/i.test(text);
  if (!isHtml) return text;
  const pathRewrite = (path: string): string =>
    path.startsWith("#") ? path : (URL.parse(path, page.url.href)?.href ?? path);
  return convert(text, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      ...["img", "svg", "nav", "template", "noscript"].map((selector) => ({ selector, format: "skip" })),
      ...[1, 2, 3, 4, 5, 6].map((level) => ({ selector: `h${level}`, options: { uppercase: false } })),
      { selector: "a", options: { hideLinkHrefIfSameAsText: true, pathRewrite } },
      // The library's own table layout allocates whatever `colspan` asks for.
      { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " | " } })),
    ],
  });
}

function decodePage({ url, bytes, contentType }: Download): string {
  const known = binaryFormat(bytes);
  const meta = /<meta[^>]*charset[^>]*/i.exec(bytes.toString("latin1", 0, 1024))?.[0] ?? "";
  const text = (codecNamedIn(contentType, bytes) ?? codecNamedIn(meta, bytes) ?? new Codec(bytes)).decode(bytes);
  if (known === undefined && !looksBinary(text)) return text;
  throw new AssayError("tool.web", `${url.href} is ${known ?? "not text"}.`, { remedy: "Download it in a cell." });
}

/** As browsers read the label: to them, ISO-8859-1 means Windows-1252. */
function codecNamedIn(header: string, bytes: Buffer): Codec | undefined {
  try {
    return new Codec(bytes, new TextDecoder(/charset=["']?([\w-]+)/i.exec(header)?.[1] ?? "none").encoding);
  } catch {
    return undefined;
  }
}
