"""Optimises generated programs in every mode, and compares their pictures."""

from support.compiling import MODES, compile_all, text_of
from support.pictures import draw, inject
from support.programs import INJECTIONS, program
from support.webgl import draw_in_browser


def picture(text, macros):
    return draw(inject(text, **macros), (8, 8), u_step=3.0)


def wrong_seeds(seeds, browser):
    """Yields (seed, mode, what is wrong)."""
    sources = [program(seed) for seed in seeds]
    built = {mode: compile_all(sources, **options) for mode, options in MODES.items()}
    for index, (seed, source) in enumerate(zip(seeds, sources, strict=True)):
        injections = INJECTIONS if "LEVEL" in source else INJECTIONS[:1]
        texts = {mode: text_of(shaders[index]) for mode, shaders in built.items()}
        for macros in injections:
            expected = picture(source, macros)
            for mode, text in texts.items():
                if not (macros and mode == "frozen") and (picture(text, macros) != expected).any():
                    yield seed, mode, f"the picture differs with {macros}"
        first, *others = draw_in_browser(browser, [source, *texts.values()], 8, u_step=3.0)
        for mode, other in zip(texts, others, strict=True):
            if (other != first).any():
                yield seed, mode, "the picture differs in Chromium"
