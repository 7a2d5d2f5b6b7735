import { listRecords } from "./record_cache.ts";
import type { RecordKind } from "./records.ts";

/**
 * Returns `requestedName` with normalised white space, and with a suffix such as " (2)" if another
 * record of `kind` has that name.
 * @param renamedId The record that gets the name. Its current name is no conflict.
 */
export function getUniqueName(kind: RecordKind, requestedName: string, renamedId?: string): string {
  const otherRecords = listRecords(kind).filter(({ id }) => id !== renamedId);
  const usedNames = new Set(otherRecords.map(({ name }) => name));
  let name = requestedName.trim().replace(/\s+/g, " ").normalize();
  const stem = name.replace(/ \(\d+\)$/, "");
  for (let suffix = 2; usedNames.has(name); suffix++) name = `${stem} (${suffix})`;
  return name;
}

/** Returns `path`, with a suffix such as "_2" before its extensions if `usedPaths` has it. */
export function getUniquePath(path: string, usedPaths: ReadonlySet<string>): string {
  let uniquePath = path;
  for (let suffix = 2; usedPaths.has(uniquePath); suffix++) {
    uniquePath = path.replace(/(?<=[^/])(\.[^/]*)?$/, `_${suffix}$1`);
  }
  return uniquePath;
}
