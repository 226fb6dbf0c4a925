"""Compares glslpack's verdicts with Chromium's on real shaders with one small edit each.

Run `python benchmarks/small_edits.py --count 50000 --seed 1` after `./setup.sh --tests`.
"""

import argparse
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.browser import Browser
from support.edits import disagreements, make_edit, real_shaders, sound_shaders
from support.rule_cases import SETTINGS, VALIDATORS

# Edits of one shader share its other declarations, which are then parsed once.
EDITS_PER_SHADER = 25
SHADERS_PER_BATCH = 8


def batches(sound, count, choose):
    for start in range(0, count, size := EDITS_PER_SHADER * SHADERS_PER_BATCH):
        texts = choose.choices(sound, k=SHADERS_PER_BATCH)
        edits = [make_edit(text, choose) for text in texts for _ in range(EDITS_PER_SHADER)]
        yield edits[: min(size, count - start)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--validator", choices=VALIDATORS, default=VALIDATORS[-1])
    parser.add_argument("--save", type=Path, help="a folder for the shaders that differ")
    asked = parser.parse_args()
    settings, choose = SETTINGS[:4], random.Random(asked.seed)
    count = asked.count // len(settings)
    shaders = real_shaders(max(count // EDITS_PER_SHADER, 12), asked.seed)
    print("| ES | Stage | Edits | Chromium accepts | Wrong errors | Missed errors |")
    print("|---|---|--:|--:|--:|--:|")
    with Browser() as browser:
        for setting in settings:
            differing, accepted = [], 0
            for edits in batches(sound_shaders(browser, shaders, setting), count, choose):
                found, passed = disagreements(browser, edits, setting, asked.validator)
                accepted += passed
                for each in found:
                    name = f"{setting.version}-{len(differing)}.{setting.stage}"
                    differing.append(each)
                    print(f"{name} {each}", file=sys.stderr)
                    if asked.save:
                        asked.save.mkdir(exist_ok=True)
                        (asked.save / name).write_text(each.edit.text, "utf-8")
            missed = sum(each.glslpack == "accepts" for each in differing)
            counts = " | ".join(
                f"{n:,}" for n in (count, accepted, len(differing) - missed, missed)
            )
            print(f"| {setting.version / 100:.2f} | {setting.stage} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
