"""The text that the evaluator works out is the text that Node or Python makes."""

# Each case of a table stays on one line.
# ruff: noqa: E501

import json
import subprocess

import pytest

from support.needs import need_program
from support.strings import findings

# Each piece of code sets `out`. MAIN stands for the text of an entry point.
MAIN = "void main() { gl_FragColor = vec4(1.0); }"
JAVASCRIPT = [
    r"const out = `// \` \${a} \\ \x41 \u0042 \u{43} \q é 😀 \ud83d\ude00\t end"
    "\\\n of it\nMAIN`;",
    r"""const out = '// it\'s "so"\r\n' + "MAIN" + '\n';""",
    "const out = String.raw`#define A \\\n 1 // \\n${2}\nMAIN`;",
    "const out = ['// a', 'MAIN', 1, ''].join('\\n');",
    "const out = [`/* ${[1, 2]}`, '*/'].concat(['MAIN']).join('');",
    "const out = `\n\t MAIN \n`.trim();",
    "const out = `\n MAIN \n`.trimStart() + `  // b \n`.trimEnd();",
    "const n = 4, o = { k: { n: 0x10 } }; const out = `// ${n}.0 ${o.k.n / 5} ${n ** 2 % 3}\nMAIN`;",
    "const out = `// ${1e21} ${1e-7} ${0.1 + 0.2} ${-0} ${1_000} ${true} ${-5 % 3} ${1 << 4}\nMAIN`;",
    "const out = `// ${Math.PI} ${Math.floor(2.5)} ${Math.max(1, 2)} ${(2).toFixed(1)}\nMAIN`;",
    "const out = `// ${(0.125).toFixed(2)} ${(2.5).toFixed()} ${String(3)} ${1 + 2 + 'a'}\nMAIN`;",
    "const f = (x, y = 2) => `${x}.${y}`; const out = `// ${f(1)} ${f(1, 3)}\nMAIN`;",
    "const out = make({ n: 3 }); function make({ n, m = n + 1 }) { return `// ${m}\nMAIN`; }",
    "const [a, b] = ['x', 'y']; const out = `// ${b}${a}\nMAIN`;",
    "let out = '// a\\n'; out += 'MAIN'; if (1 > 2) out += 'b'; else out += '\\n';",
    "const lines = ['// a']; for (const n of [1, 2]) lines.push(`// ${n}`);"
    " lines.push('MAIN'); const out = lines.join('\\n');",
    "const out = ['A', 'B'].map((name, i) => `#define ${name} ${i}`).join('\\n') + '\\nMAIN';",
    "let head = ''; ['A'].forEach((n) => { head += `#define ${n}\\n`; }); const out = head + 'MAIN';",
    "const out = '// $A $A\\nMAIN'.replace('$A', 'b').replaceAll('1.0', 2);",
    "const glsl = (parts) => parts[0].trim(); const out = glsl`\n  MAIN\n`;",
    "const glsl = String.raw; const out = glsl`// ${7}\nMAIN`;",
    "const o = Object.freeze({ ...{ a: 1, b: 2 }, b: 3 }); const out = `// ${o.a}${o['b']}\nMAIN`;",
    "const o = Object.assign({}, { a: 1 }); const out = `// ${o.a ?? 2}${o.b ?? 3}${o.b || 4}\nMAIN`;",
    "class A { static N = 2; size = 5; get() { return `// ${A.N} ${this.size}\nMAIN`; } }"
    " class B extends A {} const out = new B().get();",
    "{ var a = 1; } const out = `// ${a} ${[1, 2, 3].length}\nMAIN`;",
    "const a = 1; const out = (() => { const a = 2; return `// ${a}\nMAIN`; })();",
    "const o = { A: 1, B: 2 }; let out = ''; for (const k in o) out += `#define ${k} ${o[k]}\\n`; out += 'MAIN';",
    "const out = Object.entries({ A: 1 }).map(([k, v]) => `#define ${k} ${v}\\n`).join('') + 'MAIN';",
    "const o = { all: ['// a', 'MAIN'] }; let out = ''; for (var i = 0; i < o.all.length; ++i) out += o.all[i] + ` // ${i}\\n`;",
    "const part = () => `// " + "word " * 100 + "`; const out = `${part()}\\nMAIN`;",
    r"const out = '// $N $N NN N {a}\nMAIN'.replace(/\$N/g, 2).replace(/\bN\b/, 'b').replace(/\{a\}/, '');",
    "const out = [false && '// a', 'MAIN'].filter(Boolean).join('\\n');",
]
PYTHON = [
    r"out = '// \x41 \u0042 \N{DIGIT ONE} \101 \q é 😀 \' end" "\\\n of it\\nMAIN'",
    "out = ('// a\\n'  # one\n  \"MAIN\"\n  r' // \\n')",
    'out = """\\\n  MAIN\n""".strip()',
    'import textwrap\nout = textwrap.dedent("""\n    // a\n  \n      MAIN\n    """)',
    'from inspect import cleandoc\nout = cleandoc("""\n    // a\n      MAIN\n    """)',
    'N = 4\nout = f"""// {N} {N / 2} {N // 3} {N:.1f} {{ {{{N}}} {"a" if N > 1 else "b"}\n""" "MAIN"',
    "SIZES = {'x': 8}\nout = rf'// \\n {SIZES[\"x\"]} {-7 % 3} {2**10} {True}' + '\\nMAIN'",
    "out = '// %d %s %.2f %%\\nMAIN' % (1, 'a', 0.5)",
    "out = '// %(n)d\\nMAIN' % {'n': 3}",
    "out = '// {} {} {n:03d} {{\\n'.format(1, 2.0, n=3) + 'MAIN'",
    "out = '\\n'.join(['// a', 'MAIN'] + ['// b'])",
    "out = '// A A\\nMAIN'.replace('A', str(2))",
    "def make(n, *, m=2):\n    return f'// {n} {m}\\n' + 'MAIN'\nout = make(1, m=3)",
    "class A:\n    N = 2\n    def __init__(self, k):\n        self.k = k\n"
    "    def text(self):\n        return f'// {self.N} {self.k}\\n' + 'MAIN'\nout = A(k=5).text()",
    "out = '// A B\\nMAIN'\nfor k, v in {'A': 1, 'B': 2}.items():\n    out = out.replace(k, str(v))",
    "out = ''\nfor name in ('A', 'B'):\n    out += f'#define {name}\\n'\nout += 'MAIN'",
]


def value(project, name, code):
    project.write({name: code.replace("MAIN", MAIN)})
    (source,) = findings(project, name).sources.values()
    assert not (source.unknown or source.doubt)
    return source.value


@pytest.fixture(scope="module")
def from_node():
    script = "console.log(JSON.stringify(JSON.parse(process.argv[1]).map(c => Function(c)())))"
    codes = json.dumps([f"{code.replace('MAIN', MAIN)}; return out;" for code in JAVASCRIPT])
    output = subprocess.check_output([need_program("node"), "-e", script, codes])
    return dict(zip(JAVASCRIPT, json.loads(output), strict=True))


@pytest.mark.parametrize("code", JAVASCRIPT)
def test_javascript(project, from_node, code):
    assert value(project, "a.js", code) == from_node[code]


@pytest.mark.filterwarnings("ignore:invalid escape")
@pytest.mark.parametrize("code", PYTHON)
def test_python(project, code):
    variables = {}
    exec(code.replace("MAIN", MAIN), variables)
    assert value(project, "a.py", code) == variables["out"]


@pytest.mark.parametrize(
    "files",
    [
        {"n.js": "export const n = 3;", "a.js": "import { n } from './n.js';"},
        {"n.ts": "export default 3 as number;", "a.js": "import n from './n.js';"},
        {"n.js": "const m = 3; export { m as k };", "a.js": "import { k as n } from './n';"},
        {"n.js": "export const n = 3;", "a.js": "import * as all from './n'; const { n } = all;"},
        {
            "lib/n.js": "export const n = 3;",
            "lib/index.js": "export * from './n'; export * from '.';",
            "a.js": "import { n } from './lib';",
        },
        {"n.js": "module.exports = { n: 3 };", "a.js": "const { n } = require('./n');"},
        {"n.js": "exports.n = 3;", "a.js": "const n = require('./n').n;"},
        {
            "n.ts": "export enum Size { n = 3 }",
            "a.js": "import { Size } from './n'; const { n } = Size;",
        },
        {"n.glsl": "3", "a.js": "import text from './n.glsl?raw'; const n = text.trim();"},
        {
            "glslpack.toml": '[aliases]\n"@" = "lib"',
            "lib/n.js": "export const n = 3;",
            "a.js": "import { n } from '@/n';",
        },
        {"n.py": "n = 3", "a.py": "from n import n"},
        {
            "pkg/__init__.py": "from .n import *",
            "pkg/n.py": "n = 3",
            "a.py": "import pkg\nn = pkg.n",
        },
        {"pkg/sizes.py": "n: int = 3", "a.py": "from pkg import sizes\nn = sizes.n"},
    ],
)
def test_a_constant_is_followed_across_imports(project, files):
    project.write(files)
    name = next(name for name in files if name.startswith("a."))
    shader = "out = f'// {n}\\n' + 'MAIN'" if name == "a.py" else "const out = `// ${n}\nMAIN`;"
    assert value(project, name, f"{files[name]}\n{shader}") == f"// 3\n{MAIN}"
