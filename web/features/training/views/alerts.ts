// Errors in the settings, and the run's failure or advice.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError } from "../../../components/feedback.ts";
import type { ErrorInfo } from "../../../lib/errors.ts";
import { formatError, tCommon } from "../../../lib/i18n/translate.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { dismissAdvice, isAdviceRelevant } from "../state/advice.ts";
import { clearFieldInputs, invalidInputError } from "../state/field_inputs.ts";
import { retryRun, runError, runReport } from "../state/run.ts";
import { dismissRefusedEdit, refusedEditError } from "../state/settings.ts";

function renderDismissButton(onDismiss: () => void): TemplateResult {
  return renderButton("×", onDismiss, { className: "small", ariaLabel: tCommon("dismiss") });
}

function renderErrorBanner(message: string, button: TemplateResult): TemplateResult {
  return html`<div class="message banner error"><p role="alert">${message}</p>${button}</div>`;
}

function renderSettingsError(): TemplateResult | typeof nothing {
  const [editError, inputError] = [refusedEditError.value, invalidInputError.value];
  if (editError) {
    const message = `${formatError(editError)} ${t("settings.not_applied")}`;
    return renderErrorBanner(message, renderDismissButton(dismissRefusedEdit));
  }
  if (!inputError) return nothing;
  const revertButton = renderButton(t("settings.revert"), clearFieldInputs, {
    testId: "revert-setting",
    className: "small",
  });
  return renderErrorBanner(
    `${formatError(inputError)} ${t("settings.blocks_start")}`,
    revertButton,
  );
}

function renderFailure(report: RunReport, failure: ErrorInfo): TemplateResult {
  const eta = failure.values?.suggestion;
  const retryButton =
    typeof eta === "number"
      ? renderButton(t("run.retry", { eta }), () => retryRun(report, eta), { className: "small" })
      : nothing;
  return html`
    <div class="message banner error" role="alert" data-testid="advice">
      <p>${formatError(failure)} ${retryButton}</p>
      ${renderDismissButton(dismissAdvice)}
    </div>`;
}

function renderRunAdvice(): TemplateResult | typeof nothing {
  const report = runReport.value;
  if (!report || !isAdviceRelevant.value) return nothing;
  if (report.failure) return renderFailure(report, report.failure);
  if (!report.advice) return nothing;
  return html`
    <div class="message banner warning">
      <p
        role="status"
        data-testid="advice"
        data-code=${report.advice.code}
      >${formatError(report.advice)}</p>
      ${renderDismissButton(dismissAdvice)}
    </div>`;
}

export function renderAlerts(): TemplateResult {
  return html`${renderSettingsError()}${renderError(runError.value)}${renderRunAdvice()}`;
}
