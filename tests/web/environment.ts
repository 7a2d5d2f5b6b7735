// The browser globals that the page's modules need under Node: `node --import` loads this first.
import { registerHooks } from "node:module";

registerHooks({
  resolve: (specifier, context, resolveNext) =>
    resolveNext(
      specifier === "./database.ts"
        ? new URL("lib/storage/fake_database.ts", import.meta.url).href
        : specifier,
      context,
    ),
});

const localItems = new Map();
const globals = {
  window: globalThis,
  parent: globalThis,
  location: new URL("https://example.test/digitlab/"),
  navigator: { languages: ["en"], vendor: "Google Inc." },
  localStorage: {
    getItem: (key) => localItems.get(key) ?? null,
    setItem: (key, value) => localItems.set(key, value),
  },
  sessionStorage: undefined,
  addEventListener() {},
  BroadcastChannel: class {
    postMessage() {}
  },
  SITE: { bundled: 10_000 },
};
for (const [name, value] of Object.entries(globals)) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}
