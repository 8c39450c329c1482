//! The format-independent content of a mesh file, validated and in the order in which it is written.

use std::borrow::Cow;

use glam::{DVec3, Vec3};

use crate::error::Result;
use crate::io::look::Look;
use crate::mesh::Mesh;
use crate::scene::box_around;
use crate::shading::encode_srgb;

pub(super) struct Content<'a> {
    /// Finest first. All have the same objects.
    pub levels: Vec<Level<'a>>,
    pub looks: Vec<Look>,
    /// Messages for the user about changes made during the conversion.
    pub warnings: Vec<String>,
}

pub(super) struct Level<'a> {
    pub objects: Vec<Object<'a>>,
    /// In world units.
    pub error: f64,
}

/// Surfaces that share a transform.
pub(super) struct Object<'a> {
    pub surfaces: Vec<Surface<'a>>,
    /// Positions are relative to this.
    pub origin: DVec3,
    /// Every position is a multiple of this.
    pub step: Option<DVec3>,
    /// The largest scale factor of its node.
    pub stretch: f64,
}

/// The triangles of one material.
pub(super) struct Surface<'a> {
    pub mesh: Cow<'a, Mesh>,
    /// The sets of texture coordinates after the mesh's own.
    pub more_uvs: Vec<Vec<[f32; 2]>>,
    /// Sets of linear colours.
    pub colors: Vec<Vec<[f32; 4]>>,
    pub look: Option<usize>,
    /// For each vertex that is written, its index in `mesh`.
    pub vertices: Vec<u32>,
    /// Indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
}

impl<'a> Content<'a> {
    /// The finest level's surfaces and origin, for a format without levels or nodes.
    pub fn finest(&self) -> (&[Surface<'a>], DVec3) {
        let object: Option<&Object<'a>> = self.levels.first().and_then(|level| level.objects.first());
        object.map_or((&[], DVec3::ZERO), |object| (&object.surfaces, object.origin))
    }
}

impl<'a> Object<'a> {
    /// In world space.
    pub fn new(mut surfaces: Vec<Surface<'a>>) -> Self {
        surfaces.retain(|surface| !surface.triangles.is_empty());
        Self { surfaces, origin: DVec3::ZERO, step: None, stretch: 1.0 }
    }

    /// The bounding box of its positions.
    pub fn bounds(&self) -> [DVec3; 2] {
        let positions = self.surfaces.iter().flat_map(|surface| surface.gather(&surface.mesh.positions));
        box_around(positions.map(|position| Vec3::from(position).as_dvec3()), 0.0)
    }
}

impl<'a> Surface<'a> {
    pub fn new(mesh: Cow<'a, Mesh>, look: Option<usize>) -> Result<Self> {
        let (vertices, triangles) = mesh.gpu_order()?;
        Ok(Self { mesh, more_uvs: Vec::new(), colors: Vec::new(), look, vertices, triangles })
    }

    /// One of the mesh's attributes in the order written; nothing if the mesh lacks it.
    pub fn gather<'b, T: Copy>(&'b self, attribute: &'b [T]) -> impl Iterator<Item = T> + Clone + use<'a, 'b, T> {
        self.vertices.iter().map_while(|&index| attribute.get(index as usize).copied())
    }

    /// The first colour of one of the mesh's vertices, in sRGB from 0 to 1. It is white if there is none.
    pub fn srgb(&self, vertex: u32) -> [f32; 4] {
        let [red, green, blue, alpha] = self.colors.first().map_or([1.0; 4], |colors| colors[vertex as usize]);
        [encode_srgb(red), encode_srgb(green), encode_srgb(blue), alpha].map(|band| band.clamp(0.0, 1.0))
    }
}

pub(super) fn write_floats(out: &mut dyn std::io::Write, floats: &[f32]) -> std::io::Result<()> {
    floats.iter().try_for_each(|float| out.write_all(&float.to_le_bytes()))
}

/// The lines of a model's copyright, without anything that could end a comment or continue it.
pub(super) fn comment_lines(copyright: Option<&str>) -> impl Iterator<Item = String> {
    let lines = copyright.into_iter().flat_map(|text| text.split(|letter: char| letter.is_control()));
    lines.map(|line| line.replace('\\', "/").replace("end_header", "end header")).filter(|line| !line.trim().is_empty())
}
