// A figure's buttons, menus and sliders.
import { live } from "lit/directives/live.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { getEventValue, renderSelect } from "../../../components/inputs.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import type { ControlsBlock, FieldDescription } from "../../../lib/worker/api.generated.ts";
import type { BlockContext } from "./block_context.ts";
import { createSliderScale } from "./slider_scale.ts";

const PRIMARY_BUTTONS = ["play", "next", "learn"];
/** These replace each other, so the second click of a double click would undo the first. */
const TOGGLE_BUTTONS = ["play", "pause"];

function renderControl(
  field: FieldDescription,
  { texts, values, onEvent }: BlockContext,
): TemplateResult {
  const testId = `figure-${field.name}`;
  const label = texts.formatText(field.name);
  const setValue = (value: string | number) =>
    onEvent?.({ kind: "change", control: field.name, value });
  if (field.kind === "choice") {
    const options = field.choices.map((value) => ({ value, label: texts.formatText(value) }));
    return renderSelect(label, String(values?.[field.name]), options, setValue, { testId });
  }
  const value = Number(values?.[field.name]);
  const scale = createSliderScale(field);
  return html`<label class="field">
    <span>${label}: <b>${formatNumber(value)}</b></span>
    <input
      type="range"
      data-testid=${testId}
      min=${scale.toPosition(field.low)}
      max=${scale.toPosition(field.high)}
      step=${scale.step}
      aria-valuetext=${formatNumber(value)}
      .value=${live(String(scale.toPosition(value)))}
      @input=${(event: Event) => setValue(scale.toValue(Number(getEventValue(event))))}
    />
  </label>`;
}

function renderFigureButton(button: string, { texts, onEvent }: BlockContext): TemplateResult {
  return renderButton(texts.formatText(button), () => onEvent?.({ kind: "press", button }), {
    testId: `figure-${button}`,
    allowsRepeat: !TOGGLE_BUTTONS.includes(button),
    className: PRIMARY_BUTTONS.includes(button) ? "primary" : "",
  });
}

export function renderControlsBlock(block: ControlsBlock, context: BlockContext): TemplateResult {
  const buttons = block.buttons.map((button) => renderFigureButton(button, context));
  const fields = block.names.flatMap(
    (name) => context.fields?.find((field) => field.name === name) ?? [],
  );
  return html`<div class="figure-controls">
    ${buttons.length ? html`<div class="row compact">${buttons}</div>` : nothing}
    ${fields.map((field) => renderControl(field, context))}
  </div>`;
}
