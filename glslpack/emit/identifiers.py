"""The names that bundles have in C and Rust."""

import re
from collections.abc import Iterable

SPIRV_SUFFIX = "_spv"


def snake_case_names(names: Iterable[str]) -> dict[str, str]:
    """A lower-case ASCII identifier for each bundle name: `post/Blur.frag` is `post_blur_frag`.

    An identifier that is taken gets a number. Each stays unique with `SPIRV_SUFFIX` added.
    """
    identifiers, taken = {}, set[str]()
    for name in sorted(names):
        spelt = re.sub(r"[^\x00-\x7f]", lambda letter: f"_u{ord(letter[0]):04x}_", name)
        stem = "_".join(re.findall(r"[a-z0-9]+", spelt.lower()))
        # A single word could be a keyword.
        if not re.match(r"[a-z].*_", stem):
            stem = f"shader_{stem}".removesuffix("_")
        identifier, number = stem, 1
        while not taken.isdisjoint(both := (identifier, identifier + SPIRV_SUFFIX)):
            number += 1
            identifier = f"{stem}_{number}"
        taken.update(both)
        identifiers[name] = identifier
    return identifiers
