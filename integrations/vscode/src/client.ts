/** The language client, and the choice of its server. */

import * as vscode from "vscode";
import type { LanguageClientOptions, Middleware, ServerOptions } from "vscode-languageclient/node";

import { GlslDocuments, GLSL_SELECTOR, SELECTOR } from "./documents.js";
import { toEngineUri, toHostPath } from "./engine/uris.js";
import { installedProgram, showProgramError } from "./program.js";
import { QuietClient } from "./quiet-client.js";
import { HOW_TO_INSTALL } from "./serve.js";

/** The bundle of a file's entry: the file itself or, for a chunk, an entry that includes it. */
export interface Bundle {
  entry: vscode.Uri;
  /** The entry's path from `folder`. */
  name: string;
  /** The folder of the entry's project. */
  folder: vscode.Uri;
  text: string;
}

const MANUAL = "dist/python/glslpack/diagnostics.md";
const ENGINE_NOTE = "note: only an installed glslpack can run glslang; set glslpack.path to it";

/** The library's own words for a null answer to `prepareRename`. */
const NO_ANSWER = "The element can't be renamed.";

/** Leaves a place outside GLSL to the providers of the document's own language. */
const prepareRename: Middleware["prepareRename"] = async (document, position, token, next) => {
  try {
    return await next(document, position, token);
  } catch (error) {
    if (document.languageId !== "glsl" && (error as Error).message === NO_ANSWER) return undefined;
    throw error;
  }
};

/** Registers these features for GLSL alone, or glslpack would be a rival formatter of JavaScript. */
function keepToGlsl(client: QuietClient): void {
  for (const feature of [
    client.getFeature("textDocument/formatting"),
    client.getFeature("textDocument/rangeFormatting"),
    client.getFeature("textDocument/foldingRange"),
    client.getFeature("textDocument/documentColor"),
  ]) {
    const initialize = feature.initialize.bind(feature);
    feature.initialize = (capabilities) => initialize(capabilities, GLSL_SELECTOR);
  }
}

const ENGINE_OPTIONS: LanguageClientOptions = {
  uriConverters: {
    code2Protocol: (uri) => (uri.scheme === "file" ? toEngineUri(uri.fsPath) : uri.toString()),
    protocol2Code(text) {
      const uri = vscode.Uri.parse(text);
      if (uri.scheme !== "file") return uri;
      return vscode.Uri.file(toHostPath(text)).with({ fragment: uri.fragment });
    },
  },
  middleware: {
    handleDiagnostics(uri, diagnostics, next) {
      for (const diagnostic of diagnostics) {
        const code = typeof diagnostic.code === "object" ? diagnostic.code.value : diagnostic.code;
        if (code === "not-validated") diagnostic.message += `\n${ENGINE_NOTE}`;
      }
      next(uri, diagnostics);
    },
  },
};

/**
 * The connection to the installed server if the settings name one, or else to the built-in one.
 *
 * No server starts until a document has GLSL.
 */
export class Client implements vscode.Disposable {
  readonly #context: vscode.ExtensionContext;
  readonly #log = vscode.window.createOutputChannel("glslpack", { log: true });
  readonly #documents: GlslDocuments;
  readonly #waiting: vscode.Disposable;
  #running?: Promise<QuietClient | undefined>;

  constructor(context: vscode.ExtensionContext) {
    this.#context = context;
    this.#documents = new GlslDocuments(context.asAbsolutePath("dist/patterns.json"), (file) =>
      vscode.workspace.asRelativePath(file, false),
    );
    const notice = (document: vscode.TextDocument) => {
      if (!this.#running && this.#documents.has(document)) void this.#started();
    };
    this.#waiting = vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument(notice),
      vscode.workspace.onDidChangeTextDocument(({ document }) => notice(document)),
    );
    vscode.workspace.textDocuments.forEach(notice);
  }

  /** Does nothing while no server has been needed. */
  restart(): void {
    if (this.#running) this.#running = this.#stop().then(() => this.#start());
  }

  async dispose(): Promise<void> {
    this.#waiting.dispose();
    await this.#stop();
    this.#log.dispose();
  }

  /** Rejects with the reason if there is no bundle. */
  async bundle(file: vscode.Uri): Promise<Bundle> {
    const client = await this.#started();
    if (!client?.isRunning()) throw new Error("glslpack's language server is not running.");
    const textDocument = { uri: client.code2ProtocolConverter.asUri(file) };
    type Answer = Record<"uri" | "name" | "folder" | "text", string> | null;
    const answer = await client.sendRequest<Answer>("glslpack/bundle", { textDocument });
    if (!answer) throw new Error("glslpack needs a shader that has been saved to a file.");
    const { asUri } = client.protocol2CodeConverter;
    return { ...answer, entry: asUri(answer.uri), folder: asUri(answer.folder) };
  }

  #started(): Promise<QuietClient | undefined> {
    this.#waiting.dispose();
    return (this.#running ??= this.#start());
  }

  async #start(): Promise<QuietClient | undefined> {
    const program = installedProgram();
    const server: ServerOptions = program
      ? { command: program, args: ["lsp"] }
      : { module: this.#context.asAbsolutePath("dist/engine/main.js") };
    // The engine knows its own files only by paths that the editor cannot open.
    const manual = toEngineUri(this.#context.asAbsolutePath(MANUAL));
    const ofEngine = { ...ENGINE_OPTIONS, initializationOptions: { manual } };
    const options: LanguageClientOptions = program ? {} : ofEngine;
    // VS Code waits for every provider, so a busy server must not be asked about plain code.
    const sendRequest: Middleware["sendRequest"] = (type, params, token, next) => {
      const uri = (params as { textDocument?: { uri: string } } | undefined)?.textDocument?.uri;
      const asked = uri && client.protocol2CodeConverter.asUri(uri).toString();
      const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === asked);
      const isSkipped = document && this.#documents.isPlainCode(document);
      return isSkipped ? Promise.resolve(null as never) : next(type, params, token);
    };
    const client: QuietClient = new QuietClient("glslpack", server, {
      documentSelector: SELECTOR,
      outputChannel: this.#log,
      initializationFailedHandler: () => false,
      ...options,
      middleware: { ...options.middleware, sendRequest, prepareRename },
    });
    keepToGlsl(client);
    this.#log.info(`Starting ${program ?? "the built-in engine"}`);
    try {
      const progress = { location: vscode.ProgressLocation.Window, title: "Starting glslpack" };
      await vscode.window.withProgress(progress, () => client.start());
      return client;
    } catch (error) {
      this.#log.error(String(error));
      const cause = program
        ? `"${program} lsp" did not start. It needs glslpack with the lsp extra. ${HOW_TO_INSTALL}`
        : "glslpack's engine did not start.";
      void showProgramError(`${cause} The glslpack output has the details.`);
      return undefined;
    }
  }

  async #stop(): Promise<void> {
    const client = await this.#running;
    await client?.dispose().catch((error) => this.#log.warn(String(error)));
  }
}
