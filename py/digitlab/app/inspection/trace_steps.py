"""The steps of backpropagation on one example, each with its formula, arrays and functions."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from ...nn import NN, Conv, Dataset, Dense, Layer, MaxPool
from ...nn.arrays import Array
from ...nn.backpropagation import backward, compute_cost_and_gradient
from ...nn.layers import Activation

type TraceStepKind = Literal[
    "weighted_sum",
    "convolution",
    "pooling",
    "activation",
    "cost",
    "output_gradient",
    "weight_gradient",
    "kernel_gradient",
    "input_gradient",
    "convolution_input_gradient",
    "pooling_gradient",
    "activation_gradient",
]

# In formulas and array names, [L] stands for the layer's number and [K] for the previous one.
FORMULAS: dict[TraceStepKind, str] = {
    "weighted_sum": r"Z^{[L]} = W^{[L]} A^{[K]} + b^{[L]}",
    "convolution": r"Z^{[L]}_{f,y,x} = b_f + \sum_{c,i,j} W_{f,c,i,j}\, A^{[K]}_{c,y+i,x+j}",
    "pooling": r"\text{out}_{c,y,x} = \max_{i,j}\, \text{in}_{c,sy+i,sx+j}",
    "activation": r"A^{[L]} = g(Z^{[L]})",
    "output_gradient": r"dZ^{[L]} = A^{[L]} - Y",
    "weight_gradient": (
        r"dW^{[L]} = \frac{1}{m}\, dZ^{[L]} {A^{[K]}}^{\mathsf T} \qquad "
        r"db^{[L]} = \frac{1}{m} \sum dZ^{[L]}"
    ),
    "kernel_gradient": (
        r"dW_{f,c,i,j} = \frac{1}{m} \sum_{y,x} dZ^{[L]}_{f,y,x}\, A^{[K]}_{c,y+i,x+j}"
    ),
    "input_gradient": r"dA^{[K]} = {W^{[L]}}^{\mathsf T} dZ^{[L]}",
    "convolution_input_gradient": (
        r"dA^{[K]}_{c,y+i,x+j} \mathrel{+}= W_{f,c,i,j}\, dZ^{[L]}_{f,y,x}"
    ),
    "pooling_gradient": r"d\text{in} = d\text{out} \text{ where in was the max, else } 0",
    "activation_gradient": r"dZ^{[L]} = dA^{[L]} \odot g'(Z^{[L]})",
}
COST_FORMULAS = {
    "sigmoid": r"C = -\sum \big(y \log a + (1-y)\log(1-a)\big)",
    "softmax": r"C = -\sum y \log a",
}


class Step(NamedTuple):
    """One step. Its arrays have shape (rows, columns) or (channels, height, width, 1)."""

    kind: TraceStepKind
    stage_index: int  # into `nn.stack`
    arrays: dict[str, Array]
    functions: list[Callable[..., object]]
    source_fragment: str = ""  # selects the lines of `functions` that perform the step


class Trace:
    """The forward and the backward pass of `nn` on the column `X`, whose target is `label`.

    Attributes:
        A: `A[l]` is the input of stage l. `A[-1]` holds the output layer's weighted sums.
        dA: `dA[l]` is the gradient of the cost with respect to `A[l]`, where training needs it.
        outputs: The network's outputs, of shape (outputs, 1).
    """

    def __init__(self, nn: NN, X: Array, label: int) -> None:
        self.nn = nn
        self.stack = nn.stack
        forward_pass = nn.run_forward(X)
        self.A = forward_pass.A
        self.outputs = nn.output_activation.function(self.A[-1])
        _, self.Y = Dataset(X.T, [label]).get_batch(slice(None), nn.output_size, nn.dtype)
        self.gradients, self.dA = backward(self.stack, forward_pass, self.outputs - self.Y)

    def get_layer_number(self, stage_index: int) -> int:
        """Return the number of layers with weights up to and including `stage_index`."""
        return sum(w is not None for _, w in self.stack[: stage_index + 1])

    def list_steps(self) -> list[Step]:
        """Return the steps in order. Dropout, reshaping and custom layers have none."""
        stage_indices = range(len(self.stack))
        return [
            *(step for l in stage_indices for step in self._list_forward_steps(l)),
            *self._list_output_steps(),
            *(step for l in reversed(stage_indices) for step in self._list_gradient_steps(l)),
        ]

    def _list_forward_steps(self, l: int) -> list[Step]:
        layer, w = self.stack[l]
        inputs, outputs = self.A[l], self.A[l + 1]
        if isinstance(layer, Dense | Conv):
            W, b = _split_weights(layer, w)
            arrays = {"W[L]": W, "A[K]": inputs, "b[L]": b, "Z[L]": outputs}
            kind: TraceStepKind = "convolution" if isinstance(layer, Conv) else "weighted_sum"
            return [Step(kind, l, arrays, [layer.forward])]
        if isinstance(layer, MaxPool):
            return [Step("pooling", l, {"in": inputs, "out": outputs}, [layer.forward])]
        if isinstance(layer, Activation):
            arrays = {"Z[L]": inputs, "A[L]": outputs}
            g = self.nn.hidden_activation
            return [Step("activation", l, arrays, [layer.forward, g.function])]
        return []

    def _list_output_steps(self) -> list[Step]:
        l, g = len(self.stack) - 1, self.nn.output_activation
        Z, A, Y = self.A[-1], self.outputs, self.Y
        return [
            Step("activation", l, {"Z[L]": Z, "A[L]": A}, [g.function]),
            Step("cost", l, {"A[L]": A, "Y": Y, "C": np.array([[g.cost(Z, Y)]])}, [g.cost]),
            Step(
                "output_gradient",
                l,
                {"A[L]": A, "Y": Y, "dZ[L]": self.dA[l + 1]},
                [compute_cost_and_gradient],
                source_fragment="- Y",
            ),
        ]

    def _list_gradient_steps(self, l: int) -> list[Step]:
        """Return the steps for the gradient of stage `l`'s weights, then for that of its input."""
        layer, w = self.stack[l]
        A, dA = self.A, self.dA
        steps = []
        if isinstance(layer, Dense | Conv):
            is_conv = isinstance(layer, Conv)
            dW, db = _split_weights(layer, self.gradients[self.get_layer_number(l) - 1])
            arrays = {"dZ[L]": dA[l + 1], "A[K]": A[l], "dW[L]": dW, "db[L]": db}
            kind: TraceStepKind = "kernel_gradient" if is_conv else "weight_gradient"
            steps.append(Step(kind, l, arrays, [layer.gradient]))
            if l in dA:
                W, _ = _split_weights(layer, w)
                arrays = {"W[L]": W, "dZ[L]": dA[l + 1], "dA[K]": dA[l]}
                kind = "convolution_input_gradient" if is_conv else "input_gradient"
                steps.append(Step(kind, l, arrays, [layer.backward]))
        elif isinstance(layer, MaxPool) and l in dA:
            arrays = {"in": A[l], "dout": dA[l + 1], "din": dA[l]}
            steps.append(Step("pooling_gradient", l, arrays, [layer.backward]))
        elif isinstance(layer, Activation) and l in dA:
            g = self.nn.hidden_activation
            derivative = g.compute_derivative(A[l], A[l + 1])
            arrays = {"dA[L]": dA[l + 1], "g′(Z[L])": derivative, "dZ[L]": dA[l]}
            steps.append(Step("activation_gradient", l, arrays, [layer.backward, g.derivative]))
        return steps


def _split_weights(layer: Layer, w: Array) -> tuple[Array, Array]:
    """Return W and b. For a convolution, W is the first filter, shaped like an activation."""
    W = layer.get_kernels(w)[0, ..., None] if isinstance(layer, Conv) else w[:, 1:]
    return W, w[:, :1]
