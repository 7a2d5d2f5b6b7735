// Runs painting in short slices, so that the page handles input, such as Stop, in between.

const FRAME_BUDGET_MS = 8;

/** A generator that yields after each small amount of painting. */
export type PaintSteps = Generator<void, void, void>;

interface PaintTask {
  context: CanvasRenderingContext2D;
  steps: PaintSteps;
  resolve: () => void;
  reject: (error: unknown) => void;
}

const tasks: PaintTask[] = [];

function runSlice(): void {
  const deadline = performance.now() + FRAME_BUDGET_MS;
  while (tasks.length && performance.now() < deadline) {
    const { context, steps, resolve, reject } = tasks[0];
    try {
      const { done } = steps.next();
      // A canvas defers its drawing until it is read, which would hide the cost from the clock.
      context.getImageData(0, 0, 1, 1);
      if (!done) continue;
      resolve();
    } catch (error) {
      reject(error);
    }
    tasks.shift();
  }
  // Not an animation frame, since a notebook's figures are also encoded in a hidden tab.
  if (tasks.length) setTimeout(runSlice);
}

/** Runs `steps`, which draw on `context`, after earlier ones. `steps.return()` cancels them. */
export function schedulePainting(
  context: CanvasRenderingContext2D,
  steps: PaintSteps,
): Promise<void> {
  return new Promise((resolve, reject) => {
    if (tasks.push({ context, steps, resolve, reject }) === 1) setTimeout(runSlice);
  });
}
