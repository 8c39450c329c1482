//! The settings that a model is read with.

use std::sync::Arc;

use super::projection::Projection;
use crate::error::{Error, Result};
use crate::height::{ColorMap, HeightMap, Wrap};
use crate::io::{Channel, HeightReader};
use crate::scene::Hold;

/// A setting for all materials, with overrides by material name.
#[derive(Clone, Debug)]
pub(super) struct Each<T> {
    all: Option<T>,
    named: Vec<(String, T)>,
}

impl<T> Default for Each<T> {
    fn default() -> Self {
        Self { all: None, named: Vec::new() }
    }
}

impl<T> Each<T> {
    pub fn of(&self, material: &str) -> Option<&T> {
        self.named.iter().rfind(|(name, _)| name == material).map(|(_, value)| value).or(self.all.as_ref())
    }

    fn names(&self) -> Vec<&str> {
        self.named.iter().map(|(name, _)| name.as_str()).collect()
    }
}

type Filtering = dyn Fn(HeightMap, [Wrap; 2]) -> Result<HeightMap> + Send + Sync;

#[derive(Clone)]
pub(super) struct Filter(pub Arc<Filtering>);

impl std::fmt::Debug for Filter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Filter")
    }
}

/// Reads OBJ, glTF, GLB, STL and PLY. A setting made here replaces the file's own, on every material or on one by name.
///
/// ```no_run
/// use basrelief::HeightMap;
/// use basrelief::io::ModelReader;
///
/// let bricks = HeightMap::open("bricks.png")?;
/// let house = ModelReader::new().height_map_for("walls", bricks).height_scale(0.03).open("house.glb")?;
/// println!("{} polygons", house.scene.polygons().count());
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelReader {
    pub(super) height_map: Each<HeightMap>,
    pub(super) color_map: Each<ColorMap>,
    pub(super) mask_map: Each<HeightMap>,
    pub(super) height_scale: Each<f64>,
    pub(super) relative_depth: Each<f64>,
    pub(super) midlevel: Each<f64>,
    pub(super) height_reader: HeightReader,
    pub(super) filter: Option<Filter>,
    pub(super) uv_scale: Option<f64>,
    pub(super) wrap: Option<Wrap>,
    pub(super) edge_fade: f64,
    pub(super) alpha_cutoff: Option<f32>,
    pub(super) crease_angle: Option<f64>,
    pub(super) projection: Option<Projection>,
    pub(super) height_projection: Option<Projection>,
    pub(super) height_uv_set: Option<usize>,
    pub(super) height_uv_scale: Option<f64>,
    pub(super) repeat_size: Option<f64>,
    pub(super) vertex_mask: Option<Channel>,
    pub(super) hold: Hold,
    pub(super) keeps_instances: bool,
}

impl ModelReader {
    /// A reader that takes everything from the file.
    pub fn new() -> Self {
        Self::default()
    }

    /// The height map of every material that is not given one by name.
    pub fn height_map(mut self, map: HeightMap) -> Self {
        self.height_map.all = Some(map);
        self
    }

    /// The height map of the material with this name.
    pub fn height_map_for(mut self, material: impl Into<String>, map: HeightMap) -> Self {
        self.height_map.named.push((material.into(), map));
        self
    }

    /// The colour map of every material that is not given one by name.
    pub fn color_map(mut self, map: ColorMap) -> Self {
        self.color_map.all = Some(map);
        self
    }

    /// The colour map of the material with this name.
    pub fn color_map_for(mut self, material: impl Into<String>, map: ColorMap) -> Self {
        self.color_map.named.push((material.into(), map));
        self
    }

    /// Scales the relief by values from 0 to 1. The mask uses the colour map's coordinates, and is read at each height
    /// sample.
    pub fn mask_map(mut self, map: HeightMap) -> Self {
        self.mask_map.all = Some(map);
        self
    }

    /// The mask of the material with this name.
    pub fn mask_map_for(mut self, material: impl Into<String>, map: HeightMap) -> Self {
        self.mask_map.named.push((material.into(), map));
        self
    }

    /// World units for one unit of map value. The default makes the relief about 3% as deep as one repeat of the map
    /// is wide, and at most 2% of the model's size.
    pub fn height_scale(mut self, scale: f64) -> Self {
        self.height_scale.all = Some(scale);
        self
    }

    /// The height scale of the material with this name.
    pub fn height_scale_for(mut self, material: impl Into<String>, scale: f64) -> Self {
        self.height_scale.named.push((material.into(), scale));
        self
    }

    /// See [`Material::relative_depth`](crate::Material::relative_depth). The upper limit is the height scale if one is
    /// given, and otherwise a tenth of the model's size.
    pub fn relative_depth(mut self, share: f64) -> Self {
        self.relative_depth.all = Some(share);
        self
    }

    /// The relative depth of the material with this name.
    pub fn relative_depth_for(mut self, material: impl Into<String>, share: f64) -> Self {
        self.relative_depth.named.push((material.into(), share));
        self
    }

    /// The map value that gives no displacement. The default is 0.5.
    pub fn midlevel(mut self, midlevel: f64) -> Self {
        self.midlevel.all = Some(midlevel);
        self
    }

    /// The midlevel of the material with this name.
    pub fn midlevel_for(mut self, material: impl Into<String>, midlevel: f64) -> Self {
        self.midlevel.named.push((material.into(), midlevel));
        self
    }

    /// How to read the height maps that an MTL file names.
    pub fn height_reader(self, height_reader: HeightReader) -> Self {
        Self { height_reader, ..self }
    }

    /// Filters every height map before it is used. `filter` is also given the map's wrap modes along u and v.
    pub fn height_filter(
        self,
        filter: impl Fn(HeightMap, [Wrap; 2]) -> Result<HeightMap> + Send + Sync + 'static,
    ) -> Self {
        Self { filter: Some(Filter(Arc::new(filter))), ..self }
    }

    /// Multiplies texture coordinates, after the file's own transform.
    pub fn uv_scale(self, scale: f64) -> Self {
        Self { uv_scale: Some(scale), ..self }
    }

    /// The maps' wrap mode outside texture coordinates 0 to 1.
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap: Some(wrap), ..self }
    }

    /// See [`Material::edge_fade`](crate::Material::edge_fade).
    pub fn edge_fade(self, edge_fade: f64) -> Self {
        Self { edge_fade, ..self }
    }

    /// See [`Material::alpha_cutoff`](crate::Material::alpha_cutoff).
    pub fn alpha_cutoff(self, cutoff: f32) -> Self {
        Self { alpha_cutoff: Some(cutoff), ..self }
    }

    /// Where the file has no normals, faces that meet at up to this many degrees are one curved surface. The default
    /// is 40.
    pub fn crease_angle(self, degrees: f64) -> Self {
        Self { crease_angle: Some(degrees), ..self }
    }

    /// Projects texture coordinates onto every face. By default only faces without any get them, by
    /// [`Projection::Box`].
    pub fn projection(self, projection: Projection) -> Self {
        Self { projection: Some(projection), ..self }
    }

    /// Projects coordinates for the height map only. The colour map keeps its own.
    pub fn height_projection(self, projection: Projection) -> Self {
        Self { height_projection: Some(projection), ..self }
    }

    /// Uses this set of the file's texture coordinates for the height map, counted from 0.
    pub fn height_uv_set(self, set: usize) -> Self {
        Self { height_uv_set: Some(set), ..self }
    }

    /// Multiplies only the height map's coordinates.
    pub fn height_uv_scale(self, scale: f64) -> Self {
        Self { height_uv_scale: Some(scale), ..self }
    }

    /// The width of one projected repeat in world units, counted from the origin, so that all pieces of a kit match.
    /// If no projection is chosen, the height map gets one by [`Projection::Box`].
    pub fn repeat_size(self, width: f64) -> Self {
        Self { repeat_size: Some(width), ..self }
    }

    /// Scales the relief by a channel of the vertex colours.
    pub fn vertex_mask(self, channel: Channel) -> Self {
        Self { vertex_mask: Some(channel), ..self }
    }

    /// See [`Model::hold`](crate::Model::hold).
    pub fn hold(self, hold: Hold) -> Self {
        Self { hold, ..self }
    }

    /// Makes an instance of each glTF node that has a mesh, and one [prototype](crate::Prototype) for the nodes that
    /// share a mesh. [`Model::instances`](super::Model::instances) lists them. In the other formats only an object with
    /// very many polygons becomes an instance, which saves much memory.
    ///
    /// Instances have no seams to other geometry. So a node whose edges meet another node's stays in the model, and all
    /// nodes do if the [hold](Self::hold) is on the model's bounding box.
    pub fn instances(self, keeps_instances: bool) -> Self {
        Self { keeps_instances, ..self }
    }

    /// The materials that a setting names.
    pub(super) fn names(&self) -> Vec<&str> {
        let numbers = [&self.height_scale, &self.relative_depth, &self.midlevel].map(Each::names);
        [[self.height_map.names(), self.color_map.names(), self.mask_map.names()], numbers].concat().concat()
    }

    /// The projection that applies only to the height map.
    pub(super) fn own_projection(&self) -> Option<Projection> {
        let is_implied: bool = self.repeat_size.is_some() && self.projection.is_none();
        self.height_projection.or(is_implied.then_some(Projection::Box))
    }

    pub(super) fn check(&self) -> Result<()> {
        if let Some(degrees) = self.crease_angle.filter(|degrees| !(0.0..=180.0).contains(degrees)) {
            return Err(Error::setting("crease angle", degrees, "from 0 to 180 degrees"));
        }
        for (name, scale) in [("uv scale", self.uv_scale), ("height uv scale", self.height_uv_scale)] {
            if let Some(scale) = scale.filter(|scale| !scale.is_normal()) {
                return Err(Error::setting(name, scale, "a finite number other than 0"));
            }
        }
        if let Some(width) = self.repeat_size.filter(|width| !(width.is_normal() && *width > 0.0)) {
            return Err(Error::setting("repeat size", width, "a positive distance"));
        }
        if self.projection == Some(Projection::Blended) {
            return Err(Error::setting("projection", "blended", "another; blended is only for the height projection"));
        }
        match self.height_uv_set.filter(|_| self.own_projection().is_some()) {
            Some(set) => Err(Error::setting("height uv set", set, "a set or a projection, not both")),
            None => Ok(()),
        }
    }
}
