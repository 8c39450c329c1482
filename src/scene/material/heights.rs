//! A material's heights as the pipeline reads them.

use std::sync::{Arc, LazyLock};

use glam::{DAffine2, DVec2, UVec2};

use super::{Material, Units};
use crate::error::Result;
use crate::field::{Base, Composite, Field, Ruler, TiledHeights};
use crate::height::{HeightMap, Heights, Wrap};

/// Replaces a zero height scale in a material with holes. Holes exist only on the material's own grid, so stamps must
/// be expressible in its value units.
const LEAST_SCALE: f64 = 1e-18;

impl Material {
    /// The heights of a [level](crate::scene::Facet::is_level) facet: all zero, in world units.
    pub(in crate::scene) fn level() -> &'static Self {
        static LEVEL: LazyLock<Material> =
            LazyLock::new(|| Material::new(HeightMap::from_floats(2, vec![0.0; 4])).wrap(Wrap::Clamp));
        &LEVEL
    }

    /// Checks the settings and cuts the alpha holes.
    pub(in crate::scene) fn prepared(mut self) -> Result<Self> {
        (self.cut, self.tiled) = (None, self.tiled.as_ref().map(TiledHeights::current));
        self.check().map_err(|error| self.blame(error))?;
        let cutting = self.color.as_ref().zip(self.alpha_cutoff);
        self.cut_pixels = cutting.map_or(0, |(color, cutoff)| color.count_cut(UVec2::ZERO, color.size(), cutoff));
        if let Some(color) = self.color.as_ref().filter(|_| self.cut_pixels > 0) {
            let size: [u32; 2] =
                self.height.as_ref().map_or([color.width(), color.height()], |h| [h.width(), h.height()]);
            self.cut = Some(HeightMap::from_fn(size[0], size[1], |column, row| self.cut_sample(size, column, row))?);
        }
        self.compose();
        if self.height_transform() != self.uv_transform || self.height_wrap.is_some_and(|wrap| wrap != self.wrap) {
            self.check_apart().map_err(|error| self.blame(error))?;
        }
        Ok(self)
    }

    /// Brings the composite and the units up to date.
    pub(super) fn compose(&mut self) {
        let (scale, midlevel, wrap) = (self.height_scale, self.midlevel, self.heights_wrap());
        let base = || match (&self.tiled, self.base_map()) {
            (Some(tiled), _) => Base::tiled(tiled.clone()),
            (_, Some(map)) => Base::map(map.clone(), wrap, self.terrain),
            _ => Base::map(HeightMap::from_floats(1, vec![midlevel as f32]), [Wrap::Clamp; 2], false),
        };
        let composite = || Composite::new(base(), [scale, midlevel], self.layers.as_ref(), wrap, self.terrain);
        self.composite = (self.tiled.is_some() || self.layers.is_some()).then(|| Arc::new(composite()));
        let has_holes = || self.base_map().is_some_and(HeightMap::has_holes);
        let scale: f64 = if scale == 0.0 && has_holes() { LEAST_SCALE } else { scale };
        self.units = if self.composite.is_some() { Units::WORLD } else { Units { scale, midlevel } };
    }

    pub(super) fn cut_sample(&self, size: [u32; 2], column: u32, row: u32) -> f32 {
        if let (Some(cutoff), Some(color)) = (self.alpha_cutoff, &self.color) {
            let uv: DVec2 = self.grid_of_size(size).inverse().transform_point2(DVec2::new(column.into(), row.into()));
            if color.is_cut_at(uv, cutoff) {
                return f32::NAN;
            }
        }
        self.height.as_ref().map_or(self.midlevel as f32, |map| map.get(column, row).unwrap_or(f32::NAN))
    }

    /// A copy that requests the failed tiles from its height source again; `None` if no tile has failed.
    pub(in crate::scene) fn retried(&self) -> Option<Self> {
        let mut material: Self = Self { tiled: Some(self.tiled.as_ref()?.retried()?), ..self.clone() };
        material.compose();
        Some(material)
    }

    fn base_map(&self) -> Option<&HeightMap> {
        self.cut.as_ref().or(self.height.as_ref())
    }

    /// The height map with its alpha holes, and without any layers.
    pub(crate) fn base_heights(&self) -> Option<Heights<'_>> {
        self.base_map().map(|map| Heights::new(map, self.heights_wrap()))
    }

    /// The samples that shape the surface; `None` for a plain material.
    #[inline]
    pub(crate) fn field(&self) -> Option<Field<'_>> {
        self.composite.as_ref().map(Field::Composite).or_else(|| self.base_heights().map(Field::Map))
    }

    /// How far a value of its field moves the surface.
    #[inline]
    pub(crate) fn offset(&self, value: impl Into<f64>) -> f64 {
        (value.into() - self.units.midlevel) * self.units.scale
    }

    /// The farthest that any sample moves the surface.
    pub(crate) fn reach(&self) -> f64 {
        // Asking for the extent builds the pyramid as the material is added, and not during a frame.
        let range: Option<[f32; 2]> = self.field().and_then(|field| field.extent().range());
        range.map_or(0.0, |[low, high]| self.offset(low).abs().max(self.offset(high).abs()))
    }

    /// Maps transformed texture coordinates to grid coordinates, in which samples are at integers.
    pub(crate) fn grid_from_uv(&self) -> Option<DAffine2> {
        self.field().map(|field| match field {
            Field::Map(heights) => self.grid_of_size(heights.size.into()),
            Field::Composite(composite) => composite.grid.into(),
        })
    }

    pub(super) fn grid_of_size(&self, size: [u32; 2]) -> DAffine2 {
        Ruler::of_texels(size, self.terrain).into()
    }
}
