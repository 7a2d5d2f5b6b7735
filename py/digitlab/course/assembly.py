"""Assembles one program from the learner's answers to several exercises."""

import ast
from collections.abc import Iterator, Mapping


def _find_defined_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).split(".")[0] for alias in statement.names}
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    nodes = (node for target in targets for node in ast.walk(target))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def _find_free_names(statement: ast.stmt) -> set[str]:
    """Return the names that `statement` reads and does not bind itself."""
    nodes = list(ast.walk(statement))
    name_nodes = [node for node in nodes if isinstance(node, ast.Name)]
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    assigned_names = {node.id for node in name_nodes if isinstance(node.ctx, ast.Store)}
    return {node.id for node in name_nodes} - parameters - assigned_names


def _extract_definitions(source: str, name: str, external_names: set[str]) -> Iterator[str]:
    """Yield the source of the definition of `name` and of its dependencies, in their order.

    Dependencies in `external_names` are omitted, as are other statements such as test calls.
    """
    statements = ast.parse(source).body
    definitions = {
        defined_name: statement
        for statement in statements
        for defined_name in _find_defined_names(statement)
    }
    required_names = [name]
    for required_name in required_names:  # breadth-first: the list grows during the loop
        dependencies = _find_free_names(definitions[required_name]) & definitions.keys()
        required_names += dependencies - {*required_names} - external_names
    required_statements = {definitions[required_name] for required_name in required_names}
    lines = source.split("\n")
    for statement in statements:
        if statement in required_statements:
            decorators = getattr(statement, "decorator_list", [])
            first_line = min(node.lineno for node in [statement, *decorators])
            yield "\n".join(lines[first_line - 1 : statement.end_lineno])


def join_answers(answers: Mapping[str, str]) -> str:
    """Return source code that defines each function in `answers` once, with its helpers.

    Args:
        answers: For each function's name, the source of the answer that defines it.

    Returns:
        The definitions. They expect NumPy to be imported as `np` before them.
    """
    external_names = {"np", *answers}
    definitions = (
        definition
        for name, source in answers.items()
        for definition in _extract_definitions(source, name, external_names)
    )
    return "\n\n\n".join(dict.fromkeys(definitions))
