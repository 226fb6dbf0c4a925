"""Real headless Chromium, with WebGL in software."""

from playwright.sync_api import sync_playwright

from support.needs import need_program

_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # SwiftShader draws WebGL still, but not the page around it, at which it is slow.
    "--disable-gpu-compositing",
    "--disable-background-networking",
    "--disable-component-update",
]
# glslpack takes it that the page enables the extensions which a shader asks for.
_HELPERS = """() => {
    const contexts = {};
    window.context = (api, extended) => {
        if (contexts[api + extended]) return contexts[api + extended];
        const gl = document.createElement("canvas").getContext(api);
        if (extended) gl.getSupportedExtensions().forEach((name) => gl.getExtension(name));
        return (contexts[api + extended] = gl);
    };
    window.compile = (gl, stage, source) => {
        const shader = gl.createShader(stage === "vert" ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        return shader;
    };
}"""
_COMPILE = """([sources, stage, api]) => sources.map((source) => {
    const gl = context(api, source.includes("#extension"));
    const shader = compile(gl, stage, source);
    const ok = gl.getShaderParameter(shader, gl.COMPILE_STATUS);
    const log = gl.getShaderInfoLog(shader);
    gl.deleteShader(shader);
    return ok ? null : log || "refused";
})"""
_LINK = """([pairs, api]) => pairs.map(([vertex, fragment]) => {
    const gl = context(api, false);
    const program = gl.createProgram();
    gl.attachShader(program, compile(gl, "vert", vertex));
    gl.attachShader(program, compile(gl, "frag", fragment));
    gl.linkProgram(program);
    const ok = gl.getProgramParameter(program, gl.LINK_STATUS);
    return ok ? null : gl.getProgramInfoLog(program) || "refused";
})"""


class Browser:
    def __enter__(self):
        path = need_program("chromium")
        self._playwright = sync_playwright().start()
        self.chromium = self._playwright.chromium.launch(executable_path=path, args=_FLAGS)
        self._context = self.chromium.new_context()
        self.page = self.new_page()
        self._compiler = self.new_page()
        self._compiler.evaluate(_HELPERS)
        return self

    def __exit__(self, *_):
        self.chromium.close()
        self._playwright.stop()

    def new_page(self):
        """A tab with its own session storage. All share a window, which takes a second to open."""
        return self._context.new_page()

    def compile_errors(self, sources, stage="frag", api="webgl2"):
        """For each source, Chromium's log if it refuses it, and else None.

        A shader with an #extension line gets a context with all of them enabled.
        """
        return self._compiler.evaluate(_COMPILE, [list(sources), stage, api])

    def link_errors(self, pairs, api="webgl2"):
        """The same for each (vertex, fragment) pair."""
        return self._compiler.evaluate(_LINK, [list(pairs), api])
