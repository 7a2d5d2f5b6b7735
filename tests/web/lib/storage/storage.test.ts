import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { beforeEach, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { effect } from "@preact/signals-core";
import { notices } from "../../../../web/lib/notices.ts";
import { createBackup, restoreBackup } from "../../../../web/lib/storage/backup.ts";
import { decodeBackup } from "../../../../web/lib/storage/backup_format.ts";
import * as storage from "../../../../web/lib/storage/index.ts";
import { listAllRecords } from "../../../../web/lib/storage/record_cache.ts";
import { refreshRecord } from "../../../../web/lib/storage/store.ts";
import * as database from "./fake_database.ts";

const { createRecord, Draft } = storage;

const FILE = new Uint8Array([1, 2, 3]);
const DATA_BY_KIND = {
  model: {},
  data: { files: ["a.csv"], preview: { side: 28, sizes: [3, 1, 1], classes: [] } },
};

async function clearStorage() {
  database.unreadableIds.clear();
  for (const id of await database.listIds()) await storage.deleteRecord(id);
}
beforeEach(clearStorage);

async function createBackupFile() {
  const { blob, incompleteNames } = await createBackup();
  return { file: new File([blob], "work.digitlab"), incompleteNames };
}

async function storeNewerRecord(record) {
  database.records.set(record.id, { ...record, format: 2 });
  await assert.rejects(storage.loadEntry(record.kind, record.id));
}

for (const [kind, data] of Object.entries(DATA_BY_KIND)) {
  test(`an unreadable ${kind} file is reported, and a complete backup restores it`, async () => {
    const record = createRecord(kind, data, { name: "Mine" });
    await storage.saveRecord(record, FILE);
    const complete = await createBackupFile();
    database.unreadableIds.add(record.id);
    const incomplete = await createBackupFile();
    assert.deepEqual([complete.incompleteNames, incomplete.incompleteNames], [[], ["Mine"]]);

    await clearStorage();
    assert.deepEqual((await restoreBackup(incomplete.file)).incompleteNames, ["Mine"]);
    assert.deepEqual(await restoreBackup(complete.file), {
      addedRecords: [record],
      incompleteNames: [],
    });
    assert.deepEqual(await restoreBackup(incomplete.file), {
      addedRecords: [],
      incompleteNames: [],
    });
    assert.deepEqual(await storage.loadEntryWithFile(kind, record.id), { record, file: FILE });
    assert.equal(listAllRecords().length, 1);
  });
}

test("a record from a newer release is reported by a backup and survives a restore", async () => {
  const record = createRecord("model", {}, { name: "Future" });
  await storage.saveRecord(record, FILE);
  const { file } = await createBackupFile();
  await storeNewerRecord(record);
  assert.deepEqual((await createBackupFile()).incompleteNames, ["Future"]);
  await restoreBackup(file);
  assert.deepEqual(
    [...database.records.values()].map(({ format }) => format),
    [2, 1],
  );
});

test("only a deleted record is reported as deleted", async () => {
  const record = createRecord("model", {}, { name: "Mine" });
  await assert.rejects(storage.loadEntry(record.kind, record.id), { info: { code: "not_stored" } });
  await storage.saveRecord(record, FILE);
  await storage.deleteRecord(record.id);
  await assert.rejects(storage.loadEntry(record.kind, record.id), {
    info: { code: "record_gone" },
  });
});

const DRAFT_FACTORIES = {
  drawing: (seed) => ({ strokes: [[seed, seed]] }),
  workspace: (seed) => ({ settings: { seed } }),
};
for (const [kind, createData] of Object.entries(DRAFT_FACTORIES)) {
  test(`past 40 tabs, only duplicates of a ${kind} are deleted`, async () => {
    // Tabs 0 to 4 have distinct data, and tabs 5 to 59 have copies of tab 4's.
    for (let index = 0; index < 60; index++) {
      const record = createRecord(kind, createData(Math.min(index, 4)), { id: `tab${index}` });
      await storage.saveRecord({ ...record, updated: index });
    }
    await new Draft(kind).load();
    const retainedIndices = [...Array(60).keys()].filter((index) =>
      storage.findRecord(kind, `tab${index}`),
    );
    assert.deepEqual(retainedIndices, [...Array(60).keys()].toSpliced(5, 15));
  });
}

function readFixture(path) {
  return readFileSync(new URL(`../../../stored/${path}`, import.meta.url));
}

function readDatabaseDump(directory) {
  const json = gunzipSync(readFixture(`${directory}/browser.json.gz`)).toString();
  return JSON.parse(json, (_key, value) =>
    value?.typed ? new globalThis[value.typed](Uint8Array.fromBase64(value.base64).buffer) : value,
  );
}

for (const directory of ["format-1", "format-2"]) {
  test(`${directory} records load and survive a backup, with unknown keys`, async () => {
    const entries = readDatabaseDump(directory);
    assert.ok(entries.length >= 8);
    for (const { record, file } of entries) {
      Object.assign(record, { futureKey: 1 });
      Object.assign(record.data, { futureKey: "text" });
      await database.writeEntry(() => ({ record, file }));
    }
    async function assertEntriesLoad() {
      for (const { record, file } of entries) {
        assert.deepEqual(await storage.loadEntry(record.kind, record.id), { record, file });
      }
    }
    await assertEntriesLoad();
    const backup = await createBackupFile();
    await clearStorage();
    await restoreBackup(backup.file);
    await assertEntriesLoad();
  });
}

test("a released backup restores every record of the released database", async () => {
  const file = new File([readFixture("format-2/backup.digitlab")], "backup.digitlab");
  const { addedRecords, incompleteNames } = await restoreBackup(file);
  assert.deepEqual(incompleteNames, []);
  assert.equal(addedRecords.length, (await decodeBackup(file)).length);
  for (const { record, file } of readDatabaseDump("format-2")) {
    assert.deepEqual(await storage.loadEntry(record.kind, record.id), { record, file });
  }
});

test("a damaged record is listed as invalid and hides no other", async () => {
  const record = createRecord("drawing", { strokes: [[1, 2]] });
  await storage.saveRecord(record);
  const damagedValues = [{ ...record, data: { strokes: "x" } }, { ...record, kind: "toString" }, 5];
  for (const value of damagedValues) {
    database.records.set("damaged", value);
    await refreshRecord("damaged");
    assert.equal(storage.invalidRecords.value.get("damaged").code, "damaged_record");
    assert.deepEqual(storage.listRecords("drawing"), [record]);
  }
});

test("a list notifies its subscribers only when a record of its kind changes", async () => {
  const observedNames = [];
  const dispose = effect(() => {
    observedNames.push(storage.listRecords("model").map(({ name }) => name));
  });
  const record = createRecord("model", {}, { name: "First" });
  await storage.saveRecord(record, FILE);
  await storage.saveRecord(createRecord("drawing", { strokes: [] }));
  await refreshRecord(record.id);
  database.records.set(record.id, { ...record, name: "Renamed in another tab" });
  await refreshRecord(record.id);
  await storage.deleteRecord(record.id);
  dispose();
  assert.deepEqual(observedNames, [[], ["First"], ["Renamed in another tab"], []]);
});

test("a record whose write fails stays usable, and the write is retried", async (context) => {
  context.mock.timers.enable({ apis: ["setTimeout"] });
  const record = createRecord("model", {}, { name: "Large" });
  database.quota.isExceeded = true;
  await storage.saveRecord(record, FILE);
  assert.ok(storage.isUnsaved(record.id) && storage.hasUnwrittenWork.value);
  assert.equal(notices.value.get("storage").code, "storage_full");
  assert.deepEqual(await storage.loadEntryWithFile("model", record.id), { record, file: FILE });

  database.quota.isExceeded = false;
  context.mock.timers.runAll();
  await new Promise(setImmediate);
  assert.deepEqual(database.files.get(record.id), FILE);
  assert.ok(!storage.isUnsaved(record.id) && !storage.hasUnwrittenWork.value);
  assert.ok(!notices.value.has("storage"));
});

test("a name that is in use gets the lowest unused suffix", async () => {
  const record = createRecord("model", {}, { name: "My net" });
  await storage.saveRecord(record, FILE);
  await storage.saveRecord(createRecord("model", {}, { name: "My net (2)" }), FILE);
  assert.equal(storage.getUniqueName("model", " My  net "), "My net (3)");
  assert.equal(storage.getUniqueName("model", "My net", record.id), "My net");
  assert.equal(storage.getUniqueName("run", "My net"), "My net");
});
