import pytest
from typeguard import CollectionCheckStrategy, check_type

from digitlab import pyplot
from digitlab.pyplot.figure_data import FigureData


@pytest.fixture
def notes():
    return []


@pytest.fixture
def figures(notes):
    """The figures that pyplot sends to the page, each checked against its declared type."""
    figures = []
    pyplot.reset_state(figures.append, notes.append)
    yield figures
    check_type(
        figures, list[FigureData], collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS
    )
