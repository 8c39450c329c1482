//! The texture mappings of a material's colour map and height map.

use glam::{DAffine2, DVec2, Vec4Swizzles};
use serde_json::{Value, json};

use super::ModelReader;
use super::draft::{DraftMaterial, Face, Set};
use super::projection::{Projection, Projector, Repeat};
use crate::error::{Error, ErrorKind, Result};
use crate::height::Wrap;
use crate::io::look::TEXTURE_TRANSFORM;

/// The transform and wrap mode that a map applies to its faces' coordinates.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mapping {
    pub transform: DAffine2,
    pub wrap: [Wrap; 2],
}

fn scaling(scale: Option<f64>) -> DAffine2 {
    DAffine2::from_scale(DVec2::splat(scale.unwrap_or(1.0)))
}

impl DraftMaterial {
    /// Applies the reader's wrap mode and scale to the textures on the main set. The colour map's own transform stays.
    pub fn follow(&mut self, reader: &ModelReader) {
        self.sampler.wrap = reader.wrap.map_or(self.sampler.wrap, |wrap| [wrap; 2]);
        let scale = |transform: &mut Value| {
            let Some(scale) = reader.uv_scale else { return };
            for (key, default) in [("scale", 1.0), ("offset", 0.0)] {
                transform[key] = json!([0, 1].map(|axis| transform[key][axis].as_f64().unwrap_or(default) * scale));
            }
        };
        let (main, is_applied) = (self.look.sets.main, self.look.sets.transform.is_none());
        self.look.sets.transform.iter_mut().for_each(scale);
        for texture in self.look.textures.iter_mut().filter(|texture| texture.set() == main) {
            texture.sampler.wrap = reader.wrap.map_or(texture.sampler.wrap, |wrap| [wrap; 2]);
            if !is_applied && reader.uv_scale.is_some() {
                scale(&mut texture.reference["extensions"][TEXTURE_TRANSFORM]);
            }
        }
    }

    pub fn color_mapping(&self, reader: &ModelReader) -> Mapping {
        Mapping { transform: scaling(reader.uv_scale) * self.uv_transform, wrap: self.sampler.wrap }
    }

    /// `is_named` is true if the height map is the one that the model file names.
    pub fn height_mapping(&self, reader: &ModelReader, is_named: bool) -> Mapping {
        let mut mapping: Mapping = self.color_mapping(reader);
        // With its own coordinates, the height map ignores the colour map's sampler, which may be a palette's.
        let repeating: [Wrap; 2] = [reader.wrap.unwrap_or(Wrap::Repeat); 2];
        if reader.own_projection().is_some() || reader.height_uv_set.is_some() {
            mapping = Mapping { transform: DAffine2::IDENTITY, wrap: repeating };
        } else if let Some(named) = self.relief.as_ref().filter(|it| is_named && it.lies_apart()) {
            let wrap: [Wrap; 2] = [reader.wrap.unwrap_or(named.wrap); 2];
            mapping = Mapping { transform: scaling(reader.uv_scale) * named.transform, wrap };
        }
        let wrap: [Wrap; 2] = if reader.height_uv_scale.is_some() { repeating } else { mapping.wrap };
        Mapping { transform: scaling(reader.height_uv_scale) * mapping.transform, wrap }
    }
}

/// Generates the texture coordinates that one material's faces lack, or that the reader's settings ask for.
pub(super) struct Layer<'a> {
    pub reader: &'a ModelReader,
    pub projector: &'a Projector,
    pub material: &'a DraftMaterial,
    /// The aspect ratios of the colour map, if any texture uses the main set, and of the height map.
    pub aspects: [Option<f64>; 2],
}

impl Layer<'_> {
    pub fn height_repeat(&self) -> Repeat {
        let (scale, aspect) = (self.reader.height_uv_scale.unwrap_or(1.0), self.aspects[1].unwrap_or(1.0));
        Repeat { width: self.reader.repeat_size, scale, aspect, wrap: self.reader.wrap.unwrap_or(Wrap::Repeat) }
    }

    /// Returns whether the face got the default projection because it had no coordinates.
    pub fn lay(&self, face: &mut Face) -> Result<bool> {
        let (Self { reader, projector, material, aspects }, is_bare) = (self, face.uvs.is_empty());
        if aspects[1].is_some() {
            face.height_uvs = match (reader.own_projection(), reader.height_uv_set) {
                (Some(projection), _) => projector.lay(projection, self.height_repeat(), face),
                (None, Some(set)) => self.set_of(face, set)?,
                (None, None) => Vec::new(),
            };
        }
        let has_own: bool = !face.height_uvs.is_empty();
        if is_bare && has_own && aspects[0].is_none() && reader.projection.is_none() {
            face.uvs = std::mem::take(&mut face.height_uvs).into();
            return Ok(false);
        }
        let Some(projection) = reader.projection.or(is_bare.then_some(Projection::Box)) else { return Ok(false) };
        let repeat: Repeat = Repeat {
            width: reader.repeat_size.filter(|_| reader.own_projection().is_none()),
            scale: reader.uv_scale.unwrap_or(1.0) * reader.height_uv_scale.filter(|_| !has_own).unwrap_or(1.0),
            aspect: aspects[1].filter(|_| !has_own).or(aspects[0]).unwrap_or(1.0),
            wrap: material.sampler.wrap[0],
        };
        // Cancel the file's transform where it would change a width in world units or a whole number of repeats.
        let is_measured: bool = repeat.width.is_some() || projection == Projection::Cylindrical;
        let undo = Some(material.uv_transform.inverse()).filter(|undo| is_measured && undo.is_finite());
        let uvs = projector.lay(projection, repeat, face).into_iter();
        face.uvs = uvs.map(|uv| undo.map_or(uv, |undo| undo.transform_point2(uv))).collect();
        Ok(reader.projection.is_none())
    }

    fn set_of(&self, face: &Face, set: usize) -> Result<Vec<DVec2>> {
        let other = || Some(face.other(Set::Uvs(set))?.iter().map(|uv| uv.xy()).collect());
        let found: Option<Vec<DVec2>> =
            if set == self.material.look.sets.main { Some(face.uvs.to_vec()) } else { other() };
        found.filter(|uvs| !uvs.is_empty()).ok_or_else(|| {
            let cause: String = format!("it has no set {set} of texture coordinates");
            Error::new(ErrorKind::InvalidSetting, "a face", cause, "choose a set that it has, or a projection")
        })
    }
}
