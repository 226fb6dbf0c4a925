"""What a rule is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from glslpack.diagnostics import Diagnostic
from glslpack.hosts import Host, load_host
from glslpack.link.bundle import Bundle
from glslpack.syntax.unit import Item, TranslationUnit
from glslpack.validate.places import Place, occurrences
from glslpack.validate.targets import Profile, is_vulkan, webgl_has


@dataclass(frozen=True, eq=False)
class RuleContext:
    """A shader and what it is held to, with the facts about it that several rules need."""

    bundle: Bundle
    """The whole shader, with whatever the host puts around it."""
    target: str
    host: Host = field(default_factory=load_host)
    wants_spirv: bool = False

    @property
    def is_vulkan(self) -> bool:
        return is_vulkan(self.target)

    @property
    def is_spirv(self) -> bool:
        """Whether it takes a compiler to SPIR-V. In OpenGL, specialisation constants need that."""
        if self.target == "gl" and not self.wants_spirv:
            return not self.unit.names.isdisjoint(("constant_id", "local_size_x_id"))
        return self.wants_spirv or self.is_vulkan

    @property
    def unit(self) -> TranslationUnit:
        return self.bundle.unit

    @cached_property
    def profile(self) -> Profile:
        extensions = requested_extensions(self.bundle, self.target)
        return Profile(self.target, self.bundle.version, self.bundle.stage, extensions)

    @cached_property
    def prototyped(self) -> set[str]:
        """The functions that have a declaration without a body."""
        declarations = [item.declaration for item in self.unit.items]
        return {each.function for each in declarations if each.function and each.text[-1] == ";"}

    @cached_property
    def code(self) -> str:
        """The active code after macro expansion, without comments."""
        return "".join([item.declaration.text for item in self.unit.items])

    def items_with(self, word: str) -> list[Item]:
        """The items in which a name or keyword stands."""
        items = self.unit.items if word in self.unit.names else ()
        return [item for item in items if word in item.declaration.names]

    def find(self, word: str) -> list[Place]:
        """Each place where a name or keyword stands in active code."""
        items = self.items_with(word)
        return [place for item in items for place in occurrences(word, item, self.bundle)]


Rule = Callable[[RuleContext], Iterable[Diagnostic]]
"""A rule that looks at the shader as a whole."""


def requested_extensions(bundle: Bundle, target: str) -> frozenset[str]:
    """The extensions that the bundle turns on, in any branch, and a WebGL target has."""
    lines = (directive for directive, _ in bundle.directives("extension"))
    names = (each.subject for each in lines if "disable" not in each.names)
    return frozenset(name for name in names if webgl_has(name, target, bundle.version))
