"""The texts that hosts search a shader for, which formatting must neither make nor break."""

import functools
import itertools
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from glslpack.hosts import HOSTS, Host, UserHosts, load_host
from glslpack.hosts.schema import Evidence
from glslpack.hosts.tables import all_evidence
from glslpack.syntax.outline import Directive
from glslpack.syntax.tokens import blank_comments

_ANCHOR = re.compile(r"\A(\(\?m\))?(?:\\b|\\A|\^)(?:\\s\*|\[ \\t\]\*)?(?=[\w#/])")
_TOP_COMMENT = re.compile(r"(?:\s++|//.*+)*+(/\*\s*\{[\s\S]*?\*/)")

_Search = Callable[[str], re.Match[str] | None]
_Pairs = dict[int, tuple[str, str]]
"""Lines by their numbers, each before and after formatting."""


class HostTexts:
    """The patterns and texts of every host, since the formatter does not know a file's host."""

    def __init__(self, hosts: Sequence[Host], evidence: Sequence[tuple[str, Evidence]]) -> None:
        self._pragmas = {
            host.verbatim_pragmas[0]: host.verbatim_pragmas[-1]
            for host in hosts
            if host.verbatim_pragmas
        }
        lines = (pattern for host in hosts for pattern in host.verbatim_lines.values())
        self._verbatim_lines = _searches(lines)
        self._evidence = _searches(sign.pattern for _, sign in evidence)
        self._by_host = [_lines_and_detector(host, evidence) for host in hosts]
        self._texts = {text for host in hosts for text in host.searched_texts if " " in text}
        rules = dict.fromkeys(rule for host in hosts for rule in host.text_rules.values())
        self._rules = [(_search(rule.pattern), rule.sees_comments) for rule in rules]
        uniforms = _any_of(glob for host in hosts for glob in host.searched_uniforms)
        self._uniform = re.compile(f"(?:{uniforms});")
        calls = _any_of(glob for host in hosts for glob in host.verbatim_calls)
        self.call = re.compile(rf"(?:{calls})\b")
        """Matches the name of a function whose calls a host rewrites."""

    def end_of_verbatim_code(self, pragma: Directive) -> str:
        """The pragma or token that ends the verbatim code which a pragma opens; else ""."""
        if pragma.subject in self._pragmas:
            return self._pragmas[pragma.subject]
        is_read = any(search(pragma.text) for search in self._verbatim_lines)
        return "}" if is_read and pragma.argument == pragma.subject else ""

    def comment_lines(self, text: str) -> range:
        """The lines of a header comment that a host reads, such as ISF's JSON."""
        comment = _TOP_COMMENT.match(text)
        found = (search(comment[0]) for search in self._evidence) if comment else ()
        if comment and any(mark and mark.start() == 0 for mark in found):
            return range(text.count("\n", 0, comment.start(1)), comment[0].count("\n") + 1)
        return range(0)

    def disturbed_lines(self, before: Sequence[str], after: Sequence[str]) -> set[int]:
        """The lines whose formatting changes what a host finds. The two lists are in step."""
        different = itertools.compress(itertools.count(), map(operator.ne, before, after))
        if not (changed := {n for n in different if _as_read(before[n]) != _as_read(after[n])}):
            return set()
        old, new = "\n".join(before), "\n".join(after)
        pairs = {number: (before[number], after[number]) for number in changed}
        disturbed = {*self._verbatim_among(pairs, old), *self._lines_with_texts(pairs, old, new)}
        for match in () if disturbed else self._differences(old, new):
            first = match.string.count("\n", 0, match.start())
            spanned = changed.intersection(range(first, first + match[0].count("\n") + 1))
            subject = _subject(match)
            causes = {n for n in spanned if (subject in before[n]) != (subject in after[n])}
            disturbed |= causes or spanned
        return disturbed

    def _verbatim_among(self, pairs: _Pairs, text: str) -> Iterator[int]:
        """The lines that a host would start or stop matching, or that the file's host reads."""
        olds, news = zip(*pairs.values(), strict=True)
        for search in self._verbatim_lines:
            was, now = (list(map(bool, map(search, lines))) for lines in (olds, news))
            yield from itertools.compress(pairs, map(operator.ne, was, now))
            # A minified bundle has such a line as it is written.
            if any(was) and any(search in own and detect(text) for own, detect in self._by_host):
                read = itertools.compress(pairs.items(), was)
                yield from (number for number, (old, new) in read if old.strip() != new.strip())

    def _lines_with_texts(self, pairs: _Pairs, old: str, new: str) -> Iterator[int]:
        """The lines in which a searched text is made or broken."""
        for text in self._texts:
            count, search = new.count(text), _search(_as_words(text))
            if (count or text in old) and not (count == 1 and self._is_refused_without(text, old)):
                yield from (n for n, (a, b) in pairs.items() if bool(search(a)) != bool(search(b)))

    def _differences(self, old: str, new: str) -> Iterator[re.Match[str]]:
        """The matches in only one of two texts, except for faults that formatting corrects."""
        code = blank_comments(new)
        for search, sees_comments in self._rules:
            fault = search(new if sees_comments else code)
            if fault and not search(old if sees_comments else blank_comments(old)):
                yield fault
        for search in self._evidence:
            was, now = search(old), search(new)
            if (match := was or now) and not (was and now):
                yield match
        before, after = ([*self._uniform.finditer(text)] for text in (old, new))
        lone = {match[0] for match in before} ^ {match[0] for match in after}
        yield from (match for match in (*before, *after) if match[0] in lone)

    def _is_refused_without(self, wanted: str, text: str) -> bool:
        """Whether a host refuses the shader for misspacing `wanted`, as in `void  main`."""
        faults = (search(text) for search, _ in self._rules if wanted not in text)
        return any(fault and _subject(fault).split() == wanted.split() for fault in faults)


@functools.lru_cache(maxsize=8)
def host_texts(user_hosts: UserHosts = ()) -> HostTexts:
    """The texts of the built-in hosts and of the user's."""
    names = (*HOSTS, *dict(user_hosts))
    hosts = [load_host(name, stage, user_hosts) for name in names for stage in ("vert", "frag")]
    return HostTexts(hosts, all_evidence(user_hosts))


def _lines_and_detector(
    host: Host, evidence: Iterable[tuple[str, Evidence]]
) -> tuple[list[_Search], Callable[[str], bool]]:
    """The patterns for the lines that a host reads, and a test of whether a shader is for it."""
    marks = [sign.pattern for name, sign in evidence if name == host.name]
    signs = _searches([*marks, host.stage_macro and rf"\b{re.escape(host.stage_macro)}\b"])
    return _searches(host.verbatim_lines.values()), lambda text: any(sign(text) for sign in signs)


def _subject(match: re.Match[str]) -> str:
    """A match's first group, or else all of it."""
    return (match.lastindex and match[1]) or match[0]


def _as_read(line: str) -> tuple[bool, str]:
    """What may matter to a host in a line: whether it is indented, and its text."""
    text = line.strip()
    return not line.startswith(text), text


def _searches(patterns: Iterable[str]) -> list[_Search]:
    return [_search(pattern) for pattern in dict.fromkeys(patterns) if pattern]


@functools.cache
def _search(pattern: str) -> _Search:
    search = re.compile(pattern).search
    if (unanchored := _ANCHOR.sub(r"\1", pattern)) == pattern:
        return search
    # The pattern without its anchor rules out most texts many times as fast.
    screen = re.compile(unanchored).search
    return lambda text: screen(text) and search(text)


def _any_of(globs: Iterable[str]) -> str:
    """A pattern for the names that match one of the globs."""
    patterns = (re.escape(glob).replace(r"\*", r"\w{0,99}").replace(r"\?", r"\w") for glob in globs)
    return "|".join(dict.fromkeys(patterns)) or "(?!)"


def _as_words(text: str) -> str:
    """A pattern for a text that does not end in the middle of a word."""
    return re.escape(text) + (r"\b" if text[-1].isalnum() else "")
