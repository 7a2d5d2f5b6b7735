"""Trains the two networks that ship with digitlab: the digit classifier and the line network."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from tqdm import tqdm

from digitlab.data_loader import distort, mnist
from digitlab.nn import NN, Dataset, Recipe, Trainer
from digitlab.nn.api import PRETRAINED_PATH

from .line_training import pretrain_line_network
from .synthetic_digits import CLASS_COUNT, generate_digit_pairs, generate_digits, generate_scribbles

LAYER_SIZES = [784, 480, 240, 10]  # the largest network whose float16 weights fit in 1 MB
# The positional values are the epochs, the mini-batch size and the peak learning rate.
RECIPE = Recipe(260, 256, 0.0015, "adam", "warmup_decay", weight_decay=0.15)
SYNTHETIC_DIGIT_COUNT = 26_000
DIGIT_PAIR_COUNT = 5_000
SCRIBBLE_COUNT = 900
SEED = 0


def build_training_set(handwritten: Dataset) -> Dataset:
    """Extend a data set with synthetic digits and with negative examples.

    Args:
        handwritten: uint8 images of shape (examples, 784), with integer labels.

    Returns:
        A data set with targets of shape (examples, 10): one-hot for a digit, and uniform for a
        negative example (a pair of digits or a scribble).
    """
    rng = np.random.default_rng(SEED)
    synthetic_images, synthetic_labels = generate_digits(SYNTHETIC_DIGIT_COUNT, rng)
    digit_images = np.vstack([handwritten.inputs, synthetic_images])
    digit_targets = np.eye(CLASS_COUNT)[np.append(handwritten.targets, synthetic_labels)]
    pair_images = generate_digit_pairs(digit_images, DIGIT_PAIR_COUNT, rng)
    negative_images = np.vstack([pair_images, generate_scribbles(SCRIBBLE_COUNT, rng)])
    uniform_targets = np.full((len(negative_images), CLASS_COUNT), 1 / CLASS_COUNT)
    return Dataset(
        np.vstack([digit_images, negative_images]), np.vstack([digit_targets, uniform_targets])
    )


def train_digit_classifier(handwritten: Dataset, recipe: Recipe = RECIPE) -> NN:
    """Train a new classifier with data augmentation.

    Args:
        handwritten: The real examples, which `build_training_set` extends.
        recipe: The training hyperparameters.

    Returns:
        The trained network.
    """
    nn = NN(LAYER_SIZES, "relu", "softmax", seed=SEED)
    trainer = Trainer(nn, build_training_set(handwritten), recipe, partial(distort, group=4))
    with tqdm(range(trainer.total_steps), desc="Pretraining", unit="batch", mininterval=2) as bar:
        for _ in bar:
            bar.set_postfix(cost=f"{trainer.step():.3f}", refresh=False)
    return nn


def pretrain_digit_classifier() -> None:
    """Train the classifier, overwrite its shipped weights, and print its size and test accuracy."""
    train_digit_classifier(mnist.load_official_split("train")).save(
        PRETRAINED_PATH, half_precision=True
    )
    test_set = mnist.load_official_split("t10k")
    accuracy = NN.load(PRETRAINED_PATH).evaluate(test_set) / len(test_set)
    print(f"{PRETRAINED_PATH.stat().st_size:,} bytes, {accuracy:.2%} on the MNIST test set")


def pretrain_networks() -> None:
    """Train and save both networks, in two parallel processes."""
    with ProcessPoolExecutor(max_workers=1) as executor:
        classifier_future = executor.submit(pretrain_digit_classifier)
        pretrain_line_network()
        classifier_future.result()
