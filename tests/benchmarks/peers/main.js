// Trains a recipe with a peer, doing the evaluation work that digitlab's page does.
import { createConvNetModel, createJaxConvModel } from "./convolution.js";
import { createJaxModel } from "./jax.js";
import { createLayersModel, createOpsModel } from "./tfjs.js";

const PEERS = {
  "jax-js": createJaxModel,
  "tfjs ops": createOpsModel,
  "tfjs fit": createLayersModel,
};
const EVALUATION_BATCH_SIZE = 500;
const datasetCache = new Map();

/** Converts pixels to floats once, outside the timed region. */
async function loadDataset(name) {
  if (!datasetCache.has(name)) {
    const fetchBytes = async (part) =>
      new Uint8Array(await (await fetch(`${name}-${part}.bin`)).arrayBuffer());
    datasetCache.set(name, {
      x: Float32Array.from(await fetchBytes("x"), (value) => value / 255),
      y: await fetchBytes("y"),
    });
  }
  return datasetCache.get(name);
}

function gatherBatch(data, rows) {
  const x = new Float32Array(rows.length * 784);
  const y = new Float32Array(rows.length * 10);
  for (const [index, row] of rows.entries()) {
    x.set(data.x.subarray(784 * row, 784 * (row + 1)), 784 * index);
    y[10 * index + data.y[row]] = 1;
  }
  return { x, y, count: rows.length };
}

const createRange = (length) => Uint32Array.from({ length }, (_, index) => index);

function shuffleInPlace(order) {
  for (let index = order.length - 1; index > 0; index--) {
    const other = Math.floor(Math.random() * (index + 1));
    [order[index], order[other]] = [order[other], order[index]];
  }
}

async function computeAccuracy(model, data) {
  const rows = createRange(data.y.length);
  let correctCount = 0;
  for (let offset = 0; offset < rows.length; offset += EVALUATION_BATCH_SIZE) {
    correctCount += (
      await model.score(gatherBatch(data, rows.subarray(offset, offset + EVALUATION_BATCH_SIZE)))
    )[1];
  }
  return (100 * correctCount) / rows.length;
}

function getLearningRate(recipe, step, steps) {
  const progress = (step + 0.5) / steps;
  const scheduleFactor =
    progress < 0.15 ? progress / 0.15 : (1 + Math.cos((Math.PI * (progress - 0.15)) / 0.85)) / 2;
  const biasCorrection = Math.sqrt(1 - 0.999 ** (step + 1)) / (1 - 0.9 ** (step + 1));
  return (
    recipe.eta *
    (recipe.schedule === "constant" ? 1 : scheduleFactor) *
    (recipe.optimiser === "adam" ? biasCorrection : 1)
  );
}

/** `validationInterval` is in steps, within each epoch. Stops after `seconds`. */
async function trainModel(
  model,
  recipe,
  [training, validation, test],
  validationInterval,
  seconds,
) {
  model.reset();
  const start = performance.now();
  const order = createRange(recipe.examples);
  const stepsPerEpoch = Math.ceil(recipe.examples / recipe.batch);
  const steps = stepsPerEpoch * recipe.epochs;
  const getElapsedSeconds = () => (performance.now() - start) / 1000;
  let examples = 0;
  for (let step = 0; step < steps && getElapsedSeconds() < seconds;) {
    const batch = step % stepsPerEpoch;
    if (batch === 0) shuffleInPlace(order);
    if (batch % validationInterval === 0) await computeAccuracy(model, validation);
    const count = model.fit
      ? Math.min(validationInterval - (batch % validationInterval), stepsPerEpoch - batch, 50)
      : 1;
    const batchData = gatherBatch(
      training,
      order.subarray(batch * recipe.batch, (batch + count) * recipe.batch),
    );
    if (model.fit) await model.fit(batchData, getLearningRate(recipe, step, steps));
    else await model.step(batchData, getLearningRate(recipe, step, steps));
    examples += batchData.count;
    step += count;
  }
  if (examples < recipe.examples * recipe.epochs) return { examples, seconds: getElapsedSeconds() };
  await computeAccuracy(model, validation);
  return { examples, accuracy: await computeAccuracy(model, test), seconds: getElapsedSeconds() };
}

window.runPeer = async ({ peer, recipe, weights, data, validationInterval, seconds }) => {
  const initial = await Promise.all(
    weights.map(async ({ file, shape }) => ({
      shape,
      values: new Float32Array(await (await fetch(file)).arrayBuffer()),
    })),
  );
  const model = await PEERS[peer](recipe, initial);
  const loaded = await Promise.all(data.map(loadDataset));
  await trainModel(model, recipe, loaded, validationInterval, 0.7); // compiles and warms up
  return trainModel(model, recipe, loaded, validationInterval, seconds);
};

/** Times training steps only, for `seconds`, because a full run takes twenty minutes. */
window.runConvolution = async ({ peer, data, seconds }) => {
  const model = await { ConvNetJS: createConvNetModel, "jax-js": createJaxConvModel }[peer]();
  const [training, test] = await Promise.all(data.map(loadDataset));
  const getBatch = (offset) =>
    gatherBatch(
      training,
      createRange(32).map((index) => (offset + index) % training.y.length),
    );
  model.step(getBatch(0));
  const start = performance.now();
  let examples = 0;
  for (; performance.now() - start < 1000 * seconds; examples += 32) model.step(getBatch(examples));
  const rate = (1000 * examples) / (performance.now() - start);
  return { rate, accuracy: await computeAccuracy(model, test) };
};
