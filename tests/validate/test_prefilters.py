"""A prefilter only saves time: every rule finds the same with and without it."""

import os
from dataclasses import replace

import pytest

from glslpack.config.settings import Settings
from glslpack.options import Job, Options
from glslpack.pipeline import compile_jobs
from glslpack.validate.rules import DECLARATION_RULES, check_rules
from glslpack.validate.rules.context import RuleContext
from support.corpora import gl_transitions, lygia_entries
from support.needs import need_package
from support.rule_cases import SETTINGS, read_cases, read_differences, shader

# Parsing all of both libraries takes a minute. GLSLPACK_PREFILTER_STEP=1 does that.
STEP = int(os.environ.get("GLSLPACK_PREFILTER_STEP", 8))
UNFILTERED = [
    replace(rule, if_unit=None, if_declaration=None, if_environment=None)
    for rule in DECLARATION_RULES
]


def compare(sources, stage="frag", target="webgl2", folder=""):
    """Asserts that the findings are equal, and returns their codes."""
    name = os.path.abspath(os.path.join(folder, f"case.{stage}"))
    jobs = [Job(f"case.{stage}", name, "case", Options(), text=text) for text in sources]
    resolver = Settings(paths=(), include_dirs=(str(folder),) if folder else ()).new_resolver()
    codes = set()
    for each in compile_jobs(jobs, resolver, None):
        context = RuleContext(each.bundle, target)
        found = set(check_rules(context))
        assert found == set(check_rules(context, UNFILTERED)), each.job.text
        codes |= {diagnostic.code for diagnostic in found}
    return codes


def as_mediump_es_100(source):
    return source.replace("#version 300 es", "").replace("highp", "mediump", 1)


@pytest.mark.parametrize("setting", SETTINGS[:3:2], ids=str)
def test_rule_cases(project, setting):
    cases = read_cases() + read_differences()
    sources = [shader(case, setting.version, setting.stage) for case in cases]
    assert len(compare(sources, setting.stage, setting.target)) > 10


def test_gl_transitions(project):
    sources = [source for source, _ in gl_transitions().values()][::STEP]
    assert "mediump-float-hash" in compare(sources + list(map(as_mediump_es_100, sources)))


def test_lygia():
    sources = list(lygia_entries().values())[::STEP]
    folder = need_package("lygia").parent
    assert "loop-form" in compare(sources + list(map(as_mediump_es_100, sources)), folder=folder)
