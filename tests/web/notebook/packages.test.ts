// Consent, verification and installation order, with a fake mirror and a fake sandbox.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { effect, signal } from "@preact/signals-core";
import {
  acceptOffer,
  checkPromptSize,
  findOfferedPackage,
  packagePrompt,
  preparePackages,
} from "../../../web/features/notebook/state/packages.ts";

const DEPENDENCIES = { table: ["dates"], dates: [], solver: [], extra: [], matplotlib: [] };
const catalog = Object.fromEntries(
  Object.entries(DEPENDENCIES).map(([name, dependencies]) => {
    const sha256 = createHash("sha256").update(name).digest("hex");
    return [name, { url: `mirror/${name}`, sha256, imports: [name], dependencies }];
  }),
);
const requests = [];
let responseSuffix = "";

globalThis.fetch = async (url, { method = "GET" } = {}) => {
  const name = url.pathname.split("/").at(-1);
  if (name === "packages.json") return Response.json(catalog);
  requests.push(`${method} ${name}`);
  return new Response(name + responseSuffix, { headers: { "Content-Length": name.length } });
};

function startRun(projectId, requirements) {
  const isTerminated = signal(false);
  const installed = [];
  const defaults = { modules: [], guarded_modules: [], distributions: [], unavailable: [] };
  const client = {
    get isTerminated() {
      return isTerminated.value;
    },
    async call(name, [archive]) {
      if (name === "worker.install_package") installed.push(Buffer.from(archive.bytes).toString());
      return { ...defaults, uses_pyplot: false, ...requirements };
    },
  };
  requests.length = 0;
  const result = preparePackages(client, { projectId, path: "", source: "" }).then(() => installed);
  return { result, isTerminated };
}

async function waitForPrompt(previous) {
  const { promise, resolve } = Promise.withResolvers();
  const stopObserving = effect(() => {
    if (packagePrompt.value && packagePrompt.value !== previous) resolve(packagePrompt.value);
  });
  return promise.finally(stopObserving);
}

test("a package is downloaded after consent, verified, and then installed without a request", async () => {
  const { result } = startRun("a", { modules: ["table"], guarded_modules: ["extra"] });
  await waitForPrompt();
  assert.deepEqual(requests, []);
  await checkPromptSize();
  const prompt = packagePrompt.value;
  assert.equal(prompt.size, 10);
  responseSuffix = "damage";
  prompt.answer("download");
  const retry = await waitForPrompt(prompt);
  assert.equal(retry.error.code, "package_damaged");
  responseSuffix = "";
  retry.answer("download");
  assert.deepEqual(await result, ["dates", "table"]);
  assert.deepEqual(await startRun("b", { modules: ["table"] }).result, ["dates", "table"]);
  assert.deepEqual(requests, []);
});

test("running anyway downloads nothing, and is not asked again in that project", async () => {
  const requirements = { modules: ["solver"], distributions: ["other"], unavailable: ["torch"] };
  const { result } = startRun("c", requirements);
  const prompt = await waitForPrompt();
  assert.deepEqual(prompt.unavailable, ["torch", "other"]);
  prompt.answer("run_anyway");
  assert.deepEqual(await result, []);
  assert.deepEqual(requests, []);
  assert.deepEqual(await startRun("c", requirements).result, []);
});

test("Stop closes the prompt", async () => {
  const { result, isTerminated } = startRun("d", { modules: ["solver"] });
  await waitForPrompt();
  isTerminated.value = true;
  await assert.rejects(result, { info: { code: "stopped" } });
  assert.equal(packagePrompt.value, undefined);
});

test("an accepted offer of matplotlib applies to the programs that plot", async () => {
  assert.equal(findOfferedPackage({ code: "module_not_found", values: { name: "x" } }), undefined);
  await acceptOffer(findOfferedPackage({ code: "unsupported_plot" }).name);
  assert.deepEqual(await startRun("e", {}).result, []);
  assert.deepEqual(await startRun("e", { uses_pyplot: true }).result, ["matplotlib"]);
});
