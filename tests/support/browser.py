"""Real headless Chromium, with WebGL in software."""

from playwright.sync_api import sync_playwright

from support.needs import need_program

_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
]
_COMPILE = """([sources, stage, api]) => {
    window[api] ??= document.createElement("canvas").getContext(api);
    const gl = window[api];
    return sources.map((source) => {
        const shader = gl.createShader(stage === "vert" ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        const ok = gl.getShaderParameter(shader, gl.COMPILE_STATUS);
        const log = gl.getShaderInfoLog(shader);
        gl.deleteShader(shader);
        return ok ? null : log || "refused";
    });
}"""


class Browser:
    def __enter__(self):
        path = need_program("chromium")
        self._playwright = sync_playwright().start()
        self.chromium = self._playwright.chromium.launch(executable_path=path, args=_FLAGS)
        self.page = self.chromium.new_page()
        return self

    def __exit__(self, *_):
        self.chromium.close()
        self._playwright.stop()

    def compile_errors(self, sources, stage="frag", api="webgl2"):
        """For each source, Chromium's log if it refuses it, and else None."""
        return self.page.evaluate(_COMPILE, [list(sources), stage, api])
