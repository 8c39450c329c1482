/** The one error type. */

export type ErrorKind =
  | "InvalidSetting"
  | "InvalidMap"
  | "InvalidPolygon"
  | "InvalidView"
  | "StaleHandle"
  | "LimitExceeded"
  | "Corrupt"
  | "Ambiguous"
  | "Unsupported"
  | "Io"
  | "Panicked";

/** An error as plain data, which is how a module throws it and how it leaves a worker. */
export interface Failure {
  readonly kind: ErrorKind;
  readonly subject: string;
  readonly cause: string;
  readonly remedy: string;
  /** The id of the material, model, prototype or instance that was rejected, if any. */
  readonly id?: number | undefined;
}

/** Its message is `subject: cause; remedy`. */
export class BasreliefError extends Error implements Failure {
  override readonly name: string = "BasreliefError";
  readonly kind: ErrorKind;
  readonly subject: string;
  override readonly cause: string;
  readonly remedy: string;
  readonly id: number | undefined;

  constructor({ kind, subject, cause, remedy, id }: Failure) {
    super(`${subject}: ${cause}; ${remedy}`);
    [this.kind, this.subject, this.cause, this.remedy, this.id] = [kind, subject, cause, remedy, id];
  }
}

export function fail(kind: ErrorKind, subject: string, cause: string, remedy: string): never {
  throw new BasreliefError({ kind, subject, cause, remedy });
}

/** A module that throws anything but a `Failure` stopped in the middle of a call, and cannot be used again. */
export function isFailure(thrown: unknown): thrown is Failure {
  return typeof thrown === "object" && thrown !== null && "remedy" in thrown;
}

/** Converts any thrown value to a `Failure`. `subject` is used if the value has none. */
export function failureOf(thrown: unknown, subject: string): Failure {
  if (isFailure(thrown)) {
    return { kind: thrown.kind, subject: thrown.subject, cause: thrown.cause, remedy: thrown.remedy, id: thrown.id };
  }
  // A panic has a message, so a bare trap is Rust aborting on a failed allocation. A 2 GiB allocation panics instead.
  if (thrown instanceof Error && /^unreachable|capacity overflow/i.test(thrown.message)) {
    const remedy = "allow a larger error, or use a smaller map or fewer repeats";
    return { kind: "LimitExceeded", subject, cause: "it needs more memory than the browser gives", remedy };
  }
  const cause = `the work on it stopped (${thrown instanceof Error ? thrown.message : String(thrown)})`;
  return { kind: "Panicked", subject, cause, remedy: "export it again, and report this fault in basrelief" };
}

/** Calls a module on this thread. */
export function guarded<T>(subject: string, call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    throw new BasreliefError(failureOf(thrown, subject));
  }
}
