//! The plain data of a saved game. Nothing in it is trusted: it is checked as it is restored.

use bytemuck::Pod;

#[cfg(feature = "serde")]
use super::encoding;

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
}

/// Names a material in a way that holds for the same level in another process.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum MaterialKey {
    /// Its [name](crate::Material::named), which no other material of the scene has.
    Name(String),
    /// How many materials were added to the scene before it, removed since or not.
    Number(u64),
}

/// The changes to one material's maps.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
pub struct MaterialChanges {
    /// Which material.
    pub material: MaterialKey,
    /// Those to its height map.
    pub heights: Option<MapChanges<f32>>,
    /// Those to its weight maps, each with the index of its layer.
    pub weights: Vec<(usize, MapChanges<f32>)>,
    /// Those to its colour map.
    pub colors: Option<MapChanges<[u8; 4]>>,
}

/// The changes to one map.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields, bound = "T: encoding::Value"))]
pub struct MapChanges<T: Pod> {
    /// The map's width and height. A map of another size does not take them.
    pub size: [u32; 2],
    /// The blocks of 8×8 that differ, joined into rectangles that do not overlap.
    pub rectangles: Vec<MapRectangle<T>>,
}

/// A rectangle inside a map, as a write takes it. Two are equal if their bits are, so a hole equals a hole.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields, bound = "T: encoding::Value"))]
pub struct MapRectangle<T: Pod> {
    /// Its first column and row.
    pub corner: [u32; 2],
    /// Values in a row.
    pub width: u32,
    /// Row after row. NaN is a hole.
    #[cfg_attr(feature = "serde", serde(with = "encoding::values"))]
    pub values: Vec<T>,
}

impl<T: Pod> PartialEq for MapRectangle<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.corner, self.width) == (other.corner, other.width) && same_bits(&self.values, &other.values)
    }
}

pub(super) fn same_bits<T: Pod>(a: &[T], b: &[T]) -> bool {
    bytemuck::cast_slice::<T, u8>(a) == bytemuck::cast_slice::<T, u8>(b)
}
