"""The ONNX and PyTorch exports compute the same outputs as the network."""

import io

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given, settings

from digitlab import NN
from digitlab.nn.activations import ACTIVATIONS
from network_strategies import LENET_LAYERS, create_random_dataset, generate_networks


@settings(max_examples=40)
@given(generate_networks("float32").filter(lambda nn: nn.hidden_activation.onnx_operator))
def test_onnx_model_is_valid_and_gives_the_same_outputs(nn):
    inputs = create_random_dataset(nn).inputs.astype(np.float32)
    nn.to_onnx(file := io.BytesIO())
    onnx.checker.check_model(file.getvalue(), full_check=True)
    (outputs,) = onnxruntime.InferenceSession(file.getvalue()).run(["output"], {"input": inputs})
    np.testing.assert_allclose(outputs.T, nn.outputs(inputs.T), atol=1e-5)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_pytorch_script_gives_the_same_outputs(subset, tmp_path, activation):
    torch = pytest.importorskip("torch")
    nn, inputs = NN(LENET_LAYERS, activation, "softmax", "he", seed=0), subset.test.inputs[:5]
    nn.save(path := tmp_path / "it's.npz")
    exec(nn.pytorch_script(path), namespace := {"__name__": "imported"})
    outputs = namespace["model"](torch.tensor(inputs) / 255).detach().numpy()
    np.testing.assert_allclose(outputs.T, nn.outputs(inputs.T), atol=1e-5)


def test_pytorch_script_includes_only_the_frame_of_the_metadata(tmp_path):
    nn = NN([4, 2])
    nn.metadata = {"source": "mnist"}
    assert "FRAME = {}" in nn.pytorch_script("model.npz")
    nn.metadata["fill"] = 0.9  # where format 1 stored it
    nn.save(tmp_path / "old.npz")
    assert "FRAME = {'fill': 0.9}" in NN.load(tmp_path / "old.npz").pytorch_script("model.npz")
