/** The worker that tessellates, and that prepares maps. */

import { type Edit, applyEdits } from "../edits.js";
import { fail } from "../error.js";
import type { PackedFrame } from "../frame.js";
import type { Channel, HeightMap, Material, NormalMap, View } from "../types.js";
import instantiate, * as wasm from "../wasm/frames.js";
import { serve } from "./serve.js";

const PNG_SIGNATURE: readonly number[] = [0x89, 0x50, 0x4e, 0x47];

export interface Picture {
  readonly name: string;
  readonly data: ArrayBuffer | ImageBitmap;
  readonly channel: Channel | undefined;
}

let replica: wasm.Replica | undefined;
let tessellator: wasm.Tessellator | undefined;
const waiting: Edit[] = [];

function frame({ options, edits, view }: { options: object; edits: readonly Edit[]; view: View }): PackedFrame {
  for (const edit of edits) waiting.push(edit);
  applyEdits((replica ??= new wasm.Replica()), waiting);
  return (tessellator ??= new wasm.Tessellator(options)).frame(replica, view) as PackedFrame;
}

/** A canvas keeps only 8 bits, so the module decodes PNG files. The browser's other formats have only 8 bits anyway. */
async function heights({ name, data, channel }: Picture): Promise<HeightMap> {
  if (data instanceof ArrayBuffer && PNG_SIGNATURE.every((byte, at) => new Uint8Array(data)[at] === byte)) {
    return wasm.heightsOfPng(name, new Uint8Array(data), channel) as HeightMap;
  }
  const asStored: ImageBitmapOptions = { colorSpaceConversion: "none", premultiplyAlpha: "none" };
  const bitmap = await createImageBitmap(data instanceof ArrayBuffer ? new Blob([data]) : data, asStored).catch(() =>
    fail("Corrupt", name, "it is damaged, or no picture that this browser reads", "save it as PNG"),
  );
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) fail("LimitExceeded", name, "it is too large for this browser", "save it as PNG, or scale it down");
  context.drawImage(bitmap, 0, 0);
  const pixels = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
  return wasm.heightsOfPixels(name, width, height, pixels, channel) as HeightMap;
}

function normals({ map, wrap }: { map: HeightMap; wrap: Material["wrap"] }): NormalMap {
  return wasm.normalMap(map, wrap) as NormalMap;
}

const jobs = { frame, heights, normals };
export type FrameJobs = typeof jobs;
serve(instantiate, jobs);
