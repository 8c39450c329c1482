/** The API's plain data types. Space is right-handed with Y up, and front faces are counter-clockwise. */

export type Vector2 = readonly [number, number];
export type Vector3 = readonly [number, number, number];
/** 16 numbers, column-major. */
export type Matrix = ArrayLike<number>;

/** How a map is sampled outside texture coordinates 0 to 1. */
export type Wrap = "repeat" | "clamp" | "mirror";
/** How long the mesher spends on removing triangles. */
export type Effort = "fast" | "balanced" | "best";
export type Channel = "r" | "g" | "b" | "a";

/** A branded number, so that ids of different kinds cannot be mixed up. */
type Id<Kind extends string> = number & { readonly kind: Kind };
export type MaterialId = Id<"material">;
export type ModelId = Id<"model">;
export type PrototypeId = Id<"prototype">;
export type InstanceId = Id<"instance">;

/** Heights by rows, from the top. Do not modify a map that is in use: make a new one. */
export interface HeightMap {
  readonly width: number;
  readonly height: number;
  /** Integers read as 0 to 1. Floats keep their values, and NaN is a hole. */
  readonly samples: Uint8Array | Uint16Array | Float32Array;
}

/** Texture coordinates have their origin at the top left. */
export interface Mesh {
  readonly positions: Float32Array;
  readonly normals?: Float32Array;
  readonly uvs?: Float32Array;
  /** Along the height map's +u, with the sign of the bitangent, as in glTF. A scene ignores them. */
  readonly tangents?: Float32Array;
  readonly lightmapUvs?: Float32Array;
  readonly triangles: Uint32Array;
}

/** The surface moves along its normal by `(value − midlevel) × heightScale`, in world units. */
export interface Material {
  /** Without a height map the material is plain, and still meets its neighbours without a gap. */
  readonly heightMap?: HeightMap | undefined;
  /** The map's first and last samples are at 0 and 1, so that tiles which share a row meet. */
  readonly terrain?: boolean | undefined;
  /** 0.05 by default, or 1 for terrain. */
  readonly heightScale?: number | undefined;
  /** 0.5 by default, or 0 for terrain. */
  readonly midlevel?: number | undefined;
  /** For both axes, or for u and v. `"repeat"` by default, or `"clamp"` for terrain. */
  readonly wrap?: Wrap | readonly [Wrap, Wrap] | undefined;
  /** `[a, b, c, d, e, f]` reads the height map at `(a·u + c·v + e, b·u + d·v + f)`. */
  readonly heightUvTransform?: readonly number[] | undefined;
  /** Fades the relief out over this many world units towards a plain neighbour. */
  readonly edgeFade?: number | undefined;
  readonly doubleSided?: boolean | undefined;
  /** The material is not an occluder. */
  readonly seeThrough?: boolean | undefined;
}

export interface Part {
  readonly mesh: Mesh;
  readonly material: MaterialId;
}

/** `"baseNormals"` fills a mesh's `normals` with the plain surface's normals, for use with a normal map. */
export type Attribute = "normals" | "baseNormals" | "uvs" | "tangents" | "lightmapUvs";

export interface PrototypeOptions {
  /** The vertex attributes of its pieces besides positions. The default is normals and uvs. */
  readonly attributes?: readonly Attribute[];
}

export interface ModelOptions extends PrototypeOptions {
  /** To world space. It does not scale the relief's depth. */
  readonly transform?: Matrix;
}

/** A light that casts shadows: a sun, or a lamp that shines all around. */
export type ShadowView = { readonly towardsSun: Vector3 } | { readonly position: Vector3; readonly range: number };

export interface View {
  /** From world space to view space. */
  readonly viewMatrix: Matrix;
  readonly projectionMatrix: Matrix;
  /** The range of depth. The default is WebGL's, `"minusOneToOne"`; WebGPU's is `"zeroToOne"`. */
  readonly clipSpace?: "minusOneToOne" | "zeroToOne";
  /** The picture's width and height in pixels. */
  readonly size: Vector2;
  /** How many pixels a height sample may lie from the mesh. The default is 1. */
  readonly pixelError?: number | undefined;
  /** Raises the tolerance evenly until the frame fits. */
  readonly maxTriangles?: number | undefined;
  /** With `false`, the frame holds the plain polygons. */
  readonly detail?: boolean;
  /** Disables culling, and multiplies the tolerance out of view by this factor, so that a late frame has no gaps. */
  readonly surroundings?: number;
  /** Culls geometry that other polygons and hills hide. */
  readonly occlusion?: boolean;
  /** Measures the error against the relief filtered to a pixel. */
  readonly prefilter?: boolean | undefined;
  /** Up to 16. The frame also holds their casters, and the tolerance bounds how far their shadows move. */
  readonly shadowViews?: readonly ShadowView[];
}

export interface Ray {
  readonly origin: Vector3;
  readonly direction: Vector3;
  /** In world units, as `far` is. */
  readonly nearDistance?: number;
  readonly farDistance?: number;
  readonly frontFacesOnly?: boolean;
}

export interface Hit {
  readonly distance: number;
  readonly position: Vector3;
  /** The smooth normal of the relief. */
  readonly normal: Vector3;
  /** The normal of the small triangle that was hit. */
  readonly faceNormal: Vector3;
  readonly uv: Vector2;
  readonly lightmapUv: Vector2;
  readonly owner: ModelId | InstanceId;
  readonly material: MaterialId;
  /** The index of the plain triangle, counted through all its owner's parts. */
  readonly polygonIndex: number;
}

/** Options for long-running work. */
export interface JobOptions {
  /** Cancels the work at once. The promise then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  /** Receives the fraction that is done. It only increases, and ends at 1. */
  readonly onProgress?: ((share: number) => void) | undefined;
}

interface MeshingOptions extends JobOptions {
  /** The largest distance from any height sample to the mesh, in world units. */
  readonly tolerance?: number;
  /** A hard limit, which overrides the tolerance. */
  readonly maxTriangles?: number;
  readonly effort?: Effort;
}

/** The default tolerance is 0.5% of the distance from the lowest sample to the highest. */
export interface MeshOptions extends MeshingOptions {
  /** World units for one unit of map value. The default is 1. */
  readonly heightScale?: number;
  /** World units between samples, or between columns and between rows. The default is 1. */
  readonly cellSize?: number | Vector2;
  /** Keeps every border sample, so that tiles meet exactly. */
  readonly lockedBorders?: boolean;
  /** Hangs a skirt of this depth from the border. */
  readonly skirt?: number;
  /** Closes the mesh, with a floor this far below the lowest sample. */
  readonly base?: number;
  readonly normals?: boolean;
  readonly uvs?: boolean;
}

/** The default tolerance is 2% of the depth of the shallowest relief. */
export interface BakeOptions extends MeshingOptions {
  /** Scales relief down where it would pass through the far side of a part. It is on by default. */
  readonly limitDepth?: boolean;
}

interface Reached {
  /** No height sample is farther from the mesh than this, in world units. */
  readonly error: number;
  /** The tolerance used: the one given, the default, or the one that `maxTriangles` allowed. */
  readonly tolerance: number;
}

export interface MeshedMap extends Reached {
  readonly mesh: Mesh;
}

export interface Baked extends Reached {
  /** One for each material in use, in world space. Where two meet, their positions are bit-equal. */
  readonly parts: readonly Part[];
}

/** Red, green, blue and alpha bytes by rows, from the top. */
export interface ColorMap {
  readonly width: number;
  readonly height: number;
  readonly pixels: Uint8Array;
}

export interface NormalMap {
  /**
   * Normals in glTF's encoding, with at most 4,096 texels a side. Along a mirrored axis the image spans two repeats of
   * the height map, and then repeats.
   */
  readonly picture: ColorMap;
  /** The height scale that the normals are for, with samples 1 unit apart. For another, scale red and green. */
  readonly heightScale: number;
}
