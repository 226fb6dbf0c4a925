"""What a declaration's header says, without parsing."""

from glslpack.syntax.declarations import Declaration


def test_specifiers_come_in_any_order():
    declaration = Declaration("uniform highp layout(binding = f(1, 2)) sampler2D picture;")
    qualifiers = ("uniform", "highp", "layout(binding=f(1,2))")
    assert declaration.specifiers == (qualifiers, "sampler2D")


def test_parameter_types_have_sizes_and_no_names():
    declaration = Declaration("highp vec2 f(const in float a[ 2 ], out S[N + 1] s, int);")
    assert declaration.parameter_types == ("float[2]", "S[N+1]", "int")
    assert Declaration("void main(void) {}").parameter_types == ()
