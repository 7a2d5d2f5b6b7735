import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { createUniqueFileName } from "../../../web/features/notebook/state/file_names.ts";
import {
  deleteProgramRecords,
  renameProgramRecords,
} from "../../../web/features/notebook/state/program_records.ts";
import * as programs from "../../../web/features/notebook/state/programs.ts";
import * as projects from "../../../web/features/notebook/state/projects.ts";
import { createBackup, restoreBackup } from "../../../web/lib/storage/backup.ts";
import * as storage from "../../../web/lib/storage/index.ts";
import { refreshRecord } from "../../../web/lib/storage/store.ts";
import * as database from "../lib/storage/fake_database.ts";

const STARTER = "# starter";

async function clearStorage() {
  await Promise.all(storage.listRecords("code").map(({ id }) => storage.deleteRecord(id)));
}

beforeEach(async () => {
  await clearStorage();
  projects.setBuiltinPrograms({ starters: { classic: STARTER }, library: {} });
  projects.selectProgram("classic");
});

/** Writes a record to the database, and notifies this tab as another tab would. */
async function writeFromOtherTab(id, data, updated = 1) {
  database.records.set(id, { ...storage.createRecord("code", data, { id }), updated });
  await refreshRecord(id);
}

/** Returns a backup that holds only `data`, in a record that is newer than any other. */
async function createBackupFile(data) {
  await writeFromOtherTab("backed-up", data, Date.now() + 1000);
  const { blob } = await createBackup();
  await clearStorage();
  return new File([blob], "work.digitlab");
}

function getDisplayedProgram() {
  const program = projects.selectedProgram.value;
  return [program.name, programs.getSource(program)];
}

function listOtherSources() {
  return programs.listOtherVersions(projects.selectedProgram.value).map(({ source }) => source);
}

test("restoring a backup adds a version, and does not change the displayed program", async () => {
  const file = await createBackupFile({ "net.py": "# from the backup" });
  await writeFromOtherTab("closed-tab code net.py", { "net.py": "# displayed" });
  projects.selectProgram("net.py");
  await restoreBackup(file);
  assert.deepEqual(getDisplayedProgram(), ["net.py", "# displayed"]);
  assert.deepEqual(listOtherSources(), ["# from the backup"]);
});

test("restoring a backup does not replace the displayed starter", async () => {
  await restoreBackup(await createBackupFile({ classic: "# from the backup" }));
  assert.deepEqual(getDisplayedProgram(), ["classic", STARTER]);
  assert.deepEqual(listOtherSources(), ["# from the backup"]);
});

test("restoring a deleted program does not select it again", async () => {
  const file = await createBackupFile({ "net.py": "# from the backup" });
  projects.createFile("net.py", "");
  await deleteProgramRecords("net.py");
  await restoreBackup(file);
  assert.deepEqual(getDisplayedProgram(), ["classic", STARTER]);
  assert.deepEqual(projects.selectedProjectPaths.value, ["net.py"]);
});

test("a tab stays on its version of a program that another tab renames", async () => {
  await writeFromOtherTab("other-tab code old.py", { "old.py": "# theirs" });
  projects.selectProgram("old.py");
  programs.editSource(projects.selectedProgram.value, "# mine");
  renameProgramRecords("old.py", "new.py"); // it changes only storage, as another tab does
  assert.deepEqual(getDisplayedProgram(), ["new.py", "# mine"]);
  assert.deepEqual(listOtherSources(), ["# theirs"]);
  programs.editSource(projects.selectedProgram.value, "# edited");
  assert.deepEqual(listOtherSources(), ["# theirs"]);
});

test("a new program with a renamed program's old name does not overwrite it", () => {
  projects.createFile("program.py", "# first");
  projects.renameFile("program.py", "helpers");
  assert.deepEqual(getDisplayedProgram(), ["helpers.py", "# first"]);
  projects.createFile("program.py", "# second");
  assert.deepEqual(getDisplayedProgram(), ["program.py", "# second"]);
  assert.equal(programs.getSource({ name: "helpers.py" }), "# first");
});

test("an edit is stored as its source by name, and replacing it retains a version", () => {
  programs.editSource(projects.selectedProgram.value, STARTER);
  assert.deepEqual(storage.listRecords("code"), []);
  programs.editSource(projects.selectedProgram.value, "# edited");
  const record = storage.findRecord("code", storage.getTabRecordId("code classic"));
  assert.deepEqual(record.data, { classic: "# edited" });
  programs.replaceSource(projects.selectedProgram.value, STARTER);
  assert.deepEqual(getDisplayedProgram(), ["classic", STARTER]);
  assert.deepEqual(listOtherSources(), ["# edited"]);
});

test("file names are importable and unique", () => {
  const names = ["Bài tập (1).PY", "2 layers", "numpy", "?", "net"].map((name) =>
    createUniqueFileName(name, ["net.py", "net_2.py"]),
  );
  const expected = ["Bài_tập_1.py", "my_2_layers.py", "my_numpy.py", "program.py", "net_3.py"];
  assert.deepEqual(names, expected);
});
