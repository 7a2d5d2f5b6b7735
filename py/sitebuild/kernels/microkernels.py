"""The innermost loops of C = A B, which accumulate a tile of C in vector registers.

As in BLIS, `rs_x` and `cs_x` are the row and column strides of matrix x, here in bytes. The flag
`accumulate` is 0 for the first block of K, which overwrites C, and 1 for the later blocks.
"""

from .wat import INT_BYTES, VECTOR_BYTES, FunctionBuilder, Int, Vector, dtype
from .workspace import MAX_PANEL_VECTORS, PANEL_ROW_STRIDE, get_buffer_address, get_packed_a_stride

# A dense tile takes 8 accumulators, which leaves registers for the operands (MR and NR in BLIS).
TILE_ROWS = 4
TILE_VECTORS = 2

type Location = tuple[Int, int]  # an address and a constant offset in bytes


def _emit_accumulator_loads(
    builder: FunctionBuilder, locations: list[Location], accumulate: Int
) -> list[Vector]:
    """Declare an accumulator per location: loaded from C if `accumulate`, and otherwise zero."""
    accumulators = [builder.declare_local(Vector.from_value(0)) for _ in locations]
    with builder.emit_if(accumulate):
        for accumulator, (address, offset) in zip(accumulators, locations, strict=True):
            builder.set_variable(accumulator, address.load_vector(offset))
    return accumulators


def _emit_accumulator_stores(
    builder: FunctionBuilder, locations: list[Location], accumulators: list[Vector]
) -> None:
    for accumulator, (address, offset) in zip(accumulators, locations, strict=True):
        builder.store(address, accumulator, offset)


def _build_pack_panel(vector_count: int) -> FunctionBuilder:
    """Copy contiguous rows of B into `packed_b`. The result is 1 only if they are all finite."""
    builder = FunctionBuilder(f"pack_panel_{vector_count}", "b rs_b depth", has_result=True)
    b, rs_b, depth = builder.parameters
    nonfinite_bits = builder.declare_local(Vector.from_value(0))
    panel = get_buffer_address("packed_b")
    with builder.emit_loop(panel, panel + depth * PANEL_ROW_STRIDE, PANEL_ROW_STRIDE) as panel_row:
        offsets = range(0, VECTOR_BYTES * vector_count, VECTOR_BYTES)
        values = [builder.declare_local(b.load_vector(offset)) for offset in offsets]
        for offset, value in zip(offsets, values, strict=True):
            builder.store(panel_row, value, offset)
        row_sum = builder.declare_local(sum(values[1:], values[0]))
        # x - x is 0 for a finite x, and NaN for an infinity or a NaN.
        builder.set_variable(nonfinite_bits, nonfinite_bits | (row_sum - row_sum))
        builder.set_variable(b, b + rs_b)
    builder.emit_return(~nonfinite_bits.any_true())
    return builder


def _build_multiply_sparse_rows(vector_count: int) -> FunctionBuilder:
    """The sparse micro-kernel: C[i] += A[i, k] * panel[k] for each non-zero A[i, k]."""
    builder = FunctionBuilder(
        f"multiply_sparse_rows_{vector_count}", "c rs_c a rs_a cs_a row_count accumulate"
    )
    c, rs_c, a, rs_a, cs_a, row_count, accumulate = builder.parameters
    offsets = range(0, VECTOR_BYTES * vector_count, VECTOR_BYTES)
    row_start = builder.declare_local(get_buffer_address("column_indices"))
    panel = builder.declare_local(get_buffer_address("packed_b"))
    k = builder.declare_local(row_start.load_byte())
    with builder.emit_loop(0, row_count) as i:
        c_row = builder.declare_local(c + i * rs_c)
        row_end = builder.declare_local((get_buffer_address("row_ends") + i * INT_BYTES).load_int())
        a_row = builder.declare_local(a + i * rs_a)
        locations = [(c_row, offset) for offset in offsets]
        accumulators = _emit_accumulator_loads(builder, locations, accumulate)
        with builder.emit_loop(row_start, row_end) as index_address:
            a_value = builder.declare_local((a_row + k * cs_a).load_splat())
            panel_row = builder.declare_local(panel + k * PANEL_ROW_STRIDE)
            # Load the next index one iteration early, to hide the latency of the load.
            builder.set_variable(k, index_address.load_byte(1))
            for offset, accumulator in zip(offsets, accumulators, strict=True):
                product = a_value * panel_row.load_vector(offset)
                builder.set_variable(accumulator, accumulator + product)
        _emit_accumulator_stores(builder, locations, accumulators)
        builder.set_variable(row_start, row_end)
    return builder


def _build_multiply_dense_tile(row_count: int, vector_count: int) -> FunctionBuilder:
    """The dense micro-kernel: one tile of C from packed A and packed B, by rank-1 updates."""
    builder = FunctionBuilder(
        f"multiply_dense_tile_{row_count}x{vector_count}", "c rs_c a b depth accumulate"
    )
    c, rs_c, a, b, depth, accumulate = builder.parameters
    offsets = range(0, VECTOR_BYTES * vector_count, VECTOR_BYTES)
    locations = [(c + rs_c * i, offset) for i in range(row_count) for offset in offsets]
    accumulators = _emit_accumulator_loads(builder, locations, accumulate)
    with builder.emit_loop(a, a + depth * dtype.itemsize, dtype.itemsize) as a_column:
        b_values = [builder.declare_local(b.load_vector(offset)) for offset in offsets]
        for i in range(row_count):
            a_value = builder.declare_local(a_column.load_splat(i * get_packed_a_stride()))
            for j, b_value in enumerate(b_values):
                accumulator = accumulators[i * vector_count + j]
                builder.set_variable(accumulator, accumulator + a_value * b_value)
        builder.set_variable(b, b + PANEL_ROW_STRIDE)
    _emit_accumulator_stores(builder, locations, accumulators)
    return builder


def _split_into_tiles(length: Int, tile_size: int) -> list[tuple[int, Int | int, Int]]:
    """Return (step, start, stop) for the full tiles, and for the remainder in steps of 1."""
    boundary = length.align_down(tile_size)
    return [(tile_size, 0, boundary), (1, boundary, length)]


def _build_multiply_dense_rows() -> FunctionBuilder:
    """The dense macro-kernel: call the micro-kernel on each tile of packed A times the panel."""
    builder = FunctionBuilder(
        "multiply_dense_rows", "c rs_c row_count depth vector_count accumulate"
    )
    c, rs_c, row_count, depth, vector_count, accumulate = builder.parameters
    for tile_rows, i_start, i_stop in _split_into_tiles(row_count, TILE_ROWS):
        with builder.emit_loop(i_start, i_stop, tile_rows) as i:
            for tile_vectors, j_start, j_stop in _split_into_tiles(vector_count, TILE_VECTORS):
                with builder.emit_loop(j_start, j_stop, tile_vectors) as j:
                    a = get_buffer_address("packed_a") + i * get_packed_a_stride()
                    b = get_buffer_address("packed_b") + j * VECTOR_BYTES
                    c_tile = c + i * rs_c + j * VECTOR_BYTES
                    microkernel = f"multiply_dense_tile_{tile_rows}x{tile_vectors}"
                    builder.emit_call(microkernel, c_tile, rs_c, a, b, depth, accumulate)
    return builder


def build_functions() -> list[FunctionBuilder]:
    """Return the kernels, specialised for every panel width and every tile shape."""
    panel_widths = range(1, MAX_PANEL_VECTORS + 1)
    return [
        *map(_build_pack_panel, panel_widths),
        *map(_build_multiply_sparse_rows, panel_widths),
        *(
            _build_multiply_dense_tile(row_count, vector_count)
            for row_count in (1, TILE_ROWS)
            for vector_count in (1, TILE_VECTORS)
        ),
        _build_multiply_dense_rows(),
    ]
