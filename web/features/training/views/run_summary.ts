import { formatExactNumber } from "../../../lib/i18n/format.ts";
import { translateTerm } from "../../../lib/i18n/translate.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { getDatasetName } from "../../datasets/state/datasets.ts";
import { t } from "../messages/index.ts";
import type { Configuration } from "../state/workspace.ts";

export type RunDescription = Pick<RunReport, "settings" | "layers" | "dataset_id">;

/** Describes the run that Start would create. */
export function describeNextRun({ datasetId, form, validated }: Configuration): RunDescription {
  return {
    settings: validated.values,
    layers: [form.input_size, ...validated.values.hidden, form.output_size],
    dataset_id: datasetId,
  };
}

export function formatLayers({ layers }: RunDescription): string {
  return layers.join("–");
}

export function formatDatasetName({ dataset_id }: RunDescription): string {
  return getDatasetName(dataset_id) ?? t("summary.dataset_missing");
}

/** Returns a run's settings as one line. Runs that differ in any setting get different lines. */
export function formatRunSummary(run: RunDescription): string {
  const { settings } = run;
  const parts = [
    formatLayers(run),
    translateTerm(settings.activation),
    translateTerm(settings.output),
    settings.init !== "auto" && t("summary.init", { init: translateTerm(settings.init) }),
    t("summary.optimiser", {
      optimiser: translateTerm(settings.optimiser),
      eta: formatExactNumber(settings.eta),
    }),
    settings.schedule !== "constant" && translateTerm(settings.schedule),
    settings.weight_decay > 0 &&
      t("summary.weight_decay", { decay: formatExactNumber(settings.weight_decay) }),
    settings.distort && t("summary.distort"),
    settings.stop_at_best && t("summary.stop_at_best"),
    t("summary.seed", { seed: formatExactNumber(settings.seed) }),
    t("summary.length", settings),
  ];
  return `${parts.filter(Boolean).join(", ")} (${formatDatasetName(run)})`;
}
