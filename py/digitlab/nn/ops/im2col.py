"""The im2col matrix of a convolution, in a compact layout.

For images A of shape (channels, height, width, m), the plain form is

    P[0, (y, x, n)] = 1
    P[1 + (c, i, j), (y, x, n)] = A[c, y + i, x + j, n]

where a tuple is a flattened index. It takes size² times the memory of A. Horizontally adjacent
patches overlap, so `PatchMatrix` copies A only `size` times, once for each row offset i, and
expresses the column offset j with strides (Cho and Brand, 2017, "MEC"). Each product is then a
batch of matrix products, one for each output column x.
"""

import numpy as np

from ..arrays import Array


def _convert_to_column_matrices(images: Array) -> Array:
    """Rearrange (channels, height, width, m) as (width, channels, height * m)."""
    channels, _, width, _ = images.shape
    return images.transpose(2, 0, 1, 3).reshape(width, channels, -1)


def _get_sliding_windows(array: Array, size: int) -> Array:
    """Return the view `windows[x, j] = array[x + j]` of a contiguous array."""
    shape = len(array) - size + 1, size, *array.shape[1:]
    return np.ndarray(shape, array.dtype, array, strides=(array.strides[0], *array.strides))


class PatchMatrix:
    """The matrix P of the module's docstring. It supports `w @ P`, `dZ @ P.T` and col2im.

    Args:
        A: Images, already padded, (channels, height, width, m).
        size: The side of a patch.
    """

    __array_ufunc__ = None  # makes NumPy delegate `w @ P` to `__rmatmul__`

    def __init__(self, A: Array, size: int) -> None:
        self.size = size
        self.channels, self.height, self.width, self.m = A.shape
        self.output_height = self.height - size + 1
        self.output_width = self.width - size + 1

        # strips[x, 1 + (c, i), y, n] = A[c, y + i, x, n], and strips[x, 0] = 1.
        strips_shape = self.width, 1 + self.channels * size, self.output_height, self.m
        strips = np.empty(strips_shape, A.dtype)
        strips[:, 0] = 1
        for i in range(size):
            strips[:, 1 + i :: size] = A[:, i : i + self.output_height].transpose(2, 0, 1, 3)

        # blocks[x] is strips[x : x + size] as one matrix, with a column for each (y, n).
        windows = _get_sliding_windows(strips, size)
        self.blocks = windows.reshape(self.output_width, -1, self.output_height * self.m)

    def __rmatmul__(self, w: Array) -> Array:
        """Return `w @ P` as images, (filters, output_height, output_width, m)."""
        filters = len(w)
        # Reorder the columns of w to match a block. Only its first row of ones gets the bias.
        reordered = np.zeros((filters, self.size, 1 + self.channels * self.size), w.dtype)
        reordered[:, 0, 0] = w[:, 0]
        reordered[:, :, 1:] = w[:, 1:].reshape(filters, -1, self.size).mT
        Z = reordered.reshape(filters, -1) @ self.blocks
        Z = Z.reshape(self.output_width, filters, self.output_height, self.m)
        return Z.transpose(1, 2, 0, 3)

    @property
    def T(self) -> TransposedPatchMatrix:
        return TransposedPatchMatrix(self)

    def apply_col2im(self, W_transposed: Array, dZ: Array) -> Array:
        """Compute col2im(W_transposed @ dZ), without forming the product.

        The product has a column for each patch. col2im, the adjoint of im2col, adds each element
        of such a column to the pixel that it was copied from.

        Args:
            W_transposed: (channels * size², filters).
            dZ: (filters, output_height, output_width, m).

        Returns:
            An array shaped like A.
        """
        size, filters = self.size, len(dZ)
        block_length = self.output_height * self.m

        # The sum over j is a full correlation along x with the horizontally flipped kernels.
        padded = np.zeros((self.width + size - 1, filters, block_length), dZ.dtype)
        padded[size - 1 : self.width] = _convert_to_column_matrices(dZ)
        flipped = W_transposed.reshape(-1, size, filters)[:, ::-1].reshape(self.channels * size, -1)
        strips = flipped @ _get_sliding_windows(padded, size).reshape(self.width, -1, block_length)

        dA = np.zeros((self.width, self.channels, self.height, self.m), dZ.dtype)
        for i in range(size):
            rows = strips[:, i::size].reshape(self.width, -1, self.output_height, self.m)
            dA[:, :, i : i + self.output_height] += rows
        return dA.transpose(1, 2, 0, 3)


class TransposedPatchMatrix:
    """The transpose of a `PatchMatrix`, as the right operand of `@`."""

    __array_ufunc__ = None

    def __init__(self, patches: PatchMatrix) -> None:
        self.patches = patches

    def __rmatmul__(self, dZ: Array) -> Array:
        """Return `dZ @ P.T`, shaped like w, for dZ of shape (filters, height, width, m)."""
        filters = len(dZ)
        reordered = np.add.reduce(_convert_to_column_matrices(dZ) @ self.patches.blocks.mT)
        reordered = reordered.reshape(filters, self.patches.size, -1)
        db = reordered[:, 0, 0]
        dW = reordered[:, :, 1:].mT.reshape(filters, -1)
        return np.column_stack([db, dW])
