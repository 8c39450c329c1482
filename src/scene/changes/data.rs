//! The plain data of a saved game. It is untrusted, and is checked when it is restored.

use std::fmt::Display;
use std::hash::{Hash, Hasher};

use bytemuck::Pod;

#[cfg(feature = "serde")]
use super::encoding;
use crate::error::{Error, ErrorKind};
use crate::scene::stamps::StampMode;

/// A scene's stamps and the changed parts of its maps, from [`Scene::changes`](crate::Scene::changes). It holds no
/// handles, so another process can [restore](crate::Scene::restore) it. The default value has no changes.
///
/// With the feature `serde` it can be stored in any format, and every number comes back bit for bit.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Changes {
    /// First, so that data of a later version fails with a version error and not with a layout error.
    #[cfg(feature = "serde")]
    version: encoding::Version,
    /// The materials whose maps have changed since they were added.
    pub materials: Vec<MaterialChanges>,
    /// The brushes of the stamps. No two have the same maps.
    pub brushes: Vec<SavedBrush>,
    /// Every stamp, the oldest first.
    pub stamps: Vec<SavedStamp>,
}

/// Identifies a material or an instance across processes that build the same level.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Key {
    /// The unique name of a [material](crate::Material::named) or an [instance](crate::Scene::set_instance_name).
    Name(String),
    /// How many materials, or instances, were added to the scene before this one, including any since removed.
    Number(u64),
}

/// The changes to one material's maps.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct MaterialChanges {
    /// The material that changed.
    pub material: Key,
    /// The changes to the height map.
    pub heights: Option<MapChanges<f32>>,
    /// The changes to the weight maps, each with the index of its layer.
    pub weights: Vec<(usize, MapChanges<f32>)>,
    /// The changes to the colour map.
    pub colors: Option<MapChanges<[u8; 4]>>,
}

/// The changes to one map.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "serde", serde(bound = "T: encoding::Value"))]
pub struct MapChanges<T: Pod> {
    /// The map's width and height. Restoring into a map of another size fails.
    pub size: [u32; 2],
    /// The blocks of 8×8 that differ, joined into rectangles that do not overlap.
    pub rectangles: Vec<MapRectangle<T>>,
}

/// A rectangle inside a map.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "serde", serde(bound = "T: encoding::Value"))]
pub struct MapRectangle<T: Pod> {
    /// The first column and row.
    pub corner: [u32; 2],
    /// The rectangle's values.
    pub rows: Rows<T>,
}

/// Samples or pixels. They are compared by their bits, so a hole equals a hole.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "serde", serde(bound = "T: encoding::Value"))]
pub struct Rows<T: Pod> {
    /// Values in a row.
    pub width: u32,
    /// The values in row-major order. NaN is a hole.
    #[cfg_attr(feature = "serde", serde(with = "encoding::values"))]
    pub values: Vec<T>,
}

/// The maps of a [`Brush`](crate::Brush).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct SavedBrush {
    /// The height map.
    pub heights: Rows<f32>,
    /// The colour map.
    pub colors: Option<Rows<[u8; 4]>>,
}

/// A [`Stamp`](crate::Stamp), with the index of its brush and the key of its instance.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct SavedStamp {
    /// An index into the [brushes](Changes::brushes).
    pub brush: usize,
    /// Whether the stamp adds, cuts or flattens.
    #[cfg_attr(feature = "serde", serde(with = "encoding::Mode"))]
    pub mode: StampMode,
    /// Half the length of the brush's longer side.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub radius: f64,
    /// The depth, in world units.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub depth: f64,
    /// The position of the centre.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub point: [f64; 3],
    /// The direction out of the surface.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub facing: [f64; 3],
    /// The direction towards the brush's first row.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub up: [f64; 3],
    /// The counter-clockwise rotation from `up`.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub turn_degrees: f64,
    /// The [reach](crate::Stamp::reach).
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub reach: f64,
    /// The [tint](crate::Stamp::tint).
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub tint: Option<[f32; 4]>,
    /// The instance that the stamp is [within](crate::Stamp::within). The point and directions are then in the
    /// prototype's space.
    pub instance: Option<Key>,
}

impl<T: Pod> PartialEq for Rows<T> {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width && bits(&self.values) == bits(&other.values)
    }
}

impl<T: Pod> Eq for Rows<T> {}

impl<T: Pod> Hash for Rows<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.width, bits(&self.values)).hash(state);
    }
}

pub(super) fn bits<T: Pod>(values: &[T]) -> &[u8] {
    bytemuck::cast_slice(values)
}

/// The error for data that no scene could have produced.
pub(super) fn damaged(subject: impl Display, cause: impl Display) -> Error {
    Error::new(ErrorKind::Corrupt, subject, cause, "the data is damaged, so load another save")
}
