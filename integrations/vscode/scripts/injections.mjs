// The TextMate grammars that colour GLSL inside other languages' strings and script tags.
//
// The outer language opens and closes the string. These rules start only at its first character
// (`\G`), and each stops before its end, so broken GLSL cannot spread to the code after it.

const { raw } = String;

const EMBEDDED = "meta.embedded.block.glsl";
const GLSL = { include: "source.glsl" };
const NEVER = "(?!)";

const PRECISION = "(?:low|medium|high)p";
const VECTOR = "(?:[biud]?vec[2-4]|mat[2-4](?:x[2-4])?)";
const OPAQUE = raw`[iu]?(?:sampler|image)[123C]\w+`;
const TYPE = raw`(?:${PRECISION}\s+)?(?:${VECTOR}|${OPAQUE}|float|u?int|bool)`;

/** The starts of lines that neither prose, C nor WGSL has. */
const PLAINLY_GLSL = [
  raw`#\s*version\s+\d{3}\b`,
  raw`#\s*(?:extension|ifn?def)\s+GL_`,
  raw`#\s*pragma\s+glslify\b`,
  raw`precision\s+${PRECISION}\b`,
  raw`(?:flat\s+)?(?:uniform|varying|attribute|in|out)\s+${TYPE}\s+\w+\s*[;,=\[]`,
  raw`layout\s*\(\s*(?:(?:location|binding|set|local_size_x)\s*=\s*\d|std\d{3}|triangles\s*\))`,
  raw`void\s+main\s*\(\s*(?:void\s*)?\)`,
  raw`(?:const\s+)?(?:${PRECISION}\s+)?${VECTOR}\s+\w+\s*[(=;]`,
  raw`(?:void|${TYPE})\s+\w+\s*\(\s*(?:(?:const|in|out|inout)\s+)*${VECTOR}\s+\w`,
  raw`gl_(?:FragColor|Position|PointSize)\s*=`,
].join("|");

/** The starts of lines that C has too. They keep the string's colour, and the next line decides. */
const UNDECIDED = raw`//|#\s*(?:define|include|if|ifn?def|else|endif|pragma)\b`;

/**
 * @typedef {object} Literal A kind of string.
 * @property {string} open What stands just before its text
 * @property {string} close What ends it
 * @property {string} [marker] What stands just before its text, if that is said to be GLSL
 * @property {boolean} [onlyMarked] Whether the text alone decides nothing
 * @property {string} [special] What starts an escape or a splice
 * @property {object[]} [rules] The rules for those
 * @property {string} [continuation] The scope of a backslash that drops the first line break
 * @property {string} [textScope] The scope of its text, if the outer rule does not give it
 */

/** The rule for a literal's GLSL, from `begin` to the literal's end. */
function shader(begin, { close, special = NEVER, rules = [] }) {
  return {
    name: EMBEDDED,
    begin: `${begin}(?!${close})`,
    end: `(?=${close})`,
    patterns: [
      ...rules,
      { name: "comment.block.glsl", begin: raw`/\*`, end: raw`\*/|(?=${close})`, patterns: rules },
      {
        name: "comment.line.double-slash.glsl",
        begin: "//",
        end: `$|(?=${close})`,
        patterns: rules,
      },
      // The GLSL grammar sees only a capture, and whatever it leaves open ends with that.
      {
        match: `(?:(?!${close}|${special}|/[/*]).)+`,
        captures: { 0: { patterns: [GLSL] } },
      },
      // This never matches. VS Code does not load a grammar that only captures include.
      { begin: NEVER, end: NEVER, patterns: [GLSL] },
    ],
  };
}

/** The rules for a literal without a marker. A pattern sees one line, so one rule has to wait. */
function unmarked(literal) {
  const { open, close, special = NEVER, continuation, textScope } = literal;
  const start = raw`\G(?<=${open})`;
  const glsl = raw`(?=\s*(?:${PLAINLY_GLSL}))`;
  const undecided = raw`^\s*(?:${UNDECIDED})(?:(?!${close}|${special}).)*\n`;
  const waiting = {
    begin: start + (continuation ? raw`(?:(\\)|\s*)\n` : raw`\s*\n`),
    beginCaptures: { 1: { name: continuation } },
    end: raw`^(?=\s*\S)|(?=${close})`,
    applyEndPatternLast: true,
    patterns: [shader(`^${glsl}`, literal), { name: textScope, match: undecided }],
  };
  return [shader(start + glsl, literal), waiting];
}

/** A grammar for the literals that stand in one of `scopes`. */
function injection(name, scopes, literals) {
  // A selector cannot name the innermost scope. So the rules are kept out of their own GLSL, and
  // let in again for a literal in one of its splices.
  const selectors = scopes.flatMap((scope) => [
    `L:${scope} - ${EMBEDDED}`,
    `L:${EMBEDDED} ${scope} - (${EMBEDDED} ${EMBEDDED})`,
  ]);
  return {
    scopeName: `glslpack.injection.${name}`,
    injectionSelector: selectors.join(", "),
    patterns: literals.flatMap((literal) => [
      ...(literal.marker ? [shader(raw`\G(?<=${literal.marker})`, literal)] : []),
      ...(literal.onlyMarked ? [] : unmarked(literal)),
    ]),
  };
}

const ESCAPE = { name: "constant.character.escape.glsl", match: raw`\\(?:.|$)` };

/** @returns {Literal} */
function template(language) {
  return {
    open: "`",
    close: "`",
    marker: raw`(?:/\*\s*(?:glsl|GLSL)\s*\*/|\b(?:glsl|GLSL|vert|frag))\s*` + "`",
    special: raw`\\|\$\{`,
    rules: [ESCAPE, { include: `source.${language}#template-substitution-element` }],
  };
}

/** @type {Literal} */
const SCRIPT = {
  open: ">",
  close: "</(?i:script)",
  marker: raw`<script\s(?:[^<>]*\s)?type\s*=\s*["']?[\w/-]*(?:shader|glsl|vertex|fragment)[^<>]*>`,
};

/** @returns {Literal[]} */
function tripleQuoted(more) {
  return ['"""', "'''"].map((quotes) => ({
    open: quotes,
    close: quotes,
    special: raw`\\`,
    rules: [ESCAPE],
    ...more,
  }));
}

const CONTINUED = { continuation: "constant.language.python" };
const FORMATTED = {
  ...CONTINUED,
  special: raw`[\\{]`,
  rules: [
    // A backslash does not escape a brace.
    { match: raw`\{\{|\\(?=\{)` },
    ESCAPE,
    { include: "source.python#fstring-multi-brace" },
  ],
  textScope: "string.interpolated.python string.quoted.multi.python",
};

/** Each grammar, by the name of its file in dist/injections. */
export const INJECTIONS = Object.fromEntries(
  [
    ["js", ["string.template.js", "string.template.tsx"], [template("js")]],
    ["ts", ["string.template.ts"], [template("ts")]],
    ["html", ["text.html source.unknown"], [SCRIPT]],
    // These take a script of any type for JavaScript.
    [
      "component",
      ["text.html.vue source.js", "source.svelte source.js"],
      [{ ...SCRIPT, onlyMarked: true }],
    ],
    [
      "python",
      ["string.quoted.multi.python", "string.quoted.binary.multi.python"],
      tripleQuoted(CONTINUED),
    ],
    [
      "python-raw",
      ["string.quoted.raw.multi.python", "string.regexp.quoted.multi.python"],
      tripleQuoted(),
    ],
    ["python-formatted", ["meta.fstring.python"], tripleQuoted(FORMATTED)],
  ].map(([name, ...rest]) => [name, injection(name, ...rest)]),
);
