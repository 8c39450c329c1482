//! Stamps and decals.

use bevy::prelude::*;

/// What a [`ReliefStamp`] does to the surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ReliefStampMode {
    /// Raises the surface by `depth × value`.
    Add,
    /// Lowers the surface by `depth × value`.
    Cut,
    /// Moves the surface towards the plane `depth` behind the stamp, and reaches the plane where the value is 1.
    Flatten,
}

/// Presses a brush into the relief at this entity's position: a bullet hole, a footprint or a crater. Hiding or
/// despawning the entity removes the stamp.
///
/// The entity's forward direction points into the surface, and its up is the top of the brush. Its scale is ignored. As
/// a descendant of an entity with relief, the stamp moves with that entity.
/// [`ReliefHit::anchor`](crate::ReliefHit::anchor) places a stamp at a ray's hit.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct ReliefStamp {
    /// Read as a [height map](crate::Relief::height_map) of up to 2048 texels a side, with zeros around it.
    pub brush: Handle<Image>,
    /// Whether the stamp raises, lowers or flattens the surface.
    pub mode: ReliefStampMode,
    /// Half the length of the brush's longer side, in world units.
    pub radius: f32,
    /// In world units.
    pub depth: f32,
    /// How far in front of and behind the entity surfaces are affected. The default is the radius plus the depth.
    pub reach: Option<f32>,
    /// Alpha-blended over the surface.
    pub color_map: Option<Handle<Image>>,
    /// Multiplies the colour map. Without a colour map, the tint's opacity is the brush's absolute value.
    pub tint: Option<Color>,
}

impl ReliefStamp {
    /// A stamp that [cuts](ReliefStampMode::Cut).
    pub fn cut(brush: Handle<Image>, radius: f32, depth: f32) -> Self {
        Self { brush, mode: ReliefStampMode::Cut, radius, depth, reach: None, color_map: None, tint: None }
    }

    /// A stamp that [adds](ReliefStampMode::Add).
    pub fn add(brush: Handle<Image>, radius: f32, depth: f32) -> Self {
        Self { mode: ReliefStampMode::Add, ..Self::cut(brush, radius, depth) }
    }

    /// A stamp that [flattens](ReliefStampMode::Flatten). Its brush's values must be from 0 to 1.
    pub fn flatten(brush: Handle<Image>, radius: f32, depth: f32) -> Self {
        Self { mode: ReliefStampMode::Flatten, ..Self::cut(brush, radius, depth) }
    }

    /// Sets [`reach`](Self::reach).
    #[must_use]
    pub fn with_reach(self, reach: f32) -> Self {
        Self { reach: Some(reach), ..self }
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
}

/// Projects a material onto the relief in a box around this entity: a scorch mark, a puddle or a road. It is placed
/// like a [`ReliefStamp`], and changes no geometry.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct ReliefDecal {
    /// Alpha-blended over the surface, and lit with the relief's normals instead of its own normal map.
    pub material: Handle<StandardMaterial>,
    /// The image's width and height, and the box's depth, in world units. The depth must contain all the relief.
    pub size: Vec3,
    /// Faces of the plain mesh that are turned more than this many degrees from the decal are skipped. The default is
    /// 80.
    pub facing_limit_degrees: f32,
    /// A decal is drawn over decals with a lower order. The default is 0, which is also the order of stamps' colours.
    pub order: i8,
}

impl ReliefDecal {
    /// A decal with this [`size`](Self::size).
    pub fn new(material: Handle<StandardMaterial>, size: Vec3) -> Self {
        Self { material, size, facing_limit_degrees: 80.0, order: 0 }
    }

    /// Sets [`facing_limit_degrees`](Self::facing_limit_degrees).
    #[must_use]
    pub fn with_facing_limit_degrees(self, degrees: f32) -> Self {
        Self { facing_limit_degrees: degrees, ..self }
    }

    /// Sets [`order`](Self::order).
    #[must_use]
    pub fn with_order(self, order: i8) -> Self {
        Self { order, ..self }
    }
}
