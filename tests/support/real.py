"""Small projects of real shaders, whose files a test may edit."""

import random
import re
import shutil

from support.corpora import gl_transitions, lygia_entries
from support.needs import REPOSITORY, need_package

_LYGIA_MODULES = ("sdf/starSDF", "generative/voronoi", "color/space/rgb2oklab")


def real_project(project, name):
    """Writes one of "shaders", "transitions" and "lygia", and returns the names of its entries."""
    if name == "shaders":
        for file in ("clouds.frag", "fbm.glsl", "noise.glsl"):
            shutil.copy(REPOSITORY / "shaders" / file, project.root)
        return ["clouds.frag"]
    if name == "transitions":
        sources = [text for text, _ in gl_transitions().values() if "const float" in text]
        sources = random.Random(1).sample(sources, 4)
    else:
        entries = lygia_entries()
        sources = [entries[f"lygia/{module}.glsl"] for module in _LYGIA_MODULES]
        for module in _LYGIA_MODULES:
            _copy_with_chunks(need_package("lygia") / f"{module}.glsl", project)
    project.write(files := {f"{number}.frag": text for number, text in enumerate(sources)})
    return list(files)


def _copy_with_chunks(path, project):
    name = path.resolve().relative_to(need_package("lygia").resolve().parent)
    if not (project.root / name).exists():
        project.write({name: (text := path.read_text("utf-8"))})
        for target in re.findall(r'^\s*#include "(.*)"', text, re.MULTILINE):
            _copy_with_chunks(path.parent / target, project)
