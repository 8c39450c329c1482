/** A scene is plain data. Each thread that uses it has a replica in WebAssembly, which edits keep up to date. */

import { BasreliefError, failureOf, isFailure } from "./error.js";

/** In dependency order: each kind may use the kinds before it. */
const KINDS = ["height map", "material", "prototype", "model", "instance", "depth limit"] as const;
export type Kind = (typeof KINDS)[number];

/** One item of a scene. It is immutable: an edit replaces it. */
export interface Entry {
  readonly kind: Kind;
  readonly id: number;
  readonly value: object;
  /** The ids of the entries that it needs. */
  readonly uses: readonly number[];
}

/** An edit without a value is a removal. */
export interface Edit {
  readonly kind: Kind;
  readonly id: number;
  readonly value?: object;
}

/** Tracks the entries that have been sent to one replica. */
export class Follower {
  #told: ReadonlyMap<number, Entry> = new Map();

  /** The edits that bring the replica up to `entries`. An unchanged scene gives the same map object. */
  catchUp(entries: ReadonlyMap<number, Entry>): Edit[] {
    const told = this.#told;
    if (told === entries) return [];
    this.#told = entries;
    const rank = ({ kind }: Entry): number => KINDS.indexOf(kind);
    const puts = [...entries.values()]
      .filter((entry) => told.get(entry.id) !== entry)
      .sort((a, b) => rank(a) - rank(b));
    const gone = [...told.values()].filter((entry) => !entries.has(entry.id)).sort((a, b) => rank(b) - rank(a));
    const removals = gone.map(({ kind, id }): Edit => ({ kind, id }));
    // Remove old polygons first, so that new ones are never joined to them. Remove height maps last, when unused.
    const isLate = ({ kind }: Edit): boolean => kind === "height map";
    return [...removals.filter((edit) => !isLate(edit)), ...puts, ...removals.filter(isLate)];
  }
}

interface Replica {
  apply(kind: string, id: number, value: unknown): void;
}

/** Applies the edits and removes them from `waiting`. A rejected edit is dropped and throws; later edits stay. */
export function applyEdits(replica: Replica, waiting: Edit[]): void {
  for (const [index, { kind, id, value }] of waiting.entries()) {
    try {
      replica.apply(kind, id, value);
    } catch (thrown) {
      waiting.splice(0, index + 1);
      throw isFailure(thrown) ? new BasreliefError({ ...failureOf(thrown, kind), id }) : thrown;
    }
  }
  waiting.length = 0;
}
