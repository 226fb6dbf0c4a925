"""The macros that a bundle's conditions test."""

import pytest

from glslpack.config.settings import Settings
from glslpack.link.switches import list_switches
from glslpack.project.session import Session
from support.project import fragment


@pytest.fixture
def switches(project):
    def of(top):
        project.write({"a.frag": fragment(top)})
        [shader], _ = Session(Settings(validate=False)).compile()
        return {each.name: each for each in list_switches(shader.linked)}

    return of


def test_only_a_live_test_of_being_defined_makes_a_toggle(switches):
    found = switches("""
        #define TWICE (2 * USED)
        #if defined(SNOW) && defined FOG && defined(USED) && LEVEL > 1 && defined(GL_ES)
        #ifdef INNER
        #endif
        #endif
        #ifndef COUNT
        #define COUNT 2
        #endif
    """)
    assert list(found) == ["SNOW", "FOG", "USED", "LEVEL", "INNER", "COUNT"]
    assert [name for name, each in found.items() if each.is_toggle] == ["SNOW", "FOG"]


def test_a_switch_is_as_its_last_directive_leaves_it(switches):
    found = switches("#define A\n#define B\n#undef B\n#if defined A || defined B\n#endif")
    a, b = found.values()
    assert (a.is_on, b.is_on) == (True, False)
    assert [a.test[1] - each.definition[1] for each in (a, b)] == [3, 2]
