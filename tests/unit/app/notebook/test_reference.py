import ast
from importlib import import_module

from digitlab import pyplot


def test_completions_list_only_functions_that_pyplot_has(call):
    entries = {entry["name"]: entry for entry in call("notebook.reference.get_completions")["plt"]}
    assert {"plot", "title", "imshow"} <= entries.keys()
    assert all(callable(getattr(pyplot, name)) for name in entries)
    assert entries["xlim"]["signature"] == "(left=None, right=None, **limits)"


def test_library_sources_have_absolute_imports_that_resolve(call):
    library = call("notebook.reference.get_builtin_programs")["library"]
    assert {"nn/layers.py", "nn/serialization/model_file.py"} <= library.keys()
    for file_name, source in library.items():
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, file_name
                import_module(node.module)
