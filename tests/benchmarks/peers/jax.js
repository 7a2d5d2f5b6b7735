// jax-js on its wasm backend: the forward pass, the gradient and the update are one jit step.
import { defaultDevice, init, jit, nn, numpy as np, tree, valueAndGrad } from "@jax-js/jax";

// jax-js uses threads only with asynchronous reads, on a cross-origin isolated page.
const readScalar = async (value) =>
  (crossOriginIsolated ? await value.data() : value.dataSync())[0];

export async function createJaxModel(recipe, weights) {
  await init("wasm");
  defaultDevice("wasm");
  // Its sigmoid is 1 / (1 + exp(-z)), whose gradient is NaN once exp overflows.
  const sigmoid = (z) => nn.sigmoid(np.maximum(z, -40));
  const activate = { sigmoid, tanh: np.tanh, relu: nn.relu }[recipe.activation];
  const computeLogits = (parameters, x) => {
    let a = x;
    for (let l = 0; l < parameters.length; l += 2) {
      const z = np.matmul(a, parameters[l]).add(parameters[l + 1]);
      a = l + 2 < parameters.length ? activate(z) : z;
    }
    return a;
  };
  const computeCost = (z, y) => {
    const m = y.shape[0];
    if (recipe.output === "softmax") return nn.logSoftmax(z).mul(y).sum().div(-m);
    const softplus = np.logaddexp(z.ref, 0);
    return softplus.sub(z.mul(y)).sum().div(m);
  };
  const updates = {
    sgd: (w, grad, _, eta) => [w.sub(grad.mul(eta)), []],
    momentum(w, grad, [v], eta) {
      const velocity = v.mul(0.9).add(grad);
      return [w.sub(velocity.ref.mul(eta)), [velocity]];
    },
    adam(w, grad, [m, v], eta) {
      const firstMoment = m.mul(0.9).add(grad.ref.mul(0.1));
      const secondMoment = v.mul(0.999).add(np.square(grad).mul(0.001));
      return [
        w.sub(firstMoment.ref.mul(eta).div(np.sqrt(secondMoment.ref).add(1e-8))),
        [firstMoment, secondMoment],
      ];
    },
  };
  const step = jit((parameters, optimizerState, x, y, eta) => {
    const [value, grads] = valueAndGrad((p) => computeCost(computeLogits(p, x), y))(
      tree.ref(parameters),
    );
    const next = parameters.map((w, index) => {
      const decayed =
        recipe.weight_decay && w.ndim > 1 ? w.mul(eta.ref.mul(-recipe.weight_decay).add(1)) : w;
      return updates[recipe.optimiser](decayed, grads[index], optimizerState[index], eta.ref);
    });
    eta.dispose();
    return [next.map(([w]) => w), next.map(([, state]) => state), value];
  });
  const score = jit((parameters, x, y) => {
    const z = computeLogits(parameters, x);
    return [
      computeCost(z.ref, y.ref),
      np.equal(np.argmax(z, 1), np.argmax(y, 1)).astype(np.float32).sum(),
    ];
  });

  let parameters;
  let optimizerState;
  const createArrays = ({ x, y, count }) => [
    np.array(x, { shape: [count, 784] }),
    np.array(y, { shape: [count, 10] }),
  ];
  return {
    reset() {
      if (parameters) tree.dispose([parameters, optimizerState]);
      parameters = weights.map(({ values, shape }) => np.array(values, { shape }));
      const count = { sgd: 0, momentum: 1, adam: 2 }[recipe.optimiser];
      optimizerState = weights.map(({ values, shape }) =>
        Array.from({ length: count }, () => np.array(new Float32Array(values.length), { shape })),
      );
    },
    step(batch, eta) {
      let value;
      [parameters, optimizerState, value] = step(
        parameters,
        optimizerState,
        ...createArrays(batch),
        np.array(new Float32Array([eta])),
      );
      return readScalar(value);
    },
    score: (batch) =>
      Promise.all(score(tree.ref(parameters), ...createArrays(batch)).map(readScalar)),
  };
}
