"""Translates Python to terms."""

import ast
import contextlib
import functools
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence

from glslpack.application import terms
from glslpack.application.literals import PYTHON_ESCAPE, LiteralReader, RawText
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
    Term,
)
from glslpack.application.trees import as_ascii
from glslpack.application.values import Site
from glslpack.syntax.origins import Extent, LineIndex

_OPERATORS: Mapping[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.LShift: "<<", ast.RShift: ">>", ast.USub: "-", ast.Not: "not",
    ast.Eq: "==", ast.Is: "==", ast.NotEq: "!=", ast.IsNot: "!=",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip
_OPENING_QUOTE = re.compile(r"""(?:\s|\\\n|#.*)*+(\w*)('{3}|"{3}|'|")""")
_BRACES = r"\{\{|\}\}"
_ESCAPES = {
    (False, False): PYTHON_ESCAPE,
    (False, True): re.compile(f"{PYTHON_ESCAPE.pattern}|{_BRACES}"),
    (True, False): None,
    (True, True): re.compile(_BRACES),
}
"""By whether a string is raw, and whether it is an f-string."""
_IN_FIELD = re.compile(r"""'[^']*'|"[^"]*"|!=|[][(){}:!]""")
_Callable = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def translate_python(module: Module, literals: LiteralReader) -> Term:
    """Translates a file, and notes its imports and functions in `module`."""
    try:
        tree = parse_python(module.file.text)
    except SyntaxError as error:
        module.broken_at = module.file.line_index.offset(error.lineno or 1)
        module.trusted_until = 0
        return NOTHING
    return _Translator(module, literals, module.file.line_index, 0).block(tree.body)


def parse_python(code: str) -> ast.Module:
    """The tree of some code, whose columns count characters. Raises SyntaxError."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(as_ascii(code))


def extent_of(node: ast.expr | ast.stmt | ast.keyword, lines: LineIndex) -> Extent:
    """The offsets of a node that `parse_python` made. `lines` is the index of the parsed code."""
    end = lines.offset(node.end_lineno or node.lineno, (node.end_col_offset or 0) + 1)
    return lines.offset(node.lineno, node.col_offset + 1), end


class _Translator:
    """Translates the nodes of one parse, whose text starts at `offset` in the file."""

    def __init__(self, module: Module, literals: LiteralReader, lines: LineIndex, offset: int):
        self._module, self._literals, self._lines, self._offset = module, literals, lines, offset
        self._code = module.file.text
        self._names: tuple[str, ...] = ()
        self._globals: set[str] = set()

    def block(self, statements: Sequence[ast.stmt]) -> Block:
        code = (s for s in statements if not _is_docstring(s))
        return Block([self._statement(statement) for statement in code])

    def _site(self, node: ast.expr | ast.stmt) -> Site:
        start, end = extent_of(node, self._lines)
        return Site(self._module.file, (start + self._offset, end + self._offset))

    @contextlib.contextmanager
    def _named(self, *names: str) -> Iterator[None]:
        outer, self._names = self._names, (*self._names, *names)
        try:
            yield
        finally:
            self._names = outer

    def _statement(self, node: ast.stmt) -> Term:
        match node:
            case ast.Expr(value):
                return self._term(value)
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, value) if value:
                with self._named(*self._target_names(target)):
                    return self._assign(target, self._term(value))
            case ast.AugAssign(target, operator, value):
                with self._named(*self._target_names(target)):
                    return self._assign(target, self._operation(operator, [target, value], node))
            case ast.Return(value):
                return Return(self._term(value))
            case ast.Raise():
                return Return(None)
            case ast.If(test, body, otherwise):
                branches = self.block(body), self.block(otherwise)
                return Conditional(self._term(test), self._site(test).text, *branches)
            case ast.For(target, items, body):
                step = self._assign(target, Name(terms.ITEM))
                return Loop(self._term(items), Block([step, self.block(body)]), self._site(node))
            case ast.While(_, body):
                return Loop(OPAQUE, self.block(body), self._site(node))
            case ast.With(items, body) | ast.AsyncWith(items, body):
                opened = [self._assign(i.optional_vars, self._term(i.context_expr)) for i in items]
                return Block([*opened, self.block(body)])
            case ast.Try(body, handlers, otherwise, last):
                caught = [self._maybe(handler.body) for handler in handlers]
                return Block([self.block([*body, *otherwise]), *caught, self.block(last)])
            case ast.Match(_, cases):
                return Block([self._maybe(case.body) for case in cases])
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                return Assign(Name(name), self._function(node, name), declares=True)
            case ast.ClassDef(name):
                with self._named(name):
                    return Assign(Name(name), self._class(node), declares=True)
            case ast.Import() | ast.ImportFrom():
                return Block(list(self._imports(node)))
            case ast.Global(names) | ast.Nonlocal(names):
                self._globals.update(names)
        return NOTHING

    def _maybe(self, body: Sequence[ast.stmt]) -> Term:
        """A block that may or may not run, such as that of an `except`."""
        return Conditional(OPAQUE, f"the branch at {body[0].lineno}", self.block(body), NOTHING)

    def _term(self, node: ast.expr | None) -> Term:
        match node:
            case None:
                return NOTHING
            case ast.Constant(str() | bytes()) | ast.JoinedStr():
                return self._string(self._site(node).extent)
            case ast.Constant(int() | float() | None as value):
                return Constant(value)
            case ast.Name(name):
                return Name(name)
            case ast.Attribute(owner, name):
                return Member(self._term(owner), name)
            case ast.Subscript(owner, key):
                return Member(self._term(owner), self._term(key), self._site(key))
            case ast.Call():
                return self._call(node)
            case ast.BinOp():
                return self._binary(node)
            case ast.Compare(left, [comparison], [right]):
                return self._operation(comparison, [left, right], node)
            case ast.UnaryOp(sign, operand):
                return self._operation(sign, [operand], node)
            case ast.BoolOp(operator, [first, *rest]):
                word, term = "and" if isinstance(operator, ast.And) else "or", self._term(first)
                for operand in rest:
                    term = terms.logical(word, term, self._term(operand), self._site(first).text)
                return term
            case ast.IfExp(test, body, otherwise):
                branches = self._term(body), self._term(otherwise)
                return Conditional(self._term(test), self._site(test).text, *branches)
            case ast.List(items) | ast.Tuple(items):
                return ListOf([self._term(item) for item in items])
            case ast.Starred(value):
                return Spread(self._term(value))
            case ast.Dict(keys, values):
                entries = [self._entry(*pair) for pair in zip(keys, values, strict=True)]
                return RecordOf(entries, self._site(node))
            case ast.Lambda():
                return self._function(node, "")
            case ast.Await(value):
                return self._term(value)
        inner = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        return Opaque([self._term(child) for child in inner])

    def _binary(self, node: ast.BinOp) -> Term:
        operands, left = [node.right], node.left
        while isinstance(left, ast.BinOp) and type(left.op) is type(node.op) is ast.Add:
            operands.append(left.right)
            left = left.left
        return self._operation(node.op, [left, *reversed(operands)], node)

    def _operation(
        self, operator: ast.AST, operands: Sequence[ast.expr], node: ast.expr | ast.stmt
    ) -> Term:
        values = [self._term(operand) for operand in operands]
        return Operation(_OPERATORS.get(type(operator), ""), values, self._site(node))

    def _entry(self, key: ast.expr | None, value: ast.expr) -> tuple[Term, Term] | Spread:
        with self._named(*[str(key.value)] if isinstance(key, ast.Constant) else []):
            return (self._term(key), self._term(value)) if key else Spread(self._term(value))

    def _call(self, node: ast.Call) -> Term:
        keywords: list[tuple[str, Term] | Spread] = []
        for keyword in node.keywords:
            with self._named(*filter(None, [keyword.arg])):
                value = self._term(keyword.value)
                keywords.append((keyword.arg, value) if keyword.arg else Spread(value))
        match node.func:
            case ast.Name("print"):
                return OPAQUE
            case ast.Name("dict") if not node.args:
                return RecordOf(keywords, self._site(node))
            case ast.Attribute(ast.Call(ast.Name("super")), name):
                callee: Term = Name(terms.SUPER)
                callee = callee if name == "__init__" else Member(callee, name)
            case other:
                callee = self._term(other)
        return Call(callee, [self._term(given) for given in node.args], self._site(node), keywords)

    def _target_names(self, target: ast.expr) -> list[str]:
        words = [] if isinstance(target, ast.Tuple) else re.findall(r"\w+", self._site(target).text)
        return [word for word in words if word != "self"]

    def _assign(self, target: ast.expr | None, value: Term) -> Term:
        if isinstance(target, ast.Tuple | ast.List):
            whole = Name(f"<whole at {self._site(target).extent}>")
            parts = [self._assign(e, Member(whole, str(i))) for i, e in enumerate(target.elts)]
            return Block([Assign(whole, value, declares=True), *parts])
        place = self._term(target)
        if not isinstance(place, Name | Member):
            return value
        is_local = isinstance(place, Name) and place.name not in self._globals
        return Assign(place, value, is_local, self._names)

    def _function(self, node: _Callable, name: str, *, is_method: bool = False) -> Function:
        names = self._names if name in ("", "__init__") else (*self._names, name)

        def translate() -> Term:
            self._names, self._globals = names, set()
            steps = list(self._parameters(node.args, is_method))
            body = node.body
            return Block(
                [*steps, self.block(body) if isinstance(body, list) else Return(self._term(body))]
            )

        self._module.functions.append(Function(self._site(node), name, translate, is_method))
        return self._module.functions[-1]

    def _parameters(self, given: ast.arguments, is_method: bool) -> Iterator[Term]:
        ordered = [*given.posonlyargs, *given.args]
        defaults = [*[None] * (len(ordered) - len(given.defaults)), *given.defaults]
        pairs = zip([*ordered, *given.kwonlyargs], [*defaults, *given.kw_defaults], strict=True)
        for index, (parameter, default) in enumerate(pairs, -is_method):
            position = index if parameter in ordered else None
            value: Term = Name(terms.THIS) if index < 0 else Argument(position, parameter.arg)
            if default:
                value = terms.with_default(value, self._term(default), self._site(default))
            yield Assign(Name(parameter.arg), value, declares=True)
        for rest in filter(None, (given.vararg, given.kwarg)):
            yield Assign(Name(rest.arg), OPAQUE, declares=True)

    def _class(self, node: ast.ClassDef) -> Term:
        members: list[tuple[str, Term]] = []
        for member in node.body:
            match member:
                case ast.FunctionDef(name, _, _, decorators):
                    is_method = "staticmethod" not in map(ast.unparse, decorators)
                    method = self._function(member, name, is_method=is_method)
                    members.append((terms.CONSTRUCTOR if name == "__init__" else name, method))
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    with self._named(name):
                        members.append((name, self._term(value)))
        return ClassOf(self._term(node.bases[0]) if node.bases else None, members)

    def _imports(self, node: ast.Import | ast.ImportFrom) -> Iterator[Term]:
        for alias in node.names:
            own = alias.asname or alias.name.partition(".")[0]
            imported = Import(alias.name if alias.asname else own)
            if isinstance(node, ast.ImportFrom):
                imported = Import("." * node.level + (node.module or ""), alias.name)
            self._module.imports.append(imported.module)
            if own == "*":
                self._module.reexports.append(imported.module)
            else:
                yield Assign(Name(own), imported, declares=True)

    def _string(self, extent: Extent) -> Term:
        """Reads the adjacent literals in a range from the text: `ast` has no offsets in them."""
        parts: list[RawText | Splice] = []
        position = extent[0]
        while opening := _OPENING_QUOTE.match(self._code, position, extent[1]):
            position = self._read_literal(opening, parts)
        return self._literals.template(parts, extent, self._names)

    def _read_literal(self, opening: re.Match[str], parts: list[RawText | Splice]) -> int:
        """Adds the parts of one literal, and returns the offset after it."""
        quote, is_raw, is_format = opening[2], "r" in opening[1].lower(), "f" in opening[1].lower()
        escape, escapes = _ESCAPES[is_raw, is_format], _escapes(quote, is_raw, is_format)
        marks, start = _marks(quote, is_raw, is_format), opening.end()
        position = start
        while (mark := marks.search(self._code, position)) and mark[0] != quote:
            position = mark.end()
            if mark[0] == "{":
                splice = self._field(mark.start())
                parts += [RawText((start, mark.start()), escape, escapes), splice]
                start = position = splice.site.extent[1]
        end, after = mark.span() if mark else (position, len(self._code))
        parts.append(RawText((start, end), escape, escapes))
        return after

    def _field(self, start: int) -> Splice:
        """The replacement field of an f-string that opens at this offset."""
        depth, cut, end = 0, 0, len(self._code)
        for mark in _IN_FIELD.finditer(self._code, start):
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
            cut = cut or (mark.start() if not depth or (depth == 1 and mark[0] in ":!") else 0)
            if not depth:
                end = mark.end()
                break
        site, code = Site(self._module.file, (start, end)), f"({self._code[start + 1 : cut]})"
        with contextlib.suppress(SyntaxError):
            inner = _Translator(self._module, self._literals, LineIndex(code), start)
            term = inner._statement(parse_python(code).body[0])
            return Splice(term, site, self._code[cut : end - 1].removeprefix(":"))
        return Splice(OPAQUE, site)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@functools.cache
def _marks(quote: str, is_raw: bool, is_format: bool) -> re.Pattern[str]:
    """A pattern for a literal's closing quote and fields, and for the escapes that hide those."""
    named = "" if is_raw else r"\\N\{[^}]*\}|"
    return re.compile(rf"{named}\\[^{{}}]|{quote}" + r"|\{\{?" * is_format)


@functools.cache
def _escapes(quote: str, is_raw: bool, is_format: bool) -> Mapping[str, str | None]:
    """How each special text is written in such a literal; None if it cannot be."""
    special = {"\\": "\\\\", quote: f"\\{quote}", **({} if quote[1:] else {"\n": "\\n"})}
    plain = dict.fromkeys(special.keys() - {"\\"}) if is_raw else special
    return {**plain, **({"{": "{{", "}": "}}"} if is_format else {})}
