"""Export to ONNX, without the `onnx` package, which does not run in the browser."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import DigitlabError
from ..layers import Activation, Conv, Dense, Dropout, Layer, MaxPool, Reshape
from ..network import Network
from .network_config import require_builtin_layers, serialize_weights
from .protobuf import encode_message

IR_VERSION, OPSET_VERSION = 7, 13

# Field numbers and enumerations from onnx.proto.
MODEL = {"ir_version": 1, "producer_name": 2, "graph": 7, "opset_import": 8, "metadata_props": 14}
OPERATOR_SET = {"version": 2}
STRING_ENTRY = {"key": 1, "value": 2}
GRAPH = {"node": 1, "name": 2, "initializer": 5, "input": 11, "output": 12}
NODE = {"input": 1, "output": 2, "op_type": 4, "attribute": 5}
ATTRIBUTE = {"name": 1, "f": 2, "i": 3, "ints": 8, "type": 20}
TENSOR = {"dims": 1, "data_type": 2, "name": 8, "raw_data": 9}
VALUE_INFO = {"name": 1, "type": 2}
TYPE = {"tensor_type": 1}
TENSOR_TYPE = {"elem_type": 1, "shape": 2}
TENSOR_SHAPE = {"dim": 1}
DIMENSION = {"dim_value": 1, "dim_param": 2}
TENSOR_FLOAT, TENSOR_INT64 = 1, 7
ATTRIBUTE_FLOAT, ATTRIBUTE_INT, ATTRIBUTE_INTS = 1, 2, 7


class Node(NamedTuple):
    """An operator whose inputs are the previous node's output and then `constants`."""

    operator: str
    constants: Sequence[Array] = ()
    attributes: Mapping[str, float | list[int]] = {}


def _convert_layer(layer: Layer, w: Array) -> Node:
    match layer:
        case Reshape(shape):
            return Node("Reshape", [np.array([0, *shape])])  # 0 retains the batch axis
        case Dense():
            return Node("Gemm", [w[:, 1:], w[:, 0]], {"transB": 1})
        case Conv(padding=padding):
            return Node("Conv", [layer.get_kernels(w), w[:, 0]], {"pads": [padding] * 4})
        case MaxPool(size):
            return Node("MaxPool", [], {"kernel_shape": [size, size], "strides": [size, size]})
    assert isinstance(layer, Activation)
    if layer.g.onnx_operator is None:
        raise DigitlabError(
            "onnx_activation",
            "ONNX opset {opset} has no operator for the activation {activation}.",
            opset=OPSET_VERSION,
            activation=layer.name,
        )
    return Node(layer.g.onnx_operator, [], layer.g.onnx_attributes)


def _encode_attribute(name: str, value: float | list[int]) -> bytes:
    if isinstance(value, list):
        return encode_message(ATTRIBUTE, name=name, ints=value, type=ATTRIBUTE_INTS)
    if isinstance(value, int):
        return encode_message(ATTRIBUTE, name=name, i=value, type=ATTRIBUTE_INT)
    return encode_message(ATTRIBUTE, name=name, f=value, type=ATTRIBUTE_FLOAT)


def _encode_tensor(name: str, array: Array) -> bytes:
    data_type, dtype = (TENSOR_INT64, "<i8") if array.dtype.kind == "i" else (TENSOR_FLOAT, "<f4")
    raw_data = array.astype(dtype).tobytes()
    return encode_message(
        TENSOR, dims=array.shape, data_type=data_type, name=name, raw_data=raw_data
    )


def _encode_value_info(name: str, size: int) -> bytes:
    """Declare a float32 tensor of shape (examples, size)."""
    dimensions = [
        encode_message(DIMENSION, dim_param="examples"),
        encode_message(DIMENSION, dim_value=size),
    ]
    shape = encode_message(TENSOR_SHAPE, dim=dimensions)
    tensor_type = encode_message(TENSOR_TYPE, elem_type=TENSOR_FLOAT, shape=shape)
    return encode_message(VALUE_INFO, name=name, type=encode_message(TYPE, tensor_type=tensor_type))


def _encode_graph(nodes: Sequence[Node], input_size: int, output_size: int) -> bytes:
    encoded_nodes, initializers = [], list[bytes]()
    input_name = "input"
    for index, node in enumerate(nodes):
        output_name = "output" if index == len(nodes) - 1 else f"{node.operator}{index}"
        constant_names = [f"{output_name}_{n}" for n in range(len(node.constants))]
        initializers.extend(map(_encode_tensor, constant_names, node.constants, strict=True))
        encoded_nodes.append(
            encode_message(
                NODE,
                input=[input_name, *constant_names],
                output=output_name,
                op_type=node.operator,
                attribute=[_encode_attribute(*item) for item in node.attributes.items()],
            )
        )
        input_name = output_name
    return encode_message(
        GRAPH,
        node=encoded_nodes,
        name="digitlab",
        initializer=initializers,
        input=_encode_value_info("input", input_size),
        output=_encode_value_info("output", output_size),
    )


def encode_onnx_model(nn: Network) -> bytes:
    """Return the contents of an ONNX file for inference, with the label names and the metadata.

    Raises:
        DigitlabError: If a layer has no ONNX equivalent, or a weight is not a finite float32.
    """
    require_builtin_layers(nn)
    serialize_weights(nn, np.float32)  # validates the weights
    nodes = [_convert_layer(layer, w) for layer, w in nn.stack if not isinstance(layer, Dropout)]
    nodes.append(Node(nn.output_activation.onnx_operator))
    return encode_message(
        MODEL,
        ir_version=IR_VERSION,
        producer_name="digitlab",
        graph=_encode_graph(nodes, nn.input_size, nn.output_size),
        opset_import=encode_message(OPERATOR_SET, version=OPSET_VERSION),
        metadata_props=[
            encode_message(STRING_ENTRY, key="names", value=json.dumps(nn.names)),
            encode_message(STRING_ENTRY, key="metadata", value=json.dumps(nn.metadata)),
        ],
    )
