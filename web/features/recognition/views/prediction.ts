// The text that was read, a sentence about the selected symbol, and the network's outputs.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderProgress } from "../../../components/feedback.ts";
import { renderImage } from "../../../components/image.ts";
import { formatPercent } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import {
  downloadProgress,
  hasWorkerStarted,
  workerStatus,
} from "../../../lib/worker/main_worker.ts";
import { predictingNetwork } from "../../training/state/networks.ts";
import { t } from "../messages/index.ts";
import type { CorrectedReading, CorrectedSymbol } from "../state/corrections.ts";
import "./shrink_to_fit.ts";

const MAX_BAR_COUNT = 10;
/** A longer text is set in a small font and wraps. A shorter one is scaled to fit its line. */
const MAX_LARGE_TEXT_LENGTH = 8;
const MAX_LARGE_TEXT_LINE_COUNT = 2;
const NO_BREAK_SPACE = "\u00a0";

function formatConfidence(reading: CorrectedReading, symbol: CorrectedSymbol): string {
  const values = { label: symbol.label, value: formatPercent(symbol.confidence) };
  if (symbol.is_sign) return t("prediction.sign", values);
  if (reading.returns_labels) return t("prediction.label_only", values);
  return t(reading.sums_to_one ? "prediction.probability" : "prediction.score", values);
}

function formatTrueLabel({ true_label, is_training_example }: CorrectedReading): string {
  if (true_label === undefined) return "";
  const key = is_training_example ? "prediction.training_label" : "prediction.true_label";
  return t(key, { label: true_label });
}

function renderStatus(
  reading: CorrectedReading | undefined,
  symbol: CorrectedSymbol | undefined,
): TemplateResult | string {
  if (!hasWorkerStarted.value && workerStatus.value !== "error") {
    return renderProgress(tCommon("starting"), downloadProgress.value);
  }
  if (!reading) return t("prediction.no_input");
  if (!symbol) return t("prediction.no_symbols");
  if (symbol.correctedLabel) return t("prediction.corrected", { label: symbol.label });
  return html`
    ${formatConfidence(reading, symbol)}
    ${symbol.doubtful ? html`<span class="chip warning">${t("symbol.doubtful")}</span>` : nothing}
    ${reading.left_out.length ? t("symbol.left_out") : nothing}
    ${formatTrueLabel(reading)}`;
}

function renderText(text: string): TemplateResult {
  const lineCount = text.split("\n").length;
  const isLong = text.length > MAX_LARGE_TEXT_LENGTH || lineCount > MAX_LARGE_TEXT_LINE_COUNT;
  return html`
    <dl-shrink-to-fit>
      <output
        class=${isLong ? "long" : ""}
        data-testid="prediction"
        aria-label=${t("prediction.label")}
        title=${text}
      >${text}</output>
    </dl-shrink-to-fit>`;
}

function renderNetworkInput(symbol: CorrectedSymbol | undefined): TemplateResult {
  const caption = t("prediction.network_input");
  return html`<figure>
    ${renderImage(symbol?.image, caption, "network-input")}<figcaption>${caption}</figcaption>
  </figure>`;
}

/** The text of `reading` and the confidence in its selected `symbol`. */
export function renderPrediction(
  reading: CorrectedReading | undefined,
  symbol: CorrectedSymbol | undefined,
  showsNetworkInput: boolean,
): TemplateResult {
  return html`
    <div class="prediction">
      <div>
        ${renderText(reading?.text ?? "")}
        <div class="note">${renderStatus(reading, symbol)}</div>
      </div>
      ${showsNetworkInput ? renderNetworkInput(symbol) : nothing}
    </div>`;
}

/** Without a reading, only the pretrained network's labels are known. */
function getPlaceholderLabel(index: number): string {
  return predictingNetwork.value.kind === "pretrained" ? String(index) : NO_BREAK_SPACE;
}

/** A bar for each of the highest outputs for `symbol`, in the order of the labels. */
export function renderOutputBars(
  reading: CorrectedReading | undefined,
  symbol: CorrectedSymbol | undefined,
): TemplateResult {
  const outputs = symbol?.outputs ?? new Array<number>(MAX_BAR_COUNT).fill(0);
  const indices = [...outputs.keys()]
    .sort((first, second) => outputs[second] - outputs[first])
    .slice(0, MAX_BAR_COUNT)
    .sort((first, second) => first - second);
  const showsValues = symbol && !symbol.is_sign && !reading?.returns_labels;

  function renderBar(index: number): TemplateResult {
    const label = reading?.names[index] ?? getPlaceholderLabel(index);
    const percent = 100 * outputs[index];
    return html`<li
      class=${label === symbol?.label ? "predicted" : ""}
      title="${label}: ${formatPercent(outputs[index])}"
    >
      <span class="value">${showsValues ? Math.round(percent) : ""}</span>
      <span class="track"><span style="height:${percent}%"></span></span>
      <span class="name">${label}</span>
    </li>`;
  }
  const title = t(reading?.sums_to_one === false ? "outputs.scores" : "outputs.probabilities");
  return html`<ul class="output-bars" aria-label=${title}>${indices.map(renderBar)}</ul>`;
}
