// The explanation of the selected symbol's prediction.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import { selectedSubject } from "../../recognition/state/subject.ts";
import { createNetworkQuery } from "../../training/state/network_query.ts";
import { predictingNetwork } from "../../training/state/networks.ts";

const isOpen = signal(false);
export const isSaliencyOpen: ReadonlySignal<boolean> = isOpen;

export function setSaliencyOpen(value: boolean): void {
  isOpen.value = value;
}

export const explanationQuery = createNetworkQuery({
  endpoint: "recognition.explanation.explain_prediction",
  network: predictingNetwork,
  getArguments: () => [selectedSubject.value],
});
