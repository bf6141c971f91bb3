"""What the promise rests on, and no single test of behaviour could show."""

import ast
import graphlib
from pathlib import Path

import grimp
import pytest

import truehand

PACKAGE = Path(truehand.__file__).parent
MODULES = {
    path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")
}


def makers_of_verified(tree):
    """The lines that use the status other than to compare with it or to look something up by it."""
    harmless = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare):
            harmless.update(ast.walk(node))
        elif isinstance(node, ast.Dict):
            harmless.update(node.keys)
    return [
        node.lineno
        for node in ast.walk(tree)
        if node not in harmless
        and (
            (isinstance(node, ast.Attribute) and node.attr in ("VERIFIED", "verified"))
            or (
                isinstance(node, ast.Call)
                and ast.unparse(node) in ("Status('verified')", "Finding(Result.HELD)")
            )
        )
    ]


def test_only_the_proof_core_says_verified():
    making = {name for name, tree in MODULES.items() if makers_of_verified(tree)}
    # This one names the status that a trigger waits for by default.
    assert {name for name in making if not name.startswith("policies/proof/")} == {"config/service.py"}


@pytest.mark.parametrize(
    "code",
    ["Verdict(Status.VERIFIED, '')", "Verdict.verified('', '')", "replace(r, status=Status('verified'))"],
)
def test_the_ways_of_saying_it_are_seen(code):
    assert makers_of_verified(ast.parse(code))


def test_nothing_outside_assigns_to_a_steps_context():
    assigned = [
        f"{name}:{node.lineno}"
        for name, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node).startswith(("context.", "self._context.", "self.context.", "effort.context."))
    ]
    assert assigned == []


def test_there_is_no_import_circle():
    graph = grimp.build_graph("truehand", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)
