//! The plugin in whole apps. Only `pictures` and `window` need a graphics adapter.

mod assets;
mod edits;
mod entities;
#[cfg(feature = "gltf")]
mod gltf;
#[path = "../../examples/common/headless.rs"]
mod headless;
mod instances;
mod marks;
mod materials;
mod occlusion;
mod onlookers;
#[cfg(feature = "picking")]
mod picking;
mod pictures;
mod queries;
mod soak;
mod stage;
mod window;
