"""Reads SPIR-V with the Khronos tools, and no help from glslpack."""

import json
import re
import subprocess

from support.needs import need_program

# What spirv-cross does not report: stage settings, payloads and interpolation.
_SETTING = re.compile(
    r"OpExecutionMode\w* .*|OpDecorate %[A-Za-z_]\w* (?:Flat|NoPerspective|Patch|Location).*"
    r"|%\w+ = OpVariable \S+ \w*(?:Payload|Attribute|Callable)\w*"
)


def _tool(name, *arguments):
    done = subprocess.run([need_program(name), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def validate(path, environment):
    _tool("spirv-val", "--scalar-block-layout", "--target-env", environment, path)


def disassemble(path):
    return _tool("spirv-dis", path)


def interface(path):
    """All that an application sees of a module, without the numbers that a compiler picks."""
    reflected = json.loads(_tool("spirv-cross", path, "--reflect"))
    types = reflected.pop("types", {})
    constants = {
        each["variable_id"]: each for each in reflected.get("specialization_constants", [])
    }

    def plain(value, within):
        if isinstance(value, list):
            return [plain(each, within) for each in value]
        if not isinstance(value, dict):
            return value
        own = {key: plain(each, within) for key, each in value.items() if key != "variable_id"}
        if (name := value.get("type")) in types:
            own["type"] = (
                types[name]["name"] if name in within else plain(types[name], {*within, name})
            )
        if not all(is_literal := value.get("array_size_is_literal", [])):
            sizes = zip(value["array"], is_literal, strict=True)
            own["array"] = [n if known else constants.get(n, {}).get("id") for n, known in sizes]
        return own

    found = {kind: sorted(plain(each, set()), key=str) for kind, each in reflected.items()}
    return found | {"settings": sorted(_SETTING.findall(disassemble(path)))}


def as_glsl(path, defaults):
    """A module as OpenGL can draw it, with specialisation constants set as in "0:3 1:true"."""
    setting = ["--set-spec-const-default-value", defaults, "--freeze-spec-const"]
    _tool("spirv-opt", *setting, path, "-o", f"{path}.set")
    return _tool("spirv-cross", "--version", "450", "--no-es", f"{path}.set")
