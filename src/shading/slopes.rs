//! The mip-mapped slopes of a height map, from which shading normals are computed.
//!
//! A texel is the change of value per cell along a row and along a column, each as the top 16 bits of an `f32`. That
//! needs no scale, so an edit changes only the texels over it.

use glam::Vec2;

use super::heights::{HeightChain, MOST_LEVELS_SKIPPED, Quantity, SQUARE};
use crate::height::{CellRect, difference};

pub(crate) type SlopeMap = HeightChain<Slopes>;

pub(crate) struct Slopes;

fn encode(slope: Vec2) -> i32 {
    // The limit keeps sums and squares finite.
    let [x, y] = slope.to_array().map(|value| (value.clamp(-1e15, 1e15).to_bits() + 0x8000) >> 16);
    (x | y << 16) as i32
}

fn decode(texel: i32) -> Vec2 {
    Vec2::new(f32::from_bits((texel << 16) as u32), f32::from_bits((texel & !0xffff) as u32))
}

impl Quantity for Slopes {
    fn build_square(window: &[f32], rect: CellRect, shift: u32, out: &mut [i32], stride: usize) {
        let [columns, rows] = (rect.cells() - 1).to_array().map(|count| count as usize);
        let line = |row: usize, skip: usize| &window[row * (columns + 2) + skip..][..columns];
        let mut sums: [[f32; (SQUARE << MOST_LEVELS_SKIPPED) as usize]; 2] = [[0.0; _]; 2];
        let [along, down] = sums.each_mut().map(|sums| &mut sums[..columns]);
        for (top, out) in (0..rows).step_by(1 << shift).zip(out.chunks_mut(stride)) {
            let bottom: usize = (top + (1 << shift)).min(rows);
            along.fill(0.0);
            down.fill(0.0);
            for row in top..bottom {
                let [left, centre, right] = [0, 1, 2].map(|skip| line(row + 1, skip));
                let (above, below) = (line(row, 1), line(row + 2, 1));
                for x in 0..columns {
                    along[x] += difference(left[x], centre[x], right[x]);
                    down[x] += difference(above[x], centre[x], below[x]);
                }
            }
            for (texel, (along, down)) in out.iter_mut().zip(along.chunks(1 << shift).zip(down.chunks(1 << shift))) {
                *texel =
                    encode(Vec2::new(along.iter().sum(), down.iter().sum()) / (along.len() * (bottom - top)) as f32);
            }
        }
    }

    fn mean(texels: [i32; 4]) -> i32 {
        encode(texels.map(decode).iter().sum::<Vec2>() / 4.0)
    }
}
