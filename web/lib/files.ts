// Downloads, and files that the user selects or drops.
import { AppError } from "./errors.ts";

const MAX_FILE_STEM_LENGTH = 60;
/** An object URL must outlive the browser's "Save as" dialog. */
const OBJECT_URL_LIFETIME_MS = 60_000;

/** A file with its path relative to what the user selected. */
export interface Upload {
  name: string;
  data: File;
}

/** Returns a file name made of the letters and digits of `title`. */
export function toFileName(title: string, extension: string): string {
  const stem = title.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "");
  return `${stem.slice(0, MAX_FILE_STEM_LENGTH) || "digitlab"}.${extension}`;
}

export function downloadFile(title: string, extension: string, content: BlobPart): void {
  downloadNamedFile(toFileName(title, extension), content);
}

export function downloadNamedFile(fileName: string, content: BlobPart): void {
  const link = document.createElement("a");
  link.download = fileName;
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), OBJECT_URL_LIFETIME_MS);
}

/** @throws {AppError} If `file` is larger than `maxMegabytes`. */
export function checkFileSize(file: File, maxMegabytes: number): void {
  if (file.size <= maxMegabytes * 1e6) return;
  throw new AppError({ code: "file_too_large", values: { name: file.name, limit: maxMegabytes } });
}

/** Returns the files of `input` and resets it, so that selecting them again fires `change`. */
export function takeSelectedFiles(input: HTMLInputElement): File[] {
  const files = [...(input.files ?? [])];
  input.value = "";
  return files;
}

async function listDirectory(directory: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = directory.createReader();
  const entries: FileSystemEntry[] = [];
  while (true) {
    // Each call returns only the next batch of entries.
    const batch = await new Promise<FileSystemEntry[]>(reader.readEntries.bind(reader));
    if (!batch.length) return entries;
    entries.push(...batch);
  }
}

async function collectFiles(entry: FileSystemEntry): Promise<Upload[]> {
  if (entry.isFile) {
    const fileEntry = entry as FileSystemFileEntry;
    const data = await new Promise<File>(fileEntry.file.bind(fileEntry));
    return [{ name: entry.fullPath.slice(1), data }];
  }
  const children = await listDirectory(entry as FileSystemDirectoryEntry);
  return (await Promise.all(children.map(collectFiles))).flat();
}

/** Returns every dropped file, including those inside dropped directories. */
export async function collectDroppedFiles(transfer: DataTransfer): Promise<Upload[]> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.length) return [...transfer.files].map((data) => ({ name: data.name, data }));
  return (await Promise.all(entries.map(collectFiles))).flat();
}
