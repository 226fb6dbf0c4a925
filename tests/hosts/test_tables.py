"""A host is data: the built-in files and a user's table share one schema."""

import ast
import re
import tomllib
import typing

import pytest

from glslpack.diagnostics import Code
from glslpack.hosts import (
    COMMON_FILE,
    HOSTS,
    Feed,
    entry_points,
    entry_signatures,
    entry_stages,
    load_host,
    stage_macros,
    user_hosts,
)
from glslpack.hosts.schema import Evidence
from glslpack.hosts.tables import all_evidence, host_from_table
from glslpack.link.hosting import as_host_compiles, fit_to_host, host_names
from glslpack.link.includes import HostRules
from glslpack.link.linker import link
from glslpack.schema import SettingError
from glslpack.source.files import source_from_text
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import DRAWING_STAGES
from support.compiling import MODES, compile_all, optimized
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
    feeds = [*host.feeds.values(), *host.typed_feeds.values()]
    parts = [part for each in feeds for part in ([each] if isinstance(each, str) else each)]
    assert {each for each in parts if isinstance(each, str)} <= set(typing.get_args(Feed))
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
    linked = link(source, "frag", IncludeResolver(str(tmp_path)), (), HostRules(host.resolves))
    bundle = fit_to_host(linked.bundle, host)
    assert (bundle.text, linked.diagnostics) == (code, [])
    assert grey(as_host_compiles(bundle, host).text) == 0.4
    assert {"light", "shade", "ENGINE"} <= host_names(bundle, host)


def test_no_code_outside_hosts_names_a_host():
    """Comments and docstrings may give one as an example."""
    pattern = re.compile(
        r"three\.js|^three$|_three|three_|shadertoy|\b(p5|mpv|iris|love|babylon)\b", re.IGNORECASE
    )
    found = []
    for path in (REPOSITORY / "glslpack").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes if path.parent.name != "hosts" else ():
            words = (getattr(node, field, None) for field in ("value", "id", "name", "module"))
            if id(node) not in docstrings:
                found += [(path.name, w) for w in words if isinstance(w, str) and pattern.search(w)]
    assert found == []


def test_the_conventions_are_those_of_the_data_files():
    hosts = {(name, stage): load_host(name, stage) for name in HOSTS for stage in DRAWING_STAGES}
    names = {entry: entry.partition("(")[0].split()[-1] for entry in entry_points()}
    assert {name for host in hosts.values() for name in host.entry_points} == {*names.values()}
    for entry, stage in (entry_stages() | entry_signatures()).items():
        function = names[entry]
        assert any(function in hosts[name, stage].entry_points for name in HOSTS)
    macros = {host.stage_macro: stage for (_, stage), host in hosts.items() if host.stage_macro}
    assert macros == stage_macros()
    assert {host.common_file for host in hosts.values()} == {"", COMMON_FILE}


@pytest.mark.parametrize("name", HOSTS)
def test_a_data_file_would_pass_as_a_table_of_the_user(name):
    table = tomllib.loads((REPOSITORY / "glslpack" / "hosts" / f"{name}.toml").read_text("utf-8"))
    table.pop("adapter", None)
    assert load_host("mine", "frag", user_hosts({"mine": table})).title == load_host(name).title


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"prefx": ""}, "hosts.mine has an unknown key 'prefx'; did you mean prefix?"),
        ({"adapter": "three"}, "hosts.mine has an unknown key 'adapter'"),
        ({"prefix": 3}, "hosts.mine.prefix must be a string"),
        ({"macros": {"N": 3}}, "hosts.mine.macros.N must be a string"),
        ({"entry_points": "shade"}, "hosts.mine.entry_points must be a list"),
        ({"version": "three"}, "hosts.mine.version must be a GLSL version"),
        ({"feeds": {"clock": "tme"}}, "did you mean time?"),
        ({"stages": {"fragment": {}}}, "a key of hosts.mine.stages cannot be 'fragment'"),
        ({"stages": {"frag": {"extends": "p5"}}}, "hosts.mine.stages.frag has an unknown key"),
        ({"extends": "thre"}, "hosts.mine.extends cannot be 'thre'; did you mean three?"),
        ({"extends": "mine"}, "hosts.mine extends itself"),
        ({"evidence": [{"pattern": "("}]}, "evidence[0].pattern must be a regular expression"),
        ({"text_rules": {"a": {"pattern": "x"}}}, "text_rules.a needs the key 'message'"),
        ({"translations": {"(": ""}}, "must be a regular expression"),
        (3, "hosts.mine must be a table"),
    ],
)
def test_a_wrong_table_is_refused_with_its_key(table, message):
    with pytest.raises(SettingError) as refusal:
        user_hosts({"mine": table})
    assert message in f"{refusal.value}; {refusal.value.help}"


def test_a_host_of_the_user_is_recognised_by_its_own_evidence():
    hosts = user_hosts(
        {"engine": ENGINE, "sky": {"extends": "engine", "evidence": [{"functions": ["shade"]}]}}
    )
    source = "#include <engine/light.glsl>\nfloat shade() { return light(); }\n"
    [shader] = compile_all([source], hosts=hosts)
    assert (shader.host.name, shader.diagnostics, shader.bundle.text) == ("sky", (), source)


@pytest.mark.parametrize("mode", [{}, *MODES.values()])
def test_what_a_project_injects_is_seen_but_not_written_and_stays_open(mode):
    source = """precision highp float;
        void main() {
        #if LEVEL > 1
            gl_FragColor = vec4(scaled(gain));
        #else
            gl_FragColor = vec4(0.2);
        #endif
        }"""
    defines = (("LEVEL", "2"), ("scaled(x)", "x * 2.0"))
    text = optimized(source, declare="const highp float gain = 0.1;", defines=defines, **mode)
    above = "#version 100\n#define scaled(x) x * 4.0\nconst highp float gain = 0.2;\n"
    assert [grey(f"{above}#define LEVEL {level}\n{text}") for level in (1, 2)] == [0.2, 0.8]


def test_all_the_evidence_in_the_files_is_found():
    files = (REPOSITORY / "glslpack" / "hosts").glob("*.toml")
    written = [
        (file.stem, Evidence(**keys))
        for file in files
        for keys in tomllib.loads(file.read_text("utf-8")).get("evidence", ())
    ]
    assert sorted(map(repr, all_evidence(()))) == sorted(map(repr, written))
