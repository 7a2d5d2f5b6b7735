"""Generates the WebAssembly SIMD loops that `digitlab.simd` installs in the browser's NumPy."""

import wasmtime

from digitlab.simd import REPLACED_UFUNCS

from . import elementwise, matmul, packing, sparsity, wat, workspace


def assemble_module(itemsize: int = wat.FLOAT32_BYTES) -> bytes:
    """Generate and assemble all the kernels for one floating-point type.

    Args:
        itemsize: Bytes per element: 4 for float32 or 8 for float64.

    Returns:
        A WebAssembly shared library that exports one loop per name in `REPLACED_UFUNCS[itemsize]`.

    Raises:
        KeyError: If `itemsize` is neither 4 nor 8.
    """
    ufunc_names = REPLACED_UFUNCS[itemsize]
    with wat.dtype.use_itemsize(itemsize):
        functions = [
            *workspace.build_functions(),
            packing.build_copy_block(),
            *sparsity.build_functions(),
        ]
        if itemsize == wat.FLOAT32_BYTES:
            functions.append(elementwise.build_multiply_uint8_float32())
        for ufunc_index, name in enumerate(ufunc_names):
            if name == "matmul":
                functions += matmul.build_functions(ufunc_index)
            elif name in elementwise.UNARY_OPERATIONS:
                functions.append(elementwise.build_unary_loop(name))
            else:
                functions.append(elementwise.build_binary_loop(name, ufunc_index))
        return bytes(wasmtime.wat2wasm(wat.render_module(functions)))
