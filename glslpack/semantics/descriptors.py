"""The descriptors that a Vulkan shader uses: its buffers, images and samplers, by binding."""

from typing import NamedTuple

from glslpack.semantics.reachability import reachable_items
from glslpack.semantics.reflection import Variable, read_interface
from glslpack.syntax.scopes import global_uses
from glslpack.syntax.unit import TranslationUnit

CONFLICT_HELP = "a binding holds one kind of resource: give one of the two another number"

# By a word in the type's name; the first that fits counts. One combined image sampler can serve
# as a texture and as a sampler, so those three are one kind.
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
    name: str
    line: int

    @property
    def place(self) -> str:
        return f"set {self.set}, binding {self.binding}"

    def conflicts_with(self, other: "Descriptor") -> bool:
        """Whether no pipeline layout can serve both."""
        return self.place == other.place and self.kind != other.kind


def used_descriptors(unit: TranslationUnit) -> list[Descriptor]:
    """The descriptors that `main` may reach, in order. Vulkan ignores the others.

    Arrays without a size are left out: bindless code overlays those on purpose.
    """
    interface = read_interface(unit, has_sets=True)
    reached = (item.declaration for item in reachable_items(unit, ["main"]))
    used = frozenset().union(*(global_uses(code.text) for code in reached if code.function))
    kinds = [(uniform, _opaque_kind(uniform)) for uniform in interface.uniforms]
    kinds += [(block, _buffer_kind(block)) for block in interface.blocks]
    descriptors = []
    for variable, kind in kinds:
        numbers = variable.layout.numbers
        names = [variable.name] if variable.name else [member.name for member in variable.members]
        is_placed = "set" in numbers and "binding" in numbers and None not in variable.sizes
        if kind and is_placed and not used.isdisjoint(names):
            name = variable.name or variable.type
            descriptors.append(
                Descriptor(numbers["set"], numbers["binding"], kind, name, variable.line)
            )
    return sorted(descriptors, key=lambda descriptor: descriptor.line)


def _opaque_kind(uniform: Variable) -> str | None:
    kinds = (kind for word, kind in _KINDS.items() if word in uniform.type)
    return None if uniform.members else next(kinds, None)


def _buffer_kind(block: Variable) -> str:
    return "a storage buffer" if "buffer" in block.qualifiers else "a uniform buffer"
