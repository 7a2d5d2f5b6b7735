// Loads the notebook view on first use. With the Markdown parser and the sanitiser it is a chunk.
import { signal } from "@preact/signals-core";
import { html } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { createModuleLoader } from "../../../lib/lazy_import.ts";
import { createQuery } from "../../../lib/query.ts";
import { t } from "../messages/cells/index.ts";
import { renderWithEditor } from "./program_editor.ts";

const retryCount = signal(0);
const viewModule = createQuery({
  getRequest: () => retryCount.value,
  fetchData: createModuleLoader("notebook_view", () => import("./notebook_view.ts")),
});

export function renderNotebook(projectId: string, path: string): unknown {
  const { data, error, request } = viewModule.value;
  if (data) return renderWithEditor(() => data.renderNotebookView(projectId, path));
  if (!error || request !== retryCount.value) return renderProgress(t("notebook.loading"));
  return html`${renderError(error)}
    <div class="row">${renderButton(t("notebook.retry"), () => retryCount.value++)}</div>`;
}
