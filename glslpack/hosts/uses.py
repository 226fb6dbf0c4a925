"""The schema of a host's `[[uses]]`: the calls by which an application gives it shaders."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from glslpack.hosts.schema import StageName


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
    """The slot of a function that may edit the text, which is then not known to be final."""
    target: str = ""
    skips_blank_line: bool = False
    """Whether the host drops a first line that is blank."""
    takes_ids: bool = False
    """Whether a source may be given as the id of a script tag."""
    chunks: str = ""
    """The name of the table in which an application registers its own `#include`s."""

    # For an API with one call a stage.
    source: str = ""
    """The slot of a source whose stage is named by a constant, here or where `shader` was made."""
    shader: str = ""
    """The slot of the object that stands for a stage; `*` for every argument."""
    program: str = ""
    """The slot of the object to which `shader` is attached."""
    stage_constants: Mapping[str, StageName] = {}
