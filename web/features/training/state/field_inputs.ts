// What the user has entered in the settings' controls, as opposed to the accepted settings. An
// input exists while its validation is pending, and for as long as typed text is to stay as typed.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import type { ErrorInfo } from "../../../lib/errors.ts";

export interface FieldInput {
  value: string | number | boolean;
  /** Why the typed text was refused. */
  error?: ErrorInfo;
}

const inputsByName = signal<ReadonlyMap<string, FieldInput>>(new Map());
export const fieldInputs: ReadonlySignal<ReadonlyMap<string, FieldInput>> = inputsByName;

/** The error of a text box whose text was refused. Start would not train what that box shows. */
export const invalidInputError = computed(
  () => [...fieldInputs.value.values()].find(({ error }) => error)?.error,
);

export function setFieldInput(name: string, input: FieldInput): void {
  inputsByName.value = new Map(inputsByName.peek()).set(name, input);
}

/** Makes the control of the setting `name` show the accepted value. */
export function clearFieldInput(name: string): void {
  const remaining = new Map(inputsByName.peek());
  if (remaining.delete(name)) inputsByName.value = remaining;
}

export function clearFieldInputs(): void {
  inputsByName.value = new Map();
}
