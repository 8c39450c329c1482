/** The page's side of a worker. No memory is shared, so the page needs no cross-origin isolation. */

import { BasreliefError } from "../error.js";
import type { Jobs, Progress, Reply, Request } from "./messages.js";

/** A worker's script, and the module that it runs. */
export interface Program<J extends Jobs> {
  readonly module: () => Promise<WebAssembly.Module>;
  readonly spawn: () => Worker;
  /** Only carries the type. */
  readonly jobs?: J;
}

export type Input<J extends Jobs, Name extends keyof J> = J[Name] extends (
  input: infer I,
  progress: Progress,
) => unknown
  ? I
  : unknown;
export type Output<J extends Jobs, Name extends keyof J> = Awaited<ReturnType<J[Name]>>;

/** A worker that does one job at a time, in the order of the calls. */
export class Link<J extends Jobs> {
  readonly #program: Program<J>;
  readonly #worker: Worker;
  readonly #closing: AbortController = new AbortController();
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(program: Program<J>) {
    this.#program = program;
    this.#worker = program.spawn();
    this.#worker.onerror = () => {
      const remedy = "serve the package's workers from the page's own origin, as a bundler does";
      this.close(new BasreliefError({ kind: "Io", subject: "worker", cause: "its script cannot be run", remedy }));
    };
  }

  get isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  call<Name extends keyof J & string>(
    job: Name,
    input: Input<J, Name>,
    subject: string,
    onProgress?: Progress,
  ): Promise<Output<J, Name>> {
    const turn = this.#lastTurn.then(() => this.#send({ job, input, subject }, onProgress));
    this.#lastTurn = turn.catch(() => undefined);
    return turn as Promise<Output<J, Name>>;
  }

  /** Terminates the worker at once. Every pending and later call rejects with `reason`. */
  close(reason: unknown): void {
    this.#worker.terminate();
    this.#closing.abort(reason);
  }

  #send(request: Omit<Request, "module">, onProgress: Progress | undefined): Promise<unknown> {
    return unlessAborted(this.#closing.signal, async () => {
      const module = await this.#program.module();
      return new Promise((resolve, reject) => {
        this.#worker.onmessage = ({ data }: MessageEvent<Reply>) => {
          if ("share" in data) onProgress?.(data.share);
          else if ("output" in data) resolve(data.output);
          else if (data.isFatal) this.close(new BasreliefError(data.failure));
          else reject(new BasreliefError(data.failure));
        };
        this.#worker.postMessage({ ...request, module } satisfies Request);
      });
    });
  }
}

/** The result of `work`, or a rejection with the signal's reason as soon as it aborts. */
export async function unlessAborted<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  signal?.throwIfAborted();
  const listening = new AbortController();
  const aborted = new Promise<never>((_, reject) => {
    const stop = (): void => {
      reject(signal?.reason as Error);
    };
    signal?.addEventListener("abort", stop, { signal: listening.signal });
  });
  try {
    return await Promise.race([work(), aborted]);
  } finally {
    listening.abort();
  }
}
