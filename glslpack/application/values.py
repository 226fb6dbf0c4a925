"""The values that the evaluator computes. Numbers, booleans and None are Python's own."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from glslpack.diagnostics import Span
from glslpack.source.embedded import Region, StringLiteral
from glslpack.source.files import Source
from glslpack.syntax.cached import cached_property
from glslpack.syntax.origins import Extent
from glslpack.syntax.records import record

if TYPE_CHECKING:
    from glslpack.application.scopes import Scope
    from glslpack.application.terms import Function

Value: TypeAlias = "Text | Record | Items | Closure | Namespace | Choice | Unknown | float | None"
TextPiece: TypeAlias = "Region | Gap | Choice"
Decisions = Mapping[str, bool]
"""The outcome of some of the application's conditions, by their text."""
Decide = Callable[["Choice"], bool | None]
"""A function that gives the outcome of a choice's condition, or None to leave it undecided."""

MAX_ITEMS = 10_000


class Site(NamedTuple):
    """Where an expression is written."""

    file: Source
    extent: Extent

    @property
    def text(self) -> str:
        return self.file.text[slice(*self.extent)]

    @property
    def span(self) -> Span:
        """Its span, which names the file by its real path."""
        return self.file.span(self.extent)._replace(file=self.file.path)

    @property
    def place(self) -> str:
        """Its file and line, as in `sketch.js:4`."""
        return f"{self.file.name}:{self.file.line_index.position(self.extent[0])[0]}"


@record
class GlslLiteral(StringLiteral):
    """A string literal that may be GLSL or a shader's path, or that a tag or a comment marks."""

    names: tuple[str, ...] = ()
    """The variables, properties and functions that it is written in, outermost first."""
    is_marked: bool | None = None
    """True if a comment or a tag says that it is GLSL, and False if one opts out."""
    has_entry_point: bool = False
    is_bundled: bool = False
    """Whether its tag is that of a tool which resolves its includes."""


class FileLiteral(GlslLiteral):
    """The text of a shader file that the application loads."""


class BundleLiteral(FileLiteral):
    """The text of an entry, which stands for the bundle that the application loads."""


class HostLiteral(GlslLiteral):
    """The text of one of a host's own chunks."""


class Gap(NamedTuple):
    """An unknown part of a string, which the expression at `site` gives at run time."""

    site: Site


@record
class Choice:
    """One of two values, depending on a condition that only run time decides."""

    condition: str
    if_true: Value
    if_false: Value


@record
class Unknown:
    """A value that the evaluator cannot work out."""

    name: str = ""
    """The last name by which the code got it, such as `FRAGMENT_SHADER` or `ShaderMaterial`."""
    owner: str = ""
    """The name before that one, such as `Math`."""


UNKNOWN = Unknown()


@dataclass(eq=False)
class Text:
    """A string, made of known regions of files, unknown gaps and choices."""

    pieces: tuple[TextPiece, ...]
    site: Site | None = None
    """The expression that made it."""
    operands: "tuple[Text, ...]" = ()
    """The strings with GLSL that it was made from."""
    name: tuple[Source, tuple[str, ...]] | None = None
    """The file and the names of the first variable or property that held it."""

    @cached_property
    def known(self) -> str | None:
        """Its characters, unless it has a gap or a choice."""
        texts = [piece.text for piece in self.pieces if isinstance(piece, Region)]
        return "".join(texts) if len(texts) == len(self.pieces) else None

    @cached_property
    def literals(self) -> tuple[GlslLiteral, ...]:
        """The GLSL literals that it is made from, under any outcome of its choices."""
        found: dict[GlslLiteral, None] = {}
        for piece in self.pieces:
            if isinstance(piece, Region) and isinstance(piece.literal, GlslLiteral):
                found[piece.literal] = None
            elif isinstance(piece, Choice):
                found |= dict.fromkeys(literals_in(piece))
        return tuple(found)

    def holds(self, kind: type[GlslLiteral]) -> bool:
        """Whether one of its `literals` is of a class, such as `FileLiteral`."""
        return any(isinstance(literal, kind) for literal in self.literals)

    @property
    def has_gap(self) -> bool:
        """Whether some of its text, outside its choices, is not known."""
        return any(isinstance(piece, Gap) for piece in self.pieces)

    @cached_property
    def size(self) -> int:
        """The most characters that it may have. Each piece counts as one more."""
        regions = (len(piece.text) for piece in self.pieces if isinstance(piece, Region))
        choices = (piece for piece in self.pieces if isinstance(piece, Choice))
        chosen = (text.size for choice in choices for text in texts_in(choice))
        return len(self.pieces) + sum(regions) + sum(chosen)


@dataclass(eq=False)
class Record:
    """An object, a dictionary or a class."""

    fields: dict[str, Value] = field(default_factory=dict)
    is_open: bool = False
    """Whether it may have fields beyond these."""
    depth: int = 0
    """The number of undecided conditions around the code that made it."""
    prototype: "Record | None" = None
    """The class of an instance, or the base of a class."""
    is_class: bool = False
    made_by: "ForeignCall | None" = None
    """The call to a library that returned it, if one did."""
    base_name: str = ""
    """For a class, the name of a base that is not the project's own."""
    sites: dict[str, dict[Site, None]] = field(default_factory=dict)
    """Where the code names each field, to set it or to read it."""
    first_values: dict[str, Value] = field(default_factory=dict)
    """What each field held before it was first replaced."""

    def note(self, name: str, site: Site | None) -> None:
        if site:
            self.sites.setdefault(name, {})[site] = None

    def find(self, name: str) -> "Record | None":
        """The record that has a field: this one, or one of its prototypes."""
        record: Record | None = self
        while record and name not in record.fields:
            record = record.prototype
        return record


@dataclass(eq=False)
class Items:
    """An array, a list or a tuple."""

    values: list[Value]
    depth: int = 0
    guards: dict[int, Decisions] = field(default_factory=dict)
    """For each item that was added under conditions, those conditions, by the item's index."""
    is_open: bool = False
    """Whether it has been changed in a way that is not known."""

    def __post_init__(self) -> None:
        self.is_open |= len(self.values) > MAX_ITEMS
        del self.values[MAX_ITEMS:]

    @property
    def is_known(self) -> bool:
        return not (self.guards or self.is_open)


class Namespace(NamedTuple):
    """One of the project's own modules, as its importer sees it."""

    scope: "Scope"


@record
class Closure:
    """One of the project's own functions, with the variables that it sees."""

    function: "Function"
    scope: "Scope"
    owner: Record | None = None
    """The class of a method."""
    sees_shader: bool = False
    """Whether it was made by a function that was given a shader."""

    @property
    def identity(self) -> object:
        """The key by which to remember that it was read: its function, unless it sees a shader."""
        return self if self.sees_shader else self.function


@dataclass(eq=False)
class ForeignCall:
    """A call to code that is not the project's own."""

    name: str
    arguments: Record
    """By position, as "0", and by keyword."""
    site: Site
    decisions: Decisions
    """The conditions under which it is made."""
    result: Record
    owner: Value = None
    """The object whose method it is."""
    has_unknown_options: bool = False
    patched: Record | None = None
    """The shaders and macros after a hook such as `onBeforeCompile` has edited them."""
    has_shader: bool = False
    """Whether the result was given GLSL, as that of `gl.createShader` is by `gl.shaderSource`."""


def leaves(value: Value) -> Iterator[Value]:
    """Yields each value that a choice may have, or else the value itself."""
    pending, seen = [value], set()
    while pending:
        if not isinstance(value := pending.pop(), Choice):
            yield value
        elif value not in seen:
            seen.add(value)
            pending += (value.if_false, value.if_true)


def texts_in(value: Value) -> Iterator[Text]:
    return (leaf for leaf in leaves(value) if isinstance(leaf, Text))


def records_in(value: Value) -> Iterator[Record]:
    return (leaf for leaf in leaves(value) if isinstance(leaf, Record))


def literals_in(value: Value) -> Iterator[GlslLiteral]:
    """Yields the GLSL literals of every string that a value may be."""
    return (literal for text in texts_in(value) for literal in text.literals)


def name_of(value: Value) -> str:
    """The name of an unknown value, such as a library's constant; empty for any other."""
    return value.name if isinstance(value, Unknown) else ""


def choose(condition: str, if_true: Value, if_false: Value) -> Value:
    """Returns a `Choice` between two values, or a simpler value that means the same."""
    if isinstance(if_true, Unknown) and isinstance(if_false, Unknown):
        return if_true if if_true.name == if_false.name else UNKNOWN
    if isinstance(if_true, Text) and isinstance(if_false, Text) and if_true is not if_false:
        return _addition(condition, if_true, if_false) or Choice(condition, if_true, if_false)
    return if_true if if_true is if_false else Choice(condition, if_true, if_false)


def _addition(condition: str, if_true: Text, if_false: Text) -> Text | None:
    """If one string is the other plus a prefix or a suffix, returns one in which that is optional.

    A string that is appended to under many conditions then grows by a piece for each, and does not
    double.
    """
    short, long = sorted((if_true, if_false), key=lambda text: len(text.pieces))
    count = len(long.pieces) - len(short.pieces)
    for start in (len(short.pieces), 0) if count else ():
        before, after = long.pieces[:start], long.pieces[start + count :]
        if all(map(operator.is_, before + after, short.pieces)):
            added = Text(long.pieces[start : start + count], long.site), Text(())
            choice = Choice(condition, *(added if long is if_true else added[::-1]))
            operands = tuple(text for text in (long, short) if text.literals)
            return Text((*before, choice, *after), long.site, operands)
    return None


def one_of(label: str, values: Sequence[Value]) -> Value:
    """Returns a choice among several values. Equal labels and lengths choose the same index."""
    if len(values) < 2:
        return next(iter(values), UNKNOWN)
    half = len(values) // 2
    first, second = one_of(f"{label}<", values[:half]), one_of(f"{label}>", values[half:])
    return choose(label, first, second)


def chosen(value: Value, decide: Decide) -> Value:
    """Returns the value with its outermost choices resolved, as far as `decide` resolves them."""
    while isinstance(value, Choice) and (outcome := decide(value)) is not None:
        value = value.if_true if outcome else value.if_false
    return value


def deciding_by(decisions: Decisions) -> Decide:
    return lambda choice: decisions.get(choice.condition)


def narrow(value: Value, decisions: Decisions) -> Value:
    """Returns the value as it is under these decisions."""
    return chosen(value, deciding_by(decisions)) if isinstance(value, Choice) else value


def truth(value: Value) -> bool | None:
    """Whether a condition with this value holds; None if that is not known."""
    if isinstance(value, Choice):
        outcomes = set(map(truth, leaves(value)))
        return outcomes.pop() if len(outcomes) == 1 else None
    if isinstance(value, Text):
        has_characters = any(isinstance(piece, Region) and piece.text for piece in value.pieces)
        return True if has_characters else None if value.known is None else False
    if isinstance(value, Unknown) or (isinstance(value, Record) and value.made_by):
        return None
    if isinstance(value, Items):  # An empty one is true in JavaScript, and false in Python.
        return True if value.is_known and value.values else None
    return bool(value)


def holds_shader(value: Value, levels: int = 2) -> bool:
    """Whether a value is GLSL or a shader object, or has one nested up to `levels` deep."""
    for leaf in leaves(value):
        if isinstance(leaf, Text) and leaf.literals:
            return True
        if isinstance(leaf, Record) and leaf.made_by and leaf.made_by.has_shader:
            return True
        if levels and isinstance(leaf, Record | Items):
            held = leaf.values if isinstance(leaf, Items) else leaf.fields.values()
            if any(holds_shader(inner, levels - 1) for inner in held):
                return True
    return False


def has_entry_point(value: Value) -> bool:
    return any(literal.has_entry_point for literal in literals_in(value))


def guarded(value: Value, decisions: Decisions, otherwise: Value) -> Value:
    """Returns a choice that is `value` under these decisions, and `otherwise` under any others."""
    for condition, outcome in reversed([*decisions.items()]):
        value = choose(condition, *((value, otherwise) if outcome else (otherwise, value)))
    return value


def distribute(function: Callable[..., Value], *operands: Value, limit: int = 5) -> Value:
    """Applies a function to each outcome of the operands' choices, and joins the results in one.

    The result is unknown beyond `limit` nested choices.
    """
    choice = next((operand for operand in operands if isinstance(operand, Choice)), None)
    if not choice or not limit:
        return UNKNOWN if choice else function(*operands)
    ways = ([narrow(o, {choice.condition: outcome}) for o in operands] for outcome in (True, False))
    return choose(choice.condition, *(distribute(function, *way, limit=limit - 1) for way in ways))
