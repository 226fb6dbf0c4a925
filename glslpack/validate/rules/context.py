"""What a rule is given."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from glslpack.diagnostics import Diagnostic
from glslpack.hosts import RAW, Host
from glslpack.link.bundle import Bundle
from glslpack.syntax.unit import Item, TranslationUnit
from glslpack.validate.extensions import requested_extensions
from glslpack.validate.targets import Profile


@dataclass(frozen=True, eq=False)
class RuleContext:
    bundle: Bundle
    """The whole shader, with whatever the host puts around it."""
    target: str
    host: Host = RAW

    @property
    def unit(self) -> TranslationUnit:
        return self.bundle.unit

    @cached_property
    def profile(self) -> Profile:
        extensions = requested_extensions(self.bundle, self.target)
        return Profile(self.target, self.bundle.version, self.bundle.stage, extensions)

    def find(self, word: str, pattern: str = "") -> Iterator[tuple[Item, int]]:
        """Each place where the word stands in active code or, near it, the pattern matches."""
        for item in self.unit.items if word in self.unit.names else ():
            if word in item.declaration.names:
                for match in re.finditer(pattern or rf"\b{word}\b", item.declaration.text):
                    yield item, match.start(match.lastindex or 0)

    def place(self, item: Item, offset: int) -> str:
        return self.bundle.place(item.position(offset)[0])


Rule = Callable[[RuleContext], Iterable[Diagnostic]]
