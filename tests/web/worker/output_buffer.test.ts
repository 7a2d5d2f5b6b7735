import assert from "node:assert/strict";
import { test } from "node:test";
import { OutputBuffer } from "../../../web/worker/output_buffer.ts";

test("text past the rate limit is held until the interpreter polls for a signal", (context) => {
  let now = 0;
  context.mock.method(performance, "now", () => now);
  let interruptBuffer: Int32Array | undefined;
  const pyodide = { setInterruptBuffer: (buffer) => (interruptBuffer = buffer) };
  const messages = [];
  const output = new OutputBuffer(pyodide, ({ text }) => messages.push(text));

  for (let index = 0; index < 103; index++)
    output.write("stdout", new TextEncoder().encode(`${index} `));
  assert.deepEqual([interruptBuffer[0], messages.length], [0, 100]);
  now += 50;
  assert.deepEqual([interruptBuffer[0], messages.at(-1)], [0, "100 101 102 "]);
  assert.equal(interruptBuffer, undefined);
});
