import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as flushTasks } from "node:timers/promises";
import { effect, signal } from "@preact/signals-core";
import { AppError } from "../../../web/lib/errors.ts";
import { createQuery } from "../../../web/lib/query.ts";

function createFixture() {
  const request = signal<number | undefined>(1);
  const version = signal(0);
  const fetches: (PromiseWithResolvers<string> & { request: number })[] = [];
  const query = createQuery({
    getRequest: () => request.value,
    getVersion: () => version.value,
    fetchData(request) {
      const pending = { request, ...Promise.withResolvers<string>() };
      fetches.push(pending);
      return pending.promise;
    },
  });
  const observe = () => effect(() => void query.value);
  const getRequests = () => fetches.map(({ request }) => request);
  return { request, version, fetches, query, observe, getRequests };
}

test("a query fetches only while it is observed, and never during the read", async () => {
  const { request, fetches, query, observe, getRequests } = createFixture();
  await flushTasks();
  const stopObserving = observe();
  assert.deepEqual(getRequests(), []);
  await flushTasks();
  fetches[0].resolve("one");
  await flushTasks();
  assert.deepEqual(query.peek(), { request: 1, data: "one" });

  stopObserving();
  request.value = 2;
  await flushTasks();
  assert.deepEqual(getRequests(), [1]);
  observe();
  await flushTasks();
  assert.deepEqual(getRequests(), [1, 2]);
});

test("requests that are superseded during a fetch are skipped", async () => {
  const { request, fetches, query, observe, getRequests } = createFixture();
  observe();
  for (const value of [1, 2, 3]) {
    request.value = value;
    await flushTasks();
  }
  fetches[0].resolve("one");
  await flushTasks();
  assert.deepEqual(getRequests(), [1, 3]);
  fetches[1].reject(new AppError({ code: "no_network" }));
  await flushTasks();
  assert.deepEqual(query.peek(), { request: 3, error: { code: "no_network" } });
});

test("a result that arrives after the query was emptied is discarded", async () => {
  const { request, fetches, query, observe } = createFixture();
  observe();
  await flushTasks();
  request.value = undefined;
  await flushTasks();
  fetches[0].resolve("stale");
  await flushTasks();
  assert.deepEqual(query.peek(), {});
});

test("a new version is throttled, and a new request is not", async (context) => {
  let now = 0;
  context.mock.timers.enable({ apis: ["setTimeout"] });
  context.mock.method(performance, "now", () => now);
  const { request, version, fetches, observe, getRequests } = createFixture();
  observe();
  await flushTasks();
  fetches[0].resolve("one");
  version.value = 1;
  await flushTasks();
  assert.deepEqual(getRequests(), [1]);
  now = 301;
  context.mock.timers.tick(now);
  assert.deepEqual(getRequests(), [1, 1]);
  fetches[1].resolve("one again");
  request.value = 2;
  await flushTasks();
  assert.deepEqual(getRequests(), [1, 1, 2]);
});
