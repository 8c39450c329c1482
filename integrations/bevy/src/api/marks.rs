//! Stamps and decals.

use bevy::prelude::*;

/// What a [`ReliefStamp`] does to the surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ReliefStampMode {
    /// Raises it by `depth × value`.
    Add,
    /// Lowers it by as much.
    Cut,
    /// Draws it towards the plane that lies `depth` behind the stamp, all the way where the value is 1.
    Flatten,
}

/// Presses a brush into the relief where this entity is: a bullet hole, a footprint or a crater. Hiding or despawning the
/// entity takes it out again.
///
/// The entity looks at the surface, and its up is the top of the brush. Its scale is ignored. Below an entity with
/// relief, it moves with that. [`ReliefHit::anchor`](crate::ReliefHit::anchor) puts it where a ray has hit.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct ReliefStamp {
    /// It is read as a [height map](crate::Relief::height_map), of up to 2048 texels a side, with zeros around it.
    pub brush: Handle<Image>,
    /// What it does.
    pub mode: ReliefStampMode,
    /// Half the length of the brush's longer side, in world units.
    pub radius: f32,
    /// In world units.
    pub depth: f32,
    /// How far in front of it and behind it a surface is pressed. The default is the radius plus the depth.
    pub reach: Option<f32>,
    /// It is painted over the surface by its alpha.
    pub color_map: Option<Handle<Image>>,
    /// It multiplies the colour map. Without one, it is painted as strongly as the brush is far from 0.
    pub tint: Option<Color>,
}

impl ReliefStamp {
    /// One that [cuts](ReliefStampMode::Cut).
    pub fn cut(brush: Handle<Image>, radius: f32, depth: f32) -> Self {
        Self { brush, mode: ReliefStampMode::Cut, radius, depth, reach: None, color_map: None, tint: None }
    }

    /// One that [adds](ReliefStampMode::Add).
    pub fn add(brush: Handle<Image>, radius: f32, depth: f32) -> Self {
        Self { mode: ReliefStampMode::Add, ..Self::cut(brush, radius, depth) }
    }

    /// One that [flattens](ReliefStampMode::Flatten). Its brush's values must be from 0 to 1.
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

/// Projects a material onto the relief in a box around this entity: a scorch mark, a puddle or a road. It is placed as a
/// [`ReliefStamp`] is, and changes no geometry.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct ReliefDecal {
    /// It is blended over the surface by its alpha, and lit with the relief's normals in place of its own normal map.
    pub material: Handle<StandardMaterial>,
    /// The picture's width and height, and the box's depth, in world units. The depth must hold all the relief.
    pub size: Vec3,
    /// Faces of the plain mesh that are turned farther than this from it are left out, in degrees. The default is 80.
    pub facing_limit: f32,
    /// It lies over those with a lower order. The colours of stamps have 0, which is the default.
    pub order: i8,
}

impl ReliefDecal {
    /// A decal with this [`size`](Self::size).
    pub fn new(material: Handle<StandardMaterial>, size: Vec3) -> Self {
        Self { material, size, facing_limit: 80.0, order: 0 }
    }

    /// Sets [`facing_limit`](Self::facing_limit).
    #[must_use]
    pub fn with_facing_limit(self, degrees: f32) -> Self {
        Self { facing_limit: degrees, ..self }
    }

    /// Sets [`order`](Self::order).
    #[must_use]
    pub fn with_order(self, order: i8) -> Self {
        Self { order, ..self }
    }
}
