// What the predicting network reads in the current input, with the user's corrections.
import { computed, signal } from "@preact/signals-core";
import { type MapSignal, setMapEntry } from "../../../lib/signal_map.ts";
import type { Subject } from "../../../lib/worker/api.generated.ts";
import { createNetworkQuery } from "../../training/state/network_query.ts";
import { predictingNetwork } from "../../training/state/networks.ts";
import { inputSource, selectedSymbolIndex, strokes } from "./canvas.ts";
import {
  addCorrection,
  applyCorrections,
  type CorrectedReading,
  type Corrections,
} from "./corrections.ts";
import { inputSubject, isSameInput } from "./subject.ts";

export { NO_SYMBOL_LABEL } from "./corrections.ts";

const isCanvasEmpty = computed(() => inputSource.value === "strokes" && !strokes.value.length);

const readingQuery = createNetworkQuery({
  endpoint: "recognition.reading.read_input",
  network: predictingNetwork,
  getArguments: (): [Subject] | undefined =>
    isCanvasEmpty.value ? undefined : [inputSubject.value],
  needsExamples: (subject) => subject.kind === "example",
});

/** Corrections belong to one input as read by one network. */
const correctionsByKey: MapSignal<string, Corrections> = signal(new Map());
const correctionsKey = computed(() =>
  JSON.stringify([inputSubject.value, predictingNetwork.value.id]),
);

/** The latest reading of the current input. While the user draws, it can be a few points behind. */
export const reading = computed((): CorrectedReading | undefined => {
  const { request, data } = readingQuery.value;
  if (isCanvasEmpty.value || !request || !data) return undefined;
  if (!isSameInput(request.arguments[0], inputSubject.value)) return undefined;
  // The size check avoids serialising the strokes on every pointer move.
  const corrections = correctionsByKey.value.size
    ? correctionsByKey.value.get(correctionsKey.value)
    : undefined;
  return corrections ? applyCorrections(data, corrections) : data;
});

export const readingError = computed(() => readingQuery.value.error);

export const selectedSymbol = computed(() => {
  const symbols = reading.value?.symbols ?? [];
  return symbols.at(Math.min(selectedSymbolIndex.value, symbols.length - 1));
});

/** Shows `label` for the symbol at `symbolIndex`, or for the whole input if that is undefined. */
export function correctReading(symbolIndex: number | undefined, label: string): void {
  const key = correctionsKey.value;
  const corrections = addCorrection(correctionsByKey.value.get(key), symbolIndex, label);
  setMapEntry(correctionsByKey, key, corrections);
}
