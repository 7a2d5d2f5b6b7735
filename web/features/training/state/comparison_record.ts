// A comparison, and its conversion to and from the stored record. The stored keys never change.
import type {
  StoredComparison,
  StoredComparisonResult,
} from "../../../lib/storage/schemas/comparison.ts";
import type {
  ComparisonResult,
  FieldValue,
  TrainingSettings,
} from "../../../lib/worker/api.generated.ts";
import { deserializeSettings } from "./stored_settings.ts";

export const DEFAULT_SEED_COUNT = 3;

export interface ComparisonForm {
  settingName: string;
  /** As the user typed them. Undefined selects the suggested values. */
  settingValues: FieldValue[] | undefined;
  seedCount: number;
}

/** Runs that differ in one setting. It is complete when each of `runs` has a result. */
export interface Comparison extends ComparisonForm {
  datasetId: string;
  runs: TrainingSettings[];
  results: ComparisonResult[];
}

export function isComparisonComplete({ runs, results }: Comparison): boolean {
  return results.length >= runs.length;
}

function serializeResult(result: ComparisonResult): StoredComparisonResult {
  return {
    settings: result.settings,
    layers: result.layers,
    epochs: result.epochs,
    curve: result.validation_accuracies,
    validation: result.validation_accuracy,
    test: result.test_accuracy,
    seconds: result.elapsed_seconds,
  };
}

export function serializeComparison(comparison: Comparison): StoredComparison {
  return {
    name: comparison.settingName,
    values: comparison.settingValues,
    seeds: comparison.seedCount,
    data: comparison.datasetId,
    runs: comparison.runs,
    results: comparison.results.map(serializeResult),
  };
}

function deserializeResult(stored: StoredComparisonResult): ComparisonResult {
  return {
    settings: deserializeSettings(stored.settings),
    layers: stored.layers,
    epochs: stored.epochs,
    validation_accuracies: stored.curve,
    validation_accuracy: stored.validation ?? undefined,
    test_accuracy: stored.test ?? undefined,
    elapsed_seconds: stored.seconds,
  };
}

export function deserializeComparison(stored: StoredComparison): Comparison {
  return {
    settingName: stored.name,
    settingValues: stored.values?.map((value) => value ?? ""),
    seedCount: stored.seeds ?? DEFAULT_SEED_COUNT,
    datasetId: stored.data,
    runs: stored.runs.map(deserializeSettings),
    results: stored.results.map(deserializeResult),
  };
}
