// Reads and writes zip archives. With zip.js it forms a chunk that is loaded on first use.
import {
  BlobReader,
  BlobWriter,
  configure,
  type FileEntry,
  Uint8ArrayReader,
  ZipReader,
  ZipWriter,
} from "@zip.js/zip.js/lib/zip-core-custom.js";
import { AppError } from "../../../lib/errors.ts";
import { checkFileCount, isIgnoredPath } from "./project_limits.ts";

/** A file whose size is known before it is read. */
export interface SourceFile {
  path: string;
  size: number;
  read: () => Promise<Uint8Array>;
}

// The browser's own compression streams do the work.
configure({ useWebWorkers: false });

/** Extracts `entry` into a buffer of its declared size, and fails as soon as it exceeds that. */
async function extractEntry(entry: FileEntry): Promise<Uint8Array> {
  const bytes = new Uint8Array(entry.uncompressedSize);
  let offset = 0;
  const write = (chunk: Uint8Array) => {
    bytes.set(chunk, offset); // throws a RangeError past the end
    offset += chunk.length;
  };
  await entry.getData(new WritableStream({ write }), { checkSignature: true });
  return bytes;
}

/**
 * Lists the files of `archive` from its central directory, without extracting any.
 * @throws {AppError} If `archive` is invalid or has too many files. So does a damaged file's `read`.
 */
export async function listZipFiles(archive: File): Promise<SourceFile[]> {
  const throwInvalidArchive = (error: unknown): never => {
    if (error instanceof AppError) throw error;
    throw new AppError({ code: "project_zip_invalid", values: { name: archive.name } });
  };
  // The caller validates the paths, and names an invalid one in its error.
  const reader = new ZipReader(new BlobReader(archive), { filenameValidation: "tolerant" });
  const files: SourceFile[] = [];
  try {
    for await (const entry of reader.getEntriesGenerator()) {
      if (entry.directory || entry.symlink || isIgnoredPath(entry.filename)) continue;
      const read = () => extractEntry(entry).catch(throwInvalidArchive);
      files.push({ path: entry.filename, size: entry.uncompressedSize, read });
      checkFileCount(files.length);
    }
  } catch (error) {
    throwInvalidArchive(error);
  }
  return files;
}

/** Compresses `files`, which are read one at a time. */
export async function createZip(files: readonly SourceFile[]): Promise<Blob> {
  const writer = new ZipWriter(new BlobWriter());
  for (const { path, read } of files) await writer.add(path, new Uint8ArrayReader(await read()));
  return writer.close();
}
