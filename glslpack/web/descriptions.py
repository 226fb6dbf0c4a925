"""Describes scenes and diagnostics as the JSON data that the web page reads."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from glslpack.diagnostics import Diagnostic, GlslpackError
from glslpack.hosts.sampling import SIZE_SUFFIX
from glslpack.link.bundle import Bundle
from glslpack.pipeline import Shader
from glslpack.render.drawable import Drawable, LoadedPicture, Pass, cannot_draw
from glslpack.render.meshes import CANVAS, GEOMETRIES, make_mesh
from glslpack.render.reads import used_names
from glslpack.render.scene import Scene
from glslpack.render.uniforms import declared_name, element_names
from glslpack.render.vertex import CORNER
from glslpack.source.files import Source
from glslpack.syntax.language import ES_100, ES_300
from glslpack.web.controls import Control, uniform_control
from glslpack.web.media import MediaStore
from glslpack.web.tunables import trailing_comment

Description = dict[str, Any]

_CONTEXT_LINES = 2


def describe(scene: Scene, media: MediaStore) -> tuple[Description, Sequence[Pass]]:
    """What `describe_picture` gives or, if the scene cannot be drawn, the `problem`."""
    try:
        return describe_picture(scene, media)
    except GlslpackError as error:
        return describe_problem(scene, error), ()


def describe_problem(scene: Scene, error: GlslpackError) -> Description:
    reason = error.diagnostics[0]
    return _heading(scene) | {"problem": {"message": reason.message, "help": reason.help}}


def describe_picture(scene: Scene, media: MediaStore) -> tuple[Description, Sequence[Pass]]:
    """What the page needs to draw a scene, and the passes. Raises GlslpackError.

    The description is that of the pass on the canvas, and lists the `earlier` passes.
    """
    shown, drawable = scene.shown, _drawable(scene)
    targets = [drawn.target for drawn in drawable.passes]
    *earlier, last = (_describe_pass(drawn, targets, scene, media) for drawn in drawable.passes)
    main = next(
        drawn for drawn in drawable.passes if drawn.fragment.bundle is shown.compiled.bundle
    )
    return {
        **_heading(scene),
        **last,
        "earlier": earlier,
        # WebGL 2 lacks the extensions of WebGL 1, such as derivatives in ES 1.00.
        "api": "webgl" if shown.compiled.target == "webgl1" else "webgl2",
        "corner": CORNER,
        "hasFeedback": drawable.has_feedback,
        "shownGeometry": main.geometry if main.geometry in GEOMETRIES else "quad",
        "uniforms": list(_uniform_controls(scene, drawable)),
    }, drawable.passes


def _heading(scene: Scene) -> Description:
    return {"name": scene.shown.job.output, "host": scene.shown.host.title}


def _drawable(scene: Scene) -> Drawable:
    if not scene.ok:
        raise cannot_draw(scene.shown.job.name, "this shader has errors")
    drawable = scene.drawable(for_browser=True)
    for drawn in drawable.passes:
        for version in {drawn.vertex.version, drawn.fragment.version} - {ES_100, ES_300}:
            reason = f"WebGL runs GLSL ES 1.00 and 3.00, and this is #version {version}"
            raise cannot_draw(drawn.name, reason, "glslpack preview draws it in a window")
    return drawable


def _describe_pass(drawn: Pass, targets: list[str], scene: Scene, media: MediaStore) -> Description:
    """Describes one pass. A buffer is identified by the index of the pass that writes it."""
    host = drawn.host
    return {
        "vertex": drawn.vertex.text,
        "fragment": drawn.fragment.text,
        "components": 4 if drawn.target else drawn.outputs[0].components,
        "feeds": {name: feed if len(feed) > 1 else feed[0] for name, feed in drawn.feeds.items()},
        "channels": list(host.channels),
        "topLeftOrigin": host.top_left_origin,
        "premultiplies": host.premultiplies,
        "yDown": host.unit_quad,
        "hasCamera": drawn.has_camera,
        "blends": drawn.blends,
        "keepsPixels": drawn.keeps_pixels,
        "mesh": _describe_mesh(drawn, media),
        "pictures": dict(_pictures(drawn, scene, media)),
        "buffers": {sampler: targets.index(name) for sampler, name in drawn.buffers.items()},
        "values": {u.name: drawn.values[u.name] for u in drawn.uniforms if u.name in drawn.values},
        "samplers": [
            {
                "name": leaf.name,
                "type": leaf.type.name,
                "length": leaf.length or 1,
                "sampling": [
                    drawn.sampling_of(leaf, name)._asdict() for name in element_names(leaf)
                ],
                **_texture_options(drawn.loaded.get(leaf.name)),
            }
            for leaf in drawn.uniforms
            if leaf.type.is_sampler
        ],
        "blockMembers": [
            {"name": s.name, "block": s.block, "scalar": s.type.scalar, "offsets": list(s.offsets)}
            for s in drawn.uniforms
            if s.block
        ],
    }


def _texture_options(picture: LoadedPicture | None) -> Description:
    """The options that the application's code gives a texture. They win over the pass's."""
    if not picture:
        return {}
    origin = {} if picture.top_left_origin is None else {"topLeftOrigin": picture.top_left_origin}
    return {"options": {"isSrgb": picture.is_srgb, **origin}}


def _describe_mesh(drawn: Pass, media: MediaStore) -> Description:
    mesh = make_mesh(drawn.geometry)
    is_indexed = mesh.indices and drawn.geometry != CANVAS
    return {
        "geometry": drawn.geometry,
        "mode": "TRIANGLES" if mesh.indices else "POINTS",
        "count": len(mesh.indices or mesh.vertices),
        "indices": media.mesh(drawn.geometry) if is_indexed else None,
        "attributes": [
            {
                "name": attribute.name,
                "scalar": attribute.type.scalar,
                "rows": attribute.type.rows,
                "columns": attribute.type.columns,
                "data": media.mesh(drawn.geometry, attribute),
            }
            for attribute in drawn.attributes
        ],
    }


def _pictures(drawn: Pass, scene: Scene, media: MediaStore) -> Iterator[tuple[str, str]]:
    """Each sampler's address. A picture that cannot be read matters only to code that reads it."""
    for sampler, picture in drawn.loaded.items():
        with contextlib.suppress(GlslpackError):
            yield sampler, media.picture(picture.path)
    for sampler, path in drawn.pictures.items():
        try:
            yield sampler, media.picture(path)
        except GlslpackError as error:
            if any(declared_name(sampler) in used_names(shader) for shader in scene.shaders):
                help = f"it is the picture of {sampler}: put it back, or name another"
                reason = error.diagnostics[0]
                raise GlslpackError(replace(reason, help=reason.help or help)) from None


def _uniform_controls(scene: Scene, drawable: Drawable) -> Iterator[Control]:
    """One control for each name, however many passes declare it."""
    comments = {name: text for shader in scene.shaders for name, text in _comments(shader) if text}
    seen = set()
    for drawn in reversed(drawable.passes):
        sizes = (leaf.name + SIZE_SUFFIX for leaf in drawn.uniforms if leaf.type.is_sampler)
        fed = {*drawn.feeds, *sizes} - drawn.values.keys()
        for leaf in drawn.uniforms:
            if leaf.type.scalar and leaf.name not in fed and leaf.name not in seen:
                seen.add(leaf.name)
                type = leaf.type._replace(sizes=(leaf.length,) if leaf.length else ())
                values = [*drawn.values.get(leaf.name, ()), *[0.0] * leaf.numbers][: leaf.numbers]
                comment = comments.get(declared_name(leaf.name), "")
                control = uniform_control(leaf.name, type, values, comment)
                yield control | {"isLinear": True} if drawn.host.linear_colors else control


def _comments(shader: Shader) -> Iterator[tuple[str, str]]:
    """Each uniform, with the comment that ends its line."""
    interface = shader.interface
    members = [member for block in interface.blocks if not block.name for member in block.members]
    for uniform in (*interface.uniforms, *members):
        inclusion, line = shader.linked.origin(uniform.line)
        yield uniform.name, trailing_comment(inclusion.source.lines[line - 1])


def describe_diagnostic(
    diagnostic: Diagnostic, sources: Iterable[Source] = ()
) -> dict[str, object]:
    """A diagnostic as `--format json` has it, with the numbered lines around the fault."""
    line, excerpt = diagnostic.line, []
    files = (file for source in sources for file in source.files)
    if line and (source := next((file for file in files if file.name == diagnostic.file), None)):
        first = max(line - _CONTEXT_LINES, 1)
        excerpt = list(enumerate(source.lines[first - 1 : line + _CONTEXT_LINES], first))
    elif line and diagnostic.source_line:
        excerpt = [(line, diagnostic.source_line)]
    return diagnostic.as_json() | {"length": diagnostic.length, "excerpt": excerpt}


def line_origins(bundle: Bundle | None) -> list[tuple[str, int]]:
    """The file and line of each line, to locate the browser's errors."""
    if not bundle:
        return []
    origins = map(bundle.origin, range(1, bundle.text.count("\n") + 1))
    written = (inclusion.source.written_line(line) for inclusion, line in origins)
    return [(file.name, line) for file, line in written]
