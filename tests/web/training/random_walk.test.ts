// Random sequences of every action on the training state, with its invariants checked after each.
import assert from "node:assert/strict";
import { registerHooks } from "node:module";
import { test } from "node:test";
import { MAX_HIDDEN_LAYER_COUNT, session } from "./fake_worker.ts";

const SEED_COUNT = 25;
const ROUND_COUNT = 2; // each round has every action once, in random order
const STATE_MODULES = "field_inputs networks replay restore run saved_runs settings workspace";

let pageCount = 0;
// Each page load gets its own instances of the training state's modules. Storage is shared.
registerHooks({
  resolve(specifier, context, resolveNext) {
    if (specifier.endsWith("/main_worker.ts")) {
      return resolveNext(new URL("fake_worker.ts", import.meta.url).href, context);
    }
    const resolved = resolveNext(specifier, context);
    const isPageState = resolved.url.includes("/features/training/state/");
    return isPageState ? { ...resolved, url: `${resolved.url}?page=${pageCount}` } : resolved;
  },
});
Object.assign(globalThis, {
  matchMedia: () => ({ matches: true }),
  history: { replaceState: (_state, _title, hash) => Object.assign(location, { hash }) },
});
SITE.assets = {};
const storage = await import("../../../web/lib/storage/index.ts");

/** Returns a linear congruential generator of integers from 0 to `limit` - 1. */
function createRandom(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

/** Loads the page, and returns the exports of its state modules. */
async function loadPage() {
  pageCount += 1;
  session.run = undefined;
  session.networks.clear();
  const page = {};
  for (const name of STATE_MODULES.split(" ")) {
    Object.assign(page, await import(`../../../web/features/training/state/${name}.ts`));
  }
  await page.loadWorkspace();
  await page.restoreTraining();
  while (storage.listRecords("workspace")[0].data.run && !page.runId.value) {
    await new Promise(setImmediate); // the run reopens in the background
  }
  await page.pauseRun();
  return page;
}

function summarizePage(page) {
  const signalNames = "settings selectedDatasetId runId displayedNetwork predictingNetwork";
  return signalNames.split(" ").map((name) => page[name].value);
}

async function assertInvariants(page, expectedRunIds) {
  const settings = page.settings.value;
  assert.ok(settings.hidden.length <= MAX_HIDDEN_LAYER_COUNT && Number.isFinite(settings.eta));
  assert.deepEqual(storage.listRecords("workspace")[0].data.settings, settings);
  assert.equal(page.runError.value, undefined);
  assert.deepEqual(page.runReport.value?.settings, session.run?.settings);
  assert.deepEqual(new Set(page.savedRuns.value.map(({ id }) => id)), expectedRunIds);
  assert.notEqual(page.predictingNetwork.value.kind, "draft");

  const displayed = page.displayedNetwork.value;
  if (page.displayedReplayStep.value !== undefined) assert.equal(displayed.kind, "run");
  await page.loadNetwork(displayed.id);
  if (page.isDisplayedNetworkEditable.value) {
    const network = displayed.kind === "run" ? session.run : session.networks.get(displayed.id);
    assert.deepEqual(network.settings.hidden, settings.hidden);
    assert.equal(network.datasetId, page.selectedDatasetId.value);
  }
}

class Walk {
  expectedRunIds = new Set();

  constructor(page, random) {
    this.page = page;
    this.random = random;
  }

  pickItem(items) {
    return items[this.random(items.length)];
  }

  assertNextNetworkDisplayed() {
    assert.ok(this.page.isDisplayedNetworkEditable.value);
  }

  recordOpenRun() {
    if (this.page.runId.value) this.expectedRunIds.add(this.page.runId.value);
  }
}

const ACTIONS = {
  async selectPreset(walk, page) {
    const name = walk.pickItem(page.PRESET_NAMES);
    await page.selectPreset(name);
    assert.equal(page.selectedPresetName.value, name);
    walk.assertNextNetworkDisplayed();
  },
  async selectCustomPreset(walk, page) {
    await page.selectPreset("custom");
    walk.assertNextNetworkDisplayed();
  },
  async selectOptimiser(_, page) {
    await page.selectSettingValue("optimiser", "adam");
    assert.deepEqual([page.settings.value.optimiser, page.settings.value.eta], ["adam", 0.01]);
  },
  async typeValidText(walk, page) {
    const seed = walk.random(1000);
    await page.enterSettingText("seed", String(seed));
    assert.equal(page.settings.value.seed, seed);
  },
  async typeInvalidText(_, page) {
    const [settings, runId] = [page.settings.value, page.runId.value];
    await page.enterSettingText("eta", "abc");
    await page.startRun();
    assert.deepEqual([page.settings.value, page.runId.value], [settings, runId]);
    assert.equal(page.invalidInputError.value.code, "number_range");
    page.clearFieldInputs();
  },
  async addLayersUntilRefused(walk, page) {
    const appendLayer = (layers) => [...layers, { kind: "dense", units: 1 + walk.random(99) }];
    for (let count = 0; count <= MAX_HIDDEN_LAYER_COUNT; count++)
      page.editHiddenLayers(appendLayer);
    await page.waitForSettings();
    assert.equal(page.settings.value.hidden.length, MAX_HIDDEN_LAYER_COUNT);
    assert.equal(page.refusedEditError.value.code, "layer_count");
  },
  async removeLayer(walk, page) {
    await page.editHiddenLayers((layers) => layers.slice(1));
    walk.assertNextNetworkDisplayed();
  },
  async switchDataset(walk, page) {
    const id = walk.pickItem(["mnist", "own"]);
    await page.switchDataset(id);
    assert.equal(page.selectedDatasetId.value, id);
    walk.assertNextNetworkDisplayed();
  },
  async startRunDuringEdit(walk, page) {
    const [seed, previousId] = [walk.random(1000), page.runId.value];
    page.enterSettingText("seed", String(seed));
    await page.startRun();
    assert.notEqual(page.runId.value, previousId);
    assert.deepEqual(session.run.settings, { ...page.settings.value, seed });
    assert.equal(page.displayedNetwork.value.kind, "run");
    walk.recordOpenRun();
  },
  async startAndPauseRun(walk, page) {
    page.startRun();
    for (let count = walk.random(10); count > 0; count--) await new Promise(setImmediate);
    await page.pauseRun();
    walk.recordOpenRun();
  },
  async stepRun(walk, page) {
    await page.stepRun();
    walk.recordOpenRun();
  },
  async resumeRun(_, page) {
    await page.resumeRun();
    assert.notEqual(page.runState.value, "paused");
  },
  async resetRun(_, page) {
    await page.resetRun();
    assert.equal(page.runState.value, "idle");
  },
  async openRun(walk, page) {
    const run = walk.pickItem(page.savedRuns.value);
    if (!run) return;
    const extraEpochs = walk.random(2) * page.getExtraEpochCount(run.report);
    await page.openRun(run.id, { resume: extraEpochs > 0, extraEpochs });
    assert.deepEqual([page.runId.value, page.displayedNetwork.value.kind], [run.id, "run"]);
    assert.equal(page.settings.value.epochs, run.report.settings.epochs + extraEpochs);
    assert.deepEqual(page.settings.value, session.run.settings);
  },
  renameRun(walk, page) {
    if (!page.runId.value) return;
    const name = `Thử ${walk.random(1e9)}`;
    page.renameRun(page.runId.value, name);
    assert.equal(page.runName.value, name);
  },
  async deleteRun(walk, page) {
    const id = walk.pickItem(page.savedRuns.value)?.id;
    if (id) await page.deleteRun(id);
    walk.expectedRunIds.delete(id);
  },
  replayRun(_, page) {
    page.showReplayStep(page.snapshotSteps.value[0]);
  },
  async openModel(_, page) {
    const id = await page.addModel("model.npz", Uint8Array.of(1));
    assert.deepEqual([page.exportedNetwork.value.id, page.displayedNetwork.value.id], [id, id]);
    assert.ok(!page.isDisplayedNetworkEditable.value);
  },
  async deleteModel(walk, page) {
    const model = walk.pickItem(page.savedModels.value);
    if (model) await page.deleteModel(model.id);
  },
  async selectNetwork(walk, page) {
    const { id } = walk.pickItem(page.networkChoices.value);
    await page.selectNetwork(id);
    assert.deepEqual([page.predictingNetwork.value.id, page.displayedNetwork.value.id], [id, id]);
  },
  showDraft(walk, page) {
    page.showDraftNetwork();
    walk.assertNextNetworkDisplayed();
  },
  async reloadOrOpenLink(walk, page) {
    const isLink = walk.random(3) === 0;
    if (isLink) location.hash = "#v=1&hidden=7-5";
    walk.page = await loadPage();
    if (!isLink) return assert.deepEqual(summarizePage(walk.page), summarizePage(page));
    assert.deepEqual(walk.page.settings.value.hidden, [7, 5]);
    assert.equal(walk.page.displayedNetwork.value.kind, "draft");
  },
};

for (let seed = 1; seed <= SEED_COUNT; seed++) {
  test(`the invariants hold on the walk with seed ${seed}`, { timeout: 60_000 }, async () => {
    const records = ["workspace", "run", "model"].flatMap((kind) => storage.listRecords(kind));
    await Promise.all(records.map(({ id }) => storage.deleteRecord(id)));
    const walk = new Walk(await loadPage(), createRandom(seed));
    assert.equal(walk.page.displayedNetwork.value.kind, "pretrained");
    assert.ok(!walk.page.isDisplayedNetworkEditable.value);

    for (let round = 0; round < ROUND_COUNT; round++) {
      const remainingActions = Object.values(ACTIONS);
      while (remainingActions.length) {
        const [action] = remainingActions.splice(walk.random(remainingActions.length), 1);
        await action(walk, walk.page);
        await assertInvariants(walk.page, walk.expectedRunIds);
      }
    }
  });
}
