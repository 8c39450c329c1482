//! The plain data of a saved game. Nothing in it is trusted: it is checked as it is restored.

use std::fmt::Display;
use std::hash::{Hash, Hasher};

use bytemuck::Pod;

#[cfg(feature = "serde")]
use super::encoding;
use crate::error::{Error, ErrorKind};
use crate::scene::stamps::StampMode;

/// A scene's stamps and the changed parts of its maps, from [`Scene::changes`](crate::Scene::changes). It holds no
/// handles, so another process can [restore](crate::Scene::restore) it. The default is that of an untouched level.
///
/// With the feature `serde` it can be stored in any format, and every number comes back bit for bit.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Changes {
    /// First, so that data of a later version is refused for that and not for its shape.
    #[cfg(feature = "serde")]
    version: encoding::Version,
    /// The materials whose maps are not as they were added.
    pub materials: Vec<MaterialChanges>,
    /// The brushes of the stamps. No two have the same maps.
    pub brushes: Vec<SavedBrush>,
    /// Every stamp, the oldest first.
    pub stamps: Vec<SavedStamp>,
}

/// Names a material or an instance in a way that holds for the same level in another process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Key {
    /// The name of a [material](crate::Material::named) or an [instance](crate::Scene::name_instance), which no other has.
    Name(String),
    /// How many of its kind were added to the scene before it, removed since or not.
    Number(u64),
}

/// The changes to one material's maps.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct MaterialChanges {
    /// Which material.
    pub material: Key,
    /// Those to its height map.
    pub heights: Option<MapChanges<f32>>,
    /// Those to its weight maps, each with the index of its layer.
    pub weights: Vec<(usize, MapChanges<f32>)>,
    /// Those to its colour map.
    pub colors: Option<MapChanges<[u8; 4]>>,
}

/// The changes to one map.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "serde", serde(bound = "T: encoding::Value"))]
pub struct MapChanges<T: Pod> {
    /// The map's width and height. A map of another size does not take them.
    pub size: [u32; 2],
    /// The blocks of 8×8 that differ, joined into rectangles that do not overlap.
    pub rectangles: Vec<MapRectangle<T>>,
}

/// A rectangle inside a map.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "serde", serde(bound = "T: encoding::Value"))]
pub struct MapRectangle<T: Pod> {
    /// Its first column and row.
    pub corner: [u32; 2],
    /// What it holds.
    pub rows: Rows<T>,
}

/// Samples or pixels. They are compared by their bits, so a hole equals a hole.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[cfg_attr(feature = "serde", serde(bound = "T: encoding::Value"))]
pub struct Rows<T: Pod> {
    /// Values in a row.
    pub width: u32,
    /// Row after row. NaN is a hole.
    #[cfg_attr(feature = "serde", serde(with = "encoding::values"))]
    pub values: Vec<T>,
}

/// The maps of a [`Brush`](crate::Brush).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct SavedBrush {
    /// Its height map.
    pub heights: Rows<f32>,
    /// Its colour map.
    pub colors: Option<Rows<[u8; 4]>>,
}

/// A [`Stamp`](crate::Stamp), with the number of its brush and the key of its instance.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct SavedStamp {
    /// An index into the [brushes](Changes::brushes).
    pub brush: usize,
    /// What it does.
    #[cfg_attr(feature = "serde", serde(with = "encoding::Mode"))]
    pub mode: StampMode,
    /// Half the length of the brush's longer side.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub radius: f64,
    /// Its depth.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub depth: f64,
    /// Its middle.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub point: [f64; 3],
    /// The way that it faces.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub facing: [f64; 3],
    /// The direction that its brush's first row lies towards.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub up: [f64; 3],
    /// How far it is turned from there.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub turn_degrees: f64,
    /// How far it reaches.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub reach: f64,
    /// Its tint.
    #[cfg_attr(feature = "serde", serde(with = "encoding::numbers"))]
    pub tint: Option<[f32; 4]>,
    /// The instance that it is [within](crate::Stamp::within). Its point and directions are then in the prototype's space.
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

/// For data that no scene would have listed.
pub(super) fn damaged(subject: impl Display, cause: impl Display) -> Error {
    Error::new(ErrorKind::Corrupt, subject, cause, "the data is damaged, so load another save")
}
