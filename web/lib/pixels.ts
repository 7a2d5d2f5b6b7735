// Reads the pixels of decoded images, for Python.

export interface RgbaPixels {
  rgba: Uint8ClampedArray<ArrayBuffer>;
  width: number;
  height: number;
}

/** Reused while the size stays the same, because creating a context is slower than drawing. */
let cachedContext: OffscreenCanvasRenderingContext2D | undefined;

function getContext(width: number, height: number): OffscreenCanvasRenderingContext2D {
  if (cachedContext?.canvas.width === width && cachedContext.canvas.height === height) {
    return cachedContext;
  }
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("OffscreenCanvas has no 2d context.");
  cachedContext = context;
  return context;
}

export function readPixels(bitmap: ImageBitmap): RgbaPixels {
  const { width, height } = bitmap;
  const context = getContext(width, height);
  context.clearRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0);
  return { rgba: context.getImageData(0, 0, width, height).data, width, height };
}
