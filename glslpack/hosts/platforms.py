"""Tells from a project's files whether it is for desktop OpenGL, or for the web and OpenGL ES."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from glslpack.source.file_paths import ancestors, is_within
from glslpack.source.folders import listing
from glslpack.source.resolver import IncludeResolver

_ES = (
    r"GLES|OpenGLES|\bANDROID\b|\bIOS\b|iphoneos|com\.android|androidx|net[\d.]+-(?:android|ios)"
    r"|(?i:emscripten|\bemcc\b|\bem\+\+|wasm|webassembly|web[-_]sys|pyodide|pygbag|\bgles\d?\b)"
    r"|(?i:libgdx|badlogic|\b(?:mini|macro)quad\b|\bkivy\b)|golang\.org/x/mobile|opengles"
)
_DESKTOP = (
    r"(?i:opengl|\bglfw|\bglew|\bglad\b|glut|sfml|\bsdl[23]|raylib|openframeworks|lwjgl|\bjogl"
    r"|opentk|go-gl/|\bglium\b|moderngl|pyglet|vispy|glumpy|\bpygame)|-lGL\b|\bGL/gl|(?m:^gl *=)"
)
# By name or suffix: a build file that shows a native project, whatever it says.
_NATIVE_BUILDS = frozenset(
    {"CMakeLists.txt", "meson.build", "premake5.lua", "xmake.lua", "SConstruct", "addons.make"}
    | {".vcxproj", ".xcodeproj", ".cbp"}
)
# These build web servers and sites too, so they count only if they name a library for OpenGL.
_OTHER_BUILDS = frozenset(
    {"Makefile", "makefile", "GNUmakefile", "Cargo.toml", "go.mod", "build.zig", ".csproj", ".pro"}
    | {"pom.xml", "build.gradle", "build.gradle.kts", "pyproject.toml", "requirements.txt"}
    | {".classpath", "setup.py", "Pipfile", "vcpkg.json", "conanfile.txt", "dub.json"}
    | {".cabal", ".nimble"}
)
_WORKSPACES = frozenset({"Cargo.toml", "pom.xml", "settings.gradle", "settings.gradle.kts", ".sln"})
_SOURCES = frozenset({".c", ".cc", ".cpp", ".h", ".hpp", ".m", ".mm", ".go", ".java", ".py"})
_IMPORT = re.compile(r'^[ \t]*(?:#[ \t]*(?:include|import)|import|from|")[^\n]*', re.MULTILINE)
_WEB_FILES = frozenset(
    {"package.json", "deno.json", "AndroidManifest.xml", "Trunk.toml", "android", "ios"}
    | {".html", ".js", ".mjs", ".jsx", ".tsx", ".vue", ".svelte"}
)
_ES_FOLDER = re.compile(
    r"(?i:(?:glsl|gles|essl|es)[-_]?(?:100|300(?:[-_]?es)?)|.*gles\d?|(?:shaders?[-_]?)?es[23]?"
    r"|web(?:gl\d?)?|www|wasm|emscripten|android|ios)"
)
# Every build reads these files again, so only a few are sampled.
_MAX_SOURCES = 12
_MAX_MEMBERS = 40


class Signs(NamedTuple):
    """The path of a file or folder that points to each platform, if there is one."""

    desktop: str | None = None
    es: str | None = None
    """For the web, a phone, or any other user of OpenGL ES."""


class Platforms:
    """Reads the folders around shaders. It caches, so make a new one per build."""

    def __init__(self, resolver: IncludeResolver) -> None:
        self._resolver = resolver
        self._signs: dict[tuple[str, bool], Signs] = {}

    def around(self, folder: str) -> Signs:
        """The signs in `folder` and above it.

        Past the project's root, the search ends at the first sign or at the repository's top.
        """
        desktop, es, root = None, None, self._resolver.root
        starts = (root, *self._resolver.given_dirs)
        for ancestor in ancestors(folder):
            is_top = os.path.exists(os.path.join(ancestor, ".git"))
            # Loose files in a folder such as the user's home say nothing of this project.
            is_inside = is_top or any(is_within(ancestor, start) for start in starts)
            if (ancestor, is_inside) not in self._signs:
                self._signs[ancestor, is_inside] = self._signs_in(ancestor, is_inside)
            signs = self._signs[ancestor, is_inside]
            desktop, es = desktop or signs.desktop, es or signs.es
            if (desktop or es or is_top) and not is_within(os.path.dirname(ancestor), root):
                break
        return Signs(desktop, es)

    def _signs_in(self, folder: str, is_inside: bool) -> Signs:
        names = listing(folder)
        if is_inside and _ES_FOLDER.fullmatch(os.path.basename(folder)):
            return Signs(es=folder)
        builds = _among(folder, names, _NATIVE_BUILDS | _OTHER_BUILDS)
        web = _WEB_FILES if is_inside or builds else frozenset({"package.json"})
        if found := _among(folder, names, web):
            return Signs(es=found[0])
        if is_inside and _among(folder, names, _WORKSPACES):
            builds += _members(folder, names)
        texts = {path: self._build_text(path) for path in builds}
        for path in _sources(folder, names) if is_inside or builds else ():
            texts[path] = "\n".join(_IMPORT.findall(self._resolver.text(path)))
        desktop = (
            path
            for path, text in texts.items()
            if _is_one_of(os.path.basename(path), _NATIVE_BUILDS) or re.search(_DESKTOP, text)
        )
        es = (path for path, text in texts.items() if re.search(_ES, text))
        return Signs(next(desktop, None), next(es, None))

    def _build_text(self, path: str) -> str:
        path = os.path.join(path, "project.pbxproj") if path.endswith(".xcodeproj") else path
        return self._resolver.text(path) if os.path.isfile(path) else ""


def _is_one_of(name: str, kinds: frozenset[str]) -> bool:
    """Whether a file's name, or its suffix, is one of `kinds`."""
    return name in kinds or name[name.rfind(".") :] in kinds


def _among(folder: str, names: list[str], kinds: frozenset[str]) -> list[str]:
    """The paths of those files whose name or suffix is one of `kinds`."""
    return [os.path.join(folder, name) for name in names if _is_one_of(name, kinds)]


def _members(folder: str, names: list[str]) -> Iterator[str]:
    """The build files of a workspace's members, which hold its dependencies."""
    for name in [name for name in names if name[0] != "."][:_MAX_MEMBERS]:
        member = os.path.join(folder, name)
        yield from _among(member, listing(member), _OTHER_BUILDS | {".vcxproj"})


def _sources(folder: str, names: list[str]) -> list[str]:
    """Some of the source files in a folder and its src/, the main ones first."""
    src = os.path.join(folder, "src")
    paths = _among(folder, names, _SOURCES) + _among(src, listing(src), _SOURCES)
    paths.sort(key=lambda path: not os.path.basename(path).lower().startswith("main"))
    return list(filter(os.path.isfile, paths[:_MAX_SOURCES]))
