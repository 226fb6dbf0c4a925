"""Compares the size of minified bundles with that of spglsl's and vite-plugin-glsl's output.

Run `python benchmarks/size.py` after `./setup.sh --tests`. Every tool is given the plain bundle.
An output counts only if it draws that bundle's picture in Mesa and compiles in Chromium.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

import moderngl

from support.browser import Browser
from support.compiling import MODES, compile_all
from support.corpora import gl_transitions, lygia_entries
from support.pictures import difference, draw

TITLES = {"shake": "`--shake`", "minify": "`--minify`", "frozen": "`--minify --freeze`"}


def pictures(text, uniforms):
    """None if Mesa refuses the shader."""
    moments = (0.3, 0.7) if "progress" in text else (0,)
    try:
        return [draw(text, progress=each, ratio=1.0, **uniforms) for each in moments]
    except moderngl.Error:
        return None


def is_right(text, expected, uniforms):
    drawn = pictures(text, uniforms)
    return drawn and all(difference(*pair) <= 1 for pair in zip(drawn, expected, strict=True))


def peers(texts):
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "shaders.json")
        exchange.write_text(json.dumps(texts), "utf-8")
        command = ["node", Path(__file__).with_name("size_peers.mjs"), exchange]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(exchange.read_text("utf-8"))


def totals(texts):
    data = [text.encode() for text in texts]
    alone = sum(len(gzip.compress(each, 9)) for each in data)
    return sum(map(len, data)), alone, len(gzip.compress(b"".join(data), 9))


def report(title, cases, browser):
    shaders = compile_all([source for source, _ in cases.values()])
    built = {name: each.bundle.text for name, each in zip(cases, shaders, strict=True) if each.ok}
    drawn = {name: pictures(text, cases[name][1]) for name, text in built.items()}
    names = [name for name in built if drawn[name]]
    plain, expected = [built[name] for name in names], [drawn[name] for name in names]
    outputs = {"plain bundle": plain, **peers(plain)}
    for mode, options in MODES.items():
        shaders = compile_all(plain, **options)
        outputs[f"glslpack {TITLES[mode]}"] = [each.ok and each.bundle.text for each in shaders]
    right = {}
    for tool, texts in outputs.items():
        logs = browser.compile_errors([text or "" for text in texts])
        right[tool] = {
            name: text
            for name, text, log, wanted in zip(names, texts, logs, expected, strict=True)
            if text and not log and is_right(text, wanted, cases[name][1])
        }
        for name in names if tool.startswith("glslpack") else ():
            if name not in right[tool]:
                print(f"{tool} is wrong on {name}", file=sys.stderr)
    columns = (f"{measure} | To spglsl" for measure in ("Bytes", "Gzip", "Gzip as one"))
    print(f"\n| {title} | Right, of {len(names)} | {' | '.join(columns)} |")
    print("|---|" + "--:|" * 7)
    for tool, texts in right.items():
        shared = sorted(texts.keys() & right["spglsl"].keys())
        own, peer = (totals(each[name] for name in shared) for each in (texts, right["spglsl"]))
        cells = (f"{size:,} | {size / other:.3f}" for size, other in zip(own, peer, strict=True))
        print(f"| {tool} | {len(texts)} | {' | '.join(cells)} |")
    ours = right[f"glslpack {TITLES['frozen']}"]
    larger = [n for n, text in right["spglsl"].items() if n in ours and len(ours[n]) > len(text)]
    print(f"\nLarger than spglsl's with --minify --freeze: {', '.join(larger) or 'none'}")


def main():
    with Browser() as browser:
        report("gl-transitions", gl_transitions(), browser)
        report("LYGIA", {name: (text, {}) for name, text in lygia_entries().items()}, browser)


if __name__ == "__main__":
    main()
