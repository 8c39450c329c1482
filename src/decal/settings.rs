//! A decal as its user gives it.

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
    /// From the space that the box is kept in to the one that it was given in.
    pub(super) given_in: DAffine3,
    pub(crate) color: Option<ColorMap>,
    pub(crate) tint: [f32; 4],
    pub(super) order: i32,
}

/// What a decal may lie on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reach {
    Everything,
    NoInstances,
    /// Its box is kept in the prototype's space.
    Only(InstanceId),
}

impl Decal {
    /// A box around `centre`, which projects against `normal`: give a point of a surface, and the way that it faces.
    ///
    /// `size` is the picture's width and height, and then the box's depth. Make that deep enough for all the relief.
    pub fn new(centre: impl Into<DVec3>, normal: impl Into<DVec3>, size: impl Into<DVec3>) -> Self {
        Self {
            centre: centre.into(),
            normal: normal.into(),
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

    /// The way to the top of the picture. The default is +Y, or −Z on a level floor or ceiling.
    #[must_use]
    pub fn up(mut self, up: impl Into<DVec3>) -> Self {
        self.up = Some(up.into());
        self
    }

    /// Turns the picture counter-clockwise from there.
    #[must_use]
    pub fn turn_degrees(mut self, degrees: f64) -> Self {
        self.turn = degrees;
        self
    }

    /// Leaves out the polygons that face farther than this from its normal, from 0 to 180. The default is 80.
    ///
    /// The plain polygon counts and not its relief, so the sides of a groove are covered at every level. Either side of
    /// a double-sided one will do.
    #[must_use]
    pub fn facing_limit_degrees(mut self, degrees: f64) -> Self {
        self.facing_limit = degrees;
        self
    }

    /// Lays it on this instance alone, and makes it move, turn and stretch with that.
    ///
    /// `transform` is the instance's at the moment that the box was given for. Give the identity for a box in the
    /// prototype's space. While a frame lacks the instance, the decal has no pieces.
    #[must_use]
    pub fn fixed_to(mut self, instance: InstanceId, transform: [[f64; 3]; 4]) -> Self {
        (self.reach, self.given_in) = (Reach::Only(instance), DAffine3::from_cols_array_2d(&transform));
        self
    }

    /// Keeps it off all instances, as a road should be kept off a cart. It undoes [`fixed_to`](Self::fixed_to).
    #[must_use]
    pub fn off_instances(mut self) -> Self {
        (self.reach, self.given_in) = (Reach::NoInstances, DAffine3::IDENTITY);
        self
    }

    /// What the [software renderer](crate::raster::Renderer::draw_with_decals) paints, once across the box. By default
    /// that is opaque white.
    #[must_use]
    pub fn color_map(mut self, map: ColorMap) -> Self {
        self.color = Some(map);
        self
    }

    /// Multiplies that: linear red, green, blue and alpha, each from 0 to 1.
    #[must_use]
    pub fn tint(mut self, tint: [f32; 4]) -> Self {
        self.tint = tint;
        self
    }

    /// A decal lies over those with a lower order, and over those with the same that were added before it. The default
    /// is 0.
    #[must_use]
    pub fn order(mut self, order: i32) -> Self {
        self.order = order;
        self
    }
}
