// The backup file: gzip of a header line, a JSON index of entries, and then the bytes of each typed
// array in the order in which the index mentions them.
import * as v from "valibot";
import { AppError } from "../errors.ts";
import type { StorageEntry } from "./records.ts";

export const BACKUP_EXTENSION = "digitlab";
const BACKUP_FORMAT_VERSION = 1;
const HEADER_PATTERN = /^digitlab backup, format version (\d+), index of (\d+) bytes\n/;
const MAX_HEADER_BYTES = 100;
const ARRAY_CONSTRUCTORS = { Uint8Array, Float64Array };

/** Stands for a typed array in the index. */
const arrayReferenceSchema = v.object({
  array: v.picklist(["Uint8Array", "Float64Array"]),
  bytes: v.number(),
});
const indexSchema = v.array(
  v.object({ record: v.unknown(), file: v.optional(v.instance(Uint8Array)) }),
);

/** An entry whose record is not validated yet. */
export type BackupEntry = v.InferOutput<typeof indexSchema>[number];

function transformBlob(blob: Blob, transform: GenericTransformStream): Promise<Blob> {
  return new Response(blob.stream().pipeThrough(transform)).blob();
}

/** Encodes `entries`, which are consumed one at a time so that only one file is in memory. */
export async function encodeBackup(entries: AsyncIterable<StorageEntry>): Promise<Blob> {
  const arrayBlobs: Blob[] = []; // A browser can move blobs to disk.
  function replaceArray(_key: string, value: unknown): unknown {
    if (!(value instanceof Uint8Array || value instanceof Float64Array)) return value;
    arrayBlobs.push(new Blob([value as ArrayBufferView<ArrayBuffer>])); // None is shared memory.
    return { array: value.constructor.name, bytes: value.byteLength };
  }
  const jsonEntries: string[] = [];
  for await (const entry of entries) jsonEntries.push(JSON.stringify(entry, replaceArray));
  const index = new Blob([`[${jsonEntries.join(",")}]`]);
  const header =
    `digitlab backup, format version ${BACKUP_FORMAT_VERSION}, ` + `index of ${index.size} bytes\n`;
  return transformBlob(new Blob([header, index, ...arrayBlobs]), new CompressionStream("gzip"));
}

/** Parses the JSON `index`, and replaces each array reference with its bytes from `arrays`. */
async function parseIndex(index: string, arrays: Blob): Promise<unknown> {
  const pendingReads: Promise<void>[] = [];
  let offset = 0;
  function reviveArray(this: Record<string, unknown>, key: string, value: unknown): unknown {
    if (typeof value !== "object" || !v.is(arrayReferenceSchema, value)) return value;
    const slice = arrays.slice(offset, offset + value.bytes);
    offset += value.bytes;
    pendingReads.push(
      slice.arrayBuffer().then((buffer) => {
        this[key] = new ARRAY_CONSTRUCTORS[value.array](buffer);
      }),
    );
    return value;
  }
  const entries: unknown = JSON.parse(index, reviveArray);
  await Promise.all(pendingReads);
  return entries;
}

/** @throws {AppError} If `file` is not a backup, or is from a newer release. */
export async function decodeBackup(file: File): Promise<BackupEntry[]> {
  try {
    const content = await transformBlob(file, new DecompressionStream("gzip"));
    const match = (await content.slice(0, MAX_HEADER_BYTES).text()).match(HEADER_PATTERN);
    if (!match) throw new SyntaxError("The backup header is missing.");
    const [header, version, indexSize] = [match[0], Number(match[1]), Number(match[2])];
    if (version > BACKUP_FORMAT_VERSION) {
      const values = { name: file.name, version, supported: BACKUP_FORMAT_VERSION };
      throw new AppError({ code: "newer_record", values });
    }
    const indexEnd = header.length + indexSize;
    const index = await content.slice(header.length, indexEnd).text();
    return v.parse(indexSchema, await parseIndex(index, content.slice(indexEnd)));
  } catch (error) {
    if (error instanceof AppError) throw error;
    throw new AppError({ code: "not_a_backup", values: { name: file.name } });
  }
}
