// The user's labelled drawings.
import { batch, computed, signal } from "@preact/signals-core";
import { createQuery } from "../../../lib/query.ts";
import {
  createRecord,
  deleteRecord,
  findRecord,
  listRecords,
  type StoredRecord,
  saveRecord,
} from "../../../lib/storage/index.ts";
import type { ExtractedExample, LabeledDrawing } from "../../../lib/worker/api.generated.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import {
  clearCanvas,
  inputSource,
  isSymbolPicked,
  selectSymbol,
  strokes,
} from "../../recognition/state/canvas.ts";
import { correctReading, selectedSymbol } from "../../recognition/state/reading.ts";
import { selectedSubject } from "../../recognition/state/subject.ts";
import { getNetworkCaller, predictingNetwork } from "../../training/state/networks.ts";
import { isSameExample, normalizeLabel } from "./labels.ts";
import { deserializeDrawing, type SavedDrawing, serializeDrawing } from "./serialization.ts";

const DIGIT_LABELS = [..."0123456789"];

/** Labels that were added in this tab, and may have no drawing yet. */
const addedLabels = signal<readonly string[]>([]);
/** The drawing that was saved last, and the canvas's contents at that time, as JSON. */
const lastSaved = signal<{ id: string; subjectKey: string } | undefined>(undefined);
/** The most recently deleted is last. */
const deletedRecords = signal<readonly StoredRecord<"digit">[]>([]);

/** Oldest first. */
export const savedDrawings = computed<readonly SavedDrawing[]>(() =>
  listRecords("digit")
    .toReversed()
    .map(({ id, revision, data }) => ({ id, revision, ...deserializeDrawing(data) })),
);

/** `savedDrawings` as the argument of an endpoint. */
export const labeledDrawings = computed(() =>
  savedDrawings.value.map(
    ({ label, image, photo, isCorrection }): LabeledDrawing => ({
      label,
      pixels: image.pixels,
      photo: photo?.pixels,
      is_correction: isCorrection,
    }),
  ),
);

/** Changes whenever a drawing or its label does. Stored data set ids contain it. */
export const drawingsHash = computed(() =>
  savedDrawings.value.reduce((hash, { revision }) => (31 * hash + revision) % 2 ** 40, 0),
);

export const availableLabels = computed(() => {
  const savedLabels = savedDrawings.value.map(({ label }) => label);
  return [...new Set([...DIGIT_LABELS, ...addedLabels.value, ...savedLabels])];
});

/** A test example cannot be labelled, because training on it would invalidate the test. */
export const canLabelCanvas = computed(() => {
  const isOwnInput = inputSource.value === "strokes" || inputSource.value === "photo";
  return isOwnInput && selectedSymbol.value !== undefined;
});

export const canUndoDelete = computed(() => deletedRecords.value.length > 0);

/** The drawing that was just saved from the canvas's current contents, if any. */
export const drawingOfCanvas = computed(() => {
  const saved = lastSaved.value;
  if (!saved || saved.subjectKey !== JSON.stringify(selectedSubject.value)) return undefined;
  return savedDrawings.value.find(({ id }) => id === saved.id);
});

/** The ids of the drawings in the test set. */
export const heldOutIdsQuery = createQuery({
  getRequest: () => drawingsHash.value,
  fetchData: async () => {
    const ids = savedDrawings.peek().map(({ id }) => id);
    const mask = await call("datasets.drawings.get_held_out_mask", [labeledDrawings.peek()]);
    return new Set(ids.filter((_, index) => mask[index]));
  },
});

/** Selects the symbol after the labelled one, or clears the canvas if there is none. */
function advanceSelection({ symbol_index: index, symbol_count: count }: ExtractedExample): void {
  if (index === undefined || index + 1 >= count) clearCanvas();
  else selectSymbol(index + 1);
}

/** Saves the canvas's contents with `label`, replacing any drawing of the same contents. */
export async function saveDrawing(
  label: string,
  { isCorrection }: { isCorrection: boolean },
): Promise<void> {
  const subject = selectedSubject.peek();
  const labeledStrokes = inputSource.peek() === "strokes" ? strokes.peek() : undefined;
  const networkId = predictingNetwork.peek().id;
  const example = await getNetworkCaller(networkId)("datasets.drawings.extract_example", [
    networkId,
    subject,
    label,
    isSymbolPicked.peek(),
  ]);
  if (!example) return;
  const data = serializeDrawing(example, labeledStrokes, isCorrection);
  const drawing = deserializeDrawing(data);
  const [replaced, ...duplicates] = savedDrawings
    .peek()
    .filter((other) => isSameExample(drawing, other));
  const record = createRecord("digit", data, { id: replaced?.id });
  batch(() => {
    saveRecord(record);
    for (const { id } of duplicates) deleteRecord(id);
    lastSaved.value = { id: record.id, subjectKey: JSON.stringify(subject) };
  });
  const hasDrawnSince = labeledStrokes !== undefined && labeledStrokes !== strokes.peek();
  if (isCorrection)
    correctReading(example.symbol_count > 1 ? example.symbol_index : 0, example.label);
  else if (!hasDrawnSince) advanceSelection(example);
}

/** Adds the label that the user typed as `text`, and applies it to the canvas if possible. */
export async function addLabel(text: string): Promise<void> {
  const label = normalizeLabel(text, availableLabels.peek());
  if (!label) return;
  addedLabels.value = [...addedLabels.peek(), label];
  if (canLabelCanvas.peek()) await saveDrawing(label, { isCorrection: false });
}

export async function deleteDrawing(id: string): Promise<void> {
  const record = findRecord("digit", id);
  if (!record) return;
  deletedRecords.value = [...deletedRecords.peek(), record];
  await deleteRecord(id);
}

export async function undoDelete(): Promise<void> {
  const record = deletedRecords.peek().at(-1);
  deletedRecords.value = deletedRecords.peek().slice(0, -1);
  if (record) await saveRecord(record);
}

/** Returns all drawings as CSV text. */
export function exportDrawings(): Promise<string> {
  return call("datasets.drawings.export_drawings", [labeledDrawings.peek()]);
}
