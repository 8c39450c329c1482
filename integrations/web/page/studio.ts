/** The `Studio` owns the current `Work` and applies changes to it, one at a time and atomically. */

import { MAPS, SHAPES, bundleOf, fetchMap } from "./built-in.js";
import { type Slot, namesOf, readFiles } from "./dropping.js";
import { Exhibit } from "./exhibit.js";
import type { Choices } from "./files/types.js";
import { clearMessage, tell, tellError, withProgress } from "./notices.js";
import { printSize, readSettings, resetDepth, showSettings, showWork } from "./panel.js";
import { remedyFor } from "./remedy.js";
import { withDrop } from "./sorting.js";
import type { Viewport } from "./viewport.js";
import { type Colors, type Heights, type Model, type Work, isStl, openColors, openHeights, plainOf } from "./work.js";

const [FIRST_SHAPE, FIRST_MAP, TERRAIN_MAP] = ["Gate", "Bricks", "Mountain"];

type Change = (work: Work, signal: AbortSignal) => Promise<Work> | Work;

export class Studio {
  readonly #viewport: Viewport;
  #exhibit: Exhibit | undefined;
  #queue: Promise<void> = Promise.resolve();
  #waiting: number = 0;

  constructor(viewport: Viewport) {
    this.#viewport = viewport;
    this.#change("Loading", (work) => work);
  }

  get exhibit(): Exhibit | undefined {
    return this.#exhibit;
  }

  get isBusy(): boolean {
    return this.#waiting > 0;
  }

  /** Call this after a slider has moved. */
  adjust(): void {
    if (!this.#exhibit?.hasRelief && !this.isBusy) this.#change("Loading", (work) => work);
    else this.#applySettings();
  }

  /** Abandons relief that takes too long to refine. */
  stopRefining(): void {
    this.#exhibit?.dropRelief();
    this.#viewport.redraw();
    tell("warning", [
      "The relief is left out until you change a setting. A larger tolerance or fewer repeats are quicker.",
    ]);
  }

  #applySettings(): void {
    const [exhibit, settings] = [this.#exhibit, readSettings()];
    if (exhibit) showSettings(exhibit.work, settings, exhibit.apply(settings));
    this.#viewport.apply(settings);
  }

  /** Any name that is not a built-in shape selects terrain. */
  chooseShape(name: string): void {
    this.#change(`Loading ${name}`, (work) => ({ ...work, model: builtInShape(name), isProjected: false }));
  }

  chooseHeights(name: string): void {
    this.#change(`Loading ${name}`, (work, signal) => withMap(work, name, signal));
  }

  /** Any name that is not a built-in map selects no colours. */
  chooseColors(name: string): void {
    this.#change("Loading colours", async (work, signal) => ({ ...work, colors: await builtInColors(name, signal) }));
  }

  project(isProjected: boolean): void {
    this.#change("Laying the maps", (work) => ({ ...work, isProjected }));
  }

  take(given: readonly File[], slot: Slot | undefined, choices?: Choices): void {
    this.#change(
      `Reading ${namesOf(given)}`,
      async (work, signal) => withDrop(work, { files: await readFiles(given), slot, choices }, signal),
      (error) => remedyFor(error, (chosen) => this.take(given, slot, chosen)),
    );
  }

  #change(label: string, change: Change, remedy?: (error: unknown) => HTMLElement | undefined): void {
    this.#waiting++;
    clearMessage();
    this.#viewport.redraw();
    this.#queue = this.#queue
      .then(() => withProgress(label, ({ signal }) => this.#make(change, signal)))
      .catch((error: unknown) => tellError(error, remedy?.(error)))
      .then(() => {
        // After a failure this restores the lists' previous selections.
        if (--this.#waiting === 0 && this.#exhibit) showWork(this.#exhibit.work);
        this.#applySettings();
      });
  }

  async #make(change: Change, signal: AbortSignal): Promise<void> {
    const before = this.#exhibit?.work;
    const last = before ?? (await firstWork(signal));
    const work = await suited(await change(last, signal), last, signal);
    const exhibit = await Exhibit.make(work, await plainOf(work, signal));
    if (signal.aborted) exhibit.dispose();
    signal.throwIfAborted();
    this.#viewport.show((this.#exhibit = exhibit));

    const isNewGround = !work.model && work.heights !== before?.heights;
    if (isNewGround || work.model !== before?.model) {
      resetDepth(work, exhibit.model);
      this.#viewport.resetCamera();
      // An STL is in millimetres already.
      printSize.value = isStl(work.model)
        ? String(Number(Math.max(...exhibit.model.size).toPrecision(6)))
        : printSize.defaultValue;
    }
    const ofHeights = work.heights === before?.heights ? [] : work.heights.file.warnings;
    const ofModel =
      work.model === before?.model && work.isProjected === before?.isProjected ? [] : exhibit.model.warnings;
    tell("warning", [
      ...ofHeights.map((it) => `${work.heights.name}: ${it}`),
      ...ofModel.map((it) => `${work.model?.name ?? ""}: ${it}`),
    ]);
  }
}

async function firstWork(signal: AbortSignal): Promise<Work> {
  const [heights, colors] = await Promise.all([builtInHeights(FIRST_MAP, signal), builtInColors(FIRST_MAP, signal)]);
  return { model: builtInShape(FIRST_SHAPE), heights, colors, isProjected: false };
}

/** Swaps the built-in map on a switch between model and terrain, since the mountain only suits terrain. */
async function suited(work: Work, last: Work, signal: AbortSignal): Promise<Work> {
  const isOtherKind = !work.model !== !last.model;
  const suits = !work.heights.isBuiltIn || !work.model === (work.heights.name === TERRAIN_MAP);
  return suits || !isOtherKind ? work : withMap(work, work.model ? FIRST_MAP : TERRAIN_MAP, signal);
}

/** Selects a built-in height map. Built-in colours change with it. */
async function withMap(work: Work, name: string, signal: AbortSignal): Promise<Work> {
  const follows = work.colors ? work.colors.isBuiltIn : !work.heights.isBuiltIn && work.model?.isBuiltIn !== false;
  const [heights, colors] = await Promise.all([
    builtInHeights(name, signal),
    follows ? builtInColors(name, signal) : work.colors,
  ]);
  return { ...work, heights, colors };
}

function builtInShape(name: string): Model | undefined {
  const geometry = SHAPES.get(name)?.();
  return geometry && { name, isBuiltIn: true, bundle: bundleOf(name, geometry) };
}

async function builtInHeights(name: string, signal: AbortSignal): Promise<Heights> {
  const bundle = await fetchMap(name, MAPS.get(name)?.heights ?? "", signal);
  return { ...(await openHeights(bundle, {}, signal)), name, isBuiltIn: true };
}

async function builtInColors(name: string, signal: AbortSignal): Promise<Colors | undefined> {
  const url = MAPS.get(name)?.colors;
  return url ? { ...(await openColors(await fetchMap(name, url, signal), signal)), name, isBuiltIn: true } : undefined;
}
