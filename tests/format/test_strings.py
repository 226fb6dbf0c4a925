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


def test_a_line_that_the_code_searches_keeps_its_spaces(project):
    shader = "`\nvoid main(){\ngl_FragColor=vec4(1);\n}`"
    edit = 'export const red = a.replace("r=vec4(1)", "r=vec4(1,0,0,1)");'
    project.write({"a.js": f"const a = {shader};\n{edit}"})
    project.run("format", "--strings")
    wanted = "`\nvoid main() {\n    gl_FragColor=vec4(1);\n}`"
    assert project.read("a.js") == f"const a = {wanted};\n{edit}"


def test_a_string_is_skipped_if_its_code_would_make_another_shader(project):
    shader = "`\nvoid main(){\ngl_FragColor=vec4(1) ;\n}`"
    project.write({"a.js": f'const a = {shader};\nexport const b = a.replace(");", ") * .5;");'})
    assert "Skipped a.js:1: the code that fills" in project.run("format", "--strings").stderr
    assert "gl_FragColor=vec4(1) ;" in project.read("a.js")


@pytest.mark.parametrize(
    ("name", "search"),
    [
        ("a.js", 'text.replace("x=1.", "x=2.")'),
        ("a.js", r'text.replace(/\bx=\d+\.?/g, "x=2.")'),
        ("a.js", 'text.split("x=1.").join("x=2.")'),
        ("a.js", 'text.includes("x=1.")'),
        ("a.js", r"/x=[0-9]/.test(text)"),
        ("a.py", r're.sub(r"x=\d", "x=2", text)'),
        ("a.py", 'text.partition("x=1.")'),
    ],
)
@pytest.mark.parametrize("paths", [(), ("a.frag",)])
def test_a_file_keeps_the_text_that_the_code_looks_for(project, name, search, paths):
    load = {"a.js": 'import text from "./a.frag";', "a.py": 'text = open("a.frag").read()'}
    project.write({"a.frag": "void main(){\nfloat x=1.;\nfloat y=1.;\n}"})
    project.write({name: f"{load[name]}\nedited = {search}\n"})
    project.run("format", *paths)
    assert project.read("a.frag") == "void main() {\n    float x=1.;\n    float y = 1.;\n}\n"
    project.run("format", "--check")
