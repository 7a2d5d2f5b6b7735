import assert from "node:assert/strict";
import { test } from "node:test";
import { checkDeployment } from "../../../web/lib/deployment.ts";
import { formatError } from "../../../web/lib/i18n/translate.ts";

test("a failed download is described without its hash", () => {
  for (const code of ["file_missing", "file_damaged"]) {
    for (const asset of ["mnist-t10k-images", "subset", "course", "interpreter"]) {
      const message = formatError({ code, values: { file: `${asset}-0123abcdef.bin` } });
      assert.doesNotMatch(message, /0123abcdef|\.bin|undefined/);
    }
  }
});

test("a redeploy is blamed only if the server has another entry script", async (context) => {
  globalThis.document = { getElementById: () => ({ dataset: { script: "assets/main-A.js" } }) };
  for (const [body, expected] of [
    [undefined, /connection/],
    ["<h1>Sign in to this network</h1>", /connection/],
    ['<div data-script="assets/main-A.js">', /connection/],
    ['<div data-script="assets/main-B.js">', /was updated/],
  ]) {
    context.mock.method(globalThis, "fetch", async () =>
      body ? new Response(body) : Promise.reject(new TypeError("Failed to fetch")),
    );
    await checkDeployment();
    assert.match(formatError({ code: "file_missing", values: { file: "course.js" } }), expected);
  }
});
