import { html, nothing, type TemplateResult } from "lit/html.js";
import { takeSelectedFiles } from "../lib/files.ts";
import { tCommon } from "../lib/i18n/translate.ts";
import { runAction } from "../lib/notices.ts";

export interface ButtonOptions {
  testId?: string;
  className?: string;
  disabled?: boolean;
  /** Whether the second click of a double click also counts. */
  allowsRepeat?: boolean;
  ariaLabel?: string;
  /** The value of `data-state`. */
  state?: string;
}

export function renderButton(
  label: string,
  onClick: () => unknown,
  { testId, className = "", disabled, allowsRepeat, ariaLabel, state }: ButtonOptions = {},
): TemplateResult {
  const handleClick = (event: MouseEvent) => {
    if (allowsRepeat || event.detail < 2) onClick();
  };
  return html`<button
    type="button"
    class=${className}
    data-testid=${testId ?? nothing}
    data-state=${state ?? nothing}
    aria-label=${ariaLabel ?? nothing}
    ?disabled=${disabled}
    @click=${handleClick}
  >${label}</button>`;
}

/** A button that asks for confirmation, naming `itemName`, before it calls `onDelete`. */
export function renderDeleteButton(itemName: string, onDelete: () => unknown): TemplateResult {
  const confirmAndDelete = () => {
    if (confirm(tCommon("delete.confirm", { name: itemName }))) runAction(onDelete);
  };
  const options = { className: "small", testId: "delete" };
  return renderButton(tCommon("delete"), confirmAndDelete, options);
}

export interface FileButtonOptions {
  testId?: string;
  className?: string;
  accept?: string;
  multiple?: boolean;
  selectsDirectory?: boolean;
  usesCamera?: boolean;
}

export function renderFileButton(
  label: string,
  onSelect: (files: File[]) => unknown,
  { testId, className = "", accept, multiple, selectsDirectory, usesCamera }: FileButtonOptions,
): TemplateResult {
  const handleChange = (event: Event) => {
    const files = takeSelectedFiles(event.target as HTMLInputElement);
    if (files.length) onSelect(files);
  };
  return html`
    <label class="button ${className}">
      ${label}
      <input
        type="file"
        class="visually-hidden"
        data-testid=${testId ?? nothing}
        accept=${accept ?? nothing}
        capture=${usesCamera ? "environment" : nothing}
        ?multiple=${multiple}
        ?webkitdirectory=${selectsDirectory}
        @change=${handleChange}
      />
    </label>`;
}
