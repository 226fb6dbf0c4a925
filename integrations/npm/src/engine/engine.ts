/** The engine is glslpack's Python, in one worker thread that starts when it is first needed. */

import { Worker } from "node:worker_threads";

import type { Request } from "../protocol.js";

export interface Call {
  /** A function in the Python package `glslpack.npm`. */
  name: Request["handler"] | "command.run";
  /** JSON data. */
  request: object;
  /** Paths of the host, whose drives the function must see. */
  paths: string[];
}

export type Message = { answer: string } | { stream: "stdout" | "stderr"; data: Uint8Array };

const STACK_MEGABYTES = 64;

class Engine {
  // The flags that Node was given, such as --input-type, may not suit a worker.
  readonly #worker = new Worker(new URL("worker.js", import.meta.url), {
    execArgv: [],
    resourceLimits: { stackSizeMb: STACK_MEGABYTES },
  });
  readonly #waiting: { resolve(answer: string): void; reject(error: Error): void }[] = [];

  constructor() {
    let cause = "it was ended";
    this.#worker.on("message", (message: Message) => this.#receive(message));
    this.#worker.on("error", (error: Error) => (cause = error?.message ?? String(error)));
    this.#worker.on("exit", () => {
      running = undefined;
      const error = new Error(`glslpack's engine stopped; the next save starts it again: ${cause}`);
      for (const { reject } of this.#waiting) reject(error);
    });
    // Only a call that is waiting keeps the process alive.
    this.#worker.unref();
  }

  call(message: Call): Promise<string> {
    this.#worker.ref();
    this.#worker.postMessage(message);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  #receive(message: Message): void {
    if ("stream" in message) {
      process[message.stream].write(message.data);
      return;
    }
    this.#waiting.shift()?.resolve(message.answer);
    if (this.#waiting.length === 0) this.#worker.unref();
  }
}

let running: Engine | undefined;

/** Starts the engine, unless it is running. */
export function startEngine(): Engine {
  return (running ??= new Engine());
}

/** Calls a Python function with JSON data. Rejects only if the engine dies. */
export async function call<T>(name: Call["name"], request: object, paths: string[]): Promise<T> {
  return JSON.parse(await startEngine().call({ name, request, paths }));
}
