"""Each optimized operation against its plain formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from digitlab import Dense
from digitlab.nn.ops.dense_layout import copy_weights, matmul
from digitlab.nn.ops.im2col import PatchMatrix
from digitlab.nn.ops.in_place import update_moving_average
from digitlab.nn.ops.pooling import HEIGHT_AXIS, WIDTH_AXIS, scatter_to_argmax
from digitlab.nn.ops.subnormals import flush_subnormals

IMAGE_SHAPES = st.tuples(st.integers(1, 3), st.integers(4, 7), st.integers(4, 7), st.integers(1, 3))


def compute_im2col(A, size):
    """Return the patches as a matrix with rows (c, i, j) and columns (y, x, example)."""
    patches = sliding_window_view(A, (size, size), axis=(1, 2))
    return patches.transpose(0, 4, 5, 1, 2, 3).reshape(len(A) * size**2, -1)


@given(IMAGE_SHAPES, st.integers(1, 4), st.integers(1, 3))
def test_patch_matrix_products_equal_those_of_plain_im2col(shape, size, filters):
    rng = np.random.default_rng(0)
    A = rng.normal(size=shape)
    P, patches = PatchMatrix(A, size), compute_im2col(A, size)
    plain_P = np.vstack([np.ones_like(patches[:1]), patches])
    w = rng.normal(size=(filters, len(plain_P)))
    Z = w @ P
    np.testing.assert_allclose(Z.reshape(filters, -1), w @ plain_P, atol=1e-12)

    dZ = rng.normal(size=Z.shape)
    flat_dZ = dZ.reshape(filters, -1)
    np.testing.assert_allclose(dZ @ P.T, flat_dZ @ plain_P.T, atol=1e-12)

    pixel_indices = compute_im2col(np.arange(A.size).reshape(shape), size)
    expected_dA = np.bincount(pixel_indices.ravel(), weights=(w[:, 1:].T @ flat_dZ).ravel())
    np.testing.assert_allclose(P.apply_col2im(w[:, 1:].T, dZ).ravel(), expected_dA, atol=1e-12)


@given(IMAGE_SHAPES, st.integers(1, 3), st.sampled_from([HEIGHT_AXIS, WIDTH_AXIS]))
def test_scatter_to_argmax_equals_assignment_at_the_argmax(shape, size, axis):
    rng = np.random.default_rng(0)
    A = rng.integers(3, size=shape).astype(float)  # with many ties
    starts = np.arange(0, shape[axis] - size + 1, size)
    windows = sliding_window_view(A, size, axis=axis).take(starts, axis)
    Z, dZ = windows.max(axis=-1), rng.normal(size=windows.shape[:-1])
    offsets = np.expand_dims(starts, [other for other in range(4) if other != axis])
    expected = np.zeros(shape)
    np.put_along_axis(expected, offsets + windows.argmax(axis=-1), dZ, axis)
    np.testing.assert_array_equal(scatter_to_argmax(dZ, A, Z, axis, size), expected)


@pytest.mark.parametrize("beta", [0.9, 0.999])
def test_moving_average_equals_its_formula(beta):
    average, value = np.random.default_rng(0).normal(size=(2, 50))
    expected = beta * average + (1 - beta) * value
    update_moving_average(average, value, beta)
    np.testing.assert_allclose(average, expected, atol=1e-15)


@pytest.mark.parametrize("row_count", [10, 40])
def test_matmul_equals_the_operator_in_both_layouts(row_count):
    rng = np.random.default_rng(0)
    A, B = rng.normal(size=(row_count, 5)), rng.normal(size=(5, 7))
    product = matmul(A, B)
    np.testing.assert_allclose(product, A @ B, atol=1e-12)
    assert product.flags.f_contiguous == (row_count == 40)


def test_weights_and_dense_gradients_share_one_layout():
    rng = np.random.default_rng(0)
    A, dZ = rng.normal(size=(5, 7)), rng.normal(size=(3, 7))
    grad = Dense(3).gradient(A, dZ)
    np.testing.assert_allclose(grad, dZ @ np.vstack([np.ones(7), A]).T, atol=1e-12)
    w = copy_weights(np.ones((3, 6)), np.float64)
    assert w.strides == grad.strides and w[:, 1:].flags.f_contiguous


def test_flush_subnormals_zeroes_only_negligible_values():
    array = np.array([1e-40, -1e-35, 1e-20, -2], np.float32)
    flush_subnormals(array)
    np.testing.assert_array_equal(array, np.array([0, 0, 1e-20, -2], np.float32))
