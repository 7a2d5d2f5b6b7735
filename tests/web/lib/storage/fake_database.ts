// An in-memory replacement for web/lib/storage/database.ts, with injectable errors.
export const records = new Map();
export const files = new Map();
export const unreadableIds = new Set();
export const quota = { isExceeded: false };

export async function listIds() {
  return [...records.keys()];
}

export async function readRecord(id) {
  return structuredClone(records.get(id));
}

export async function readEntry(id) {
  if (unreadableIds.has(id)) throw new DOMException("Read failed", "NotReadableError");
  return structuredClone({ record: records.get(id), file: files.get(id) });
}

export async function writeEntry(getLatestEntry) {
  if (quota.isExceeded) throw new DOMException("Write failed", "QuotaExceededError");
  const { record, file } = structuredClone(getLatestEntry() ?? {});
  if (record) records.set(record.id, record);
  if (file) files.set(record.id, file);
}

export async function deleteEntry(id) {
  records.delete(id);
  files.delete(id);
}
