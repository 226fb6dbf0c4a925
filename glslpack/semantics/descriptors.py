"""The descriptors of a Vulkan shader: its buffers, images and samplers, by binding."""

from typing import NamedTuple

from glslpack.semantics.reachability import globals_used_by_main
from glslpack.semantics.reflection import Interface
from glslpack.semantics.variables import Variable
from glslpack.syntax.unit import TranslationUnit

CONFLICT_HELP = "a binding holds one kind of resource: give one of the two another number"

# The first key that is part of the type's name gives the kind. A combined image sampler can also
# serve as a texture or as a sampler, so those three are one kind.
_KINDS = {
    "samplerBuffer": "a uniform texel buffer",
    "textureBuffer": "a uniform texel buffer",
    "imageBuffer": "a storage texel buffer",
    "sampler": "a texture or sampler",
    "texture": "a texture or sampler",
    "image": "a storage image",
    "subpassInput": "an input attachment",
    "accelerationStructure": "an acceleration structure",
}


class Descriptor(NamedTuple):
    """A resource at a binding of a descriptor set."""

    set: int
    binding: int
    kind: str
    """What the binding must hold, such as "a uniform buffer"."""
    variable: Variable
    unit: TranslationUnit

    @property
    def name(self) -> str:
        return self.variable.name or self.variable.type

    @property
    def place(self) -> str:
        return f"set {self.set}, binding {self.binding}"

    @property
    def is_used(self) -> bool:
        """Whether `main` may use it. Vulkan ignores unused descriptors."""
        return not globals_used_by_main(self.unit).isdisjoint(self.variable.global_names)

    def conflicts_with(self, other: "Descriptor") -> bool:
        """Whether no pipeline layout can serve both."""
        is_shared = (self.set, self.binding) == (other.set, other.binding)
        return is_shared and self.kind != other.kind and self.is_used and other.is_used


def descriptors_of(unit: TranslationUnit, interface: Interface) -> list[Descriptor]:
    """The descriptors in a unit's interface, in order.

    Arrays without a size are left out, since bindless code gives those one binding on purpose.
    """
    kinds = [(uniform, _opaque_kind(uniform)) for uniform in interface.uniforms]
    kinds += [(block, _buffer_kind(block)) for block in interface.blocks]
    descriptors = []
    for variable, kind in sorted(kinds, key=lambda pair: pair[0].line):
        numbers = variable.layout.numbers
        number = numbers.get("set") if "set" in variable.layout.names else 0
        if kind and number is not None and "binding" in numbers and None not in variable.sizes:
            descriptors.append(Descriptor(number, numbers["binding"], kind, variable, unit))
    return descriptors


def _opaque_kind(uniform: Variable) -> str | None:
    kinds = (kind for word, kind in _KINDS.items() if word in uniform.type)
    return None if uniform.members else next(kinds, None)


def _buffer_kind(block: Variable) -> str:
    return "a storage buffer" if "buffer" in block.qualifiers else "a uniform buffer"
