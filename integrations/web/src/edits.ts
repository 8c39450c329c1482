/** A scene is plain data. Each thread that works on it has a replica in WebAssembly, which these edits keep up to date. */

import { BasreliefError, failureOf, isFailure } from "./error.js";

/** Each kind may use those before it. */
const KINDS = ["height map", "material", "prototype", "model", "instance", "depth limit"] as const;
export type Kind = (typeof KINDS)[number];

/** One thing of a scene. It is never changed: an edit puts another in its place. */
export interface Entry {
  readonly kind: Kind;
  readonly id: number;
  readonly value: object;
  /** The ids of the entries that it needs. */
  readonly uses: readonly number[];
}

/** Without a value, it is a removal. */
export interface Edit {
  readonly kind: Kind;
  readonly id: number;
  readonly value?: object;
}

/** What one replica has been told. */
export class Follower {
  #told: ReadonlyMap<number, Entry> = new Map();

  /** The edits that make it equal to `entries`. Equal maps are the same object. */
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
    // Old polygons go first, so that new ones are never joined to them. A height map goes once no material has it.
    const isLate = ({ kind }: Edit): boolean => kind === "height map";
    return [...removals.filter((edit) => !isLate(edit)), ...puts, ...removals.filter(isLate)];
  }
}

interface Replica {
  apply(kind: string, id: number, value: unknown): void;
}

/** Takes the edits out of `waiting` as it goes. One that is refused is thrown and dropped, and the rest stay. */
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
