"""Recognises the entries that are buffers, and warns of those that no sampler is wired to."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import Code, Diagnostic
from glslpack.hosts import load_host
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.source.code_files import split_string_name


def buffer_files(shader: Shader, neighbours: Sequence[Job]) -> list[Job]:
    """The neighbours named as the shader's buffers: `sea_bufA` belongs to `sea`, not `sky`."""
    name = os.path.basename(shader.job.name)
    owners = ((job, shader.host.buffer_owner(job.name)) for job in neighbours)
    return [job for job, owner in owners if owner is not None and name.startswith(owner)]


def is_buffer(settings: Settings, job: Job, host_name: str | None = None) -> bool:
    """Whether an entry is a buffer of another entry, by the config or by its host's file names."""
    host_name = host_name or job.options.host
    if load_host(host_name, user_tables=job.options.hosts).buffer_owner(job.name) is not None:
        return True
    # A texture may name a code file for its only fragment shader.
    paths = {settings.absolute(name) for name in (job.name, split_string_name(job.name)[0])}

    def count_readers(*tables: Mapping[str, Any]) -> int:
        textures = (file for table in tables for file in table.get("textures", {}).values())
        return sum(settings.absolute(file) in paths for file in textures)

    # An entry that reads its own last frame is still a picture.
    return count_readers(*settings.files.values()) > count_readers(settings.for_file(job.name))


def unwired_warning(
    settings: Settings, unread: Sequence[str], unset_samplers: Mapping[str, Sequence[str]]
) -> Diagnostic:
    """The warning for the first file of `unset_samplers`, with config lines for all of them."""
    (name, samplers), *_ = unset_samplers.items()
    lines = []
    for file, unset in unset_samplers.items():
        lines += [f"[files.{_quoted(settings, file)}.textures]"]
        for index, sampler in enumerate(sorted(unset)):
            guess = file if file in unread and len(unset) == 1 else unread[index % len(unread)]
            lines += [f"{sampler} = {_quoted(settings, guess)}"]
    buffers = ", ".join(map(os.path.basename, unread))
    message = f"nothing reads {buffers}, and the test card stands in for {', '.join(samplers)}"
    help = (
        f"the code does not say what each channel reads; add this to {CONFIG_NAMES[0]},"
        " and correct the files, which are guesses:"
    )
    help = "\n    ".join([help, *lines])
    return Diagnostic("warning", Code.UNWIRED_BUFFER, message, name, help=help)


def _quoted(settings: Settings, path: str) -> str:
    return json.dumps(settings.from_root(path), ensure_ascii=False)
