// The outcome of a program's latest run. The Code view and the course's exercises share it.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import { renderScrollArea } from "../../../components/table.ts";
import { formatScore } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { t } from "../messages/index.ts";
import { getProgramName } from "../state/file_names.ts";
import { createErrorItem } from "../state/output.ts";
import { isWaitingForPackages } from "../state/packages.ts";
import type { ProgramRef } from "../state/programs.ts";
import { type Execution, getExecution, liveRun, runnerStatus } from "../state/runner.ts";
import { sandboxDownloadProgress } from "../state/sandbox.ts";
import { sendNetwork } from "../state/send_network.ts";
import { renderInputPrompt } from "./input_prompt.ts";
import { renderErrorItem, renderOutput } from "./output.ts";

const DEFINES_NETWORK_PATTERN = /def (predict|feedforward|query|forward)/;

function renderScore({ scores }: Execution, variable: string): TemplateResult | typeof nothing {
  if (!Object.hasOwn(scores, variable)) return nothing;
  const score = formatScore(scores[variable].correct_count, scores[variable].example_count);
  return html`<span role="status" data-testid="code-score">${t("network.score", { score })}</span>`;
}

function renderNetworkRow(execution: Execution, variable: string): TemplateResult {
  const label = t("network.send", { name: variable });
  return html`<div class="row">
    ${renderButton(label, () => sendNetwork(execution, variable), { testId: "send-network" })}
    ${renderScore(execution, variable)}
  </div>`;
}

function renderNetworkRows(execution: Execution): TemplateResult[] {
  const isLive = liveRun.value?.executionId === execution.id;
  const variables = isLive ? (execution.result?.networks ?? []) : [];
  return variables.map((variable) => renderNetworkRow(execution, variable));
}

/** Renders a button for each network among the variables of a notebook. */
export function renderNotebookNetworks(projectId: string, path: string): unknown {
  const execution = getExecution(getProgramName(projectId, path));
  if (!execution?.result?.networks.length) return nothing;
  return [renderNetworkRows(execution), renderError(execution.error)];
}

/** Whether the program succeeded and defines a network, but left none in a top-level variable. */
function hasUnreachableNetwork({ result, source }: Execution): boolean {
  if (!result || result.traceback || result.networks.length) return false;
  return DEFINES_NETWORK_PATTERN.test(source);
}

function renderOutcome(execution: Execution, verdict: unknown): TemplateResult {
  const { output, error, result } = execution;
  const items = html`<div data-testid="code-output">${renderOutput(output, nothing)}</div>`;
  const showsNetworkHint = !verdict && hasUnreachableNetwork(execution);
  return html`
    ${output.length ? renderScrollArea(t("output.label"), items, "program-output") : nothing}
    ${renderError(error)}
    ${result?.traceback ? renderErrorItem(createErrorItem(result.traceback)) : nothing}
    ${verdict}
    ${showsNetworkHint ? html`<p class="note">${t("network.not_found")}</p>` : nothing}
    ${renderNetworkRows(execution)}`;
}

/** @param verdict An exercise's rendered verdict, or `nothing`. Omit it outside an exercise. */
export function renderExecution(program: ProgramRef, verdict?: unknown): TemplateResult {
  const status = runnerStatus.value;
  const execution = getExecution(program.name);
  // It scrolls into view at the first output, and again when the program ends.
  const scrollKey =
    status === "idle" ? execution?.result : execution?.output.length && execution.id;
  const statusLabel = status === "loading" ? tCommon("starting") : t("output.running");
  const placeholder = verdict
    ? nothing
    : html`<p class="note program-output">${t("output.placeholder")}</p>`;
  return html`<div class="stack" data-testid="code" data-state=${status} ${scrollIntoView(scrollKey)}>
    ${status === "idle" || isWaitingForPackages.value ? nothing : renderProgress(statusLabel, sandboxDownloadProgress.value)}
    ${execution ? renderOutcome(execution, verdict) : placeholder}
    ${renderInputPrompt()}
  </div>`;
}
