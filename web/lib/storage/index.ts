// The storage API of the features. Functions that list or find records read signals, so a
// `computed` or a view that calls them follows saves, restored backups and other tabs' changes.
export {
  Draft,
  findInheritedRecord,
  findTabRecord,
  getTabRecordId,
  groupDuplicates,
} from "./draft.ts";
export { getUniqueName, getUniquePath } from "./names.ts";
export { findRecord, hasUserWork, invalidRecords, listRecords } from "./record_cache.ts";
export {
  createRecord,
  generateId,
  RECORD_FORMAT_VERSION,
  type RecordData,
  type RecordKind,
  type StorageEntry,
  type StoredRecord,
} from "./records.ts";
export {
  deleteRecord,
  hasUnwrittenWork,
  isUnsaved,
  loadEntry,
  loadEntryWithFile,
  loadStorage,
  saveRecord,
} from "./store.ts";
