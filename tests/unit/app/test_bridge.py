import pytest

from digitlab.app.bridge import Bridge


@pytest.mark.parametrize("name", ["notebook.environment.install_substitutes", "kernels.missing"])
def test_only_endpoints_can_be_called(name):
    bridge = Bridge({"bundled": 10_000, "hasAllMnist": True})
    with pytest.raises(LookupError, match=f"{name} is not an endpoint"):
        next(bridge.call(name, []))
