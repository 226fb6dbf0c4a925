"""Compares glslpack's verdicts with Chromium's, on LYGIA, gl-transitions and the rule cases.

Run `python benchmarks/browser_agreement.py` after `./setup.sh --tests`. Arguments, such as
LYGIA, choose among the sets.
"""

import json
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.browser import Browser
from support.needs import NODE_MODULES
from support.rule_cases import (
    SETTINGS,
    VALIDATORS,
    compile_sources,
    read_cases,
    read_differences,
    shader,
)

HEADS = {
    100: "precision highp float;\n",
    300: "#version 300 es\nprecision highp float;\nout vec4 fragColor;\n",
}
OUTPUTS = {100: "gl_FragColor", 300: "fragColor"}


def lygia(setting):
    version = setting.version
    for path in sorted((NODE_MODULES / "lygia").rglob("*.glsl")):
        name = path.relative_to(NODE_MODULES).as_posix()
        main = f"void main() {{ {OUTPUTS[version]} = vec4(1.0); }}\n"
        yield name, f'{HEADS[version]}#include "{name}"\n{main}'


def gl_transitions(setting):
    version = setting.version
    lookup, varying = ("texture2D", "varying") if version == 100 else ("texture", "in")
    above = (
        f"{HEADS[version]}{varying} vec2 _uv;\n"
        "uniform float progress, ratio;\nuniform sampler2D from, to;\n"
        f"vec4 getFromColor(vec2 uv) {{ return {lookup}(from, uv); }}\n"
        f"vec4 getToColor(vec2 uv) {{ return {lookup}(to, uv); }}\n"
    )
    below = f"\nvoid main() {{ {OUTPUTS[version]} = transition(_uv); }}\n"
    listing = NODE_MODULES / "gl-transitions" / "gl-transitions.json"
    for each in json.loads(listing.read_text("utf-8")):
        yield each["name"], above + each["glsl"] + below


def rule_cases(setting):
    for case in [*read_cases(), *read_differences()]:
        yield case, shader(case, setting.version, setting.stage)


def compare(browser, cases, setting):
    """How many shaders there are and Chromium accepts, then each validator's wrong and missed."""
    names, sources = zip(*cases, strict=True)
    linked = zip(compile_sources(sources, setting, None), sources, strict=True)
    texts = [each.bundle.text if each.ok else source for each, source in linked]
    logs = browser.compile_errors(texts, setting.stage, setting.api)
    cells = [f"{len(logs):,}", f"{logs.count(None):,}"]
    for validator in VALIDATORS:
        rows = list(zip(names, compile_sources(sources, setting, validator), logs, strict=True))
        wrong = [name for name, each, log in rows if not each.ok and not log]
        missed = [name for name, each, log in rows if each.ok and log]
        for name in wrong + missed:
            print(f"{setting} differs with {validator}: {name}", file=sys.stderr)
        cells.append(f"{len(wrong)}, {len(missed)}")
    return cells


def main(*wanted):
    os.chdir(NODE_MODULES.parent)
    print("| Shaders | Target | ES | Count | Chromium accepts | With glslang | Built-in checker |")
    print("|---|---|---|--:|--:|--:|--:|")
    sets = {"LYGIA": lygia, "gl-transitions": gl_transitions, "Rule cases": rule_cases}
    with Browser() as browser:
        for title in wanted or sets:
            for setting in (each for each in SETTINGS if each.stage == "frag"):
                counts = " | ".join(compare(browser, sets[title](setting), setting))
                print(f"| {title} | {setting.target} | {setting.version / 100:.2f} | {counts} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
