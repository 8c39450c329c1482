//! Converts any affine grid to one that is rectangular and not mirrored, with north near its top.

use glam::{DAffine2, DMat2, DVec2, UVec2};

use super::area::Area;
use crate::error::Result;
use crate::height::{ColorMap, HeightMap, Heights, Wrap, check_size};

/// Rows and columns count as perpendicular if the cosine between them is at most this, which is about 0.1°.
const SQUARE_ENOUGH: f64 = 0.002;
/// Resampling may widen a grid by at most this many times the sum of its width and height.
const WIDEST_DRIFT: f64 = 8.0;

pub(super) struct Placement {
    size: UVec2,
    /// From the new grid to the file's. It keeps samples on samples unless the grid is skewed.
    to_file: DAffine2,
    pub cell_size: DVec2,
    pub is_skewed: bool,
    /// The angle from the top to north, in degrees clockwise.
    pub north: f64,
}

impl Placement {
    /// `steps` holds the ground vectors between columns and between rows, as east and north. `None` if they are nearly
    /// degenerate.
    pub fn new(size: UVec2, steps: DMat2) -> Option<Self> {
        let facing = |turn: &DMat2| {
            let turned: DMat2 = steps * *turn;
            turned.x_axis.normalize().x - turned.y_axis.normalize().y
        };
        let turns = [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y]
            .into_iter()
            .flat_map(|right| [right.perp(), -right.perp()].map(|down| DMat2::from_cols(right, down)));
        let unmirrored = turns.filter(|turn| (steps * *turn).determinant() < 0.0);
        let turn: DMat2 = unmirrored.max_by(|a, b| facing(a).total_cmp(&facing(b)))?;
        let (DMat2 { x_axis: right, y_axis: down }, last) = (steps * turn, size.as_dvec2() - 1.0);
        let turned_last: DVec2 = (turn.transpose() * last).abs();
        let turned: DAffine2 = DAffine2::from_mat2_translation(turn, (-(turn * turned_last)).max(DVec2::ZERO));

        // Each row begins this many columns to the right of the one above it.
        let skew: f64 = down.dot(right) / right.length_squared();
        let drift: f64 = skew * turned_last.y;
        let is_skewed: bool = down.normalize().dot(right.normalize()).abs() > SQUARE_ENOUGH && drift.abs() > 0.5;
        let (skew, drift) = if is_skewed { (skew, drift) } else { (0.0, 0.0) };
        let upright: DAffine2 = DAffine2::from_cols(DVec2::X, DVec2::new(-skew, 1.0), DVec2::X * drift.min(0.0).ceil());
        let cell_size: DVec2 = DVec2::new(right.length(), (down - right * skew).length());
        let is_sane: bool = drift.abs() <= WIDEST_DRIFT * size.as_dvec2().element_sum();
        (is_sane && cell_size.to_array().into_iter().all(|side| (side as f32).is_normal())).then(|| Self {
            size: (turned_last + DVec2::X * drift.abs().floor() + 1.0).as_uvec2(),
            to_file: turned * upright,
            cell_size,
            is_skewed,
            north: right.to_angle().to_degrees(),
        })
    }

    /// `transform` is the file's, which counts from the corner of its first pixel.
    pub fn area(&self, transform: DAffine2) -> Area {
        Area {
            to_coordinates: transform * DAffine2::from_translation(DVec2::splat(0.5)) * self.to_file,
            size: self.size,
        }
    }

    pub fn moves_samples(&self) -> bool {
        self.to_file != DAffine2::IDENTITY
    }

    /// A sample's position in the file's grid, which has this size. `None` if it is outside.
    fn in_file(&self, column: u32, row: u32, [width, height]: [u32; 2]) -> Option<DVec2> {
        let point: DVec2 = self.to_file.transform_point2(DVec2::new(column.into(), row.into()));
        let inside: DVec2 = point.clamp(DVec2::ZERO, UVec2::new(width, height).as_dvec2() - 1.0);
        inside.abs_diff_eq(point, 1e-6).then_some(inside)
    }

    pub fn heights(&self, mut map: HeightMap) -> Result<HeightMap> {
        if self.moves_samples() {
            let (file, size) = (Heights::new(&map, [Wrap::Clamp; 2]), [map.width(), map.height()]);
            let at =
                |column: u32, row: u32| self.in_file(column, row, size).map_or(f32::NAN, |it| file.between(it) as f32);
            map = HeightMap::from_fn(self.size.x, self.size.y, at)?;
        }
        Ok(map.with_cell_size(self.cell_size.into()))
    }

    pub fn colors(&self, map: ColorMap) -> Result<ColorMap> {
        if !self.moves_samples() {
            return Ok(map);
        }
        let UVec2 { x: width, y: height } = self.size;
        check_size("colour map", width, height, None)?;
        let at = |index: u32| match self.in_file(index % width, index / width, [map.width(), map.height()]) {
            Some(point) => map.pixels()[point.y.round() as usize * map.width() as usize + point.x.round() as usize],
            None => [0; 4],
        };
        ColorMap::from_rgba8(width, height, (0..width * height).flat_map(at).collect::<Vec<u8>>())
    }
}
