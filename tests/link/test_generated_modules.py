"""Generated modules, judged by the real glslify's pictures and by evaluating them in Python.

For a long run, set GLSLPACK_MODULE_SEEDS to the number of programs.
"""

import itertools
import json
import os
import subprocess

import numpy as np

from glslpack.options import Job, Options
from glslpack.pipeline import compile_jobs
from glslpack.source.resolver import IncludeResolver
from support.compiling import text_of
from support.modules import SWITCHES, UNIFORMS, generate
from support.needs import NODE_MODULES, need_package, need_program
from support.pictures import difference, draw, inject

SEEDS = range(int(os.environ.get("GLSLPACK_MODULE_SEEDS", "12")))
GLSLIFY = """
    const { file } = require("glslify");
    const paths = JSON.parse(require("fs").readFileSync(0, "utf8"));
    console.log(JSON.stringify(paths.map((path) => file(path))));"""


def built(project, *, for_glslify):
    """Each seed's program, and the shader that glslpack makes of it."""
    programs = [generate(seed, for_glslify=for_glslify) for seed in SEEDS]
    jobs = []
    for seed, program in zip(SEEDS, programs, strict=True):
        project.write({f"{seed}/{name}": text for name, text in program.files.items()})
        name = f"{seed}/main.frag"
        jobs.append(Job(name, str(project.root / name), "", Options()))
    resolver = IncludeResolver(str(project.root))
    return programs, compile_jobs(jobs, resolver, need_program("glslangValidator"))


def picture(text, switches=()):
    return draw(inject(text, **dict.fromkeys(switches, 1)), (4, 1), **UNIFORMS)[0, :, 0]


def test_modules_draw_as_with_the_real_glslify(project):
    need_package("glslify")
    _, shaders = built(project, for_glslify=True)
    real = subprocess.run(
        [need_program("node"), "--input-type=commonjs", "-e", GLSLIFY],
        input=json.dumps([shader.job.path for shader in shaders]),
        cwd=NODE_MODULES.parent,
        capture_output=True,
        text=True,
        check=True,
    )
    for shader, wanted in zip(shaders, json.loads(real.stdout), strict=True):
        assert difference(picture(wanted), picture(text_of(shader))) == 0, shader.job.name


def test_modules_draw_what_they_say_in_every_branch_or_are_refused(project):
    worlds = [c for size in range(3) for c in itertools.combinations(SWITCHES, size)]
    refused = 0
    for program, shader in zip(*built(project, for_glslify=False), strict=True):
        if shader.diagnostics and all("another name" in (d.help or "") for d in shader.diagnostics):
            refused += 1
            continue
        for switches in worlds:
            wanted = np.array([program.value((x + 0.5) / 4, switches) * 255 for x in range(4)])
            assert difference(wanted, picture(text_of(shader), switches)) == 0, shader.job.name
    print(f"{refused} of {len(SEEDS)} were refused")
    assert refused <= len(SEEDS) // 4
