/** Height maps from images, and normal maps from height maps. Both are computed in a worker. */

import { download, nameOf } from "./download.js";
import { engine } from "./engine.js";
import type { Channel, HeightMap, Material, NormalMap } from "./types.js";
import { runJob } from "./workers/jobs.js";

export interface LoadOptions {
  /** The channel that holds the heights. A coloured image is rejected without it. */
  readonly channel?: Channel | undefined;
  readonly signal?: AbortSignal | undefined;
}

/**
 * Reads a PNG at its full bit depth, or any other image that the browser decodes. Gamma and colour profiles are
 * ignored.
 */
export async function loadHeightMap(
  source: string | URL | Blob | ImageBitmap,
  { channel, signal }: LoadOptions = {},
): Promise<HeightMap> {
  const isUrl = typeof source === "string" || source instanceof URL;
  const name = isUrl ? nameOf(source) : source instanceof File ? source.name : "height map";
  const data = isUrl ? await download(source, signal) : source instanceof Blob ? await source.arrayBuffer() : source;
  return runJob(engine, "heights", { name, data, channel }, name, { signal });
}

/**
 * Makes a normal map. A frame's triangles are chosen for the silhouette and are too coarse for lighting, so shade them
 * with this map over their base normals.
 */
export function normalMap(map: HeightMap, wrap: Material["wrap"] = "repeat"): Promise<NormalMap> {
  return runJob(engine, "normals", { map, wrap }, "height map");
}
