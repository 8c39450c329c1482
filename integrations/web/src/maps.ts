/** Height maps out of pictures, and normal maps out of height maps. A worker does both. */

import { download, nameOf } from "./download.js";
import { engine } from "./engine.js";
import type { Channel, HeightMap, Material, NormalMap } from "./types.js";
import { runJob } from "./workers/jobs.js";

export interface LoadOptions {
  /** Where a coloured picture has its heights. Without it, such a picture is refused. */
  readonly channel?: Channel | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** Reads a PNG with all its bits, or any other picture that the browser reads. Gamma and colour profiles are ignored. */
export async function loadHeightMap(
  source: string | URL | Blob | ImageBitmap,
  { channel, signal }: LoadOptions = {},
): Promise<HeightMap> {
  const isUrl = typeof source === "string" || source instanceof URL;
  const name = isUrl ? nameOf(source) : source instanceof File ? source.name : "height map";
  const data = isUrl ? await download(source, signal) : source instanceof Blob ? await source.arrayBuffer() : source;
  return runJob(engine, "heights", { name, data, channel }, name, { signal });
}

/** The triangles are chosen for the outline, and are too few to light. Shade them with this, over their base normals. */
export function normalMap(map: HeightMap, wrap: Material["wrap"] = "repeat"): Promise<NormalMap> {
  return runJob(engine, "normals", { map, wrap }, "height map");
}
