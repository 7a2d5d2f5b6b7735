// The strokes on the canvas, which input is read, and which of its symbols is selected.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { Draft } from "../../../lib/storage/index.ts";
import type { StoredDrawing } from "../../../lib/storage/schemas/drawing.ts";
import { SAMPLE_STROKES } from "./sample_drawing.ts";

/** The canvas's own coordinates, whatever its size on the screen. */
export const PAD_SIZE = { width: 400, height: 280 };
const MAX_UNDO_STEP_COUNT = 100;
/** Python takes the index modulo the size of the test set, which the page does not know. */
const EXAMPLE_INDEX_RANGE = 1e6;

export type InputSource = "sample" | "strokes" | "example" | "photo";
/** x0, y0, x1, y1, ... within `PAD_SIZE`. */
export type Stroke = number[];

const currentSource = signal<InputSource>("sample");
const currentStrokes = signal<Stroke[]>([]);
const undoHistory = signal<readonly Stroke[][]>([]);
const currentExampleIndex = signal(0);
const selection = signal({ index: 0, isPicked: false });
const draft = new Draft("drawing");

export const inputSource: ReadonlySignal<InputSource> = currentSource;
/** The user's strokes. They are retained while an example or a photo is shown. */
export const strokes: ReadonlySignal<Stroke[]> = currentStrokes;
export const exampleIndex: ReadonlySignal<number> = currentExampleIndex;
/** The user's strokes, or the sample's until the first stroke. */
export const visibleStrokes = computed(() =>
  inputSource.value === "sample" ? SAMPLE_STROKES : strokes.value,
);
/** It can exceed the number of symbols that are read, and then selects the last one. */
export const selectedSymbolIndex = computed(() => selection.value.index);
/** Whether the user made the selection, so that a label applies to that symbol alone. */
export const isSymbolPicked = computed(() => selection.value.isPicked);

const showsStrokes = computed(() => ["sample", "strokes"].includes(inputSource.value));
export const canUndo = computed(
  () => !showsStrokes.value || undoHistory.value.length > 0 || strokes.value.length > 0,
);

export function saveDrawing(): void {
  draft.save({ strokes: strokes.value });
}

/** Puts the strokes of `drawing` before any that the user has drawn meanwhile. */
function mergeDrawing(drawing: StoredDrawing): void {
  batch(() => {
    currentStrokes.value = [...drawing.strokes, ...strokes.value];
    if (drawing.strokes.length && inputSource.value === "sample") currentSource.value = "strokes";
  });
  saveDrawing();
}

/** Loads this tab's saved drawing. */
export async function restoreDrawing(): Promise<void> {
  mergeDrawing((await draft.load()) ?? { strokes: [] });
}

/** Shows a backup's `drawing` if the canvas is empty, and otherwise makes it the next Undo step. */
export function adoptBackupDrawing(drawing: StoredDrawing): void {
  if (strokes.value.length) undoHistory.value = [...undoHistory.value, drawing.strokes];
  else mergeDrawing(drawing);
}

function replaceStrokes(newStrokes: Stroke[]): void {
  batch(() => {
    undoHistory.value = [...undoHistory.value.slice(-MAX_UNDO_STEP_COUNT), strokes.value];
    currentStrokes.value = newStrokes;
    currentSource.value = "strokes";
    selection.value = { ...selection.value, isPicked: false };
  });
}

/** Starts a stroke at `point`, which is [x, y]. Over any other input, it starts a new drawing. */
export function beginStroke(point: Stroke): void {
  replaceStrokes(inputSource.value === "strokes" ? [...strokes.value, point] : [point]);
}

/** Appends `coordinates`, which are x, y, x, y, ..., to the last stroke. */
export function extendStroke(coordinates: Stroke): void {
  const lastStroke = strokes.value.at(-1);
  if (lastStroke) currentStrokes.value = strokes.value.with(-1, [...lastStroke, ...coordinates]);
}

export function clearCanvas(): void {
  batch(() => {
    if (strokes.value.length) replaceStrokes([]);
    showInput("strokes");
  });
  saveDrawing();
}

/**
 * Reverts the last stroke or Clear, or returns from an example or a photo to the drawing. The
 * history does not survive a reload; without one, this removes the last stroke.
 */
export function undoLastChange(): void {
  batch(() => {
    if (showsStrokes.value) {
      currentStrokes.value = undoHistory.value.at(-1) ?? strokes.value.slice(0, -1);
      undoHistory.value = undoHistory.value.slice(0, -1);
    }
    currentSource.value = "strokes";
  });
  saveDrawing();
}

/** Switches the input that is read, and resets the selection. */
export function showInput(source: InputSource): void {
  batch(() => {
    currentSource.value = source;
    selection.value = { index: 0, isPicked: false };
  });
}

/** Shows a random test example of the network's data set. */
export function showTestExample(): void {
  batch(() => {
    currentExampleIndex.value = Math.floor(Math.random() * EXAMPLE_INDEX_RANGE);
    showInput("example");
  });
}

export function selectSymbol(index: number): void {
  selection.value = { index, isPicked: true };
}
