/** Prefix of every storage name. Several sites can share an origin, so it includes the path. */
export const STORAGE_NAMESPACE = `digitlab:${new URL(".", location.href).pathname}`;

export interface Preference {
  get(): string | undefined;
  set(value: string): void;
}

/** A string in Web Storage. Where the browser forbids that storage, it is always unset. */
export function createPreference(
  storageArea: "localStorage" | "sessionStorage",
  name: string,
): Preference {
  const key = `${STORAGE_NAMESPACE}:${name}`;
  return {
    get() {
      try {
        return globalThis[storageArea].getItem(key) ?? undefined;
      } catch {
        return undefined;
      }
    },
    set(value) {
      try {
        globalThis[storageArea].setItem(key, value);
      } catch {}
    },
  };
}
