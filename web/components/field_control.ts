// The control for a setting that Python describes with a `Field`.
import { live } from "lit/directives/live.js";
import { html, type TemplateResult } from "lit/html.js";
import type { ErrorInfo } from "../lib/errors.ts";
import { formatExactNumber } from "../lib/i18n/format.ts";
import { translateTerm } from "../lib/i18n/translate.ts";
import type { FieldDescription } from "../lib/worker/api.generated.ts";
import { getEventValue, renderCheckbox, renderSelect } from "./inputs.ts";

export interface FieldControlOptions {
  /** The control's test id is `<testIdPrefix>-<field name>`. */
  testIdPrefix?: string;
  /** By default, the translation of the field's name. */
  label?: string;
  /** Marks the control as invalid if the error names its field. */
  error?: ErrorInfo;
}

function formatFieldValue(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ");
  return typeof value === "number" ? formatExactNumber(value) : String(value);
}

/** Renders a checkbox, a select or a text box. `onInput` receives a text box's unparsed text. */
export function renderFieldControl(
  field: FieldDescription,
  value: unknown,
  onInput: (value: string | boolean) => unknown,
  { testIdPrefix = "setting", label = translateTerm(field.name), error }: FieldControlOptions = {},
): TemplateResult {
  const testId = `${testIdPrefix}-${field.name}`;
  if (field.kind === "boolean") return renderCheckbox(label, value === true, onInput, testId);
  if (field.kind === "choice") {
    const options = field.choices.map((choice) => ({
      value: choice,
      label: translateTerm(choice),
    }));
    return renderSelect(label, String(value), options, onInput, { testId });
  }
  return html`
    <label class="field">
      <span>${label}</span>
      <input
        type="text"
        data-testid=${testId}
        autocomplete="off"
        inputmode=${field.kind === "list" ? "text" : "decimal"}
        aria-invalid=${error?.values?.name === field.name}
        .value=${live(formatFieldValue(value))}
        @input=${(event: Event) => onInput(getEventValue(event))}
      />
    </label>`;
}
