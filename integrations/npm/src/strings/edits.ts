/** Writes bundles in place of a module's strings. */

import { decode, encode, type SourceMapSegment } from "@jridgewell/sourcemap-codec";
import MagicString from "magic-string";

import { escape } from "../module.js";
import type { Edit, SourceMap } from "../protocol.js";

export interface Edited {
  code: string;
  map: SourceMap;
}

/** What stands before and after a bundle. */
const QUOTES = { expression: ["`", "`"], attribute: ["{`", "`}"], tag: ["", ""] } as const;

/**
 * The module with the edits made, and its map, in which the bundles' tokens have their own places.
 *
 * Without `mapsChunks`, the map has one source, and other files' text maps to the string's start.
 */
export function applyEdits(file: string, code: string, edits: Edit[], mapsChunks: boolean): Edited {
  const magic = new MagicString(code);
  for (const edit of edits) magic.update(edit.start, edit.end, literalOf(edit));
  const edited = magic.toString();
  const lines = magic.generateDecodedMap({ hires: "boundary" }).mappings as SourceMapSegment[][];
  const sources = new Map([[file, code]]);
  let shift = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    const [line, column] = positionOf(edited, edit.start + shift + QUOTES[edit.place][0].length);
    const start = positionOf(code, edit.start);
    shift += literalOf(edit).length - (edit.end - edit.start);
    if (!edit.map) continue;
    const indexes = edit.map.sources.map((source, index) => {
      if (mapsChunks && !sources.has(source)) sources.set(source, edit.map!.sourcesContent[index]);
      return [...sources.keys()].indexOf(source);
    });
    const texts = edit.text.split("\n");
    for (const [row, segments] of decode(edit.map.mappings).entries()) {
      const placed = new Map((lines[line + row] ?? []).map((segment) => [segment[0], segment]));
      let [from, at] = [0, row === 0 ? column : 0];
      for (const [offset, source = 0, ...origin] of segments) {
        at += escapeFor(texts[row].slice(from, offset), edit).length;
        from = offset;
        const place = indexes[source] < 0 ? [0, ...start] : [indexes[source], ...origin];
        placed.set(at, [at, ...place] as SourceMapSegment);
      }
      lines[line + row] = [...placed.values()].toSorted((a, b) => a[0] - b[0]);
    }
  }
  const map = { sources: [...sources.keys()], sourcesContent: [...sources.values()] };
  return { code: edited, map: { version: 3, ...map, names: [], mappings: encode(lines) } };
}

function literalOf(edit: Edit): string {
  const [before, after] = QUOTES[edit.place];
  return before + escapeFor(edit.text, edit) + after;
}

/** In a page or a component, `</script` or `<!--` in a string would derail the HTML parser. */
function escapeFor(text: string, { place }: Edit): string {
  return place === "tag" ? text : escape(text).replace(/<(?=\/|!--)/g, "\\x3c");
}

/** The line and the column of an offset, each from 0. */
function positionOf(text: string, offset: number): [number, number] {
  const lines = text.slice(0, offset).split("\n");
  return [lines.length - 1, lines.at(-1)!.length];
}
