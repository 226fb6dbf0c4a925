"""Keeps track of where each top-level chunk has been pasted, so that it takes effect once."""

from dataclasses import dataclass, field

from glslpack.link.branches import Branches, implies
from glslpack.link.bundle import GENERATED_PREFIX, BundlePart, generated
from glslpack.source.files import Inclusion


@dataclass(eq=False, repr=False)
class _PastedChunk:
    """Where a chunk has been pasted so far."""

    places: list[Branches] = field(default_factory=list)
    unguarded_start: tuple[int, Inclusion] | None = None
    guard: str | None = None


class ChunkCopies:
    """The copies of chunks in one expansion of an entry. Copies of one chunk share a key."""

    def __init__(self) -> None:
        self._chunks: dict[object, _PastedChunk] = {}
        self._late_guards: dict[int, list[BundlePart]] = {}

    def is_new(self, key: object, place: Branches) -> bool:
        """Whether a place can be reached without passing an earlier copy. If so, records a copy."""
        places = self._chunks.setdefault(key, _PastedChunk()).places
        if any(implies(place, earlier) for earlier in places):
            return False
        places.append(place)
        return True

    def guard(self, key: object, index: int, at: Inclusion) -> str | None:
        """The macro that guards a new copy, which starts at part `index`. The first needs none."""
        chunk = self._chunks[key]
        if chunk.unguarded_start is None:
            chunk.unguarded_start = (index, at)
        elif chunk.guard is None:
            chunk.guard = f"{GENERATED_PREFIX}ONCE_{sum(map(len, self._late_guards.values())) + 1}"
            start, first_at = chunk.unguarded_start
            marker = generated(f"#define {chunk.guard}\n", first_at)
            self._late_guards.setdefault(start, []).extend(marker)
        return chunk.guard

    def define_guards(self, parts: list[BundlePart]) -> None:
        """Inserts the `#define` of each guard at its chunk's first copy."""
        for index in sorted(self._late_guards, reverse=True):
            parts[index:index] = self._late_guards[index]
