// Immutable updates of a signal that holds a Map.
import type { Signal } from "@preact/signals-core";

export type MapSignal<Key, Value> = Signal<ReadonlyMap<Key, Value>>;

export function setMapEntry<Key, Value>(map: MapSignal<Key, Value>, key: Key, value: Value): void {
  map.value = new Map(map.peek()).set(key, value);
}

/** Deletes `key`. If the map does not have it, subscribers are not notified. */
export function deleteMapEntry<Key, Value>(map: MapSignal<Key, Value>, key: Key): void {
  if (!map.peek().has(key)) return;
  const remaining = new Map(map.peek());
  remaining.delete(key);
  map.value = remaining;
}
