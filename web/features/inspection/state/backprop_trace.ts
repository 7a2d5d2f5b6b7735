// The current step of the backpropagation trace, and the label that it takes as the target.
import { computed, signal } from "@preact/signals-core";
import { selectedSubject } from "../../recognition/state/subject.ts";
import { createNetworkQuery } from "../../training/state/network_query.ts";
import { displayedNetwork } from "../../training/state/networks.ts";

const stepIndex = signal(0);
const subjectKey = computed(() => JSON.stringify(selectedSubject.value));
/** A label applies only to the subject for which the user chose it. */
const labelChoice = signal<{ label: number; subjectKey: string } | undefined>(undefined);

export function selectTraceStep(index: number): void {
  stepIndex.value = index;
}

export function selectTraceLabel(label: number): void {
  labelChoice.value = { label, subjectKey: subjectKey.value };
}

export const traceStepQuery = createNetworkQuery({
  endpoint: "inspection.backprop_trace.get_trace_step",
  network: displayedNetwork,
  getArguments: () => {
    const choice = labelChoice.value;
    const label = choice?.subjectKey === subjectKey.value ? choice.label : undefined;
    return [selectedSubject.value, label, stepIndex.value];
  },
});
