"""Evaluates some files, those that they import, and their functions that have to do with GLSL."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator

from glslpack.application import terms
from glslpack.application.calls import Calls
from glslpack.application.evaluator import MAX_STEPS, Evaluator, Frame, StepLimitError
from glslpack.application.handovers import Rules, slots_of
from glslpack.application.loading import PICTURE_SUFFIXES, TextLoader
from glslpack.application.modules import ModuleLoader
from glslpack.application.scopes import Scope
from glslpack.application.strings import computed
from glslpack.application.terms import Import, Module
from glslpack.application.trace import Trace
from glslpack.application.values import (
    UNKNOWN,
    Closure,
    Namespace,
    Record,
    Site,
    Unknown,
    Value,
)
from glslpack.diagnostics import GlslpackError
from glslpack.source.code_files import MARKUP_SUFFIXES, SCRIPT_SUFFIXES, is_code_file
from glslpack.source.files import Source

_EXPORTS = "<exports>"


def trace_files(
    paths: Iterable[str], loader: ModuleLoader, texts: TextLoader, rules: Rules, trace: Trace
) -> None:
    """Fills the trace with what these files do."""
    tracer = _Tracer(loader, texts, trace)
    # A page's scripts need its tags, and one another's variables.
    for path in sorted(paths, key=lambda path: (not path.lower().endswith(MARKUP_SUFFIXES), path)):
        if path not in trace.modules:
            tracer.run_file(path)
    tracer.follow_uncalled()
    tracer.follow_hooks(rules)
    tracer.read_unreached()


class _Tracer:
    """Runs the evaluator over modules, as its `Externals`. Each file gets `MAX_STEPS`."""

    def __init__(self, loader: ModuleLoader, texts: TextLoader, trace: Trace) -> None:
        self._loader, self._texts, self._trace = loader, texts, trace
        nowhere = Scope(Module(Source("", "", "")))
        self._evaluator = Evaluator(self, trace, Frame(nowhere, Record()))
        self._calls = Calls(self._evaluator, trace, texts)
        self.call = self._calls.call
        self._scopes: dict[str, Scope] = {}
        self._new_scopes: list[Scope] = []
        self._steps: dict[str, int] = {}
        self._exporting: set[tuple[Scope, str]] = set()

    def run_file(self, path: str, page: Scope | None = None) -> Scope | None:
        """Evaluates a file's own statements. A classic script shares its `page`'s variables."""
        with self._budget(path):
            module = self._trace.modules[path] = self._loader.load(path)
            scope = self._scopes[path] = Scope(module, page=page.page if page else module)
            self._new_scopes.append(scope)
            if page and page.page:
                self._trace.pages[path] = page.page
            if page and page.module.scripts and module.is_classic:
                scope.variables = page.variables
            elif page and page.page and page.page.scripts:
                scope.globals = self._scopes[page.page.file.path]
            exports = Record()
            common_js = Record({"exports": exports})
            scope.variables |= {"exports": exports, "module": common_js, _EXPORTS: common_js}
            for address in module.scripts:
                script = self._loader.resolve(address, path, is_address=True)
                if script and script.lower().endswith(SCRIPT_SUFFIXES):
                    self._run_script(script, scope)
            self._evaluator.frame = Frame(scope, Record())
            self._evaluator.evaluate(module.body)
        return self._scopes.get(path)

    def _run_script(self, path: str, page: Scope) -> None:
        # A module runs once. A classic script runs for each page, with that page's variables.
        if path not in self._trace.modules or self._trace.modules[path].is_classic:
            self.run_file(path, page)

    @contextlib.contextmanager
    def _budget(self, path: str) -> Iterator[None]:
        """Charges a `with` block's steps to a file, and records why if the block cannot finish."""
        evaluator, unfinished = self._evaluator, self._trace.unfinished
        outer = evaluator.frame, evaluator.decisions, evaluator.steps
        evaluator.decisions, evaluator.steps = {}, self._steps.get(path, 0)
        try:
            yield
        except StepLimitError:
            unfinished[path] = f"reading its code takes more than the limit of {MAX_STEPS:,} steps"
        except (RecursionError, MemoryError):
            unfinished[path] = "its code is nested too deeply"
        except GlslpackError as error:
            unfinished[path] = error.diagnostics[0].message
        self._steps[path] = evaluator.steps
        evaluator.frame, evaluator.decisions, evaluator.steps = outer

    def follow_uncalled(self) -> None:
        """Reads the functions that have to do with GLSL, and that nothing was seen to call."""
        calls, waiting = self._calls, list[Closure]()
        while True:
            self._name_imported_shaders()
            waiting = [
                c for c in waiting + self._trace.closures if c.identity not in calls.followed
            ]
            self._trace.closures.clear()
            if not (due := [closure for closure in waiting if calls.concerns_shaders(closure)]):
                return
            # Callers go first, since they may give the others known arguments.
            named = Counter(
                word for function in {c.function for c in due} for word in function.words
            )
            first = [
                c for c in due if named[c.function.name] <= (c.function.name in c.function.words)
            ]
            for closure in first or due:
                with self._budget(closure.scope.module.file.path):
                    calls.follow_uncalled(closure)
                calls.followed.add(closure.identity)

    def _name_imported_shaders(self) -> None:
        """Resolves the imports that may be GLSL, to add their local names to `shader_names`."""
        while self._new_scopes:
            scope = self._new_scopes.pop()
            for name, term in [*scope.variables.items()]:
                path = scope.module.file.path
                target = isinstance(term, Import) and self._loader.resolve(term.module, path)
                if target and self._loader.may_hold_glsl(target):
                    with self._budget(path):
                        value = self._evaluator.variable(scope, name)
                        self._trace.note_name(name, value, scope)

    def follow_hooks(self, rules: Rules) -> None:
        """Calls each hook, such as `onBeforeCompile`, with the shaders that its host would pass."""
        for call in [*self._trace.calls]:
            host, rule = next(
                (p for p in rules if p[1].hook and p[1].is_for(call.name)), ("", None)
            )
            slots = slots_of(call)
            if not (rule and isinstance(hook := slots(rule.hook), Closure)):
                continue
            macros = rule.hook_defines.rpartition(".")[2]
            shader = Record({key: Record(is_open=True) for key in self._trace.table_keys}, True)
            shader.fields[macros] = Record()
            for stage, key in rule.hook_stages.items():
                given = slots(rule.stages[stage]) if stage in rule.stages else None
                if chunk := rule.built_in_chunks(call.name).get(stage):
                    given = self._texts.host_chunk(self._texts.table_of(host), chunk, call.site)
                shader.fields[key] = given or UNKNOWN
            with self._budget(hook.scope.module.file.path):
                self._calls.run(hook, call.result, Record({"0": shader}))
                call.patched = shader

    def read_unreached(self) -> None:
        """Evaluates the literals that no code reached, such as script tags, with no variables."""
        for path, module in self._trace.modules.items():
            with self._budget(path):
                self._evaluator.frame = Frame(Scope(module), Record())
                for template in [*module.glsl.values()]:
                    if template.site not in self._trace.templates:
                        self._evaluator.evaluate(template)

    def imported(self, term: Import, scope: Scope) -> Value:
        importer = scope.module
        if importer.is_python and term.name:
            # `from package import module`
            inner = Import(f"{term.module.removesuffix('.')}.{term.name}")
            if self._loader.resolve(inner.module, importer.file.path):
                term = inner
        if term.module.partition("?")[0].lower().endswith(PICTURE_SUFFIXES):
            return computed(term.module, Site(importer.file, (0, 0)))  # A bundler gives its URL.
        if not (path := self._loader.resolve(term.module, importer.file.path)):
            # Python's modules are known by name, as in `math.pi`.
            package = term.module if importer.is_python else ""
            return Unknown(term.name or package, package)
        self._trace.imports.setdefault(importer.file.path, set()).add(path)
        if not is_code_file(path):
            is_text = term.name in ("", terms.DEFAULT_EXPORT)
            return (self._texts.file(path) if is_text else None) or UNKNOWN
        module = self._scopes.get(path) or self.run_file(path, Scope(importer, page=scope.page))
        if not module:
            return Unknown(term.name)
        if term.name:
            return self.exported(module, term.name)
        return _common_js(module) or Namespace(module)

    def exported(self, module: Scope, name: str) -> Value:
        evaluator = self._evaluator
        if name in module.variables:
            outer, evaluator.frame = evaluator.frame, Frame(module, Record())
            value = evaluator.evaluate(terms.Name(name))
            evaluator.frame = outer
            return value
        if whole := _common_js(module):
            return whole if name == terms.DEFAULT_EXPORT else evaluator.member(whole, name)
        if (module, name) in self._exporting:
            return Unknown(name)
        self._exporting.add((module, name))
        found = (self.imported(Import(other, name), module) for other in module.module.reexports)
        value = next((v for v in found if not isinstance(v, Unknown)), Unknown(name))
        self._exporting.remove((module, name))
        return value

    def chunk(self, table: str, name: str, site: Site) -> Value:
        if registered := self._trace.chunks.get(name):
            return registered[-1]
        return self._texts.host_chunk(table, name, site) or Unknown(name)


def _common_js(module: Scope) -> Value:
    """What a module has put into `module.exports`, if anything."""
    holder = module.variables[_EXPORTS]
    exports = holder.fields["exports"] if isinstance(holder, Record) else None
    return None if isinstance(exports, Record) and not exports.fields else exports
