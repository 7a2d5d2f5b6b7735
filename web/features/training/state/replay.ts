// The position of the replay of the open run.
import { batch, type ReadonlySignal, signal } from "@preact/signals-core";

const FRAME_INTERVAL_MS = 140;

const step = signal<number | undefined>(undefined);
const isPlaying = signal(false);
let frameTimer: ReturnType<typeof setInterval> | undefined;

/** The step of the selected snapshot, or undefined for the latest weights. */
export const replayStep: ReadonlySignal<number | undefined> = step;
export const isReplayPlaying: ReadonlySignal<boolean> = isPlaying;

/** Stops playback at `snapshotStep`, or at the latest weights if that is undefined. */
export function showReplayStep(snapshotStep: number | undefined): void {
  clearInterval(frameTimer);
  batch(() => {
    step.value = snapshotStep;
    isPlaying.value = false;
  });
}

/** Plays every `stride`th snapshot from the current position, and ends at the latest weights. */
export function playReplay(getSnapshotSteps: () => readonly number[], stride = 1): void {
  batch(() => {
    showReplayStep(step.peek() ?? 0);
    isPlaying.value = true;
  });
  frameTimer = setInterval(() => {
    const laterSteps = getSnapshotSteps().filter((candidate) => candidate > (step.peek() ?? 0));
    const nextStep = laterSteps.at(stride - 1);
    if (nextStep === undefined) showReplayStep(undefined);
    else step.value = nextStep;
  }, FRAME_INTERVAL_MS);
}
