"""The command, `bundle`, the cache, the engine's life, types and paths."""

import json
import shutil

from support import bundlers
from support.needs import REPOSITORY
from support.npm import yarn
from support.project import fragment

COMMAND = "node_modules/glslpack/dist/bin.js"
SHADER = {
    "main.frag": fragment('#include "tone.glsl"\nuniform float u_time;', "TONE * u_time"),
    "lib/tone.glsl": "const float TONE = 0.25;\n",
    "glslpack.toml": 'include = ["lib"]\n',
}
SPY = f'{bundlers.SPY} import {{ bundle }} from "glslpack";'


def test_nothing_that_is_shipped_names_the_checkout(installed):
    files = (path for path in (installed / "node_modules/glslpack").rglob("*") if path.is_file())
    assert [path for path in files if bytes(REPOSITORY) + b"/" in path.read_bytes()] == []


def test_a_module_of_the_project_cannot_replace_one_of_the_engines(web):
    web.write({"colorsys.py": "raise SystemExit(7)"})
    assert web.script("""
        import { startPython } from "./node_modules/glslpack/dist/engine/python.js";
        const python = await startPython();
        python.FS.chdir(process.cwd());
        console.log(JSON.stringify(python.runPython("import colorsys; colorsys.__file__")));
    """).startswith("/lib/")


def test_the_command_writes_what_the_python_one_does(web):
    shutil.copytree(REPOSITORY / "shaders", web.root / "shaders")
    web.node(COMMAND, "build", "--emit", "glsl,js,manifest")
    web.run("build", "--emit", "glsl,js,manifest", "-o", "native")
    assert web.files("dist") == web.files("native") != {}


def test_the_command_formats_files_and_strings(web):
    shader = "\nvoid main(){\ngl_FragColor=vec4(1);\n}\n"
    web.write({"a.frag": shader, "a.js": f"const frag = `{shader}`;"})
    web.write({".editorconfig": "root = true\n[*]\nindent_size = 2\n"})
    web.node(COMMAND, "format", "a.frag", "a.js", "--strings")
    assert web.read("a.frag") == "void main() {\n  gl_FragColor = vec4(1);\n}\n"
    assert web.read("a.js") == f"const frag = `\n{web.read('a.frag')}`;"


def test_the_command_reports_errors_and_says_what_it_cannot_do(web):
    web.write({"é a.frag": fragment(value="oops")})
    assert "é a.frag:5:28: error" in web.node(COMMAND, "check", status=1).stderr
    assert "preview needs the Python package" in web.node(COMMAND, "preview", status=3).stderr


def test_the_cache_spares_the_engine_until_something_changes(web):
    web.write(SHADER)
    script = f"""{SPY}
        const {{ text }} = await bundle("main.frag");
        console.log(JSON.stringify([text, workers.length]));
    """
    first, started = web.script(script)
    # To write the script again would be an edit to code that names the shader.
    again, restarted = json.loads(web.node("script.js").stdout)
    assert (again, started, restarted) == (first, 1, 0)
    chunk, shadow, config, option, unchanged, upgraded = web.script(f"""{SPY}
        const tone = async (options) =>
          /TONE = (.*);/.exec((await bundle("main.frag", options)).text)[1];
        const after = (file, text) => (fs.writeFileSync(file, text), tone());
        const seen = [
          await after("lib/tone.glsl", "const float TONE = 0.35;\\n"),
          await after("tone.glsl", "const float TONE = 0.45;\\n"),
          await after("glslpack.toml", "[overrides]\\nTONE = 0.55\\n"),
          await tone({{ overrides: {{ TONE: 0.65 }} }}),
        ];
        const {{ CACHE_FOLDER, BUILD_ID }} =
          await import("./node_modules/glslpack/dist/storage.js");
        const record = fs.readdirSync(CACHE_FOLDER).filter((name) => name.endsWith(".json"))
          .map((name) => `${{CACHE_FOLDER}}/${{name}}`)
          .find((file) => [process.cwd(), "TONE = 0.55"]
            .every((text) => fs.readFileSync(file, "utf8").includes(text)));
        const marked = fs.readFileSync(record, "utf8").replace("TONE = 0.55", "TONE = cached");
        seen.push(await after(record, marked));
        seen.push(await after(record, marked.replace(BUILD_ID, "old")));
        console.log(JSON.stringify(seen));
    """)
    assert (chunk, shadow, config, option) == ("0.35", "0.45", "0.55", "0.65")
    assert (unchanged, upgraded) == ("cached", "0.55")


def test_a_script_below_its_package_finds_what_the_command_finds_there(web):
    web.write({f"app/{name}": text for name, text in SHADER.items()})
    web.write({"app/rooted.frag": fragment('#include "/lib/tone.glsl"', "TONE")})
    configured, rooted = web.script(f"""{SPY}
        process.chdir("app");
        const {{ text }} = await bundle("main.frag");
        fs.rmSync("glslpack.toml");
        console.log(JSON.stringify([text, (await bundle("rooted.frag")).text]));
    """)
    assert "TONE = 0.25" in configured and "TONE = 0.25" in rooted


def test_the_command_runs_and_reads_zipped_packages_under_yarns_plug_and_play(project, installed):
    (tarball,) = installed.glob("*.tgz")
    dependencies = {"glslpack": f"file:{tarball}", "tones": "file:tones"}
    project.write({
        "package.json": json.dumps({"dependencies": dependencies}),
        "yarn.lock": "",
        "tones/package.json": '{"name": "tones"}',
        "tones/tone.glsl": SHADER["lib/tone.glsl"],
        "main.frag": fragment('#include "tones/tone.glsl"', "TONE"),
    })  # fmt: skip
    yarn(project.root, installed, "install")
    yarn(project.root, installed, "glslpack", "build", "main.frag")
    assert "TONE = 0.25" in project.read("dist/main.frag")
    project.write({"a.mjs": 'import { bundle } from "glslpack"; await bundle("main.frag");'})
    yarn(project.root, installed, "node", "a.mjs")
    assert list(project.root.glob(".yarn/unplugged/*/node_modules/.cache/glslpack/*.json"))


def test_the_config_file_can_waive_errors_ask_for_maps_and_turn_the_cache_off(web):
    web.write({
        "typo.frag": fragment(value="oops"),
        "glslpack.toml": 'validate = "warn"\nsource_map = true\ncache = false\n',
    })  # fmt: skip
    script = f"""{SPY}
        const built = await bundle("typo.frag");
        const refused = await bundle("typo.frag", {{ validate: true }}).catch((e) => e.message);
        console.log(JSON.stringify({{ ...built, refused }}));
    """
    built = web.script(script)
    assert "vec4(oops)" in built["text"]
    assert built["warnings"][0]["text"].startswith("typo.frag:5:28: warning")
    assert built["map"]["sources"] == [str(web.root / "typo.frag")]
    assert built["refused"].startswith("typo.frag:5:28: error")
    assert web.script(f'{SPY} await bundle("typo.frag"); console.log(workers.length);') == 1
    assert "typo.frag:5:28: error" in web.node(COMMAND, "check", status=1).stderr


def test_a_desktop_shader_is_bundled_with_advice_that_can_be_followed(web):
    web.write({"a.vert": "#version 330 core\nvoid main() { gl_Position = vec4(0); }\n"})
    warned, quiet = web.script(f"""{SPY}
        const quiet = await bundle("a.vert", {{ ignore: ["not-validated"] }});
        console.log(JSON.stringify([await bundle("a.vert"), quiet]));
    """)
    (warning,) = warned["warnings"]
    assert "use the Python package" in warning["text"] and "install" not in warning["text"]
    assert (quiet["text"], quiet["warnings"]) == (warned["text"], [])


def test_a_dead_engine_is_named_and_starts_again_and_bad_options_are_explained(web):
    web.write(SHADER)
    died, text, misspelt = web.script(f"""{SPY}
        process.once("worker", (worker) => worker.terminate());
        const died = await bundle("main.frag").catch((error) => error.message);
        const {{ text }} = await bundle("main.frag");
        const misspelt = await bundle("main.frag", {{ minfy: true }}).catch((e) => e.message);
        console.log(JSON.stringify([died, text, misspelt]));
    """)
    assert "engine stopped" in died
    assert "TONE = 0.25" in text
    assert "did you mean minify?" in misspelt


def test_tsc_takes_the_plugins_and_refuses_a_misspelt_uniform(web):
    web.write(SHADER)
    web.script(f'{SPY} await bundle("main.frag", {{ declarations: true }}); console.log(0);')
    options = {"module": "preserve", "noEmit": True, "types": ["glslpack/client"]}
    options["skipLibCheck"] = True
    web.write({
        "tsconfig.json": json.dumps({"compilerOptions": options, "files": ["main.ts"]}),
        "main.ts": """import main, { type Uniforms } from "./main.frag";
            import other from "./other.vert";
            import tuned from "./main.frag?TONE=1.0&glsl";
            export const texts: string[] = [main, other, tuned];
            export const right: Uniforms = { u_time: 1 };
            export const wrong: Uniforms = { u_tiem: 1 };
            import vite from "glslpack/vite";
            import rollup from "glslpack/rollup";
            import esbuild from "glslpack/esbuild";
            import webpack from "glslpack/webpack";
            import rspack from "glslpack/rspack";
            export const plugins: [
              import("vite").PluginOption, import("rollup").Plugin, import("esbuild").Plugin,
              import("webpack").WebpackPluginInstance, import("@rspack/core").RspackPluginInstance,
            ] = [vite({ inline: true }), rollup(), esbuild(), webpack(), rspack()];
        """,
    })  # fmt: skip
    (error,) = web.node("node_modules/typescript/bin/tsc", status=2).stdout.splitlines()
    assert error.startswith("main.ts(6,") and "u_tiem" in error


def test_windows_paths_go_to_python_and_come_back(web):
    spellings = {
        "C:\\my app\\a.frag": ["/C:/my app/a.frag", "C:\\my app\\a.frag"],
        "c:/my app/a.frag": ["/C:/my app/a.frag", "C:\\my app\\a.frag"],
        "\\\\?\\D:\\a.frag": ["/D:/a.frag", "D:\\a.frag"],
        "D:\\": ["/D:/", "D:\\"],
        "\\\\nas\\art\\a.frag": ["/UNC/nas/art/a.frag", "\\\\nas\\art\\a.frag"],
        "shaders\\a.frag": ["shaders/a.frag", "shaders\\a.frag"],
    }
    arguments = {
        "--config=C:\\x.toml": "--config=/C:/x.toml",
        "-Ic:\\lib": "-I/C:/lib",
        "-koD:/out": "-ko/D:/out",
        "-o=D:\\out": "-o=/D:/out",
        "-I\\\\nas\\art": "-I/UNC/nas/art",
        "--exclude=old\\*": "--exclude=old/*",
        "-DN=b?c:/**/d": "-DN=b?c:/**/d",
    }
    paths, shader, converted = web.script(f"""
        import {{ splitArgument, windowsPaths }}
          from "./node_modules/glslpack/dist/engine/paths.js";
        import {{ parseId }} from "./node_modules/glslpack/dist/ids.js";
        const {{ toPython, toHost }} = windowsPaths;
        const paths = {json.dumps(list(spellings))}.map((e) => [toPython(e), toHost(toPython(e))]);
        const shader = parseId("C:\\\\app\\\\a.frag?import&N=1e+3&C=vec2(1,%202)");
        const converted = {json.dumps(list(arguments))}.map(splitArgument)
          .map(({{ option, value }}) => option + toPython(value));
        console.log(JSON.stringify([paths, shader, converted]));
    """)
    assert converted == list(arguments.values())
    assert paths == list(spellings.values())
    assert shader == {"file": "C:\\app\\a.frag", "defines": ["N=1e+3", "C=vec2(1, 2)"]}
