"""Trains the network that recognises the symbols in a line of text."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from digitlab.nn.arrays import Array, Shape, convert_to_floats
from digitlab.nn.backpropagation import LayerStack, backward, forward
from digitlab.nn.initializers import initialize_weights
from digitlab.nn.losses import softmax
from digitlab.nn.ops.subnormals import flush_subnormals
from digitlab.nn.optimizers import OPTIMIZERS, compute_warmup_decay_factor, update_weights
from digitlab.nn.serialization import model_file
from digitlab.recognition.segment.line_network import LAYERS, LINE_HEIGHT, STRIDE, WEIGHTS_PATH

from .ctc import compute_ctc_targets
from .synthetic_lines import LINE_WIDTH, MAX_SYMBOL_COUNT, generate_line

LINE_COUNT = 130_000
LINES_PER_SHARD = 1000  # each shard has its own seed, so shards can be generated in parallel
STEP_COUNT = 36_000
MINI_BATCH_SIZE = 16
PEAK_LEARNING_RATE = 0.003
WEIGHT_DECAY = 0.05
MAX_SHIFT = 2  # pixels of horizontal augmentation
# Arithmetic on subnormal floats is slow, so tiny gradients and moment estimates are set to zero.
MIN_GRADIENT = 1e-7
FLUSH_INTERVAL_STEPS = 128
COST_SMOOTHING = 0.005  # the displayed cost is a moving average over about 200 steps
PROGRESS_INTERVAL_SECONDS = 20
INT8_MAX = 127
MIN_QUANTIZATION_SCALE = np.float32(1e-12)  # avoids a division by zero for a row of zeros


def generate_shard(seed: int, line_count: int = LINES_PER_SHARD) -> tuple[Array, Array, Array]:
    """Generate annotated training lines.

    Args:
        seed: The random seed.
        line_count: The number of lines.

    Returns:
        uint8 images of shape (line_count, LINE_HEIGHT, LINE_WIDTH); their labels; and the output
        column of each symbol's centre. The last two are zero-padded to shape
        (line_count, MAX_SYMBOL_COUNT).
    """
    rng = np.random.default_rng(seed)
    images = []
    labels = np.zeros((line_count, MAX_SYMBOL_COUNT), np.intp)
    positions = np.zeros((line_count, MAX_SYMBOL_COUNT))
    for line_index in range(line_count):
        image, annotations = generate_line(rng)
        images.append(image)
        for symbol_index, (label, center_x) in enumerate(annotations):
            labels[line_index, symbol_index] = label
            # Output column t is centred on the pixel (t + 0.5) * STRIDE.
            positions[line_index, symbol_index] = center_x / STRIDE - 0.5
    return np.array(images), labels, positions


def _initialize_stack(rng: np.random.Generator) -> LayerStack:
    stack: LayerStack = []
    input_shape: Shape = 1, LINE_HEIGHT, LINE_WIDTH
    for layer in LAYERS:
        weight_shape = layer.weight_shape(input_shape)
        w = initialize_weights("he", weight_shape, rng).astype(np.float32) if weight_shape else None
        stack.append((layer, w))
        input_shape = layer.output_shape(input_shape)
    return stack


def train_line_network(
    images: Array, labels: Array, positions: Array, step_count: int = STEP_COUNT
) -> LayerStack:
    """Train a new line network with Adam on the CTC loss.

    Args:
        images: uint8, of shape (lines, LINE_HEIGHT, LINE_WIDTH).
        labels: Zero-padded class indices, of shape (lines, MAX_SYMBOL_COUNT).
        positions: The output column of each symbol's centre, shaped like `labels`.
        step_count: The number of mini-batches.

    Returns:
        Each layer with its trained weights.
    """
    rng = np.random.default_rng(0)
    stack = _initialize_stack(rng)
    weights = [w for _, w in stack if w is not None]
    optimizer_states = [[np.zeros_like(w), np.zeros_like(w)] for w in weights]
    average_cost = 0.0
    bar = tqdm(range(step_count), "Lines", unit="batch", mininterval=PROGRESS_INTERVAL_SECONDS)
    for step in bar:
        indices = rng.integers(len(images), size=MINI_BATCH_SIZE)
        shift = rng.integers(-MAX_SHIFT, MAX_SHIFT + 1)
        X = convert_to_floats(images[indices], np.float32).transpose(
            1, 2, 0
        )  # (height, width, examples)
        trace = forward(stack, np.ascontiguousarray(np.roll(X, shift, axis=1)[None]))
        probabilities = softmax(trace.A[-1][:, 0])
        targets, likelihoods = compute_ctc_targets(
            probabilities, labels[indices], positions[indices] + shift / STRIDE
        )
        dZ = probabilities - targets
        dZ *= np.abs(dZ) > MIN_GRADIENT
        gradients, _ = backward(stack, trace, dZ[:, None])

        eta = PEAK_LEARNING_RATE * compute_warmup_decay_factor((step + 0.5) / step_count)
        for w, gradient, optimizer_state in zip(weights, gradients, optimizer_states, strict=True):
            update_weights(
                w, gradient, optimizer_state, OPTIMIZERS["adam"], eta, WEIGHT_DECAY, step + 1
            )
            if step % FLUSH_INTERVAL_STEPS == 0:
                for moment in optimizer_state:
                    flush_subnormals(moment)

        cost = -np.log(likelihoods[likelihoods > 0]).mean()
        average_cost += COST_SMOOTHING * (cost - average_cost)
        bar.set_postfix(cost=f"{average_cost:.3f}", refresh=False)
    return stack


def save_quantized_weights(stack: LayerStack, path: Path) -> None:
    """Save the weights as int8, with one float32 scale per output unit.

    Args:
        stack: The layers and their weights. Layer l is stored as the arrays `w{l}` and `scale{l}`.
        path: The file to write.
    """
    arrays: dict[str, Array] = {}
    for l, (_, w) in enumerate(stack):
        if w is not None:
            scale = np.abs(w).max(axis=1, keepdims=True) / INT8_MAX + MIN_QUANTIZATION_SCALE
            arrays[f"w{l}"] = (w / scale).round().astype(np.int8)
            arrays[f"scale{l}"] = scale
    model_file.write_archive(path, {}, arrays, compress=True)


def pretrain_line_network() -> None:
    """Generate the training lines, train the line network and overwrite its shipped weights."""
    seeds = range(LINE_COUNT // LINES_PER_SHARD)
    with ProcessPoolExecutor(max_workers=2) as executor:
        results = executor.map(generate_shard, seeds)
        shards = list(
            tqdm(results, "Generating lines", len(seeds), mininterval=PROGRESS_INTERVAL_SECONDS)
        )
    images, labels, positions = map(np.concatenate, zip(*shards, strict=True))
    save_quantized_weights(train_line_network(images, labels, positions), WEIGHTS_PATH)
