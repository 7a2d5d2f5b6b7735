// The learner's progress: one stored record for each experiment, exercise and chapter.
import { createRecord, listRecords, saveRecord } from "../../../lib/storage/index.ts";
import type { StoredProgress } from "../../../lib/storage/schemas/progress.ts";
import type { ChapterDescription } from "../../../lib/worker/api.generated.ts";

/** The task name under which a chapter itself is recorded as read. */
const READING_TASK = "";

export type Progress = Omit<StoredProgress, "chapter" | "name">;

/**
 * Returns the progress in the task `name`. A restored backup can add a second record of the same
 * task, so all of its records are merged, and the newest value of each key wins.
 */
export function getProgress(chapter: string, name: string): Progress {
  const entries = listRecords("progress")
    .filter(({ data }) => data.chapter === chapter && data.name === name)
    .reverse()
    .flatMap(({ data }) => Object.entries(data));
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function saveProgress(chapter: string, name: string, changes: Progress): void {
  const data = { ...getProgress(chapter, name), ...changes, chapter, name };
  saveRecord(createRecord("progress", data, { id: `progress ${chapter} ${name}` }));
}

export function markChapterRead(chapter: string): void {
  saveProgress(chapter, READING_TASK, { isDone: true });
}

/** Counts a chapter's experiments and exercises. If it has none, reading it is its only task. */
export function countTasks(chapter: ChapterDescription): { doneCount: number; taskCount: number } {
  const tasks = Object.keys({ ...chapter.experiments, ...chapter.exercises });
  if (!tasks.length) tasks.push(READING_TASK);
  const doneTasks = tasks.filter((task) => getProgress(chapter.name, task).isDone);
  return { doneCount: doneTasks.length, taskCount: tasks.length };
}
