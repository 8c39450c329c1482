/** A `Stage` is all the relief in one three.js scene, with one worker and one cache. Its meshes meet without cracks. */

import { type Camera, EventDispatcher, type Object3D, type WebGLRenderer } from "three";

import { BasreliefError } from "../error.js";
import type { Frame } from "../frame.js";
import { Tessellator } from "../tessellator.js";
import type { View } from "../types.js";
import { RESTING_MS, type Role } from "./actor.js";
import { Cast } from "./cast.js";
import { type Sight, shadowsIn, sightOf } from "./sight.js";

/** Relief out of view is kept, this many times coarser, since frames lag and mirrors and shadows look elsewhere. */
const SURROUNDINGS = 8;
/**
 * After an edit, or under a still camera, the old relief stays until the new is complete or this time has passed.
 * Otherwise a slider would flicker, and a slow renderer would spend its time drawing intermediate steps.
 */
const PATIENCE_MS = 300;
/** Streaming coarsens only in every third frame, so it has settled after more than three unchanged frames. */
const CALM_FRAMES = 4;
const NO_RELIEF: Pick<Frame, "triangleCount" | "error"> = { triangleCount: 0, error: 0 };

export interface StageEvents {
  /** The relief or the statistics have changed. A page that draws on demand should redraw. */
  change: object;
  /** Without a listener, the error is logged to the console. */
  error: { readonly error: Error };
}

/** The state that exists while the scene has any relief. */
interface Work {
  readonly cast: Cast;
  tessellator: Tessellator;
}

const stages = new WeakMap<Object3D, Stage>();

/** The settings and statistics of a scene's relief. */
export function stageOf(scene: Object3D): Stage {
  const stage = stages.get(scene) ?? new Stage(scene);
  stages.set(scene, stage);
  return stage;
}

/** A setting takes effect when the scene is next drawn. */
export class Stage extends EventDispatcher<StageEvents> {
  /** How many pixels a height sample may lie from the mesh. */
  pixelError: number = 1;
  /** Raises the tolerance evenly until all the relief fits. */
  maxTriangles: number | undefined;
  /** Measures the error against the relief filtered to a pixel, which saves triangles far away. */
  prefilter: boolean = false;
  /**
   * Scales relief down where it would pass through the far side of a part, as a bake does. Set it before adding any
   * relief.
   */
  limitDepth: boolean = false;
  /** The camera that the detail follows. By default it is the one that draws the most pixels. */
  camera: Camera | undefined;

  readonly #root: Object3D;
  #work: Work | undefined;
  /** The cameras that have drawn since the last turn of the event loop. */
  readonly #sights = new Map<Camera, Sight>();
  #sight: Sight | undefined;
  #isStale: boolean = false;
  #isRunning: boolean = false;
  /** The inputs of the last frame request. */
  #asked: { readonly sight: Sight; readonly view: string; readonly entries: unknown } | undefined;
  #totals: typeof NO_RELIEF = NO_RELIEF;
  #restTimer: ReturnType<typeof setTimeout> | undefined;

  /** @internal */
  constructor(root: Object3D) {
    super();
    this.#root = root;
  }

  /** The triangles of all the relief, in view or not. */
  get triangleCount(): number {
    return this.#totals.triangleCount;
  }

  /** No height sample was farther from the mesh than this many pixels, in the last frame's view. */
  get error(): number {
    return this.#totals.error;
  }

  /** Whether the relief has caught up with the scene as it was last drawn. */
  get isSettled(): boolean {
    return !this.#isRunning && this.#sights.size === 0;
  }

  /** @internal A renderer is drawing this relief. */
  notice(role: Role, renderer: WebGLRenderer, camera: Camera): void {
    this.#work ??= { cast: new Cast(), tessellator: new Tessellator({ streaming: true }) };
    this.#work.cast.add(role);
    if (this.#sights.has(camera) || (this.camera ?? camera) !== camera) return;
    if (this.#sights.size === 0) queueMicrotask(() => this.#afterDrawing());
    this.#sights.set(camera, sightOf(renderer, camera));
  }

  /** @internal */
  dismiss(role: Role): void {
    this.#work?.cast.remove(role);
    if (this.#work?.cast.isEmpty) {
      clearTimeout(this.#restTimer);
      this.#work.tessellator.dispose();
      [this.#work, this.#asked, this.#totals] = [undefined, undefined, NO_RELIEF];
    } else {
      this.#refresh();
    }
  }

  #afterDrawing(): void {
    const best = [...this.#sights.values()].reduce((a, b) => (b.rank > a.rank ? b : a));
    // Ignore a reflection that is drawn on its own, between two draws of the main camera.
    const isAside =
      best.rank === 0 && (this.#sight?.rank ?? 0) > 0 && best.cameraId !== this.#sight?.cameraId && !this.camera;
    if (!isAside && JSON.stringify(best) !== JSON.stringify(this.#sight)) this.#sight = best;
    this.#sights.clear();
    this.#refresh();
  }

  #refresh(): void {
    this.#isStale = true;
    if (!this.#isRunning) void this.#run();
  }

  /** Requests frames, one at a time, until the relief has settled. */
  async #run(): Promise<void> {
    this.#isRunning = true;
    let [calm, hasAsked] = [CALM_FRAMES, false];
    while (this.#work && this.#sight && (this.#isStale || calm < CALM_FRAMES)) {
      const [work, sight] = [this.#work, this.#sight];
      const isEdited = this.#isStale && this.#follow(work);
      const view = this.#viewOf(sight, work);
      const asked = { sight, view: JSON.stringify(view), entries: work.cast.scene.entries };
      const isStill = this.#asked?.sight === sight;
      if (asked.view !== this.#asked?.view || asked.entries !== this.#asked.entries) calm = 0;
      if (calm >= CALM_FRAMES) continue;
      [this.#asked, hasAsked] = [asked, true];
      try {
        calm = (await this.#advance(work, view, () => isEdited || (isStill && this.#sight === sight))) ? 0 : calm + 1;
      } catch (error) {
        // The scene continues without a rejected mesh. Any other failure would only repeat.
        calm = this.#recover(work, error) ? 0 : CALM_FRAMES;
      }
    }
    this.#isRunning = false;
    if (hasAsked) this.dispatchEvent({ type: "change" });
  }

  /** Returns whether anything but instance transforms has changed. */
  #follow({ cast }: Work): boolean {
    this.#isStale = false;
    const isEdited = cast.follow(this.#root, (error) => this.#report(error));
    if (isEdited && this.limitDepth) cast.scene.limitDepth();
    clearTimeout(this.#restTimer);
    if (cast.isMoving) this.#restTimer = setTimeout(() => this.#refresh(), RESTING_MS);
    return isEdited;
  }

  #viewOf({ view, hasShadows }: Sight, { cast }: Work): View {
    const { pixelError, maxTriangles, prefilter } = this;
    const shadowViews = hasShadows && cast.castsShadows ? shadowsIn(this.#root) : [];
    return { ...view, pixelError, maxTriangles, prefilter, shadowViews, surroundings: SURROUNDINGS };
  }

  /** Shows the next frame, or a later one while patches are pending and `mayWait`. Returns whether more may follow. */
  async #advance(work: Work, view: View, mayWait: () => boolean): Promise<boolean> {
    const [frames, deadline] = [[] as Frame[], performance.now() + PATIENCE_MS];
    try {
      do frames.push(await work.tessellator.frame(work.cast.scene, view));
      while (frames.at(-1)?.pendingPatches !== 0 && performance.now() < deadline && mayWait());
    } finally {
      // Each frame is a delta from the previous one, so none may be lost to a later failure.
      await this.#show(work, frames);
    }
    return frames.some((frame) => frame.pendingPatches > 0 || hasChanges(frame));
  }

  async #show(work: Work, frames: readonly Frame[]): Promise<void> {
    const last = frames.at(-1);
    if (!last) return;
    await work.cast.show(frames);
    if (work === this.#work) this.#totals = { triangleCount: last.triangleCount, error: last.error };
    if (frames.some(hasChanges)) this.dispatchEvent({ type: "change" });
  }

  /** Returns whether the next frame can succeed without another change. */
  #recover(work: Work, error: unknown): boolean {
    if (work !== this.#work) return true;
    this.#report(error);
    if (work.tessellator.isClosed) {
      work.cast.forget();
      work.tessellator = new Tessellator({ streaming: true });
    }
    return error instanceof BasreliefError && error.id !== undefined;
  }

  #report(thrown: unknown): void {
    const error = thrown instanceof Error ? thrown : new Error(String(thrown));
    const listeners = (this as { _listeners?: { error?: unknown[] } })._listeners;
    if (listeners?.error?.length) this.dispatchEvent({ type: "error", error });
    else console.error(error);
  }
}

function hasChanges({ appeared, removed, moved }: Frame): boolean {
  return appeared.length + removed.length + moved.length > 0;
}
