"""Translates JavaScript and TypeScript, with JSX, to terms."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from glslpack.application import terms
from glslpack.application.literals import JAVASCRIPT_ESCAPE, LiteralReader, RawText
from glslpack.application.terms import (
    NOTHING,
    OPAQUE,
    Argument,
    Assign,
    Block,
    Call,
    ClassOf,
    Conditional,
    Constant,
    Function,
    Import,
    ListOf,
    Loop,
    Member,
    Module,
    Name,
    Opaque,
    Operation,
    RecordOf,
    Return,
    Splice,
    Spread,
    Template,
    Term,
)
from glslpack.application.trees import Grammar, Node, parse
from glslpack.application.values import Site
from glslpack.source.embedded import Region
from glslpack.syntax.origins import Extent

_TRANSPARENT = (
    "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression",
    "await_expression", "expression_statement", "else_clause", "jsx_expression",
    "computed_property_name", "finally_clause",
)  # fmt: skip
_WITHOUT_EFFECT = frozenset({
    "comment", "ERROR", "jsx_text", "type_alias_declaration", "interface_declaration",
    "ambient_declaration", "type_annotation", "type_arguments", "function_signature",
})  # fmt: skip
_FUNCTIONS = ("function_expression", "arrow_function", "generator_function", "method_definition")
_DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_OPERATORS = {"===": "==", "!==": "!=", "!": "not", "&&": "and", "||": "or"}
# The arguments of these are messages, even if they quote GLSL.
_MESSAGE_CALLS = re.compile(r"console\.\w+|alert|\w*Error")
_INDEX_LOOP = re.compile(
    r"for\s*\(\s*(?:let|var)\s+(\w+)\s*=\s*0\s*;\s*\1\s*<\s*([\w.]+)\.length\s*;"
    r"\s*(?:\1\+\+|\+\+\1|\1\s*\+=\s*1)\s*\)\s*"
)
# A regular expression without operators means the same in Python, and is safe to run.
_PLAIN_REGEX = re.compile(r"/(?:[^\\.*+?^$|()\[\]{}]|\\[^\w]|\\[bnt])+/g?")
_RAW_TAG = "String.raw"


def translate_script(
    module: Module, literals: LiteralReader, grammar: Grammar, extent: Extent | None = None
) -> Term:
    """Translates a file, or a range of it, and notes its imports and functions in `module`."""
    start, end = extent or (0, len(module.file.text))
    root = parse(module.file.text[start:end], grammar)
    return _Translator(module, literals, start).program(root)


class _Translator:
    """Has one method for each kind of node that the evaluator models."""

    def __init__(self, module: Module, literals: LiteralReader, offset: int) -> None:
        self._module, self._literals, self._offset = module, literals, offset
        self._code = module.file.text
        self._names: tuple[str, ...] = ()

    def program(self, root: Node) -> Term:
        if root.has_error and self._module.broken_at is None:
            statements = root.named_children
            first = next((i for i, node in enumerate(statements) if node.has_error), 0)
            error = root
            while inner := next((n for n in error.named_children if n.has_error), None):
                error = inner
            self._module.broken_at = self._extent(error)[0]
            # A missing quote may cause an error only in the next statement.
            self._module.trusted_until = self._extent(statements[first - 1] if first else root)[0]
        return self._statement_block(root)._replace(is_scope=False)

    def _term(self, node: Node | None) -> Term:
        if node is None:
            return NOTHING
        if method := _METHODS.get(kind := node.type):
            return method(self, node)
        if kind in _CONSTANTS:
            return Constant(_CONSTANTS[kind])
        return OPAQUE if kind in _WITHOUT_EFFECT else Opaque(self._terms(node))

    def _terms(self, node: Node | None) -> list[Term]:
        return [self._term(child) for child in _parts(node)]

    def _field(self, node: Node, name: str) -> Term:
        return self._term(node.child_by_field_name(name))

    def _extent(self, node: Node) -> Extent:
        return node.start_byte + self._offset, node.end_byte + self._offset

    def _site(self, node: Node) -> Site:
        return Site(self._module.file, self._extent(node))

    def _text(self, node: Node | None) -> str:
        return self._code[slice(*self._extent(node))] if node else ""

    def _word(self, node: Node | None) -> str:
        """A name, or the characters of a plain string."""
        return self._text(node).strip("\"'`")

    @contextlib.contextmanager
    def _named(self, *names: str) -> Iterator[None]:
        """Adds names for the strings that are translated inside this `with` block."""
        outer, self._names = self._names, (*self._names, *filter(None, names))
        try:
            yield
        finally:
            self._names = outer

    # Expressions

    def _transparent(self, node: Node) -> Term:
        return self._term(next(iter(_parts(node)), None))

    def _type_assertion(self, node: Node) -> Term:
        return self._term(_parts(node)[-1])

    def _identifier(self, node: Node) -> Term:
        return Name(self._text(node))

    def _number(self, node: Node) -> Term:
        text = self._text(node).removesuffix("n")
        with contextlib.suppress(ValueError, OverflowError):
            return Constant(float(int(text, 0) if text[1:2] in tuple("xXoObB") else text))
        return OPAQUE

    def _string(self, node: Node, tag: str = "") -> Template:
        start, end = self._extent(node)
        quote, is_raw = self._code[start], tag == _RAW_TAG
        escape, escapes = None if is_raw else JAVASCRIPT_ESCAPE, _escapes(quote, is_raw)
        parts: list[RawText | Splice] = []
        position = start + 1
        for child in node.named_children if "${" in self._text(node) else ():
            if child.type == "template_substitution":
                site = self._site(child)
                parts.append(RawText((position, site.extent[0]), escape, escapes))
                parts.append(Splice(self._transparent(child), site))
                position = site.extent[1]
        parts.append(RawText((position, end - 1), escape, escapes))
        return self._literals.template(parts, (start, end), self._names, tag)

    def _regex(self, node: Node) -> Term:
        """A regular expression becomes an object, whose `PATTERN` is known if it is plain text."""
        site, written = self._site(node), self._text(node)
        pattern, _, flags = written[1:].rpartition("/")
        source = Template([Region(pattern, *site)], site)
        fields = {
            terms.PATTERN: source if _PLAIN_REGEX.fullmatch(written) else OPAQUE,
            "source": source,
            "global": Constant("g" in flags),
        }
        return RecordOf([*fields.items()], site)

    def _member_expression(self, node: Node) -> Term:
        key = node.child_by_field_name("property") or node
        return Member(self._field(node, "object"), self._text(key), self._site(key))

    def _subscript_expression(self, node: Node) -> Term:
        key = node.child_by_field_name("index") or node
        return Member(self._field(node, "object"), self._term(key), self._site(key))

    def _call_expression(self, node: Node) -> Term:
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        name, given = self._text(callee), node.child_by_field_name("arguments")
        if given and given.type == "template_string":
            template = self._string(given, name)
            return Call(Name(terms.TAG), [self._term(callee), template], self._site(node))
        if name in ("require", "import") and (named := _parts(given)) and named[0].type == "string":
            return self._import(self._word(named[0]))
        if _MESSAGE_CALLS.fullmatch(name):
            return OPAQUE
        return Call(self._term(callee), self._terms(given), self._site(node))

    def _binary_expression(self, node: Node) -> Term:
        # A shader may be a sum of a thousand strings, which is too deep to recurse through.
        sums = [node]
        while (
            (left := sums[-1].child_by_field_name("left")) and _is_sum(sums[-1]) and _is_sum(left)
        ):
            sums.append(left)
        operands = [self._term(left), *(self._field(link, "right") for link in reversed(sums))]
        operator = node.child_by_field_name("operator")
        return self._operation(self._text(operator), operands, node, left)

    def _operation(self, sign: str, operands: list[Term], node: Node, left: Node | None) -> Term:
        operator = _OPERATORS.get(sign, sign)
        if operator in ("and", "or"):
            return terms.logical(operator, operands[0], operands[1], self._label(left))
        if operator == "??":
            return terms.with_default(operands[0], operands[1], self._site(left or node))
        return Operation(operator, operands, self._site(node))

    def _unary_expression(self, node: Node) -> Term:
        sign = self._text(node.child_by_field_name("operator"))
        return self._operation(sign, [self._field(node, "argument")], node, None)

    def _label(self, node: Node | None) -> str:
        """The text of a condition, without its parentheses."""
        while node and node.type == "parenthesized_expression":
            node = next(iter(_parts(node)), None)
        return self._text(node)

    def _if_statement(self, node: Node) -> Term:
        test = node.child_by_field_name("condition")
        branches = self._field(node, "consequence"), self._field(node, "alternative")
        return Conditional(self._term(test), self._label(test), *branches)

    def _array(self, node: Node) -> Term:
        return ListOf(self._terms(node))

    def _spread_element(self, node: Node) -> Term:
        return Spread(self._transparent(node))

    def _object(self, node: Node) -> Term:
        return self._record(_parts(node), node)

    def _record(self, entries: Sequence[Node], node: Node) -> RecordOf:
        keys = [self._site(entry.child_by_field_name("key") or entry) for entry in entries]
        return RecordOf([self._entry(entry) for entry in entries], self._site(node), keys)

    def _entry(self, node: Node) -> tuple["Term | str", Term] | Spread:
        if node.type in ("spread_element", "jsx_expression"):
            spread = self._term(node)
            return spread if isinstance(spread, Spread) else Spread(spread)
        if node.type == "shorthand_property_identifier":
            return self._text(node), Name(self._text(node))
        if node.type == "method_definition":
            return self._word(node.child_by_field_name("name")), self._function(node)
        key, *value = _parts(node) or [node]
        if key.type == "computed_property_name":
            return self._term(key), self._term(value[-1])
        with self._named(name := self._word(key)):
            return name, self._term(value[-1]) if value else Constant(True)

    def _jsx_opening_element(self, node: Node) -> Term:
        """An element is a call of its tag with its attributes."""
        tag = node.child_by_field_name("name")
        given = [n for n in _parts(node) if n.type in ("jsx_attribute", "jsx_expression")]
        return Call(self._term(tag), [self._record(given, node)], self._site(node))

    # Assignments

    def _assignment_expression(self, node: Node) -> Term:
        left = node.child_by_field_name("left")
        with self._named(*self._target_names(left)):
            return self._assign(left, self._field(node, "right"), declares=False)

    def _augmented_assignment_expression(self, node: Node) -> Term:
        left, sign = node.child_by_field_name("left"), node.child_by_field_name("operator")
        with self._named(*self._target_names(left)):
            operands = [self._term(left), self._field(node, "right")]
            value = self._operation(self._text(sign)[:-1], operands, node, left)
            return self._assign(left, value, declares=False)

    def _update_expression(self, node: Node) -> Term:
        return self._assign(node.child_by_field_name("argument"), OPAQUE, declares=False)

    def _variable_declarator(self, node: Node) -> Term:
        name = node.child_by_field_name("name")
        with self._named(*self._target_names(name)):
            return self._assign(name, self._field(node, "value"), declares=True)

    def _target_names(self, target: Node | None) -> list[str]:
        """`Sky` and `fragment` for `Sky.fragment`."""
        is_pattern = not target or target.type.endswith("pattern")
        words = [] if is_pattern else re.findall(r"[\w$]+", self._text(target))
        return [word for word in words if word not in ("this", "module", "exports", "prototype")]

    def _assign(self, target: Node | None, value: Term, *, declares: bool) -> Term:
        """Gives a value to a variable, a member or a destructuring pattern."""
        kind = target.type if target else ""
        if not target or kind == "rest_pattern":
            rest = next(iter(_parts(target)), None)
            return self._assign(rest, Opaque([value]), declares=declares) if rest else value
        if kind.endswith("assignment_pattern"):
            value = terms.with_default(value, self._field(target, "right"), self._site(target))
            return self._assign(target.child_by_field_name("left"), value, declares=declares)
        if kind in ("object_pattern", "array_pattern"):
            whole = Name(f"<whole at {target.start_byte}>")
            steps: list[Term] = [Assign(whole, value, declares=True)]
            for index, part in enumerate(_parts(target)):
                key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
                inner = part.child_by_field_name("value") or part
                name = self._word(key) if kind == "object_pattern" else str(index)
                member = Member(whole, name, self._site(key))
                steps.append(self._assign(inner, member, declares=declares))
            return Block(steps)
        place = self._term(target)
        if isinstance(place, Name | Member):
            return Assign(place, value, declares, self._names)
        return value

    # Statements

    def _statement_block(self, node: Node) -> Block:
        statements = _parts(node)
        hoisted = sorted(statements, key=lambda statement: not _is_hoisted(statement))
        return Block([self._term(statement) for statement in hoisted], is_scope=True)

    def _sequence(self, node: Node) -> Term:
        return Block(self._terms(node))

    def _variable_declaration(self, node: Node) -> Term:
        """A `var`, which outlives its block."""
        return terms.FunctionWide(self._sequence(node))

    def _return_statement(self, node: Node) -> Term:
        return Return(self._transparent(node))

    def _throw_statement(self, _: Node) -> Term:
        return Return(None)

    def _try_statement(self, node: Node) -> Term:
        handler = node.child_by_field_name("handler")
        caught = self._field(handler, "body") if handler else NOTHING
        failed = Conditional(OPAQUE, f"the `try` at {self._site(node).extent}", NOTHING, caught)
        return Block([self._field(node, "body"), failed, self._field(node, "finalizer")])

    def _switch_case(self, node: Node) -> Term:
        return Conditional(
            OPAQUE, f"the case at {self._extent(node)}", self._sequence(node), NOTHING
        )

    def _for_in_statement(self, node: Node) -> Term:
        is_of = self._text(node.child_by_field_name("operator")) == "of"
        items = self._field(node, "right")
        step = self._assign(node.child_by_field_name("left"), Name(terms.ITEM), declares=True)
        body = Block([step, self._field(node, "body")], is_scope=True)
        keys = Call(Member(Name("Object"), "keys"), [items], self._site(node))
        return Loop(items if is_of else keys, body, self._site(node))

    def _for_statement(self, node: Node) -> Term:
        """A `for` over the indexes of an array becomes a `Loop` of them. Any other is a `while`."""
        body = node.child_by_field_name("body")
        head = self._code[self._extent(node)[0] : self._extent(body or node)[0]]
        if not (counted := _INDEX_LOOP.fullmatch(head)):
            return self._while_statement(node)
        first, *keys = counted[2].split(".")
        array: Term = Name(first)
        for key in keys:
            array = Member(array, key)
        indexes = Call(Member(array, terms.INDEXES), [], self._site(node))
        step = Assign(Name(counted[1]), Name(terms.ITEM), declares=True)
        return Loop(indexes, Block([step, self._term(body)], is_scope=True), self._site(node))

    def _while_statement(self, node: Node) -> Term:
        steps = [self._field(node, name) for name in ("condition", "body", "increment")]
        loop = Loop(OPAQUE, Block(steps), self._site(node))
        return Block([self._field(node, "initializer"), loop], is_scope=True)

    # Functions and classes

    def _function(self, node: Node) -> Function:
        own = self._word(node.child_by_field_name("name"))
        names = self._names if own in ("", terms.CONSTRUCTOR) else (*self._names, own)
        translate = functools.partial(self._deferred, names, lambda: self._function_body(node))
        name = own or "".join(names[-1:])
        function = Function(self._site(node), name, translate, node.type != "arrow_function")
        self._module.functions.append(function)
        return function

    def _deferred(self, names: tuple[str, ...], translate: Callable[[], Term]) -> Term:
        """Translates a body later than its header, with the names that were current there."""
        self._names = names
        return translate()

    def _function_body(self, node: Node) -> Term:
        lone, body = node.child_by_field_name("parameter"), node.child_by_field_name("body")
        steps = []
        for index, parameter in enumerate(_parts(node.child_by_field_name("parameters")) or [lone]):
            value: Term = Argument(index)
            if parameter and (default := parameter.child_by_field_name("value")):
                value = terms.with_default(value, self._term(default), self._site(parameter))
            pattern = parameter and (parameter.child_by_field_name("pattern") or parameter)
            step = self._assign(pattern, value, declares=True)
            steps.append(step._replace(names=()) if isinstance(step, Assign) else step)
        is_block = body and body.type == "statement_block"
        return Block([*steps, self._term(body) if is_block else Return(self._term(body))])

    def _function_declaration(self, node: Node) -> Term:
        name = Name(self._text(node.child_by_field_name("name")))
        return Assign(name, self._function(node), declares=True)

    def _class(self, node: Node) -> Term:
        heritage = next((n for n in _parts(node) if n.type == "class_heritage"), None)
        base = next(filter(None, (n.child_by_field_name("value") for n in _parts(heritage))), None)
        members: list[tuple[str, Term]] = []
        fields: list[Node] = []
        with self._named(name := self._text(node.child_by_field_name("name"))):
            for member in _parts(node.child_by_field_name("body")):
                key = member.child_by_field_name("name")
                start = self._extent(member)[0]
                modifiers = self._code[start : self._extent(key)[0]].split() if key else []
                if member.type == "method_definition":
                    # An accessor is kept as "get size", so that `this.size` is not that function.
                    is_accessor = "get" in modifiers or "set" in modifiers
                    prefix = f"{modifiers[-1]} " if is_accessor else ""
                    members.append((prefix + self._word(key), self._function(member)))
                elif "static" in modifiers:
                    with self._named(self._word(key)):
                        members.append((self._word(key), self._field(member, "value")))
                elif member.child_by_field_name("value"):
                    fields.append(member)
            translate = functools.partial(self._deferred, self._names, lambda: self._fields(fields))
        made = ClassOf(
            self._term(base) if base else None,
            members,
            Function(self._site(node), name, translate) if fields else None,
        )
        return made if node.type == "class" else Assign(Name(name), made, declares=True)

    def _fields(self, fields: Sequence[Node]) -> Term:
        steps = []
        for field in fields:
            with self._named(key := self._word(field.child_by_field_name("name"))):
                value = self._field(field, "value")
                steps.append(Assign(Member(Name(terms.THIS), key), value, names=self._names))
        return Block(steps)

    def _enum_declaration(self, node: Node) -> Term:
        members = _parts(node.child_by_field_name("body"))
        valued = [self._entry(member) for member in members if member.type == "enum_assignment"]
        made = RecordOf([*valued, Spread(OPAQUE)], self._site(node))
        return Assign(Name(self._text(node.child_by_field_name("name"))), made, declares=True)

    # Modules

    def _import(self, module: str, name: str = "") -> Import:
        if module not in self._module.imports:
            self._module.imports.append(module)
        return Import(module, name)

    def _import_statement(self, node: Node) -> Term:
        self._module.is_classic = False
        module = self._import(self._word(node.child_by_field_name("source"))).module
        clauses = (part for n in _parts(node) if n.type == "import_clause" for part in _parts(n))
        bindings: list[tuple[str, str]] = []
        for clause in clauses:
            if clause.type == "identifier":
                bindings.append((self._text(clause), terms.DEFAULT_EXPORT))
            elif clause.type == "namespace_import":
                bindings.append((self._text(_parts(clause)[0]), ""))
            else:
                bindings += map(self._renaming, _parts(clause))
        return Block([Assign(Name(own), Import(module, name), True) for own, name in bindings])

    def _renaming(self, specifier: Node) -> tuple[str, str]:
        """The new name and the old in `old as new`."""
        old = specifier.child_by_field_name("name")
        return self._word(specifier.child_by_field_name("alias") or old), self._word(old)

    def _export_statement(self, node: Node) -> Term:
        self._module.is_classic = False
        default = Name(terms.DEFAULT_EXPORT)
        if value := node.child_by_field_name("value"):
            return Assign(default, self._term(value), declares=True)
        if declaration := node.child_by_field_name("declaration"):
            declared = self._term(declaration)
            is_default = (
                "default" in self._code[self._extent(node)[0] : self._extent(declaration)[0]]
            )
            return Assign(default, declared, declares=True) if is_default else declared
        source = self._word(node.child_by_field_name("source"))
        steps = []
        for clause in _parts(node):
            if clause.type == "namespace_export":
                namespace = Name(self._word(_parts(clause)[0]))
                steps.append(Assign(namespace, self._import(source), declares=True))
            specifiers = _parts(clause) if clause.type == "export_clause" else []
            for new, old in map(self._renaming, specifiers):
                if source or new != old:
                    exported = self._import(source, old) if source else Name(old)
                    steps.append(Assign(Name(new), exported, declares=True))
        if source and not steps:
            self._module.reexports.append(self._import(source).module)
        return Block(steps)


def _parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _is_sum(node: Node) -> bool:
    operator = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return operator is not None and operator.type == "+"


def _is_hoisted(statement: Node) -> bool:
    declaration = statement.child_by_field_name("declaration") or statement
    return declaration.type in (*_DECLARED_FUNCTIONS, "import_statement")


@functools.cache
def _escapes(quote: str, is_raw: bool) -> Mapping[str, str | None]:
    """How each special text is written between these quotes; None if it cannot be."""
    special = ["`", "${"] if quote == "`" else [quote]
    if is_raw:
        return dict.fromkeys(special)
    line_end = {} if quote == "`" else {"\n": "\\n"}
    return {**{text: f"\\{text}" for text in ("\\", *special)}, **line_end}


_METHODS: dict[str, Callable[[_Translator, Node], Term]] = {
    kind: method
    for method, kinds in (
        (_Translator._transparent, _TRANSPARENT),
        (_Translator._type_assertion, ["type_assertion"]),
        (_Translator._identifier, ["identifier", "this", "super"]),
        (_Translator._identifier, ["shorthand_property_identifier_pattern"]),
        (_Translator._number, ["number"]),
        (_Translator._regex, ["regex"]),
        (_Translator._string, ["string", "template_string"]),
        (_Translator._member_expression, ["member_expression"]),
        (_Translator._subscript_expression, ["subscript_expression"]),
        (_Translator._call_expression, ["call_expression", "new_expression"]),
        (_Translator._binary_expression, ["binary_expression"]),
        (_Translator._unary_expression, ["unary_expression"]),
        (_Translator._if_statement, ["if_statement", "ternary_expression"]),
        (_Translator._array, ["array"]),
        (_Translator._spread_element, ["spread_element"]),
        (_Translator._object, ["object"]),
        (_Translator._jsx_opening_element, ["jsx_opening_element", "jsx_self_closing_element"]),
        (_Translator._assignment_expression, ["assignment_expression"]),
        (_Translator._augmented_assignment_expression, ["augmented_assignment_expression"]),
        (_Translator._update_expression, ["update_expression"]),
        (_Translator._variable_declarator, ["variable_declarator"]),
        (_Translator._statement_block, ["statement_block"]),
        (_Translator._sequence, ["lexical_declaration", "sequence_expression"]),
        (_Translator._variable_declaration, ["variable_declaration"]),
        (_Translator._return_statement, ["return_statement"]),
        (_Translator._throw_statement, ["throw_statement"]),
        (_Translator._try_statement, ["try_statement"]),
        (_Translator._switch_case, ["switch_case", "switch_default"]),
        (_Translator._for_in_statement, ["for_in_statement"]),
        (_Translator._while_statement, ["while_statement", "do_statement"]),
        (_Translator._for_statement, ["for_statement"]),
        (_Translator._function, _FUNCTIONS),
        (_Translator._function_declaration, _DECLARED_FUNCTIONS),
        (_Translator._class, ["class", "class_declaration", "abstract_class_declaration"]),
        (_Translator._enum_declaration, ["enum_declaration"]),
        (_Translator._import_statement, ["import_statement"]),
        (_Translator._export_statement, ["export_statement"]),
    )
    for kind in kinds
}
