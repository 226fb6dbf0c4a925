"""Finds the stages of a file that holds a whole program."""

import re

from glslpack.config.settings import Settings
from glslpack.config.variants import vary_axes
from glslpack.hosts import entry_signatures
from glslpack.semantics.stage_macros import Selection, selections_by_name, selections_by_trial
from glslpack.semantics.stage_words import stage_of_words, stage_words
from glslpack.semantics.stages import stage_of_code
from glslpack.source.graph import IncludeGraph, defines_entry_point, has_signature

_MAIN = re.compile(r"main\s*\(")


class StageFinder:
    """Says which stages a file holds, and which macros select each."""

    def __init__(self, settings: Settings, graph: IncludeGraph) -> None:
        self._settings, self._graph = settings, graph
        self._known = settings.stage_macros

    def selections(self, name: str, path: str, suffix: str | None) -> dict[str, Selection]:
        """By stage, the macros that select it; empty for an ordinary file.

        `suffix` is the stage that the file's suffix names. Only code of another stage beats it.
        """
        graph, text = self._graph, self._graph.text(path)
        by_name: dict[str, Selection] = {}
        if known := {macro: stage for macro, stage in self._known.items() if macro in text}:
            by_name = selections_by_name(
                graph.resolver.read(path).pieces, known, graph.entry_points
            )
        if len(by_name) > 1 and not suffix:
            return by_name
        if self._may_hold_several(path, suffix) and (by_trial := self._by_trial(path)):
            macros = {macro for selection in by_trial.values() for macro in selection}
            # The user who sets such a macro has chosen one stage.
            if macros.isdisjoint(self._set_macros(name)):
                return by_name if by_name.keys() >= by_trial.keys() else by_trial
        return {suffix: by_name.get(suffix) or _all_off(by_name)} if suffix else by_name

    def by_signature(self, path: str) -> list[str]:
        """The stages of a file without a `main`, where its entry points' signatures show them."""
        text = self._graph.text(path)
        stages = {stage for sign, stage in entry_signatures().items() if has_signature(text, sign)}
        return sorted(stages) if stages and not defines_entry_point(text, ["main"]) else []

    def _may_hold_several(self, path: str, suffix: str | None) -> bool:
        """A quick test, which nearly every file of one stage fails."""
        graph, text = self._graph, self._graph.text(path)
        if not graph.has_main(path):
            # A stage's file that sets macros above its includes has made its own selection.
            is_unselected = "include" in text and not (suffix and "#define" in text)
            return is_unselected and any(map(graph.has_main, graph.reach([path])))
        if "endif" not in text:
            return False
        has_one_main = len(_MAIN.findall(text)) < 2
        if has_one_main and "gl_Position" not in text:
            return False
        names = graph.names(path)
        if not names.isdisjoint(self._known):
            return True
        suggested = set(map(_stage_of_macro, filter(str.isupper, names))) - {None}
        if has_one_main:  # The branches are inside it.
            return bool(suggested or names & {"gl_FragColor", "gl_FragCoord"})
        # The passes of one stage have a main each too.
        names = names.union(*map(graph.names, graph.reach([path])))
        return not {stage_of_code(names), *suggested} <= {None, "frag"}

    def _by_trial(self, path: str) -> dict[str, Selection]:
        from glslpack.link.linker import link

        graph = self._graph
        bundle = link(graph.resolver.read(path), "frag", graph.resolver).bundle
        pieces = [part.piece for part in bundle.parts]
        return selections_by_trial(
            pieces, bundle.version, self._known, graph.entry_points, _stage_of_macro
        )

    def _set_macros(self, name: str) -> set[str]:
        """The macros that the user sets for a file."""
        settings = self._settings
        overridden = (override.name for override in settings.all_overrides)
        varied = (macro for axis in vary_axes(settings.vary) for macro in axis.names)
        return {*overridden, *varied, *settings.for_file(name).get("defines", ())}


def _stage_of_macro(name: str) -> str | None:
    """The stage that a macro's name suggests: `COMPILING_VS` does, and `PER_VERTEX` does not."""
    is_feature = name.upper().startswith(("PER_", "USE_", "HAS_"))
    return None if is_feature else stage_of_words(stage_words(name), set())


def _all_off(selections: dict[str, Selection]) -> Selection:
    return {macro: None for selection in selections.values() for macro in selection}
