/** Parses JavaScript, TypeScript and HTML for `glslpack.application.web_trees`. */

import fs from "node:fs";
import type * as TreeSitter from "web-tree-sitter";

const FOLDER = new URL("../tree-sitter/", import.meta.url);

/** A tree whose nodes Python names by id. It lives until Python frees it. */
class Tree {
  readonly #tree: TreeSitter.Tree;
  readonly #nodes = new Map<number, TreeSitter.Node>();

  constructor(tree: TreeSitter.Tree) {
    this.#tree = tree;
  }

  root(): string {
    return this.#serialize([this.#tree.rootNode]);
  }

  children(id: number): string {
    return this.#serialize(this.#nodes.get(id)!.namedChildren);
  }

  field(id: number, name: string): string {
    const child = this.#nodes.get(id)!.childForFieldName(name);
    return this.#serialize(child ? [child] : []);
  }

  broken(id: number): boolean {
    return this.#nodes.get(id)!.hasError;
  }

  free(): void {
    this.#tree.delete();
  }

  /** One text crosses into Python much faster than a proxy for each node. */
  #serialize(nodes: TreeSitter.Node[]): string {
    const rows = nodes.map((node) => {
      this.#nodes.set(node.id, node);
      return [node.id, node.type, node.startIndex, node.endIndex, node.namedChildCount];
    });
    return JSON.stringify(rows);
  }
}

/**
 * The module that Python imports as `glslpack_trees`.
 *
 * Python cannot wait, so the small runtime starts now. A grammar is loaded when it is first used.
 */
export async function startTrees(): Promise<{ parse(text: string, grammar: string): object }> {
  const runtime = new URL("web-tree-sitter.mjs", FOLDER);
  const { Language, Parser }: typeof TreeSitter = await import(runtime.href);
  await Parser.init();
  const parsers = new Map<string, TreeSitter.Parser>();
  return {
    parse(text, grammar) {
      if (!parsers.has(grammar)) {
        const code = fs.readFileSync(new URL(`tree-sitter-${grammar}.wasm`, FOLDER));
        const language = Language.loadSync(new WebAssembly.Module(code));
        parsers.set(grammar, new Parser().setLanguage(language));
      }
      return new Tree(parsers.get(grammar)!.parse(text)!);
    },
  };
}
