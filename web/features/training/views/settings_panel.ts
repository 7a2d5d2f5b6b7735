// The Settings panel: a control for each setting, and the table of layers.
import { live } from "lit/directives/live.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderTooltip } from "../../../components/feedback.ts";
import { renderFieldControl } from "../../../components/field_control.ts";
import { renderImage } from "../../../components/image.ts";
import { getEventValue } from "../../../components/inputs.ts";
import { formatExactNumber } from "../../../lib/i18n/format.ts";
import { translateTerm } from "../../../lib/i18n/translate.ts";
import type {
  ByteImage,
  FieldDescription,
  SettingsInput,
  TrainingSettings,
} from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { distortionPreview, resampleDistortionPreview } from "../state/distortion_preview.ts";
import { fieldInputs } from "../state/field_inputs.ts";
import { runState } from "../state/run.ts";
import { enterSettingText, selectSettingValue, suggestedLearningRate } from "../state/settings.ts";
import { type Configuration, configuration } from "../state/workspace.ts";
import { renderLayerTable } from "./layer_table.ts";
import { describeNextRun, formatRunSummary } from "./run_summary.ts";

/** 1, 2, 3 and 5 times each power of ten from 1e-5 to 1e6. Parsing avoids rounding errors. */
const SLIDER_STOPS = Array.from({ length: 12 }, (_, index) => index - 5).flatMap((exponent) =>
  [1, 2, 3, 5].map((mantissa) => Number(`${mantissa}e${exponent}`)),
);

function listStops(minimum: number, maximum: number): number[] {
  return [...SLIDER_STOPS.filter((stop) => stop >= minimum && stop < maximum), maximum];
}

/** Returns the values of a setting's slider, or undefined if it has none. */
function getSliderStops(name: string, trainingSize: number): number[] | undefined {
  switch (name) {
    case "eta":
      return listStops(1e-4, 30);
    case "batch":
      return listStops(1, trainingSize);
    case "epochs":
      return listStops(1, 200);
    case "examples":
      return listStops(10, trainingSize);
    case "weight_decay":
      return [0, ...listStops(1e-5, 0.1)];
    default:
      return undefined;
  }
}

function renderSlider(name: string, value: number, stops: readonly number[]): TemplateResult {
  const stopIndex = stops.findLastIndex((stop) => stop <= value);
  return html`<input
    type="range"
    data-testid="slider-${name}"
    aria-label=${translateTerm(name)}
    aria-valuetext=${formatExactNumber(value)}
    max=${stops.length - 1}
    .value=${live(String(Math.max(0, stopIndex)))}
    @input=${(event: Event) => selectSettingValue(name, stops[Number(getEventValue(event))])}
  />`;
}

function renderSetting(
  field: FieldDescription,
  { form, validated }: Configuration,
): TemplateResult {
  const { name } = field;
  const acceptedValues: SettingsInput = validated.values;
  const input = fieldInputs.value.get(name);
  const handleInput = (value: string | boolean) =>
    typeof value === "string" && field.kind !== "choice"
      ? enterSettingText(name, value)
      : selectSettingValue(name, value);
  const control = renderFieldControl(field, input?.value ?? acceptedValues[name], handleInput, {
    // Errors about layers, or about two settings, do not name the field that caused them.
    error: input?.error && { ...input.error, values: { name } },
  });
  const stops = getSliderStops(name, form.training_size);
  const sliderValue = typeof input?.value === "number" ? input.value : acceptedValues[name];
  // Python describes one field per key of `TrainingSettings`.
  const help = t(`help.setting.${name as keyof TrainingSettings}`);
  return html`
    <div class="has-tooltip ${field.kind === "list" ? "wide" : ""}">
      ${control}
      ${stops ? renderSlider(name, Number(sliderValue), stops) : nothing}
      ${renderTooltip(help)}
    </div>`;
}

function renderDistortionPreview(): TemplateResult {
  const renderVariant = (image: ByteImage, index: number) =>
    renderImage(image, t(index === 0 ? "distortion.original" : "distortion.distorted"));
  const rows = distortionPreview.value.data ?? [];
  return html`
    <div class="row" data-testid="distortions">
      ${rows.map((images) => html`<div class="strip">${images.map(renderVariant)}</div>`)}
      ${renderButton(t("distortion.resample"), resampleDistortionPreview, { allowsRepeat: true })}
    </div>`;
}

function renderNotes({ form, validated }: Configuration): TemplateResult {
  const weightCount = validated.layers.reduce((sum, layer) => sum + layer.weight_count, 0);
  const eta = suggestedLearningRate.value;
  return html`
    <p class="note">
      ${t("settings.size", { weightCount, trainingSize: form.training_size })}
      ${eta === undefined ? nothing : t("settings.suggested_rate", { eta })}
      ${runState.value === "idle" ? nothing : t("settings.next_run")}
    </p>`;
}

export function renderSettingsPanel(): TemplateResult | typeof nothing {
  const current = configuration.value;
  if (!current) return nothing;
  return html`
    <div class="stack" data-testid="settings">
      <p class="note">${formatRunSummary(describeNextRun(current))}</p>
      <div class="fields settings">
        ${current.form.fields.map((field) => renderSetting(field, current))}
      </div>
      ${renderLayerTable(current.validated.layers)}
      ${renderNotes(current)}
      ${current.validated.values.distort ? renderDistortionPreview() : nothing}
    </div>`;
}
