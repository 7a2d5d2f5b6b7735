"""The generator of the page's types."""

from collections.abc import Sequence
from typing import Any, Literal, NotRequired, TypedDict

import pytest

from digitlab.app.protocol import Job
from sitebuild.api_types import TypeTranslator

type Status = Literal["idle", "done"]


class Node(TypedDict):
    status: Status
    children: list[Node]
    label: NotRequired[str | None]


def walk_tree(session, root: Node, depths: Sequence[int]) -> Job[tuple[int, float], bytes]:
    yield


def test_an_endpoint_and_its_named_types_are_translated():
    translator = TypeTranslator()
    assert translator.translate_endpoint(walk_tree) == (
        "{ parameters: [root: Node, depths: ReadonlyArray<number>]; item: [number, number]; "
        "result: Uint8Array<ArrayBuffer>; request: never; response: undefined }"
    )
    assert translator.declarations == {
        "Status": 'export type Status = "idle" | "done";\n',
        "Node": "export type Node = {\n  status: Status;\n  children: Array<Node>;\n"
        "  label?: string | undefined;\n};\n",
    }


@pytest.mark.parametrize("annotation", [Any, dict[str, Any], list, set[int]])
def test_a_type_that_the_page_cannot_check_is_refused(annotation):
    with pytest.raises(TypeError, match="has no TypeScript equivalent"):
        TypeTranslator().translate_type(annotation)


def test_two_types_cannot_share_a_name():
    translator = TypeTranslator()
    translator.translate_type(Node)
    with pytest.raises(TypeError, match="Two types .* named Node"):
        translator.translate_type(TypedDict("Node", {"size": int}))
