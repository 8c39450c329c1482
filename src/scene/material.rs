//! A material: the maps of a surface and how they lie on it.

use glam::{DAffine2, DVec2, UVec2};

use crate::error::{Error, ErrorKind, Result};
use crate::height::{ColorMap, HeightMap, Heights, Wrap};
use crate::limits;

/// A narrower fade would have slopes that `f32` cannot hold.
const NARROWEST_FADE: f64 = 1e-9;

/// Refuses a width that relief cannot run out over.
pub(super) fn check_fade(name: &str, width: f64) -> Result<()> {
    if width == 0.0 || (NARROWEST_FADE..=limits::COORDINATE).contains(&width) {
        return Ok(());
    }
    let wanted: String = format!("0, or a width from {NARROWEST_FADE:e} to {:e}", limits::COORDINATE);
    Err(Error::setting(name, format!("{width:?}"), &wanted))
}

/// The relief and colour of a surface.
///
/// The surface moves along its normal by `(value − midlevel) × height_scale`, in world units.
///
/// ```
/// use basrelief::{HeightMap, Material, Wrap};
///
/// let ripples = HeightMap::from_fn(64, 64, |x, _| (x as f32 * 0.39).sin() * 0.5 + 0.5)?;
/// let material = Material::new(ripples).height_scale(0.06).wrap(Wrap::Mirror);
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Material {
    pub(crate) name: String,
    pub(crate) height: Option<HeightMap>,
    pub(crate) height_scale: f64,
    pub(crate) midlevel: f64,
    pub(crate) wrap: [Wrap; 2],
    pub(crate) uv_transform: DAffine2,
    height_wrap: Option<[Wrap; 2]>,
    height_transform: Option<DAffine2>,
    pub(crate) relative_depth: Option<f64>,
    pub(crate) color: Option<ColorMap>,
    pub(crate) tint: [f32; 4],
    pub(crate) lightmap: Option<ColorMap>,
    pub(crate) alpha_cutoff: Option<f32>,
    pub(crate) edge_fade: f64,
    pub(crate) see_through: bool,
    pub(crate) double_sided: bool,
    /// The first and last samples stand at texture coordinates 0 and 1, not half a texel inside.
    pub(crate) terrain: bool,
    /// The height map with the holes that the colour map's alpha cuts.
    cut: Option<HeightMap>,
}

impl Material {
    /// A repeating relief with texel centres at `(i + ½) / N`, midlevel 0.5 and height scale 0.05.
    pub fn new(height: HeightMap) -> Self {
        Self::plain().height_map(height)
    }

    /// A material without relief.
    pub fn plain() -> Self {
        Self {
            name: String::new(),
            height: None,
            height_scale: 0.05,
            midlevel: 0.5,
            wrap: [Wrap::Repeat; 2],
            uv_transform: DAffine2::IDENTITY,
            height_wrap: None,
            height_transform: None,
            relative_depth: None,
            color: None,
            tint: [1.0; 4],
            lightmap: None,
            alpha_cutoff: None,
            edge_fade: 0.0,
            see_through: false,
            double_sided: false,
            terrain: false,
            cut: None,
        }
    }

    /// Ground for [`Polygon::terrain`](super::Polygon::terrain): N samples span texture coordinates 0 to 1, so that
    /// tiles which share a row of samples meet. Clamped, with midlevel 0 and height scale 1.
    pub fn terrain(height: HeightMap) -> Self {
        Self { terrain: true, ..Self::new(height).wrap(Wrap::Clamp).midlevel(0.0).height_scale(1.0) }
    }

    /// Sets or replaces the height map.
    #[must_use]
    pub fn height_map(mut self, height: HeightMap) -> Self {
        self.height = Some(height);
        self
    }

    /// World units for one unit of map value. A negative scale inverts the relief.
    #[must_use]
    pub fn height_scale(mut self, scale: f64) -> Self {
        self.height_scale = scale;
        self
    }

    /// Gives the height scale of each polygon as a `share` of the width of one repeat on it, so that a densely mapped
    /// trim gets shallow relief. A stretched mapping counts by its denser direction. `at_most` becomes the
    /// [height scale](Self::height_scale), which no polygon passes.
    #[must_use]
    pub fn relative_depth(mut self, share: f64, at_most: f64) -> Self {
        self.relative_depth = Some(share);
        self.height_scale(at_most)
    }

    /// The map value that stays on the polygon.
    #[must_use]
    pub fn midlevel(mut self, midlevel: f64) -> Self {
        self.midlevel = midlevel;
        self
    }

    /// What the maps show outside texture coordinates 0 to 1.
    #[must_use]
    pub fn wrap(self, wrap: Wrap) -> Self {
        self.wrap_each(wrap, wrap)
    }

    /// [`wrap`](Self::wrap), for each axis.
    #[must_use]
    pub fn wrap_each(mut self, u: Wrap, v: Wrap) -> Self {
        self.wrap = [u, v];
        self
    }

    /// Maps a polygon's `(u, v)` to `u × u_axis + v × v_axis + offset`, for the height and colour maps alike.
    #[must_use]
    pub fn uv_transform(
        mut self,
        u_axis: impl Into<DVec2>,
        v_axis: impl Into<DVec2>,
        offset: impl Into<DVec2>,
    ) -> Self {
        self.uv_transform = DAffine2::from_cols(u_axis.into(), v_axis.into(), offset.into());
        self
    }

    /// A [`uv_transform`](Self::uv_transform) for the height map alone, in place of that.
    #[must_use]
    pub fn height_uv_transform(
        mut self,
        u_axis: impl Into<DVec2>,
        v_axis: impl Into<DVec2>,
        offset: impl Into<DVec2>,
    ) -> Self {
        self.height_transform = Some(DAffine2::from_cols(u_axis.into(), v_axis.into(), offset.into()));
        self
    }

    /// A [wrap mode](Self::wrap_each) for the height map alone, in place of that.
    #[must_use]
    pub fn height_wrap(mut self, u: Wrap, v: Wrap) -> Self {
        self.height_wrap = Some([u, v]);
        self
    }

    /// The colour map. It may have another size than the height map.
    #[must_use]
    pub fn color_map(mut self, color: ColorMap) -> Self {
        self.color = Some(color);
        self
    }

    /// Linear red, green, blue and alpha that multiply the colour map, or stand for it if there is none.
    #[must_use]
    pub fn tint(mut self, rgba: [f32; 4]) -> Self {
        self.tint = rgba;
        self
    }

    /// Baked light, read at each polygon's [`lightmap_uvs`](super::Polygon::lightmap_uvs).
    #[must_use]
    pub fn lightmap(mut self, lightmap: ColorMap) -> Self {
        self.lightmap = Some(lightmap);
        self
    }

    /// Makes a hole of every height sample where the colour map's alpha is below `cutoff` (0 to 1). Both maps must
    /// then lie on the same coordinates.
    #[must_use]
    pub fn alpha_cutoff(mut self, cutoff: f32) -> Self {
        self.alpha_cutoff = Some(cutoff);
        self
    }

    /// Fades the relief out over `width` world units towards each edge that it shares with a plain face.
    #[must_use]
    pub fn edge_fade(mut self, width: f64) -> Self {
        self.edge_fade = width;
        self
    }

    /// Marks glass, foliage and the like, so that [occlusion](crate::View::occlusion) hides nothing behind it. A material
    /// with alpha holes, or with an alpha below 1 in its tint, needs no mark.
    #[must_use]
    pub fn see_through(mut self, on: bool) -> Self {
        self.see_through = on;
        self
    }

    /// Frames keep its back faces, both renderers draw them, and no ray passes them.
    #[must_use]
    pub fn double_sided(mut self, on: bool) -> Self {
        self.double_sided = on;
        self
    }

    /// The name in messages and in baked files.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// The name; empty if none was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The height map, with the edits made through the scene.
    pub fn heights(&self) -> Option<&HeightMap> {
        self.height.as_ref()
    }

    /// The [height scale](Self::height_scale).
    pub fn scale(&self) -> f64 {
        self.height_scale
    }

    /// What the height map shows outside 0 to 1, along u and along v.
    pub(crate) fn heights_wrap(&self) -> [Wrap; 2] {
        self.height.as_ref().and(self.height_wrap).unwrap_or(self.wrap)
    }

    /// The colour map.
    pub fn colors(&self) -> Option<&ColorMap> {
        self.color.as_ref()
    }

    /// Checks the settings and cuts the alpha holes.
    pub(super) fn prepared(mut self) -> Result<Self> {
        self.cut = None;
        self.check().map_err(|error| self.blame(error))?;
        if let (Some(cutoff), Some(color)) = (self.alpha_cutoff, &self.color)
            && color.pixels().iter().any(|pixel| f32::from(pixel[3]) < cutoff * 255.0)
        {
            let size: [u32; 2] =
                self.height.as_ref().map_or([color.width(), color.height()], |h| [h.width(), h.height()]);
            self.cut = Some(HeightMap::from_fn(size[0], size[1], |column, row| self.cut_sample(size, column, row))?);
        }
        if self.height_transform() != self.uv_transform || self.height_wrap.is_some_and(|wrap| wrap != self.wrap) {
            self.check_apart().map_err(|error| self.blame(error))?;
        }
        Ok(self)
    }

    fn blame(&self, error: Error) -> Error {
        if self.name.is_empty() { error } else { error.within(format!("material {:?}", self.name)) }
    }

    /// Refuses a height map that lies apart from the colour map, if that cuts holes in it.
    pub(super) fn check_apart(&self) -> Result<()> {
        if self.cut.is_none() || self.height.is_none() {
            return Ok(());
        }
        let cause: &str = "the colour map cuts holes in the height map, which lies on other coordinates";
        Err(Error::new(ErrorKind::InvalidSetting, "alpha cutoff", cause, "give both maps the same coordinates"))
    }

    fn check(&self) -> Result<()> {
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
        for value in
            self.height_source().and_then(|heights| heights.source.whole().extent.range()).into_iter().flatten()
        {
            let wanted: String = format!("samples that are at most {:e} in size", limits::HEIGHT_SAMPLE);
            require(value.abs() <= limits::HEIGHT_SAMPLE, "height map", format!("{value:?}"), &wanted)?;
            let wanted: &str = "a smaller scale, or smaller heights";
            require(self.can_hold(value), "height scale", format!("{:?}", self.height_scale), wanted)?;
        }
        match &self.height {
            Some(map) if self.terrain && map.width().min(map.height()) < 2 => {
                let cause: String = format!("{}x{} samples span no ground", map.width(), map.height());
                Err(Error::new(ErrorKind::InvalidMap, "terrain", cause, "give at least 2x2"))
            }
            _ => Ok(()),
        }
    }

    /// Whether a sample is within the limits, and keeps the relief within them.
    fn can_hold(&self, value: f32) -> bool {
        value.abs() <= limits::HEIGHT_SAMPLE && self.offset(value).abs() <= limits::COORDINATE
    }

    /// Refuses the coordinates of a corner's colour and heights if the transforms take them past the limits.
    pub(super) fn check_uvs(&self, uvs: [DVec2; 2], polygon: impl std::fmt::Display) -> Result<()> {
        let repeats: f64 = self.height_source().map_or(limits::TEXTURE_COORDINATE, |_| limits::TEXTURE_REPEATS);
        let [uv, height_uv] = self.transformed(uvs);
        for (uv, limit) in [(height_uv, repeats), (uv, limits::TEXTURE_COORDINATE)] {
            if !uv.abs().cmple(DVec2::splat(limit)).all() {
                let cause: String = format!("texture coordinates {:?} are past {limit:?} repeats", uv.to_array());
                return Err(Error::new(ErrorKind::LimitExceeded, polygon, cause, "repeat the texture less often"));
            }
        }
        Ok(())
    }

    fn height_transform(&self) -> DAffine2 {
        self.height_transform.unwrap_or(self.uv_transform)
    }

    /// Applies the transforms to the coordinates of a corner's colour and heights. Without a height map both are the
    /// colour's, which holes are cut by.
    pub(super) fn transformed(&self, [uv, height_uv]: [DVec2; 2]) -> [DVec2; 2] {
        let uv: DVec2 = self.uv_transform.transform_point2(uv);
        [uv, self.height.as_ref().map_or(uv, |_| self.height_transform().transform_point2(height_uv))]
    }

    fn cut_sample(&self, size: [u32; 2], column: u32, row: u32) -> f32 {
        if let (Some(cutoff), Some(color)) = (self.alpha_cutoff, &self.color) {
            let uv: DVec2 = self.grid_of_size(size).inverse().transform_point2(DVec2::new(column.into(), row.into()));
            if color.is_cut_at(uv, cutoff) {
                return f32::NAN;
            }
        }
        self.height.as_ref().map_or(self.midlevel as f32, |map| map.get(column, row).unwrap_or(f32::NAN))
    }

    pub(super) fn write_heights(&mut self, corner: [u32; 2], width: u32, values: &[f32]) -> Result<()> {
        if let Some(value) = values.iter().find(|value| value.is_finite() && !self.can_hold(**value)) {
            return Err(Error::setting("height edit", value, "smaller heights"));
        }
        let Some(map) = &mut self.height else {
            return Err(Error::new(
                ErrorKind::InvalidMap,
                "height edit",
                "the material is plain",
                "give it a height map",
            ));
        };
        map.write(corner, width, values)?;
        let size: [u32; 2] = [map.width(), map.height()];
        if let Some(mut cut) = self.cut.take() {
            let sample = |index: u32| self.cut_sample(size, corner[0] + index % width, corner[1] + index / width);
            cut.write(corner, width, &(0..values.len() as u32).map(sample).collect::<Vec<f32>>())?;
            self.cut = Some(cut);
        }
        Ok(())
    }

    /// The samples that shape the surface, alpha holes included; `None` for a plain material.
    pub(crate) fn height_source(&self) -> Option<Heights<'_>> {
        self.cut.as_ref().or(self.height.as_ref()).map(|map| Heights::new(map, self.heights_wrap()))
    }

    /// Whether nothing can be seen through it, but for the holes of its height map.
    pub(crate) fn is_opaque(&self) -> bool {
        !self.see_through && self.tint[3] >= 1.0 && self.cut.is_none()
    }

    /// How far a map value moves the surface.
    #[inline]
    pub(crate) fn offset(&self, value: f32) -> f64 {
        (f64::from(value) - self.midlevel) * self.height_scale
    }

    /// The farthest that any sample moves the surface.
    pub(crate) fn reach(&self) -> f64 {
        // Asking for the whole builds the pyramid as the material is added, and not during a frame.
        let range: Option<[f32; 2]> = self.height_source().and_then(|relief| relief.source.whole().extent.range());
        range.map_or(0.0, |[low, high]| self.offset(low).abs().max(self.offset(high).abs()))
    }

    /// From transformed texture coordinates to grid coordinates, in which samples stand at whole numbers.
    pub(crate) fn grid_from_uv(&self) -> Option<DAffine2> {
        self.height_source().map(|relief| self.grid_of_size(relief.size.into()))
    }

    fn grid_of_size(&self, size: [u32; 2]) -> DAffine2 {
        if self.terrain { DAffine2::from_scale(UVec2::from(size).as_dvec2() - 1.0) } else { texel_grid(size) }
    }
}

/// From texture coordinates to those in which the texels of a picture of this size stand at whole numbers.
pub(crate) fn texel_grid(size: [u32; 2]) -> DAffine2 {
    DAffine2::from_translation(DVec2::splat(-0.5)) * DAffine2::from_scale(UVec2::from(size).as_dvec2())
}
