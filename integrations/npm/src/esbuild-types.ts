/** The part of esbuild's plugin interface that glslpack uses. */

export interface Message {
  text: string;
  /** The column and the length count bytes of UTF-8, and the column starts at 0. */
  location?: { file: string; line: number; column: number; length: number; lineText: string };
  notes: { text: string }[];
}

export interface Loaded {
  contents: string;
  loader: "js" | "jsx" | "ts" | "tsx";
  errors?: Message[];
  warnings?: Message[];
  watchFiles?: string[];
}

export interface Build {
  initialOptions: {
    absWorkingDir?: string;
    alias?: unknown;
    sourcemap?: unknown;
    loader?: Record<string, string>;
  };
  onStart(start: () => void): void;
  onEnd(end: () => Promise<{ warnings: Message[] }>): void;
  resolve(
    target: string,
    from: { kind: "import-statement"; importer: string; resolveDir: string },
  ): Promise<{ path: string }>;
  onResolve(
    options: { filter: RegExp },
    resolve: (given: { path: string }) => { path: string; external: boolean },
  ): void;
  onLoad(
    options: { filter: RegExp; namespace?: string },
    load: (given: { path: string; suffix: string }) => Promise<Loaded | undefined>,
  ): void;
}
