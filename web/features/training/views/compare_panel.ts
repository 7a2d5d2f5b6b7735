// The Compare panel: the form that describes a comparison, above the current one's results.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { renderFieldControl } from "../../../components/field_control.ts";
import { renderSelect } from "../../../components/inputs.ts";
import { tCommon, translateTerm } from "../../../lib/i18n/translate.ts";
import type { FieldDescription, FieldValue } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import {
  comparisonError,
  comparisonForm,
  comparisonProgress,
  editComparisonForm,
  isComparisonRunning,
  startComparison,
  stopComparison,
  suggestionsQuery,
} from "../state/comparison.ts";
import { isComparisonComplete } from "../state/comparison_record.ts";
import { currentComparison } from "../state/saved_comparisons.ts";
import { settingsForm } from "../state/workspace.ts";
import { renderComparisonResults } from "./comparison_results.ts";

/** More curves than this are hard to tell apart on one chart. */
const MAX_VALUE_COUNT = 6;
const SEED_COUNTS = [1, 2, 3, 5, 10];

function setSettingValues(settingValues: FieldValue[]): void {
  editComparisonForm({ settingValues });
}

function renderFields(field: FieldDescription, values: FieldValue[]): TemplateResult {
  const suggestions = suggestionsQuery.value.data;
  const settingNames = suggestions ? Object.keys(suggestions) : [field.name];
  const settingSelect = renderSelect(
    t("compare.setting"),
    field.name,
    settingNames.map((name) => ({ value: name, label: translateTerm(name) })),
    (settingName) => editComparisonForm({ settingName, settingValues: undefined }),
    { testId: "compare-setting" },
  );
  const valueControls = values.map((value, index) =>
    renderFieldControl(field, value, (edited) => setSettingValues(values.with(index, edited)), {
      testIdPrefix: `compare-${index}`,
    }),
  );
  const seedSelect = renderSelect(
    t("compare.seeds"),
    String(comparisonForm.value.seedCount),
    SEED_COUNTS.map((count) => ({ value: String(count), label: String(count) })),
    (count) => editComparisonForm({ seedCount: Number(count) }),
    { testId: "compare-seeds" },
  );
  return html`<div class="fields">${settingSelect}${valueControls}${seedSelect}</div>`;
}

/** Counts `values` as typed, where "0,5" equals 0.5. Python removes duplicates exactly. */
function countDistinctValues(values: FieldValue[]): number {
  return new Set(values.map((value) => String(value).replace(",", ".").trim())).size;
}

function renderStatus(): unknown {
  const progress = comparisonProgress.value;
  if (progress) {
    const { finishedCount: finished, totalCount: total } = progress;
    if (!total) return renderProgress(tCommon("run.loading"));
    return html`<label class="loading">
      <progress value=${finished} max=${total}></progress>
      ${t("compare.progress", { finished, total })}
    </label>`;
  }
  const comparison = currentComparison.value;
  if (!comparison || isComparisonComplete(comparison)) return nothing;
  const counts = { finished: comparison.results.length, total: comparison.runs.length };
  return html`<span class="note">${t("compare.stopped", counts)}</span>`;
}

function renderActions(values: FieldValue[]): TemplateResult {
  const isRunning = isComparisonRunning.value;
  const runCount = countDistinctValues(values) * comparisonForm.value.seedCount;
  const duplicateLastValue = () => setSettingValues([...values, ...values.slice(-1)]);
  const removeLastValue = () => setSettingValues(values.slice(0, -1));
  const stopButton = renderButton(tCommon("stop"), stopComparison, { testId: "compare-stop" });
  return html`<div class="row">
    ${renderButton(t("compare.run", { count: runCount }), startComparison, {
      testId: "compare-run",
      className: "primary",
      disabled: isRunning,
    })}
    ${renderButton(t("compare.add_value"), duplicateLastValue, {
      disabled: !values.length || values.length >= MAX_VALUE_COUNT,
      allowsRepeat: true,
    })}
    ${renderButton(t("compare.remove_value"), removeLastValue, {
      disabled: values.length < 2,
      allowsRepeat: true,
    })}
    ${isRunning ? stopButton : nothing} ${renderStatus()}
  </div>`;
}

export function renderComparePanel(): TemplateResult | typeof nothing {
  const { settingName, settingValues } = comparisonForm.value;
  const field = settingsForm.value?.fields.find(({ name }) => name === settingName);
  if (!field) return nothing;
  const values = settingValues ?? suggestionsQuery.value.data?.[settingName] ?? [];
  return html`
    <p>${t("compare.about")}</p>
    ${renderFields(field, values)} ${renderActions(values)}
    ${renderError(comparisonError.value)} ${renderComparisonResults()}`;
}
