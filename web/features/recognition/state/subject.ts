// The current input, in the form in which Python's endpoints take it.
import { computed } from "@preact/signals-core";
import type { Subject } from "../../../lib/worker/api.generated.ts";
import { exampleIndex, inputSource, PAD_SIZE, selectedSymbolIndex, strokes } from "./canvas.ts";
import { photo } from "./photo.ts";
import { SAMPLE_LABEL, SAMPLE_STROKES } from "./sample_drawing.ts";

/** It always selects the first symbol, so it does not change with the selection. */
export const inputSubject = computed((): Subject => {
  const source = inputSource.value;
  if (source === "photo" && photo.value) {
    return { kind: "photo", photo_id: photo.value.id, symbol_index: 0 };
  }
  if (source === "example") {
    return { kind: "example", example_index: exampleIndex.value, symbol_index: 0 };
  }
  const drawing =
    source === "sample"
      ? { strokes: SAMPLE_STROKES, label: SAMPLE_LABEL }
      : { strokes: strokes.value };
  return { kind: "strokes", ...drawing, ...PAD_SIZE, symbol_index: 0 };
});

/** The input with its selected symbol. */
export const selectedSubject = computed(
  (): Subject => ({ ...inputSubject.value, symbol_index: selectedSymbolIndex.value }),
);

/**
 * Whether two subjects are the same photo, both the sample, both test examples, or both the user's
 * drawing. A result for one can then stay displayed until the result for the other arrives.
 */
export function isSameInput(first: Subject, second: Subject): boolean {
  if (first.kind === "photo" && second.kind === "photo") return first.photo_id === second.photo_id;
  if (first.kind === "strokes" && second.kind === "strokes") return first.label === second.label;
  return first.kind === second.kind;
}
