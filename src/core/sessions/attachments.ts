import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { AssayError, messageOf } from "../../base/errors";
import { fenced } from "../../base/text";
import type { Attachment } from "../../protocol/conversation";
import type { Image } from "../../protocol/model";
import type { UserMessage } from "../agent/inbox";

const MAX_IMAGE_BYTES = 20 * 1024 * 1024;
const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8/, "image/gif"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
];

export async function composeMessage(text: string, attachments: Attachment[], workspace: string): Promise<UserMessage> {
  const pictured = attachments.filter(({ kind }) => kind === "image");
  const images = await Promise.all(pictured.map(({ label, path }) => loadImage(path ?? label, label, workspace)));
  const content = [text, ...attachments.flatMap(describe)].join("\n\n");
  return {
    message: { role: "user", content, ...(images.length > 0 && { images }) },
    text,
    attachments: attachments.map(({ label }) => label),
  };
}

function describe({ kind, label, detail, text }: Attachment): string[] {
  if (kind === "image") return [];
  const head = `[Attached ${kind}: ${label}${detail ? ` (${detail})` : ""}]`;
  return [text === undefined ? head : `${head}\n${fenced(text)}`];
}

async function loadImage(source: string, label: string, workspace: string): Promise<Image> {
  try {
    const bytes = await bytesOf(source, workspace);
    const start = bytes.toString("latin1", 0, 12);
    const mimeType = SIGNATURES.find(([signature]) => signature.test(start))?.[1];
    if (!mimeType) throw new Error("it is not an image");
    return { mimeType, data: bytes.toString("base64") };
  } catch (error) {
    throw new AssayError("usage.media", `${label} cannot be attached: ${messageOf(error)}.`, {
      remedy: "Give the path or data: URL of a PNG, JPEG, GIF or WebP image of at most 20 MB.",
    });
  }
}

async function bytesOf(source: string, workspace: string): Promise<Buffer> {
  const inline = source.startsWith("data:") ? Buffer.from(source.slice(source.indexOf(",") + 1), "base64") : undefined;
  const path = resolve(workspace, inline ? "" : source);
  const file = inline ? undefined : await stat(path);
  if (file && !file.isFile()) throw new Error("it is not a file");
  if ((inline?.length ?? file?.size ?? 0) > MAX_IMAGE_BYTES) throw new Error("it is too large");
  return inline ?? readFile(path);
}
