// An experiment's outcome in its stored form, and how the learner's guess compares with it.
import type { StoredOutcome } from "../../../lib/storage/schemas/progress.ts";
import type { OutcomeBlock } from "../../../lib/worker/api.generated.ts";

/** Missing values become null, because a backup's JSON would drop `undefined` with its key. */
export function serializeOutcome(outcome: OutcomeBlock, guess: string | undefined): StoredOutcome {
  const parts = Object.entries(outcome.parts).map(([name, held]) => [name, held ?? null] as const);
  return {
    holds: outcome.holds ?? null,
    parts: Object.fromEntries(parts),
    answers: outcome.answers,
    values: outcome.values,
    scores: outcome.scores.map(({ network, accuracy }) => [network, accuracy ?? null]),
    guess,
  };
}

export function gradeGuess(guess: string, answers: readonly string[]): "correct" | "tie" | "wrong" {
  if (!answers.includes(guess)) return "wrong";
  return answers.length > 1 ? "tie" : "correct";
}
