import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { crc32, deflateRawSync } from "node:zlib";
import * as programs from "../../../web/features/notebook/state/programs.ts";
import * as files from "../../../web/features/notebook/state/project_files.ts";
import {
  createProjectZip,
  openProjectUploads,
} from "../../../web/features/notebook/state/project_import.ts";
import * as projects from "../../../web/features/notebook/state/projects.ts";
import { createBackup, restoreBackup } from "../../../web/lib/storage/backup.ts";
import * as storage from "../../../web/lib/storage/index.ts";
import { listAllRecords } from "../../../web/lib/storage/record_cache.ts";
import { refreshRecord } from "../../../web/lib/storage/store.ts";
import * as database from "../lib/storage/fake_database.ts";

const encode = (text) => new TextEncoder().encode(text);
const getProjectId = () => projects.selectedProjectId.value;

async function clearStorage() {
  await Promise.all(listAllRecords().map(({ id }) => storage.deleteRecord(id)));
}

beforeEach(async () => {
  await clearStorage();
  projects.setBuiltinPrograms({
    starters: { classic: "" },
    library: { "nn/layers.py": "# stock" },
  });
});

/** Encodes entries `[path, contents, declaredSize]` without zip.js, so that sizes can be false. */
function encodeZip(entries) {
  const [localParts, centralParts] = [[], []];
  let offset = 0;
  for (const [path, contents, declaredSize = Buffer.byteLength(contents)] of entries) {
    const [name, data] = [Buffer.from(path), deflateRawSync(contents)];
    const fields = Buffer.from([20, 0, 0, 8, 8, 0, ...new Array(20).fill(0)]); // UTF-8, deflate
    fields.writeUInt32LE(crc32(contents), 10);
    fields.writeUInt32LE(data.length, 14);
    fields.writeUInt32LE(declaredSize, 18);
    fields.writeUInt16LE(name.length, 22);
    const location = Buffer.alloc(14);
    location.writeUInt32LE(offset, 10);
    localParts.push("PK\x03\x04", fields, name, data);
    centralParts.push("PK\x01\x02\x14\x00", fields, location, name);
    offset += 30 + name.length + data.length;
  }
  const end = Buffer.alloc(18);
  end.writeUInt16LE(entries.length, 4);
  end.writeUInt16LE(entries.length, 6);
  end.writeUInt32LE(new Blob(centralParts).size, 8);
  end.writeUInt32LE(offset, 12);
  return new Blob([...localParts, ...centralParts, "PK\x05\x06", end]);
}

function openFiles(contentsByPath) {
  return openProjectUploads(
    Object.entries(contentsByPath).map(([name, contents]) => ({
      name,
      data: new File([contents], name),
    })),
  );
}

async function readProject(projectId = getProjectId()) {
  const entries = files
    .listProjectFiles(projectId)
    .map(async ({ path }) => [
      path,
      new TextDecoder().decode(await files.readProjectFile(projectId, path)),
    ]);
  return Object.fromEntries(await Promise.all(entries));
}

async function editFile(path, text) {
  await files.loadStoredText(getProjectId(), path);
  files.saveProjectText(getProjectId(), path, text);
}

function writeFromProgram(path, bytes) {
  return files.applyFileChanges(getProjectId(), { written: [{ path, bytes }], deleted: [] });
}

function listOtherSources() {
  return programs.listOtherVersions(projects.selectedProgram.value).map(({ source }) => source);
}

test("a GitHub archive opens without its top directory, and survives a round trip", async () => {
  const archive = encodeZip([
    ["net-main/", ""],
    ["net-main/layers.py", "a\r\nb"],
    ["net-main/train.py", "import layers"],
    ["net-main\\dữ liệu\\x.csv", "1,2"],
    ["net-main/__pycache__/layers.pyc", "cache"],
    ["__MACOSX/net-main/._train.py", "metadata"],
  ]);
  await openFiles({ "download.ZIP": archive });
  assert.equal(projects.selectedPath.value, "train.py");
  await editFile("train.py", "# edited");
  const expected = { "dữ liệu/x.csv": "1,2", "layers.py": "a\r\nb", "train.py": "# edited" };
  assert.deepEqual(await readProject(), expected);
  await openFiles({ "copy.zip": await createProjectZip(getProjectId(), "net-main") });
  assert.deepEqual(await readProject(), expected);
  const names = projects.listProjects().map(({ name }) => name);
  assert.deepEqual(names, ["net-main", "net-main (2)"]);
  await projects.deleteProject(getProjectId());
  assert.equal(getProjectId(), projects.DEFAULT_PROJECT_ID);
  assert.equal(database.files.size, 3);
});

const INVALID_ARCHIVES = {
  "a parent path": ["project_path_invalid", [["a/../../b.py", ""]]],
  "a Windows parent path": ["project_path_invalid", [["..\\b.py", ""]]],
  "an absolute path": ["project_path_invalid", [["/b.py", ""]]],
  "a file with a directory's path": [
    "project_path_used",
    [
      ["a", ""],
      ["a/b", ""],
    ],
  ],
  "too many bytes": [
    "project_too_large",
    [
      ["a", "", 2e8],
      ["b", "", 2e8],
    ],
  ],
  "too many files": ["project_file_count", Array.from({ length: 3001 }, (_, i) => [`${i}`, ""])],
  "an understated size": ["project_zip_invalid", [["a", Buffer.alloc(5e6), 10]]],
  "an overstated size": ["project_zip_invalid", [["a", "short", 10]]],
  "no files": ["project_no_files", [["a/", ""]]],
};
for (const [description, [code, entries]] of Object.entries(INVALID_ARCHIVES)) {
  test(`an archive with ${description} is refused, and nothing is saved`, async () => {
    await assert.rejects(openFiles({ "a.zip": encodeZip(entries) }), { message: code });
    assert.deepEqual(listAllRecords(), []);
  });
}

test("loose files and data directories join the selected project and replace nothing", async () => {
  await openFiles({ "repo/main.py": "# first", "repo/x.tar.gz": "old" });
  await openFiles({ "main.py": "# second", "x.tar.gz": "new" });
  assert.equal(projects.selectedPath.value, "main_2.py");
  await openFiles({ "data/a.csv": "1" });
  assert.deepEqual(await readProject(), {
    "data/a.csv": "1",
    "main.py": "# first",
    "main_2.py": "# second",
    "x.tar.gz": "old",
    "x_2.tar.gz": "new",
  });
});

test("code records are the default project, and a file never aliases an exercise", async () => {
  await storage.saveRecord(storage.createRecord("code", { "helpers.py": "# old", cost: "# mine" }));
  await writeFromProgram("cost", encode("0.5"));
  assert.deepEqual(await readProject(), { cost: "0.5", "helpers.py": "# old" });
  await files.deleteProjectFiles(getProjectId(), ["cost"]);
  assert.equal(programs.getSource({ name: "cost" }), "# mine");
});

test("a program's writes and deletions never discard typed text", async () => {
  await openFiles({ "repo/main.py": "# opened", "repo/old.txt": "" });
  await editFile("main.py", "# typed");
  await writeFromProgram("main.py", encode("# written"));
  await files.applyFileChanges(getProjectId(), { written: [], deleted: ["main.py", "old.txt"] });
  assert.deepEqual(await readProject(), { "main.py": "# written" });
  assert.deepEqual(listOtherSources(), ["# typed"]);
  await writeFromProgram("main.py", Uint8Array.of(255));
  assert.deepEqual(await readProject(), { "main.py": "\ufffd", "main_2.py": "# written" });
  await assert.rejects(writeFromProgram("../x", encode("")), { message: "project_path_invalid" });
});

test("a file's version changes with its contents", async () => {
  await openFiles({ "repo/main.py": "1" });
  const versions = new Set();
  for (const change of [
    () => {},
    () => writeFromProgram("main.py", encode("2")),
    () => editFile("main.py", "3"),
    () => editFile("main.py", "4"),
  ]) {
    await change();
    versions.add(files.listProjectFiles(getProjectId())[0].version);
  }
  assert.equal(versions.size, 4);
});

test("another tab's edit is a version of the file on display, and is current elsewhere", async () => {
  await openFiles({ "repo/main.py": "# opened", "repo/util.py": "# opened" });
  for (const path of ["main.py", "util.py"]) {
    const record = storage.createRecord("code", { [`/${getProjectId()}/${path}`]: "# theirs" });
    database.records.set(record.id, record);
    await refreshRecord(record.id);
  }
  assert.deepEqual(await readProject(), { "main.py": "# opened", "util.py": "# theirs" });
  await editFile("main.py", "# mine");
  assert.deepEqual(listOtherSources(), ["# theirs"]);
});

test("a rename moves the file with its selection, and refuses a path in use", async () => {
  await openFiles({ "repo/main.py": "# main", "repo/util.py": "# util" });
  projects.selectFile("util.py");
  projects.renameFile("util.py", "lib/my tools");
  assert.equal(projects.selectedPath.value, "lib/my_tools.py");
  assert.throws(() => projects.renameFile("main.py", "lib/my_tools.py"), /project_path_used/);
  assert.deepEqual(await readProject(), { "lib/my_tools.py": "# util", "main.py": "# main" });
});

test("a backup restores a project, and replaces no file that has changed", async () => {
  await openFiles({ "repo/main.py": "# opened", "repo/weights.npz": "old" });
  await editFile("main.py", "# typed");
  const projectId = getProjectId();
  const backup = new File([(await createBackup()).blob], "work.digitlab");
  await writeFromProgram("weights.npz", encode("new"));
  await restoreBackup(backup);
  await restoreBackup(backup);
  const expected = { "main.py": "# typed", "weights.npz": "new", "weights_2.npz": "old" };
  assert.deepEqual(await readProject(), expected);
  await clearStorage();
  await restoreBackup(backup);
  assert.deepEqual(await readProject(projectId), { "main.py": "# typed", "weights.npz": "old" });
});

test("copying a library file twice retains the first copy", async () => {
  projects.copyLibraryFile("nn/layers.py");
  assert.deepEqual(await readProject(), { "digitlab/nn/layers.py": "# stock" });
  await editFile("digitlab/nn/layers.py", "# mine");
  projects.copyLibraryFile("nn/layers.py");
  assert.deepEqual(await readProject(), { "digitlab/nn/layers.py": "# mine" });
});
