//! Relief for Bevy: add a [`Relief`] to an entity with a mesh and a material, and its surface takes the shape of a
//! height map, with detail that follows the camera and with Bevy's own lights and shadows.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_basrelief::{Relief, ReliefPlugin};
//!
//! fn main() {
//!     App::new().add_plugins((DefaultPlugins, ReliefPlugin)).add_systems(Startup, spawn_wall).run();
//! }
//!
//! fn spawn_wall(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn((
//!         Mesh3d(assets.add(Rectangle::new(2.0, 2.0).into())),
//!         MeshMaterial3d(assets.add(StandardMaterial::from(assets.load("bricks_color.jpg")))),
//!         Relief::new(assets.load("bricks_height.png")).with_height_scale(0.06),
//!     ));
//!     commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 3.0)));
//!     commands.spawn((PointLight::default(), Transform::from_xyz(2.0, 2.0, 2.0)));
//! }
//! ```

// Each folder uses only those above it.
mod api;

mod maps;

mod sources;

mod view;

mod level;

mod query;

mod chunks;

mod look;

#[cfg(feature = "picking")]
mod picking;
mod plugin;

pub use api::{
    Relief, ReliefCamera, ReliefChunk, ReliefDecal, ReliefDecalChunk, ReliefLayer, ReliefLayers, ReliefSettings,
    ReliefStamp, ReliefStampMode, ReliefStats,
};
pub use basrelief::Effort;
pub use maps::ReliefMaps;
pub use plugin::{ReliefMaterialPlugin, ReliefPlugin, ReliefSystems};
pub use query::{ReliefContact, ReliefFilter, ReliefHit, ReliefQuery};
pub use sources::StandardBase;

/// Compiles the manual's snippets.
#[cfg(all(doctest, feature = "gltf", feature = "picking"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
