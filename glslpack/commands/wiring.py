"""What the names of a shader's neighbours suggest, and the warning for buffers left unread."""

import json
import os
import re
from collections.abc import Mapping, Sequence

from glslpack.config.settings import CONFIG_NAMES, Settings
from glslpack.diagnostics import Code, Diagnostic
from glslpack.options import Job
from glslpack.pipeline import Shader
from glslpack.syntax.language import split_stage


def buffer_files(shader: Shader, neighbours: Sequence[Job]) -> list[Job]:
    """The neighbours named as the shader's buffers: `sea_bufA` belongs to `sea`, not `sky`."""
    pattern = re.compile(rf"(.*?)[ _.-]*(?:{shader.host.buffer_file})", re.IGNORECASE)
    return [
        job
        for job in neighbours
        if (match := pattern.fullmatch(_stem(job))) and _stem(shader.job).startswith(match[1])
    ]


def is_named_after(job: Job, other: Job) -> bool:
    """Whether `job` is named after `other`: `wave2` and `wave_soft` after `wave`, not `waves`."""
    return bool(re.match(rf"{re.escape(_stem(other))}[\d_. -]", _stem(job)))


def _stem(job: Job) -> str:
    return split_stage(os.path.basename(job.name))[0]


def unwired_warning(
    settings: Settings, unread: Sequence[str], open_samplers: Mapping[str, Sequence[str]]
) -> Diagnostic:
    """The warning for the first file of `open_samplers`, with config lines for all of them."""
    (name, samplers), *_ = open_samplers.items()
    lines = []
    for file, unset in open_samplers.items():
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
