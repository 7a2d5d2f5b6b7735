// Replaces web/lib/worker/main_worker.ts with a small model of the training endpoints.
import { setImmediate as waitForNextTask } from "node:timers/promises";
import { signal } from "@preact/signals-core";
import { AppError } from "../../../web/lib/errors.ts";

export const MAX_HIDDEN_LAYER_COUNT = 3;
const STEPS_PER_EPOCH = 4;
const QUICK = {
  hidden: [128],
  activation: "relu",
  output: "softmax",
  init: "auto",
  optimiser: "sgd",
  eta: 0.2,
  schedule: "constant",
  batch: 32,
  epochs: 2,
  weight_decay: 0,
  examples: 100,
  seed: 1,
  distort: false,
  stop_at_best: false,
};
const PRESETS = {
  quick: QUICK,
  classic: { ...QUICK, hidden: [100], activation: "sigmoid" },
  shallow: { ...QUICK, hidden: [32] },
  accurate: { ...QUICK, hidden: [256] },
  convolution: { ...QUICK, hidden: [8, 16] },
};

/** What the worker holds. A network is the settings and the data set that it was built from. */
export const session = { run: undefined, networks: new Map() };

function parseSettings(values) {
  const merged = { ...QUICK, ...values };
  const hidden = merged.hidden.map((layer) => layer.units ?? layer);
  const settings = { ...merged, hidden, eta: Number(merged.eta), seed: Number(merged.seed) };
  if (hidden.length > MAX_HIDDEN_LAYER_COUNT) throw new AppError({ code: "layer_count" });
  if (Number.isNaN(settings.eta)) throw new AppError({ code: "number_range" });
  return settings;
}

export function createReport({ settings, datasetId, step } = session.run) {
  const createSeries = (value) => ({ epochs: Float64Array.of(0), values: Float64Array.of(value) });
  const totalSteps = settings.epochs * STEPS_PER_EPOCH;
  return {
    state: step < totalSteps ? "paused" : "done",
    settings,
    dataset_id: datasetId,
    layers: [784, ...settings.hidden, 10],
    weighted_layer_count: 2,
    best_epoch: 0,
    step_count: step,
    steps_per_epoch: STEPS_PER_EPOCH,
    snapshot_steps: [...Array(step).keys()],
    epoch: step / STEPS_PER_EPOCH,
    example_count: step * settings.batch,
    total_example_count: totalSteps * settings.batch,
    elapsed_seconds: 1.5,
    history: {
      batch_cost: createSeries(1),
      epoch_cost: createSeries(2),
      training_accuracy: createSeries(3),
      validation_cost: createSeries(4),
      validation_accuracy: createSeries(5),
      gradient_rms: [createSeries(6), createSeries(7)],
      inactive_fraction: [createSeries(8)],
    },
    validation_size: 20,
    test_size: 30,
    test_correct_count: step < totalSteps ? undefined : 25,
    failure: undefined,
    advice: undefined,
    current_validation: { epoch: 0, cost: 9, accuracy: 0.5 },
  };
}

const ENDPOINTS = {
  is_dataset_loaded: () => true,
  get_settings_form: () => ({
    fields: [{ name: "epochs", high: 2000 }],
    presets: PRESETS,
    input_size: 784,
    output_size: 10,
    training_size: 100,
  }),
  validate_settings([input]) {
    const values = parseSettings(input);
    const isMatch = (name) => JSON.stringify(PRESETS[name]) === JSON.stringify(values);
    const layers = [...values.hidden, 10].map((units) => ({ config: { kind: "dense", units } }));
    return { values, layers, preset_name: Object.keys(PRESETS).find(isMatch) };
  },
  suggest_learning_rate: () => 0.01,
  decode_link: ([{ hidden }]) => parseSettings({ hidden: hidden.split("-").map(Number) }),
  start_run([values, datasetId]) {
    session.run = { settings: parseSettings(values), datasetId, step: 0 };
    return createReport();
  },
  async train_run(_, { signal: abortSignal, onItem }) {
    while (createReport().state === "paused") {
      abortSignal.throwIfAborted();
      session.run.step += 1;
      onItem(createReport());
      await waitForNextTask();
    }
  },
  step_run() {
    session.run.step += 1;
  },
  evaluate_run: (_, { onItem }) => onItem(createReport()),
  close_run() {
    session.run = undefined;
  },
  create_checkpoint: () => ({
    report: createReport(),
    file: new TextEncoder().encode(JSON.stringify(session.run)),
  }),
  restore_checkpoint([file, extraEpochs]) {
    session.run = JSON.parse(new TextDecoder().decode(file));
    session.run.settings.epochs += extraEpochs;
    return createReport();
  },
  create_draft_network([settings, datasetId]) {
    session.networks.set("draft", { settings, datasetId });
  },
  load_model: ([id]) => void session.networks.set(id, {}),
  unload_model: ([id]) => void session.networks.delete(id),
};

export async function call(name, parameters, options = {}) {
  options.signal?.throwIfAborted();
  await waitForNextTask();
  return ENDPOINTS[name.split(".").at(-1)](structuredClone(parameters), options);
}

export const callWithExamples = call;
export const hasWorkerStarted = signal(true);
export async function loadExamples() {}
export async function getMainWorker() {}
