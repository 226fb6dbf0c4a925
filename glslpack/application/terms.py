"""The small language that JavaScript and Python are translated to, and that the evaluator reads."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from glslpack.application.recognition import may_have_shaders
from glslpack.application.values import GlslLiteral, Site, Value
from glslpack.source.code_files import is_python_file
from glslpack.source.embedded import Region
from glslpack.source.files import Source
from glslpack.syntax.cached import cached_property
from glslpack.syntax.tokens import names_in

Term: TypeAlias = (
    "Constant | Template | Name | Argument | Member | Call | Operation | Conditional | ListOf"
    " | RecordOf | Spread | Function | ClassOf | Import | Assign | Block | Return | Loop | Opaque"
    " | FunctionWide"
)

_PROSE = re.compile(r'`[^`]*`|"""[^"]*"""|(?m:^[ \t]*(?://|#|\*).*)')

THIS = "this"
SUPER = "super"
CONSTRUCTOR = "constructor"
INITIALISER = "<fields>"
TAG = "<tag>"
"""The function that is called with the tag of a tagged template, and the template."""
DEFAULT_EXPORT = "default"


class Constant(NamedTuple):
    value: Value


class Splice(NamedTuple):
    """An expression inside a string. `format` is a format specification of Python's."""

    term: Term
    site: Site
    format: str = ""


class Template(NamedTuple):
    """A string literal."""

    parts: Sequence[Region | Splice]
    site: Site


class Name(NamedTuple):
    name: str


class Argument(NamedTuple):
    """What the running function was given at a position, or under a keyword."""

    position: int | None
    keyword: str = ""


class Member(NamedTuple):
    owner: Term
    key: "Term | str"
    site: Site | None = None
    """Where the key is written."""


class Call(NamedTuple):
    callee: Term
    arguments: Sequence[Term]
    site: Site
    keywords: "Sequence[tuple[str, Term] | Spread]" = ()


class Operation(NamedTuple):
    """An operator with its operands. A sum may have more than two."""

    operator: str
    operands: Sequence[Term]
    site: Site


class Conditional(NamedTuple):
    """An `if` or a `?:`. Conditions with one `label`, their text, have one outcome."""

    test: Term
    label: str
    if_true: Term
    if_false: Term


class ListOf(NamedTuple):
    items: Sequence[Term]


class Spread(NamedTuple):
    term: Term


class RecordOf(NamedTuple):
    entries: "Sequence[tuple[Term | str, Term] | Spread]"
    site: Site
    key_sites: Sequence[Site] = ()
    """Where each entry, or at least its key, is written."""


@dataclass(eq=False)
class Function:
    """A function. Most are never needed, so its body is translated on first use."""

    site: Site
    name: str
    translate: Callable[[], Term]
    """Gives the body, which starts by assigning each `Argument` to its parameter."""
    binds_this: bool = True

    @cached_property
    def body(self) -> Term:
        return self.translate()

    @cached_property
    def size(self) -> int:
        """Its length, without templates and comments."""
        return len(_PROSE.sub("", self.site.text))

    @cached_property
    def words(self) -> frozenset[str]:
        return names_in(self.site.text)

    @cached_property
    def may_hold_glsl(self) -> bool:
        return may_have_shaders(self.site.text)


class ClassOf(NamedTuple):
    base: "Term | None"
    members: Sequence[tuple[str, Term]]
    """Its methods and its own fields."""
    initialiser: Function | None = None
    """Sets the fields of a new instance."""


class Import(NamedTuple):
    """One export of a module or, without a name, the module."""

    module: str
    name: str = ""


class Assign(NamedTuple):
    target: "Name | Member"
    value: Term
    declares: bool = False
    """Whether it makes a variable in the nearest scope."""
    names: tuple[str, ...] = ()
    """What to call a shader that it is the first to hold."""


class Block(NamedTuple):
    """Terms in order. Its value is that of the last."""

    terms: Sequence[Term]
    is_scope: bool = False


class FunctionWide(NamedTuple):
    """Declarations whose variables belong to the whole function."""

    term: Term


class Return(NamedTuple):
    """The end of a function. Without a value, it throws."""

    value: "Term | None"


class Loop(NamedTuple):
    """A loop. Its body finds each of `items` in the variable `ITEM`."""

    items: Term
    body: Term
    site: Site


ITEM = "<item>"
PATTERN = "<pattern>"
INDEXES = "<indexes>"
"""A method that gives the indexes of an array."""


class Opaque(NamedTuple):
    """Something that the evaluator does not model. Its parts are read, and its value is unknown."""

    parts: Sequence[Term] = ()


NOTHING = Constant(None)
OPAQUE = Opaque()


class ScriptTag(NamedTuple):
    """A script tag that holds no JavaScript."""

    text: Template
    type: str


@dataclass(eq=False)
class Module:
    """One of the application's files, translated."""

    file: Source
    body: Term = NOTHING
    functions: list[Function] = field(default_factory=list)
    """The functions that have been met."""
    outer_functions: list[Function] = field(default_factory=list)
    """The functions that are in no other."""
    imports: list[str] = field(default_factory=list)
    """The modules that it imports, as it names them."""
    reexports: list[str] = field(default_factory=list)
    """The modules whose every export it passes on."""
    scripts: list[str] = field(default_factory=list)
    """For a page, the address of each script that it loads."""
    elements: dict[str, ScriptTag] = field(default_factory=dict)
    """For a page, the script tags that hold no JavaScript, by their ids."""
    glsl: Mapping[GlslLiteral, Template] = field(default_factory=dict)
    """The strings that may be GLSL, among those that have been met."""
    is_classic: bool = True
    """Whether it is a script that shares its variables with the others on its page."""
    broken_at: int | None = None
    """The offset of its first syntax error."""
    sound_until: int | None = None
    """The offset from which on that error may have changed what is a string."""

    @property
    def is_python(self) -> bool:
        return is_python_file(self.file.path)


def is_absent(term: Term, site: Site) -> Term:
    """The test for a missing value, as a default value needs it."""
    return Operation("==", [term, NOTHING], site)


def with_default(term: Term, default: Term, site: Site) -> Term:
    """A term's value or, if it has none, the default."""
    held = Name("<given>")
    test = Conditional(is_absent(held, site), f"{site.text} is left out", default, held)
    return Block([Assign(held, term, declares=True), test])


def logical(operator: str, left: Term, right: Term, label: str) -> Term:
    """`left and right`, or `left or right`."""
    held = Name("<left>")
    branches = (right, held) if operator == "and" else (held, right)
    return Block([Assign(held, left, declares=True), Conditional(held, label, *branches)])
