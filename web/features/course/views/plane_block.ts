// A heatmap with points on top, which can be touched with a pointer or with the keyboard.
import { html, nothing, svg, type TemplateResult } from "lit/html.js";
import { renderImage } from "../../../components/image.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import type { PlaneBlock } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import type { BlockContext } from "./block_context.ts";

/** Receives a position as fractions of the plane, from its top left corner. */
type TouchHandler = (x: number, y: number) => void;
type ElementEvent<Base extends Event> = Base & { currentTarget: HTMLElement };

const ARROW_DIRECTIONS: Partial<Record<string, [number, number]>> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};
const KEYBOARD_STEP = 1 / 28; // one pixel of a digit
/** Below 1, so that a touch on the far edge is still inside the last pixel. */
const MAX_FRACTION = 0.999;
/** A wider heatmap samples a continuous function, and is smoothed. A digit shows its pixels. */
const MAX_PIXELATED_WIDTH = 30;

function clampFraction(fraction: number): number {
  return Math.min(Math.max(fraction, 0), MAX_FRACTION);
}

function handlePointer(event: ElementEvent<PointerEvent>, onTouch: TouchHandler): void {
  if (!event.buttons) return;
  const { x, y, width, height } = event.currentTarget.getBoundingClientRect();
  onTouch(clampFraction((event.clientX - x) / width), clampFraction((event.clientY - y) / height));
}

/** The keyboard cursor's position is in the element's `--x` and `--y`, where CSS draws it. */
function handleKey(event: ElementEvent<KeyboardEvent>, onTouch: TouchHandler): void {
  const { style } = event.currentTarget;
  const x = Number(style.getPropertyValue("--x") || 0.5);
  const y = Number(style.getPropertyValue("--y") || 0.5);
  const direction = ARROW_DIRECTIONS[event.key];
  if (direction) {
    event.preventDefault();
    style.setProperty("--x", String(clampFraction(x + direction[0] * KEYBOARD_STEP)));
    style.setProperty("--y", String(clampFraction(y + direction[1] * KEYBOARD_STEP)));
  } else if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    onTouch(x, y);
  }
}

/** The two classes differ in shape as well as in colour. */
function renderPoint([x, y, label]: number[]): TemplateResult {
  return label
    ? svg`<circle class="positive" cx=${x} cy=${y} r="0.014" />`
    : svg`<rect class="negative" x=${x - 0.012} y=${y - 0.012} width="0.024" height="0.024" />`;
}

function renderAxis(className: string, label: string, start: number, end: number): TemplateResult {
  return html`<p class="note ${className}">
    <span>${formatNumber(Math.round(start))}</span>
    <span>${label}</span>
    <span>${formatNumber(Math.round(end))}</span>
  </p>`;
}

export function renderPlaneBlock(
  block: PlaneBlock,
  { texts, onEvent }: BlockContext,
): TemplateResult {
  const { title, heatmap, is_touchable: isTouchable } = block;
  const [left, right, bottom, top] = block.bounds;
  const [xLabel, yLabel] = block.axis_labels.map((key) => texts.formatText(key));
  const label = texts.formatText(title);
  const sendTouch: TouchHandler = (x, y) => {
    if (!isTouchable) return;
    onEvent?.({ kind: "touch", title, x: left + x * (right - left), y: top + y * (bottom - top) });
  };
  const onPointer = (event: ElementEvent<PointerEvent>) => handlePointer(event, sendTouch);
  return html`<div class="plane-axes ${heatmap.width > MAX_PIXELATED_WIDTH ? "smooth" : ""}">
    ${yLabel ? renderAxis("y-axis", yLabel, bottom, top) : nothing}
    <div
      class="plane"
      data-testid="plane"
      tabindex=${isTouchable ? 0 : nothing}
      role=${isTouchable ? "application" : nothing}
      aria-label=${isTouchable ? `${label}. ${t("plane.keyboard_help")}` : nothing}
      @pointerdown=${onPointer}
      @pointermove=${onPointer}
      @keydown=${(event: ElementEvent<KeyboardEvent>) => handleKey(event, sendTouch)}
    >
      ${renderImage(heatmap, label)}
      <svg viewBox="0 0 1 1" aria-hidden="true">
        <path d=${block.boundary.map((segment) => `M${segment}`).join("")} />
        <polyline points=${block.path.join(" ")} />
        ${block.points.map(renderPoint)}
      </svg>
    </div>
    ${xLabel ? renderAxis("x-axis", xLabel, left, right) : nothing}
  </div>`;
}
