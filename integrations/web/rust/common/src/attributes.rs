//! The vertex attributes that pieces have besides positions. `src/frame.ts` uses the same bits.

use crate::{Fields, Outcome};

/// A set of the bits below.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Attributes(pub u32);

impl Attributes {
    /// Normals of either kind.
    pub const NORMALS: u32 = 1;
    /// Texture coordinates.
    pub const UVS: u32 = 2;
    /// Tangents.
    pub const TANGENTS: u32 = 4;
    /// Lightmap coordinates.
    pub const LIGHTMAP_UVS: u32 = 8;
    /// The normals are base normals, for use with a normal map.
    pub const BASE: u32 = 16;

    const NAMES: &[(&str, u32)] = &[
        ("normals", Self::NORMALS),
        ("baseNormals", Self::NORMALS | Self::BASE),
        ("uvs", Self::UVS),
        ("tangents", Self::TANGENTS),
        ("lightmapUvs", Self::LIGHTMAP_UVS),
    ];

    /// Reads the attributes that a model or a prototype requests.
    pub(crate) fn of(holder: &Fields) -> Outcome<Self> {
        let named = holder.optional("attributes", |names| names.list(|name| name.choice(Self::NAMES)))?;
        Ok(Self(named.map_or(Self::NORMALS | Self::UVS, |bits| bits.into_iter().fold(0, |all, bit| all | bit))))
    }

    /// Whether any bit of `bit` is set.
    pub fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }
}
