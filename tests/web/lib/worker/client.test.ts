import assert from "node:assert/strict";
import { test } from "node:test";
import { LazyWorker, WorkerClient } from "../../../../web/lib/worker/client.ts";
import { parseReply } from "../../../../web/lib/worker/untrusted_reply.ts";

function createFakeWorker() {
  return {
    messages: [],
    postMessage(message) {
      this.messages.push(message);
    },
    terminate() {},
    sendReply(data) {
      this.onmessage({ data });
    },
  };
}

test("a job's items, requests and result reach its caller", async () => {
  const worker = createFakeWorker();
  const items = [];
  const result = new WorkerClient({ worker }).call("job", [5], {
    onItem: (item) => items.push(item),
    onRequest: async (request) => request + 1,
  });
  worker.sendReply({ id: 1, items: ["a", "b"], request: 0 });
  worker.sendReply({ id: 1, value: "done" });
  assert.deepEqual([await result, items], ["done", ["a", "b"]]);
  assert.deepEqual(worker.messages, [
    { type: "call", id: 1, name: "job", parameters: [5] },
    { type: "response", id: 1, response: 1 },
  ]);
});

test("aborting a call rejects it and cancels the job", async () => {
  const worker = createFakeWorker();
  const controller = new AbortController();
  const result = new WorkerClient({ worker }).call("job", [], { signal: controller.signal });
  controller.abort();
  await assert.rejects(result, { name: "AbortError" });
  assert.deepEqual(worker.messages.at(-1), { type: "cancel", id: 1 });
});

test("a fatal error rejects pending and later calls, and a lazy worker is replaced", async () => {
  const workers = [];
  const lazyWorker = new LazyWorker(() => {
    workers.push(createFakeWorker());
    return { worker: workers.at(-1) };
  });
  lazyWorker.terminate();
  assert.equal(workers.length, 0);
  const client = lazyWorker.getClient();
  const pending = client.call("job", []);
  workers[0].sendReply({ error: { code: "too_deep", isFatal: true } });
  await assert.rejects(pending, { info: { code: "too_deep" } });
  await assert.rejects(client.call("job", []), { info: { code: "too_deep" } });
  assert.notEqual(lazyWorker.getClient(), client);
});

test("a sandbox's message must be a reply made of plain data", () => {
  const reply = { id: 1, items: ["a", { pixels: new Uint8Array(2) }], value: undefined };
  assert.deepEqual(parseReply(reply), reply);
  const cyclic = { id: 1 };
  cyclic.value = cyclic;
  const invalidMessages = [
    null,
    cyclic,
    { id: 1, items: 3 },
    { id: 1, value: new Map() },
    { id: 1, value: { _$litType$: 1 } },
    { id: 1, error: { code: 1 } },
    { id: 1, error: { code: "a", values: { name: { toString: 1 } } } },
  ];
  for (const message of invalidMessages) assert.equal(parseReply(message), undefined);
});
