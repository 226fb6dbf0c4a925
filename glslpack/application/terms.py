"""The intermediate language that JavaScript and Python are translated to, for the evaluator."""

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
"""The method that sets the fields of a new instance."""
TAG = "<tag>"
"""The function that is called with the tag of a tagged template, and the template."""
DEFAULT_EXPORT = "default"
ITEM = "<item>"
"""The variable that holds a loop's current item."""
PATTERN = "<pattern>"
"""The field of a regular expression's object that holds its pattern, if that is plain text."""
INDEXES = "<indexes>"
"""A method that gives the indexes of an array."""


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
    """The argument of the current function at a position, or with a keyword."""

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
    """An `if` or a `?:`. `label` is the test's text: equal labels get the same outcome."""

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
        """The length of its text, without template strings and comments."""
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
    """The names by which to call a shader, if this is the first variable to hold it."""


class Block(NamedTuple):
    """Terms in order. Its value is that of the last."""

    terms: Sequence[Term]
    is_scope: bool = False


class FunctionWide(NamedTuple):
    """A `var` statement, whose variables belong to the whole function."""

    term: Term


class Return(NamedTuple):
    """A `return` or, without a value, a `throw`."""

    value: "Term | None"


class Loop(NamedTuple):
    """A loop. Its body finds each of `items` in the variable `ITEM`."""

    items: Term
    body: Term
    site: Site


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
    """The functions that have been translated so far, but for their bodies."""
    outer_functions: list[Function] = field(default_factory=list)
    """The functions that are not nested in another function."""
    imports: list[str] = field(default_factory=list)
    """The modules that it imports, by the names that it gives."""
    reexports: list[str] = field(default_factory=list)
    """The modules that it names in `export * from`."""
    scripts: list[str] = field(default_factory=list)
    """For a page, the address of each script that it loads."""
    elements: dict[str, ScriptTag] = field(default_factory=dict)
    """For a page, the script tags that hold no JavaScript, by their ids."""
    glsl: Mapping[GlslLiteral, Template] = field(default_factory=dict)
    """The string literals that may be GLSL, in the code that has been translated so far."""
    is_classic: bool = True
    """Whether it is a script that shares its variables with the others on its page."""
    broken_at: int | None = None
    """The offset of its first syntax error."""
    trusted_until: int | None = None
    """The offset after which that error may have made code of strings, or strings of code."""

    @property
    def is_python(self) -> bool:
        return is_python_file(self.file.path)


def with_default(term: Term, default: Term, site: Site) -> Term:
    """Returns the term for `term ?? default`."""
    held = Name("<given>")
    is_absent = Operation("==", [held, NOTHING], site)
    choice = Conditional(is_absent, f"{site.text} is left out", default, held)
    return Block([Assign(held, term, declares=True), choice])


def logical(operator: str, left: Term, right: Term, label: str) -> Term:
    """Returns the term for `left and right`, or for `left or right`."""
    held = Name("<left>")
    branches = (right, held) if operator == "and" else (held, right)
    return Block([Assign(held, left, declares=True), Conditional(held, label, *branches)])
