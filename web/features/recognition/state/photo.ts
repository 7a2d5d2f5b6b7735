// The photo that the user opened, decoded at the size at which Python reads it.
import { batch, type ReadonlySignal, signal } from "@preact/signals-core";
import { LatestRequest } from "../../../lib/async.ts";
import { AppError, type ErrorInfo } from "../../../lib/errors.ts";
import { checkFileSize } from "../../../lib/files.ts";
import { runAction } from "../../../lib/notices.ts";
import { readPixels } from "../../../lib/pixels.ts";
import { createQuery } from "../../../lib/query.ts";
import { navigate } from "../../../lib/router.ts";
import type { ByteImage, RgbaImage } from "../../../lib/worker/api.generated.ts";
import { call, callWithExamples } from "../../../lib/worker/main_worker.ts";
import { showInput } from "./canvas.ts";

const MAX_PHOTO_MEGABYTES = 100;
const MAX_PHOTO_FILE_COUNT = 50;

export type PhotoSource = File | "sample";

export interface Photo {
  /** Equal for the same source in the same orientation, so that corrections still apply. */
  id: number;
  source: PhotoSource;
  bitmap: ImageBitmap;
  pixels: RgbaImage;
}

const currentPhoto = signal<Photo | undefined>(undefined);
const currentFiles = signal<readonly File[]>([]);
const isLoading = signal(false);
const loadError = signal<ErrorInfo | undefined>(undefined);

export const photo: ReadonlySignal<Photo | undefined> = currentPhoto;
/** The files that the user last opened together. */
export const photoFiles: ReadonlySignal<readonly File[]> = currentFiles;
export const isPhotoLoading: ReadonlySignal<boolean> = isLoading;
export const photoError: ReadonlySignal<ErrorInfo | undefined> = loadError;

const SAMPLE_PHOTO_ID = 1;
let lastPhotoId = SAMPLE_PHOTO_ID;
const idsByFile = new WeakMap<File, number>();
const photoRequest = new LatestRequest();

function getFilePhotoId(file: File): number {
  const id = idsByFile.get(file) ?? ++lastPhotoId;
  idsByFile.set(file, id);
  return id;
}

/** Creates a bitmap, sends it to Python and shows it. A later call cancels an earlier one. */
async function loadPhoto(
  id: number,
  source: PhotoSource,
  createBitmap: (abortSignal: AbortSignal) => Promise<ImageBitmap> | ImageBitmap,
): Promise<void> {
  const abortSignal = photoRequest.start();
  navigate("photo");
  isLoading.value = true;
  await runAction(async () => {
    // A cancelled request reports no error of its own either.
    const bitmap = await Promise.resolve(createBitmap(abortSignal)).finally(() =>
      abortSignal.throwIfAborted(),
    );
    const pixels = readPixels(bitmap);
    await call("recognition.photos.set_photo", [pixels]);
    batch(() => {
      currentPhoto.value = { id, source, bitmap, pixels };
      showInput("photo");
    });
  }, loadError);
  if (!abortSignal.aborted) isLoading.value = false;
}

/** Reads an image's size without decoding its pixels. It is 0 by 0 if `file` is not an image. */
async function readImageSize(file: File): Promise<{ width: number; height: number }> {
  const image = new Image();
  await new Promise((resolve) => {
    image.onload = resolve;
    image.onerror = resolve;
    image.src = URL.createObjectURL(file);
  });
  URL.revokeObjectURL(image.src);
  return { width: image.naturalWidth, height: image.naturalHeight };
}

async function decodePhotoFile(file: File, abortSignal: AbortSignal): Promise<ImageBitmap> {
  checkFileSize(file, MAX_PHOTO_MEGABYTES);
  const unreadableError = new AppError({ code: "photo_unreadable", values: { name: file.name } });
  const { width, height } = await readImageSize(file);
  if (height === 0) throw unreadableError;
  const factor = await call("recognition.photos.get_photo_downscale_factor", [height, width], {
    signal: abortSignal,
  });
  try {
    return await createImageBitmap(file, {
      resizeWidth: Math.floor(width / factor),
      resizeHeight: Math.floor(height / factor),
      resizeQuality: "medium",
    });
  } catch {
    throw unreadableError;
  }
}

function convertToBitmap({ pixels, width, height }: ByteImage): Promise<ImageBitmap> {
  const imageData = new ImageData(width, height);
  imageData.data.fill(255);
  pixels.forEach((intensity, index) => {
    imageData.data.fill(intensity, 4 * index, 4 * index + 3);
  });
  return createImageBitmap(imageData);
}

function rotateBitmapClockwise(bitmap: ImageBitmap): ImageBitmap {
  const canvas = new OffscreenCanvas(bitmap.height, bitmap.width);
  const context = canvas.getContext("2d");
  context?.setTransform(0, 1, -1, 0, bitmap.height, 0);
  context?.drawImage(bitmap, 0, 0);
  return canvas.transferToImageBitmap();
}

export function openPhoto(file: File): Promise<void> {
  return loadPhoto(getFilePhotoId(file), file, (abortSignal) => decodePhotoFile(file, abortSignal));
}

/** Opens the last of `files`, which must not be empty, and lists the others. */
export function openPhotos(files: readonly File[]): Promise<void> {
  currentFiles.value = files.slice(-MAX_PHOTO_FILE_COUNT);
  return openPhoto(files[files.length - 1]);
}

function fetchSamplePhoto(): Promise<ByteImage> {
  return callWithExamples("recognition.photos.create_sample_photo", []);
}

/** The sample as a preview. It is fetched once, when it is first shown. */
export const samplePhotoQuery = createQuery({
  getRequest: () => null,
  fetchData: fetchSamplePhoto,
});

export function openSamplePhoto(): Promise<void> {
  return loadPhoto(SAMPLE_PHOTO_ID, "sample", () => fetchSamplePhoto().then(convertToBitmap));
}

/** Rotates the current photo by 90 degrees clockwise. */
export async function rotatePhoto(): Promise<void> {
  if (!photo.value) return;
  const { source, bitmap } = photo.value;
  await loadPhoto(++lastPhotoId, source, () => rotateBitmapClockwise(bitmap));
}
