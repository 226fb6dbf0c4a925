import pytest

from support.editor import Editor
from support.project import fragment

_NOISE = """\
// Smooth noise.
float noise(vec2 p) { return fract(p.x * 0.3 + p.y); }
float noise(float x) { return noise(vec2(x)); }
"""
_FBM = """\
const int OCTAVES = 4; // Layers
float fbm(vec2 p, float gain) {
    float sum = 0.0;
    for (int i = 0; i < OCTAVES; i++) {
        sum += gain * noise(p);
    }
    return sum;
}
"""


@pytest.fixture
def editor(project):
    """An editor on a project in which fbm.glsl needs noise.glsl, and does not include it."""
    includes = '#include "fbm.glsl"\n#include "noise.glsl"'
    project.write(
        {
            "noise.glsl": _NOISE,
            "fbm.glsl": _FBM,
            "a.frag": fragment(includes, "fbm(gl_FragCoord.xy, 0.5)"),
            "b.frag": fragment(includes, "fbm(vec2(noise(1.0)), 0.7)"),
        }
    )
    return Editor(project.root)
