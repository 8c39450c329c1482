/** Height maps from three.js textures, and their normal maps. Meshes with the same source share both. */

import { type DataTexture, DataUtils, HalfFloatType, type Texture } from "three";

import { fail } from "../error.js";
import { loadHeightMap, normalMap } from "../maps.js";
import type { Channel, HeightMap, Wrap } from "../types.js";
import { textureOf } from "./textures.js";

/** A texture (loaded or still loading), an image's URL or file, or samples. */
export type HeightSource = Texture | string | URL | Blob | HeightMap;

/** A loader does not report failure on the texture, so waiting for its image needs a timeout. */
const LOADING_SECONDS = 60;

export function isTexture(source: HeightSource): source is Texture {
  return typeof source === "object" && "isTexture" in source;
}

/** A weak cache: a result stays only while something else references it. */
class Shared<T extends object> {
  readonly #held = new Map<string, Promise<T> | WeakRef<T>>();
  readonly #forget = new FinalizationRegistry<string>((key) => {
    if (!this.#find(key)) this.#held.delete(key);
  });

  async get(key: string, make: () => Promise<T>): Promise<T> {
    const found = this.#find(key);
    if (found) return found;
    const making = make();
    this.#held.set(key, making);
    const made = await making.finally(() => this.#held.delete(key));
    this.#held.set(key, new WeakRef(made));
    this.#forget.register(made, key);
    return made;
  }

  #find(key: string): Promise<T> | T | undefined {
    const held = this.#held.get(key);
    return held instanceof WeakRef ? held.deref() : held;
  }
}

const numbers = new WeakMap<object, number>();
let lastNumber = 0;

/** A unique number for an object, to use in keys. */
function numberOf(thing: object): number {
  if (!numbers.has(thing)) numbers.set(thing, ++lastNumber);
  return numbers.get(thing) ?? 0;
}

const heightMaps = new Shared<HeightMap>();

export async function heightMapOf(source: HeightSource, channel: Channel | undefined): Promise<HeightMap> {
  if (typeof source === "string" || source instanceof URL || source instanceof Blob) {
    const name = source instanceof Blob ? numberOf(source) : new URL(source, document.baseURI).href;
    return heightMaps.get(`${channel ?? ""} ${name}`, () => loadHeightMap(source, { channel }));
  }
  if (!isTexture(source)) return source;
  const image = await imageOf(source);
  return heightMaps.get(`${channel ?? ""} ${numberOf(image)} ${source.source.version}`, () => {
    return read(source, image, channel);
  });
}

async function imageOf(texture: Texture): Promise<object> {
  const deadline = performance.now() + 1000 * LOADING_SECONDS;
  while (!texture.image) {
    if (performance.now() > deadline) {
      fail("Io", nameOf(texture), `its picture has not come in ${LOADING_SECONDS} s`, "check its URL, or give that");
    }
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return texture.image;
}

function nameOf(texture: Texture): string {
  return texture.name || "height texture";
}

async function read(texture: Texture, image: object, channel: Channel | undefined): Promise<HeightMap> {
  if ("isDataTexture" in texture) return samplesOf(texture as DataTexture, channel ?? "r");
  // An image element has only 8 bits, so fetch its file again. If a `blob:` URL was revoked, use the element.
  const url = image instanceof HTMLImageElement ? image.currentSrc || image.src : "";
  if (url && !url.startsWith("blob:")) return loadHeightMap(url, { channel });
  const file = url
    ? await fetch(url).then(
        (it) => it.blob(),
        () => undefined,
      )
    : undefined;
  const unreadable = (): never =>
    fail("Unsupported", nameOf(texture), "its pixels cannot be read", "give a PNG file or a DataTexture");
  const picture = file ?? (await createImageBitmap(image as ImageBitmapSource).catch(unreadable));
  return loadHeightMap(picture, { channel });
}

function samplesOf(texture: DataTexture, channel: Channel): HeightMap {
  const { width, height, data } = texture.image;
  const [bands, band] = [(data?.length ?? 0) / (width * height), "rgba".indexOf(channel)];
  const isBytes = data instanceof Uint8Array || data instanceof Uint8ClampedArray;
  if (!(isBytes || data instanceof Uint16Array || data instanceof Float32Array) || !Number.isInteger(bands)) {
    fail("InvalidMap", nameOf(texture), "its data do not fit its size or type", "give bytes, 16-bit words or floats");
  }
  if (band >= bands) fail("InvalidSetting", nameOf(texture), `it has no channel ${channel}`, "choose another");
  const isHalf = texture.type === HalfFloatType;
  const Samples = isBytes ? Uint8Array : data instanceof Uint16Array && !isHalf ? Uint16Array : Float32Array;
  const samples = new Samples(width * height);
  for (let index = 0; index < samples.length; index++) {
    const value = data[index * bands + band] ?? 0;
    samples[index] = isHalf ? DataUtils.fromHalfFloat(value) : value;
  }
  return { width, height, samples };
}

export interface Normals {
  /** Only its clones are drawn. They share one upload, which three.js frees with the last clone. */
  readonly texture: DataTexture;
  /** As in a `NormalMap`. */
  readonly heightScale: number;
}

const normalMaps = new Shared<Normals>();

export function normalsOf(map: HeightMap, wrap: readonly [Wrap, Wrap]): Promise<Normals> {
  return normalMaps.get(`${numberOf(map)} ${wrap.join()}`, async () => {
    const { picture, heightScale } = await normalMap(map, wrap);
    // The image already contains the mirrored half.
    const along = (axis: Wrap): Wrap => (axis === "mirror" ? "repeat" : axis);
    const texture = textureOf(picture, [along(wrap[0]), along(wrap[1])]);
    texture.matrixAutoUpdate = false;
    return { texture, heightScale };
  });
}
