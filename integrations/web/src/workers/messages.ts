/** What passes between a page and its workers. */

import type { Failure } from "../error.js";

export type Progress = (share: number) => void;

/** A worker's functions, by name. */
export type Jobs = Record<string, (input: never, progress: Progress) => unknown>;

export interface Request {
  readonly module: WebAssembly.Module;
  readonly job: string;
  readonly input: unknown;
  /** What to blame if the module stops. */
  readonly subject: string;
}

/** Any number of shares, and then one of the others. */
export type Reply =
  { readonly share: number } | { readonly output: unknown } | { readonly failure: Failure; readonly isFatal: boolean };
