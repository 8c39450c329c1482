//! A base and its layers, on one grid.

use glam::DVec2;

use super::blend::{Band, Mix};
use super::layer::{Layer, Layers};
use super::placed::{Mapped, Placed, Ruler};
use super::tiled::TiledHeights;
use crate::height::{HeightMap, Heights, Lanes, SampleGrid, Summary, Wrap};
use crate::key::mix;

pub(crate) const LAYER_WRAP: [Wrap; 2] = [Wrap::Repeat; 2];

/// The heights that the layers are added to.
#[derive(Clone)]
pub(crate) enum Base {
    Map(Mapped),
    /// The ruler maps grid coordinates to the source's level 0.
    Tiled(TiledHeights, Ruler),
}

impl Base {
    /// `to_ends` is as for [`Ruler::of_texels`]. The ruler maps from texture coordinates until [`Composite::new`]
    /// converts it.
    pub fn map(map: HeightMap, wrap: [Wrap; 2], to_ends: bool) -> Self {
        Self::Map(Mapped { ruler: Ruler::of_texels(map.size(), to_ends), map, wrap })
    }

    pub fn tiled(heights: TiledHeights) -> Self {
        let ruler: Ruler = Ruler::of_texels(heights.size(), true);
        Self::Tiled(heights, ruler)
    }

    /// Reading the samples of a tiled base waits for its tiles.
    #[inline]
    pub fn placed(&self) -> Placed<'_> {
        match self {
            Self::Map(mapped) => mapped.placed(),
            Self::Tiled(tiled, ruler) => Placed { heights: Heights::new(tiled, [Wrap::Clamp; 2]), ruler: *ruler },
        }
    }

    fn ruler_mut(&mut self) -> &mut Ruler {
        let (Self::Map(Mapped { ruler, .. }) | Self::Tiled(_, ruler)) = self;
        ruler
    }
}

/// A layer on the grid.
pub(crate) struct Term {
    pub heights: Mapped,
    pub depth: f32,
    pub weights: Option<Mapped>,
    pub slopes: Option<Band>,
    pub altitudes: Option<Band>,
}

impl Term {
    fn new(layer: &Layer, size: DVec2, weights: impl Fn(&HeightMap) -> Mapped) -> Self {
        let ruler: Ruler =
            Ruler::new(size / layer.repeat, DVec2::ZERO).then(Ruler::of_texels(layer.heights.size(), false));
        Self {
            heights: Mapped { map: layer.heights.clone(), wrap: LAYER_WRAP, ruler },
            depth: layer.depth as f32,
            weights: layer.weights.as_ref().map(weights),
            slopes: layer.slopes.map(Band::of_slopes),
            altitudes: layer.altitudes.map(Band::of_altitudes),
        }
    }

    /// The layer's weight, given its weight map's value and the base's altitude and steepness (tangent of the slope).
    #[inline(always)]
    pub fn weight<T: Lanes>(&self, mut painted: T, altitude: T, steepness: T) -> T {
        if let Some(band) = self.altitudes {
            painted = painted * band.weight(altitude);
        }
        if let Some(band) = self.slopes {
            painted = painted * band.weight(steepness);
        }
        painted
    }

    #[inline(always)]
    pub fn mix<T: Lanes>(&self, weight: T, value: T) -> Mix<T> {
        Mix { weight, height: (value - value.splat(0.5)) * self.depth, depth: self.depth }
    }

    fn key(&self) -> u64 {
        let maps = [Some(&self.heights), self.weights.as_ref()].into_iter().flatten();
        let bands = [self.slopes, self.altitudes].into_iter().flat_map(|band| band.map_or([0.0; 4], Band::numbers));
        let numbers = bands.chain([self.depth]).map(|number| u64::from(number.to_bits()));
        maps.map(|map| layout_key(map.placed())).chain(numbers).fold(self.heights.map.whole().key, mix)
    }
}

/// A hash of a map's size, wrap modes and position on the grid.
fn layout_key(Placed { heights, ruler }: Placed<'_>) -> u64 {
    let layout = [heights.size.x, heights.size.y, heights.wrap[0] as u32, heights.wrap[1] as u32].map(u64::from);
    [ruler.step, ruler.offset].into_iter().flat_map(|it| it.to_array().map(f64::to_bits)).chain(layout).fold(0, mix)
}

/// The sum of a base and its layers, computed on demand. Values are offsets in world units.
///
/// The grid is unbounded and does not repeat. Along each axis it matches the finest map, which is usually a layer's.
pub(crate) struct Composite {
    pub base: Base,
    /// A value of the base moves the surface by `(value − midlevel) × scale`.
    pub scale: f64,
    pub midlevel: f64,
    pub terms: Vec<Term>,
    /// `Some` if the layers are blended by height.
    pub softness: Option<f32>,
    /// From texture coordinates to the grid.
    pub grid: Ruler,
    /// The size of a cell in world units, according to [`Layers::size`].
    pub cell: DVec2,
    /// A hash of everything except the samples of the base and of the weight maps.
    pub(super) key: u64,
    pub(super) whole: Summary,
    /// Bounds on what the layers add anywhere.
    pub(super) detail: [f64; 2],
    /// A bound on the `f32` rounding error in what the layers add.
    pub(super) rounding: f64,
}

impl Composite {
    /// `wrap` and `to_ends` place the weight maps.
    pub fn new(
        mut base: Base,
        [scale, midlevel]: [f64; 2],
        layers: Option<&Layers>,
        wrap: [Wrap; 2],
        to_ends: bool,
    ) -> Self {
        let weights = |map: &HeightMap| Mapped { map: map.clone(), wrap, ruler: Ruler::of_texels(map.size(), to_ends) };
        let (size, list) = layers.map_or((DVec2::ONE, [].as_slice()), |layers| (layers.size, layers.as_slice()));
        let mut terms: Vec<Term> = list.iter().map(|layer| Term::new(layer, size, weights)).collect();

        let (heights, weights): (Vec<&mut Ruler>, Vec<Option<&mut Ruler>>) = terms
            .iter_mut()
            .map(|term| (&mut term.heights.ruler, term.weights.as_mut().map(|it| &mut it.ruler)))
            .unzip();
        let rulers: Vec<&mut Ruler> =
            heights.into_iter().chain([base.ruler_mut()]).chain(weights.into_iter().flatten()).collect();
        let grid: Ruler = rulers.iter().fold(*rulers[0], |finest, ruler| {
            let is_finer = ruler.step.cmpgt(finest.step);
            Ruler::new(
                DVec2::select(is_finer, ruler.step, finest.step),
                DVec2::select(is_finer, ruler.offset, finest.offset),
            )
        });
        rulers.into_iter().for_each(|ruler| *ruler = grid.to(*ruler));

        let (softness, cell) = (layers.and_then(|layers| layers.softness), size / grid.step);
        let settings = [scale, midlevel, cell.x, cell.y, softness.unwrap_or(0.0).into()].map(f64::to_bits);
        let key: u64 = terms.iter().map(Term::key).chain(settings).fold(layout_key(base.placed()), mix);
        let (whole, detail) = (Summary::EMPTY, [0.0; 2]);
        Self { base, scale, midlevel, terms, softness, grid, cell, key, whole, detail, rounding: 0.0 }.measured()
    }

    /// How far a value of the base moves the surface.
    #[inline(always)]
    pub fn offset(&self, value: f64) -> f64 {
        (value - self.midlevel) * self.scale
    }

    pub fn has_slope_rule(&self) -> bool {
        self.terms.iter().any(|term| term.slopes.is_some())
    }

    pub fn is_tiled(&self) -> bool {
        matches!(self.base, Base::Tiled(..))
    }

    /// Turns the layers' weights into their shares of the sum.
    #[inline(always)]
    pub fn share<T: Lanes>(&self, layers: &mut [Mix<T>]) {
        if let Some(softness) = self.softness {
            Mix::favour_highest(layers, softness);
        }
    }
}

impl std::fmt::Debug for Composite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Composite({} layers)", self.terms.len())
    }
}
