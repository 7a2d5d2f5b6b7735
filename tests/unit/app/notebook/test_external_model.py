"""A user's own objects, wrapped so that the page can use them for prediction."""

import numpy as np
import pytest

from digitlab import NN, DigitlabError
from digitlab.app.notebook.external_model import can_predict, create_external_model

# Each converts the output activations `a`, of shape (10, 1), to what a tutorial might return.
RESULT_FORMATS = {
    "label": lambda a: int(a.argmax()),
    "label array": lambda a: a.argmax(axis=0),
    "column": lambda a: a,
    "row of logits": lambda a: np.log(a.T + 1e-9),
    "every layer": lambda a: ([np.zeros((30, 1)), a - 1], [np.zeros((784, 1)), a]),
    "outputs and cache": lambda a: (a, {"Z1": np.zeros((30, 1))}),
}


@pytest.mark.parametrize("input_shape", [(784, 1), (784,), (1, 784)])
@pytest.mark.parametrize("result_format", RESULT_FORMATS)
def test_each_input_shape_and_result_format(subset, input_shape, result_format):
    pretrained = NN.pretrained()

    class Network:
        def predict(self, x):
            assert x.shape == input_shape
            return RESULT_FORMATS[result_format](pretrained.outputs(x.ravel()))

    assert can_predict(Network()) and not can_predict(Network)
    model, test_set = create_external_model(Network(), [subset.training]), subset.test[:100]
    assert not isinstance(model, NN)
    assert sum(model.iterate_correct_counts(test_set)) == pretrained.evaluate(test_set)
    assert model.returns_labels == ("label" in result_format)


def test_a_failing_object_reports_its_exception(subset):
    class Network:
        def feedforward(self, x):
            return x @ self.w

    with pytest.raises(DigitlabError, match="AttributeError.*'w'"):
        create_external_model(Network(), [subset.training])
