"""web-tree-sitter in the npm package."""

from support.trees import engine_script, native_trees


def test_trees_are_the_native_ones(web):
    script = engine_script("./node_modules/glslpack/dist/engine/python.js")
    assert web.script(script) == native_trees()


def test_trees_are_freed_without_a_collector(web):
    before, after = web.script("""
        import { startPython } from "./node_modules/glslpack/dist/engine/python.js";
        const python = await startPython();
        python.runPython("from glslpack.application.trees import parse");
        const parse = python.runPython(`lambda: parse("f(a, 1);" * 5000, "tsx").type`);
        const memoryAfter = (times) => {
          while (times--) parse();
          return process.memoryUsage().external;
        };
        console.log(JSON.stringify([memoryAfter(1), memoryAfter(40)]));
    """)
    assert after - before < 10e6


def test_the_package_has_licences_and_nothing_native(installed):
    dist = installed / "node_modules" / "glslpack" / "dist"
    assert len(list(dist.glob("tree-sitter/*.LICENSE"))) == 4
    assert (dist / "python" / "pathspec").is_dir()
    assert [each for each in dist.rglob("*") if each.suffix in (".so", ".pyd", ".node")] == []
    assert list(installed.glob("node_modules/*tree-sitter*")) == []
