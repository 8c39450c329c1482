/** The page's built-in shapes and maps. They are loaded like any other file. */

import {
  type BufferGeometry,
  ExtrudeGeometry,
  LatheGeometry,
  Mesh,
  Shape,
  TorusGeometry,
  Vector2,
  BoxGeometry,
} from "three";
import { OBJExporter } from "three/addons/exporters/OBJExporter.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import bouldersColors from "../../../data/boulders_color.jpg";
import bouldersHeights from "../../../data/boulders_height.png";
import bricksColors from "../../../data/bricks_color.jpg";
import bricksHeights from "../../../data/bricks_height.png";
import cragColors from "../../../data/crag_color.jpg";
import cragHeights from "../../../data/crag_height.png";
import mountainColors from "../../../data/mountain_color.jpg";
import mountainHeights from "../../../data/mountain_height.png";
import rockColors from "../../../data/rock_color.jpg";
import rockHeights from "../../../data/rock_height.png";
import { download } from "../src/download.js";
import type { Bundle } from "./files/types.js";

export const MAPS: ReadonlyMap<string, { readonly heights: string; readonly colors: string }> = new Map([
  ["Bricks", { heights: bricksHeights, colors: bricksColors }],
  ["Paving", { heights: rockHeights, colors: rockColors }],
  ["Boulders", { heights: bouldersHeights, colors: bouldersColors }],
  ["Crag", { heights: cragHeights, colors: cragColors }],
  ["Mountain", { heights: mountainHeights, colors: mountainColors }],
]);

export async function fetchMap(name: string, url: string, signal: AbortSignal): Promise<Bundle> {
  const file = name + url.slice(url.lastIndexOf("."));
  return { name: file, files: [{ name: file, bytes: new Uint8Array(await download(url, signal)) }] };
}

/** Each shape is closed, and its texture coordinates are in repeats of the map. */
export const SHAPES: ReadonlyMap<string, () => BufferGeometry> = new Map([
  ["Gate", gate],
  ["Cube", () => new BoxGeometry()],
  ["Well", well],
  ["Ring", () => scaleUvs(new TorusGeometry(1, 0.4, 16, 40), 3, 1)],
]);

export function bundleOf(name: string, geometry: BufferGeometry): Bundle {
  // Rounding in sines and cosines leaves a gap where a full turn closes.
  const { array } = geometry.getAttribute("position");
  array.forEach((value, at) => (array[at] = Math.round(value * 1e5) / 1e5));
  const bytes = new TextEncoder().encode(new OBJExporter().parse(new Mesh(geometry)));
  return { name: `${name}.obj`, files: [{ name: `${name}.obj`, bytes }] };
}

function gate(): BufferGeometry {
  const front = new Shape().moveTo(-0.75, 0).lineTo(-0.3125, 0).lineTo(-0.3125, 0.5);
  front.absarc(0, 0.5, 0.3125, Math.PI, 0, true).lineTo(0.3125, 0).lineTo(0.75, 0).lineTo(0.75, 1.25);
  front.lineTo(0.375, 1.25).lineTo(0.375, 1.0833).lineTo(-0.375, 1.0833).lineTo(-0.375, 1.25).lineTo(-0.75, 1.25);
  const geometry = new ExtrudeGeometry(front, { depth: 0.375, bevelEnabled: false, curveSegments: 5 });
  // Keeps the rows of bricks horizontal on every side.
  const [position, normal, uv] = ["position", "normal", "uv"].map((name) => geometry.getAttribute(name));
  for (let at = 0; position && normal && uv && at < position.count; at++) {
    const [x, y, z] = [position.getX(at), position.getY(at), position.getZ(at)];
    if (Math.abs(normal.getZ(at)) > 0.5) uv.setXY(at, x * normal.getZ(at), y);
    else if (Math.abs(normal.getX(at)) > 0.75) uv.setXY(at, -z * Math.sign(normal.getX(at)) + 0.75, y);
    else uv.setXY(at, z, x);
  }
  return geometry;
}

function well(): BufferGeometry {
  const [inner, outer, height, sides] = [0.46, 0.64, 0.75, 32];
  const corners = [
    new Vector2(outer, 0),
    new Vector2(outer, height),
    new Vector2(inner, height),
    new Vector2(inner, 0),
  ];
  // A band for each side of the profile, so that its edges are hard.
  const bands = corners.map((from, at) => {
    const to = corners[(at + 1) % corners.length] ?? from;
    return scaleUvs(new LatheGeometry([from, to], sides), at === 2 ? 3 : 4, from.distanceTo(to));
  });
  return mergeGeometries(bands);
}

function scaleUvs(geometry: BufferGeometry, across: number, up: number): BufferGeometry {
  const uv = geometry.getAttribute("uv");
  for (let at = 0; at < uv.count; at++) uv.setXY(at, uv.getX(at) * across, uv.getY(at) * up);
  return geometry;
}
