"""Packing: copies a block of a matrix into the layout that the micro-kernels read."""

from .wat import VECTOR_BYTES, FunctionBuilder, Int, Vector, dtype

UNROLL_FACTOR = 4  # vectors per iteration: one cache line


def _emit_tile_transpose(builder: FunctionBuilder, rows: list[Vector]) -> list[Vector]:
    """Transpose a square tile of `dtype.lanes` row vectors in registers."""
    if dtype.lanes == 2:
        a, b = map(builder.declare_local, rows)
        return [a.shuffle(b, 0, 1, 4, 5), a.shuffle(b, 2, 3, 6, 7)]
    a, b, c, d = map(builder.declare_local, rows)
    ab_low = builder.declare_local(a.shuffle(b, 0, 4, 1, 5))
    ab_high = builder.declare_local(a.shuffle(b, 2, 6, 3, 7))
    cd_low = builder.declare_local(c.shuffle(d, 0, 4, 1, 5))
    cd_high = builder.declare_local(c.shuffle(d, 2, 6, 3, 7))
    return [
        ab_low.shuffle(cd_low, 0, 1, 4, 5),
        ab_low.shuffle(cd_low, 2, 3, 6, 7),
        ab_high.shuffle(cd_high, 0, 1, 4, 5),
        ab_high.shuffle(cd_high, 2, 3, 6, 7),
    ]


def build_copy_block() -> FunctionBuilder:
    """Build `copy_block`, which copies a (row_count, column_count) block between any two layouts.

    Each matrix is an address, a row stride (`rs`) and a column stride (`cs`), in bytes.
    """
    builder = FunctionBuilder(
        "copy_block", "dst rs_dst cs_dst src rs_src cs_src row_count column_count"
    )
    dst, rs_dst, cs_dst, src, rs_src, cs_src, row_count, column_count = builder.parameters
    itemsize, lanes = dtype.itemsize, dtype.lanes

    # Column-major destination: copy the transposes, so that the destination is row-major.
    with builder.emit_if(~cs_dst.eq(itemsize) & rs_dst.eq(itemsize)):
        builder.emit_call(
            "copy_block", dst, cs_dst, rs_dst, src, cs_src, rs_src, column_count, row_count
        )
        builder.emit_return()

    vectorized_rows = builder.declare_local(Int.from_value(0))
    vectorized_columns = builder.declare_local(column_count.align_down(lanes))

    # Row-major source: copy whole vectors.
    with builder.emit_if(cs_dst.eq(itemsize) & cs_src.eq(itemsize)):
        builder.set_variable(vectorized_rows, row_count)
        with builder.emit_loop(0, row_count) as i:
            dst_row = builder.declare_local(dst + i * rs_dst)
            src_row = builder.declare_local(src + i * rs_src)
            unrolled_step = UNROLL_FACTOR * VECTOR_BYTES
            unrolled_end = column_count.align_down(UNROLL_FACTOR * lanes) * itemsize
            with builder.emit_loop(0, unrolled_end, unrolled_step) as j:
                for offset in range(0, unrolled_step, VECTOR_BYTES):
                    builder.store(dst_row + j, (src_row + j).load_vector(offset), offset)
            with builder.emit_loop(unrolled_end, vectorized_columns * itemsize, VECTOR_BYTES) as j:
                builder.store(dst_row + j, (src_row + j).load_vector())

    # Column-major source: transpose square tiles.
    with builder.emit_if(cs_dst.eq(itemsize) & ~cs_src.eq(itemsize) & rs_src.eq(itemsize)):
        builder.set_variable(vectorized_rows, row_count.align_down(lanes))
        with builder.emit_loop(0, vectorized_rows, lanes) as i:
            dst_tile = builder.declare_local(dst + i * rs_dst)
            src_tile = builder.declare_local(src + i * itemsize)
            with builder.emit_loop(0, vectorized_columns, lanes):
                columns = [(src_tile + cs_src * lane).load_vector() for lane in range(lanes)]
                for row_index, row in enumerate(_emit_tile_transpose(builder, columns)):
                    builder.store(dst_tile + rs_dst * row_index, row)
                builder.set_variable(dst_tile, dst_tile + VECTOR_BYTES)
                builder.set_variable(src_tile, src_tile + cs_src * lanes)

    # Scalar loop for the elements that the vector loops did not copy.
    first_row = vectorized_columns.eq(column_count).select(vectorized_rows, 0)
    with builder.emit_loop(first_row, row_count) as i:
        dst_row = builder.declare_local(dst + i * rs_dst)
        src_row = builder.declare_local(src + i * rs_src)
        first_column = (i < vectorized_rows).select(vectorized_columns, 0)
        with builder.emit_loop(first_column, column_count) as j:
            builder.store_first_lane(dst_row + j * cs_dst, (src_row + j * cs_src).load_splat())
    return builder
