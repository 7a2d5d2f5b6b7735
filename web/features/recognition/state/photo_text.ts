// The text of the current photo, which the user can edit and copy.
import { computed, signal } from "@preact/signals-core";
import { copyText } from "../../../lib/clipboard.ts";
import { deleteMapEntry, type MapSignal, setMapEntry } from "../../../lib/signal_map.ts";
import { type PhotoSource, photo } from "./photo.ts";
import { reading } from "./reading.ts";
import { formatAsCells } from "./spreadsheet.ts";

const editsBySource: MapSignal<PhotoSource, string> = signal(new Map());
const lastCopy = signal<{ text: string; hasSucceeded: boolean } | undefined>(undefined);

/** The user's edited text, or else what was read. */
export const photoText = computed(() => {
  const editedText = photo.value && editsBySource.value.get(photo.value.source);
  return editedText ?? reading.value?.text ?? "";
});
export const isPhotoTextEdited = computed(() => photoText.value !== (reading.value?.text ?? ""));

/** The outcome of copying `photoText`, or undefined if this text has not been copied. */
export const copyStatus = computed(() => {
  if (lastCopy.value?.text !== photoText.value) return undefined;
  return lastCopy.value.hasSucceeded ? "copied" : "not_copied";
});

export function editPhotoText(text: string): void {
  if (photo.value) setMapEntry(editsBySource, photo.value.source, text);
}

export function discardPhotoTextEdits(): void {
  if (photo.value) deleteMapEntry(editsBySource, photo.value.source);
}

/** Copies the text as cells. `textField` shows it, and is selected if there is no Clipboard API. */
export async function copyPhotoText(textField: HTMLTextAreaElement): Promise<void> {
  const text = photoText.value;
  const hasSucceeded = await copyText(formatAsCells(text), textField);
  lastCopy.value = { text, hasSucceeded };
}
