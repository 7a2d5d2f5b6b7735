// Decodes the image files of an import for Python, which has no image codecs in the browser.
import { type RgbaPixels, readPixels } from "../../../lib/pixels.ts";

/** In pixels. Python downscales further; this only bounds the data that is copied to it. */
const MAX_DECODED_SIDE = 224;
/** Each image occupies its full size in memory while it is decoded. */
const MAX_CONCURRENT_DECODES = 8;

type FileContents = Uint8Array<ArrayBuffer>;
/** `undefined` stands for a file that is not a decodable image. */
type DecodedImages = (RgbaPixels | undefined)[];

async function decodeImage(file: FileContents): Promise<RgbaPixels | undefined> {
  const original = await createImageBitmap(new Blob([file])).catch(() => undefined);
  if (!original) return undefined;
  const scale = MAX_DECODED_SIDE / Math.max(original.width, original.height);
  const resizeOptions = {
    resizeWidth: Math.ceil(original.width * scale),
    resizeHeight: Math.ceil(original.height * scale),
    resizeQuality: "high",
  } as const;
  const resized = scale < 1 ? await createImageBitmap(original, resizeOptions) : original;
  const pixels = readPixels(resized);
  original.close();
  resized.close();
  return pixels;
}

async function decodeImages(files: readonly FileContents[]): Promise<DecodedImages> {
  const images: DecodedImages = [];
  for (let start = 0; start < files.length; start += MAX_CONCURRENT_DECODES) {
    const batch = files.slice(start, start + MAX_CONCURRENT_DECODES);
    images.push(...(await Promise.all(batch.map(decodeImage))));
  }
  return images;
}

/**
 * Returns a handler that starts decoding each batch of files and resolves to the images of the
 * previous batch, so that Python and the browser work in parallel.
 */
export function createPipelinedDecoder(): (files: FileContents[]) => Promise<DecodedImages> {
  let latestBatch: Promise<DecodedImages> = Promise.resolve([]);
  return (files) => {
    const previousBatch = latestBatch;
    latestBatch = previousBatch.then(() => decodeImages(files));
    return previousBatch;
  };
}
