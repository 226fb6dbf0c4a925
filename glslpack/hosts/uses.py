"""The schema of what a host's file says about the application's code: its uses and bindings."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from glslpack.hosts.schema import Pattern, StageName

PictureSetting = Literal[
    "srgb", "top-first", "bottom-first", "nearest", "linear", "mipmap", "clamp", "repeat"
]
"""A texture's sRGB decoding, its row at v = 0, its filter or its wrap."""


class UseRule(NamedTuple):
    """A call by which an application gives shaders to a host.

    A *slot* is a place in that call: `0` is the first argument, `vertex_shader` one by keyword,
    `1.vertex` a property of one, and `this.fragmentShader` a property of the object that it makes,
    which starts with those of its options. `a|b` is the first of two slots that has a value.
    """

    calls: Sequence[str] = ()
    """The functions, classes and JSX tags. Without any, every object counts, as `this`.

    An object shows which stages are one program, but not who compiles them.
    """
    stages: Mapping[Literal[StageName, "task", "mesh"], str] = {}
    """The slot of each stage's source."""
    defines: str = ""
    """The slot of an object whose properties become macros."""
    when: Mapping[str, str] = {}
    """Slots, each with the name of the constant that it must hold."""
    declares: str = ""
    """A uniform that the host may declare for each such call, with a slot in braces."""
    hook: str = ""
    """The slot of a function that may edit the sources, as properties of its first argument."""
    hook_stages: Mapping[StageName, str] = {}
    """The name of each of those properties."""
    hook_defines: str = ""
    """The slot of the macros that the hook adds. In it, `hook` means the hook's first argument."""
    built_in: Mapping[str, str] = {}
    """For each call that takes no source, the name of the host's shader: `a` for `a_vert`."""
    macros: Mapping[str, Mapping[str, str]] = {}
    """The macros that some of the calls define."""
    features: Mapping[str, str] = {}
    """Macros, each with the slot that turns it on."""
    exact_features: Sequence[str] = ()
    """The `features` that nothing but their slot turns on."""
    target: str = ""
    skips_blank_line: bool = False
    """Whether the host drops a first line that is blank."""
    takes_chunks: bool = False
    """Whether a source may have no entry point. Such a source is a chunk, and not a stage."""
    takes_ids: bool = False
    """Whether a source may be given as the id of a script tag."""
    takes_paths: bool = False
    """Whether a source is given as the path of its file."""
    store: str = ""
    """The name of a table in which the host looks a source up, if its slot has only a name."""
    store_suffixes: Mapping[StageName, Sequence[str]] = {}
    """The suffixes that the host adds to that name, for each stage."""
    chunks: str = ""
    """The name of the table in which an application registers its own `#include`s."""
    chunk_removals: Sequence[Pattern] = ()
    """Patterns for the text that the host's build removes from its own chunks."""

    # For an API with one call a stage.
    source: str = ""
    """The slot of a source whose stage is named by a constant, here or where `shader` was made."""
    shader: str = ""
    """The slot of the object that stands for a stage; `*` for every argument."""
    program: str = ""
    """The slot of the object to which `shader` is attached."""
    stage_constants: Mapping[str, StageName] = {}

    def is_for(self, call: str) -> bool:
        return call in self.calls or call in self.built_in

    def built_in_chunks(self, call: str) -> dict[str, str]:
        """By stage, the chunk that holds the host's own shader for a call, if it has one."""
        own = self.built_in.get(call)
        return {stage: f"{own}_{stage}" for stage in self.hook_stages if own}


class BindingRule(NamedTuple):
    """A way in which an application names the uniforms or the attributes of a program.

    Its slots are those of `UseRule`, and `owner`, the object whose method is called.
    """

    calls: Sequence[str] = ()
    """The calls. Without any, the rule is for the object with the stages, or a hook's argument."""
    kind: Literal["uniform", "attribute"] = "uniform"
    program: str = ""
    """The slot of the program, or of its geometry. Without one, the call is the use itself."""
    table: str = ""
    """The slot of an object with a property for each name."""
    inner: str = ""
    """The key that holds the value in each property of the table, as in `{ value: 1 }`; if any."""
    sets_all: bool = False
    """Whether nothing but the host sets a uniform that is not in the table."""
    supplied: Sequence[str] = ()
    """Globs for the uniforms that the host sets."""
    name: str = ""
    """The slot of the name, in a call that is about one uniform or attribute."""
    value: str = ""
    may_be_longer: bool = False
    """Whether the host ignores the end of an array that is too long for a vector."""
    setters: Mapping[str, str] = {}
    """The calls that take this call's result and a value, each with the type that it sets."""
    color_names: Mapping[str, str] = {}
    """The `#rrggbb` of each colour name whose meaning differs from CSS's."""


class InputRules(NamedTuple):
    """How an application gives a host's programs their inputs. A host inherits these keys."""

    bindings: Mapping[str, BindingRule] = {}
    value_types: Mapping[str, str] = {}
    """The GLSL type of what each class or function makes; "color" for a vec3 that is a colour."""
    value_defaults: Mapping[str, Sequence[float]] = {}
    """A class's defaults for omitted arguments. Without them, one argument fills a vector."""
    value_methods: Mapping[str, Literal["same", "set", "scale", "normalize"]] = {}
    """What each method of a vector or a colour returns."""
    byte_colors: Sequence[str] = ()
    """The functions that make a colour of a CSS string, or of levels up to 255."""
    picture_settings: Mapping[str, Sequence[PictureSetting]] = {}
    """A texture's settings, by the call that makes it or by a property, as in "flipY false"."""
    meshes: Sequence[str] = ()
    """The calls that join a geometry, their first argument, to a program, their second."""
    mesh_properties: Sequence[str] = ()
    """The properties of a mesh that hold its geometry and its program."""
    geometries: Mapping[str, str] = {}
    """For each class of geometry, the most similar of glslpack's own meshes."""
