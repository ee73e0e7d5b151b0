import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import { AssayError } from "../../../base/errors";
import { truncate } from "../../../base/text";
import { imageType } from "../files/binary";
import type { ToolResult } from "../tool";

const MAX_CHARS = 20_000;
const MAX_IMAGES = 4;
const MAX_IMAGE_CHARS = 5_000_000;

/** Throws what the tool reported as an error. */
export function succeeded(result: CallToolResult, label: string): CallToolResult {
  if (!result.isError) return result;
  throw new AssayError("mcp.tool", `${label} failed: ${truncate(result.content.map(textOf).join("\n"), MAX_CHARS)}`, {
    remedy: "Check the arguments against the tool's description.",
  });
}

/** For a cell, whole: the structured result, else the text, else the content blocks as the protocol has them. */
export function asValue({ structuredContent, content }: CallToolResult): unknown {
  return structuredContent ?? (content.every(({ type }) => type === "text") ? content.map(textOf).join("\n") : content);
}

export function asToolResult({ structuredContent, content }: CallToolResult, label: string): ToolResult {
  const images = content
    .flatMap((block) => (block.type === "image" && block.data.length <= MAX_IMAGE_CHARS ? [block.data] : []))
    .flatMap((data) => {
      // A provider refuses the whole request over an image that is not what its label says.
      const mimeType = imageType(Buffer.from(data.slice(0, 24), "base64"));
      return mimeType === undefined ? [] : [{ mimeType, data }];
    })
    .slice(0, MAX_IMAGES);
  const parts = content.map(textOf);
  if (structuredContent && !content.some(({ type }) => type === "text")) parts.push(JSON.stringify(structuredContent));
  const text = parts.join("\n") || "[The tool returned nothing.]";
  const more = text.length > MAX_CHARS ? "\n[host.mcp.call in a cell returns all of it.]" : "";
  return { text: truncate(text, MAX_CHARS) + more, detail: label, ...(images.length > 0 && { images }) };
}

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource":
      return "text" in block.resource ? block.resource.text : `[binary resource: ${block.resource.uri}]`;
    case "resource_link":
      return `[${block.name}: ${block.uri}]`;
    case "image":
    case "audio":
      return `[${block.mimeType}]`;
  }
}
