"""Connectionist temporal classification (Graves et al., 2006), with known symbol positions."""

import numpy as np

from digitlab.nn.arrays import Array

BLANK = 0
POSITION_TOLERANCE = 1.2  # columns from a symbol's centre within which it may be emitted
MIN_EMISSION = 1e-9  # keeps a float32 probability that underflowed from ruling out an alignment
MIN_LIKELIHOOD = 1e-300  # avoids a division by zero for a line with no valid alignment


def compute_ctc_targets(
    probabilities: Array, labels: Array, positions: Array
) -> tuple[Array, Array]:
    """Compute each column's posterior over classes, by the forward-backward algorithm.

    An alignment assigns a class to each column. It is valid if merging repeats and removing blanks
    gives the line's labels, and each symbol is within POSITION_TOLERANCE of its position. The
    gradient of the CTC loss with respect to the logits is `probabilities - targets`.

    Args:
        probabilities: Softmax outputs of shape (classes, columns, examples).
        labels: Class indices of shape (examples, symbols), padded with BLANK.
        positions: The column of each symbol's centre, of shape (examples, symbols).

    Returns:
        The targets, shaped like `probabilities`, and the total probability of the valid alignments,
        of shape (examples,). With no valid alignment, the targets equal `probabilities`.
    """
    class_count, column_count, example_count = probabilities.shape
    example_indices = np.arange(example_count)[:, None]
    # The states are the labels with a blank before, between and after them.
    states = np.full((example_count, 2 * labels.shape[1] + 1), BLANK, np.intp)
    states[:, 1::2] = labels
    is_symbol = labels != BLANK
    can_skip_blank = states[:, 2:] != states[:, :-2]
    final_state = 2 * is_symbol.sum(axis=1, keepdims=True)

    # emissions, alpha and beta have the shape (columns, examples, states).
    emissions = probabilities.transpose(1, 2, 0)[:, example_indices, states].astype(float)
    emissions += MIN_EMISSION
    distances = np.abs(np.arange(column_count)[:, None, None] - positions)
    emissions[:, :, 1::2] *= (distances < POSITION_TOLERANCE) & is_symbol

    # alpha[t]: the probability of columns 0 to t, ending in each state.
    alpha = np.zeros_like(emissions)
    alpha[0, :, :2] = emissions[0, :, :2]
    for t in range(1, column_count):
        alpha[t] = alpha[t - 1]
        alpha[t, :, 1:] += alpha[t - 1, :, :-1]
        alpha[t, :, 2:] += alpha[t - 1, :, :-2] * can_skip_blank
        alpha[t] *= emissions[t]

    # beta[t]: the probability of the columns after t, starting from each state.
    beta = np.zeros_like(emissions)
    beta[-1, example_indices, final_state] = 1
    beta[-1, example_indices, np.maximum(final_state - 1, 0)] = 1
    for t in reversed(range(column_count - 1)):
        suffix = beta[t + 1] * emissions[t + 1]
        beta[t] = suffix
        beta[t, :, :-1] += suffix[:, 1:]
        beta[t, :, :-2] += suffix[:, 2:] * can_skip_blank

    joint = alpha * beta
    likelihoods = joint[0].sum(axis=1)
    state_posteriors = joint / (likelihoods[:, None] + MIN_LIKELIHOOD)
    one_hot_states = np.eye(class_count)[states]
    targets = np.einsum("tms,msl->ltm", state_posteriors, one_hot_states, optimize=True)
    targets = np.where(likelihoods > 0, targets, probabilities)
    return targets.astype(probabilities.dtype), likelihoods
