// Per-tab records. Each tab writes only its own, so that no tab can overwrite another's.
import { createPreference } from "../preferences.ts";
import { findRecord, listRecords } from "./record_cache.ts";
import {
  createRecord,
  generateId,
  type RecordData,
  type RecordKind,
  type StoredRecord,
} from "./records.ts";
import { deleteRecord, loadStorage, saveRecord } from "./store.ts";

/** Drafts of tabs older than this many are deleted if they are duplicates. */
const RECENT_TAB_COUNT = 40;

/**
 * A duplicated tab gets a copy of sessionStorage, so an id is reused only if the previous page has
 * released it, as it does on a reload.
 */
function acquireTabId(): { id: string; previousId: string } {
  const currentTab = createPreference("sessionStorage", "tab");
  const releasedTab = createPreference("sessionStorage", "released");
  const previousId = currentTab.get() ?? "";
  const id = previousId && releasedTab.get() === previousId ? previousId : generateId();
  currentTab.set(id);
  releasedTab.set("");
  addEventListener("pagehide", () => releasedTab.set(id));
  addEventListener("pageshow", () => releasedTab.set(""));
  return { id, previousId };
}

const tab = acquireTabId();

/** Returns the id of this tab's record for `key`, such as "workspace" or "code classic". */
export function getTabRecordId(key: string): string {
  return `${tab.id} ${key}`;
}

/**
 * Returns the record for `key` of this tab's previous page: before a reload or a crash, or in the
 * tab that this one duplicates.
 */
export function findInheritedRecord<Kind extends RecordKind>(
  kind: Kind,
  key: string = kind,
): StoredRecord<Kind> | undefined {
  return findRecord(kind, `${tab.previousId} ${key}`);
}

/** Returns the record among `records` that this tab wrote, or else that its previous page wrote. */
export function findTabRecord<Record extends { id: string }>(
  records: readonly Record[],
): Record | undefined {
  const findByTabId = (tabId: string) => records.find(({ id }) => id.startsWith(`${tabId} `));
  return findByTabId(tab.id) ?? findByTabId(tab.previousId);
}

/** Groups the records of `kind` by equal `data`. Groups and their records are newest first. */
export function groupDuplicates<Kind extends RecordKind>(kind: Kind): StoredRecord<Kind>[][] {
  return [...Map.groupBy(listRecords(kind), ({ data }) => JSON.stringify(data)).values()];
}

type DraftKind = "workspace" | "drawing";

/** This tab's record of a kind. A reloaded tab retains its own, and a new tab copies the newest. */
export class Draft<Kind extends DraftKind> {
  readonly #kind: Kind;
  #isLoaded = false;

  constructor(kind: Kind) {
    this.#kind = kind;
  }

  get id(): string {
    return getTabRecordId(this.#kind);
  }

  /** The saved data. Reading it subscribes to changes. */
  get data(): RecordData<Kind> | undefined {
    return findRecord(this.#kind, this.id)?.data;
  }

  /** Loads storage, selects this tab's initial data, and returns it. */
  async load(): Promise<RecordData<Kind> | undefined> {
    await loadStorage();
    this.#isLoaded = true;
    const record = findInheritedRecord(this.#kind) ?? listRecords(this.#kind).at(0);
    this.#deleteOldDuplicates(record?.id);
    if (record && record.id !== this.id) this.save(record.data);
    return record?.data;
  }

  /** Saves `data`. Before `load` it does nothing, so that defaults never replace saved data. */
  save(data: RecordData<Kind>): void {
    if (this.#isLoaded) saveRecord(createRecord<DraftKind>(this.#kind, data, { id: this.id }));
  }

  #deleteOldDuplicates(retainedId: string | undefined): void {
    const oldRecords = new Set(listRecords(this.#kind).slice(RECENT_TAB_COUNT));
    // The oldest record of each group is the original, and is never deleted.
    for (const copy of groupDuplicates(this.#kind).flatMap((group) => group.slice(0, -1))) {
      if (oldRecords.has(copy) && copy.id !== retainedId) deleteRecord(copy.id);
    }
  }
}
