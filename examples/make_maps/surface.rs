//! Tiling ground on which objects are laid one by one. Lengths and heights are in widths of the tile.

use std::f32::consts::TAU;

use glam::{FloatExt, IVec2, Vec2, Vec3};

use crate::Maps;
use crate::grid::Grid;

/// A height and an sRGB colour.
pub type Texel = (f32, Vec3);
pub type Surface = Grid<Texel>;

/// The colour at `share` of the way through a list.
pub fn gradient(colors: &[Vec3], share: f32) -> Vec3 {
    let place: f32 = share.clamp(0.0, 0.999) * (colors.len() - 1) as f32;
    colors[place as usize].lerp(colors[place as usize + 1], place.fract())
}

impl Surface {
    pub fn height(&self, at: Vec2) -> f32 {
        let texel: IVec2 = (at * self.side as f32).floor().as_ivec2();
        self.get(texel.x as isize, texel.y as isize).0
    }

    /// Draws an object wherever it is higher than the surface. `thing` gets the offset from its centre.
    pub fn lay(&mut self, centre: Vec2, reach: f32, thing: impl Fn(Vec2) -> Option<Texel>) {
        let side: i32 = self.side as i32;
        let [first, last] = [centre - reach, centre + reach].map(|corner| (corner * side as f32).floor().as_ivec2());
        for place in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
            let old: &mut Texel =
                &mut self.values[(place.y.rem_euclid(side) * side + place.x.rem_euclid(side)) as usize];
            if let Some(new) = thing((place.as_vec2() + 0.5) / side as f32 - centre).filter(|new| new.0 > old.0) {
                *old = new;
            }
        }
    }

    /// Heights from 0 at `low` to 1 at `high`, and colours that are darker by `shade` where little sky is seen.
    pub fn finished(&self, [low, high]: [f32; 2], shade: f32) -> Maps {
        let sharp: Grid<f32> = self.map(|(height, _)| height);
        // Blur slightly, or steep sides would alias.
        let corners: [Vec2; 4] = [Vec2::ONE, Vec2::NEG_ONE, Vec2::ONE.perp(), Vec2::NEG_ONE.perp()];
        let heights: Grid<f32> = Grid::from_fn(self.side, |at| {
            corners.iter().map(|&corner| sharp.at(at + corner * 0.4 / self.side as f32)).sum::<f32>() / 4.0
        });
        let mut colors: Grid<Vec3> = Grid::from_fn(self.side, |at| Vec3::splat(1f32.lerp(sky(&heights, at), shade)));
        colors.values.iter_mut().zip(&self.values).for_each(|(color, texel)| *color *= texel.1);
        (heights.map(|height| ((height - low) / (high - low)).clamp(0.0, 1.0)), colors)
    }
}

/// The approximate fraction of the sky that is visible from a point.
fn sky(heights: &Grid<f32>, at: Vec2) -> f32 {
    const DIRECTIONS: usize = 12;
    let open = |turn: usize| {
        let step: Vec2 = Vec2::from_angle(turn as f32 * TAU / DIRECTIONS as f32) / heights.side as f32;
        let slopes = [1.5, 2.5, 4.0, 6.5, 10.0, 16.0, 26.0, 42.0]
            .map(|texels: f32| (heights.at(at + step * texels) - heights.at(at)) / (step * texels).length());
        1.0 / (1.0 + slopes.into_iter().fold(0.0, f32::max).powi(2))
    };
    (0..DIRECTIONS).map(open).sum::<f32>() / DIRECTIONS as f32
}
