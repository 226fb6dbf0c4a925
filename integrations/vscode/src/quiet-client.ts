/** A language client that leaves it to its owner to report a server that never starts. */

import { CloseAction, LanguageClient, type ErrorHandler } from "vscode-languageclient/node";

/** The library's own client would try five times, and show several errors for each. */
export class QuietClient extends LanguageClient {
  #hasStarted = false;

  override async start(): Promise<void> {
    await super.start();
    if (!this.isRunning()) throw new Error("The server ended before it had started.");
    this.#hasStarted = true;
  }

  override error(message: string, data?: unknown, shown: boolean | "force" = true): void {
    super.error(message, data, this.#hasStarted && shown);
  }

  override createDefaultErrorHandler(maxRestarts?: number): ErrorHandler {
    const usual = super.createDefaultErrorHandler(maxRestarts);
    return {
      error: (...details) => usual.error(...details),
      closed: () => (this.#hasStarted ? usual.closed() : { action: CloseAction.DoNotRestart }),
    };
  }
}
