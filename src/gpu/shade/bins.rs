//! The stamps or the decals on one piece, sorted into a grid of bins, so that a sample tests only the nearby ones.
//!
//! | Rows | Hold |
//! |---|---|
//! | 0 | The grid's corner, and the number of bins per unit along each axis |
//! | From 1 | Words: the bins along a side, the start of each bin's list, the end of the last list, and the lists |
//! | The rest | The items. The lists refer to them by row |

use glam::{DVec2, DVec4, UVec2};

use crate::gpu::geometry::{ROW, row};
use crate::scene::{Rect, rect_around};

const MOST_BINS_A_SIDE: u32 = 32;
/// Bins are enlarged until each item is in at most this many lists, on average.
const MOST_MENTIONS: usize = 16;

/// Each item is its rectangle and its words. Every bin's list keeps the order of `items`.
pub(super) fn append(items: &[(Rect, Vec<u32>)], words: &mut Vec<u32>) {
    let [low, high] = rect_around(items.iter().flat_map(|item| item.0));
    let scale = |side: u32| (f64::from(side) / (high - low)).map(|it| if it.is_finite() { it } else { 0.0 });
    // Rectangles are widened slightly, to allow for rounding in the shader.
    let cover = |rect: Rect, side: u32| -> [UVec2; 2] {
        let bin = |at: DVec2, slack: f64| ((at - low) * scale(side) + slack).as_uvec2().min(UVec2::splat(side - 1));
        [bin(rect[0], -0.01), bin(rect[1], 0.01)]
    };
    let mentions = |side: u32| -> usize {
        let covers = items.iter().map(|item| cover(item.0, side));
        covers.map(|[first, last]| (last + 1).saturating_sub(first).element_product() as usize).sum()
    };
    let finest: u32 = (items.len().isqrt() as u32).clamp(1, MOST_BINS_A_SIDE);
    let sides = std::iter::successors(Some(finest), |side| Some(side / 2));
    let side: u32 =
        sides.take_while(|&side| side > 1).find(|&side| mentions(side) <= MOST_MENTIONS * items.len()).unwrap_or(1);

    let mut bins: Vec<Vec<u32>> = vec![Vec::new(); (side * side) as usize];
    let (first_list, start) = (bins.len() + 2, words.len());
    let mut item_row: usize = 1 + (first_list + mentions(side)).div_ceil(ROW);
    for (rect, item) in items {
        let [first, last] = cover(*rect, side);
        let places = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| y * side + x));
        places.for_each(|place| bins[place as usize].push(item_row as u32));
        item_row += item.len().div_ceil(ROW);
    }
    words.extend(row(DVec4::from((low, scale(side)))));
    words.extend([side, first_list as u32]);
    words.extend(bins.iter().scan(first_list, |end, bin| {
        *end += bin.len();
        Some(*end as u32)
    }));
    words.extend(bins.into_iter().flatten());
    for item in items.iter().map(|item| item.1.as_slice()).chain([&[][..]]) {
        words.resize(start + (words.len() - start).next_multiple_of(ROW), 0);
        words.extend_from_slice(item);
    }
}
