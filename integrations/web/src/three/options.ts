/** The user's options for one mesh's relief. */

import type { Channel, Vector2, Wrap } from "../types.js";

/** These can change later. The surface moves along its normal by `(value − midlevel) × heightScale`. */
export interface ReliefSettings {
  /** In world units, whatever the mesh's scale. It is 0.05 by default, or 1 for terrain. */
  readonly heightScale?: number | undefined;
  /** 0.5 by default, or 0 for terrain. */
  readonly midlevel?: number | undefined;
  /** Multiplies the height map's coordinates, on both axes or on each. */
  readonly repeat?: number | Vector2 | undefined;
  /** Fades the relief out over this many world units towards a plain neighbour. */
  readonly edgeFade?: number | undefined;
}

export interface ReliefOptions extends ReliefSettings {
  /** The map covers the mesh once, with its first and last samples on the borders. Tiles that share a row then meet. */
  readonly terrain?: boolean;
  /** The default is `"clamp"` for terrain, or else a height texture's own, or else `"repeat"`. */
  readonly wrap?: Wrap;
  /** Whether v = 0 is the map's last row. The default is as the texture has it, or else `true`. */
  readonly flipY?: boolean;
  /** The channel that holds the heights. A coloured image is rejected without it. A `DataTexture` defaults to red. */
  readonly channel?: Channel;
  /** The height map's texture coordinates: 0 for `uv`, 1 for `uv1`. The default is the texture's `channel`. */
  readonly uvSet?: number;
}
