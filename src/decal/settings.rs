//! The settings of a decal.

use glam::{DAffine3, DVec3};

use crate::height::ColorMap;
use crate::scene::InstanceId;

/// A picture that is projected through a box, onto whatever a frame shows inside it. [`Decals`](super::Decals) has an
/// example, and checks the settings.
#[derive(Clone, Debug)]
pub struct Decal {
    pub(super) centre: DVec3,
    pub(super) normal: DVec3,
    pub(super) size: DVec3,
    pub(super) up: Option<DVec3>,
    pub(super) turn: f64,
    pub(super) facing_limit: f64,
    pub(super) reach: Reach,
    /// From the space that the box is stored in to the space that it was specified in.
    pub(super) given_in: DAffine3,
    pub(crate) color: Option<ColorMap>,
    pub(crate) tint: [f32; 4],
    pub(super) order: i32,
}

/// Which geometry a decal applies to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    Everything,
    NoInstances,
    /// One instance. The decal's box is stored in the prototype's space.
    Only(InstanceId),
}

impl Decal {
    /// A decal whose box is centred on `point`, and which projects opposite to `facing`. Pass a point on a surface and
    /// the surface's normal.
    ///
    /// `size` is the picture's width and height, and then the box's depth. Make the box deep enough for all the relief.
    pub fn new(point: impl Into<DVec3>, facing: impl Into<DVec3>, size: impl Into<DVec3>) -> Self {
        Self {
            centre: point.into(),
            normal: facing.into(),
            size: size.into(),
            up: None,
            turn: 0.0,
            facing_limit: 80.0,
            reach: Reach::Everything,
            given_in: DAffine3::IDENTITY,
            color: None,
            tint: [1.0; 4],
            order: 0,
        }
    }

    /// The direction of the picture's top. The default is +Y, or −Z on a level floor or ceiling.
    #[must_use]
    pub fn up(mut self, up: impl Into<DVec3>) -> Self {
        self.up = Some(up.into());
        self
    }

    /// Rotates the picture counter-clockwise from its [`up`](Self::up) direction.
    #[must_use]
    pub fn turn_degrees(mut self, degrees: f64) -> Self {
        self.turn = degrees;
        self
    }

    /// Skips polygons whose normal is more than this angle from the decal's, from 0 to 180. The default is 80.
    ///
    /// The test uses the plain polygon, not its relief, so the sides of a groove are covered at every level of detail.
    /// A double-sided polygon passes if either side does. [Terrain](crate::Material::terrain) passes if any slope could,
    /// from level ground to a vertical cliff.
    #[must_use]
    pub fn facing_limit_degrees(mut self, degrees: f64) -> Self {
        self.facing_limit = degrees;
        self
    }

    /// Applies the decal to this instance only, and makes it move, turn and stretch with the instance.
    ///
    /// `transform` is the instance's transform at the time that the box was specified for. Pass the identity for a box
    /// in the prototype's space. The decal has no pieces in a frame that lacks the instance.
    #[must_use]
    pub fn following(mut self, instance: InstanceId, transform: [[f64; 3]; 4]) -> Self {
        (self.reach, self.given_in) = (Reach::Only(instance), DAffine3::from_cols_array_2d(&transform));
        self
    }

    /// Keeps the decal off all instances, for example a road marking off a cart. It undoes
    /// [`following`](Self::following).
    #[must_use]
    pub fn off_instances(mut self) -> Self {
        (self.reach, self.given_in) = (Reach::NoInstances, DAffine3::IDENTITY);
        self
    }

    /// The picture that the built-in [renderers](crate::raster::Renderer::draw_with_decals) paint, once across the box.
    /// The default is opaque white.
    #[must_use]
    pub fn color_map(mut self, map: ColorMap) -> Self {
        self.color = Some(map);
        self
    }

    /// Multiplies the picture by linear red, green, blue and alpha, each from 0 to 1.
    #[must_use]
    pub fn tint(mut self, tint: [f32; 4]) -> Self {
        self.tint = tint;
        self
    }

    /// A decal is drawn over those with a lower order, and over earlier decals with the same order. The default is 0.
    #[must_use]
    pub fn order(mut self, order: i32) -> Self {
        self.order = order;
        self
    }
}
