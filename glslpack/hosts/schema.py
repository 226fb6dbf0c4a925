"""What a host is: the schema of its data file."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from typing import Annotated, Literal, NamedTuple

from glslpack.hosts.adapter import Adapter, LinkedShader
from glslpack.schema import Requirement
from glslpack.source.files import Inclusion, Source
from glslpack.syntax.language import parse_version, split_stage
from glslpack.syntax.outline import CodeLines, Directive
from glslpack.syntax.records import record


def _is_pattern(text: str) -> bool:
    try:
        re.compile(text)
    except re.error:
        return False
    return True


Pattern = Annotated[str, Requirement(_is_pattern, "must be a regular expression")]
VersionText = Annotated[
    str,
    Requirement(
        lambda text: not text or parse_version(text), 'must be a GLSL version, such as "300 es"'
    ),
]
StageName = Literal["vert", "tesc", "tese", "geom", "frag", "comp"]
# Marks a field of `Host` that the user's table cannot set.
_INTERNAL = {"internal": True}

Feed = Literal[
    "time",  # Seconds.
    "time_delta",
    "frame",
    "frame_rate",
    "resolution",  # Pixels; a third component is 1.
    "texel_size",  # 1 / resolution.
    "pointer",  # Pixels, y up, following the pointer at all times.
    "drag",  # Shadertoy's iMouse: xy while a button is down; zw where it went down, else negative.
    "date",  # Year, month from 0, day, seconds since midnight.
    "sample_rate",
    "channel_times",
    "channel_resolutions",
    "size",  # The resolution, without a third component.
    "camera_position",
    # Matrices have 16 numbers; a mat3 gets their upper left part.
    "model",
    "view",
    "projection",
    "model_view",
    "view_projection",
    "model_view_projection",
    "normal_matrix",
]
FeedParts = Feed | Sequence[Feed | float]
"""One feed, or a vector made of feeds and numbers, as in `[0, 0, "size"]`."""

VertexData = Literal["position", "normal", "tangent", "uv", "color"]


class Evidence(NamedTuple):
    """What shows that a shader was written for a host. Every condition that is given must hold."""

    stages: Sequence[StageName] = ()
    versions: Sequence[VersionText] = ()
    """The shader states one of these versions; "" stands for none."""
    one_file: bool = False
    """The file holds several stages."""

    # What the entry itself says, in any branch. A chunk may be written for many hosts.
    has: Sequence[str] = ()
    """All of these names are in the entry's code."""
    tests: Sequence[str] = ()
    """The entry tests a macro that matches one of these globs, and that nothing defines."""
    pattern: Pattern = ""
    """The entry's text, comments included, matches this regular expression."""
    pattern_means: str = "has the host's mark"
    path: Pattern = ""
    """The entry is a file whose path, with `/` between its parts, matches this expression."""

    # What is compiled: the active code, with its chunks.
    uses: Sequence[str] = ()
    """The shader uses one of these names without declaring it. "a b" stands for both."""
    declares: Sequence[str] = ()
    """The shader declares one of these globals. A qualifier may come first, as in "out *"."""
    functions: Sequence[str] = ()
    """The shader defines one of these functions."""
    includes: Sequence[str] = ()
    """The shader has an `#include <name>` that is not a file and matches one of these globs."""
    lacks: Sequence[str] = ()
    """None of these names is anywhere in the shader."""
    lacks_functions: Sequence[str] = ()
    """The shader defines none of these functions, or only under a macro that nothing defines."""
    lacks_precision: bool = False
    """The shader has floats that need a default precision, and states none."""

    needs_support: bool = False
    """The evidence is weak: one of the host's `sibling_names`, `packages` and so on must match."""
    rules_out: bool = False
    """The evidence counts against the host, and voids its weaker evidence for the whole program."""
    strength: int = 0
    """The strongest evidence in any stage decides."""


class TextRule(NamedTuple):
    """A way of writing code that breaks a host which edits shaders as text."""

    pattern: Pattern
    """What must not be in the code. Its first group, if it has one, is the place of the fault."""
    message: str
    help: str = ""
    sees_comments: bool = False


@record
class Host:
    """A library or site that compiles shaders, as it treats one stage.

    The code that a host adds is never written to a bundle.
    """

    name: str = field(metadata=_INTERNAL)
    title: str
    """The kind of shader, as in "p5.js filter"."""
    product: str
    """The library or site, as in "p5.js"."""
    adapter: Adapter = field(default_factory=Adapter, metadata=_INTERNAL)
    """In a data file, the name of a module of this package that has an `ADAPTER`."""

    # What confirms evidence that has `needs_support`.
    sibling_names: Sequence[str] = ()
    """Names that another shader in the folder uses undeclared, written as in `Evidence.uses`."""
    packages: Sequence[str] = ()
    """The npm packages of the host. The project depends on one."""
    manifests: Mapping[str, Pattern] = field(default_factory=dict)
    """Patterns by file name. Such a file, in or above the shader's folder, matches its pattern."""
    nearby_files: Sequence[str] = ()
    """Globs for the host's files. One is in the shader's folder or in the two above it."""

    # What the host writes around the shader.
    version: VersionText = ""
    """The `#version` that the host writes, in place of the shader's own."""
    default_version: VersionText = ""
    """The `#version` that the host writes if the shader has none."""
    keeps_version: bool = False
    """Whether the shader's own `#version` line is written although `version` is compiled."""
    rewrites_version: bool = False
    """Whether the host may compile the shader as another version than the one that is validated."""
    is_native: bool = False
    """Whether the host runs on OpenGL or OpenGL ES, even if its shaders are checked as WebGL's."""
    has_vulkan_rules: bool = False
    """Whether the host compiles for Vulkan, although glslpack checks and draws as for OpenGL."""
    macros: Mapping[str, str | None] = field(default_factory=dict)
    """The macros that the host defines. None leaves one undefined."""
    open_macros: Sequence[str] = ()
    """The macros that the host may define.

    An override of one is used for validation, but is not written to the bundle. One is also turned
    on if the program uses a name that the host declares only under that macro.
    """
    prefix: str = ""
    prefixes: Mapping[str, str] = field(default_factory=dict)
    """Replacements for `prefix`, by the first of `entry_points` that the shader defines."""
    on_use: Mapping[str, str] = field(default_factory=dict)
    """More prefix code by name, added only if the shader uses that name undeclared."""
    stand_in: Mapping[str, str] = field(default_factory=dict)
    """Like `on_use`, but used only if the host's package is missing. `main` is always added."""
    common_file: str = ""
    """The name, without suffixes, of a file beside the shader that goes after the prefix."""
    suffix: str = ""
    """The code that the host writes below the shader. The shader's macros do not reach it."""
    suffixes: Mapping[str, str] = field(default_factory=dict)
    """Replacements for `suffix`, like `prefixes`."""
    stage_macro: str = ""
    """The macro that the host defines to pick this stage out of a file that holds several."""
    entry_points: Sequence[str] = ()
    """The functions that the host calls. A shader defines at least one."""
    empty_shader: str = "void main() {}\n"
    """The smallest shader that the host accepts."""
    includes: Mapping[str, str] = field(default_factory=dict)
    """The text that the host supplies for each `#include <name>`."""
    owns_angle_includes: bool = False
    """Whether every `#include <word>` is left to the host, whose chunks may test any macro."""

    # What the host looks for in the shader's text.
    searched_texts: Sequence[str] = ()
    """Texts that the host looks for, even inside comments."""
    searched_names: Sequence[str] = ()
    """Globs for the names that optimisation must keep."""
    owned_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Named lists of globs for the uniforms and attributes that the host sets. None is mangled."""
    keeps_global_names: bool = False
    """Whether optimisation may remove a global, but not rename it."""
    verbatim_pragmas: Sequence[str] = ()
    """The two pragmas around code that the host finds by its text."""
    verbatim_lines: Mapping[str, Pattern] = field(default_factory=dict)
    """Patterns for the directives, declarations and comments that the host reads."""
    verbatim_calls: Sequence[str] = ()
    """Globs for the functions whose calls the host rewrites as text."""
    searched_uniforms: Sequence[str] = ()
    """Globs for the uniforms that the host finds by the text `NAME;`."""
    replacements: Mapping[str, str] = field(default_factory=dict)
    """Texts that the host replaces before compiling."""
    translations: Mapping[str, str] = field(default_factory=dict)
    """Like `replacements`, by regular expression. They skip comments, and reach host code too."""
    first_line: Pattern = ""
    """A directive that the host sees only at the very top. The bundle moves it there."""
    options: Pattern = ""
    """The `#define` lines that the host lets its users change, or turn off if they have no value.

    Their macros stay open, except in an entry without code, where they only select a program.
    """
    text_rules: Mapping[str, TextRule] = field(default_factory=dict)
    uses_glslang: bool = False
    """Whether the host compiles with glslang, and so refuses a stray `;` that drivers accept."""
    mends_varyings: bool = False
    """Whether the host makes two stages fit each other, so that a mismatch is only a warning."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """The type of each output of the host's own vertex shader, if it has one."""

    # How the host draws.
    cannot_draw: str = ""
    """Why glslpack cannot draw the host's shaders; empty if it can."""
    feeds: Mapping[str, FeedParts] = field(default_factory=dict)
    """The uniforms that the host feeds, by name."""
    typed_feeds: Mapping[str, FeedParts] = field(default_factory=dict)
    """The uniforms that the host feeds, by type and name, as in "float time"."""
    defaults: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """The initial values of the uniforms that users of the host may set."""
    matrices: Mapping[Feed, Sequence[str]] = field(default_factory=dict)
    """The names under which a mat3 or mat4 gets each of the camera's matrices."""
    attributes: Mapping[VertexData, Sequence[str]] = field(default_factory=dict)
    """The names under which a vertex shader gets each part of the mesh."""
    varyings: Mapping[VertexData, Sequence[str]] = field(default_factory=dict)
    """The names under which a lone fragment shader gets each part, besides `coordinates`."""
    unit_quad: bool = False
    """Whether the host's rectangle runs from 0 to 1, not -1 to 1, in a world with y down."""
    buffer_macros: Mapping[str, str] = field(default_factory=dict)
    """With `u_buffer = "BUFFER_"`, `u_buffer0` reads the shader itself, compiled with BUFFER_0."""
    buffer_file: str = ""
    """A regular expression for the end of a buffer's file name, without suffixes, in any case."""
    sorts_buffers: bool = False
    """Whether buffers run in the order of their names, whichever reads which."""
    ignores_alpha: bool = False
    """Whether the canvas is opaque whatever the shader writes. Buffers keep their alpha."""
    keeps_pixels: bool = False
    """Whether buffers and the canvas are never cleared, so that a discarded pixel stays."""
    linear_colors: bool = False
    """Whether a uniform's `#rrggbb` is sRGB, and reaches the shader as linear values."""
    buffer_replacements: Mapping[str, str] = field(default_factory=dict)
    """Texts in the host's own code that differ when it draws into a buffer."""
    channels: Sequence[str] = ()
    """The samplers whose sizes make up the feed "channel_resolutions"."""
    coordinates: Sequence[str] = ()
    """The vec2 inputs that run from 0 to 1 across the canvas."""
    top_left_origin: bool = False
    """Whether `coordinates` and textures have (0, 0) at the top left."""
    repeats_textures: bool = False
    """Whether textures tile and have mipmaps; if not, their edges are clamped."""
    premultiplies: bool = False
    """Whether colours, in textures and in the output, are already multiplied by their alpha."""

    # What to tell the user, by diagnostic code.
    help: Mapping[str, str] = field(default_factory=dict)
    notes: Mapping[str, str] = field(default_factory=dict)

    # Filled in for one shader.
    reason: str = field(default="", metadata=_INTERNAL)
    """Why this host was detected; empty if the user named it."""
    suspected_hosts: Mapping[str, str] = field(default_factory=dict, metadata=_INTERNAL)
    """For each name in the shader that was unconfirmed evidence for some host, that host."""
    injected_code: str = field(default="", metadata=_INTERNAL)
    """The code that the application puts after the prefix: the config's `declare`."""
    registered_chunks: Mapping[str, Source] = field(default_factory=dict, metadata=_INTERNAL)
    """The chunks that the application gives the host, by the names of their includes."""
    linked_common: LinkedShader | None = field(default=None, metadata=_INTERNAL)
    """The `common_file` beside the shader, with its overrides."""
    common_overrides: Sequence[str] = field(default=(), metadata=_INTERNAL)
    """The names of the overrides that changed the common file."""
    header: str = field(default="", metadata=_INTERNAL)
    """A comment that the host reads, and that must stay at the top."""
    missing_package: str = field(default="", metadata=_INTERNAL)
    """The package that holds the host's code, if it was not found."""
    uses_stand_in: bool = field(default=False, metadata=_INTERNAL)
    """Whether `stand_in` takes the place of the host's package."""
    files: Sequence[str] = field(default=(), metadata=_INTERNAL)
    """The files that were tried or read to get the host's code."""

    @property
    def common(self) -> Source | None:
        """The `common_file` beside the shader, as it is written."""
        return self.linked_common.sources[0] if self.linked_common else None

    @property
    def preamble(self) -> str:
        """What the host writes below `#version`: its macros, its prefix and the project's code."""
        macros = self.macros.items()
        lines = [f"#define {name} {text}\n" for name, text in macros if text is not None]
        texts = (
            text.removesuffix("\n") + "\n" for text in (self.prefix, self.injected_code) if text
        )
        return "".join([*lines, *texts])

    @property
    def adds_code(self) -> bool:
        """Whether the host compiles anything other than the bundle as it is."""
        has_macros = self.macros and any(text is not None for text in self.macros.values())
        is_given = self.default_version or has_macros or self.injected_code or self.linked_common
        return bool(is_given) or self.has_own_code

    @property
    def has_own_code(self) -> bool:
        """Whether the host adds more than a default version, macros and the application's code."""
        texts = self.version or self.prefix or self.suffix
        return bool(texts or self.replacements or self.translations or self.has_chunks)

    @property
    def has_chunks(self) -> bool:
        return self.owns_angle_includes or bool(self.includes)

    def buffer_owner(self, file: str) -> str | None:
        """The shader that a buffer's file belongs to, as `sea` for `sea_bufA.glsl`; else None."""
        stem = split_stage(os.path.basename(file))[0]
        match = re.fullmatch(rf"(.*?)[ _.-]*(?:{self.buffer_file})", stem, re.IGNORECASE)
        return match[1] if match and self.buffer_file else None

    def pass_macros(self, names: Iterable[str]) -> dict[str, str]:
        """For each buffer's sampler among the names, the macro that selects its pass."""
        stems = ((name, name.rstrip("0123456789")) for name in names)
        return {
            name: self.buffer_macros[stem] + name[len(stem) :]
            for name, stem in stems
            if stem in self.buffer_macros and stem != name
        }

    def selects_pass(self, macro: str) -> bool:
        """Whether a macro is one such as `BUFFER_0`, under which a file is compiled again."""
        return macro[-1:].isdigit() and macro.rstrip("0123456789") in self.buffer_macros.values()

    def resolves(self, name: str) -> bool:
        """Whether `#include <name>` is left in the bundle, for the host."""
        return name in self.includes or (self.owns_angle_includes and name.isidentifier())

    def is_option(self, define: Directive, at: Inclusion) -> bool:
        """Whether a `#define` in this file is one of the host's `options`."""
        if not (self.options and re.search(self.options, define.text)):
            return False
        pieces = at.source.pieces
        if any(line.guard == define.subject for line in at.source.directives):
            return False
        return bool(at.parent) or any(isinstance(p, CodeLines) and not p.is_blank for p in pieces)

    def injecting(self, declare: str, defines: Iterable[tuple[str, str]]) -> "Host":
        """The host with the code and macros that the application adds. The macros stay open."""
        if not (macros := dict(defines)) and not declare:
            return self
        names = [name.partition("(")[0] for name in macros]
        open_macros = (*self.open_macros, *names)
        return replace(
            self, injected_code=declare, macros={**self.macros, **macros}, open_macros=open_macros
        )
