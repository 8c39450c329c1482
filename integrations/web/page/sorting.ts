/** Classifies dropped files as models, height maps and colour maps. */

import { BasreliefError, fail } from "../src/error.js";
import { type Slot, namesOf } from "./dropping.js";
import type { Bundle, Choices, NamedBytes } from "./files/types.js";
import { type Heights, type Work, isStl, openColors, openHeights, openModel } from "./work.js";

/** Includes some unsupported formats, so that they get the model reader's error message. */
const MODEL = /\.(obj|gltf|glb|vrm|stl|ply|fbx|dae|blend|usdz|3mf)$/i;
/** These are only read through another file. */
const SIDE_FILE = /\.(mtl|bin|prj|xml|msk|wld|tfw|tifw|ovr)$/i;
const GROUND = /\.(hgt|asc|raw|r16|r32)$|terrain|terrarium/i;
const HEIGHTS = /height|disp|bump/i;
const COLORS = /colou?r|albedo|diffuse/i;

export interface Drop {
  readonly files: readonly NamedBytes[];
  readonly slot: Slot | undefined;
  /** For a height map that was refused as ambiguous. */
  readonly choices: Choices | undefined;
}

/** The work with the dropped files applied: a model, a height map, a colour map, or several of these. */
export async function withDrop(work: Work, drop: Drop, signal: AbortSignal): Promise<Work> {
  const { files, slot } = drop;
  const main = files.filter((file) => !SIDE_FILE.test(file.name));
  const [model, ...more] = (slot ?? "shape") === "shape" ? main.filter((file) => MODEL.test(file.name)) : [];
  if (!model) return withMaps(work, main.length > 0 ? main : files, drop, signal);
  if (more.length > 0) fail("Ambiguous", namesOf([model, ...more]), "these are several models", "drop one at a time");

  // A model that may have its own colours replaces the chosen colour map.
  const hasOwnPictures = files.some((file) => /\.(mtl|gltf)$/i.test(file.name));
  const colors = hasOwnPictures || /\.(glb|vrm)$/i.test(model.name) ? undefined : work.colors;
  const opened = await openModel({ name: model.name, files }, signal);
  const others = main.filter((file) => file !== model);
  // A model with its own images takes only a single height map from the drop. "Bump" often names a normal map.
  const ownHeights = others.filter((file) => /height|disp/i.test(file.name));
  const maps = hasOwnPictures ? (ownHeights.length === 1 ? ownHeights : []) : others;
  const next = await withMaps({ ...work, colors }, maps, { ...drop, slot: undefined }, signal);
  return { ...next, model: opened, isProjected: isStl(opened) };
}

async function withMaps(work: Work, given: readonly NamedBytes[], drop: Drop, signal: AbortSignal): Promise<Work> {
  // A full texture set also has normal and roughness maps.
  const maps = given.length > 2 ? given.filter(({ name }) => HEIGHTS.test(name) || COLORS.test(name)) : given;
  const refuse = (): never =>
    fail(
      "Ambiguous",
      namesOf(given),
      "it is not clear which is the height map and which the colour map",
      "drop each on its own slot",
    );
  if (maps.length > 2 || (maps.length === 0 && given.length > 0)) refuse();
  let [heights, colors]: [Heights | undefined, Work["colors"]] = [undefined, undefined];
  for (const { name } of maps) {
    const bundle: Bundle = { name, files: drop.files };
    const read = await heightsIn(bundle, drop, maps.length > 1, signal);
    if (read ? heights : colors) refuse();
    if (read) heights = read;
    else colors = await openColors(bundle, signal);
  }
  if (!heights) return { ...work, colors: colors ?? work.colors };
  const isSurvey = heights.file.cellSize !== undefined || GROUND.test(heights.name) || isTile(drop.choices);
  if (drop.slot === "shape" || (!drop.slot && isSurvey)) return { ...work, model: undefined, heights, colors };
  // Built-in colours only suit the built-in heights that they came with.
  return { ...work, heights, colors: colors ?? (work.colors?.isBuiltIn ? undefined : work.colors) };
}

function isTile(choices: Choices | undefined): boolean {
  return choices?.encoding?.startsWith("terra") === true;
}

/** Returns undefined for a colour map, recognised by its slot, its name, or having too much colour for heights. */
async function heightsIn(
  bundle: Bundle,
  { slot, choices }: Drop,
  isOneOfTwo: boolean,
  signal: AbortSignal,
): Promise<Heights | undefined> {
  const isMeant = HEIGHTS.test(bundle.name) || (!isOneOfTwo && (slot !== undefined || GROUND.test(bundle.name)));
  if (slot === "colors" || (!isMeant && COLORS.test(bundle.name))) return undefined;
  try {
    return await openHeights(bundle, choices ?? {}, signal);
  } catch (error) {
    if (!isMeant && error instanceof BasreliefError && error.remedy.includes("--channel")) return undefined;
    throw error;
  }
}
