// Experiments run in a separate worker, so that they do not slow down or replace the user's run.
import { batch, type ReadonlySignal, type Signal, signal } from "@preact/signals-core";
import { LatestRequest } from "../../../lib/async.ts";
import type { ErrorInfo } from "../../../lib/errors.ts";
import { runAction } from "../../../lib/notices.ts";
import type { CourseBlock, OutcomeBlock } from "../../../lib/worker/api.generated.ts";
import { LazyWorker, type WorkerClient } from "../../../lib/worker/client.ts";
import { inputSource, PAD_SIZE, strokes } from "../../recognition/state/canvas.ts";
import { photo } from "../../recognition/state/photo.ts";
import { serializeOutcome } from "./outcome.ts";
import { getProgress, saveProgress } from "./progress.ts";

type Blocks = readonly CourseBlock[];

const NO_BLOCKS: Blocks = [];
const worker = new LazyWorker();
const latestRun = new LatestRequest();
const runningExperiment = signal<Experiment | undefined>(undefined);
const experimentsByKey = new Map<string, Experiment>();

export const experimentDownloadProgress = worker.downloadProgress;

async function prepareWorker(): Promise<WorkerClient> {
  const client = worker.getClient();
  await client.start();
  await Promise.all([client.loadExamples(), client.loadCourse()]);
  return client;
}

function getBlockKey(block: CourseBlock): string {
  return "title" in block ? `${block.kind} ${block.title}` : block.kind;
}

/** Replaces the block with the same kind and title as `block`, or else appends `block`. */
function upsertBlock(blocks: Blocks, block: CourseBlock): Blocks {
  const index = blocks.findIndex((other) => getBlockKey(other) === getBlockKey(block));
  return index < 0 ? [...blocks, block] : blocks.with(index, block);
}

export function stopExperiment(): void {
  latestRun.abort();
  runningExperiment.value = undefined;
}

/** The state of one experiment. Its settings, guess and outcome are stored as progress. */
export class Experiment {
  readonly #chapter: string;
  readonly #name: string;
  readonly #latestBlocks = signal(NO_BLOCKS);
  /** The blocks of the run that gave the stored outcome, if it ran since the page loaded. */
  readonly #outcomeBlocks = signal(NO_BLOCKS);
  readonly #error: Signal<ErrorInfo | undefined> = signal(undefined);

  readonly error: ReadonlySignal<ErrorInfo | undefined> = this.#error;

  constructor(chapter: string, name: string) {
    this.#chapter = chapter;
    this.#name = name;
  }

  get progress() {
    return getProgress(this.#chapter, this.#name);
  }

  get isRunning(): boolean {
    return runningExperiment.value === this;
  }

  /** The stored outcome, which is hidden during a run. */
  get outcome() {
    return this.isRunning ? undefined : (this.progress.outcome ?? undefined);
  }

  /** The blocks to show. With an `outcome`, they are those of the run that gave it. */
  get blocks(): Blocks {
    return (this.outcome ? this.#outcomeBlocks : this.#latestBlocks).value;
  }

  /** Whether the latest run did not finish, so that `outcome` is from an earlier one. */
  get showsEarlierRun(): boolean {
    return this.blocks !== this.#latestBlocks.value;
  }

  /** Changes a setting, and discards the results of the previous settings. */
  changeSetting(name: string, value: string | boolean): void {
    batch(() => {
      if (this.isRunning) stopExperiment();
      this.#latestBlocks.value = NO_BLOCKS;
      this.#outcomeBlocks.value = NO_BLOCKS;
      this.#error.value = undefined;
      const settings = { ...this.progress.settings, [name]: value };
      saveProgress(this.#chapter, this.#name, { settings, outcome: null });
    });
  }

  /** Saves `guess`, and starts the worker so that it is ready when the learner presses Run. */
  selectGuess(guess: string): void {
    saveProgress(this.#chapter, this.#name, { guess });
    prepareWorker().catch(() => {}); // `run` tries again, and reports a failure
  }

  /** Runs the experiment, and stops any other. Only a guess made before this call is judged. */
  async run(): Promise<void> {
    const abortSignal = latestRun.start();
    const { settings = {}, guess } = this.progress;
    const drawing = { ...PAD_SIZE, strokes: strokes.value };
    const pixels = inputSource.value === "photo" ? photo.value?.pixels : undefined;
    const handleBlock = (block: CourseBlock | OutcomeBlock) => {
      if (block.kind !== "outcome") {
        this.#latestBlocks.value = upsertBlock(this.#latestBlocks.value, block);
        return;
      }
      this.#outcomeBlocks.value = this.#latestBlocks.value;
      // Saved with `settings`, so that merged records cannot pair an outcome with other settings.
      const outcome = serializeOutcome(block, guess);
      saveProgress(this.#chapter, this.#name, { outcome, settings, isDone: true });
    };
    batch(() => {
      this.#latestBlocks.value = []; // not NO_BLOCKS: `showsEarlierRun` compares identities
      runningExperiment.value = this;
    });
    await runAction(async () => {
      const client = await prepareWorker();
      await client.call(
        "course.experiments.run_experiment",
        [this.#chapter, this.#name, settings, drawing, pixels],
        { signal: abortSignal, onItem: handleBlock },
      );
    }, this.#error);
    if (!abortSignal.aborted) runningExperiment.value = undefined;
  }
}

/** Returns the same `Experiment` for the same `chapter` and `name`. */
export function getExperiment(chapter: string, name: string): Experiment {
  const key = `${chapter} ${name}`;
  const experiment = experimentsByKey.get(key) ?? new Experiment(chapter, name);
  experimentsByKey.set(key, experiment);
  return experiment;
}
