// The version of each program that is current in this tab.
import { batch, computed, signal } from "@preact/signals-core";
import {
  archiveTabVersion,
  findTabVersion,
  listSavedVersions,
  type ProgramVersion,
  saveTabVersion,
} from "./program_records.ts";

export interface ProgramRef {
  /** A starter's or an exercise's name, or the result of `getProgramName` for a file. */
  name: string;
  /** The source until the user edits it. */
  starter?: string;
  /** The chapter whose exercise `name` grades the program. */
  chapter?: string;
}

/**
 * The program on display, and the record that was current when it was selected, if any was saved.
 * That record stays current when newer versions arrive from a backup or from another tab.
 */
const pinnedVersion = signal<{ name: string; recordId?: string } | undefined>(undefined);

export const pinnedProgram = computed(() => pinnedVersion.value);

export function isProgramSaved(name: string): boolean {
  return listSavedVersions(name).length > 0;
}

/** Returns this tab's version, else the pinned one, else the newest. None means the starter. */
export function findCurrentVersion(name: string): ProgramVersion | undefined {
  const tabVersion = findTabVersion(name);
  if (tabVersion) return tabVersion;
  const { name: pinnedName, recordId } = pinnedVersion.value ?? {};
  if (pinnedName === name && recordId === undefined) return undefined;
  const versions = listSavedVersions(name);
  return versions.find((version) => version.recordId === recordId) ?? versions.at(0);
}

export function getSource({ name, starter = "" }: ProgramRef): string {
  return findCurrentVersion(name)?.source ?? starter;
}

/** Returns the saved versions that differ from the current source and from each other. */
export function listOtherVersions(program: ProgramRef): ProgramVersion[] {
  const seenSources = new Set([getSource(program)]);
  return listSavedVersions(program.name).filter(({ source }) => {
    const isNew = !seenSources.has(source);
    seenSources.add(source);
    return isNew;
  });
}

export function pinCurrentVersion(name: string): void {
  pinnedVersion.value = { name, recordId: findCurrentVersion(name)?.recordId };
}

/** Saves `source` as this tab's version. An unchanged starter is not saved. */
export function editSource(program: ProgramRef, source: string): void {
  if (source !== getSource(program)) saveTabVersion(program.name, source);
}

/** Replaces the whole source, and retains this tab's previous one as another version. */
export function replaceSource(program: ProgramRef, source: string): void {
  batch(() => {
    if (source !== getSource(program)) archiveTabVersion(program.name);
    editSource(program, source);
  });
}
