"""What a rule is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from glslpack.diagnostics import Diagnostic
from glslpack.hosts import Host
from glslpack.link.bundle import Bundle
from glslpack.syntax.program import Program


@dataclass(frozen=True, eq=False)
class Subject:
    bundle: Bundle
    """The whole shader, with whatever the host puts around it."""
    target: str
    host: Host

    @property
    def program(self) -> Program:
        return self.bundle.program


Rule = Callable[[Subject], Iterable[Diagnostic]]
