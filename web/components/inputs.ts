import { live } from "lit/directives/live.js";
import { html, nothing, type TemplateResult } from "lit/html.js";

/** Returns the value of the `<input>`, `<select>` or `<textarea>` that fired `event`. */
export function getEventValue(event: Event): string {
  return (event.target as HTMLInputElement).value;
}

export interface SelectOption<Value extends string = string> {
  value: Value;
  label: string;
}

export function renderSelect<Value extends string>(
  label: string,
  selectedValue: Value,
  options: readonly SelectOption<Value>[],
  onSelect: (value: Value) => unknown,
  { testId, className = "" }: { testId?: string; className?: string } = {},
): TemplateResult {
  const renderOption = (option: SelectOption<Value>) =>
    html`<option
      value=${option.value}
      .selected=${live(option.value === selectedValue)}
    >${option.label}</option>`;
  const handleChange = (event: Event) => onSelect(getEventValue(event) as Value);
  return html`
    <label class="field ${className}">
      <span>${label}</span>
      <select data-testid=${testId ?? nothing} @change=${handleChange}>
        ${options.map(renderOption)}
      </select>
    </label>`;
}

export function renderCheckbox(
  label: string,
  isChecked: boolean,
  onToggle: (isChecked: boolean) => unknown,
  testId?: string,
): TemplateResult {
  return html`
    <label class="checkbox">
      <input
        type="checkbox"
        data-testid=${testId ?? nothing}
        .checked=${live(isChecked)}
        @change=${() => onToggle(!isChecked)}
      />
      ${label}
    </label>`;
}
