//! Validation of a material.

use glam::DVec2;

use super::Material;
use crate::error::{Error, ErrorKind, Result};
use crate::height::SampleGrid;
use crate::limits;

/// A narrower fade would have slopes that `f32` cannot hold.
const NARROWEST_FADE: f64 = 1e-9;

/// Refuses a fade width that is out of range.
pub(in crate::scene) fn check_fade(name: &str, width: f64) -> Result<()> {
    if width == 0.0 || (NARROWEST_FADE..=limits::COORDINATE).contains(&width) {
        return Ok(());
    }
    let wanted: String = format!("0, or a width from {NARROWEST_FADE:e} to {:e}", limits::COORDINATE);
    Err(Error::setting(name, format!("{width:?}"), &wanted))
}

impl Material {
    pub(super) fn blame(&self, error: Error) -> Error {
        if self.name.is_empty() { error } else { error.within(format!("material {:?}", self.name)) }
    }

    /// For a height map with coordinates of its own: refuses it if the colour map's alpha cuts holes in it.
    pub(in crate::scene) fn check_apart(&self) -> Result<()> {
        if self.cut.is_none() || !self.has_relief() {
            return Ok(());
        }
        let cause: &str = "the colour map cuts holes in the height map, which uses different coordinates";
        Err(Error::new(ErrorKind::InvalidSetting, "alpha cutoff", cause, "give both maps the same coordinates"))
    }

    pub(super) fn check(&self) -> Result<()> {
        let require = |holds: bool, name: &str, value: String, wanted: &str| -> Result<()> {
            if holds { Ok(()) } else { Err(Error::setting(name, value, wanted)) }
        };
        let cutoff: f32 = self.alpha_cutoff.unwrap_or(0.0);
        let tints = self.tint.map(|band| ("tint", f64::from(band)));
        for (name, value) in [("height scale", self.height_scale), ("midlevel", self.midlevel)].into_iter().chain(tints)
        {
            let wanted: String = format!("a finite number, at most {:e} in size", limits::MATERIAL_SETTING);
            require(value.abs() <= limits::MATERIAL_SETTING, name, format!("{value:?}"), &wanted)?;
        }
        check_fade("edge fade", self.edge_fade)?;
        require((0.0..=1.0).contains(&cutoff), "alpha cutoff", cutoff.to_string(), "a number from 0 to 1")?;
        for transform in [self.uv_transform, self.height_transform()] {
            require(transform.is_finite(), "UV transform", transform.to_string(), "finite numbers")?;
        }
        let share: f64 = self.relative_depth.unwrap_or(1.0);
        require(share > 0.0 && share.is_finite(), "relative depth", share.to_string(), "a positive share")?;
        self.layers.iter().try_for_each(|layers| layers.check())?;
        let whole = self.height.as_ref().map(SampleGrid::whole).or(self.tiled.as_ref().map(SampleGrid::whole));
        for value in whole.and_then(|whole| whole.extent.range()).into_iter().flatten() {
            let wanted: String = format!("samples that are at most {:e} in size", limits::HEIGHT_SAMPLE);
            require(value.abs() <= limits::HEIGHT_SAMPLE, "height map", format!("{value:?}"), &wanted)?;
            let wanted: &str = "a smaller scale, or smaller heights";
            require(self.can_hold(value), "height scale", format!("{:?}", self.height_scale), wanted)?;
        }
        if self.tiled.is_some() && self.alpha_cutoff.is_some() {
            let cause: &str = "holes cannot be cut in a height source";
            return Err(Error::new(ErrorKind::Unsupported, "alpha cutoff", cause, "leave it out, or use a height map"));
        }
        match &self.height {
            Some(map) if self.terrain && map.width().min(map.height()) < 2 => {
                let cause: String = format!("{}x{} samples cover no area", map.width(), map.height());
                Err(Error::new(ErrorKind::InvalidMap, "terrain", cause, "give at least 2x2"))
            }
            _ => Ok(()),
        }
    }

    /// Whether a sample is within the limits, and keeps the relief within them.
    pub(super) fn can_hold(&self, value: f32) -> bool {
        value.abs() <= limits::HEIGHT_SAMPLE
            && ((f64::from(value) - self.midlevel) * self.height_scale).abs() <= limits::COORDINATE
    }

    /// Refuses a corner's colour and height coordinates if the transforms take them past the limits.
    pub(in crate::scene) fn check_uvs(&self, uvs: [DVec2; 2], polygon: impl std::fmt::Display) -> Result<()> {
        let repeats: f64 = self.grid_from_uv().map_or(limits::TEXTURE_COORDINATE, |grid| match self.composite {
            Some(_) => {
                limits::TEXTURE_REPEATS.min(f64::from(limits::VIRTUAL_SIDE) / grid.matrix2.diagonal().max_element())
            }
            None => limits::TEXTURE_REPEATS,
        });
        let [uv, height_uv] = self.transformed(uvs);
        for (uv, limit) in [(height_uv, repeats), (uv, limits::TEXTURE_COORDINATE)] {
            if !uv.abs().cmple(DVec2::splat(limit)).all() {
                let cause: String = format!("texture coordinates {:?} are past {limit:?} repeats", uv.to_array());
                return Err(Error::new(ErrorKind::LimitExceeded, polygon, cause, "repeat the texture less often"));
            }
        }
        Ok(())
    }
}
