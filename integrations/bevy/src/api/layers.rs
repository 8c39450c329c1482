//! Detail layers.

use bevy::prelude::*;

/// Repeating details that a [`Relief`](crate::Relief) adds to its own heights, which are then the *base*.
///
/// On a [`StandardMaterial`], their colours and slopes are blended for each pixel.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReliefLayers {
    /// The size in world units of texture coordinates 0 to 1: for terrain, the whole ground.
    pub size: Vec2,
    /// Up to 16 layers.
    pub list: Vec<ReliefLayer>,
    /// If set, the highest layer takes the others' weight, so that sand fills the joints between stones. It ranges from
    /// 0.01 for sharp borders to 1 for wide ones.
    pub softness: Option<f32>,
}

impl ReliefLayers {
    /// Layers that are blended by their weights, which need not add up to 1.
    pub fn new(size: Vec2, layers: impl IntoIterator<Item = ReliefLayer>) -> Self {
        Self { size, list: layers.into_iter().collect(), softness: None }
    }

    /// Sets [`softness`](Self::softness).
    #[must_use]
    pub fn with_blend_by_height(self, softness: f32) -> Self {
        Self { softness: Some(softness), ..self }
    }
}

/// One of [`ReliefLayers`]: gravel, rock, mud or plaster. It moves the surface by `weight × (value − ½) × depth`.
///
/// Its weight is the product of its `weights`, `slopes` and `altitudes`, and 1 if it has none of them.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReliefLayer {
    /// Read in the same way as [`Relief::height_map`](crate::Relief::height_map). It must have no holes.
    pub height_map: Handle<Image>,
    /// The size of one repeat, in world units.
    pub repeat: f32,
    /// World units for one unit of the map's values.
    pub depth: f32,
    /// Repeats with the heights, and must not be compressed. Without this or a tint, the material's colour shows.
    pub color_map: Option<Handle<Image>>,
    /// Multiplies the colour map, or gives the colour if there is none.
    pub tint: Option<Color>,
    /// From 0 to 1, in the first channel of an image of any size, with the same texture coordinates as the base.
    pub weights: Option<Handle<Image>>,
    /// The range of base slopes that the layer covers, in degrees: from, to, and the width of the ramp at each end.
    pub slopes: Option<[f32; 3]>,
    /// The same for the base's height over the mesh, in world units. The ends may be infinite.
    pub altitudes: Option<[f32; 3]>,
}

impl ReliefLayer {
    /// A layer that covers the whole surface.
    pub fn new(height_map: Handle<Image>, repeat: f32, depth: f32) -> Self {
        Self { height_map, repeat, depth, color_map: None, tint: None, weights: None, slopes: None, altitudes: None }
    }

    /// Sets [`color_map`](Self::color_map).
    #[must_use]
    pub fn with_color_map(self, color_map: Handle<Image>) -> Self {
        Self { color_map: Some(color_map), ..self }
    }

    /// Sets [`tint`](Self::tint).
    #[must_use]
    pub fn with_tint(self, tint: impl Into<Color>) -> Self {
        Self { tint: Some(tint.into()), ..self }
    }

    /// Sets [`weights`](Self::weights).
    #[must_use]
    pub fn with_weights(self, weights: Handle<Image>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Sets [`slopes`](Self::slopes).
    #[must_use]
    pub fn with_slopes(self, from: f32, to: f32, blend: f32) -> Self {
        Self { slopes: Some([from, to, blend]), ..self }
    }

    /// Sets [`altitudes`](Self::altitudes).
    #[must_use]
    pub fn with_altitudes(self, from: f32, to: f32, blend: f32) -> Self {
        Self { altitudes: Some([from, to, blend]), ..self }
    }
}
