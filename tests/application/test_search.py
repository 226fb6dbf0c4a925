"""Which of a project's files are read, and the limits on that."""

# Each case of a table stays on one line.
# ruff: noqa: E501

import os
import subprocess
import sys

import pytest

from glslpack.application.evaluator import MAX_STEPS
from glslpack.application.search import MAX_CODE_BYTES
from glslpack.config.loading import load_settings
from glslpack.project.session import Session
from support.strings import FRAGMENT, checked, given_to_webgl, programs

WRONG = f"export const a = `{FRAGMENT.replace('0.0', 'typo')}`;\n"
SOUND = f"export const a = `{FRAGMENT}`;\n"


def faulty(project, *arguments):
    return sorted(error.partition(":")[0] for error in checked(project, *arguments)["errors"])


def test_ignored_vendored_built_and_minified_code_is_left_out(project):
    left_out = "tmp/a.js src/a.gen.js src/old/a.js node_modules/b/a.js vendor/a.js dist/a.js .next/a.js a.min.js"
    project.write(dict.fromkeys([*left_out.split(), "src/a.js", "src/own.gen.js"], WRONG))
    project.write(
        {
            ".gitignore": "\ufefftmp/\r\n*.gen.js\r\nbroken\\\r\n",
            "src/.gitignore": "!own.gen.js\n/old",
            "lib/compiled.js": WRONG + "//# sourceMappingURL=compiled.js.map",
            "lib/packed.js": WRONG + "var a=1;" * 200,
        }
    )
    assert faulty(project) == ["src/a.js", "src/own.gen.js"]
    assert faulty(project, "tmp", "vendor/a.js") == ["tmp/a.js", "vendor/a.js"]
    assert faulty(project, "src/o*.js") == ["src/own.gen.js"]
    assert faulty(project, ".", "--exclude", "src/a.js") == ["src/own.gen.js"]


def test_only_files_that_may_matter_are_parsed(project):
    others = {"n.js": "export default 1;", "user.js": "import './a';", "other.js": "import './n';"}
    project.write({"a.js": f"import n from './n'; const m = n; {SOUND}", **others})
    session = Session(load_settings(str(project.root), (".",), {}))
    assert session.build(checking=True).ok
    read = {os.path.basename(path) for path, stamp in session.files.stamps.items() if stamp}
    assert read == {"a.js", "n.js", "user.js"}


def test_a_project_without_strings_loads_no_parser(project):
    project.write({"a.frag": FRAGMENT, "main.js": "vec3.add(a);"})
    command = [sys.executable, "-X", "importtime", "-m", "glslpack", "check", "."]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "tree_sitter" not in done.stderr
    assert "application.evaluator" not in done.stderr


def test_a_string_is_named_after_its_file(project):
    project.write({"a.js": WRONG + SOUND.replace(" a ", " sound ")})
    assert (faulty(project, "a.js#a"), faulty(project, "a.js#sound")) == (["a.js"], [])
    assert "did you mean a.js#sound?" in project.run("check", "a.js#sond", status=2).stderr


def test_a_named_file_without_glsl_is_no_error(project):
    project.write({"a.js": "export const one = 1;"})
    assert "a.js: no GLSL was found" in project.run("check", "a.js").stderr
    assert "no GLSL was found" in project.run("build", "a.js", status=2).stderr


@pytest.mark.parametrize(("name", "language"), [("a.c", "C"), ("a.cpp", "C++"), ("a.rs", "Rust")])
def test_other_languages_say_that_they_are_not_read(project, name, language):
    project.write({name: f'const char *a = "{FRAGMENT}";'})
    assert f"is {language}, whose strings" in project.run("check", name, status=2).stderr


def test_a_file_in_an_old_encoding_is_read(project):
    project.write({"a.js": b"const name = 'caf\xe9';\n" + WRONG.encode()})
    assert checked(project)["errors"] == ["a.js:4 undeclared"]


DOUBLING = "".join(f"function f{n}(s) {{ {f'f{n + 1}(s); ' * 6}}}\n" for n in range(11))


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (WRONG + "//" + " " * MAX_CODE_BYTES, "512 KiB"),
        (f"{WRONG}{DOUBLING}f0(a);", f"{MAX_STEPS:,} steps"),
        (WRONG + "x = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
    ],
    ids=["size", "steps", "depth"],
)
def test_a_file_past_a_limit_is_skipped(project, code, reason):
    project.write({"a.js": code, "b.js": WRONG})
    report = checked(project)
    assert report["errors"] == ["b.js:3 undeclared"]
    assert [gap["file"] for gap in report["skipped"] if reason in gap["reason"]] == ["a.js"]


@pytest.mark.parametrize(
    "code",
    [
        "let s = `float a;\n`;" + "s += s;" * 60,
        "let s = '';" + "".join(f"if (on{n}) s += `float a{n};`;\n" for n in range(400)),
        "let s = '';" + "".join(f"s = on{n} ? s + 'a' : s + 'b';" for n in range(60)),
        "let a = ['a'];" + "a = a.concat(a);" * 60 + "const s = a.join('');",
        "let a = ['a'];" + "a = [a, a, a, a];" * 60 + "const s = `${a}`;",
        "const f = (n) => f(n) + f(n); const s = f(1);",
        "let s = ''; while (true) s += 'a';",
        "const s = `${9 ** 9 ** 9 ** 9}${1 << 1e9}${1 / 0}`;",
    ],
    ids=["doubled", "choices", "tree", "concat", "nested", "recursion", "endless", "numbers"],
)
def test_runaway_code_ends(project, code):
    project.write({"a.js": code + given_to_webgl(f"`{FRAGMENT}\n// ${{s}}`")})
    assert checked(project)["errors"] == []


def test_a_long_sum_is_read(project):
    lines = " +\n".join(f"'const float a{n} = 1.0;\\n'" for n in range(3000))
    project.write({"a.js": f"const s = 'precision highp float;' + {lines} + `{WRONG[40:]}"})
    assert checked(project)["errors"] == ["a.js:3002 undeclared"]


def test_a_module_stands_for_the_shaders_that_take_a_constant_from_it(project):
    code = "import { n } from './n.js';" + SOUND.replace("0.0", "${n}")
    project.write({"a.js": code, "n.js": "export const n = 'typo';"})
    assert checked(project, "n.js")["errors"] == ["n.js:1 undeclared"]


def test_a_build_of_files_accepts_the_config_for_strings(project):
    config = '[files."a.js#a"]\nhost = "raw"\n[overrides."a.js"]\nLEVEL = 2'
    code = SOUND.replace("varying", "const int LEVEL = 1; varying")
    project.write({"glslpack.toml": config, "a.js": code, "b.frag": FRAGMENT})
    project.run("build")
    assert list(project.files()) == ["b.frag"]


def test_a_costly_engine_comes_to_count_as_a_library(project):
    engine = f"export function regl(options) {{ {'work(options);' * 9000} }}"
    caller = f"import {{ regl }} from './engine.js'; regl({{ frag: `{FRAGMENT}` }});"
    project.write({"engine.js": engine, **{f"m{n:02}.js": caller for n in range(20)}})
    first, *_, last = programs(project)
    assert (first, last) == ("?: frag m00.js#frag", "raw: frag m19.js#frag")


def test_the_limit_counts_bytes(project):
    project.write({"a.js": f"export const a = `{FRAGMENT}`; // {'é' * 300_000}"})
    assert "larger than the limit" in checked(project, "a.js")["skipped"][0]["reason"]
