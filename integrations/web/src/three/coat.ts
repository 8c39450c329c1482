/** A `Coat` is the relief of one material slot of a mesh: its height map's placement and its shading. */

import {
  FrontSide,
  type Material as ThreeMaterial,
  Matrix3,
  RepeatWrapping,
  TangentSpaceNormalMap,
  type Texture,
  Vector2,
  type Wrapping,
} from "three";

import type { HeightMap, Material, Wrap } from "../types.js";
import { type HeightSource, type Normals, heightMapOf, isTexture, normalsOf } from "./heights.js";
import type { ReliefOptions, ReliefSettings } from "./options.js";
import type { Shape } from "./shape.js";
import { variantOf } from "./stand-in.js";
import { wrapOf } from "./textures.js";

/** Texture properties that only some materials have. */
type Maps = Partial<Record<"map" | "normalMap" | "bumpMap", Texture | null>>;

/** `"map"` applies our normal map to the base normals. `"own"` leaves shading to the material's own maps. */
type Shading = "map" | "own" | "vertices";

export class Coat {
  readonly #heightMap: HeightMap | undefined;
  /** The height texture, if one was given. */
  readonly #texture: Texture | undefined;
  readonly #isTerrain: boolean;
  readonly #flipY: boolean | undefined;
  readonly #wrap: readonly [Wrap, Wrap];
  #normals: Normals | undefined;
  #normalTexture: Texture | undefined;
  readonly #normalScale: Vector2 = new Vector2(1, 1);
  #variant: { readonly of: ThreeMaterial; readonly hasMap: boolean; readonly material: ThreeMaterial } | undefined;

  /** Without a source, the slot is plain. */
  static async load(source: HeightSource | null, material: ThreeMaterial, options: ReliefOptions): Promise<Coat> {
    const heightMap = source === null ? undefined : await heightMapOf(source, options.channel);
    const coat = new Coat(heightMap, source !== null && isTexture(source) ? source : undefined, options);
    if (heightMap && takesNormalMap(material)) coat.#normals = await normalsOf(heightMap, coat.#wrap);
    return coat;
  }

  constructor(heightMap?: HeightMap, texture?: Texture, { terrain = false, wrap, flipY }: ReliefOptions = {}) {
    [this.#heightMap, this.#texture, this.#isTerrain, this.#flipY] = [heightMap, texture, terrain, flipY];
    const along = (wrapping: Wrapping = RepeatWrapping): Wrap => wrap ?? (terrain ? "clamp" : wrapOf(wrapping));
    this.#wrap = [along(texture?.wrapS), along(texture?.wrapT)];
  }

  /** The texture whose transform places the heights: the height texture, or else the colour map. */
  guide(material: ThreeMaterial): Texture | undefined {
    return this.#heightMap && (this.#texture ?? (material as Maps).map ?? undefined);
  }

  shading(material: ThreeMaterial): Shading {
    if (!this.#heightMap || hasOwnNormals(material)) return "own";
    return this.#normals && takesNormalMap(material) ? "map" : "vertices";
  }

  /** The engine's material for this slot. */
  describe(material: ThreeMaterial, { repeat, ...settings }: ReliefSettings): Material {
    const [a, b, , c, d, , e, f] = this.#toMap(material, repeat).elements;
    return {
      ...settings,
      heightMap: this.#heightMap,
      terrain: this.#isTerrain,
      wrap: this.#wrap,
      heightUvTransform: [a, b, c, d, e, f],
      doubleSided: material.side !== FrontSide,
    };
  }

  /** Aligns the normal map with the heights, and scales its slopes to match theirs. */
  fit(material: Material, { shape, slot, uvSet, toWorld }: Fitting): void {
    const [map, normals] = [this.#heightMap, this.#normals];
    if (!map || !normals) return;
    const [a = 1, b = 0, c = 0, d = 1, e = 0, f = 0] = material.heightUvTransform ?? [];
    const [toMap, size] = [new Matrix3(a, c, e, b, d, f, 0, 0, 1), new Vector2(map.width, map.height)];
    const cells = this.#isTerrain ? size.clone().subScalar(1) : size;
    const heightScale = material.heightScale ?? (this.#isTerrain ? 1 : 0.05);
    this.#normalScale.copy(cells).divide(shape.repeatSize(slot, toWorld, toMap));
    this.#normalScale.multiplyScalar(heightScale / normals.heightScale);

    // A terrain's first sample is at 0, where a texture's is half a texel inside.
    const [scale, inset] = [cells.clone().divide(size), size.clone().sub(cells).divide(size).divideScalar(2)];
    const [across, down] = [this.#wrap[0] === "mirror" ? 0.5 : 1, this.#wrap[1] === "mirror" ? 0.5 : 1];
    const toTexture = new Matrix3(scale.x * across, 0, inset.x * across, 0, scale.y * down, inset.y * down, 0, 0, 1);
    this.#normalTexture ??= normals.texture.clone();
    this.#normalTexture.matrix.multiplyMatrices(toTexture, toMap);
    this.#normalTexture.channel = uvSet;
  }

  /** The material to draw with. A displacement map is removed, since it would displace the relief again and tear it. */
  dress(material: ThreeMaterial, mayUseMap: boolean): ThreeMaterial {
    const hasMap = mayUseMap && this.shading(material) === "map";
    if (!hasMap && !("displacementMap" in material && material.displacementMap)) return material;
    if (this.#variant?.of !== material || this.#variant.hasMap !== hasMap) {
      this.#variant?.material.dispose();
      const normals = {
        normalMap: () => this.#normalTexture,
        normalScale: () => this.#normalScale,
        normalMapType: () => TangentSpaceNormalMap,
      };
      const variant = variantOf(material, { displacementMap: () => null, ...(hasMap && normals) });
      this.#variant = { of: material, hasMap, material: variant };
    }
    return this.#variant.material;
  }

  dispose(): void {
    this.#variant?.material.dispose();
    this.#normalTexture?.dispose();
  }

  /** From the geometry's coordinates to the height map's, which start at its first row. */
  #toMap(material: ThreeMaterial, repeat: ReliefSettings["repeat"] = 1): Matrix3 {
    const guide = this.guide(material);
    if (guide?.matrixAutoUpdate) guide.updateMatrix();
    const [across, down] = typeof repeat === "number" ? [repeat, repeat] : repeat;
    const toMap = new Matrix3().makeScale(across, down).multiply(guide?.matrix ?? new Matrix3());
    // WebGL ignores `flipY` for a bitmap.
    const isFlipped = this.#flipY ?? (!guide || (guide.flipY && !(guide.image instanceof ImageBitmap)));
    return isFlipped ? toMap.premultiply(new Matrix3(1, 0, 0, 0, -1, 1, 0, 0, 1)) : toMap;
  }
}

interface Fitting {
  readonly shape: Shape;
  readonly slot: number;
  readonly uvSet: number;
  readonly toWorld: Matrix3;
}

function hasOwnNormals(material: ThreeMaterial): boolean {
  return Boolean((material as Maps).normalMap ?? (material as Maps).bumpMap);
}

function takesNormalMap(material: ThreeMaterial): boolean {
  return "normalMap" in material && !hasOwnNormals(material);
}
