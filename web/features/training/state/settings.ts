// Actions that change the settings. They run one at a time, and each takes effect only once Python
// has accepted its result, so a refused edit never reaches the settings.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { type ErrorInfo, toErrorInfo } from "../../../lib/errors.ts";
import type {
  LayerConfig,
  SettingsForm,
  SettingsInput,
} from "../../../lib/worker/api.generated.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import {
  clearFieldInput,
  clearFieldInputs,
  type FieldInput,
  fieldInputs,
  setFieldInput,
} from "./field_inputs.ts";
import {
  type Configuration,
  configuration,
  hiddenLayers,
  requireConfiguration,
  setConfiguration,
  showDraftNetwork,
} from "./workspace.ts";

/** The presets of app/training/settings.py. They are listed before Python has started. */
export const PRESET_NAMES = ["quick", "classic", "shallow", "accurate", "convolution"] as const;
export type PresetName = (typeof PRESET_NAMES)[number] | "custom";

/** The suitable learning rate depends on these settings. */
const RATE_DEPENDENCIES = ["activation", "optimiser"];

const pendingPreset = signal<{ name: PresetName } | undefined>(undefined);
const lastCustomSettings = signal<SettingsInput | undefined>(undefined);
const editError = signal<ErrorInfo | undefined>(undefined);
const suggestedRate = signal<number | undefined>(undefined);

const initialization = Promise.withResolvers<void>();
let lastEdit: Promise<unknown> = initialization.promise;

/** Why the last edit was discarded. */
export const refusedEditError: ReadonlySignal<ErrorInfo | undefined> = editError;
/** The learning rate that the last edit set, if it changed the activation or the optimiser. */
export const suggestedLearningRate: ReadonlySignal<number | undefined> = suggestedRate;
export const hasCustomSettings = computed(() => lastCustomSettings.value !== undefined);
export const selectedPresetName = computed<PresetName>(() => {
  if (pendingPreset.value) return pendingPreset.value.name;
  return configuration.value ? toPresetName(configuration.value.validated.preset_name) : "quick";
});

/** Returns `name` if it is a preset's, and "custom" otherwise. */
export function toPresetName(name: string | undefined): PresetName {
  return PRESET_NAMES.find((presetName) => presetName === name) ?? "custom";
}

/** Resolves once every edit made so far has been accepted or refused. */
export async function waitForSettings(): Promise<void> {
  await lastEdit;
}

export function dismissRefusedEdit(): void {
  editError.value = undefined;
}

/** Runs `edit` after the earlier ones. Its error becomes `refusedEditError`. */
function enqueueEdit(edit: () => Promise<void>): Promise<void> {
  const finished = lastEdit.then(async () => {
    dismissRefusedEdit();
    try {
      await edit();
    } catch (error) {
      editError.value = toErrorInfo(error);
    }
  });
  lastEdit = finished;
  return finished;
}

async function validateConfiguration(
  { datasetId, form }: Pick<Configuration, "datasetId" | "form">,
  values: SettingsInput,
): Promise<Configuration> {
  const validated = await call("training.controls.validate_settings", [values, datasetId]);
  return { datasetId, form, validated };
}

function acceptConfiguration(next: Configuration, { showsDraft = true } = {}): void {
  batch(() => {
    setConfiguration(next);
    suggestedRate.value = undefined;
    if (!next.validated.preset_name) lastCustomSettings.value = next.validated.values;
    if (showsDraft) showDraftNetwork();
  });
}

/** Applies all of `changes`, or throws and applies none. */
async function applyChanges(changes: SettingsInput): Promise<void> {
  const current = requireConfiguration();
  const values = { ...current.validated.values, ...changes };
  acceptConfiguration(await validateConfiguration(current, values));
}

/**
 * Returns a configuration with as many of `values` as are valid for the data set. The others take
 * the default preset's values, and the first refusal becomes `refusedEditError`.
 */
async function fitSettings(
  datasetId: string,
  getValues: (form: SettingsForm) => SettingsInput,
): Promise<Configuration> {
  const form = await call("training.controls.get_settings_form", [datasetId]);
  const values = getValues(form);
  try {
    return await validateConfiguration({ datasetId, form }, { ...form.presets.quick, ...values });
  } catch (error) {
    editError.value = toErrorInfo(error);
  }
  let fitted = await validateConfiguration({ datasetId, form }, form.presets.quick);
  for (const [name, value] of Object.entries(values)) {
    const candidate = { ...fitted.validated.values, [name]: value };
    fitted = await validateConfiguration(fitted, candidate).catch(() => fitted);
  }
  return fitted;
}

/** Shows a stored preset's `name` until `initializeSettings` has finished. */
export function showStoredPreset(name: PresetName): void {
  pendingPreset.value ??= { name };
  const shown = pendingPreset.peek();
  initialization.promise.then(() => {
    if (pendingPreset.peek() === shown) pendingPreset.value = undefined;
  });
}

/** Applies stored settings, or the preset that they came from. Edits wait for the first call. */
export async function initializeSettings(
  datasetId: string,
  presetName: PresetName,
  values: SettingsInput,
): Promise<void> {
  try {
    const next = await fitSettings(datasetId, (form) => form.presets[presetName] ?? values);
    acceptConfiguration(next, { showsDraft: false });
  } finally {
    initialization.resolve();
  }
}

/** Lets the Custom preset restore `values`, unless it already has settings to restore. */
export function offerCustomSettings(values: SettingsInput): void {
  lastCustomSettings.value ??= values;
}

/** Replaces all settings, and the data set if `datasetId` is given. The worker must hold it. */
export function replaceSettings(values: SettingsInput, datasetId?: string): Promise<void> {
  clearFieldInputs();
  return enqueueEdit(async () => {
    const targetId = datasetId ?? requireConfiguration().datasetId;
    acceptConfiguration(await fitSettings(targetId, () => values));
  });
}

export async function selectPreset(name: PresetName): Promise<void> {
  const request = { name };
  pendingPreset.value = request;
  clearFieldInputs();
  await enqueueEdit(async () => {
    const { datasetId, validated } = requireConfiguration();
    const customValues = lastCustomSettings.peek() ?? validated.values;
    acceptConfiguration(await fitSettings(datasetId, (form) => form.presets[name] ?? customValues));
  });
  if (pendingPreset.peek() === request) pendingPreset.value = undefined;
}

/** Trains on all of another data set, which the worker must hold. A preset is fitted to it. */
export function switchDataset(datasetId: string): Promise<void> {
  clearFieldInputs();
  return enqueueEdit(async () => {
    const { validated } = requireConfiguration();
    const presetName = toPresetName(validated.preset_name);
    const { examples: _, ...customValues } = validated.values;
    acceptConfiguration(
      await fitSettings(datasetId, (form) => form.presets[presetName] ?? customValues),
    );
  });
}

/** Replaces the hidden layers with `transform` of them, once earlier edits have been applied. */
export function editHiddenLayers(
  transform: (layers: LayerConfig[]) => readonly LayerConfig[],
): Promise<void> {
  clearFieldInput("hidden");
  return enqueueEdit(async () => {
    await applyChanges({ hidden: transform(hiddenLayers.peek()) });
    await retryInvalidInputs();
  });
}

async function applySetting(name: string, value: FieldInput["value"]): Promise<void> {
  if (!RATE_DEPENDENCIES.includes(name)) return applyChanges({ [name]: value });
  const { values } = requireConfiguration().validated;
  const activation = name === "activation" ? String(value) : values.activation;
  const optimiser = name === "optimiser" ? String(value) : values.optimiser;
  const eta = await call("training.controls.suggest_learning_rate", [activation, optimiser]);
  await applyChanges({ [name]: value, eta });
  suggestedRate.value = eta;
}

/** Applies typed `text`. If it is refused, the error is attached to its text box. */
async function applyText(name: string, text: FieldInput["value"]): Promise<void> {
  const error = await applySetting(name, text).then(() => undefined, toErrorInfo);
  if (fieldInputs.peek().get(name)?.value === text) setFieldInput(name, { value: text, error });
}

/** Settings constrain each other, so an edit can make refused text valid. */
async function retryInvalidInputs(exceptName?: string): Promise<void> {
  for (const [name, { value, error }] of fieldInputs.peek()) {
    if (error && name !== exceptName) await applyText(name, value);
  }
}

/** Sets a setting from a text box, which goes on showing `text` as typed. */
export function enterSettingText(name: string, text: string): Promise<void> {
  setFieldInput(name, { value: text, error: fieldInputs.peek().get(name)?.error });
  return enqueueEdit(async () => {
    await applyText(name, text);
    await retryInvalidInputs(name);
  });
}

/** Sets a setting from a select, a checkbox or a slider, which reverts if `value` is refused. */
export async function selectSettingValue(name: string, value: FieldInput["value"]): Promise<void> {
  const input = { value };
  setFieldInput(name, input);
  if (RATE_DEPENDENCIES.includes(name)) clearFieldInput("eta");
  await enqueueEdit(async () => {
    await applySetting(name, value);
    await retryInvalidInputs();
  });
  if (fieldInputs.peek().get(name) === input) clearFieldInput(name);
}

/** Returns the URL of this site with `values` in its fragment. */
export async function createSettingsLink(values: SettingsInput): Promise<string> {
  const parameters = await call("training.links.encode_link", [values]);
  return new URL(`#${new URLSearchParams(parameters)}`, location.href).href;
}
