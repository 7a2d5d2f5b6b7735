// The convolution preset's network in ConvNetJS and jax-js, which can train it on a CPU.
import { defaultDevice, init, jit, lax, nn, numpy as np, tree, valueAndGrad } from "@jax-js/jax";
import convnetjs from "convnetjs/build/convnet.js";

const LEARNING_RATE = 0.05;

export function createConvNetModel() {
  const createConvSpec = (filters) => ({ type: "conv", sx: 5, filters, activation: "relu" });
  const createPoolSpec = () => ({ type: "pool", sx: 2, stride: 2 });
  const net = new convnetjs.Net();
  net.makeLayers([
    { type: "input", out_sx: 28, out_sy: 28, out_depth: 1 },
    ...[createConvSpec(8), createPoolSpec(), createConvSpec(16), createPoolSpec()],
    { type: "fc", num_neurons: 128, activation: "relu" },
    { type: "softmax", num_classes: 10 },
  ]);
  const trainer = new convnetjs.Trainer(net, {
    learning_rate: LEARNING_RATE,
    momentum: 0,
    batch_size: 32,
  });
  const mapExamples = ({ x, y, count }, callback) =>
    Array.from({ length: count }, (_, index) => {
      const image = new convnetjs.Vol(28, 28, 1, 0);
      image.w.set(x.subarray(784 * index, 784 * (index + 1)));
      return callback(image, y.subarray(10 * index, 10 * index + 10).indexOf(1));
    });
  return {
    step: (batch) => mapExamples(batch, (image, label) => trainer.train(image, label)),
    score(batch) {
      const isCorrect = mapExamples(
        batch,
        (image, label) => net.forward(image) && net.getPrediction() === label,
      );
      return [0, isCorrect.filter(Boolean).length];
    },
  };
}

export async function createJaxConvModel() {
  await init("wasm");
  defaultDevice("wasm");
  const createWeights = (shape, fanIn) => {
    const length = shape.reduce((a, b) => a * b);
    const sampleWeight = () => (2 * Math.random() - 1) * Math.sqrt(6 / fanIn);
    return np.array(Float32Array.from({ length }, sampleWeight), { shape });
  };
  let parameters = [createWeights([8, 1, 5, 5], 25), createWeights([16, 8, 5, 5], 200)];
  parameters.push(createWeights([256, 128], 256), createWeights([128, 10], 128));
  const applyConvBlock = (a, kernels) => {
    const z = lax.conv(a, kernels, [1, 1], "VALID");
    const [m, filters, side] = z.shape;
    return nn.relu(np.max(z.reshape([m, filters, side / 2, 2, side / 2, 2]), [3, 5]));
  };
  const computeLogits = ([first, second, hidden, last], x) =>
    np.matmul(
      nn.relu(
        np.matmul(applyConvBlock(applyConvBlock(x, first), second).reshape([-1, 256]), hidden),
      ),
      last,
    );
  const step = jit((current, x, y) => {
    const computeCost = (p) => nn.logSoftmax(computeLogits(p, x)).mul(y).sum().div(-32);
    const [value, grads] = valueAndGrad(computeCost)(tree.ref(current));
    return [current.map((w, index) => w.sub(grads[index].mul(LEARNING_RATE))), value];
  });
  const createArrays = ({ x, y, count }) => [
    np.array(x, { shape: [count, 1, 28, 28] }),
    np.array(y, { shape: [count, 10] }),
  ];
  return {
    step(batch) {
      let value;
      [parameters, value] = step(parameters, ...createArrays(batch));
      return value.dataSync();
    },
    score(batch) {
      const [x, y] = createArrays(batch);
      const isCorrect = np.equal(
        np.argmax(computeLogits(tree.ref(parameters), x), 1),
        np.argmax(y, 1),
      );
      return [0, isCorrect.astype(np.float32).sum().dataSync()[0]];
    },
  };
}
