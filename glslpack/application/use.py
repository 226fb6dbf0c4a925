"""A use: what the application's code says about one program."""

from typing import NamedTuple

from glslpack.diagnostics import Span


class Binding(NamedTuple):
    """A uniform or an attribute, as the application's code names it."""

    kind: str
    """Either "uniform" or "attribute"."""
    name: str
    places: tuple[Span, ...]
    """Each place at which the code spells it, by real paths. The one that sets it is first."""
    is_set: bool = True
    """False if the code only looks it up, in a table that lacks it."""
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
    """For a picture, each `PictureSetting` that applies. A later one wins."""
    is_canvas_size: bool = False
    """Whether its value is the width and the height of the canvas."""


class Use(NamedTuple):
    """Which shaders are one program, and how the application has them compiled."""

    stages: tuple[tuple[str, str], ...]
    """Each stage, as in "frag", with the path of its file or of its `EmbeddedSource`."""
    files: tuple[str, ...]
    """The real paths of the files that hold its text, or that use it."""
    reads: tuple[str, ...] = ()
    """The other files that were read for those, and from which a constant may come."""
    host: str = ""
    """Empty if the code does not show it."""
    reason: str = ""
    """Where the code gives the shaders to that host, as in "a.js:4 gives it to createShader"."""
    place: Span | None = None
    """That call, by its real path."""
    packages: tuple[str, ...] = ()
    """The packages that those files import, which support evidence for a host."""
    target: str = ""
    is_bundled: bool = False
    """Whether a tool resolves the includes of its strings before the host gets them."""

    # What the application adds.
    headers: tuple[tuple[str, str, str], ...] = ()
    """For some stages, the `#version` and the code that go above the shader."""
    defines: tuple[tuple[str, str], ...] = ()
    features: tuple[str, ...] = ()
    """The host's macros that it may turn on, such as USE_FOG."""
    absent_features: tuple[str, ...] = ()
    """Those that it surely leaves off."""
    chunks: tuple[tuple[str, str], ...] = ()
    """The name and the path of each chunk that it registers with the host."""
    open_macros: tuple[str, ...] = ()
    """The macros that it is seen to set later, and other names that it may supply."""
    has_open_macros: bool = True
    """Whether it may define yet others. Any name in capitals may then be one."""
    open_chunks: tuple[str, ...] = ("",)
    """The names of the includes that it may resolve itself; "" stands for any."""
    unknown_edit: str = ""
    """The place of code that changes a file's text, in a way that was not followed."""
    kept: tuple[str, ...] = ()
    """The names that other uses of the same files add. One bundle has to serve them all."""

    # What the application draws with.
    bindings: tuple[Binding, ...] = ()
    supplied: tuple[str, ...] = ()
    """Globs for the uniforms that the host sets."""
    sets_all: bool = False
    """Whether only the project's own code can set its uniforms, and no library."""
    unbound: tuple[str, ...] = ()
    """The uniforms and attributes of its shaders that it is not seen to set."""
    unset: tuple[str, ...] = ()
    """With `sets_all`, those of them that no code even spells."""
    geometry: str = ""
    """The nearest of glslpack's own geometries."""
    is_built_in: bool = False
    """Whether its shaders are the host's own, which the application only patches."""

    @property
    def is_complete(self) -> bool:
        """Whether the text was followed all the way to its host."""
        return bool(self.host) and not self.unknown_edit

    def header(self, stage: str | None) -> tuple[str, str]:
        """The `#version`, as in "300 es", and the code that go above a stage."""
        return next(((v, code) for own, v, code in self.headers if own == stage), ("", ""))
