"""Evaluates calls: to the project's own functions, to built-in ones, and to libraries."""

import re
from collections import Counter
from collections.abc import Iterator

from glslpack.application import standard_library, strings, terms
from glslpack.application.evaluator import Evaluator, Frame
from glslpack.application.loading import TextLoader
from glslpack.application.recognition import language_of_marker, may_hold_glsl, registered_chunks
from glslpack.application.sought import sought_texts
from glslpack.application.standard_library import Invocation
from glslpack.application.terms import Call, Function, Member, Name, Template, Term
from glslpack.application.trace import ReplaceCall, Trace
from glslpack.application.values import (
    UNKNOWN,
    Choice,
    Closure,
    ForeignCall,
    Items,
    Namespace,
    Record,
    Text,
    Unknown,
    Value,
    distribute,
    holds_shader,
    leaves,
    literals_in,
    name_of,
    records_in,
    texts_in,
)

MAX_CALL_DEPTH = 12
# Once a function's calls have taken this many steps, it is treated as a library's.
MAX_STEPS_OF_FUNCTION = 200_000
# A longer function is followed only if it has to do with shaders.
_SHORT_FUNCTION = 400

_ELEMENT_GETTERS = ("getElementById", "querySelector")
_ELEMENT_TEXTS = ("text", "textContent", "innerHTML", "innerText")
# These read a string, and give no other.
_QUERIES = re.compile(
    r"includes|(?:last)?[iI]ndexOf|(?:starts|ends)[wW]ith|search|find|count|match(?:All)?|test|exec"
)
_PROMISE_METHODS = ("then", "catch", "finally")
# Given a path, an opener returns an object with one of the `_READS`, and a reader returns the text.
_OPENERS = ("fetch", "open")
_READERS = "readFile readFileSync readTextFile glslify glsl file load loadAsync".split()
_RESPONSES = ("responseText", "response")
_READS = ("text", "read", "read_text")
_CONTENTS = "<contents>"
_RESOLVED = "<resolved>"
_COPIERS = ("clone", "merge", "cloneDeep", "structuredClone")
_MUTATORS = frozenset("pop shift unshift splice insert extend remove sort reverse fill".split())


class Calls:
    """Follows the calls that an evaluator meets."""

    def __init__(self, evaluator: Evaluator, trace: Trace, loader: TextLoader) -> None:
        self._evaluator, self._trace, self._loader = evaluator, trace, loader
        self._running: list[Function] = []
        self.followed: set[object] = set()
        """The `identity` of each closure that has been read."""
        self._steps: Counter[Function] = Counter()
        self._instances: dict[Record, list[Record]] = {}

    def concerns_shaders(self, closure: Closure) -> bool:
        """Whether a function's own text shows that it has to do with GLSL."""
        function, trace = closure.function, self._trace
        words = function.words
        names = trace.shader_names_for(closure.scope), trace.call_names, trace.property_names
        if closure.sees_shader or not all(map(words.isdisjoint, names)):
            return True
        tables = words.intersection(trace.table_names)
        return function.may_hold_glsl or bool(
            tables and registered_chunks(function.site.text, tables)
        )

    def follow_uncalled(self, closure: Closure) -> None:
        """Reads a function that nothing was seen to call, with unknown arguments."""
        if closure.identity in self.followed:
            return
        unknown = Invocation("", Record(is_open=True), closure.function.site, False)
        objects: list[Value] = [UNKNOWN]
        if owner := closure.owner:
            made = self._instances.get(owner) or [self._instantiate(owner, unknown)]
            objects = [*(this for this in made if holds_shader(this, levels=1))] or [made[-1]]
        for this in objects if closure.identity not in self.followed else ():
            self.run(closure, this, unknown.arguments)

    def call(self, term: Call) -> Value:
        evaluator, callee = self._evaluator, term.callee
        if callee == Name(terms.TAG):
            return self._tagged(term)
        owner = evaluator.evaluate(callee.owner) if isinstance(callee, Member) else None
        name = evaluator.key(callee.key) or "" if isinstance(callee, Member) else _last_name(callee)
        given = evaluator.items(term.arguments)
        arguments = evaluator.record(term.keywords)
        arguments.fields |= {str(index): value for index, value in enumerate(given.values)}
        arguments.is_open |= given.is_open
        call = Invocation(name, arguments, term.site, evaluator.frame.scope.module.is_python)
        if callee == Name(terms.SUPER):
            base, this = (evaluator.evaluate(Name(word)) for word in (terms.SUPER, terms.THIS))
            return self._construct(base, this, call) if isinstance(this, Record) else UNKNOWN
        if not isinstance(callee, Member):
            return self._invoke(evaluator.evaluate(callee), UNKNOWN, call)
        if callee.owner == Name(terms.SUPER):
            this = evaluator.evaluate(Name(terms.THIS))
            return self._invoke(evaluator.member(owner, name), this, call)
        return self._method(owner, call)

    def _method(self, owner: Value, call: Invocation) -> Value:
        evaluator, first = self._evaluator, call.argument(0)
        if call.name == terms.INDEXES:
            length = evaluator.member(owner, "length") if isinstance(owner, Items) else None
            return Items([*range(length)]) if isinstance(length, int) else UNKNOWN
        if call.name in ("forEach", "map") and isinstance(first, Closure):
            return self._each(owner, first, call)
        for path, text in sought_texts(owner, call):
            self._trace.sought.setdefault(path, set()).add(text)
        if call.name in ("replace", "replaceAll"):
            self._trace.replacements += _replace_calls(first, owner)
        if call.name in _PROMISE_METHODS and holds_shader(owner):
            is_called = call.name == "then" and _is_callable(first)
            given = call._replace(arguments=Record({"0": owner}))
            return self._invoke(first, UNKNOWN, given) if is_called else owner
        if call.name == "open" and isinstance(owner, Record) and holds_shader(call.argument(1)):
            # XMLHttpRequest
            owner.fields |= dict.fromkeys(_RESPONSES, self._file_at(call.argument(1), call))
        if call.name in _READS and (loaded := self._contents(owner, call)):
            return loaded
        is_object = isinstance(owner, Record) and terms.PATTERN not in owner.fields
        if _QUERIES.fullmatch(call.name) and not (is_object or isinstance(owner, Namespace)):
            self._trace.irreplaceable.update(t.site for v in (owner, first) for t in texts_in(v))
            return UNKNOWN
        if isinstance(owner, Choice) and len(made := _library_objects(owner)) == 1:
            owner = made[0]
        if isinstance(owner, Choice):
            return distribute(lambda chosen: self._method(chosen, call), owner)
        if isinstance(owner, Items) and call.name in ("push", "append"):
            for value in call.values:
                evaluator.append(owner, value)
            return UNKNOWN
        if isinstance(owner, Items):
            owner.is_open |= call.name in _MUTATORS
        if isinstance(owner, Text | Items | int | float):
            return standard_library.call_method(owner, call)
        if isinstance(owner, Closure) and call.name == "bind":
            return owner
        if isinstance(owner, Closure | Unknown) and call.name == "call":
            shifted = Record({str(index): value for index, value in enumerate(call.values[1:])})
            return self._invoke(owner, first, call._replace(arguments=shifted))
        if isinstance(owner, Record) and call.is_python and not owner.is_open:
            return standard_library.call_method(owner, call)
        if not isinstance(owner, Record | Namespace) and call.name.startswith("replace"):
            # What goes into an unknown string is only a part of a shader.
            inserted = strings.as_text(call.argument(1), call.site)
            return strings.with_gap(inserted, call.site) if inserted.literals else UNKNOWN
        return self._invoke(evaluator.member(owner, call.name), owner, call)

    def _contents(self, owner: Value, call: Invocation) -> Value:
        """The text of an open file, of a response, or of the file at a path."""
        if isinstance(owner, Record):
            return owner.fields.get(_CONTENTS)
        return self._loader.file_at(owner, call.site)

    def _file_at(self, address: Value, call: Invocation) -> Value:
        return distribute(lambda path: self._loader.file_at(path, call.site) or UNKNOWN, address)

    def _each(self, items: Value, closure: Closure, call: Invocation) -> Value:
        """Returns the result of `items.map(closure)` or `items.forEach(closure)`."""
        if not self._is_worth_following(closure, UNKNOWN, Record({"0": items})):
            return UNKNOWN

        def step(item: Value, index: Value) -> Value:
            return self.run(closure, UNKNOWN, Record({"0": item, "1": index}))

        return self._evaluator.repeat(items, call.site, step)

    def _invoke(self, callee: Value, this: Value, call: Invocation) -> Value:
        if isinstance(callee, Choice):
            return distribute(lambda chosen: self._invoke(chosen, this, call), callee, limit=1)
        if isinstance(callee, Record) and callee.is_class:
            return self._instantiate(callee, call)
        if isinstance(callee, Record) and _RESOLVED in callee.fields:
            callee.fields[_RESOLVED] = call.argument(0)
            return None
        if isinstance(callee, Closure) and self._steps[callee.function] < MAX_STEPS_OF_FUNCTION:
            is_followed = self._is_worth_following(callee, this, call.arguments)
            # The classes of old JavaScript are functions.
            this = this if isinstance(this, Record) else Record(is_open=True)
            return self.run(callee, this, call.arguments) if is_followed else UNKNOWN
        if isinstance(callee, Unknown):
            result = standard_library.call_function(callee, call) or self._built_in(callee, call)
            if result:
                return result[0]
            call = call._replace(name=callee.name or call.name)
        made = Record(is_open=True, depth=len(self._evaluator.decisions))
        return self._foreign(call, made, this)

    def _built_in(self, callee: Unknown, call: Invocation) -> tuple[Value] | None:
        """Like `standard_library.call_function`, for the functions that need the evaluator."""
        first = call.argument(0)
        if (callee.owner, callee.name) == ("Object", "assign") and isinstance(first, Record):
            for other in call.values[1:]:
                self._evaluator.copy_fields(first, other)
            return (first,)
        if callee.name in _COPIERS and isinstance(first, Record | Items):
            copy = Record(depth=len(self._evaluator.decisions))
            for other in first.values if isinstance(first, Items) else call.values:
                self._evaluator.copy_fields(copy, other)
            return (copy,)
        if callee.name == "useMemo" and isinstance(first, Closure):
            return (self._invoke(first, UNKNOWN, call._replace(arguments=Record())),)
        if callee.name == "useRef":
            return (Record({"current": first}, True, len(self._evaluator.decisions)),)
        if callee.name == "Promise" and isinstance(first, Closure):
            resolve = Record({_RESOLVED: UNKNOWN})
            if self._evaluator.frame.has_shader or self.concerns_shaders(first):
                self.run(first, UNKNOWN, Record({"0": resolve}, is_open=True))
            return (resolve.fields[_RESOLVED],)
        is_reader = callee.name in (*_OPENERS, *_READERS) and holds_shader(first)
        if is_reader and holds_shader(text := self._file_at(first, call)):
            return (self._loaded(callee.name, text, call),)
        if callee.name in _ELEMENT_GETTERS and isinstance(first, Text):
            return (self._script_tag(first, call),)
        if callee.owner == "glslpack" and callee.name in ("bundle", "bundle_text"):
            source = self._file_at(first, call) if callee.name == "bundle" else first
            return self._bundled(source, call)
        return None

    def _bundled(self, source: Value, call: Invocation) -> tuple[Value] | None:
        """The result of glslpack's own API, if its `text` is the source as `check` bundles it."""
        # The API adds code to a shader that has no #version, and may be given more folders.
        is_versioned = isinstance(source, Text) and "#version" in strings.characters(source.pieces)
        if not is_versioned or {"include_dirs", "folder"} & call.arguments.fields.keys():
            return None
        self._trace.bundled.update(literals_in(source))
        return (Record({"text": source}, is_open=True),)

    def _loaded(self, function: str, text: Value, call: Invocation) -> Value:
        """Returns what a function that loads a file's text returns, and calls its callback."""
        # Node gives a callback the error first.
        given = {"0": None, "1": text} if function == "readFile" else {"0": text}
        if callback := next(filter(_is_callable, call.values[1:]), None):
            self._invoke(callback, UNKNOWN, call._replace(arguments=Record(given, is_open=True)))
        return Record({_CONTENTS: text}, is_open=True) if function in _OPENERS else text

    def _script_tag(self, selector: Text, call: Invocation) -> Value:
        """Returns the DOM's object for the script tag that an id or a selector names."""
        page = self._evaluator.frame.scope.page
        element = page and page.elements.get((selector.known or "").rpartition("#")[2])
        if not element:
            return UNKNOWN
        texts = dict.fromkeys(_ELEMENT_TEXTS, self._evaluator.evaluate(element.text))
        return Record({"type": strings.computed(element.type, call.site), **texts}, is_open=True)

    def _foreign(self, call: Invocation, result: Record, owner: Value = None) -> Record:
        """Records a call to a library. A host's object starts with its options' properties."""
        result.made_by = made = ForeignCall(
            call.name, call.arguments, call.site, self._evaluator.decisions, result, owner
        )
        keys = self._trace.kept_arguments.get(call.name, ())
        result.fields.update(zip(keys, call.values, strict=False))
        is_watched = call.name in self._trace.call_names
        if is_watched or holds_shader(call.arguments):
            self._trace.calls.append(made)
        if is_watched:
            options = call.argument(0)
            if isinstance(options, Record) and not options.made_by:
                result.fields |= options.fields
                made.has_unknown_options = options.is_open
                for ref in records_in(options.fields.get("ref")):
                    ref.fields["current"] = result
            for record in (value for value in (options, result) if isinstance(value, Record)):
                if record.made_by and holds_shader(call.arguments, levels=1):
                    record.made_by.has_shader = True
        return result

    def _is_worth_following(self, closure: Closure, this: Value, arguments: Record) -> bool:
        return (
            closure.function.size <= _SHORT_FUNCTION
            or self.concerns_shaders(closure)
            or holds_shader(arguments)
            or holds_shader(this, levels=1)
        )

    def _instantiate(self, made_class: Record, call: Invocation) -> Record:
        this = Record(is_open=True, depth=len(self._evaluator.decisions), prototype=made_class)
        self._instances.setdefault(made_class, []).append(this)
        self._construct(made_class, this, call)
        return this

    def _construct(self, made_class: Value, this: Record, call: Invocation) -> Record:
        if not isinstance(made_class, Record):
            name = name_of(made_class)
            return self._foreign(call._replace(name=name), this) if name else this
        for name in (terms.INITIALISER, terms.CONSTRUCTOR):
            if isinstance(step := made_class.fields.get(name), Closure):
                self._invoke(step, this, call)
        has_constructor = terms.CONSTRUCTOR in made_class.fields
        return this if has_constructor else self._construct(_base_of(made_class), this, call)

    def run(self, closure: Closure, this: Value, arguments: Record) -> Value:
        """Evaluates the body of one of the project's own functions, and returns its result."""
        evaluator, function = self._evaluator, closure.function
        if function in self._running or len(self._running) >= MAX_CALL_DEPTH:
            return UNKNOWN
        self.followed.add(closure.identity)
        depth = len(evaluator.decisions)
        scope = closure.scope.inner(depth, is_function=True)
        if function.binds_this:
            scope.variables[terms.THIS] = this
            scope.variables[terms.SUPER] = _base_of(closure.owner) if closure.owner else UNKNOWN
        outer, frame = evaluator.frame, Frame(scope, arguments, depth)
        evaluator.frame = frame
        self._running.append(function)
        steps = evaluator.steps
        try:
            evaluator.evaluate(function.body)
        finally:
            self._steps[function] += evaluator.steps - steps
            evaluator.frame = outer
            self._running.pop()
        return frame.result

    def _tagged(self, term: Call) -> Value:
        """Evaluates a tagged template. A tag such as `glsl` with unknown code changes nothing."""
        evaluator, (tag, template) = self._evaluator, term.arguments
        assert isinstance(template, Template)
        name, site, function = _last_name(tag), term.site, evaluator.evaluate(tag)
        call = Invocation(name, Record(), site, False)
        has_splices = any(isinstance(part, terms.Splice) for part in template.parts)
        if isinstance(function, Closure) and not has_splices and may_hold_glsl(site.text):
            given = Record({"0": Items([evaluator.evaluate(template)])})
            result = self.run(function, UNKNOWN, given)
            if isinstance(result, Text) and result.literals and result.known:
                return Text(result.pieces, site, (result,))
        text = strings.as_text(evaluator.evaluate(template), site)
        if standard_library.is_dedent(name):
            return standard_library.dedented(text, call)
        is_unchanged = name == "raw" or language_of_marker(name)
        return strings.concatenate([text], site) if is_unchanged else strings.with_gap(text, site)


def _replace_calls(sought: Value, within: Value) -> Iterator[ReplaceCall]:
    for text in texts_in(sought):
        for whole in leaves(within):
            known = whole if isinstance(whole, Text) else None
            # In a text with choices, it may be in any of them.
            is_open = known and strings.open_condition(known)
            is_found = known and (text.known or "") in strings.characters(known.pieces)
            yield ReplaceCall(text, known, bool(is_open or is_found))


def _library_objects(choice: Choice) -> list[Value]:
    """Returns a choice's objects if all that is known of it is made by libraries; else nothing."""
    known: list[Value] = [leaf for leaf in leaves(choice) if not isinstance(leaf, Unknown | None)]
    is_foreign = all(isinstance(leaf, Record) and leaf.made_by for leaf in known)
    return (known or [UNKNOWN]) if is_foreign else []


def _is_callable(value: Value) -> bool:
    """Whether a value is one of the project's functions, or the one that resolves a promise."""
    return isinstance(value, Closure) or (isinstance(value, Record) and _RESOLVED in value.fields)


def _base_of(made_class: Record) -> Value:
    return made_class.prototype or Unknown(made_class.base_name)


def _last_name(term: Term) -> str:
    """`c` for `a.b.c`."""
    if isinstance(term, Member):
        return term.key if isinstance(term.key, str) else ""
    return term.name if isinstance(term, Name) else ""
