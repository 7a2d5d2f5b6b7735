// TensorFlow.js on its wasm backend: as hand-written ops, and as a layers model with `fit`.
import * as tf from "@tensorflow/tfjs";
import { setThreadsCount, setWasmPaths } from "@tensorflow/tfjs-backend-wasm";

let backend;
function initializeBackend() {
  if (!backend) setWasmPaths("./");
  if (!backend) setThreadsCount(navigator.hardwareConcurrency); // if the page is isolated
  backend ??= tf.setBackend("wasm");
  return backend;
}

const createTensors = ({ x, y, count }) => [
  tf.tensor2d(x, [count, 784]),
  tf.tensor2d(y, [count, 10]),
];

function computeCost(recipe, z, y) {
  const costs =
    recipe.output === "softmax" ? tf.logSoftmax(z).mul(y).neg() : tf.softplus(z).sub(z.mul(y));
  return costs.sum().div(y.shape[0]);
}

const createScorer = (recipe, computeLogits) => (batch) =>
  tf.tidy(() => {
    const [x, y] = createTensors(batch);
    const z = computeLogits(x);
    return [computeCost(recipe, z, y), z.argMax(1).equal(y.argMax(1)).sum()].map(
      (value) => value.dataSync()[0],
    );
  });

const ACTIVATIONS = { sigmoid: tf.sigmoid, tanh: tf.tanh, relu: tf.relu, softmax: tf.softmax };

const DERIVATIVES = {
  sigmoid: (a) => a.mul(tf.sub(1, a)),
  tanh: (a) => tf.sub(1, a.mul(a)),
  relu: (a) => tf.step(a),
};

const UPDATES = {
  sgd: (w, grad, _, eta) => [w.sub(grad.mul(eta)), []],
  momentum(w, grad, [v], eta) {
    const velocity = v.mul(0.9).add(grad);
    return [w.sub(velocity.mul(eta)), [velocity]];
  },
  adam(w, grad, [m, v], eta) {
    const firstMoment = m.mul(0.9).add(grad.mul(0.1));
    const secondMoment = v.mul(0.999).add(grad.mul(grad).mul(0.001));
    return [
      w.sub(firstMoment.mul(eta).div(secondMoment.sqrt().add(1e-8))),
      [firstMoment, secondMoment],
    ];
  },
};

export async function createOpsModel(recipe, weights) {
  await initializeBackend();
  let parameters = [];
  let optimizerState = [];
  const forward = (x) => {
    const a = [x];
    for (let l = 0; l < parameters.length; l += 2) {
      const z = tf.matMul(a.at(-1), parameters[l]).add(parameters[l + 1]);
      a.push(l + 2 < parameters.length ? ACTIVATIONS[recipe.activation](z) : z);
    }
    return a;
  };
  return {
    reset() {
      tf.dispose([parameters, optimizerState]);
      parameters = weights.map(({ values, shape }) => tf.tensor(values, shape));
      const count = { sgd: 0, momentum: 1, adam: 2 }[recipe.optimiser];
      optimizerState = weights.map(({ shape }) =>
        Array.from({ length: count }, () => tf.zeros(shape)),
      );
    },
    step(batch, eta) {
      const [next, value] = tf.tidy(() => {
        const [x, y] = createTensors(batch);
        const a = forward(x);
        const z = a.pop();
        let dz = ACTIVATIONS[recipe.output](z).sub(y).div(batch.count);
        const grads = [];
        // Transposing first keeps costs product on the backend's fast path.
        for (let l = a.length - 1; l >= 0; l--) {
          grads.unshift(tf.matMul(a[l].transpose(), dz), dz.sum(0));
          if (l)
            dz = tf
              .matMul(dz, parameters[2 * l].transpose())
              .mul(DERIVATIVES[recipe.activation](a[l]));
        }
        const decayed = parameters.map((w) =>
          recipe.weight_decay && w.rank > 1 ? w.mul(1 - eta * recipe.weight_decay) : w,
        );
        return [
          decayed.map((w, index) =>
            UPDATES[recipe.optimiser](w, grads[index], optimizerState[index], eta),
          ),
          computeCost(recipe, z, y).dataSync()[0],
        ];
      });
      tf.dispose([parameters, optimizerState]);
      parameters = next.map(([w]) => w);
      optimizerState = next.map(([, state]) => state);
      return value;
    },
    score: createScorer(recipe, (x) => forward(x).at(-1)),
  };
}

export async function createLayersModel(recipe, weights) {
  await initializeBackend();
  const layers = [...recipe.hidden, 10].map((units, l) =>
    tf.layers.dense({
      units,
      inputShape: l ? undefined : [784],
      activation: l < recipe.hidden.length ? recipe.activation : "linear",
    }),
  );
  const model = tf.sequential({ layers });
  const optimizers = {
    sgd: tf.train.sgd,
    momentum: (eta) => tf.train.momentum(eta, 0.9),
    adam: tf.train.adam,
  };
  return {
    reset() {
      tf.tidy(() => model.setWeights(weights.map(({ values, shape }) => tf.tensor(values, shape))));
      model.compile({
        optimizer: optimizers[recipe.optimiser](recipe.eta),
        loss: (y, z) => computeCost(recipe, z, y),
      });
    },
    async fit(examples, eta) {
      const [x, y] = createTensors(examples);
      model.optimizer.setLearningRate?.(eta);
      await model.fit(x, y, { batchSize: recipe.batch, shuffle: false, yieldEvery: "never" });
      tf.dispose([x, y]);
    },
    score: createScorer(recipe, (x) => model.apply(x)),
  };
}
