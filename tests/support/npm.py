"""The npm package, packed and installed as a user would, and projects that use it."""

import contextlib
import json
import os
import shutil
import subprocess

from support.needs import REPOSITORY, need_package, need_program
from support.project import Project
from support.release import artifact

PACKAGE = REPOSITORY / "integrations" / "npm"
_BESIDE_IT = "@rspack/core esbuild raw-loader rollup three typescript vite vite-plugin-glsl webpack"
_YARN = "@yarnpkg/cli-dist@4.19.0"


def install(folder, released):
    """Installs the release's tarball and the bundlers in `folder`."""
    npm = need_program("npm")
    folder.mkdir(exist_ok=True)
    (folder / "package.json").write_text("{}")
    shutil.copy(artifact(released, ".tgz"), folder)
    flags = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--silent"]
    subprocess.run([npm, "install", *flags, *folder.glob("*.tgz"), _YARN], cwd=folder, check=True)
    for name in _BESIDE_IT.split():
        link = folder / "node_modules" / name
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(need_package(name))
    (folder / "bin").mkdir()
    (folder / "bin" / "node").symlink_to(need_program("node"))


def yarn(folder, installed, *arguments):
    """Runs Yarn in `folder`, with npm's registry."""
    registry = [need_program("npm"), "config", "get", "registry"]
    settings = {
        "YARN_NPM_REGISTRY_SERVER": subprocess.check_output(registry, text=True).strip(),
        "YARN_GLOBAL_FOLDER": str(installed / "yarn"),
        "YARN_ENABLE_IMMUTABLE_INSTALLS": "0",
        "YARN_ENABLE_TELEMETRY": "0",
    }
    command = [installed / "node_modules" / ".bin" / "yarn", *arguments]
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True, timeout=300)


class WebProject(Project):
    """A project beside `installed`'s packages, whose processes have only `node` on the PATH."""

    def __init__(self, root, installed):
        super().__init__(root)
        self.environment = {"PATH": str(installed / "bin"), "HOME": str(root), "NO_COLOR": "1"}
        self.write({"package.json": '{"type": "module"}'})
        (root / "node_modules").mkdir()
        for each in (installed / "node_modules").glob("[!.]*"):
            (root / "node_modules" / each.name).symlink_to(each)

    def node(self, *arguments, status=0):
        """Runs Node, which must end by itself."""
        done = subprocess.run(
            ["node", *map(str, arguments)],
            cwd=self.root, env=self.environment, capture_output=True, text=True, timeout=300,
        )  # fmt: skip
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def script(self, text):
        """Runs an ES module, and returns the JSON that it prints last."""
        self.write({"script.js": text})
        return json.loads(self.node("script.js").stdout.splitlines()[-1])

    @contextlib.contextmanager
    def dev_server(self):
        """Vite's dev server, on a free port. Yields its address, and checks that it ends well."""
        self.write({"serve.js": _SERVE})
        with subprocess.Popen(
            ["node", "serve.js"],
            cwd=self.root, env=self.environment, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        ) as server:  # fmt: skip
            self.server = server
            try:
                yield server.stdout.readline().strip()
                server.stdin.close()
                assert server.wait(60) == 0
            finally:
                server.kill()


_SERVE = """
import { createServer } from "vite";
const server = await createServer({ logLevel: "silent", server: { host: "127.0.0.1", port: 0 } });
await server.listen();
console.log(server.resolvedUrls.local[0]);
process.stdin.on("end", () => server.close()).resume();
"""
