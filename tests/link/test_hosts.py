"""A host is data: the built-in files and a user's table share one schema."""

import ast
import re
import typing

import pytest

from glslpack.diagnostics import Code
from glslpack.hosts import HOSTS, Feed, host_from_table, load_host
from glslpack.link.hosting import as_host_compiles, fit_to_host, host_names
from glslpack.link.linker import link
from glslpack.source.files import source_from_text
from glslpack.source.resolver import IncludeResolver
from support.compiling import compile_all
from support.needs import REPOSITORY
from support.pictures import grey

ENGINE = {
    "extends": "p5",
    "title": "Engine material",
    "version": "300 es",
    "macros": {"ENGINE": "2"},
    "feeds": {"clock": "time"},
    "includes": {"engine/light.glsl": "float light() { return 0.1 * float(ENGINE); }"},
    "stages": {
        "frag": {
            "macros": {"FRAGMENT": "1"},
            "prefix": "precision highp float;\nout vec4 color;\n",
            "suffix": "void main() { color = vec4(vec3(shade()), 1.0); }\n",
            "entry_points": ["shade"],
        }
    },
}


@pytest.mark.parametrize("name", HOSTS)
def test_a_data_file_names_only_known_feeds_and_codes(name):
    host = load_host(name)
    assert {*host.feeds.values(), *host.typed_feeds.values()} <= set(typing.get_args(Feed))
    assert {*host.help, *host.notes} <= {*Code, "unknown-include"}
    assert host.entry_points[0] in host.empty_shader


@pytest.mark.parametrize(
    ("code", "stage", "expected"),
    [
        ("void mainImage() { vTexCoord; }", "frag", "shadertoy"),
        ("void mainImage() {} void main() {}", "frag", "raw"),
        ("void main() { vTexCoord; }", "frag", "p5"),
        ("void main() { vTexCoord; }", "vert", "raw"),
        ("void main() { tex0; texelSize; uv; }", "frag", "p5"),
        ("void main() { canvasSize; vUv; }", "frag", "raw"),
    ],
)
def test_a_host_is_recognised_by_its_evidence(code, stage, expected):
    assert compile_all([code], stage)[0].host.name == expected


def test_a_table_lies_over_its_base_and_under_its_stage():
    fragment, vertex = (host_from_table("engine", ENGINE, stage) for stage in ("frag", "vert"))
    assert fragment.macros == {"ENGINE": "2", "FRAGMENT": "1"}
    assert (vertex.macros, vertex.entry_points) == ({"ENGINE": "2"}, ("main",))
    assert fragment.premultiplies
    assert {"clock", "canvasSize", "u_time"} <= fragment.feeds.keys()


def test_what_a_table_adds_is_compiled_but_not_written(tmp_path):
    host = host_from_table("engine", ENGINE, "frag")
    code = "#include <engine/light.glsl>\nfloat shade() { return 2.0 * light(); }\n"
    source = source_from_text("a.frag", str(tmp_path / "a.frag"), "#version 300 es\n" + code)
    linked = link(source, "frag", IncludeResolver(str(tmp_path)), (), host.resolves)
    bundle = fit_to_host(linked.bundle, host)
    assert (bundle.text, linked.diagnostics) == (code, [])
    assert grey(as_host_compiles(bundle, host).text) == 0.4
    assert {"light", "shade", "ENGINE"} <= host_names(bundle, host)


def test_no_code_outside_hosts_names_a_host():
    """Comments and docstrings may give one as an example."""
    pattern = re.compile(r"three\.js|^three$|_three|three_|shadertoy|\bp5\b", re.IGNORECASE)
    found = []
    for path in (REPOSITORY / "glslpack").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes if path.parent.name != "hosts" else ():
            words = (getattr(node, field, None) for field in ("value", "id", "name", "module"))
            if id(node) not in docstrings:
                found += [(path.name, w) for w in words if isinstance(w, str) and pattern.search(w)]
    assert found == []
