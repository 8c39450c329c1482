//! The public description of detail layers.

use std::ops::RangeInclusive;

use glam::{DVec2, Vec3};

use super::blend::Band;
use crate::error::{Error, ErrorKind, Result};
use crate::height::{ColorMap, HeightMap, Part, Parts, Rectangle, SampleGrid, Wrap};
use crate::limits;

/// One repeating detail of [`Layers`]: gravel, rock, mud or plaster.
///
/// The layer moves the surface by `weight × (value − ½) × depth`. The weight is the product of the
/// [weight map](Self::weights), the [slope rule](Self::slopes) and the [altitude rule](Self::altitudes), or 1 if none
/// is set.
#[derive(Clone, Debug)]
pub struct Layer {
    pub(super) heights: HeightMap,
    pub(super) repeat: f64,
    pub(super) depth: f64,
    pub(crate) color: Option<ColorMap>,
    tint: Option<[f32; 3]>,
    pub(super) weights: Option<HeightMap>,
    /// `[from, to, blend]`, where `blend` is the width of the ramp at each end.
    pub(super) slopes: Option<[f64; 3]>,
    pub(super) altitudes: Option<[f64; 3]>,
}

impl Layer {
    /// A layer that repeats every `repeat` world units along both axes, with texel centres at `(i + ½) / N`.
    pub fn new(heights: HeightMap, repeat: f64, depth: f64) -> Self {
        Self { heights, repeat, depth, color: None, tint: None, weights: None, slopes: None, altitudes: None }
    }

    /// Sets a colour map, which repeats with the heights. A layer with neither colour map nor tint shows the material's
    /// colour.
    #[must_use]
    pub fn color_map(self, color: ColorMap) -> Self {
        Self { color: Some(color), ..self }
    }

    /// Linear red, green and blue that multiply the colour map, or replace it if there is none.
    #[must_use]
    pub fn tint(self, rgb: [f32; 3]) -> Self {
        Self { tint: Some(rgb), ..self }
    }

    /// Sets a map of weights from 0 to 1, of any size. It is mapped like the material's height map, so on terrain it
    /// spans the ground.
    #[must_use]
    pub fn weights(self, weights: HeightMap) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Restricts the layer to where the base's slope, relative to its polygon, is between two angles in degrees. Each
    /// end is a ramp `blend` degrees wide, centred on its angle, so the weights of two layers that meet at one angle
    /// add up to 1. An end at 0 or 90 has no ramp.
    #[must_use]
    pub fn slopes(self, from: f64, to: f64, blend: f64) -> Self {
        Self { slopes: Some([from, to, blend]), ..self }
    }

    /// Restricts the layer to where the base is between two heights above its polygon, in world units. The ends are
    /// ramps, as for [`slopes`](Self::slopes), and may be infinite.
    #[must_use]
    pub fn altitudes(self, from: f64, to: f64, blend: f64) -> Self {
        Self { altitudes: Some([from, to, blend]), ..self }
    }

    /// The weight map, with the edits made through the scene.
    pub fn get_weights(&self) -> Option<&HeightMap> {
        self.weights.as_ref()
    }

    /// The height map.
    pub fn heights(&self) -> &HeightMap {
        &self.heights
    }

    /// The length of one repeat, in world units.
    pub fn repeat(&self) -> f64 {
        self.repeat
    }

    /// World units per unit of height map value.
    pub fn depth(&self) -> f64 {
        self.depth
    }

    /// The colour map.
    pub fn colors(&self) -> Option<&ColorMap> {
        self.color.as_ref()
    }

    /// The [tint](Self::tint), if one was set.
    pub fn get_tint(&self) -> Option<[f32; 3]> {
        self.tint
    }

    /// The `[from, to, blend]` given to [`slopes`](Self::slopes).
    pub fn get_slopes(&self) -> Option<[f64; 3]> {
        self.slopes
    }

    /// The `[from, to, blend]` given to [`altitudes`](Self::altitudes).
    pub fn get_altitudes(&self) -> Option<[f64; 3]> {
        self.altitudes
    }

    /// The [slope rule](Self::slopes) and then the [altitude rule](Self::altitudes), for a shader. Each is
    /// `[a, b, c, d]` and gives the weight `min(a × x + b, c × x + d)`, clamped to 0..1, where `x` is the tangent of
    /// the slope, or the altitude.
    ///
    /// ```
    /// # use basrelief::{HeightMap, Layer};
    /// let snow = Layer::new(HeightMap::from_fn(2, 2, |_, _| 0.5)?, 1.0, 0.1).altitudes(10.0, f64::INFINITY, 4.0);
    /// assert_eq!(snow.ramps(), [[0.0, 1.0, 0.0, 1.0], [0.25, -2.0, 0.0, 1.0]]);
    /// # Ok::<(), basrelief::Error>(())
    /// ```
    pub fn ramps(&self) -> [[f32; 4]; 2] {
        let bands = [self.slopes.map(Band::of_slopes), self.altitudes.map(Band::of_altitudes)];
        bands.map(|band| band.map_or([0.0, 1.0, 0.0, 1.0], Band::numbers))
    }

    /// The factor for the layer's colour map; `None` if the layer shows the material's colour.
    pub(crate) fn shown_tint(&self) -> Option<Vec3> {
        self.tint.map(Vec3::from).or(self.color.as_ref().map(|_| Vec3::ONE))
    }

    fn check(&self) -> Result<()> {
        let require = |holds: bool, name: &str, value: String, wanted: &str| -> Result<()> {
            if holds { Ok(()) } else { Err(Error::setting(name, value, wanted)) }
        };
        require(is_length(self.repeat), "repeat", format!("{:?}", self.repeat), &lengths())?;
        let [low, high] = self.heights.range().filter(|_| !self.heights.has_holes()).ok_or_else(|| {
            Error::new(ErrorKind::InvalidMap, "height map", "it has holes", "fill them, or cut them in the base")
        })?;
        let reach: f64 = f64::from(low.abs().max(high.abs()) + 1.0) * self.depth.abs();
        require(reach <= limits::COORDINATE, "depth", format!("{:?}", self.depth), "a finite, smaller depth")?;
        for band in self.tint.into_iter().flatten() {
            let is_usable: bool = f64::from(band).abs() <= limits::MATERIAL_SETTING;
            require(is_usable, "tint", format!("{band:?}"), "a finite number")?;
        }
        if let Some(map) = &self.weights {
            check_weights(map.range().into_iter().flatten().chain(map.has_holes().then_some(f32::NAN)))?;
        }
        let rules =
            [("slopes", self.slopes, [0.0, 90.0]), ("altitudes", self.altitudes, [f64::NEG_INFINITY, f64::INFINITY])];
        for (name, rule, [least, most]) in rules {
            let Some([from, to, blend]) = rule else { continue };
            let wanted: String = format!("a rising range within {least} to {most}");
            require(least <= from && from < to && to <= most, name, format!("{from} to {to}"), &wanted)?;
            require(is_length(blend), name, format!("a blend of {blend:?}"), &lengths())?;
        }
        Ok(())
    }
}

const LENGTHS: RangeInclusive<f64> = 1e-9..=limits::COORDINATE;

fn is_length(value: f64) -> bool {
    LENGTHS.contains(&value)
}

fn lengths() -> String {
    format!("a number from {:e} to {:e}", LENGTHS.start(), LENGTHS.end())
}

fn check_weights(mut weights: impl Iterator<Item = f32>) -> Result<()> {
    let stray: Option<f32> = weights.find(|weight| !(0.0..=1.0).contains(weight));
    stray.map_or(Ok(()), |weight| Err(Error::setting("weights", weight, "numbers from 0 to 1")))
}

/// Repeating details that a [material](crate::Material::layers) adds to its own heights, which are then the *base*.
///
/// ```
/// use basrelief::{HeightMap, Layer, Layers, Material, Polygon, Scene};
///
/// let hill = HeightMap::from_fn(65, 65, |x, _| (x as f32 * 0.1).sin() * 40.0)?;
/// let bumps = HeightMap::from_fn(64, 64, |x, z| (x % 8 * (z % 8)) as f32 / 49.0)?;
/// let gravel = Layer::new(bumps.clone(), 0.5, 0.04).slopes(0.0, 20.0, 5.0);
/// let rock = Layer::new(bumps, 3.0, 0.3).slopes(20.0, 90.0, 5.0);
///
/// let mut scene = Scene::new();
/// let ground = scene.add_material(Material::terrain(hill.clone()).layers(Layers::new([512.0; 2], [gravel, rock])))?;
/// scene.add_polygon(Polygon::terrain(&hill, [8.0; 2]), ground)?;
/// assert!(scene.ground_at(0.0, 100.0).is_some_and(|hit| hit.position().y.abs() <= 0.15));
/// # Ok::<(), basrelief::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Layers {
    pub(super) size: DVec2,
    pub(super) list: Vec<Layer>,
    pub(super) softness: Option<f32>,
}

impl Layers {
    /// `size` is the extent of texture coordinates 0 to 1 in world units: for terrain, the whole ground. It sets the
    /// scale of repeats and slopes. The layers are blended by their weights, which need not add up to 1.
    pub fn new(size: impl Into<DVec2>, layers: impl IntoIterator<Item = Layer>) -> Self {
        Self { size: size.into(), list: layers.into_iter().collect(), softness: None }
    }

    /// Where layers overlap, shifts their weight to the highest, so that sand fills the joints between stones.
    /// `softness` is from 0.01 for sharp borders to 1 for wide ones; 0.1 suits most ground.
    #[must_use]
    pub fn blend_by_height(self, softness: f32) -> Self {
        Self { softness: Some(softness), ..self }
    }

    /// The layers, in the order that they were given.
    pub fn as_slice(&self) -> &[Layer] {
        &self.list
    }

    /// The extent of texture coordinates 0 to 1, in world units.
    pub fn size(&self) -> DVec2 {
        self.size
    }

    /// The softness given to [`blend_by_height`](Self::blend_by_height), if any.
    pub fn get_blend_by_height(&self) -> Option<f32> {
        self.softness
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.list.len() > limits::LAYERS {
            let cause: String = format!("{} are past the limit of {}", self.list.len(), limits::LAYERS);
            return Err(Error::new(ErrorKind::LimitExceeded, "layers", cause, "use fewer, or split the material"));
        }
        if !self.size.to_array().into_iter().all(is_length) {
            return Err(Error::setting("size of the layers", self.size, &format!("for each axis {}", lengths())));
        }
        if let Some(softness) = self.softness.filter(|softness| !(0.01..=1.0).contains(softness)) {
            return Err(Error::setting("softness", softness, "a number from 0.01 to 1"));
        }
        let mut numbered = self.list.iter().enumerate();
        numbered.try_for_each(|(index, layer)| layer.check().map_err(|error| error.within(format!("layer {index}"))))
    }

    /// Replaces or removes each layer's weight map.
    pub(crate) fn with_weights(mut self, maps: Vec<Option<HeightMap>>) -> Self {
        self.list.iter_mut().zip(maps).for_each(|(layer, map)| layer.weights = map);
        self
    }

    /// Overwrites a rectangle of one layer's weight map.
    pub(crate) fn write_weights<'a>(
        &mut self,
        layer: usize,
        rectangle: Rectangle<'a, f32>,
        wrap: [Wrap; 2],
    ) -> Result<Parts<'a, f32>> {
        let (name, count) = (format!("layer {layer}"), self.list.len());
        let Some(layer) = self.list.get_mut(layer) else {
            let cause: String = format!("the material has {count} layers");
            return Err(Error::new(ErrorKind::InvalidSetting, name, cause, "count them from 0"));
        };
        let Some(map) = &mut layer.weights else {
            return Err(Error::new(ErrorKind::InvalidMap, name, "it has no weight map", "give it one to paint on"));
        };
        check_weights(rectangle.2.iter().copied()).map_err(|error| error.within(&name))?;
        Part::all(&name, rectangle, map.size(), wrap).inspect(|parts| map.write_parts(parts))
    }
}
