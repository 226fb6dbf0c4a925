"""Reads the one-line shaders in tests/validate/cases.

A line is `[[PREAMBLE @] GLOBALS @] BODY OF MAIN`, with ¶ for a line break. Each is tried in
every setting. TEX and VARYING stand for the setting's own words.

A case that is refused anywhere ends with ` ⇒ CODE`, the code of its first error. Others may follow
for some settings, as in `100:wrong-version` or `300-vert:qualifier`. The last that fits counts.
"""

import os
from pathlib import Path
from typing import NamedTuple

from glslpack.config.settings import Settings
from glslpack.options import Job, Options
from glslpack.pipeline import compile_jobs
from glslpack.validate.glslang import find_validator
from support.needs import need_program

CASES = Path(__file__).resolve().parents[1] / "validate" / "cases"
VALIDATORS = ("glslang", "builtin")


class Setting(NamedTuple):
    target: str
    version: int
    stage: str

    def __str__(self):
        return f"{self.target}-{self.version}-{self.stage}"

    @property
    def api(self):
        return "webgl2" if self.target == "webgl2" else "webgl"


SETTINGS = [
    Setting(target, version, stage)
    for target, version in (("webgl2", 300), ("webgl2", 100), ("webgl1", 100))
    for stage in ("frag", "vert")
]


def read_cases():
    """Each case, with the codes that it states."""
    lines = (
        line
        for file in sorted(CASES.glob("*.txt"))
        for line in file.read_text("utf-8").splitlines()
    )
    return {case: codes.split() for case, _, codes in (line.partition(" ⇒ ") for line in lines)}


def stated_code(codes, setting):
    """The one of a case's codes that is for this setting."""
    pairs = (code.rpartition(":") for code in codes)
    fitting = [code for where, _, code in pairs if where in str(setting)]
    return fitting[-1] if fitting else None


def read_differences():
    """The cases on which glslpack and Chromium are known to disagree. A comment says why."""
    return (CASES.parent / "differences.txt").read_text("utf-8").splitlines()


def shader(case, version=300, stage="frag"):
    preamble, top, body = ["", "", *case.replace("¶", "\n").split("@")][-3:]
    text = (
        "#version 300 es\n" * (version == 300)
        + f"{preamble}precision highp float; uniform float u; uniform int n;\n"
        + f"{top}\nvoid main() {{ float x = u;\n{body}\n}}\n"
    )
    varying = "varying" if version == 100 else "in" if stage == "frag" else "out"
    lookup = "texture2D" if version == 100 else "texture"
    return text.replace("VARYING", varying).replace("TEX", lookup)


def read_pairs():
    return (CASES.parent / "pairs.txt").read_text("utf-8").splitlines()


def pair(case, version=300):
    """The shaders of `VERTEX CASE || FRAGMENT CASE`, where a lone part is GLOBALS."""
    vertex, fragment = (
        half if "@" in half else half + "@" for half in map(str.strip, case.split("||"))
    )
    output = "gl_FragColor" if version == 100 else "color"
    sources = (
        shader(vertex + " gl_Position = vec4(x);", version, "vert"),
        shader(f"{fragment} {output} = vec4(x);", version, "frag").replace(
            "uniform int n;", "out vec4 color;" * (version == 300 and "out vec4" not in fragment)
        ),
    )
    return [source.replace("uniform int n;", "") for source in sources]


def find_glslang():
    need_program("glslangValidator")
    return find_validator(os.environ.get("GLSLPACK_VALIDATOR"))


def compile_texts(named_texts, target=None, validator="glslang", folder="."):
    """Run the pipeline on (file name, source) pairs that exist only in memory.

    The validator is one of VALIDATORS, or None.
    """
    options = Options(target=target)
    jobs = [
        Job(name, os.path.abspath(os.path.join(folder, name)), name, options, text=text)
        for name, text in named_texts
    ]
    if validator == "glslang":
        validator = find_glslang()
    return compile_jobs(jobs, Settings(paths=()).new_resolver(), validator)


def compile_sources(sources, setting, validator="glslang"):
    named = ((f"case{index}.{setting.stage}", text) for index, text in enumerate(sources))
    return compile_texts(named, setting.target, validator)
