"""glslify's modules: which of them a bundle has, and what each one requires and exports."""

from dataclasses import dataclass, field
from typing import NamedTuple

from glslpack.diagnostics import Code, Diagnostic
from glslpack.source.files import Inclusion
from glslpack.source.glslify import Pragma, foreign_transforms, parse_pragma
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import TOKEN_OR_SPACE, is_name

MACRO = "GLSLIFY"
"""Defined as 1 in a shader that has one of glslify's pragmas."""

_USAGE = "write NAME = require(PATH), export(NAME) or import(PATH) after #pragma glslify:"


class Global(NamedTuple):
    """A top-level name of a module; with None for the name, whatever the module exports."""

    module: "Module"
    name: str | None


Link = tuple[Global | str, ...]
"""What takes the place of a name: other globals, and the text between them."""


@dataclass(eq=False)
class Module:
    """A scope of top-level names: the entry's, or a required file's with one set of bindings."""

    links: dict[str, Link] = field(default_factory=dict)
    """The module's bindings, and the names that it gives to other modules' exports."""
    export: str | None = None
    export_pragma: tuple[Inclusion, Directive] | None = None
    stands_in_for: Link | None = None
    """What another branch requires under the same alias. This export takes that one's name."""

    def link(self, expression: str) -> Link:
        """Converts an expression written in this module to a link that another module can hold."""
        link: list[Global | str] = []
        for token in TOKEN_OR_SPACE.findall(expression):
            is_global = is_name(token) and link[-1:] != ["."]
            link += self.links.get(token, [Global(self, token)]) if is_global else [token]
        return tuple(link)


class ModuleTable:
    """The modules of one expansion of an entry. Faults are added to `diagnostics`."""

    def __init__(self, resolver: IncludeResolver, diagnostics: list[Diagnostic]) -> None:
        self._resolver, self._diagnostics = resolver, diagnostics
        self.root = Module()
        """The entry's scope, which also holds every chunk that is pasted by `#include`."""
        self.instances: dict[object, Module] = {}
        self._owners: dict[Inclusion, Module] = {}
        self._packages: set[str | None] = set()
        self.manifests: dict[str, None] = {}
        """The paths at which a package.json was looked for, in order."""

    @property
    def is_used(self) -> bool:
        """Whether a pragma of glslify's has been met."""
        return bool(self._packages)

    def owner(self, inclusion: Inclusion) -> Module:
        return self._owners.get(inclusion, self.root)

    def read(self, directive: Directive, at: Inclusion, is_live: bool) -> Pragma | None:
        """Parse a `#pragma glslify`, and take note of an export. None if it has no effect."""
        self._refuse_transforms(directive, at)
        if not is_live:
            return None
        if not (pragma := parse_pragma(directive)):
            message = "this is not a require, an export or an import; transforms are not supported"
            self._report(directive, at, "glslify", message, _USAGE)
        elif pragma.verb == "export":
            module = self.owner(at)
            module.export, module.export_pragma = pragma.subject, (at, directive)
        return pragma

    def enter(self, pragma: Pragma, inclusion: Inclusion, at: Inclusion, is_open: bool) -> None:
        """Put a required file in its own module, and an imported one in that of its importer.

        `is_open` says that the pragma stands under an open condition.
        """
        module = user = self.owner(at)
        if pragma.verb == "require":
            bindings = tuple((name, user.link(value)) for name, value in pragma.bindings)
            key = (inclusion.source.path, bindings)
            module = self.instances.setdefault(key, Module(dict(bindings)))
            export = (Global(module, None),)
            earlier = user.links.get(pragma.alias, export)
            if is_open and earlier != export:
                module.stands_in_for = earlier
            else:
                user.links[pragma.alias] = export
        self._owners[inclusion] = module

    def check_export(self, inclusion: Inclusion, directive: Directive, at: Inclusion) -> None:
        """Report a required file that has been pasted, and has exported nothing."""
        pragma = parse_pragma(directive)
        if pragma and pragma.verb == "require" and not self.owner(inclusion).export:
            name = inclusion.source.name
            help = f"end {name} with #pragma glslify: export(NAME), or #include it instead"
            self._report(directive, at, pragma.subject, f"{name} exports nothing", help)

    def _refuse_transforms(self, directive: Directive, at: Inclusion) -> None:
        path, tried, *_ = self._resolver.find_manifest(at.source.path)
        self.manifests |= dict.fromkeys(tried)
        manifest = self._resolver.manifest(path) if path and path not in self._packages else {}
        if path and (names := foreign_transforms(manifest)):
            where = self._resolver.display(path)
            message = f"glslify's transforms are not supported, and {where} lists {names[0]}"
            help = f"write plain GLSL where {names[0]} was needed, and take it off that list"
            self._report(directive, at, "glslify", message, help)
        self._packages.add(path)

    def _report(self, pragma: Directive, at: Inclusion, part: str, message: str, help: str) -> None:
        error = at.directive_diagnostic(pragma, part, Code.GLSLIFY, message, help=help)
        self._diagnostics.append(error)
