// Conversions between a `RunReport` and the data of a `run` record, whose keys must not change.
import type { RecordData } from "../../../lib/storage/index.ts";
import type { MetricSeries, RunReport } from "../../../lib/worker/api.generated.ts";
import { deserializeSettings } from "./stored_settings.ts";

type StoredRun = RecordData<"run">;

const EMPTY_COLUMN = new Float64Array();

/** Returns series that share their epochs as columns: the epochs, then the values of each. */
function toColumns(...series: MetricSeries[]): Float64Array[] {
  return [series.at(0)?.epochs ?? EMPTY_COLUMN, ...series.map(({ values }) => values)];
}

function getSeries(columns: readonly Float64Array[] = [], columnIndex = 1): MetricSeries {
  return { epochs: columns[0] ?? EMPTY_COLUMN, values: columns[columnIndex] ?? EMPTY_COLUMN };
}

export function serializeRunReport(report: RunReport): StoredRun {
  const { history, current_validation: score } = report;
  return {
    state: report.state,
    settings: report.settings,
    data: report.dataset_id,
    layers: report.layers,
    weighted: report.weighted_layer_count,
    bestEpoch: report.best_epoch,
    steps: report.step_count,
    stepsPerEpoch: report.steps_per_epoch,
    moments: report.snapshot_steps,
    epoch: report.epoch,
    examples: report.example_count,
    totalExamples: report.total_example_count,
    seconds: report.elapsed_seconds,
    batches: toColumns(history.batch_cost),
    epochs: toColumns(history.epoch_cost),
    trainings: toColumns(history.training_accuracy),
    validations: toColumns(history.validation_cost, history.validation_accuracy),
    healths: toColumns(...history.gradient_rms, ...history.inactive_fraction),
    validationSize: report.validation_size,
    testSize: report.test_size,
    testRight: report.test_correct_count,
    failure: report.failure,
    advice: report.advice,
    now: score && [score.epoch, score.cost, score.accuracy],
  };
}

function deserializeMessage(stored: StoredRun["failure"]): RunReport["failure"] {
  if (!stored) return undefined;
  return { code: stored.code, values: stored.values ?? {}, message: stored.message ?? stored.code };
}

function deserializeScore(stored: StoredRun["now"]): RunReport["current_validation"] {
  if (!stored) return undefined;
  const [epoch, cost, accuracy] = stored.map((value) => value ?? Number.NaN);
  return { epoch, cost, accuracy };
}

/** Keys that the first release did not write are derived from the others. */
export function deserializeRunReport(stored: StoredRun): RunReport {
  const { settings } = stored;
  const weightedLayerCount = stored.weighted ?? stored.layers.length - 1;
  const healthSeries = stored.healths
    .slice(1)
    .map((_, index) => getSeries(stored.healths, index + 1));
  return {
    state: stored.state,
    settings: deserializeSettings(settings),
    dataset_id: stored.data,
    layers: stored.layers,
    weighted_layer_count: weightedLayerCount,
    best_epoch: stored.bestEpoch ?? 0,
    step_count: stored.steps,
    steps_per_epoch: stored.stepsPerEpoch ?? Math.ceil(settings.examples / settings.batch),
    snapshot_steps: stored.moments ?? [],
    epoch: stored.epoch,
    example_count: stored.examples,
    total_example_count: stored.totalExamples,
    elapsed_seconds: stored.seconds,
    history: {
      batch_cost: getSeries(stored.batches),
      epoch_cost: getSeries(stored.epochs),
      training_accuracy: getSeries(stored.trainings),
      validation_cost: getSeries(stored.validations, 1),
      validation_accuracy: getSeries(stored.validations, 2),
      gradient_rms: healthSeries.slice(0, weightedLayerCount),
      inactive_fraction: healthSeries.slice(weightedLayerCount),
    },
    validation_size: stored.validationSize,
    test_size: stored.testSize,
    test_correct_count: stored.testRight ?? undefined,
    failure: deserializeMessage(stored.failure),
    advice: deserializeMessage(stored.advice),
    current_validation: deserializeScore(stored.now),
  };
}
