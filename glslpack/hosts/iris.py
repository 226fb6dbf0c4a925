"""Iris, which preprocesses and patches a pack's shaders, and compiles them as 3.30 or later."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from glslpack.hosts.adapter import Adapter, LinkedShader, Origin
from glslpack.hosts.iris_functions import has_broken_unused_function, without_unused_functions
from glslpack.hosts.schema import Host
from glslpack.source.resolver import IncludeResolver
from glslpack.syntax.language import parse_version, split_stage
from glslpack.syntax.outline import Directive, OutlinePiece, directive
from glslpack.syntax.unit import TranslationUnit

_LOWEST_VERSION = 330
_FAMILIES = {
    "MC_RENDER_STAGE": """NONE SKY SUNSET CUSTOM_SKY SUN MOON STARS VOID TERRAIN_SOLID
        TERRAIN_CUTOUT_MIPPED TERRAIN_CUTOUT ENTITIES BLOCK_ENTITIES DESTROY OUTLINE DEBUG
        HAND_SOLID TERRAIN_TRANSLUCENT TRIPWIRE PARTICLES CLOUDS RAIN_SNOW WORLD_BORDER
        HAND_TRANSLUCENT""",
    "DH_BLOCK": """UNKNOWN LEAVES STONE WOOD METAL DIRT LAVA DEEPSLATE SNOW SAND TERRACOTTA
        NETHER_STONE WATER GRASS AIR ILLUMINATED""",
    "CAT": """NONE TAIGA EXTREME_HILLS JUNGLE MESA PLAINS SAVANNA ICY THE_END BEACH FOREST OCEAN
        DESERT RIVER SWAMP MUSHROOM NETHER MOUNTAIN UNDERGROUND""",
    "PPT": "NONE RAIN SNOW",
    "COLOR_SPACE": "SRGB DCI_P3 DISPLAY_P3 REC2020 ADOBE_RGB",
}
_NUMBERED = {
    f"{family}_{name}": str(number)
    for family, names in _FAMILIES.items()
    for number, name in enumerate(names.split())
}
# The game's biomes, which mods add to.
_BIOME = re.compile(r"BIOME_[A-Z_]+")
_DECLARES_TEXTURE = re.compile(r"sampler\w+\s+texture\b")
_AS_GTEXTURE = {r"\btexture\b(?!\s*\()": "gtexture"}
_SWITCH = re.compile(r"(?<![!\w])(?!true\b|false\b)[A-Za-z_]\w*")


@dataclass(frozen=True)
class IrisAdapter(Adapter):
    """Picks the version and the macros, and leaves out what never reaches the driver."""

    stage: str = ""
    """The shader's stage, if its unused functions must be removed. Otherwise they are checked."""

    def locate(self, host: Host, importer: str, resolver: IncludeResolver) -> Host:
        """Turns on the options without which shaders.properties disables the program."""
        folder, program = os.path.split(split_stage(importer)[0])
        if os.path.basename(folder) != "shaders":
            folder, dimension = os.path.split(folder)
            program = f"{dimension}/{program}"
        path = os.path.join(folder, "shaders.properties")
        pattern = rf"(?m)^\s*program\.{re.escape(program)}\.enabled\s*=(.*)"
        condition = re.search(pattern, resolver.text(path))
        switches = _SWITCH.findall(condition[1].partition("||")[0]) if condition else []
        # These programs are loaded only with the Distant Horizons mod.
        switches += ["DISTANT_HORIZONS"] * os.path.basename(program).startswith("dh_")
        return replace(host, macros={**dict.fromkeys(switches, ""), **host.macros}, files=(path,))

    def specialise(
        self, host: Host, shader: LinkedShader, whole: Callable[[], TranslationUnit]
    ) -> Host:
        unit = shader.unit
        names = (shader.code_names | shader.tested_names | unit.names) - shader.defined_macros
        names -= unit.definers.keys()
        macros = {name: _NUMBERED[name] for name in sorted(names & _NUMBERED.keys())}
        biomes = sorted(filter(_BIOME.fullmatch, names - shader.tested_names))
        macros |= {name: str(number) for number, name in enumerate(biomes)}
        number = max(shader.stated_version.number if shader.stated_version else 0, _LOWEST_VERSION)
        renamed = _AS_GTEXTURE if _DECLARES_TEXTURE.search(shader.text) else {}
        return replace(
            host,
            adapter=IrisAdapter(shader.stage if has_broken_unused_function(unit) else ""),
            version=f"{number} compatibility",
            macros={**macros, **host.macros},
            translations={**host.translations, **renamed},
        )

    def rewrite(
        self, host: Host, pieces: Iterable[tuple[OutlinePiece, Origin]]
    ) -> Iterable[tuple[OutlinePiece, Origin]]:
        pairs = list(_with_undefs(pieces))
        if not (self.stage and (version := parse_version(host.version))):
            return pairs
        kept = without_unused_functions([piece for piece, _ in pairs], version, self.stage)
        return zip(kept, (origin for _, origin in pairs), strict=True)


ADAPTER = IrisAdapter()


def _with_undefs(
    pieces: Iterable[tuple[OutlinePiece, Origin]],
) -> Iterator[tuple[OutlinePiece, Origin]]:
    """Puts an `#undef` before each repeated `#define`, as Iris lets a macro be defined again."""
    defined = set()
    for piece, origin in pieces:
        if isinstance(piece, Directive) and piece.name == "define":
            if piece.subject in defined:
                yield directive(f"#undef {piece.subject}\n", piece.line), origin
            defined.add(piece.subject)
        yield piece, origin
