"""Any text gives a result or a diagnostic, and a printed tree reads back as itself."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glslpack.options import Job, Options
from glslpack.pipeline import compile_jobs
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax import tree
from glslpack.syntax.language import ES_300
from glslpack.syntax.operators import PRECEDENCE
from glslpack.syntax.outline import outline
from glslpack.syntax.parser import (
    MAX_NESTING,
    NestingError,
    parse,
    parse_expression,
    parse_leniently,
    try_parse,
)
from glslpack.syntax.printer import to_text
from glslpack.syntax.tokens import TOKEN, TOKEN_OR_SPACE, join_tokens, number_suffix
from glslpack.syntax.unit import preprocess
from support.compiling import compile_all
from support.programs import program

WORDS = """a b F main float vec2 void struct const uniform in if else for return 1 1. 0x1e .5
    ( ) { } [ ] ; , . = + ++ - < << ? : / * /* */ // \\ " # ## é #define #undef #if #ifdef #elif
    #else #endif #include #version #extension #line #pragma defined __LINE__""".split()
SOUP = st.lists(st.sampled_from([*WORDS, *["\n"] * 12])).map(" ".join)
TEXTS = st.one_of(st.text(), SOUP)

LEAVES = st.sampled_from([tree.Name("a"), tree.Name("e"), tree.Literal("1."), tree.Literal("0xe")])
EXPRESSIONS = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.builds(tree.Binary, st.sampled_from(sorted(PRECEDENCE)), inner, inner),
        st.builds(tree.Unary, st.sampled_from(["-", "+", "!", "~", "++", "--"]), inner),
        st.builds(tree.Unary, st.sampled_from(["++", "--"]), inner, st.just(True)),
        st.builds(tree.Assign, st.sampled_from(["=", "-=", ">>="]), inner, inner),
        st.builds(tree.Ternary, inner, inner, inner),
        st.builds(tree.Call, st.just("f"), st.lists(inner, max_size=2)),
        st.builds(tree.Index, inner, inner),
        st.builds(tree.Field, inner, st.just("x")),
        st.builds(tree.Length, inner),
    ),
    max_leaves=12,
)


@given(TEXTS)
def test_the_outline_of_any_text_joins_back_to_it(text):
    assert "".join(piece.text for piece in outline(text)) == text


@given(TEXTS)
def test_any_text_gives_a_tree_that_reads_back_or_an_error_within_it(text):
    if (nodes := try_parse(text)) is not None:
        assert parse(to_text(*nodes)) == nodes
    else:
        faults = parse_leniently(text).faults
        has_suffix = any(map(number_suffix, TOKEN.findall(text)))
        assert (faults or has_suffix) and all(0 <= f.at[0] < f.at[1] <= len(text) for f in faults)


@settings(max_examples=300)
@given(TEXTS, st.booleans())
def test_any_text_gives_a_bundle_or_a_placed_diagnostic(text, minify):
    job = Job("a.frag", "/a.frag", "", Options(shake=True, minify=minify), text=text)
    (shader,) = compile_jobs([job], IncludeResolver(), None)
    assert all(each.file == "a.frag" and each.line for each in shader.diagnostics)


def test_damaged_programs_give_a_bundle_or_a_placed_diagnostic():
    rng = random.Random(0)
    sources = []
    for seed in range(150):
        tokens = TOKEN_OR_SPACE.findall(program(seed).flat)
        tokens[rng.randrange(len(tokens))] = rng.choice([*WORDS, "", "\n"])
        sources.append("".join(tokens))
    shaders = compile_all(sources, minify=True)
    assert [d for each in shaders for d in each.diagnostics if not d.line] == []
    assert 0 < sum(each.ok for each in shaders) < len(shaders)


@settings(max_examples=300)
@given(EXPRESSIONS)
def test_a_printed_expression_reads_back(expression):
    assert parse_expression(to_text(expression)) == expression


@pytest.mark.parametrize("seed", range(20))
def test_a_printed_program_reads_back(seed):
    items = preprocess(outline(program(seed).flat), ES_300, "frag").items
    nodes = parse("".join(item.declaration.text for item in items))
    assert parse(to_text(*nodes)) == nodes


@given(st.lists(st.sampled_from([w for w in WORDS if len(TOKEN.findall(w)) == 1 and w != "é"])))
def test_joined_tokens_read_back(tokens):
    assert TOKEN.findall(join_tokens(tokens)) == tokens


@pytest.mark.parametrize(("opening", "closing"), [("{", "}"), ("if (a) ", ""), ("a = ", "")])
def test_nesting_has_a_limit(opening, closing):
    def nested(depth):
        return "void f() {" + opening * depth + "a;" + closing * depth + "}"

    text = nested(MAX_NESTING - 10)
    assert to_text(*parse(text)) == join_tokens(TOKEN.findall(text))
    with pytest.raises(NestingError):
        parse(nested(20_000))
