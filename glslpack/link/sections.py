"""Joins the bundles of a file's sections into one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from glslpack.link.bundle import Bundle, BundlePart, generated
from glslpack.source.files import Inclusion, Source
from glslpack.source.sections import Section
from glslpack.syntax.cached import cached_property
from glslpack.syntax.outline import CodeLines
from glslpack.syntax.records import record


@record
class HostLines(CodeLines):
    """Lines that only the host reads. To everything else they are a comment."""

    @cached_property
    def masked(self) -> str:
        return "\n".join(" " * len(line) for line in self.text.split("\n"))


def joined(file: Source, sections: Sequence[Section], bundles: Mapping[Section, Bundle]) -> Bundle:
    """The whole file, with a bundle in place of the body of each section that has one."""
    entry, own = Inclusion(file), bundles.values()
    chunks = {source.path: source for bundle in own for source in bundle.sources[1:]}
    return replace(
        next(iter(own)),
        entry=entry,
        parts=tuple(part for s in sections for part in _parts(s, bundles.get(s), entry)),
        sources=(file, *chunks.values()),
        lookups={key: tried for bundle in own for key, tried in bundle.lookups.items()},
        manifests=tuple(dict.fromkeys(path for bundle in own for path in bundle.manifests)),
    )


def _parts(section: Section, bundle: Bundle | None, entry: Inclusion) -> Iterator[BundlePart]:
    yield BundlePart(
        HostLines(section.header + ("" if bundle else section.body), section.line), entry
    )
    if not bundle:
        return
    for part in bundle.parts:
        yield part._replace(inclusion=entry) if part.inclusion is bundle.entry else part
    if not bundle.text.endswith("\n"):
        yield from generated("\n", entry, section.body_line)
