"""The size of each layer's gradient, and the finite-difference check of backpropagation."""

from typing import TypedDict

from ...nn.diagnostics.health import measure_health
from ...nn.serialization.layer_config import format_layer
from ..protocol import endpoint
from ..session import Session
from ..training.run import HEALTH_EXAMPLE_COUNT

# Each checked weight costs two forward passes in float64, and convolutions make those slow.
CHECK_EXAMPLE_COUNT = 4
CONVOLUTION_CHECK_EXAMPLE_COUNT = 2


class LayerGradientRow(TypedDict):
    layer_name: str
    gradient_rms: float
    inactive_fraction: float | None  # None for the output layer


class LayerHealthReport(TypedDict):
    layers: list[LayerGradientRow]
    counts_dead_units: bool  # otherwise `inactive_fraction` counts saturated outputs
    example_count: int


class GradientProbeRow(TypedDict):
    """The partial derivative for `nn.w[layer_number - 1][row, column]`. Column 0 is the bias."""

    layer_number: int
    row: int
    column: int
    analytic: float
    numerical: float
    relative_error: float


class GradientCheckReport(TypedDict):
    has_passed: bool
    probes: list[GradientProbeRow]
    example_count: int


@endpoint
def get_layer_health(session: Session, network_id: str) -> LayerHealthReport:
    """Measure the gradient and the inactive units of each layer that has weights."""
    nn = session.get_network(network_id)
    _, data = session.find_splits(network_id).get_nonempty_split("validation")
    health = measure_health(nn, data[:HEALTH_EXAMPLE_COUNT])
    inactive_fractions = dict(enumerate(health.inactive_fractions))
    layers = [stage.layer for stage in nn.stages if stage.weight_shape]
    return {
        "layers": [
            {
                "layer_name": format_layer(layer),
                "gradient_rms": health.gradient_rms[index],
                "inactive_fraction": inactive_fractions.get(index),
            }
            for index, layer in enumerate(layers)
        ],
        "counts_dead_units": nn.hidden_activation.is_piecewise_linear,
        "example_count": health.example_count,
    }


@endpoint
def check_gradients(session: Session, network_id: str) -> GradientCheckReport:
    """Compare backpropagation with finite differences on a sample of the weights."""
    nn = session.get_network(network_id)
    _, data = session.find_splits(network_id).get_nonempty_split("validation")
    data = data[: CONVOLUTION_CHECK_EXAMPLE_COUNT if nn.has_image_layers else CHECK_EXAMPLE_COUNT]
    check = nn.check_backprop(data)
    return {
        "has_passed": bool(check),
        "probes": [
            {
                "layer_number": probe.layer,
                "row": probe.row,
                "column": probe.column,
                "analytic": probe.claimed,
                "numerical": probe.measured,
                "relative_error": probe.error,
            }
            for probe in check.probes
        ],
        "example_count": len(data),
    }
