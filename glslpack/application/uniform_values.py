"""Works out the value that the code gives a uniform: numbers, a colour, a struct or a picture."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from glslpack.application.css_colors import css_color, hex_color
from glslpack.application.loading import PICTURE_SUFFIXES, TextLoader
from glslpack.application.use import Binding
from glslpack.application.values import (
    ForeignCall,
    Items,
    Record,
    Text,
    Unknown,
    Value,
    leaves,
    name_of,
)
from glslpack.hosts.uses import InputRules

_TYPED_ARRAY = re.compile(r"(?:Float|Int|Uint)\d+Array")
_WIDTH = re.compile(r"(?:inner|client|offset|drawingBuffer|window)Width|width")
# The properties under which options, textures and images hold a picture or its address.
_PICTURE_KEYS = ("src", "url", "image", "data")
_MAX_DEPTH = 4
_MAX_PARTS = 2000
_MAX_NUMBER = 1e39


class UniformValueReader:
    """Reads the values of uniforms, knowing one host's classes for vectors and colours."""

    def __init__(
        self, rules: InputRules, color_names: Mapping[str, str], loader: TextLoader
    ) -> None:
        self._rules, self._color_names, self._loader = rules, color_names, loader
        self._parts = 0

    def type_of(self, value: Value) -> str:
        """A value's type as `Binding` has it; empty unless it is certain."""
        value = _unwrapped(value)
        if isinstance(value, int | float):
            return "float"
        if isinstance(value, Items) and value.is_known:
            is_flat = all(isinstance(item, int | float) for item in value.values)
            return f"[{len(value.values)}]" if is_flat and value.values else ""
        if not (isinstance(value, Record) and (made := value.made_by)):
            return ""
        if (kind := self._rules.value_types.get(made.name, "")) == "color":
            return "vec3"
        return "sampler2D" if any(self._path(v, made) for v in _arguments(made)) else kind

    def with_value(self, binding: Binding, name: str, values: Sequence[Value]) -> Binding:
        """The binding with the first of the values that is known. `name` may be a member's."""
        for value in (_unwrapped(leaf) for choice in values for leaf in leaves(choice)):
            self._parts = 0
            is_whole = name == binding.name
            if text := self._text(value):
                given = binding._replace(value=text)
                return given if is_whole else binding._replace(members=((name, text),))
            if is_whole and (picture := self._picture(value)):
                return binding._replace(value=picture[0], settings=picture[1])
            if is_whole and self._is_canvas_size(value):
                return binding._replace(is_canvas_size=True)
            if members := tuple(self._members(name, value)):
                return binding._replace(members=members)
        return binding

    def _text(self, value: Value, depth: int = 0) -> str:
        """Numbers and colours, as `-u` takes them; empty unless all are known."""
        value = _unwrapped(value)
        if not self._may_read(depth):
            return ""
        if isinstance(value, int | float):
            return _listed([value])
        if isinstance(value, Items) and value.is_known:
            texts = [self._text(item, depth + 1) for item in value.values]
            return ",".join(texts) if all(texts) else ""
        if not (isinstance(value, Record) and (made := value.made_by)):
            return ""
        if made.name in self._rules.value_methods:
            return self._method(made, depth)
        return self._made(made.name, _arguments(made), depth)

    def _made(self, name: str, given: Sequence[Value], depth: int) -> str:
        """Returns the text of the vector, matrix or colour that a constructor makes."""
        kind, numbers = self._rules.value_types.get(name, ""), _numbers(given)
        defaults = self._rules.value_defaults.get(name, ())
        if name in self._rules.byte_colors:
            return _byte_color(given)
        if kind.startswith("mat"):
            return "" if given else f"{kind}(1)"
        if not (kind == "color" or "vec" in kind):
            return ""
        if not given:
            # A vector of zeros is a placeholder, which the code sets later.
            return _listed(defaults) if any(defaults) else ""
        if kind == "color" and len(given) == 1:
            return self._color(given[0], depth)
        if len(numbers) == 1 and not defaults:
            return _listed(numbers * int(kind[-1]))
        return _listed([*numbers, *defaults[len(numbers) :]]) if numbers else ""

    def _color(self, given: Value, depth: int) -> str:
        if isinstance(given, Text):
            name = (given.known or "").lower()
            return self._color_names.get(name) or css_color(name)[: len("#rrggbb")]
        if isinstance(given, int | float):
            return f"#{int(given) & 0xFFFFFF:06x}"
        return self._text(given, depth + 1)

    def _method(self, call: ForeignCall, depth: int) -> str:
        """Returns the text of the value that a method such as `normalize` gives."""
        action, given = self._rules.value_methods[call.name], _arguments(call)
        if action == "set":
            owner = _unwrapped(call.owner)
            made = owner.made_by if isinstance(owner, Record) else None
            return self._made(made.name, given, depth) if made and given else ""
        text = self._text(call.owner, depth + 1)
        if action == "same":
            return text
        try:
            numbers = [float(part) for part in text.split(",")]
        except ValueError:  # The levels of a hex colour depend on the host's release.
            return ""
        factors = _numbers(given) if action == "scale" else [1 / (math.hypot(*numbers) or 1)]
        return _listed([number * factors[0] for number in numbers]) if factors else ""

    def _members(self, name: str, value: Value, depth: int = 0) -> Iterator[tuple[str, str]]:
        """The known parts of a struct or an array."""
        value, parts = _unwrapped(value), dict[str, Value]()
        if isinstance(value, Record) and not value.made_by:
            parts = {f"{name}.{key}": part for key, part in value.fields.items()}
        elif isinstance(value, Items) and value.is_known and not self._is_flat(value):
            parts = {f"{name}[{index}]": part for index, part in enumerate(value.values)}
        for inner, part in parts.items():
            if text := self._text(part, depth):
                yield inner, text
            elif self._may_read(depth):
                yield from self._members(inner, part, depth + 1)

    @staticmethod
    def _is_flat(items: Items) -> bool:
        """Whether a list has plain numbers, which may be components and not elements."""
        return any(isinstance(_unwrapped(item), int | float) for item in items.values)

    def _may_read(self, depth: int) -> bool:
        """Counts one more part. False if the value is too deep or too large, as a cycle is."""
        self._parts += 1
        return depth < _MAX_DEPTH and self._parts < _MAX_PARTS

    def _is_canvas_size(self, value: Value) -> bool:
        """Whether a value is a width and a height, such as the window's."""
        made = value.made_by if isinstance(value, Record) else None
        given = [*map(_unwrapped, value.values)] if isinstance(value, Items) else []
        if made and self._rules.value_types.get(made.name) == "vec2":
            given = _arguments(made)
        names = [name_of(part) for part in given]
        if len(names) != 2 or not _WIDTH.fullmatch(names[0]):
            return False
        return names[1] == names[0].replace("Width", "Height").replace("width", "height")

    def _picture(self, value: Value, depth: int = 0) -> tuple[str, tuple[str, ...]] | None:
        """The real path of a texture's picture, and the texture's settings."""
        if not (isinstance(value, Record) and (made := value.made_by) and self._may_read(depth)):
            return None
        given = _arguments(made)
        holders = [*(v for v in given if isinstance(v, Record) and not v.made_by), value]
        given += (_unwrapped(h.fields.get(key)) for h in holders for key in _PICTURE_KEYS)
        for source in given:
            path = self._path(source, made)
            if found := (path, ()) if path else self._picture(source, depth + 1):
                pairs = (f"{k} {_word(v)}" for h in holders for k, v in h.fields.items())
                settings = (
                    self._rules.picture_settings.get(key, ()) for key in (made.name, *pairs)
                )
                return found[0], (*found[1], *(word for words in settings for word in words))
        return None

    def _path(self, address: Value, call: ForeignCall) -> str:
        if not isinstance(address, Text):
            return ""
        # An imported picture is relative to its importer.
        sites = filter(None, (call.site, address.site))
        paths = (self._loader.locate(address, site.file.path) or "" for site in sites)
        return next((path for path in paths if path.lower().endswith(PICTURE_SUFFIXES)), "")


def _first(value: Value) -> Value:
    """The first of a choice's values. A number that no uniform could hold is unknown."""
    value = next(leaves(value))
    return Unknown() if isinstance(value, int | float) and not abs(value) < _MAX_NUMBER else value


def _unwrapped(value: Value) -> Value:
    """The first of a choice's values, and the items of a typed array."""
    value = _first(value)
    made = value.made_by if isinstance(value, Record) else None
    if made and _TYPED_ARRAY.fullmatch(made.name):
        items = _first(made.arguments.fields.get("0"))
        return items if isinstance(items, Items) else value
    return value


def _arguments(call: ForeignCall) -> list[Value]:
    given = [_first(value) for value in call.arguments.fields.values()]
    return [*given, Unknown()] if call.arguments.is_open else given


def _numbers(values: Sequence[Value]) -> list[float]:
    """The values, if all are numbers."""
    numbers = [value for value in values if isinstance(value, int | float)]
    return numbers if len(numbers) == len(values) else []


def _listed(numbers: Sequence[float]) -> str:
    return ",".join(str(number).lower().removesuffix(".0") for number in numbers)


def _byte_color(given: Sequence[Value]) -> str:
    if len(given) == 1 and isinstance(given[0], Text):
        return css_color(given[0].known or "")
    levels = [number / 255 for number in _numbers(given)]
    if not 0 < len(levels) <= 4:
        return ""
    return hex_color(levels[:1] * 2 + levels if len(levels) < 3 else levels)


def _word(value: Value) -> str:
    """A constant as the code spells it, without its owner."""
    value = _first(value)
    if isinstance(value, int | float):
        return _listed([value])
    if isinstance(value, Text):
        return value.known or ""
    return name_of(value)
