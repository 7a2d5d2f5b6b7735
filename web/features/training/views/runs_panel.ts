// The Runs panel: saved runs, models and comparisons, and backups.
import { repeat } from "lit/directives/repeat.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton, renderDeleteButton } from "../../../components/buttons.ts";
import { renderChart } from "../../../components/chart/chart.ts";
import { renderUnsavedBadge } from "../../../components/feedback.ts";
import { renderCheckbox, renderSelect } from "../../../components/inputs.ts";
import { formatDateTime, formatPercent, MIN_COUNT_FOR_PERCENT } from "../../../lib/i18n/format.ts";
import { tCommon, translateTerm } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import { navigate } from "../../../lib/router.ts";
import { findRecord, isUnsaved, type StoredRecord } from "../../../lib/storage/index.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { MNIST_ID } from "../../datasets/state/datasets.ts";
import { t } from "../messages/index.ts";
import { isComparisonRunning, openComparison } from "../state/comparison.ts";
import { downloadSavedModel } from "../state/model_files.ts";
import { deleteModel, savedModels, selectNetwork } from "../state/networks.ts";
import { deleteRun, getExtraEpochCount, openRun } from "../state/run.ts";
import {
  OVERLAY_METRICS,
  overlaidCurves,
  overlaidRunIds,
  overlayMetric,
  selectOverlayMetric,
  setRunOverlaid,
} from "../state/run_overlay.ts";
import {
  deleteSavedComparison,
  type SavedComparison,
  savedComparisons,
} from "../state/saved_comparisons.ts";
import { renameRun, type SavedRun, savedRuns } from "../state/saved_runs.ts";
import { renderBackupSection } from "./backup.ts";
import { formatRunSummary } from "./run_summary.ts";

const CHART_HEIGHT_PX = 260;
/** The number of colours in the charts' palette. Further curves repeat them, dashed. */
const COLOR_COUNT = 7;

function renderOverlayChart(): TemplateResult | typeof nothing {
  if (!overlaidCurves.value.length) return nothing;
  const isAccuracy = overlayMetric.value === "validation_accuracy";
  const metricSelect = renderSelect(
    t("runs.metric"),
    overlayMetric.value,
    OVERLAY_METRICS.map((value) => ({ value, label: t(`metric.${value}`) })),
    selectOverlayMetric,
    { className: "inline" },
  );
  const chart = renderChart({
    title: t("runs.chart"),
    xLabel: tCommon("chart.epoch"),
    yLabel: t(`metric.${overlayMetric.value}`),
    yScale: isAccuracy ? "percent" : "linear",
    height: CHART_HEIGHT_PX,
    series: overlaidCurves.value.map(({ name, epochs, values }, index) => ({
      label: name,
      xs: epochs,
      ys: values,
      isDashed: index >= COLOR_COUNT,
    })),
  });
  return html`${metricSelect}${chart}`;
}

function formatRunStatus(report: RunReport): string {
  if (report.state === "failed") return t("runs.diverged");
  if (report.state !== "done") {
    return t("runs.paused", { epoch: report.epoch, epochs: report.settings.epochs });
  }
  const { test_size: count, test_correct_count: correctCount = 0 } = report;
  if (!count) return t("runs.untested");
  const accuracy =
    count < MIN_COUNT_FOR_PERCENT
      ? `${correctCount}/${count}`
      : formatPercent(correctCount / count, 2);
  const testScore = t("runs.test_score", { accuracy, count });
  const validationAccuracy =
    report.current_validation?.accuracy ?? report.history.validation_accuracy.values.at(-1);
  if (validationAccuracy === undefined) return testScore;
  const validationScore = t("runs.validation_score", {
    accuracy: formatPercent(validationAccuracy, 2),
  });
  return `${validationScore}; ${testScore}`;
}

function renderDownloadButton(label: string, kind: "model" | "run", id: string): TemplateResult {
  const downloadModel = () => runAction(() => downloadSavedModel(kind, id));
  return renderButton(label, downloadModel, { className: "small" });
}

/** A run whose data set was deleted cannot be opened, but its network can be downloaded. */
function renderOpenButtons({ id, report }: SavedRun): TemplateResult {
  if (report.dataset_id !== MNIST_ID && !findRecord("data", report.dataset_id)) {
    return renderDownloadButton(t("runs.download_network"), "run", id);
  }
  const extraEpochs = getExtraEpochCount(report);
  const showRun = (options?: Parameters<typeof openRun>[1]) => {
    navigate("train", "");
    scrollTo(0, 0);
    openRun(id, options);
  };
  const continueLabel = extraEpochs
    ? t("runs.extend", { epochs: extraEpochs })
    : t("runs.continue");
  return html`
    ${renderButton(t("runs.open"), () => showRun(), { testId: "open", className: "small" })}
    ${renderButton(continueLabel, () => showRun({ resume: true, extraEpochs }), {
      testId: "continue",
      className: "small",
      disabled: report.state !== "paused" && !extraEpochs,
    })}`;
}

function renderRunEntry(run: SavedRun): TemplateResult {
  const { id, name, updated, report } = run;
  const handleRename = ({ target }: { target: HTMLInputElement }) => {
    renameRun(id, target.value);
    // A blank or duplicate name may leave the state as it was, so no render would reset the field.
    target.value = findRecord("run", id)?.name ?? name;
  };
  const overlayCheckbox = renderCheckbox(
    t("runs.overlay"),
    overlaidRunIds.value.has(id),
    (isChecked) => setRunOverlaid(id, isChecked),
    "compare",
  );
  return html`
    <li data-testid="saved-run">
      <div>
        <input aria-label=${t("runs.name")} maxlength="80" .value=${name} @change=${handleRename} />
        ${renderUnsavedBadge(isUnsaved(id))}
        <p class="note">${formatRunSummary(report)}</p>
        <p class="note">${formatRunStatus(report)} · ${formatDateTime(updated)}</p>
      </div>
      <div class="row compact">
        ${overlayCheckbox} ${renderOpenButtons(run)}
        ${renderDeleteButton(name, () => deleteRun(id))}
      </div>
    </li>`;
}

function renderModelEntry({ id, name }: StoredRecord<"model">): TemplateResult {
  const selectModel = () => runAction(() => selectNetwork(id));
  return html`
    <li data-testid="saved-model">
      <p>${name} ${renderUnsavedBadge(isUnsaved(id))}</p>
      <div class="row compact">
        ${renderButton(tCommon("use"), selectModel, { className: "small" })}
        ${renderDownloadButton(tCommon("download"), "model", id)}
        ${renderDeleteButton(name, () => deleteModel(id))}
      </div>
    </li>`;
}

function renderComparisonEntry(saved: SavedComparison): TemplateResult {
  const { comparison, updated, records } = saved;
  const title = t("runs.comparison", {
    setting: translateTerm(comparison.settingName),
    count: comparison.results.length,
  });
  const showComparison = () => {
    openComparison(saved);
    navigate("train", "compare");
  };
  return html`
    <li data-testid="saved-comparison">
      <div>
        <p>${title} ${renderUnsavedBadge(isUnsaved(records[0].id))}</p>
        <p class="note">${formatDateTime(updated)}</p>
      </div>
      <div class="row compact">
        ${renderButton(t("runs.open"), showComparison, {
          testId: "open-comparison",
          className: "small",
          disabled: isComparisonRunning.value,
        })}
        ${renderDeleteButton(title, () => deleteSavedComparison(saved))}
      </div>
    </li>`;
}

function renderEntryList(title: string, entries: TemplateResult[]): unknown {
  return entries.length ? html`<h2>${title}</h2><ul class="entries">${entries}</ul>` : nothing;
}

export function renderRunsPanel(): TemplateResult {
  return html`
    <p class="note">${t(savedRuns.value.length ? "runs.about" : "runs.none")}</p>
    ${renderOverlayChart()}
    <ul class="entries">${repeat(savedRuns.value, ({ id }) => id, renderRunEntry)}</ul>
    ${renderEntryList(t("runs.models"), savedModels.value.map(renderModelEntry))}
    ${renderEntryList(t("runs.comparisons"), savedComparisons.value.map(renderComparisonEntry))}
    ${renderBackupSection()}`;
}
