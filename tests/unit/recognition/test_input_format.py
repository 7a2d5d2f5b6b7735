from digitlab import NN
from digitlab.recognition.input_format import MNIST_FORMAT, InputFormat, get_input_format


def test_stored_keys_are_stable():
    metadata = {"frame": {"fill": 0.5, "dark_on_light": True, "is_picture": True, "gain": 2.0}}
    input_format = InputFormat(32, 0.5, dark_on_light=True, uses_whole_image=True, gain=2.0)
    assert input_format.to_metadata() == metadata
    assert InputFormat.from_metadata(32, metadata) == input_format


def test_missing_or_invalid_metadata_gives_the_mnist_format():
    nn = NN([784, 10], seed=0)
    for metadata in {}, {"frame": "text"}, {"frame": {"fill": 7.0, "gain": -1.0}}:
        nn.metadata = metadata
        assert get_input_format(nn) == MNIST_FORMAT
