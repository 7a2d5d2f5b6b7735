// The types and validation of stored records. An invalid record never reaches the features.
import * as v from "valibot";
import type { ErrorInfo } from "../errors.ts";
import { codeSchema } from "./schemas/code.ts";
import { comparisonSchema } from "./schemas/comparison.ts";
import { dataSchema } from "./schemas/data.ts";
import { digitSchema } from "./schemas/digit.ts";
import { drawingSchema } from "./schemas/drawing.ts";
import { modelSchema } from "./schemas/model.ts";
import { progressSchema } from "./schemas/progress.ts";
import { fileSchema, projectSchema } from "./schemas/project.ts";
import { runSchema } from "./schemas/run.ts";
import { workspaceSchema } from "./schemas/workspace.ts";

export const RECORD_FORMAT_VERSION = 1;

const SCHEMAS_BY_KIND = {
  code: codeSchema,
  comparison: comparisonSchema,
  data: dataSchema,
  digit: digitSchema,
  drawing: drawingSchema,
  file: fileSchema,
  model: modelSchema,
  progress: progressSchema,
  project: projectSchema,
  run: runSchema,
  workspace: workspaceSchema,
};

export type RecordKind = keyof typeof SCHEMAS_BY_KIND;
export const RECORD_KINDS = Object.keys(SCHEMAS_BY_KIND) as RecordKind[];
export type RecordData<Kind extends RecordKind> = v.InferOutput<(typeof SCHEMAS_BY_KIND)[Kind]>;

/** A record of `Kind`. For several kinds, it is a union that `kind` discriminates. */
export type StoredRecord<Kind extends RecordKind = RecordKind> = {
  [OneKind in Kind]: {
    id: string;
    kind: OneKind;
    name: string;
    data: RecordData<OneKind>;
    format: number;
    /** A random number that changes with `data`, to detect a write by another tab. */
    revision: number;
    /** The time of the last change, in milliseconds since the Unix epoch. */
    updated: number;
  };
}[Kind];

/** A record with its file, for the kinds that have one. */
export interface StorageEntry<Kind extends RecordKind = RecordKind> {
  record: StoredRecord<Kind>;
  file?: Uint8Array;
}

const recordSchema = v.variant(
  "kind",
  Object.entries(SCHEMAS_BY_KIND).map(([kind, data]) =>
    v.object({
      id: v.string(),
      kind: v.literal(kind),
      name: v.string(),
      data,
      format: v.pipe(v.number(), v.maxValue(RECORD_FORMAT_VERSION)),
      revision: v.number(),
      updated: v.number(),
    }),
  ),
);

/** What can be read from any value, to describe it in an error message. */
const headerSchema = v.fallback(
  v.object({
    name: v.fallback(v.string(), ""),
    kind: v.fallback(v.string(), ""),
    format: v.fallback(v.number(), 0),
  }),
  { name: "", kind: "", format: 0 },
);

export function isValidRecord(value: unknown): value is StoredRecord {
  return v.is(recordSchema, value);
}

/** Returns the error for a `value` that `isValidRecord` rejects. */
export function describeInvalidRecord(value: unknown): ErrorInfo {
  const header = v.parse(headerSchema, value);
  const name = header.name || header.kind || "?";
  if (header.format <= RECORD_FORMAT_VERSION) return { code: "damaged_record", values: { name } };
  return {
    code: "newer_record",
    values: { name, version: header.format, supported: RECORD_FORMAT_VERSION },
  };
}

export function hasKind<Kind extends RecordKind>(
  record: { kind: RecordKind },
  kind: Kind,
): record is StoredRecord<Kind> {
  return record.kind === kind;
}

/** Whether `record` is usable only together with a file. */
export function requiresFile({ kind }: { kind: RecordKind }): boolean {
  return kind === "run" || kind === "model" || kind === "data" || kind === "file";
}

/** Whether `record` is the user's work, as opposed to the state of a tab's controls or canvas. */
export function isUserWork({ kind }: { kind: RecordKind }): boolean {
  return kind !== "workspace" && kind !== "drawing";
}

function generateRandomIntegers(count: number): Uint32Array {
  return crypto.getRandomValues(new Uint32Array(count));
}

/** Returns a unique id. `crypto.randomUUID` is missing over plain HTTP. */
export function generateId(): string {
  return generateRandomIntegers(3).join("-");
}

/** Returns a record with a new `revision`, without saving it. The default `id` is a new one. */
export function createRecord<Kind extends RecordKind>(
  kind: Kind,
  data: RecordData<Kind>,
  { id = generateId(), name = "" }: { id?: string; name?: string } = {},
): StoredRecord<Kind> {
  const [revision] = generateRandomIntegers(1);
  return { id, kind, name, data, format: RECORD_FORMAT_VERSION, revision, updated: Date.now() };
}
