// Programs in storage. Each tab saves its edits in a record of its own, so a program can have
// several versions. A record's data is `{[name]: source}`; only format 1 has several names in one.
import { batch, computed } from "@preact/signals-core";
import {
  createRecord,
  deleteRecord,
  findRecord,
  findTabRecord,
  generateId,
  getTabRecordId,
  listRecords,
  type StoredRecord,
  saveRecord,
} from "../../../lib/storage/index.ts";

export interface ProgramVersion {
  recordId: string;
  revision: number;
  source: string;
  /** In milliseconds since the Unix epoch. */
  updated: number;
}

function serializeProgram(name: string, source: string, id?: string): StoredRecord<"code"> {
  return createRecord("code", { [name]: source }, { id });
}

function deserializeVersion(record: StoredRecord<"code">, name: string): ProgramVersion {
  const { id: recordId, revision, data, updated } = record;
  return { recordId, revision, source: data[name], updated };
}

const recordsByName = computed(() => {
  const entries = listRecords("code").flatMap((record) =>
    Object.keys(record.data).map((name) => ({ name, record })),
  );
  return Map.groupBy(entries, ({ name }) => name);
});

function listProgramRecords(name: string): StoredRecord<"code">[] {
  return recordsByName.value.get(name)?.map(({ record }) => record) ?? [];
}

/** Returns the record of `name` that this tab may overwrite, if it has one. */
function findWritableRecord(name: string): StoredRecord<"code"> | undefined {
  return listProgramRecords(name).find(({ id }) => id.startsWith(getTabRecordId("")));
}

export const savedProgramNames = computed(() => [...recordsByName.value.keys()].sort());

/** Returns every saved version of `name`, newest first. */
export function listSavedVersions(name: string): ProgramVersion[] {
  return listProgramRecords(name).map((record) => deserializeVersion(record, name));
}

/** Returns the version of `name` that this tab edited, also before a reload or a duplication. */
export function findTabVersion(name: string): ProgramVersion | undefined {
  const record = findTabRecord(listProgramRecords(name));
  return record && deserializeVersion(record, name);
}

/** Returns the current name of the program in a record, if the record holds exactly one. */
export function findProgramName(recordId: string | undefined): string | undefined {
  const names = Object.keys(findRecord("code", recordId)?.data ?? {});
  return names.length === 1 ? names[0] : undefined;
}

export function saveTabVersion(name: string, source: string): void {
  const defaultId = getTabRecordId(`code ${name}`);
  // A renamed program retains its id, so the default id can belong to another program.
  const newId = findRecord("code", defaultId) ? `${defaultId} ${generateId()}` : defaultId;
  saveRecord(serializeProgram(name, source, findWritableRecord(name)?.id ?? newId));
}

/** Copies this tab's version of `name` to a record that later edits will not overwrite. */
export function archiveTabVersion(name: string): void {
  const record = findWritableRecord(name);
  if (record) saveRecord({ ...serializeProgram(name, record.data[name]), updated: record.updated });
}

/** Renames every version in place. The ids stay, which is how other tabs follow the program. */
export function renameProgramRecords(name: string, newName: string): void {
  batch(() => {
    for (const { recordId, source, updated } of listSavedVersions(name)) {
      saveRecord({ ...serializeProgram(newName, source, recordId), updated });
    }
  });
}

export async function deleteProgramRecords(name: string): Promise<void> {
  await Promise.all(batch(() => listProgramRecords(name).map(({ id }) => deleteRecord(id))));
}
