//! The maps that are embedded in the program.

use basrelief::{ColorMap, HeightMap};

use crate::failure::{Failure, Outcome};

/// Decodes the embedded height map and colour map with this name.
macro_rules! built_in {
    ($name:literal) => {
        $crate::demo::maps::decode(
            include_bytes!(concat!("../../../../data/", $name, "_height.png")),
            include_bytes!(concat!("../../../../data/", $name, "_color.jpg")),
        )
    };
}
pub(super) use built_in;

pub fn decode(heights: &[u8], colors: &[u8]) -> Outcome<(HeightMap, ColorMap)> {
    let picture = |bytes: &[u8]| {
        image::load_from_memory(bytes).map_err(|error| Failure::new("a built-in map", error, "install basrelief again"))
    };
    Ok((HeightMap::try_from(&picture(heights)?)?, ColorMap::try_from(picture(colors)?)?))
}
