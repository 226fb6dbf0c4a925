"""A use: what the application's code says about one program."""

from typing import NamedTuple


class Use(NamedTuple):
    """Which shaders in strings are one program, and how the application has them compiled."""

    stages: tuple[tuple[str, str], ...]
    """Each stage, as in "frag", with the path of its `EmbeddedSource`."""
    files: tuple[str, ...]
    """The real paths of the files that hold its text, or that use it."""
    reads: tuple[str, ...] = ()
    """The other files that were read for those, and from which a constant may come."""
    host: str = ""
    """Empty if the code does not show it."""
    reason: str = ""
    """Where the code gives the shaders to that host, as in "a.js:4 gives it to createShader"."""
    packages: tuple[str, ...] = ()
    """The packages that those files import, which support evidence for a host."""
    target: str = ""
    defines: tuple[tuple[str, str], ...] = ()
    declare: str = ""
    open_macros: tuple[str, ...] = ()
    """The macros that the application is seen to set later, and other names that it may supply."""
    has_open_macros: bool = True
    """Whether it may define yet others. Any name in capitals may then be one."""
    has_open_chunks: bool = True
    """Whether the application may resolve includes in a way that was not seen."""
    is_bundled: bool = False
    """Whether a tool resolves its includes before the host gets it."""

    @property
    def is_complete(self) -> bool:
        """Whether the text was followed all the way to its host."""
        return bool(self.host)
