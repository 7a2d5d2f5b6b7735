"""A neural network in plain NumPy.

Read the modules in this order:

1. activations.py      the activation functions and their derivatives
2. losses.py           the output activations and their costs (losses)
3. layers.py           each layer's forward and backward pass
4. backpropagation.py  the chain rule over all layers
5. initializers.py     the initial weights
6. optimizers.py       the weight updates: SGD, momentum and Adam
7. trainer.py          the training step
8. gradient_check.py   backpropagation compared with finite differences

`network.py` and `api.py` combine them into `NN`. The subpackages hold memory layouts (`ops`),
model files and exports (`serialization`), and the monitoring of training (`diagnostics`).
"""

from .api import NN
from .dataset import Dataset
from .errors import DigitlabError, DivergedError
from .layers import Conv, Dense, Dropout, Layer, MaxPool
from .predictor import Predictor
from .trainer import Recipe, Trainer

__all__ = [
    "NN",
    "Conv",
    "Dataset",
    "Dense",
    "DigitlabError",
    "DivergedError",
    "Dropout",
    "Layer",
    "MaxPool",
    "Predictor",
    "Recipe",
    "Trainer",
]
