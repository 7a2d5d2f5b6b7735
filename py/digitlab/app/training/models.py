"""Endpoints that load networks into the worker and export them as files."""

import io

from ...nn import NN
from ...nn.serialization.model_file import read_archive
from ...recognition.input_format import get_input_format
from ..protocol import endpoint
from ..session import DRAFT_ID, Session
from .controls import check_settings
from .settings import SettingsInput, build_checked_stages, create_network


def serialize_model(nn: NN) -> bytes:
    """Return the contents of the file that `nn.save` writes."""
    file = io.BytesIO()
    nn.save(file)
    return file.getvalue()


@endpoint
def export_model(session: Session, network_id: str) -> bytes:
    """Return a network as a model file."""
    return serialize_model(session.get_network(network_id))


@endpoint
def export_onnx(session: Session, network_id: str) -> bytes:
    """Return a network as an ONNX file."""
    file = io.BytesIO()
    session.get_network(network_id).to_onnx(file)
    return file.getvalue()


@endpoint
def export_pytorch_script(session: Session, network_id: str, model_file_name: str) -> str:
    """Return a script that builds a network in PyTorch from the weights in `model_file_name`."""
    return session.get_network(network_id).pytorch_script(model_file_name)


@endpoint
def load_model(session: Session, network_id: str, file: memoryview) -> None:
    """Load a model `file` under `network_id`.

    Raises:
        DigitlabError: If the file is damaged, the network exceeds the page's size limits, or its
            input is not a square image.
    """
    config, arrays = read_archive(io.BytesIO(file))
    build_checked_stages(config["layers"])
    nn = NN.from_config(config, arrays)
    get_input_format(nn)  # raises unless the canvas can provide its input
    session.networks[network_id] = nn


@endpoint
def unload_model(session: Session, network_id: str) -> None:
    """Release a network, if it is loaded."""
    session.networks.pop(network_id, None)


@endpoint
def create_draft_network(session: Session, values: SettingsInput, dataset_id: str) -> None:
    """Load, as "draft", the untrained network that a run with these settings starts from."""
    training = session.datasets[dataset_id].training
    nn = create_network(check_settings(session, values, dataset_id), training)
    nn.names = training.names
    nn.metadata = dict(training.metadata)
    session.networks[DRAFT_ID] = nn
