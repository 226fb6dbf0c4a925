"""Processing's shaders, and the suffixes that other languages use too."""

from support.pictures import rendered

LOOP = """uniform sampler2D texture;
uniform int steps;
void main() {
    for (int n = 0; n < steps; n++) gl_FragColor += texture(texture, vec2(n)) / 2;
}
"""
COMPUTE = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() { %s }\n"


def test_a_sketch_shows_that_its_shaders_are_for_processing(project):
    project.write({"Blur/data/blur.glsl": LOOP})
    project.run("check", ".", status=1)
    project.write({"Blur/Main.pde": ""})
    assert "Main.pde is in its project" in project.run("check", ".").stderr


def test_a_shader_with_a_version_is_not_respelt(project):
    project.write({"a.glsl": f"#version 150\n#define PROCESSING_TEXTURE_SHADER\n{LOOP}"})
    assert project.diagnostics("check", ".")[0]["line"] == 6


def test_minifying_keeps_the_kind_of_shader_and_it_is_drawn(project):
    source = """#define PROCESSING_TEXTURE_SHADER
varying vec4 vertColor, vertTexCoord;
void main() { gl_FragColor = vertColor * vec4(vertTexCoord.st, 0, 1); }
"""
    assert "#define PROCESSING_TEXTURE_SHADER\n" in project.bundle(
        {"main.frag": source}, "--minify"
    )
    assert rendered(project, source)[0, 7].tolist() == [239, 239, 0]


def test_compute_and_fx_are_found_and_other_languages_are_not(project):
    project.write(
        {
            "slime.compute": COMPUTE % "lost = 1;",
            "glow.fx": "#version 330\nvoid main() { lost = 1; }\n",
            "unity.compute": "[numthreads(8,8,1)]\nvoid main(uint3 id : SV_DispatchThreadID) {}\n",
            "xna.fx": "void main(in float2 uv : TEXCOORD0, out float4 c : COLOR) { c = 1; }\n",
            "module.fs": "export default `void main() {}`;\n",
            "reshade.fx": "technique Glow { pass { PixelShader = Shade; } }\n",
        }
    )
    said = project.run("check", ".", status=1).stderr
    names = ("slime", "glow", "unity", "xna", "reshade", "module")
    assert [name for name in names if name in said] == ["slime", "glow"]


def test_the_sampler_keeps_its_name(project):
    source = "#define PROCESSING_TEXTURE_SHADER\nuniform sampler2D texture;\n"
    project.write(
        {"a.glsl": source + "void main() { gl_FragColor = texture2D(texture, vec2(0)); }"}
    )
    project.run("render", "a.glsl", "-o", "card.png")
    project.run("render", "a.glsl", "--texture", "texture=card.png")
