//! Normal maps generated from heights, which keep shading stable as the triangles change.

use basrelief::{HeightMap, TopView, Wrap};
use bevy::image::ImageAddressMode;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;

use super::mips::{self, Texel};
use crate::level::{Shading, Surface, wrap_of};
use crate::maps::Region;

/// Steepness is rounded to this many steps per doubling, so that similar entities share a normal map.
const STEPS: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct NormalMapKey {
    pub image: AssetId<Image>,
    wrap: [Wrap; 2],
    /// log2 of one repeat's size divided by the height scale, times `STEPS`, along u and v.
    breadth: [i32; 2],
    inverted: bool,
}

impl NormalMapKey {
    /// `None` where the surface is shaded another way, or its relief has no height or no extent.
    pub fn new(surface: &Surface) -> Option<Self> {
        let (relief, uv_transform) = (&surface.stuff.formula.relief, surface.stuff.formula.uv_transform);
        let image: AssetId<Image> = relief.base().filter(|_| surface.shading == Shading::NormalMap)?;
        let repeat_size: Vec2 = surface.shape.repeat_size(surface.transform.matrix3.into(), uv_transform.matrix2);
        let breadth: Vec2 = (repeat_size / relief.height_scale.abs()).map(|ratio| ratio.log2() * STEPS);
        breadth.is_finite().then(|| Self {
            image,
            wrap: wrap_of(relief),
            breadth: breadth.round().as_ivec2().to_array(),
            inverted: relief.height_scale < 0.0,
        })
    }

    /// A top view of `part`, which is a region of a map with this `size`.
    fn view<'a>(&self, part: &'a HeightMap, size: UVec2) -> TopView<'a> {
        let cell_size = [0, 1].map(|axis| f64::from(self.breadth[axis] as f32 / STEPS).exp2() / f64::from(size[axis]));
        TopView::new(part).height_scale(if self.inverted { -1.0 } else { 1.0 }).cell_size(cell_size)
    }

    pub fn image(&self, map: &HeightMap) -> Option<Image> {
        let size: UVec2 = UVec2::new(map.width(), map.height());
        let normals = self.view(map, size).wrap(self.wrap[0], self.wrap[1]).normal_map().ok()?;
        let wrap: [ImageAddressMode; 2] = self
            .wrap
            .map(|it| if it == Wrap::Repeat { ImageAddressMode::Repeat } else { ImageAddressMode::ClampToEdge });
        Some(mips::chained(size, &[normals.pixels().to_vec()], TextureFormat::Rgba8Unorm, wrap))
    }

    /// Updates the normal map after an edit of the heights. Returns the regions that were written.
    pub fn mend(&self, (id, image): (AssetId<Image>, &mut Image), map: &HeightMap, edited: URect) -> Vec<Region> {
        // A normal depends on the neighbouring samples, which may wrap across the border.
        let runs = |axis: usize| -> Vec<[u32; 2]> {
            let (from, to, size) = (edited.min[axis], edited.max[axis], image.size()[axis]);
            let across = [(from == 0).then_some([size - 1, size]), (to == size).then_some([0, 1])];
            let across = across.into_iter().flatten().filter(|_| self.wrap[axis] == Wrap::Repeat);
            across.chain([[from.saturating_sub(1), (to + 1).min(size)]]).collect()
        };
        let (columns, rows, mut written) = (runs(0), runs(1), Vec::<Region>::new());
        for rect in columns.iter().flat_map(|x| rows.iter().map(|y| URect::new(x[0], y[0], x[1], y[1]))) {
            if let Some(texels) = self.normals(map, rect) {
                written.extend(mips::write(image, Region { image: id, layer: 0, level: 0, rect }, &texels));
            }
        }
        written
    }

    fn normals(&self, map: &HeightMap, rect: URect) -> Option<Vec<Texel>> {
        let size: UVec2 = UVec2::new(map.width(), map.height());
        // Samples past a clamped border become holes, which contribute no slope.
        let index = |axis: usize, own: u32| match self.wrap[axis] {
            Wrap::Repeat => (rect.min[axis] + own + size[axis] - 1) % size[axis],
            _ => (rect.min[axis] + own).wrapping_sub(1),
        };
        let sample = |column: u32, row: u32| map.get(index(0, column), index(1, row)).unwrap_or(f32::NAN);
        let part: HeightMap = HeightMap::from_fn(rect.width() + 2, rect.height() + 2, sample).ok()?;
        let normals = self.view(&part, size).normal_map().ok()?;
        let inner = normals.pixels().chunks_exact(part.width() as usize).skip(1).take(rect.height() as usize);
        Some(inner.flat_map(|line| &line[1..line.len() - 1]).copied().collect())
    }
}
