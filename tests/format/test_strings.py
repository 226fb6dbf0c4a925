"""`glslpack format --strings`, and shaders whose text the application edits."""

import pytest

BEFORE = "void main(){\n@gl_FragColor=vec4(1.,SPLICE,0.,1.);\n@}"
AFTER = "void main() {\n@    gl_FragColor = vec4(1., SPLICE, 0., 1.);\n@}"
# The code around a shader, its margin, and a splice.
FILES = {
    "a.js": ("let  x=1;\nconst frag = `\n  %s\n`;  \n", "  ", "${ (x+1).toFixed( 1 ) }"),
    "b.ts": ("const frag: string = /* glsl */ `\n%s`\n", "", "${{a:`0.`}.a}"),
    "a.html": ('<script type="x-shader/x-fragment">\n    %s\n  </script><p>a  b', "    ", "0."),
    "a.py": ('x=1\nfragment_shader = """\n    %s\n"""\n', "    ", "0."),
    "b.py": ('fragment_shader = """\\\n  precision highp float;\n  %s\n"""\n', "  ", "0."),
    "c.py": ("x=1.\nfragment_shader = f'''\n  %s\n'''  # caf\udce9\n", "  ", "{x+1:.1f}"),
}


def saved(name, shader):
    code, margin, splice = FILES[name]
    shader = shader.replace("{", "{{").replace("}", "}}") if "f'''" in code else shader
    text = code % shader.replace("@", margin).replace("SPLICE", splice)
    return text.replace("\n", "\r\n").encode(errors="surrogateescape")


@pytest.mark.parametrize("name", FILES)
def test_only_the_glsl_changes(project, name):
    project.write({name: saved(name, BEFORE), "a.glsl": ""})
    project.run("format")
    assert (project.root / name).read_bytes() == saved(name, BEFORE)
    project.run("format", "--strings")
    assert (project.root / name).read_bytes() == saved(name, AFTER)
    project.run("format", "--strings", "--check")


@pytest.mark.parametrize(
    "code",
    [
        'const frag = "void main(){gl_FragColor=vec4(1);}";',
        'const frag = "void main(){\\n\\\ngl_FragColor=vec4(1);\\n\\\n}";',
        "const frag = `\n// a\\nvoid main(){\ngl_FragColor=vec4(1);}`;",
        "// glslpack-ignore\nconst frag = `\nvoid main(){\ngl_FragColor=vec4(1);}`;",
        "const css = `\nbody{\nmargin:0;}`;",
    ],
)
def test_other_strings_stay(project, code):
    project.write({"a.js": code, "a.glsl": ""})
    project.run("format", ".", "--strings")
    assert project.read("a.js") == code


def test_a_string_that_the_code_searches_is_skipped(project):
    shader = "`\nvoid main(){\ngl_FragColor=vec4(1);\n}`"
    edited = f'const a = {shader};\nexport const red = a.replace("r=vec4(1)", "r=vec4(1,0,0,1)");\n'
    project.write({"a.js": f"{edited}export const b = {shader.replace('1', '0')};"})
    assert "Skipped a.js:1: the application edits" in project.run("format", "--strings").stderr
    assert project.read("a.js").startswith(edited)
    assert "    gl_FragColor = vec4(0);" in project.read("a.js")


@pytest.mark.parametrize(("sought", "status"), [("r=vec4(1)", 1), ("vec4(1)", 0)])
def test_a_file_is_left_alone_if_the_code_would_miss_its_text(project, sought, status):
    shader = "void main(){gl_FragColor=vec4(1);}\n"
    code = 'import { ShaderMaterial } from "three";\nimport text from "./a.frag";\n'
    code += f'new ShaderMaterial({{ fragmentShader: text.replace("{sought}", "{sought} * .5") }});'
    project.write({"a.frag": shader, "a.js": code})
    errors = project.diagnostics("format", status=status)
    assert [error["code"] for error in errors] == ["cannot-format"] * status
    assert (project.read("a.frag") == shader) == bool(status)
