//! The component that gives relief, and the markers that go with it.

use bevy::image::ImageAddressMode;
use bevy::prelude::*;

use super::layers::ReliefLayers;

/// Moves the surface of this entity's [`Mesh3d`] along its normals by `(value − midlevel) × height_scale`.
///
/// The mesh must be a triangle list with normals and texture coordinates, and neither skinned nor morphed. Keep it
/// coarse: one quad is enough for a wall or a mountain. The plain mesh is drawn until the assets have loaded. If they
/// cannot be used, a warning is logged and the plain mesh stays.
///
/// A [`StandardMaterial`]'s `uv_transform` applies to the height map too. If the material has no normal map, the relief
/// is drawn with a copy of it, with a normal map made from the heights. A mirrored height map is shaded at the vertices
/// instead.
///
/// The entity keeps its mesh and material. It is hidden by an empty
/// [`VisibilityRange`](bevy::camera::visibility::VisibilityRange), and [`ReliefChunk`] children draw the relief.
///
/// On an entity without a mesh, such as the root of a glTF scene, it applies to each descendant mesh that has no
/// `Relief` of its own.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq, no_field_bounds)]
#[non_exhaustive]
pub struct Relief {
    /// Its first channel gives the heights, at full precision and without sRGB decoding. Integers are read as 0 to 1.
    /// NaN is a hole. Its data must stay in the main world, as it does by default.
    pub height_map: Handle<Image>,
    /// World units for one unit of the map's values. The entity's scale does not change it.
    pub height_scale: f32,
    /// The map value that gives no displacement.
    pub midlevel: f32,
    /// How the map is sampled outside texture coordinates 0 to 1, along u and v. `ClampToBorder` acts as `ClampToEdge`.
    pub address_mode: [ImageAddressMode; 2],
    /// The first and last samples are at texture coordinates 0 and 1, so tiles that share a row of samples meet.
    pub terrain: bool,
    /// The mesh's own normals and material are kept, for a material that shades the relief by itself.
    pub mesh_normals: bool,
    /// Repeating details that are added to the heights.
    pub layers: Option<ReliefLayers>,
    /// Makes the entity an instance from the start, joined only to entities that move with it. Without this, an entity
    /// is meshed and uploaded again when it starts to move.
    pub mobile: bool,
    /// On the root of a glTF scene: overrides of this relief, by the name of a mesh's material.
    #[cfg(feature = "gltf")]
    pub materials: Vec<(String, Relief)>,
}

impl Default for Relief {
    fn default() -> Self {
        Self::new(Handle::default())
    }
}

impl Relief {
    /// A repeating relief with height scale 0.05 and midlevel 0.5.
    pub fn new(height_map: Handle<Image>) -> Self {
        Self {
            height_map,
            height_scale: 0.05,
            midlevel: 0.5,
            address_mode: [ImageAddressMode::Repeat; 2],
            terrain: false,
            mesh_normals: false,
            layers: None,
            mobile: false,
            #[cfg(feature = "gltf")]
            materials: Vec::new(),
        }
    }

    /// A relief with no heights. The mesh is still joined to its neighbours' relief, acts as an occluder, is hit by
    /// queries, and accepts stamps, decals and layers. It needs normals and texture coordinates only if it has layers.
    pub fn plain() -> Self {
        Self::default().with_height_scale(0.0)
    }

    /// Ground that the map covers once, with height scale 1 and midlevel 0.
    pub fn terrain(height_map: Handle<Image>) -> Self {
        let clamped: Self = Self::new(height_map).with_address_mode(ImageAddressMode::ClampToEdge);
        Self { height_scale: 1.0, midlevel: 0.0, terrain: true, ..clamped }
    }

    /// Sets [`height_scale`](Self::height_scale).
    #[must_use]
    pub fn with_height_scale(self, height_scale: f32) -> Self {
        Self { height_scale, ..self }
    }

    /// Sets [`midlevel`](Self::midlevel).
    #[must_use]
    pub fn with_midlevel(self, midlevel: f32) -> Self {
        Self { midlevel, ..self }
    }

    /// Sets [`address_mode`](Self::address_mode) along both axes.
    #[must_use]
    pub fn with_address_mode(self, mode: ImageAddressMode) -> Self {
        Self { address_mode: [mode; 2], ..self }
    }

    /// Sets [`mesh_normals`](Self::mesh_normals).
    #[must_use]
    pub fn with_mesh_normals(self) -> Self {
        Self { mesh_normals: true, ..self }
    }

    /// Sets [`layers`](Self::layers).
    #[must_use]
    pub fn with_layers(self, layers: ReliefLayers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Sets [`mobile`](Self#structfield.mobile). On a root, it applies to every material.
    #[must_use]
    pub fn mobile(self) -> Self {
        Self { mobile: true, ..self }
    }

    /// Adds to [`materials`](Self::materials).
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_basrelief::Relief;
    /// fn spawn_castle(mut commands: Commands, assets: Res<AssetServer>) {
    ///     commands.spawn((
    ///         WorldAssetRoot(assets.load("castle.glb#Scene0")),
    ///         Relief::plain().with_material("Bricks", Relief::new(assets.load("bricks_height.png"))),
    ///     ));
    /// }
    /// ```
    #[cfg(feature = "gltf")]
    #[must_use]
    pub fn with_material(mut self, name: impl Into<String>, relief: Self) -> Self {
        self.materials.push((name.into(), relief));
        self
    }

    /// The base height map, or `None` for a [plain](Self::plain) relief.
    pub(crate) fn base(&self) -> Option<AssetId<Image>> {
        (self.height_scale != 0.0 || self.height_map != Handle::default()).then(|| self.height_map.id())
    }

    pub(crate) fn is_flat(&self) -> bool {
        self.base().is_none() && self.layers.is_none()
    }

    /// The images that the geometry depends on: height maps and weight maps.
    pub(crate) fn maps(&self) -> impl Iterator<Item = AssetId<Image>> {
        let layers = self.layers.iter().flat_map(|layers| &layers.list);
        layers.flat_map(|layer| layer.weights.iter().chain([&layer.height_map])).map(Handle::id).chain(self.base())
    }

    /// The images of `maps`, and the layers' colour maps.
    pub(crate) fn images(&self) -> impl Iterator<Item = AssetId<Image>> {
        let layers = self.layers.iter().flat_map(|layers| &layers.list);
        layers.flat_map(|layer| &layer.color_map).map(Handle::id).chain(self.maps())
    }
}

/// Marks the camera that the detail follows. Without it, that is the active 3D camera with the most pixels.
///
/// Other cameras see all the relief too, at the levels chosen for the marked camera.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Clone, Debug, Default)]
pub struct ReliefCamera;

/// Marks a child that draws a part of its parent's [`Relief`]. Chunks are spawned and despawned as the camera moves.
///
/// They inherit their parent's render layers, shadow markers, mesh tag, lightmap, visibility range, and picking and
/// wireframe components.
#[derive(Component, Debug)]
#[non_exhaustive]
pub struct ReliefChunk;

/// Marks a child that draws a decal, or a stamp's colours, on a part of its parent's [`Relief`].
#[derive(Component, Debug)]
#[non_exhaustive]
pub struct ReliefDecalChunk {
    /// The entity with the [`ReliefDecal`](crate::ReliefDecal) or the [`ReliefStamp`](crate::ReliefStamp).
    pub decal: Entity,
    /// Whether the chunk draws the stamp's colours and not the decal. An entity may have both components.
    pub is_stamp: bool,
}

pub(crate) type AnyChunk = Or<(With<ReliefChunk>, With<ReliefDecalChunk>)>;
pub(crate) type NoChunk = (Without<ReliefChunk>, Without<ReliefDecalChunk>);
