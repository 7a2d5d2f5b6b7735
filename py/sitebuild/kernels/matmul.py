"""Blocked C = A B for A of shape (M, K) and B of shape (K, N), with any strides.

The structure and terms are those of BLIS. The operands are partitioned into blocks, B is packed
into narrow panels that stay in the L1 cache, and `microkernels` accumulates tiles of C in
registers. If A is sparse, as pixels and ReLU outputs are, its zeros are skipped. Every sum runs
over k in ascending order, so the result is bitwise equal to stock NumPy's.

`rs_x` and `cs_x` are the row and column strides of matrix x, in bytes.
"""

from . import microkernels
from .microkernels import TILE_ROWS
from .sparsity import ROW_GROUP_SIZE
from .wat import INT_BITS, INT_BYTES, VECTOR_BYTES, FunctionBuilder, Int, Vector, build_call, dtype
from .workspace import (
    BLOCK_COLUMNS,
    BLOCK_DEPTH,
    BLOCK_ROWS,
    MAX_PANEL_VECTORS,
    PANEL_ROW_STRIDE,
    UFUNC_LOOP_PARAMETERS,
    emit_stock_fallback,
    get_buffer_address,
    get_packed_a_stride,
)

GEMM_PARAMETERS = "a rs_a cs_a b rs_b cs_b c rs_c cs_c M K N"
MAX_SPARSE_DENSITY = 11  # sixteenths of A; above this the dense micro-kernel is faster
MIN_PANELS_TO_PACK_A = 4  # with this many panels, packing a sparse column-major A is amortised
MIN_OUTER_PRODUCT_LENGTH = 4  # elements; a row must hold at least one vector of float32

# The cost model that chooses between A B and (Bᵀ Aᵀ)ᵀ. Its unit is the time to multiply one
# float32 column of B by one row of A, for each sixteenth of density.
COLUMNS_PER_VECTOR = 4
READ_A_COST_CONTIGUOUS, READ_A_COST_STRIDED = 40, 80  # per row
READ_B_COST_CONTIGUOUS, READ_B_COST_STRIDED = 30, 80  # per column, once per block of rows

# Small products go to the stock loop, because packing would cost more than it saves. The bounds
# are exclusive. Those on M, N and K also keep M * N * K from overflowing.
SMALL_SIDE_LIMIT = 16  # M and N
SMALL_DEPTH_LIMIT = 64  # K
SMALL_OUTPUT_LIMIT = 4  # M * N
SMALL_MULTIPLICATION_LIMIT = 256  # M * N * K


def _count_vectors(element_count: Int) -> Int:
    return element_count.ceil_divide(dtype.lanes)


def _emit_pack_a(builder: FunctionBuilder, a: Int, rs_a: Int, cs_a: Int, M: Int, K: Int) -> None:
    packed_a = get_buffer_address("packed_a"), get_packed_a_stride(), dtype.itemsize
    builder.emit_call("copy_block", *packed_a, a, rs_a, cs_a, M, K)


def _build_multiply_panel() -> FunctionBuilder:
    """Multiply a block of A, already indexed (sparse) or packed (dense), by one panel of B."""
    builder = FunctionBuilder("multiply_panel", f"{GEMM_PARAMETERS} is_sparse accumulate")
    a, rs_a, cs_a, b, rs_b, cs_b, c, rs_c, _, M, K, N, is_sparse, accumulate = builder.parameters
    panel = get_buffer_address("packed_b")
    vector_count = builder.declare_local(_count_vectors(N))
    has_partial_vector = builder.declare_local((N & (dtype.lanes - 1)) > 0)

    # `pack_panel` reads whole, contiguous vectors, so first copy and zero-pad any other layout.
    with builder.emit_if(has_partial_vector | ~cs_b.eq(dtype.itemsize)):
        with builder.emit_if(has_partial_vector), builder.emit_loop(0, K) as k:
            last_vector = panel + k * PANEL_ROW_STRIDE + N.align_down(dtype.lanes) * dtype.itemsize
            builder.store(last_vector, Vector.from_value(0))
        packed_b = panel, PANEL_ROW_STRIDE, dtype.itemsize
        builder.emit_call("copy_block", *packed_b, b, rs_b, cs_b, K, N)
        builder.set_variable(b, panel)
        builder.set_variable(rs_b, Int.from_value(PANEL_ROW_STRIDE))

    is_finite = builder.declare_local(Int.from_value(0))
    for panel_width in range(1, MAX_PANEL_VECTORS + 1):
        with builder.emit_if(vector_count.eq(panel_width)):
            builder.set_variable(is_finite, build_call(f"pack_panel_{panel_width}", b, rs_b, K))
            with builder.emit_if(is_sparse & is_finite):
                microkernel = f"multiply_sparse_rows_{panel_width}"
                builder.emit_call(microkernel, c, rs_c, a, rs_a, cs_a, M, accumulate)
    # The zeros of A cannot be skipped if B is not finite, because 0 * inf is NaN.
    with builder.emit_if(is_sparse & ~is_finite):
        _emit_pack_a(builder, a, rs_a, cs_a, M, K)
    with builder.emit_if(~(is_sparse & is_finite)):
        builder.emit_call("multiply_dense_rows", c, rs_c, M, K, vector_count, accumulate)
    return builder


def _build_multiply_block() -> FunctionBuilder:
    """Compute one block of C, whose rows must be contiguous and padded to whole vectors."""
    builder = FunctionBuilder("multiply_block", f"{GEMM_PARAMETERS} is_sparse")
    a, rs_a, cs_a, b, rs_b, cs_b, c, rs_c, _, M, K, N, is_sparse = builder.parameters
    itemsize = dtype.itemsize
    panel_count = builder.declare_local(_count_vectors(N).ceil_divide(MAX_PANEL_VECTORS))
    mask_by_column = builder.declare_local(
        is_sparse
        & rs_a.eq(itemsize)
        & ~cs_a.eq(itemsize)
        & (M > ROW_GROUP_SIZE - 1)
        & (panel_count < MIN_PANELS_TO_PACK_A)
    )
    skip_packing = builder.declare_local(mask_by_column | (is_sparse & cs_a.eq(itemsize)))

    # Split K evenly, in whole bitmask words: the shallower a panel, the better it fits the cache.
    block_count = builder.declare_local(K.ceil_divide(BLOCK_DEPTH))
    k_step = builder.declare_local(((K + block_count - 1) // block_count).align_up(INT_BITS))
    with builder.emit_loop(0, K, k_step) as k:
        depth = builder.declare_local((K - k).clamp_max(k_step))
        a_source = builder.declare_local(a + k * cs_a)
        with builder.emit_if(~skip_packing):
            _emit_pack_a(builder, a_source, rs_a, cs_a, M, depth)
        block = builder.declare_local(skip_packing.select(a_source, get_buffer_address("packed_a")))
        rs_block = skip_packing.select(rs_a, get_packed_a_stride())
        cs_block = skip_packing.select(cs_a, itemsize)

        with builder.emit_if(mask_by_column):
            builder.emit_call("mask_column_major", a_source, cs_a, M, depth)
        with builder.emit_if(is_sparse & ~mask_by_column):
            builder.emit_call("mask_row_major", block, rs_block, M, depth)
        with builder.emit_if(is_sparse):
            builder.emit_call("compress_rows", M, depth)

        # Split N evenly too, because a narrow panel has too few accumulators to hide latency.
        j = builder.declare_local(Int.from_value(0))
        with builder.emit_loop(0, panel_count) as panel_index:
            vector_count = _count_vectors(N - j) // (panel_count - panel_index)
            column_count = builder.declare_local((vector_count * dtype.lanes).clamp_max(N - j))
            a_block = block, rs_block, cs_block
            b_panel = b + k * rs_b + j * cs_b, rs_b, cs_b
            c_panel = c + j * itemsize, rs_c, itemsize
            sizes = M, depth, column_count
            accumulate = k > 0
            builder.emit_call(
                "multiply_panel", *a_block, *b_panel, *c_panel, *sizes, is_sparse, accumulate
            )
            builder.set_variable(j, j + column_count)
    return builder


def _build_multiply_matrices() -> FunctionBuilder:
    """Compute C block by block, through `temporary_c` if its layout does not suit vector stores."""
    builder = FunctionBuilder("multiply_matrices", f"{GEMM_PARAMETERS} is_sparse")
    a, rs_a, cs_a, b, rs_b, cs_b, c, rs_c, cs_c, M, K, N, is_sparse = builder.parameters
    with builder.emit_loop(0, M, BLOCK_ROWS) as i, builder.emit_loop(0, N, BLOCK_COLUMNS) as j:
        row_count = builder.declare_local((M - i).clamp_max(BLOCK_ROWS))
        column_count = builder.declare_local((N - j).clamp_max(BLOCK_COLUMNS))
        a_rows = a + i * rs_a, rs_a, cs_a
        b_columns = b + j * cs_b, rs_b, cs_b
        c_block = builder.declare_local(c + i * rs_c + j * cs_c)
        has_whole_vectors = ~(column_count & (dtype.lanes - 1))
        is_direct = builder.declare_local(cs_c.eq(dtype.itemsize) & has_whole_vectors)
        rs_temporary = column_count.align_down(dtype.lanes) * dtype.itemsize + VECTOR_BYTES
        output = (
            is_direct.select(c_block, get_buffer_address("temporary_c")),
            is_direct.select(rs_c, rs_temporary),
            dtype.itemsize,
        )
        sizes = row_count, K, column_count
        builder.emit_call("multiply_block", *a_rows, *b_columns, *output, *sizes, is_sparse)
        with builder.emit_if(~is_direct):
            builder.emit_call("copy_block", c_block, rs_c, cs_c, *output, row_count, column_count)
    return builder


def _convert_to_f32(value: Int) -> str:
    return f"(f32.convert_i32_u {value.text})"


def _estimate_cost(M: Int, N: Int, a_density: Int, cs_a: Int, cs_b: Int) -> str:
    """Return WAT for the cost of A B per unit of K. It is an f32 because it can exceed 2³²."""
    rows = _convert_to_f32(M)
    columns = _convert_to_f32(_count_vectors(N) * COLUMNS_PER_VECTOR)
    multiply_cost = _convert_to_f32(a_density.clamp_max(MAX_SPARSE_DENSITY + 1))
    read_a_cost = _convert_to_f32(
        cs_a.eq(dtype.itemsize).select(READ_A_COST_CONTIGUOUS, READ_A_COST_STRIDED)
    )
    read_b_cost = _convert_to_f32(
        cs_b.eq(dtype.itemsize).select(READ_B_COST_CONTIGUOUS, READ_B_COST_STRIDED)
        * M.ceil_divide(BLOCK_ROWS)
    )
    # rows * (columns * multiply_cost + read_a_cost) + columns * read_b_cost
    row_cost = f"(f32.add (f32.mul {columns} {multiply_cost}) {read_a_cost})"
    return f"(f32.add (f32.mul {rows} {row_cost}) (f32.mul {columns} {read_b_cost}))"


def _should_use_sparse_kernel(density: Int, row_count: Int) -> Int:
    """Return whether the left operand is sparse, or has too few rows to fill a dense tile."""
    return ~(density > MAX_SPARSE_DENSITY) | (row_count < TILE_ROWS)


def _build_dispatch_product() -> FunctionBuilder:
    """Compute C = A B, or Cᵀ = Bᵀ Aᵀ if that has the lower estimated cost."""
    builder = FunctionBuilder("dispatch_product", GEMM_PARAMETERS)
    a, rs_a, cs_a, b, rs_b, cs_b, c, rs_c, cs_c, M, K, N = builder.parameters
    a_density = builder.declare_local(build_call("estimate_density", a, rs_a, cs_a, M, K))
    b_density = builder.declare_local(build_call("estimate_density", b, rs_b, cs_b, K, N))
    direct_cost = _estimate_cost(M, N, a_density, cs_a, cs_b)
    transposed_cost = _estimate_cost(N, M, b_density, rs_b, rs_a)
    with builder.emit_if(Int(f"(f32.lt {transposed_cost} {direct_cost})")):
        transposes = b, cs_b, rs_b, a, cs_a, rs_a, c, cs_c, rs_c
        is_sparse = _should_use_sparse_kernel(b_density, N)
        builder.emit_call("multiply_matrices", *transposes, N, K, M, is_sparse)
        builder.emit_return()
    is_sparse = _should_use_sparse_kernel(a_density, M)
    builder.emit_call("multiply_matrices", *builder.parameters, is_sparse)
    return builder


def _build_compute_outer_product() -> FunctionBuilder:
    """Compute C = A B for K = 1, as in one example's gradient. B and C have contiguous rows."""
    builder = FunctionBuilder("compute_outer_product", "a rs_a b c rs_c M N")
    a, rs_a, b, c, rs_c, M, N = builder.parameters
    row_bytes = N * dtype.itemsize
    with builder.emit_loop(0, M) as i:
        a_value = builder.declare_local((a + i * rs_a).load_splat())
        c_row = builder.declare_local(c + i * rs_c)
        with builder.emit_loop(0, row_bytes, VECTOR_BYTES) as j:
            # The last vector overlaps the previous one, so that it stays inside the row.
            offset = builder.declare_local(j.clamp_max(row_bytes - VECTOR_BYTES))
            # Adding 0 converts -0.0 to 0.0, like the stock loop, whose sums start from 0.
            builder.store(c_row + offset, a_value * (b + offset).load_vector() + 0)
    return builder


def _is_small_product(M: Int, K: Int, N: Int) -> Int:
    has_few_outputs = M * N < SMALL_OUTPUT_LIMIT
    has_few_multiplications = (K < SMALL_DEPTH_LIMIT) & (M * N * K < SMALL_MULTIPLICATION_LIMIT)
    has_small_sides = (M < SMALL_SIDE_LIMIT) & (N < SMALL_SIDE_LIMIT)
    return has_small_sides & (has_few_outputs | has_few_multiplications)


def _build_ufunc_loop(ufunc_index: int) -> FunctionBuilder:
    """The loop that NumPy calls, with a batch of products.

    `args` holds the addresses of A, B and C, and `dimensions` the batch size, M, K and N. `steps`
    holds the three batch strides, then the row and column stride of each matrix.
    """
    builder = FunctionBuilder("matmul", UFUNC_LOOP_PARAMETERS)
    args, dimensions, steps, _ = builder.parameters
    itemsize = dtype.itemsize
    batch_size, M, K, N = (
        builder.declare_local(dimensions.load_int(INT_BYTES * index)) for index in range(4)
    )
    rs_a, cs_a, rs_b, cs_b, rs_c, cs_c = (
        builder.declare_local(steps.load_int(INT_BYTES * index)) for index in range(3, 9)
    )
    with builder.emit_if(_is_small_product(M, K, N) | ~M | ~K | ~N):
        emit_stock_fallback(builder, ufunc_index)
    with builder.emit_loop(0, batch_size) as batch_index:
        a, b, c = (
            builder.declare_local(args.load_int(offset) + batch_index * steps.load_int(offset))
            for offset in range(0, 3 * INT_BYTES, INT_BYTES)
        )
        has_long_rows = N > MIN_OUTER_PRODUCT_LENGTH - 1
        has_long_columns = M > MIN_OUTER_PRODUCT_LENGTH - 1
        is_outer_by_row = builder.declare_local(
            K.eq(1) & cs_b.eq(itemsize) & cs_c.eq(itemsize) & has_long_rows
        )
        is_outer_by_column = builder.declare_local(
            K.eq(1) & rs_a.eq(itemsize) & rs_c.eq(itemsize) & has_long_columns & ~is_outer_by_row
        )
        with builder.emit_if(is_outer_by_row):
            builder.emit_call("compute_outer_product", a, rs_a, b, c, rs_c, M, N)
        with builder.emit_if(is_outer_by_column):
            builder.emit_call("compute_outer_product", b, cs_b, a, c, cs_c, N, M)
        with builder.emit_if(~(is_outer_by_row | is_outer_by_column)):
            matrices = a, rs_a, cs_a, b, rs_b, cs_b, c, rs_c, cs_c
            builder.emit_call("dispatch_product", *matrices, M, K, N)
    return builder


def build_functions(ufunc_index: int) -> list[FunctionBuilder]:
    """Build the ufunc loop for `matmul` and the product routines that it calls.

    Args:
        ufunc_index: The index of the stock `matmul` loop, which handles small and empty products.

    Returns:
        The functions, innermost first.
    """
    return [
        *microkernels.build_functions(),
        _build_multiply_panel(),
        _build_multiply_block(),
        _build_multiply_matrices(),
        _build_dispatch_product(),
        _build_compute_outer_product(),
        _build_ufunc_loop(ufunc_index),
    ]
