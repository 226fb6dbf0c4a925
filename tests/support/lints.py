"""Lints small shaders, in which each place that should get a warning is marked «like this»."""

import os
import re

from glslpack.config.settings import Settings
from glslpack.options import Job, Options
from glslpack.pipeline import compile_jobs
from support.rule_cases import find_glslang

HEADS = {
    "gl": "#version 450\n",
    "webgl2": "#version 300 es\nprecision highp float; precision highp int;\n",
}


def fragment(case, target="gl"):
    """The shader of `[GLOBALS @] BODY OF MAIN`, with ¶ for a line break. It paints `x`."""
    top, _, body = case.replace("¶", "\n").rpartition("@")
    return (
        f"{HEADS[target]}uniform float u; uniform int n; uniform sampler2D image;\n"
        f"in vec2 uv; out vec4 color;\n{top}\n"
        f"void main() {{ float x = u + float(n) + texture(image, uv).r;\n{body}\n"
        "color = vec4(x); }\n"
    )


def linted(files, validator=None, **options):
    """The shaders of (name, text) pairs that exist only in memory, less their marks."""
    options = Options(lint=True, **options)
    jobs = [
        Job(name, os.path.abspath(name), name, options, text=re.sub("[«»]", "", text))
        for name, text in files
    ]
    return compile_jobs(jobs, Settings(paths=()).new_resolver(), validator or find_glslang())


def marked(shader):
    """The code and the text of each diagnostic."""
    return [
        (d.code, d.source_line[d.column - 1 :][: d.length] if d.column else d.message)
        for d in shader.diagnostics
    ]


def wrong_cases(cases, code, target="gl", **options):
    """The cases that do not get `code` at just their marked places, with what they get."""
    cases = [line.strip() for line in cases.strip().splitlines()]
    shaders = linted([(f"{i}.frag", fragment(c, target)) for i, c in enumerate(cases)], **options)
    found = dict(zip(cases, map(marked, shaders), strict=True))
    wanted = {case: [(code, text) for text in re.findall("«(.*?)»", case)] for case in cases}
    return {case: found[case] for case in cases if found[case] != wanted[case]}
