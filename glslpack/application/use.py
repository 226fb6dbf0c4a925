"""`Use`: how the application's code compiles one program, and which inputs it gives it."""

from typing import NamedTuple

from glslpack.diagnostics import Span


class Binding(NamedTuple):
    """A uniform or an attribute, as the application's code names it."""

    kind: str
    """Either "uniform" or "attribute"."""
    name: str
    places: tuple[Span, ...]
    """Where the code names it, by real paths. The place that sets it comes first."""
    is_set: bool = True
    """False if the code only looks it up, in a table that has no such entry."""
    type: str = ""
    """The GLSL type of its value, if known. Any number is a "float"; "[3]" is an array of three."""
    is_exact: bool = False
    """Whether the host refuses a value of any other type."""
    may_be_longer: bool = False
    """Whether the host ignores the end of an array that is too long for a vector."""
    value: str = ""
    """Its first value as `-u` takes it, or the real path of its picture; empty if unknown."""
    members: tuple[tuple[str, str], ...] = ()
    """The name and the value of each member or element, as in `lights[0].color`."""
    settings: tuple[str, ...] = ()
    """The `PictureSetting`s of its picture. A later one overrides an earlier one."""
    is_canvas_size: bool = False
    """Whether its value is the width and the height of the canvas."""


class Use(NamedTuple):
    """Which shaders are one program, and how the application has them compiled."""

    stages: tuple[tuple[str, str], ...]
    """Pairs of a stage, such as "frag", and the path of its file or `EmbeddedSource`."""
    files: tuple[str, ...]
    """The real paths of the files that hold the shaders' text or pass it to the host."""
    reads: tuple[str, ...] = ()
    """The files that `files` import, and from which a constant may come."""
    host: str = ""
    """The host's name; empty if the code does not show one."""
    reason: str = ""
    """Why that is the host, as in "a.js:4 gives it to createShader"."""
    place: Span | None = None
    """The call that passes the shaders on, by its real path."""
    packages: tuple[str, ...] = ()
    """The packages that `files` import. Some signs of a host count only with its package."""
    target: str = ""
    is_bundled: bool = False
    """Whether a tool resolves the includes of its strings before the host gets them."""
    is_fetched: bool = False
    """Whether the host reads the files itself, from their paths, so nothing bundles them."""
    built: tuple[str, ...] = ()
    """The files in `stages` of which the code loads the bundle, and not the source."""

    # What the application adds.
    headers: tuple[tuple[str, str, str], ...] = ()
    """Triples of a stage, the `#version` and the code that the application puts above it."""
    defines: tuple[tuple[str, str], ...] = ()
    features: tuple[str, ...] = ()
    """The host's macros that the application may turn on, such as USE_FOG."""
    absent_features: tuple[str, ...] = ()
    """The host's macros that the application surely leaves off."""
    chunks: tuple[tuple[str, str], ...] = ()
    """The name and the path of each chunk that the application registers with the host."""
    open_macros: tuple[str, ...] = ()
    """The macros that the application sets later, and other names that it may supply."""
    has_open_macros: bool = True
    """Whether it may define macros that were not seen. Any name in capitals may then be one."""
    open_chunks: tuple[str, ...] = ("",)
    """The includes that the application may resolve itself; "" stands for any include."""
    unknown_edit: str = ""
    """Where the code edits a shader file's text in a way that was not followed, if it does."""
    kept: tuple[str, ...] = ()
    """The names that other uses of the same files define. One bundle has to serve every use."""

    # What the application draws with.
    bindings: tuple[Binding, ...] = ()
    supplied: tuple[str, ...] = ()
    """Globs for the uniforms that the host sets."""
    sets_all: bool = False
    """Whether every uniform is set by the project's own code or the host, never by a library."""
    unbound: tuple[str, ...] = ()
    """The shaders' uniforms and attributes that no binding sets."""
    unset: tuple[str, ...] = ()
    """The `unbound` names that appear nowhere in the code. It is empty without `sets_all`."""
    geometry: str = ""
    """The built-in geometry of glslpack that is most like the one that the code draws."""
    is_built_in: bool = False
    """Whether its shaders are the host's own, which the application only patches."""

    @property
    def is_complete(self) -> bool:
        """Whether the text was followed all the way to its host."""
        return bool(self.host) and not self.unknown_edit

    def header(self, stage: str | None) -> tuple[str, str]:
        """Returns the `#version`, as in "300 es", and the code that go above a stage."""
        return next(((v, code) for own, v, code in self.headers if own == stage), ("", ""))
