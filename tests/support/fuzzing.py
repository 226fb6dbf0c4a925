"""Builds generated programs in every mode, and compares their pictures with their sources'."""

import moderngl
from playwright.sync_api import Error as BrowserError

from support.compiling import MODES, compile_all
from support.pictures import draw, inject
from support.programs import INJECTIONS, program
from support.webgl import draw_in_browser


def wrong_seeds(seeds, browser, folder):
    """Yields (seed, mode, what is wrong). The programs' chunks are written to `folder`."""
    programs = {seed: program(seed) for seed in seeds}
    for name, text in {chunk for each in programs.values() for chunk in each.chunks}:
        (folder / name).write_text(text, "utf-8")
    for stage in ("frag", "vert"):
        own = {seed: each for seed, each in programs.items() if each.stage == stage}
        sources = [each.source for each in own.values()]
        built = {
            mode: compile_all(sources, stage, folder, **options)
            for mode, options in {"plain": {}, **MODES}.items()
        }
        for index, (seed, each) in enumerate(own.items()):
            shaders = {mode: shaders[index] for mode, shaders in built.items()}
            yield from ((seed, *fault) for fault in _faults(each, shaders, browser))


def _faults(program, shaders, browser):
    def in_mesa(text):
        return draw(text, (8, 8), u_step=3.0)

    def in_chromium(text):
        return draw_in_browser(browser, [text], 8, u_step=3.0)[0]

    yield from ((mode, str(each.diagnostics)) for mode, each in shaders.items() if not each.ok)
    texts = {mode: each.bundle.text for mode, each in shaders.items() if each.ok}
    trials = [(in_mesa, macros) for macros in (INJECTIONS if program.is_open else [{}])]
    for picture, macros in trials + [(in_chromium, {})] * program.is_es:
        source = inject(program.flat, **macros)
        expected, place = picture(source), f"{picture.__name__} with {macros}"
        for mode, text in texts.items():
            if (macros and mode == "frozen") or text == program.flat:
                continue
            try:
                if (picture(inject(text, **macros)) != expected).any():
                    yield mode, f"the picture differs {place}"
            except (moderngl.Error, BrowserError) as error:
                yield mode, f"it does not compile {place}: {error}"
