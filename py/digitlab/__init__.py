"""Draw a digit, train a neural network on MNIST and watch it learn."""

from . import data_loader
from .nn import NN, Conv, Dataset, Dense, DigitlabError, Dropout, Layer, MaxPool
from .recognition import read_image, read_strokes

__all__ = [
    "NN",
    "Conv",
    "Dataset",
    "Dense",
    "DigitlabError",
    "Dropout",
    "Layer",
    "MaxPool",
    "data_loader",
    "read_image",
    "read_strokes",
]
