"""Every node maps to its exact range in the user's file."""

import pytest

from glslpack.semantics.constants import constant_value
from glslpack.semantics.resolved import ResolvedUnit
from glslpack.syntax import tree
from glslpack.syntax.parser import parse, parse_expression
from glslpack.syntax.printer import to_text
from support.compiling import compile_all
from support.programs import program


def marked(source, is_wanted):
    """The source text of each wanted node, found through its span."""
    bundle = compile_all([source])[0].linked
    for item, resolved in ResolvedUnit(bundle.unit).parsed(bundle.unit.items).items():
        for node in filter(is_wanted, resolved.walk()):
            inclusion, span = bundle.locate(item, node.extent)
            offset = inclusion.source.line_index.offset
            yield span.line, source[offset(*span[1:3]) : offset(*span[3:])]


@pytest.mark.parametrize("seed", range(5))
def test_the_extent_of_a_node_holds_just_that_node(seed):
    items = compile_all([program(seed).flat])[0].linked.unit.items
    text = "".join(item.declaration.text for item in items)
    for root in parse(text):
        assert parse(text[slice(*root.extent)]) == [root]
        for node in tree.find(root, tree.Expression):
            assert parse_expression(text[slice(*node.extent)]) == node
        for block in tree.find(root, tree.Block):
            inner = "".join(text[slice(*each.extent)] for each in block.statements)
            assert parse(f"void f() {{{inner}}}")[0].body == block


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("float a = 1. /* b */ + b;", (1, "b")),
        ("#define LONG 1. + 2. + 3.\nfloat a = LONG + b;", (2, "b")),
        ("#define B (b)\nfloat a = 1. + B;", (2, "B")),
        ("#define F(x, y) y * x\nfloat a = F(1.,\n   b);", (3, "b")),
        ("#define F(x) b * x\nfloat a = 2. + F(1. );", (2, "F(1. )")),
        ("#define F(x, y) y\nfloat a = F(1.,\n2.) + b;", (3, "b")),
        ("float a = 1. \\\n  + 2. \\\n+ b;", (3, "b")),
        ("#define A 1.\nfloat a = A\n#if 1\n + A * b\n#endif\n;", (4, "b")),
    ],
)
def test_a_name_is_found_through_macros(source, expected):
    assert list(marked(source, lambda node: node == tree.Name("b"))) == [expected]


def test_an_expression_spans_its_macros_and_parentheses():
    source = "#define A 1. + 1.\nfloat a = (A) *\n  (2. - A);"
    found = marked(source, lambda node: getattr(node, "operator", "") == "*")
    assert list(found) == [(2, "(A) *\n  (2. - A)")]


def test_shaders_that_share_a_tree_keep_their_own_types():
    shared = "float f() { return float(x); }"
    sources = (f"uniform {type} x;{shared}" for type in ("int", "bool"))
    units = [each.linked.unit for each in compile_all(list(sources))]
    first, second = (ResolvedUnit(unit).whole(unit.items[-1]) for unit in units)
    (root,) = first.nodes
    assert root is second.nodes[0] and to_text(root) == to_text(*parse(shared))
    (name,) = tree.find(root, tree.Name)
    assert [own.analysis.type_of(name).name for own in (first, second)] == ["int", "bool"]


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        ("int a = -7 / 2", -3),
        ("int a = 0x7fffffff + 1", -(2**31)),
        ("uint a = 0u - 1u", 2**32 - 1),
        ("uint a = 0xffffffffu / 2u", 2**31 - 1),
        ("int a = int(N > 2 ? 2.5 : 0.) << 1", 4),
        ("float a = float(N) / 2.", 1.5),
        ("bool a = !(N == 3) ^^ true", True),
        ("int a = 1 / 0", None),
        ("float a = u", None),
    ],
)
def test_constant_values(declaration, value):
    source = f"const int N = 3; uniform float u; {declaration};"
    unit = compile_all([source])[0].linked.unit
    resolved = ResolvedUnit(unit).whole(unit.items[-1])
    found = constant_value(resolved.nodes[0].declarators[0].value, resolved.analysis)
    assert found == (None if value is None else (value,))
