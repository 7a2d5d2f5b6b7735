"""Export as a script that rebuilds a network in PyTorch and loads the weights of its model file."""

from ..architecture import Stage
from ..layers import Activation, Conv, Dense, Dropout, MaxPool, Reshape
from ..network import Network
from .network_config import require_builtin_layers

SCRIPT_TEMPLATE = """\
# A digitlab network in PyTorch. It needs torch, numpy and the network's model file.
import numpy as np
import torch
from torch import nn

MODEL_FILE = {model_path!r}
NAMES = {names!r}
# The preprocessing of its images; empty for a light digit on black, as in MNIST.
FRAME = {frame!r}

# The input is (examples, {input_size}): each image row by row, with pixels from 0 to 1.
model = nn.Sequential(
{modules})

# digitlab stores a row for each unit or filter, with its bias in column 0.
arrays = np.load(MODEL_FILE)
weighted_layers = [layer for layer in model if isinstance(layer, (nn.Linear, nn.Conv2d))]
with torch.no_grad():
    for index, layer in enumerate(weighted_layers):
        w = torch.tensor(arrays[f"w{{index}}"])
        layer.bias.copy_(w[:, 0])
        layer.weight.copy_(w[:, 1:].reshape(layer.weight.shape))
model.eval()

if __name__ == "__main__":
    print(model)
"""


def _format_module(stage: Stage) -> str:
    """Return the source of the `torch.nn` module that is equivalent to `stage`."""
    fan_in = stage.weight_shape[1] - 1 if stage.weight_shape else 0
    match stage.layer:
        case Reshape(shape):
            return f"Unflatten(1, {shape})" if len(shape) > 1 else "Flatten()"
        case Dense(units):
            return f"Linear({fan_in}, {units})"
        case Conv(filters, size, padding):
            return f"Conv2d({fan_in // size**2}, {filters}, {size}, padding={padding})"
        case MaxPool(size):
            return f"MaxPool2d({size})"
        case Dropout(rate):
            return f"Dropout({rate})"
    assert isinstance(stage.layer, Activation)
    return stage.layer.g.torch_module


def generate_pytorch_script(nn: Network, model_path: str) -> str:
    """Return the script's source. Users' text is inserted with `repr`, so it cannot become code.

    Raises:
        DigitlabError: If `nn` has a custom layer.
    """
    require_builtin_layers(nn)
    modules = [*map(_format_module, nn.stages), nn.output_activation.torch_module]
    return SCRIPT_TEMPLATE.format(
        model_path=str(model_path),
        names=list(nn.names),
        frame=nn.metadata.get("frame", {}),
        input_size=nn.input_size,
        modules="".join(f"    nn.{module},\n" for module in modules),
    )
