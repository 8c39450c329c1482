/** One-off jobs. Each has its own worker, since terminating the worker is the only way to cancel a job. */

import type { JobOptions } from "../types.js";
import { type Input, Link, type Output, type Program, unlessAborted } from "./link.js";
import type { Jobs } from "./messages.js";

/** Without a limit, loading a level's maps would start a worker for each, all at once. */
const MOST_WORKERS = 4;
/** Starting a worker takes as long as a small job, so an idle worker is kept this long before it is terminated. */
const IDLE_MS = 1000;

const running = new Set<Promise<unknown>>();
/** By program. */
const idle = new Map<object, { readonly link: unknown; readonly timer: ReturnType<typeof setTimeout> }>();

/** `subject` is the error's subject if the module crashes. */
export async function runJob<J extends Jobs, Name extends keyof J & string>(
  program: Program<J>,
  job: Name,
  input: Input<J, Name>,
  subject: string,
  { signal, onProgress }: JobOptions = {},
): Promise<Output<J, Name>> {
  while (running.size >= MOST_WORKERS) await unlessAborted(signal, () => Promise.race(running));
  const link = takeIdle(program) ?? new Link(program);
  const output = unlessAborted(signal, () => link.call<Name>(job, input, subject, onProgress));
  const ended: Promise<unknown> = output
    .then(
      () => leaveIdle(program, link),
      () => link.close(undefined),
    )
    .then(() => running.delete(ended));
  running.add(ended);
  return output;
}

function takeIdle<J extends Jobs>(program: Program<J>): Link<J> | undefined {
  const waiting = idle.get(program);
  clearTimeout(waiting?.timer);
  idle.delete(program);
  return waiting?.link as Link<J> | undefined;
}

function leaveIdle<J extends Jobs>(program: Program<J>, link: Link<J>): void {
  const end = (): void => takeIdle(program)?.close(undefined);
  end();
  idle.set(program, { link, timer: setTimeout(end, IDLE_MS) });
}
