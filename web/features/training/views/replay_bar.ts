// The controls that show the run's network at an earlier step.
import { batch } from "@preact/signals-core";
import { live } from "lit/directives/live.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import type { ChartSpec } from "../../../components/chart/spec.ts";
import { getEventValue } from "../../../components/inputs.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { displayedReplayStep, isRunDisplayed, selectRunNetwork } from "../state/networks.ts";
import { isReplayPlaying, playReplay, replayStep, showReplayStep } from "../state/replay.ts";
import { runReport, snapshotSteps } from "../state/run.ts";

/** An `index` past the last snapshot selects the latest weights. */
function showSnapshot(index: number): void {
  batch(() => {
    selectRunNetwork();
    showReplayStep(snapshotSteps.peek().at(index));
  });
}

function togglePlayback(): void {
  if (isReplayPlaying.peek()) {
    showReplayStep(replayStep.peek());
  } else {
    selectRunNetwork();
    playReplay(() => snapshotSteps.peek());
  }
}

/** Returns a chart's marker of the replayed step. Dragging it selects the nearest snapshot. */
export function createScrubber(report: RunReport): ChartSpec["scrubber"] {
  const step = displayedReplayStep.value;
  const showNearestSnapshot = (epoch: number) => {
    const steps = [...report.snapshot_steps, report.step_count];
    const distances = steps.map((other) => Math.abs(other / report.steps_per_epoch - epoch));
    showSnapshot(distances.indexOf(Math.min(...distances)));
  };
  const x = step === undefined ? undefined : step / report.steps_per_epoch;
  return { x, onDrag: showNearestSnapshot };
}

function formatPosition(report: RunReport, step: number | undefined): string {
  if (step === 0) return t("replay.untrained");
  if (step !== undefined) return t("replay.step", { step, epoch: step / report.steps_per_epoch });
  const hasOnlyFirstSnapshot = report.snapshot_steps.length === 1 && report.step_count > 1;
  return t(hasOnlyFirstSnapshot ? "replay.first_and_last" : "replay.latest");
}

function renderBar(testId: string): TemplateResult {
  const [report, steps, step] = [runReport.value, snapshotSteps.value, displayedReplayStep.value];
  const position = report && steps.length ? formatPosition(report, step) : "";
  const playLabel = t(isReplayPlaying.value ? "replay.pause" : "replay.play");
  const playButton = renderButton(playLabel, togglePlayback, {
    testId: `${testId}-play`,
    className: "small",
    disabled: !steps.length,
  });
  return html`
    <div class="replay" data-testid=${testId} data-step=${step ?? "now"}>
      ${playButton}
      <input
        type="range"
        data-testid="${testId}-slider"
        aria-label=${t("replay.label")}
        aria-valuetext=${position || nothing}
        max=${steps.length}
        ?disabled=${!steps.length}
        .value=${live(String(step === undefined ? steps.length : steps.indexOf(step)))}
        @input=${(event: Event) => showSnapshot(Number(getEventValue(event)))}
      />
      <span class="note">${position}</span>
    </div>`;
}

/** The bar below the charts. */
export function renderReplayBar(): TemplateResult {
  return renderBar("replay");
}

/** The bar above an inspection panel. It appears only while the panel shows the run's network. */
export function renderPanelReplayBar(): TemplateResult | typeof nothing {
  return isRunDisplayed.value && snapshotSteps.value.length ? renderBar("panel-replay") : nothing;
}
