// The .ipynb format, nbformat 4. Fields that this module does not name are preserved.
import * as v from "valibot";
import { AppError } from "../../../lib/errors.ts";

const FORMAT_VERSION = 4;
/** The first minor version in which cells have an `id`. It is then required. */
const CELL_ID_MINOR_VERSION = 5;
const CELL_ID_PATTERN = /^[\w-]{1,64}$/;

const multilineSchema = v.union([v.string(), v.array(v.string())]);
const objectSchema = v.looseObject({});
const outputSchema = v.looseObject({ output_type: v.string() });
const cellSchema = v.looseObject({
  cell_type: v.string(),
  id: v.optional(v.unknown()),
  metadata: v.nullish(objectSchema),
  source: multilineSchema,
  attachments: v.nullish(v.record(v.string(), objectSchema)),
  execution_count: v.nullish(v.number()),
  outputs: v.nullish(v.array(outputSchema)),
});
const notebookSchema = v.looseObject({
  cells: v.array(cellSchema),
  metadata: v.nullish(objectSchema),
  nbformat: v.literal(FORMAT_VERSION),
  nbformat_minor: v.optional(v.number()),
});

export type CellType = "code" | "markdown" | "raw";
export type MimeBundle = Readonly<Record<string, unknown>>;
export type SavedOutput = v.InferOutput<typeof outputSchema>;
/** In memory every cell has a unique `id`, even if the file's version does not store it. */
export type Cell = v.InferOutput<typeof cellSchema> & { id: string };

export interface Notebook {
  cells: readonly Cell[];
  metadata: Record<string, unknown>;
  nbformat: number;
  nbformat_minor: number;
}

/** Returns the text of a field that is a string or a list of lines, and "" for any other value. */
export function joinLines(value: unknown): string {
  return v.is(multilineSchema, value) ? [value].flat().join("") : "";
}

/** Splits `text` after each line feed, as Jupyter stores it. */
export function splitLines(text: string): string[] {
  return text ? text.split(/(?<=\n)/) : [];
}

function createCellId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** Adds the fields that the cell's type requires, and removes those that it forbids. */
function normalizeCell(cell: Cell): Cell {
  const { attachments, execution_count = null, outputs, ...otherFields } = cell;
  const common = { ...otherFields, metadata: cell.metadata ?? {} };
  if (cell.cell_type === "code") return { ...common, execution_count, outputs: outputs ?? [] };
  return attachments ? { ...common, attachments } : common;
}

export function createCell(cellType: CellType): Cell {
  return normalizeCell({ cell_type: cellType, id: createCellId(), source: [] });
}

export function convertCell(cell: Cell, cellType: CellType): Cell {
  return normalizeCell({ ...cell, cell_type: cellType });
}

function createEmptyNotebook(): Notebook {
  return {
    cells: [createCell("code")],
    metadata: { kernelspec: { display_name: "Python 3", language: "python", name: "python3" } },
    nbformat: FORMAT_VERSION,
    nbformat_minor: CELL_ID_MINOR_VERSION,
  };
}

export function createEmptyNotebookText(): string {
  return serializeNotebook(createEmptyNotebook());
}

/** A `JSON.parse` reviver that retains the digits of integers beyond 2 ** 53. */
function preserveLargeInteger(_key: string, value: unknown, context?: { source?: string }) {
  if (!context?.source || !Number.isInteger(value) || Number.isSafeInteger(value)) return value;
  return (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(context.source);
}

function parseJson(text: string, name: string): unknown {
  if (text.startsWith("<")) throw new AppError({ code: "notebook_is_html", values: { name } });
  try {
    return JSON.parse(text, preserveLargeInteger);
  } catch (error) {
    const reason = (error as Error).message;
    throw new AppError({ code: "notebook_not_json", values: { name, reason } });
  }
}

function assertNotebook(
  json: unknown,
  name: string,
): asserts json is v.InferOutput<typeof notebookSchema> {
  if (v.is(v.object({ nbformat: v.number() }), json) && json.nbformat !== FORMAT_VERSION) {
    throw new AppError({ code: "notebook_version", values: { name, version: json.nbformat } });
  }
  const { issues } = v.safeParse(notebookSchema, json, { abortEarly: true });
  if (!issues) return;
  const field = v.getDotPath(issues[0]) ?? "cells";
  throw new AppError({ code: "notebook_invalid_field", values: { name, field } });
}

/**
 * Parses the file `name`. An empty file is a new notebook.
 *
 * @throws {AppError} If `text` is not a notebook in nbformat 4.
 */
export function parseNotebook(text: string, name: string): Notebook {
  const trimmedText = text.trim(); // also removes a byte order mark
  if (!trimmedText) return createEmptyNotebook();
  const json = parseJson(trimmedText, name);
  assertNotebook(json, name);
  const usedIds = new Set<string>();
  const cells = json.cells.map((cell, index) => {
    // A generated id depends on the index, so that it is stable when the file is parsed again.
    let id = typeof cell.id === "string" ? cell.id : `cell-${index}`;
    if (usedIds.has(id) || !CELL_ID_PATTERN.test(id)) id = createCellId();
    usedIds.add(id);
    return normalizeCell({ ...cell, id });
  });
  // Some editors write ids without raising the minor version, which is invalid.
  const minMinorVersion = json.cells.some((cell) => cell.id) ? CELL_ID_MINOR_VERSION : 0;
  const minorVersion = Math.max(json.nbformat_minor ?? 0, minMinorVersion);
  return { ...json, cells, metadata: json.metadata ?? {}, nbformat_minor: minorVersion };
}

/** Returns the file's text, with Jupyter's indentation. */
export function serializeNotebook(notebook: Notebook): string {
  const storesIds = notebook.nbformat_minor >= CELL_ID_MINOR_VERSION;
  const cells = storesIds ? notebook.cells : notebook.cells.map(({ id: _, ...cell }) => cell);
  return `${JSON.stringify({ ...notebook, cells }, undefined, 1)}\n`;
}
