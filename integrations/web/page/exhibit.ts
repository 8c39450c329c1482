/** An `Exhibit` is the `Work` as three.js meshes, once with relief and once without. */

import {
  BufferAttribute,
  BufferGeometry,
  Color,
  type DataTexture,
  DoubleSide,
  FrontSide,
  Group,
  Mesh,
  MeshStandardMaterial,
  SRGBColorSpace,
} from "three";

import type { ColorMap, Wrap } from "../src/index.js";
import { type Relief, addRelief } from "../src/three/index.js";
import { textureOf } from "../src/three/textures.js";
import type { PlainModel, PlainPart } from "./files/types.js";
import { type Lengths, type Settings, type Work, lengthsOf } from "./work.js";

/** Every shape is shown with this longest side, so that one camera and one light suit them all. */
export const SHOWN_SIZE = 2;

export class Exhibit {
  readonly withRelief: Group = new Group();
  readonly plain: Group = new Group();
  readonly work: Work;
  readonly model: PlainModel;
  readonly #meshes: Mesh<BufferGeometry, MeshStandardMaterial>[];
  readonly #reliefs: Relief[] = [];
  readonly #scale: number;

  static async make(work: Work, model: PlainModel): Promise<Exhibit> {
    const exhibit = new Exhibit(work, model);
    try {
      for (const mesh of exhibit.#meshes) {
        const options = { terrain: !work.model, uvSet: mesh.geometry.hasAttribute("uv1") ? 1 : 0, flipY: false };
        exhibit.#reliefs.push(await addRelief(mesh, work.heights.file.map, options));
      }
    } catch (error) {
      exhibit.dispose();
      throw error;
    }
    return exhibit;
  }

  private constructor(work: Work, model: PlainModel) {
    [this.work, this.model, this.#scale] = [work, model, SHOWN_SIZE / (Math.max(...model.size) || 1)];
    const colors = work.colors && colorsOf(work.colors.map, work.model ? ["repeat", "repeat"] : ["clamp", "clamp"]);
    this.#meshes = model.parts.map((part) => new Mesh(geometryOf(part), materialOf(part, colors)));
    for (const mesh of this.#meshes) {
      mesh.castShadow = mesh.receiveShadow = true;
      this.withRelief.add(mesh);
      this.plain.add(mesh.clone());
    }
    for (const group of [this.withRelief, this.plain]) group.scale.setScalar(this.#scale);
  }

  get plainTriangles(): number {
    return this.model.parts.reduce((sum, part) => sum + part.mesh.triangles.length / 3, 0);
  }

  /** How far below zero the shape extends, at its displayed scale. */
  bottom({ depth }: Settings): number {
    return (this.model.size[1] * this.#scale + depth * SHOWN_SIZE) / 2;
  }

  apply(settings: Settings): Lengths {
    const lengths = lengthsOf(this.work, this.model.size, settings);
    const repeat = this.work.model ? settings.repeat : 1;
    // The heights use the colour map's coordinates. A chosen colour map repeats with them; a model's own does not.
    const hasColors = this.work.colors !== undefined;
    for (const { material } of this.#meshes) if (hasColors) material.map?.repeat.setScalar(repeat);
    for (const relief of this.#reliefs) {
      relief.set({
        heightScale: lengths.heightScale * this.#scale,
        midlevel: lengths.midlevel,
        repeat: hasColors ? 1 : repeat,
      });
    }
    return lengths;
  }

  get hasRelief(): boolean {
    return this.#reliefs.length > 0;
  }

  /** Removes the relief, which terminates the worker even in the middle of a frame. */
  dropRelief(): void {
    for (const relief of this.#reliefs.splice(0)) relief.dispose();
  }

  dispose(): void {
    this.dropRelief();
    for (const { geometry, material } of this.#meshes) {
      for (const owned of [geometry, material, material.map]) owned?.dispose();
    }
    for (const group of [this.withRelief, this.plain]) group.removeFromParent();
  }
}

function geometryOf({ mesh, heightUvs }: PlainPart): BufferGeometry {
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(mesh.triangles, 1));
  for (const [name, values] of Object.entries({
    position: mesh.positions,
    normal: mesh.normals,
    uv: mesh.uvs,
    uv1: heightUvs,
  })) {
    if (values) geometry.setAttribute(name, new BufferAttribute(values, name.startsWith("uv") ? 2 : 3));
  }
  return geometry;
}

/** `colors` replace the part's own. */
function materialOf(part: PlainPart, colors: DataTexture | undefined): MeshStandardMaterial {
  const [red, green, blue] = colors ? [1, 1, 1] : part.tint;
  return new MeshStandardMaterial({
    name: part.name,
    color: new Color(red, green, blue),
    map: colors ?? (part.colors ? colorsOf(part.colors, part.wrap) : null),
    alphaTest: part.alphaCutoff ?? 0,
    side: part.doubleSided ? DoubleSide : FrontSide,
    roughness: 0.85,
    // Keeps the wireframe in front.
    polygonOffset: true,
    polygonOffsetFactor: 1,
    polygonOffsetUnits: 1,
  });
}

function colorsOf(map: ColorMap, wrap: readonly [Wrap, Wrap]): DataTexture {
  return Object.assign(textureOf(map, wrap), { colorSpace: SRGBColorSpace });
}
