"""Backpropagation on one example, a step at a time, with its values and its source code."""

from typing import TypedDict

from ...nn import NN
from ...nn.arrays import Array
from ...recognition.classify.classifier import get_pretrained_network
from ...recognition.input_format import MNIST_FORMAT, get_input_format
from ..images import ByteImage, encode_image, encode_signed_image
from ..protocol import endpoint
from ..recognition.subjects import Subject, get_subject_example
from ..session import Session
from .source_listing import SourceListing, create_source_listing
from .trace_steps import COST_FORMULAS, FORMULAS, Step, Trace, TraceStepKind

WINDOW_LENGTH = 6  # the rows and columns of a large array that are shown as numbers
MAX_UNCROPPED_LENGTH = 10  # so that the outputs for all ten digits are shown
MAX_HEATMAP_SIDE = 300  # pixels; a larger array is subsampled


class TraceArray(TypedDict):
    """An array as a heatmap, and a window of its values."""

    name: str
    shape: list[int]
    heatmap: ByteImage
    first_row: int
    first_column: int
    window: list[list[float]]


class DotProductExample(TypedDict):
    """One element of a matrix product: `total` = `visible_sum` + `remaining_sum` + `bias`."""

    unit_index: int
    visible_sum: float  # of the products whose factors are in the windows
    remaining_sum: float
    bias: float
    total: float


class TraceStep(TypedDict):
    index: int
    step_count: int
    kind: TraceStepKind
    layer_number: int
    formula: str
    arrays: list[TraceArray]
    dot_product: DotProductExample | None
    sources: list[SourceListing]
    image: ByteImage
    class_names: list[str]
    predicted_name: str
    label: int
    is_label_guessed: bool


def _guess_label(nn: NN, X: Array) -> int:
    """Return the pretrained network's prediction if `nn` reads digits, and otherwise its own."""
    pretrained = get_pretrained_network()
    reads_digits = nn.names == pretrained.names and get_input_format(nn) == MNIST_FORMAT
    return int((pretrained if reads_digits else nn).predict(X))


def _get_window(length: int, center: int) -> slice:
    """Return the indices around `center` that are shown of an axis of `length`."""
    window_length = length if length <= MAX_UNCROPPED_LENGTH else WINDOW_LENGTH
    start = max(0, min(center - window_length // 2, length - window_length))
    return slice(start, start + window_length)


def _get_step_windows(trace: Trace, step: Step, label: int) -> tuple[slice, slice]:
    """Return the windows of the units of `step`'s layer, and of the previous layer.

    A window is centred on the layer's largest activation, or on `label` in the output layer, so a
    layer shows the same units in every step.
    """
    windows = []
    for l, (_, w) in enumerate(trace.stack):
        if w is not None:
            unit_maxima = trace.A[l].reshape(len(trace.A[l]), -1).max(axis=1)
            windows.append(_get_window(len(unit_maxima), int(unit_maxima.argmax())))
    windows.append(_get_window(len(trace.outputs), label))

    layer_number = trace.get_layer_number(step.stage_index)
    outputs = trace.A[step.stage_index + 1]
    window = _get_window(len(outputs), 0) if outputs.ndim > 2 else windows[layer_number]
    return window, windows[max(layer_number - 1, 0)]


def _describe_array(name: str, array: Array, rows: slice, columns: slice) -> TraceArray:
    """Return a heatmap of `array`, and its values in the window `rows`, `columns`.

    If `array` has shape (channels, height, width, 1), the window is the first channel's centre.
    """
    shape = list(array.shape[:3])
    if array.ndim > 2:
        array = array[0, :, :, 0]
        rows = columns = _get_window(len(array), len(array) // 2)
    if array.shape[1] == 1:
        heatmap, columns = array.T, slice(0, 1)
    else:
        row_stride, column_stride = (length // MAX_HEATMAP_SIDE + 1 for length in array.shape)
        heatmap = array[::row_stride, ::column_stride]
    return {
        "name": name,
        "shape": shape,
        "heatmap": encode_signed_image(heatmap),
        "first_row": rows.start,
        "first_column": columns.start,
        "window": array[rows, columns].tolist(),
    }


def _create_dot_product_example(
    trace: Trace, step: Step, window: slice, previous_window: slice
) -> DotProductExample | None:
    """Work out one element of W A + b or of Wᵀ dZ, for the most active unit that is shown."""
    l = step.stage_index
    _, w = trace.stack[l]
    if step.kind == "weighted_sum":
        unit_index = window.start + int(trace.A[l + 1][window].argmax())
        products = w[unit_index, 1:] * trace.A[l][:, 0]
        visible_products = products[previous_window]
        bias, total = w[unit_index, 0], trace.A[l + 1][unit_index, 0]
    elif step.kind == "input_gradient":
        unit_index = previous_window.start + int(trace.A[l][previous_window].argmax())
        products = w[:, 1 + unit_index] * trace.dA[l + 1][:, 0]
        visible_products = products[window]
        bias, total = 0, trace.dA[l][unit_index, 0]
    else:
        return None
    visible_sum = float(visible_products.sum())
    return {
        "unit_index": unit_index,
        "visible_sum": visible_sum,
        "remaining_sum": float(products.sum()) - visible_sum,
        "bias": float(bias),
        "total": float(total),
    }


def _insert_layer_number(text: str, layer_number: int) -> str:
    return text.replace("[L]", f"[{layer_number}]").replace("[K]", f"[{layer_number - 1}]")


@endpoint
def get_trace_step(
    session: Session, network_id: str, subject: Subject, label: int | None, index: int
) -> TraceStep:
    """Return one step of the forward and the backward pass on `subject`.

    Args:
        session: The worker's session.
        network_id: The network to trace.
        subject: The input.
        label: The target. If it is None or not a class of the network, the subject's own label is
            used, and without one the label is guessed.
        index: The step, from 0. An index past the end selects the last step.
    """
    nn = session.get_network(network_id)
    image, subject_label = get_subject_example(session, network_id, subject)
    X = image.reshape(-1, 1).astype(nn.dtype)
    if label is None or label >= len(nn.names):
        label = subject_label
    is_label_guessed = label is None
    if label is None:
        label = _guess_label(nn, X)

    trace = Trace(nn, X, label)
    steps = trace.list_steps()
    index = min(index, len(steps) - 1)
    step = steps[index]
    layer_number = trace.get_layer_number(step.stage_index)
    window, previous_window = _get_step_windows(trace, step, label)
    formula = COST_FORMULAS[nn.output] if step.kind == "cost" else FORMULAS[step.kind]
    return {
        "index": index,
        "step_count": len(steps),
        "kind": step.kind,
        "layer_number": layer_number,
        "formula": _insert_layer_number(formula, layer_number),
        "arrays": [
            _describe_array(
                _insert_layer_number(name, layer_number),
                array,
                rows=previous_window if "[K]" in name else window,
                columns=previous_window,
            )
            for name, array in step.arrays.items()
        ],
        "dot_product": _create_dot_product_example(trace, step, window, previous_window),
        "sources": [
            create_source_listing(function, step.source_fragment) for function in step.functions
        ],
        "image": encode_image(image),
        "class_names": list(nn.names),
        "predicted_name": nn.names[int(nn.predict(X))],
        "label": label,
        "is_label_guessed": is_label_guessed,
    }
