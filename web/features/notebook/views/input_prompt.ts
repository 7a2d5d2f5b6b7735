// The field in which the user answers a program's `input()`.
import { keyed } from "lit/directives/keyed.js";
import { ref } from "lit/directives/ref.js";
import { html } from "lit/html.js";
import { t } from "../messages/kernel/index.ts";
import { type PendingInput, pendingInput } from "../state/runner.ts";
import { renderPackagePrompt } from "./packages.ts";

/** lit calls this before it inserts the element. */
function focusField(field: Element | undefined): void {
  queueMicrotask(() => (field as HTMLInputElement | undefined)?.focus());
}

function renderForm({ prompt, sendLine }: PendingInput): unknown {
  const handleSubmit = (event: SubmitEvent) => {
    event.preventDefault();
    sendLine(String(new FormData(event.target as HTMLFormElement).get("line")));
  };
  return html`<form class="row" @submit=${handleSubmit}>
    <label>
      ${prompt.trim() || t("input.label")}
      <input name="line" data-testid="code-input" autocomplete="off" autocapitalize="off" ${ref(focusField)} />
    </label>
    <button class="small">${t("input.send")}</button>
  </form>`;
}

/** Renders nothing unless a program waits in `input()` or for its packages. */
export function renderInputPrompt(): unknown {
  const input = pendingInput.value;
  return input ? keyed(input, renderForm(input)) : renderPackagePrompt();
}
