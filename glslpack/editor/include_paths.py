"""Completes the path in an include, or in one of glslify's pragmas."""

import contextlib
import os
from typing import NamedTuple

from glslpack.editor.cursor import Cursor
from glslpack.editor.includes import can_include_files
from glslpack.editor.index import ShaderIndex
from glslpack.editor.project import Project
from glslpack.source.folders import is_shader_name
from glslpack.source.glslify import is_glslify


class OpenPath(NamedTuple):
    """A path that is being typed."""

    opener: str
    """`"` or `<` in an include, and `(` in one of glslify's pragmas."""
    typed: str


def open_path(cursor: Cursor) -> OpenPath | None:
    """The unfinished path that ends at the cursor, if there is one."""
    if not (directive := cursor.directive):
        return None
    if is_glslify(directive):
        head, opener, typed = cursor.line.partition("(")
        typed = typed.lstrip(" \"'")
        is_open = head.rstrip().endswith(("require", "import")) and set(typed).isdisjoint(",)\"'")
        return OpenPath(opener, typed) if opener and is_open else None
    for opener in '"<' if "include" in (directive.name, directive.subject) else "":
        if cursor.line.count(opener) == 1 and ">" not in cursor.line:
            return OpenPath(opener, cursor.line.partition(opener)[2])
    return None


def path_completions(
    project: Project, index: ShaderIndex, cursor: Cursor, path: OpenPath
) -> list[str]:
    """The chunks, and the folders with their `/`, that can follow a path's last `/`."""
    resolver, beside = project.session.resolver, os.path.dirname(cursor.path)
    folder, host = path.typed[: path.typed.rfind("/") + 1], index.shader.host
    if folder.startswith(("./", "../")):
        places = [os.path.join(beside, folder)]
    elif path.opener == "(":
        places = [os.path.join(root, folder) for root in resolver.packages(beside)]
    else:
        aliased = resolver.tool_aliased(folder, beside) if folder else []
        places = [*resolver.places(folder, beside), *(os.path.join(*parts) for parts in aliased)]
    steps = sorted(host.adapter.chunk_names(host)) if path.opener == "<" and not folder else []
    for place in places if can_include_files(project, index) else ():
        with contextlib.suppress(OSError, ValueError):
            for entry in sorted(os.scandir(place), key=lambda file: file.name):
                if entry.is_dir() and entry.name[0] != "." and entry.name != "node_modules":
                    steps.append(entry.name + "/")
                elif is_shader_name(entry.name) and os.path.normpath(entry) != cursor.path:
                    steps.append(entry.name)
    return list(dict.fromkeys(steps))
