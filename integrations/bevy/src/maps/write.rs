//! Edits to a given rectangle of a map.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::heights::HeightMaps;
use super::texels::Texels;
use super::uploads::Region;

/// Writes to height maps and weight maps, at a cost proportional to the area written.
///
/// An image may also be changed through [`Assets`], but that takes effect a frame later. The plugin then compares all
/// its bytes to find the change, and Bevy uploads the whole image if it has `RenderAssetUsages::RENDER_WORLD`.
#[derive(SystemParam)]
pub struct ReliefMaps<'w> {
    images: ResMut<'w, Assets<Image>>,
    maps: ResMut<'w, HeightMaps>,
    regions: MessageWriter<'w, Region>,
}

impl ReliefMaps<'_> {
    /// The values of the rectangle that starts at `corner` and has this `size`, row after row.
    ///
    /// # Errors
    /// The image has not loaded or cannot be a height map, or the rectangle is empty or leaves it.
    pub fn read(&self, image: impl Into<AssetId<Image>>, corner: UVec2, size: UVec2) -> Result<Vec<f32>> {
        let (texels, bytes, rect) = self.locate(image.into(), corner, size)?;
        Ok(texels.read(bytes, rect))
    }

    /// Overwrites the first channel of the rectangle that starts at `corner` and is `width` texels wide. An integer
    /// image rounds each value to its nearest level from 0 to 1. No [`AssetEvent`] is sent.
    ///
    /// # Errors
    /// `values` is not whole rows, or as for [`read`](Self::read). Nothing is written then.
    pub fn write(&mut self, image: impl Into<AssetId<Image>>, corner: UVec2, width: u32, values: &[f32]) -> Result {
        let (id, count): (AssetId<Image>, usize) = (image.into(), values.len());
        if width == 0 || count % width as usize != 0 {
            return Err(format!("image {id}: {count} values are not rows of {width}; give whole rows").into());
        }
        let size: UVec2 = UVec2::new(width, u32::try_from(count / width as usize).unwrap_or(u32::MAX));
        let (texels, _, rect) = self.locate(id, corner, size)?;
        if let Some(bytes) = self.images.get_mut_untracked(id).and_then(|image| image.data.as_mut()) {
            texels.write(bytes, rect, values);
        }
        self.maps.written.push((id, rect));
        self.regions.write(Region { image: id, layer: 0, level: 0, rect });
        Ok(())
    }

    fn locate(&self, id: AssetId<Image>, corner: UVec2, size: UVec2) -> Result<(Texels, &[u8], URect), String> {
        let image: &Image = self.images.get(id).ok_or_else(|| format!("image {id}: it has not loaded; wait for it"))?;
        let (texels, bytes) = Texels::of(image).map_err(|cause| format!("image {id}: {cause}"))?;
        let rect: URect = URect { min: corner, max: corner.saturating_add(size) };
        if rect.is_empty() || rect.max.cmpgt(texels.size).any() {
            let whole: UVec2 = texels.size;
            return Err(format!("image {id}: {size} texels at {corner} are no part of its {whole}; stay inside it"));
        }
        Ok((texels, bytes, rect))
    }
}
