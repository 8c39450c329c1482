//! Writes to a material's maps, and the resulting updates to its alpha holes. A refused write changes nothing.

use glam::{DAffine2, DVec2, UVec2};
use smallvec::SmallVec;

use super::Material;
use crate::error::{Error, ErrorKind, Result};
use crate::height::{CellRect, ColorMap, HeightMap, Part, Parts, Rectangle, SampleGrid};

/// The samples that a write has changed.
pub(in crate::scene) type Written = SmallVec<[CellRect; 4]>;

/// A material's writable maps.
#[derive(Clone, Default)]
pub(in crate::scene) struct Maps {
    pub heights: Option<HeightMap>,
    /// One entry per layer.
    pub weights: Vec<Option<HeightMap>>,
    pub colors: Option<ColorMap>,
}

impl Material {
    pub(in crate::scene) fn maps(&self) -> Maps {
        let weights: Vec<Option<HeightMap>> =
            self.layer_list().iter().map(|layer| layer.get_weights().cloned()).collect();
        Maps { heights: self.height.clone(), weights, colors: self.color.clone() }
    }

    /// Replaces the maps. The result must be [prepared](Self::prepared) again.
    pub(in crate::scene) fn with_maps(self, Maps { heights, weights, colors }: Maps) -> Self {
        Self { height: heights, color: colors, layers: self.layers.map(|layers| layers.with_weights(weights)), ..self }
    }

    pub(in crate::scene) fn write_heights(&mut self, rectangle: Rectangle<'_, f32>) -> Result<Written> {
        if let Some(value) = rectangle.2.iter().find(|value| value.is_finite() && !self.can_hold(**value)) {
            return Err(Error::setting("height edit", value, "smaller heights"));
        }
        let wrap = self.heights_wrap();
        let map: &mut HeightMap = self.height.as_mut().ok_or_else(|| missing("height"))?;
        let parts: Parts<'_, f32> = Part::all("height edit", rectangle, map.size(), wrap)?;
        map.write_parts(&parts);
        parts.iter().for_each(|part| _ = self.cut_again(part.first, part.last()));
        self.compose();
        Ok(parts.iter().map(Part::rect).collect())
    }

    pub(in crate::scene) fn write_weights(&mut self, layer: usize, rectangle: Rectangle<'_, f32>) -> Result<Written> {
        let none =
            || Error::new(ErrorKind::InvalidSetting, "weight edit", "the material has no layers", "give it some");
        let wrap = self.heights_wrap();
        let parts: Parts<'_, f32> = self.layers.as_mut().ok_or_else(none)?.write_weights(layer, rectangle, wrap)?;
        self.compose();
        Ok(parts.iter().map(Part::rect).collect())
    }

    /// Returns the rectangles of height samples in which holes opened or closed. `None` if the write made the first
    /// hole or closed the last, in which case the material must be [prepared](Self::prepared) again.
    pub(in crate::scene) fn write_colors(&mut self, rectangle: Rectangle<'_, [u8; 4]>) -> Result<Option<Written>> {
        let map: &mut ColorMap = self.color.as_mut().ok_or_else(|| missing("colour"))?;
        let parts: Parts<'_, [u8; 4]> = Part::all("colour edit", rectangle, map.size().into(), self.wrap)?;
        let count_cut = |map: &ColorMap| -> usize {
            let in_parts = |cutoff: f32| parts.iter().map(|it| map.count_cut(it.first, it.last() + 1, cutoff)).sum();
            self.alpha_cutoff.map_or(0, in_parts)
        };
        let before: usize = count_cut(map);
        map.write_parts(&parts);
        let (after, pixels): (usize, DVec2) = (count_cut(map), map.size().as_dvec2());
        self.cut_pixels = self.cut_pixels - before + after;
        let size: [u32; 2] = match &self.cut {
            cut if cut.is_some() != (self.cut_pixels > 0) => return Ok(None),
            Some(cut) if before + after > 0 => cut.size(),
            _ => return Ok(Some(Written::new())),
        };
        let grid: DAffine2 = self.grid_of_size(size);
        let sample = |pixel: UVec2, round: fn(DVec2) -> DVec2| -> UVec2 {
            round(grid.transform_point2(pixel.as_dvec2() / pixels)).as_uvec2().min(UVec2::from(size) - 1)
        };
        let cut_under =
            |it: &Part<'_, _>| self.cut_again(sample(it.first, DVec2::floor), sample(it.last() + 1, DVec2::ceil));
        let written: Written = parts.iter().filter_map(cut_under).collect();
        self.compose();
        Ok(Some(written))
    }

    /// Recomputes `cut` from `first` to `last`. Returns that rectangle if any sample has changed.
    fn cut_again(&mut self, first: UVec2, last: UVec2) -> Option<CellRect> {
        let cut: &HeightMap = self.cut.as_ref()?;
        let places = (first.y..=last.y).flat_map(|row| (first.x..=last.x).map(move |column| (column, row)));
        let values: Vec<f32> = places.map(|(column, row)| self.cut_sample(cut.size(), column, row)).collect();
        if cut.read(first, last + 1).iter().zip(&values).all(|(old, new)| old.to_bits() == new.to_bits()) {
            return None;
        }
        let part: Part<'_, f32> = Part { first, size: last + 1 - first, values: values.into() };
        self.cut.as_mut()?.write_parts(std::slice::from_ref(&part));
        Some(part.rect())
    }
}

fn missing(kind: &str) -> Error {
    Error::new(ErrorKind::InvalidMap, format!("{kind} edit"), format!("the material has no {kind} map"), "give it one")
}
