//! A brush: the shape that stamps press, and its colours.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, I64Vec2, UVec2, Vec2, Vec4};

use super::rect::Rect;
use super::texels::Texels;
use crate::error::{Error, ErrorKind, Result};
use crate::field::interval::range_of;
use crate::height::{Bilinear, CellRect, ColorMap, HeightMap, Heights, Wrap};
use crate::key::fresh_stamp;
use crate::limits;

/// Bounds over no more cells than this along each axis are exact.
const EXACT_CELLS: f64 = 8.0;

/// The shape of a [`Stamp`](super::Stamp): a height map in which 0 leaves the surface unchanged and 1 applies the
/// stamp's full depth.
///
/// Values may be negative, as for the rim of a crater. Holes count as 0, and so does everything outside the map. Create
/// one brush per shape and reuse it: clones share their samples, and compare equal.
#[derive(Clone)]
pub struct Brush(Arc<Maps>);

struct Maps {
    given: (HeightMap, Option<ColorMap>),
    key: u64,
    heights: Texels<f32>,
    /// The same values as `heights`, kept for their min/max pyramid.
    bounded: HeightMap,
    range: [f64; 2],
    steepest: f64,
    /// The mip levels of `heights`, built when the brush is first shaded.
    averages: OnceLock<Vec<Texels<f32>>>,
    white: OnceLock<ColorMap>,
    /// The mip levels of the colours, premultiplied by alpha. The first is at full size.
    colors: OnceLock<Vec<Texels<Vec4>>>,
}

impl Brush {
    /// A brush without colours.
    ///
    /// # Errors
    /// The map is past [`limits::BRUSH_SIDE`].
    pub fn new(heights: HeightMap) -> Result<Self> {
        Self::of(heights, None)
    }

    /// A brush that also paints. The colour map spans the height map whatever its size, and its alpha is the coverage.
    ///
    /// # Errors
    /// A map is past [`limits::BRUSH_SIDE`].
    pub fn colored(heights: HeightMap, colors: ColorMap) -> Result<Self> {
        Self::of(heights, Some(colors))
    }

    fn of(given: HeightMap, colors: Option<ColorMap>) -> Result<Self> {
        let size: UVec2 = UVec2::new(given.width(), given.height());
        let side: u32 = colors.iter().map(|it| it.width().max(it.height())).fold(size.max_element(), u32::max);
        if side > limits::BRUSH_SIDE {
            let cause: String = format!("a side of {side} samples is past the limit of {}", limits::BRUSH_SIDE);
            return Err(Error::new(ErrorKind::LimitExceeded, "brush", cause, "scale it down"));
        }
        let heights: Texels<f32> = Texels::new(size, |at| given.get(at.x, at.y).unwrap_or(0.0));
        let bounded: HeightMap = HeightMap::from_floats(heights.size.x, heights.values.clone());
        let range: [f64; 2] = bounded.range().unwrap_or_default().map(f64::from);
        let most_step = |by: usize| {
            heights.values.iter().zip(&heights.values[by..]).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
        };
        let steepest: f64 = f64::from(most_step(1)).hypot(most_step(heights.size.x as usize).into());
        let (key, averages, painted) = (fresh_stamp(), OnceLock::new(), OnceLock::new());
        Ok(Self(Arc::new(Maps {
            given: (given, colors),
            key,
            heights,
            bounded,
            range,
            steepest,
            averages,
            white: OnceLock::new(),
            colors: painted,
        })))
    }

    /// The height map.
    pub fn heights(&self) -> &HeightMap {
        &self.0.given.0
    }

    /// The colour map.
    pub fn colors(&self) -> Option<&ColorMap> {
        self.0.given.1.as_ref()
    }

    /// Equal only for clones.
    pub(crate) fn key(&self) -> u64 {
        self.0.key
    }

    /// The least and the greatest value. The range includes 0.
    pub(super) fn range(&self) -> [f64; 2] {
        self.0.range
    }

    /// A bound on the change of value over the length of one cell.
    pub(super) fn steepest(&self) -> f64 {
        self.0.steepest
    }

    /// The number of cells along each axis. A brush *point* is measured in these cells, from the border of zeros.
    #[inline]
    pub(crate) fn cells(&self) -> DVec2 {
        self.0.heights.cells()
    }

    #[inline]
    pub(crate) fn values(&self) -> Bilinear<'_> {
        let Texels { size, values } = &self.0.heights;
        Bilinear { samples: values, columns: size.x, rows: size.y }
    }

    #[inline]
    pub(crate) fn at(&self, point: DVec2) -> f64 {
        let is_inside: bool = point.min_element() > 0.0 && point.cmplt(self.cells()).all();
        if is_inside { self.values().at(point) } else { 0.0 }
    }

    /// Bounds on its values in a rectangle of points.
    pub(crate) fn range_in(&self, rect: Rect) -> [f64; 2] {
        let [low, high] = rect.map(|end| end.max(DVec2::ZERO).min(self.cells()));
        let cells: CellRect = CellRect::around(low, high);
        if (high - low).max_element() > EXACT_CELLS {
            return Heights::new(&self.0.bounded, [Wrap::Clamp; 2])
                .rough_range(cells)
                .unwrap_or_default()
                .map(f64::from);
        }
        let (columns, rows) = (cells.first.x..=cells.last.x, cells.first.y..=cells.last.y);
        let corners = rows.flat_map(|row| columns.clone().map(move |column| I64Vec2::new(column, row)));
        range_of(corners.map(|corner| self.at(corner.as_dvec2().max(low).min(high))))
    }

    fn averages(&self) -> &[Texels<f32>] {
        self.0.averages.get_or_init(|| self.0.heights.averages())
    }

    /// The filtered value at a point and its gradient per cell, for a shading sample that covers `area` cells.
    pub(super) fn shading(&self, point: DVec2, area: f64) -> (f64, DVec2) {
        let (heights, place) = (&self.0.heights, point / self.cells());
        let averages: &[Texels<f32>] = if area > 1.0 { self.averages() } else { &[] };
        let read = |level: &Texels<f32>| -> glam::Vec3 {
            let step: DVec2 = level.cells().recip() / 2.0;
            let rise = |axis: DVec2| level.at(place + axis * step) - level.at(place - axis * step);
            (Vec2::new(rise(DVec2::X), rise(DVec2::Y)) * (level.cells() / self.cells()).as_vec2())
                .extend(level.at(place))
        };
        let shading: glam::DVec3 = heights.filtered(averages, area / self.cells().element_product(), read).as_dvec3();
        (shading.z, shading.truncate())
    }

    /// The filtered [paint](Self::paint) at a point, linear and premultiplied by alpha. Linear colour is approximated
    /// as the square of the encoded colour.
    pub(super) fn color(&self, point: DVec2, area: f64) -> Vec4 {
        let levels: &[Texels<Vec4>] = self.color_levels();
        levels[0].filtered(&levels[1..], area / self.cells().element_product(), |level| level.at(point / self.cells()))
    }

    /// The mip levels of the premultiplied colours, starting at full size.
    pub(crate) fn color_levels(&self) -> &[Texels<Vec4>] {
        self.0.colors.get_or_init(|| {
            let whole: Texels<Vec4> = self.painted();
            let mut levels: Vec<Texels<Vec4>> = whole.averages();
            levels.insert(0, whole);
            levels
        })
    }

    /// The mip levels of the heights, starting at full size.
    #[cfg(feature = "gpu")]
    pub(crate) fn height_levels(&self) -> impl Iterator<Item = &Texels<f32>> {
        std::iter::once(&self.0.heights).chain(self.averages())
    }

    /// The colour map. Without one, a white map whose alpha is the absolute value of the heights.
    pub(crate) fn paint(&self) -> &ColorMap {
        self.colors().unwrap_or_else(|| {
            self.0.white.get_or_init(|| {
                let (map, width) = (self.heights(), self.heights().width());
                let cover = |index: u32| map.get(index % width, index / width).map_or(0.0, |value| value.abs() * 255.0);
                let pixels = (0..width * map.height()).flat_map(|index| [255, 255, 255, cover(index).round() as u8]);
                ColorMap::from_rgba8(width, map.height(), pixels.collect::<Vec<u8>>()).expect("it has a map's size")
            })
        })
    }

    fn painted(&self) -> Texels<Vec4> {
        let map: &ColorMap = self.paint();
        Texels::new(UVec2::new(map.width(), map.height()), |at| {
            let color: Vec4 = Vec4::from(map.pixels()[(at.y * map.width() + at.x) as usize].map(f32::from)) / 255.0;
            (color.truncate().powf(2.0) * color.w).extend(color.w)
        })
    }
}

impl PartialEq for Brush {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Brush {}

impl std::hash::Hash for Brush {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl std::fmt::Debug for Brush {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Brush({}x{})", self.heights().width(), self.heights().height())
    }
}
