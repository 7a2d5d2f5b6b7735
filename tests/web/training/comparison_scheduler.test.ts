import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as flushPromises } from "node:timers/promises";
import {
  getReusableResults,
  scheduleRuns,
} from "../../../web/features/training/state/comparison_scheduler.ts";

const RUNS = [1, 2, 3, 4].map((seed) => ({ hidden: [8], eta: 0.1, seed }));

/** A worker whose current run ends when the test says so. */
class FakeWorker {
  isTerminated = false;
  trainedSeeds = [];
  #pending;

  trainRun(settings) {
    this.trainedSeeds.push(settings.seed);
    this.#pending = { settings, ...Promise.withResolvers() };
    return this.#pending.promise;
  }

  terminate() {
    this.isTerminated = true;
    this.#pending?.reject(new Error("terminated"));
  }

  async finishRun() {
    this.#pending.resolve({ settings: this.#pending.settings });
    await flushPromises();
  }

  failRun(error) {
    this.#pending.reject(error);
  }
}

function startSchedule({ reusableResults = [], controller = new AbortController() } = {}) {
  const workers = [];
  const reportedSeeds = [];
  const completion = scheduleRuns({
    runs: RUNS,
    reusableResults,
    maxWorkerCount: 2,
    createWorker: () => {
      workers.push(new FakeWorker());
      return workers.at(-1);
    },
    onProgress: (results) => reportedSeeds.push(results.map(({ settings }) => settings.seed)),
    abortSignal: controller.signal,
  });
  return { workers, reportedSeeds, completion, controller };
}

test("an idle worker takes the next run, and results stay in the planned order", async () => {
  const { workers, reportedSeeds, completion } = startSchedule();
  const [slow, fast] = workers;
  for (const _ of RUNS.slice(1)) await fast.finishRun();
  assert.deepEqual([slow.isTerminated, fast.isTerminated], [false, true]);
  await slow.finishRun();
  await completion;
  assert.deepEqual(
    workers.map((worker) => worker.trainedSeeds),
    [[1], [2, 3, 4]],
  );
  assert.deepEqual(reportedSeeds, [[], [2], [2, 3], [2, 3, 4], [1, 2, 3, 4]]);
  assert.ok(slow.isTerminated);
});

test("resuming trains only the runs that have no result with equal settings", async () => {
  const reusableResults = [
    { settings: { seed: 1, eta: 0.1, hidden: [8] } },
    { settings: { ...RUNS[1], hidden: [9] } },
    { settings: RUNS[2] },
    { settings: RUNS[3] },
  ];
  const { workers, reportedSeeds, completion } = startSchedule({ reusableResults });
  await workers[0].finishRun();
  await completion;
  assert.deepEqual(
    workers.map((worker) => worker.trainedSeeds),
    [[2]],
  );
  assert.deepEqual(reportedSeeds, [
    [1, 3, 4],
    [1, 2, 3, 4],
  ]);
});

test("stopping terminates the workers at once, and is not reported as their error", async () => {
  const { workers, reportedSeeds, completion, controller } = startSchedule();
  await workers[0].finishRun();
  controller.abort();
  assert.ok(workers.every((worker) => worker.isTerminated));
  await assert.rejects(completion, { name: "AbortError" });
  assert.deepEqual(reportedSeeds, [[], [1]]);
});

test("a comparison that was stopped while it was being planned starts no worker", async () => {
  const controller = new AbortController();
  controller.abort();
  const { workers, reportedSeeds, completion } = startSchedule({ controller });
  await assert.rejects(completion, { name: "AbortError" });
  assert.deepEqual([workers, reportedSeeds], [[], []]);
});

test("one worker's error ends the comparison and terminates the others", async () => {
  const { workers, completion } = startSchedule();
  workers[1].failRun(new Error("out of memory"));
  await assert.rejects(completion, /out of memory/);
  assert.ok(workers.every((worker) => worker.isTerminated));
});

test("only an incomplete comparison on the same data set has reusable results", () => {
  const results = RUNS.map((settings) => ({ settings }));
  const incomplete = { datasetId: "mnist", runs: RUNS, results: results.slice(0, 2) };
  assert.deepEqual(getReusableResults(incomplete, "mnist"), incomplete.results);
  assert.deepEqual(getReusableResults(incomplete, "other"), []);
  assert.deepEqual(getReusableResults({ ...incomplete, results }, "mnist"), []);
  assert.deepEqual(getReusableResults(undefined, "mnist"), []);
});
