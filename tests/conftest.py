import pytest
from hypothesis import HealthCheck, settings

from bridge_client import BridgeClient
from digitlab import data_loader

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mnist():
    return data_loader.load()


@pytest.fixture(scope="session")
def subset(mnist):
    return data_loader.Splits(*map(data_loader.sample, mnist, (10_000, 2_000, 2_000), strict=True))


@pytest.fixture
def create_client(subset, tmp_path):
    return lambda **options: BridgeClient(subset, tmp_path, **options)


@pytest.fixture
def call(create_client):
    return create_client()


@pytest.fixture
def read(tmp_path):
    def write_and_read(files, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        tops = dict.fromkeys(name.split("/")[0] for name in files)
        return data_loader.read(*(tmp_path / top for top in tops), **options)

    return write_and_read
