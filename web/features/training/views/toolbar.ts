// The buttons that control the run, and the preset.
import { html, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderSelect } from "../../../components/inputs.ts";
import { workerStatus } from "../../../lib/worker/main_worker.ts";
import { t } from "../messages/index.ts";
import {
  isRunBusy,
  pauseRun,
  resetRun,
  resumeRun,
  runState,
  startRun,
  stepRun,
} from "../state/run.ts";
import {
  hasCustomSettings,
  PRESET_NAMES,
  type PresetName,
  selectedPresetName,
  selectPreset,
} from "../state/settings.ts";

const RUN_ACTIONS = {
  start: startRun,
  pause: pauseRun,
  resume: resumeRun,
  step: stepRun,
  reset: resetRun,
};

function renderRunButton(name: keyof typeof RUN_ACTIONS, isAllowed: boolean): TemplateResult {
  const primaryAction = runState.value === "paused" ? "resume" : "start";
  return renderButton(t(`toolbar.${name}`), RUN_ACTIONS[name], {
    testId: name,
    className: name === primaryAction ? `${name} primary` : name,
    disabled: !isAllowed || workerStatus.value !== "ready",
    allowsRepeat: name === "step",
  });
}

function renderPresetSelect(): TemplateResult {
  const names: PresetName[] = [...PRESET_NAMES];
  if (hasCustomSettings.value || selectedPresetName.value === "custom") names.push("custom");
  const options = names.map((name) => ({
    value: name,
    label: `${t(`preset.${name}`)}: ${t(`preset.${name}.about`)}`,
  }));
  return renderSelect(t("preset"), selectedPresetName.value, options, selectPreset, {
    testId: "preset",
    className: "inline",
  });
}

export function renderToolbar(): TemplateResult {
  const state = runState.value;
  return html`
    <div class="row toolbar" data-focus-group>
      ${renderRunButton("start", !isRunBusy.value)}
      ${renderRunButton("pause", state === "running")}
      ${renderRunButton("resume", state === "paused")}
      ${renderRunButton("step", state === "paused" || state === "idle")}
      ${renderRunButton("reset", state !== "idle")}
      ${renderPresetSelect()}
    </div>`;
}
