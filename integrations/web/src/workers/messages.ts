/** The messages between a page and its workers. */

import type { Failure } from "../error.js";

export type Progress = (share: number) => void;

/** A worker's functions, by name. */
export type Jobs = Record<string, (input: never, progress: Progress) => unknown>;

export interface Request {
  readonly module: WebAssembly.Module;
  readonly job: string;
  readonly input: unknown;
  /** The error's subject if the module crashes. */
  readonly subject: string;
}

/** A worker sends any number of progress replies, and then one output or failure. */
export type Reply =
  { readonly share: number } | { readonly output: unknown } | { readonly failure: Failure; readonly isFatal: boolean };
