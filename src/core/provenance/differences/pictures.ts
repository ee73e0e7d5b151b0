// A module of its own, since pngjs is CommonJS and loads at first use.
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { imageSize } from "image-size";
import { PNG } from "pngjs";
import { inSlices, type Pausable } from "../../../base/pacing";

const MAX_PIXELS = 9_000_000;
const MARK = [214, 0, 60, 255];
/** How much of its darkness an unchanged pixel keeps. */
const FAINT = 0.2;

export interface PixelDifference {
  changed: number;
  total: number;
  /** A PNG of the second image, faint, with the pixels that differ in red. */
  picture: Buffer;
}

/** Null unless both are PNG images that can be read, and are not too large. */
export async function comparePixels(before: Buffer, after: Buffer): Promise<PixelDifference | null> {
  const [old, now] = [await decode(before).catch(() => null), await decode(after).catch(() => null)];
  if (!old || !now) return null;
  const [width, height] = [Math.max(old.width, now.width), Math.max(old.height, now.height)];
  if (width * height > MAX_PIXELS) return null;
  const picture = new PNG({ width, height, filterType: 0, deflateLevel: 3 });
  const changed = await inSlices(paint(old, now, picture));
  return { changed, total: width * height, picture: await buffer(picture.pack().pipe(new PassThrough())) };
}

async function decode(bytes: Buffer): Promise<PNG | null> {
  const { type, width, height } = imageSize(bytes);
  if (type !== "png" || width * height > MAX_PIXELS) return null;
  return new Promise((resolve) => {
    new PNG()
      .on("error", () => resolve(null))
      .parse(bytes, (error: Error | null, image) => resolve(error ? null : image));
  });
}

function* paint(old: PNG, now: PNG, { width, height, data }: PNG): Pausable<number> {
  const pixelOf = (image: PNG, x: number, y: number): number =>
    x < image.width && y < image.height ? image.data.readUInt32BE((y * image.width + x) * 4) : -1;
  let changed = 0;
  for (let y = 0; y < height; y += 1, yield) {
    for (let x = 0; x < width; x += 1) {
      const [pixel, at] = [pixelOf(now, x, y), (y * width + x) * 4];
      if (pixel === pixelOf(old, x, y)) {
        const light = ((pixel >>> 24) + ((pixel >>> 16) & 255) + ((pixel >>> 8) & 255)) / 3;
        data[at] = data[at + 1] = data[at + 2] = 255 - ((255 - light) * FAINT * (pixel & 255)) / 255;
        data[at + 3] = 255;
      } else {
        data.set(MARK, at);
        changed += 1;
      }
    }
  }
  return changed;
}
