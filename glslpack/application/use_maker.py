"""Makes the `Use` of each program, from the call that takes it and the code around that call."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from glslpack.application.bindings import BindingFinder, Inputs
from glslpack.application.drafts import Draft, DraftProgram
from glslpack.application.gaps import FilledText
from glslpack.application.handovers import Handover
from glslpack.application.macros import are_macros_known, macro_sets
from glslpack.application.recognition import registered_chunks
from glslpack.application.terms import Module
from glslpack.application.trace import Trace
from glslpack.application.use import Use
from glslpack.application.values import BundleLiteral, HostLiteral, Site
from glslpack.diagnostics import Span
from glslpack.source.code_files import is_python_file
from glslpack.source.files import Source
from glslpack.source.graph import reachable
from glslpack.syntax.language import parse_version
from glslpack.syntax.scopes import declared_names
from glslpack.syntax.tokens import blank_comments, names_in

_PACKAGE = re.compile(r"(?:^|/)((?:@[\w.-]+/)?\w[\w.-]*?)(?=[@/]|(?:\.module|\.min)*\.js$|$)")
# As in `defines["STEPS"] = n`, `macros.STEPS = n` and `defines.set("STEPS", n)`.
_MACRO_ENTRY = re.compile(r"""(?:[dD]efines|[mM]acros)(?:\.set\(|\[|\.)["']?([A-Z][A-Z\d_]+)\b""")
_VERSION_LINE = re.compile(r"\s*#\s*version[ \t]+(.*)\n")


class Stage(NamedTuple):
    """A draft, with the file or the string that it has become."""

    draft: Draft
    source: Source
    texts: Sequence[FilledText]
    """Its readings or, for a file, those of the text that the code puts before it."""


class UseMaker:
    """Makes the uses of one trace. `chunks` has the path of each registered chunk, by name."""

    def __init__(self, trace: Trace, bindings: BindingFinder, chunks: Mapping[str, str]) -> None:
        self._trace, self._bindings = trace, bindings
        code = "\n".join(module.file.text for module in trace.modules.values())
        self.registry = Use(
            (),
            (),
            chunks=tuple(chunks.items()),
            open_chunks=tuple(sorted(registered_chunks(code, trace.table_names))),
            open_macros=tuple(sorted({*_MACRO_ENTRY.findall(code)})),
            has_open_macros=False,
        )

    def uses(self, program: DraftProgram, stages: Sequence[Stage]) -> list[Use]:
        """One use for each set of macros that the code may give the program."""
        use = self._located(stages, handover := program.handover)
        if not handover:
            return [use]
        use = self._described(use, stages, handover)
        return [use._replace(defines=tuple(macros.items())) for macros in macro_sets(handover)]

    def _described(self, use: Use, stages: Sequence[Stage], handover: Handover) -> Use:
        """Returns the use with the inputs, macros and host that its handover gives it."""
        around = _code_around(use.files, self._trace)
        inputs = self._bindings.inputs(handover)
        use = use._replace(
            bindings=inputs.bindings,
            geometry=inputs.geometry,
            headers=tuple(filter(None, (_header(stage, handover) for stage in stages))),
        )
        if not (handover.host and handover.call):
            return use
        key = re.escape(handover.rule.defines.rpartition(".")[2])
        set_later = re.findall(rf"\.{key}(?:\.|\[\s*['\"])(\w+)", around) if key else []
        is_set_elsewhere = key and re.search(rf"\.{key}\b|\b{key}=\{{", around)
        has_unknown = any(text.has_unknown_macros for stage in stages for text in stage.texts)
        # glslpack's API takes overrides, which may define any macro.
        has_unknown |= any(stage.draft.main_literal in self._trace.bundled for stage in stages)
        has_file = any(stage.draft.is_file for stage in stages)
        return use._replace(
            host=handover.host,
            reason=handover.reason,
            is_fetched=handover.rule.takes_paths,
            target=handover.rule.target or use.target,
            features=tuple(handover.features),
            absent_features=tuple(_absent_features(handover, around)),
            is_built_in=handover.call.name in handover.rule.built_in,
            chunks=self.registry.chunks if has_file else (),
            open_macros=tuple(sorted({*set_later})),
            has_open_macros=bool(has_unknown or is_set_elsewhere or not are_macros_known(handover)),
            open_chunks=self.registry.open_chunks,
            sets_all=_sets_all(inputs, around),
            supplied=tuple(inputs.table.supplied) if inputs.table else (),
        )

    def _located(self, stages: Sequence[Stage], handover: Handover | None) -> Use:
        """A use that says only where its text is, and what those files import."""
        trace = self._trace
        regions = [region for stage in stages for text in stage.texts for region in text.regions]
        paths = [stage.draft.held_by[0].path for stage in stages]
        paths += [r.file.path for r in regions if not isinstance(r.literal, HostLiteral)]
        paths = list(dict.fromkeys([*paths, *([handover.site.file.path] if handover else [])]))
        modules = [
            m for path in paths for m in (trace.modules.get(path), trace.pages.get(path)) if m
        ]
        texts = [stage.source.text + stage.texts[0].value for stage in stages]
        is_versioned = all("#version" in text for text in texts) or "precision" in "".join(texts)
        is_python = any(map(is_python_file, paths))
        site = handover.site if handover else None
        literals = [stage.draft.main_literal for stage in stages]
        return Use(
            tuple((stage.draft.stage, stage.source.path) for stage in stages),
            tuple(paths),
            tuple(sorted(reachable(paths, lambda path: trace.imports.get(path, ())) - {*paths})),
            place=site and _callee_span(site),
            packages=tuple(sorted(set().union(*map(packages_of, modules)))),
            target="gl" if is_python and not is_versioned else "",
            is_bundled=any(literal.is_bundled or literal in trace.bundled for literal in literals),
            built=tuple(each.file.path for each in literals if isinstance(each, BundleLiteral)),
        )


def packages_of(module: Module) -> set[str]:
    """The packages that a file may load, by name or by their address."""
    named = (name for name in module.imports if not name.startswith("."))
    return {package for name in (*named, *module.scripts) for package in _PACKAGE.findall(name)}


def _callee_span(site: Site) -> Span:
    """The span of a call up to its arguments."""
    start = site.extent[0]
    length = len(re.split(r"[(\n{]", site.text, maxsplit=1)[0].rstrip())
    return Site(site.file, (start, start + max(length, 1))).span


def _header(stage: Stage, handover: Handover) -> tuple[str, str, str] | None:
    """What goes above a stage: the text that the code puts there, and the host's declarations."""
    above = min((text.value for text in stage.texts), key=len) if stage.draft.is_file else ""
    line = _VERSION_LINE.match(above)
    version = parse_version(line[1]) if line else None
    code = blank_comments(stage.source.text) if handover.declared else ""
    own, used = declared_names(code), names_in(code)
    # A file's chunks may use what it does not name itself.
    declared = (
        line
        for name, line in dict(handover.declared).items()
        if name not in own and (stage.draft.is_file or name in used)
    )
    lines = [above[line.end() if line and version else 0 :].strip(), *declared]
    header = "".join(f"{text}\n" for text in lines if text)
    return (stage.draft.stage, str(version or ""), header) if version or header else None


def _code_around(paths: Sequence[str], trace: Trace) -> str:
    """The text of these files and of their importers, where a use's settings may be changed."""

    def importers(path: str) -> Iterator[str]:
        return (importer for importer, imported in trace.imports.items() if path in imported)

    around = {*paths, *reachable(paths, importers)}
    return "".join(module.file.text for path, module in trace.modules.items() if path in around)


def _absent_features(handover: Handover, around: str) -> Iterator[str]:
    """Yields the macros whose option the call leaves out, and that no nearby code may turn on."""
    for name in () if not are_macros_known(handover) else handover.rule.exact_features:
        option = handover.rule.features[name].rpartition(".")[2]
        # `scene.fog = new Fog()` is not the material's flag of the same name.
        if not re.search(rf"\b{option}\b(?!\s*(?::\s*false|=\s*new)\b)", around):
            yield from {name}.difference(handover.features)


def _sets_all(inputs: Inputs, around: str) -> bool:
    """Whether the table of uniforms is known, and no code replaces, indexes or passes it on."""
    key = inputs.table.table.rpartition(".")[2] if inputs.table else ""
    return bool(key) and not re.search(rf"\b{key}\s*\[|\.{key}\s*(?:[,)}};\n]|=[^=])", around)


def distinct(uses: Iterable[Use]) -> list[Use]:
    """Merges the uses that differ only in their places and their inputs."""
    seen: dict[Use, Use] = {}
    for use in uses:
        key = use._replace(
            files=(),
            reads=(),
            reason="",
            place=None,
            packages=(),
            bindings=(),
            geometry="",
            sets_all=False,
        )
        first = seen.setdefault(key, use)
        seen[key] = first._replace(
            files=tuple(dict.fromkeys([*first.files, *use.files])),
            bindings=tuple(dict.fromkeys([*first.bindings, *use.bindings])),
            sets_all=first.sets_all and use.sets_all,
        )
    return list(seen.values())


def with_kept_names(uses: Sequence[Use]) -> list[Use]:
    """Returns the uses with `kept`, for the shaders whose uses define different names."""
    added: dict[str, list[set[str]]] = {}
    for use in uses:
        for stage, path in use.stages:
            names = {name.partition("(")[0] for name, _ in use.defines}
            added.setdefault(path, []).append(
                names.union(use.features, names_in(use.header(stage)[1]))
            )
    shared = {
        path: set().union(*sets) for path, sets in added.items() if any(s != sets[0] for s in sets)
    }
    return [
        use._replace(
            kept=tuple(sorted({n for _, path in use.stages for n in shared.get(path, ())}))
        )
        for use in uses
    ]
