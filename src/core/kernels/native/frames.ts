import { z } from "zod";

export const MAX_FRAME_BYTES = 256 * 1024 * 1024 + 1024;
const NOISE_BYTES = 2_000;
const OPENING = Buffer.from('{"jsonrpc"');

const frameSchema = z.object({
  id: z.int().optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

export type Frame = z.infer<typeof frameSchema>;

export type Line =
  | { type: "frame"; frame: Frame }
  /** Not the kernel's: a login banner, a launcher's progress. Only its start is kept. */
  | { type: "noise"; text: string }
  | { type: "broken"; problem: string };

/** Cuts a byte stream into lines, with the same result wherever the chunks end. */
export class FrameReader {
  #pieces: Buffer[] = [];
  #size = 0;
  /** The rest of this line is dropped. */
  #skipping = false;

  constructor(private readonly maxFrameBytes = MAX_FRAME_BYTES) {}

  read(chunk: Buffer): Line[] {
    const lines: Line[] = [];
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(0x0a, start);
      const end = newline < 0 ? chunk.length : newline;
      if (!this.#skipping) this.#add(chunk.subarray(start, end), newline >= 0, lines);
      if (newline >= 0) this.#skipping = false;
      start = end + 1;
    }
    return lines;
  }

  #add(piece: Buffer, complete: boolean, lines: Line[]): void {
    this.#pieces.push(piece);
    this.#size += piece.length;
    const isFrame = this.#start(OPENING.length).equals(OPENING);
    const overlong = this.#size > (isFrame ? this.maxFrameBytes : NOISE_BYTES);
    if (!complete && !overlong) return;

    if (!isFrame) lines.push({ type: "noise", text: this.#start(NOISE_BYTES).toString() });
    else if (overlong) lines.push({ type: "broken", problem: `a message over ${this.maxFrameBytes >> 20} MB` });
    else lines.push(parse(this.#start(this.#size).toString()));
    this.#pieces = [];
    this.#size = 0;
    this.#skipping = true;
  }

  #start(bytes: number): Buffer {
    const [first] = this.#pieces;
    if (first && first.length >= bytes) return first.subarray(0, bytes);
    return Buffer.concat(this.#pieces, Math.min(bytes, this.#size));
  }
}

function parse(text: string): Line {
  try {
    return {
      type: "frame",
      frame: frameSchema.parse(JSON.parse(text, text.includes("\\ud") ? wellFormed : undefined)),
    };
  } catch {
    return { type: "broken", problem: `a malformed message: ${text.slice(0, 200)}` };
  }
}

/** Python's strings can hold lone surrogates, which SQLite and model providers refuse. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

/** `method` and `id` come first, where the supervisor looks for them. */
export function encodeFrame(frame: Frame & { during?: number }): string {
  return `${JSON.stringify({ jsonrpc: "2.0", method: frame.method, id: frame.id, ...frame })}\n`;
}
