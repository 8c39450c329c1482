/** Reads the controls, and updates them to show the current `Work`. */

import type { ColorMap, HeightMap, Vector2 } from "../src/index.js";
import { MAPS, SHAPES } from "./built-in.js";
import { byId, rounded } from "./dom.js";
import type { PlainModel } from "./files/types.js";
import { type Lengths, type Settings, type Work, trueDepthOf } from "./work.js";

export const TERRAIN = "Terrain";
/** The value of the list entry for the user's own file. */
export const OWN_FILE = "own file";
export const NO_COLORS = "no colours";

export const lists = {
  shape: byId("shape", HTMLSelectElement),
  heights: byId("heights", HTMLSelectElement),
  colors: byId("colors", HTMLSelectElement),
};
export const projecting = byId("project", HTMLInputElement);
export const printSize = byId("print-size", HTMLInputElement);
const [depth, repeat, tolerance, inverting] = ["depth", "repeat", "tolerance", "invert"].map((id) =>
  byId(id, HTMLInputElement),
) as [HTMLInputElement, HTMLInputElement, HTMLInputElement, HTMLInputElement];

/** Depths are in percent of the longest side. */
const USUAL_DEPTH = { model: 2, terrain: 15 };
/** Surveyed terrain that is deeper than this at true scale starts at the usual depth. */
const DEEPEST_TERRAIN = 50;
/** Surveyed terrain that is flatter than `FLATTEST_TERRAIN` at true scale starts at `RAISED_TERRAIN`. */
const [FLATTEST_TERRAIN, RAISED_TERRAIN] = [1, 5];
/** The repeat slider's stops. They are discrete, since only whole numbers of repeats join up around a shape. */
const REPEATS: readonly number[] = [0.125, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 16];

export function readSettings(): Settings {
  return {
    depth: depth.valueAsNumber / 100,
    isInverted: inverting.checked,
    repeat: REPEATS[repeat.valueAsNumber] ?? 1,
    pixelError: 2 ** tolerance.valueAsNumber,
  };
}

export function showSettings(work: Work, settings: Settings, lengths: Lengths): void {
  const trueDepth = work.model ? undefined : trueDepthOf(work.heights);
  const depthNote = trueDepth
    ? `${rounded(settings.depth / trueDepth)}× true scale`
    : `${rounded(settings.depth * lengths.longestSide)} units`;
  const texts = [
    [depth, `${rounded(100 * settings.depth)}% · ${depthNote}`],
    [repeat, `${work.model ? settings.repeat : 1}×`],
    [tolerance, `${rounded(settings.pixelError)} px · ${rounded(lengths.tolerance)} units`],
  ] as const;
  for (const [slider, text] of texts) slider.ariaValueText = byId(`${slider.id}-value`, HTMLElement).textContent = text;
}

/** Sets the depth slider's range and value for a new shape. */
export function resetDepth({ model, heights }: Work, plain: PlainModel): void {
  if (model) {
    const start = Number(((100 * (plain.depth ?? 0)) / Math.max(...plain.size)).toPrecision(1)) || USUAL_DEPTH.model;
    setDepth(start, 5 * start, start / 20);
  } else {
    const truth = 100 * (trueDepthOf(heights) ?? USUAL_DEPTH.terrain / 100);
    const start = truth < FLATTEST_TERRAIN ? RAISED_TERRAIN : truth > DEEPEST_TERRAIN ? USUAL_DEPTH.terrain : truth;
    // The step divides the starting value, so that the slider can return to true scale.
    setDepth(start, Math.max(DEEPEST_TERRAIN, 1.1 * truth), start / Math.round(2 * start));
  }
  inverting.checked = false;
}

function setDepth(value: number, max: number, step: number): void {
  Object.assign(depth, { max: String(max), step: String(step), value: String(value) });
}

export function showWork({ model, heights, colors, isProjected }: Work): void {
  fill(
    lists.shape,
    [...SHAPES.keys(), TERRAIN].map((name) => new Option(name)),
    model,
    TERRAIN,
  );
  const maps = (): HTMLOptionElement[] => [...MAPS.keys()].map((name) => new Option(name));
  fill(lists.heights, maps(), heights);
  fill(
    lists.colors,
    [...maps(), new Option(model?.isBuiltIn === false ? "The model's own" : "None", NO_COLORS)],
    colors,
    NO_COLORS,
  );
  projecting.checked = isProjected;
  projecting.disabled = repeat.disabled = !model;
  paint("heights-preview", heights.file.map, greyOf(heights.file.map, heights.file.range));
  paint("colors-preview", colors?.map, (at) => colors?.map.pixels.subarray(4 * at, 4 * at + 4) ?? []);
}

function fill(
  list: HTMLSelectElement,
  options: HTMLOptionElement[],
  chosen: { readonly name: string; readonly isBuiltIn: boolean } | undefined,
  otherwise: string = "",
): void {
  list.replaceChildren(...(chosen?.isBuiltIn === false ? [new Option(chosen.name, OWN_FILE)] : []), ...options);
  list.value = chosen ? (chosen.isBuiltIn ? chosen.name : OWN_FILE) : otherwise;
}

function greyOf({ samples }: HeightMap, [low, high]: Vector2 = [0, 1]): (at: number) => ArrayLike<number> {
  return (at) => {
    const grey = (255 * ((samples[at] ?? NaN) - low)) / (high - low || 1);
    return [grey, grey, grey, Number.isNaN(grey) ? 0 : 255];
  };
}

function paint(id: string, map: HeightMap | ColorMap | undefined, pixelAt: (at: number) => ArrayLike<number>): void {
  const canvas = byId(id, HTMLCanvasElement);
  const picture = new ImageData(canvas.width, canvas.height);
  for (let at = 0; map && at < picture.width * picture.height; at++) {
    const column = Math.floor(((at % picture.width) * map.width) / picture.width);
    const row = Math.floor((Math.floor(at / picture.width) * map.height) / picture.height);
    picture.data.set(pixelAt(row * map.width + column), 4 * at);
  }
  canvas.getContext("2d")?.putImageData(picture, 0, 0);
}
