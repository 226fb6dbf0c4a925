"""The names that the config and the host know. No compiler would notice that one has changed."""

import itertools
import os
from fnmatch import fnmatchcase

from glslpack.config.settings import Settings
from glslpack.editor.definitions import Definition
from glslpack.editor.index import ShaderIndex
from glslpack.hosts import load_host
from glslpack.hosts.sampling import SIZE_SUFFIX
from glslpack.options import Job
from glslpack.project.proof import refusal
from glslpack.syntax.tokens import names_in


def check_not_external(
    settings: Settings, index: ShaderIndex, meant: Definition, name: str
) -> None:
    """Raises GlslpackError if `name`, as a definition's name, means something outside the code."""
    is_visible = meant.is_global or meant in index.shared_names
    if is_visible and name in _configured_names(settings, index.shader.job):
        raise refusal(f"{os.path.basename(settings.config or '')} names '{name}'")
    if (use := index.shader.job.use) and name in (*dict(use.defines), *use.open_macros):
        raise refusal(f"the application defines '{name}' as a macro")
    if meant.kind != "macro" and name in index.shader.linked.tested_names:
        raise refusal(f"the shader tests '{name}', so a host may define it as a macro")
    if not meant.is_global:
        return
    if name == "main":
        raise refusal("'main' is the entry point")
    host = index.shader.host
    known = {*host.entry_points, *host.open_macros, *host.inputs}
    known.update(*(part.piece.names for part in index.bundle.parts if part.is_generated))
    if is_uniform_or_attribute(meant, index.bundle.stage):
        _check_unpaired(index, name)
        # Without a host, only glslpack's own preview feeds anything.
        if host.name != load_host().name:
            known.update(host.feeds, host.channels, *host.matrices.values())
            known.update(*host.attributes.values())
    if name in known or any(fnmatchcase(name, pattern) for pattern in host.searched_names):
        raise refusal(f"{host.product} uses '{name}'")


def _check_unpaired(index: ShaderIndex, name: str) -> None:
    """Refuses a uniform whose name ties it to a buffer's pass, or to a sampler or its size."""
    partners = {name + SIZE_SUFFIX, name.removesuffix(SIZE_SUFFIX)} - {name}
    partners.update(index.shader.host.pass_macros([name]).values())
    if partner := next(filter(index.bundle.mentions, sorted(partners)), None):
        raise refusal(f"'{name}' goes with '{partner}' by its name")


def _configured_names(settings: Settings, job: Job) -> set[str]:
    stated = settings.for_file(job.name)
    inputs = " ".join([*stated.get("uniforms", ()), *stated.get("textures", ())])
    overrides = itertools.chain(job.options.overrides, *settings.variants.values())
    return {*names_in(inputs), *job.options.keep, *(override.name for override in overrides)}


def is_uniform_or_attribute(definition: Definition, stage: str) -> bool:
    qualifiers = definition.symbol.qualifiers if definition.symbol else ()
    return not {"uniform", "attribute", "in" if stage == "vert" else ""}.isdisjoint(qualifiers)
