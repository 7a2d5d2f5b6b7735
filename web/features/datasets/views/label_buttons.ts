import { html, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { runAction } from "../../../lib/notices.ts";
import { canLabelCanvas, saveDrawing } from "../state/drawings.ts";

/** A button for each of `labels`, which saves the canvas's contents with that label. */
export function renderLabelButtons(
  labels: readonly string[],
  { testId, isCorrection }: { testId: string; isCorrection: boolean },
): TemplateResult {
  const renderLabelButton = (label: string) =>
    renderButton(label, () => runAction(() => saveDrawing(label, { isCorrection })), {
      disabled: !canLabelCanvas.value,
    });
  return html`
    <div class="label-buttons" data-testid=${testId}>${labels.map(renderLabelButton)}</div>`;
}
