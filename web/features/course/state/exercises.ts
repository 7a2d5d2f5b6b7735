// Checking an exercise, and assembling a program from the answers to earlier ones.
import type { ChapterDescription } from "../../../lib/worker/api.generated.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import { type ProgramRef, replaceSource } from "../../notebook/state/programs.ts";
import { runProgram } from "../../notebook/state/runner.ts";
import { getProgress, saveProgress } from "./progress.ts";

/** An earlier exercise whose answer becomes part of another one's program. */
export interface ExercisePart {
  name: string;
  chapter: string;
  /** The learner's answer, once it has passed. */
  answer: string | undefined;
  solution: string;
}

export interface Exercise extends ProgramRef {
  chapter: string;
  starter: string;
  solution: string;
  parts: ExercisePart[];
}

/** Returns the exercise `name` of `chapter`, with its parts looked up in `allChapters`. */
export function getExercise(
  chapter: ChapterDescription,
  name: string,
  allChapters: readonly ChapterDescription[],
): Exercise {
  const { starter, solution, parts } = chapter.exercises[name];
  const getPart = (partName: string): ExercisePart => {
    const partChapter = allChapters.find(({ exercises }) => partName in exercises) ?? chapter;
    return {
      name: partName,
      chapter: partChapter.name,
      answer: getProgress(partChapter.name, partName).answer,
      solution: partChapter.exercises[partName].solution,
    };
  };
  return { name, chapter: chapter.name, starter, solution, parts: parts.map(getPart) };
}

export function hasUnsolvedParts({ parts }: Exercise): boolean {
  return parts.some(({ answer }) => !answer);
}

/** Runs and grades the learner's code. It counts as done only if no part is the course's. */
export async function checkExercise(exercise: Exercise): Promise<void> {
  const execution = await runProgram(exercise);
  if (execution?.result?.verdict?.code !== "passed" || hasUnsolvedParts(exercise)) return;
  saveProgress(exercise.chapter, exercise.name, { isDone: true, answer: execution.source });
}

/** Replaces the exercise's source with a program made of its parts. */
export async function assembleProgram(exercise: Exercise): Promise<void> {
  const { chapter, name, parts } = exercise;
  const answers = Object.fromEntries(
    parts.map((part) => [part.name, part.answer ?? part.solution]),
  );
  replaceSource(
    exercise,
    await call("course.exercises.assemble_program", [chapter, name, answers]),
  );
}

/** Reveals the next hint, or the solution after the last hint. */
export function revealNextHint({ chapter, name }: Exercise): void {
  saveProgress(chapter, name, { hints: (getProgress(chapter, name).hints ?? 0) + 1 });
}
