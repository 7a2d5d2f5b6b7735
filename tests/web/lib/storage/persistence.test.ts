import assert from "node:assert/strict";
import { test } from "node:test";

const [CHROME, APPLE] = ["Google Inc.", "Apple Computer, Inc."];
const CASES = [
  { vendor: CHROME, isGranted: true, expected: undefined },
  { vendor: CHROME, isGranted: false, expected: "best_effort" },
  { vendor: "", isGranted: undefined, expected: "best_effort" }, // no StorageManager over HTTP
  { vendor: APPLE, isGranted: false, expected: "safari" },
  { vendor: APPLE, isGranted: false, standalone: true, expected: "best_effort" },
  { vendor: APPLE, isGranted: true, expected: undefined },
  { vendor: CHROME, isGranted: true, isFramed: true, expected: "frame" },
  { vendor: CHROME, isGranted: true, isFramed: true, frameElement: {}, expected: undefined },
];

for (const [index, testCase] of CASES.entries()) {
  test(`eviction risk of ${JSON.stringify(testCase)}`, async () => {
    const { vendor, standalone, isGranted, isFramed, frameElement, expected } = testCase;
    const storage = isGranted === undefined ? undefined : { persist: async () => isGranted };
    Object.assign(navigator, { vendor, standalone, storage });
    Object.assign(window, { parent: isFramed ? {} : window, frameElement });
    const persistence = await import(`../../../../web/lib/storage/persistence.ts?case=${index}`);
    await persistence.requestPersistence();
    assert.equal(persistence.evictionRisk.value, expected);
  });
}
