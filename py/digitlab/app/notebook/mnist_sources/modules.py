"""Makes the functions of `loaders` importable under their libraries' names."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from ....nn.errors import TranslatableError
from . import loaders

type ModulePatches = Mapping[str, Callable[[ModuleType], None]]

_KERAS_MODULES: dict[str, dict[str, object]] = {
    "keras": {},
    "keras.datasets": {},
    "keras.datasets.mnist": {"load_data": loaders.load_data},
    "keras.utils": {"to_categorical": loaders.to_categorical},
    "keras.utils.np_utils": {"to_categorical": loaders.to_categorical},
}
ATTRIBUTES_BY_MODULE: dict[str, dict[str, object]] = {
    **_KERAS_MODULES,
    "tensorflow": {},
    **{f"tensorflow.{name}": attributes for name, attributes in _KERAS_MODULES.items()},
    "mnist": {
        "train_images": partial(loaders.load_bundled_array, "train", is_images=True),
        "train_labels": partial(loaders.load_bundled_array, "train", is_images=False),
        "test_images": partial(loaders.load_bundled_array, "t10k", is_images=True),
        "test_labels": partial(loaders.load_bundled_array, "t10k", is_images=False),
        "MNIST": loaders.MNIST,
    },
    "mnist.loader": {"MNIST": loaders.MNIST},
    "sklearn": {},
    "sklearn.datasets": {"fetch_openml": loaders.fetch_openml},
}


class UnavailableAttributeError(TranslatableError, AttributeError):
    """A program used a part of a library other than its MNIST loader."""


def is_provided_module(name: str) -> bool:
    """Return whether `name`, a module or `module.attribute`, is importable without a download.

    `sklearn` and `sklearn.datasets` are not, since a program may use any of their attributes.
    """
    module_name, _, attribute = name.rpartition(".")
    if name in ATTRIBUTES_BY_MODULE:
        return not name.startswith("sklearn")
    return attribute in ATTRIBUTES_BY_MODULE.get(module_name, {})


def _get_missing_attribute(module_name: str, attribute: str) -> ModuleType:
    name = f"{module_name}.{attribute}"
    if name in ATTRIBUTES_BY_MODULE:
        return import_module(name)
    raise UnavailableAttributeError(
        "mnist_loader_only",
        "{name} is not available. The page provides only the MNIST loader of {library}.",
        name=name,
        library=name.partition(".")[0],
    )


class _ProvidedModuleLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(
            ATTRIBUTES_BY_MODULE[module.__name__],
            __getattr__=partial(_get_missing_attribute, module.__name__),
        )


def _is_provided(module: ModuleType | None) -> bool:
    return isinstance(getattr(module, "__loader__", None), _ProvidedModuleLoader)


def _has_source(spec: ModuleSpec | None) -> bool:
    """Return whether `spec` is a real module, as opposed to a data directory such as `mnist/`."""
    if not spec:
        return False
    directories = spec.submodule_search_locations or []
    return bool(spec.origin) or any(any(Path(path).glob("*.py")) for path in directories)


class _Finder(MetaPathFinder):
    """Provides a module unless the project or a package has it, and patches modules on import."""

    def __init__(self, patches: ModulePatches) -> None:
        self._patches = patches

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in ATTRIBUTES_BY_MODULE and fullname not in self._patches:
            return None
        spec = PathFinder.find_spec(fullname, path)
        if _has_source(spec):
            if spec and spec.loader and fullname in self._patches:
                spec.loader = _PatchingLoader(spec.loader, self._patches[fullname])
            return spec
        parent_name = fullname.rpartition(".")[0]
        if parent_name and not _is_provided(sys.modules.get(parent_name)):
            return None
        return ModuleSpec(fullname, _ProvidedModuleLoader(), is_package=True)


class _PatchingLoader(Loader):
    def __init__(self, loader: Loader, patch: Callable[[ModuleType], None]) -> None:
        self._loader = loader
        self._patch = patch

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        # `importlib.resources` and tracebacks need the original loader's other methods.
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._patch(module)


def patch_sklearn_datasets(module: ModuleType) -> None:
    vars(module).update(fetch_openml=loaders.fetch_openml)


def unload_provided_modules() -> None:
    """Let a package or a project file that has been added since their import replace them."""
    for name in ATTRIBUTES_BY_MODULE:
        if _is_provided(sys.modules.get(name)):
            del sys.modules[name]


def install_finder(patches: ModulePatches) -> None:
    """Install the import hook, and apply each of `patches` to its module now or on import."""
    unload_provided_modules()
    other_finders = [finder for finder in sys.meta_path if not isinstance(finder, _Finder)]
    sys.meta_path[:] = [_Finder(patches), *other_finders]
    for name, patch in patches.items():
        if name in sys.modules:
            patch(sys.modules[name])
