"""LYGIA from npm, as real input."""

import subprocess

from support.compiling import compile_all
from support.needs import need_package, need_program
from support.project import fragment


def paste_naively(path, seen):
    """The oracle: what pasting each include once, wherever it stands, makes of a file."""
    if path in seen:
        return ""
    seen.add(path)
    lines = path.read_text("utf-8").splitlines()
    return "\n".join(
        paste_naively((path.parent / line.split('"')[1]).resolve(), seen)
        if line.lstrip().startswith('#include "') and (path.parent / line.split('"')[1]).is_file()
        else line
        for line in lines
    )


def test_each_file_that_compiles_alone_builds(tmp_path, browser):
    folder = need_package("lygia")
    paths = sorted(folder.rglob("*.glsl"))
    for index, path in enumerate(paths):
        (tmp_path / f"{index}.frag").write_text(fragment(paste_naively(path, set())), "utf-8")
    command = [need_program("glslangValidator"), *(f"{i}.frag" for i in range(len(paths)))]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    failed = {int(part.partition(".")[0]) for part in _sections(log) if "ERROR" in part}
    names = [path.relative_to(folder.parent).as_posix() for path in paths]
    shaders = compile_all([fragment(f'#include "{name}"') for name in names])
    compiling = [index for index in range(len(paths)) if index not in failed]
    assert len(compiling) > 590
    refused = [shaders[index] for index in compiling if not shaders[index].ok]
    # These call raymarchMap, which the entry has to supply. Browsers refuse them too.
    assert {each.diagnostics[0].code for each in refused} == {"missing-body"}
    assert None not in browser.compile_errors([each.bundle.text for each in refused])
    print(
        f"{len(compiling)} of {len(paths)} compile alone, and {len(refused)} of those lack a body"
    )


def _sections(log):
    sections = []
    for line in log.splitlines():
        if line.endswith(".frag") and line[0].isdigit():
            sections.append("")
        sections[-1] += line + "\n"
    return sections
