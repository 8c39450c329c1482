//! The height maps in use, and what has changed in them.

use basrelief::HeightMap;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

use super::texels::Texels;
use crate::api::ReliefStats;

/// Changes in different blocks of this size are separate edits, so that two distant texels do not make one large edit.
const BLOCK: u32 = 64;

/// New values for a rectangle of an image.
pub(crate) struct Edit {
    pub image: AssetId<Image>,
    pub rect: URect,
    pub values: Vec<f32>,
}

struct Known {
    texels: Texels,
    /// A copy of the image's bytes. Bevy only reports that an image changed, and comparing bytes finds where much
    /// faster than converting the image.
    bytes: Vec<u8>,
    map: HeightMap,
}

#[derive(Resource, Default)]
pub(crate) struct HeightMaps {
    known: HashMap<AssetId<Image>, Known>,
    /// The regions that `ReliefMaps` has written since the last frame.
    pub(super) written: Vec<(AssetId<Image>, URect)>,
    /// This frame's edits to the maps in use.
    pub edits: Vec<Edit>,
    /// The images that were removed, or changed in a way that `edits` does not describe.
    pub replaced: HashSet<AssetId<Image>>,
}

/// The assets that were replaced, edited or removed.
pub(crate) fn changed_assets<A: Asset>(events: &mut MessageReader<AssetEvent<A>>) -> HashSet<AssetId<A>> {
    let changed = events.read().filter_map(|event| match *event {
        AssetEvent::Modified { id } | AssetEvent::Removed { id } => Some(id),
        _ => None,
    });
    changed.collect()
}

impl Known {
    /// Rectangles that cover every texel inside `within` that differs from `bytes`.
    fn differences(&self, bytes: &[u8], within: URect) -> Vec<URect> {
        let differs = |row: u32, from: u32, to: u32| {
            let span = self.texels.span(row, from..to);
            self.bytes[span.clone()] != bytes[span]
        };
        let mut blocks: HashMap<UVec2, URect> = HashMap::new();
        for row in (within.min.y..within.max.y).filter(|&row| differs(row, within.min.x, within.max.x)) {
            for from in (within.min.x..within.max.x).step_by(BLOCK as usize) {
                let to: u32 = (from + BLOCK).min(within.max.x);
                if differs(row, from, to) {
                    let mut columns = (from..to).filter(|&column| differs(row, column, column + 1));
                    let first: u32 = columns.next().unwrap_or(from);
                    let run: URect = URect::new(first, row, columns.next_back().unwrap_or(first) + 1, row + 1);
                    blocks.entry(run.min.with_x(from) / BLOCK).and_modify(|it| *it = it.union(run)).or_insert(run);
                }
            }
        }
        let area = |rect: &URect| rect.size().as_u64vec2().element_product();
        match blocks.values().copied().reduce(|all, one| all.union(one)) {
            // Each edit has a fixed cost, so edits that fill at least half their bounding box are merged.
            Some(all) if area(&all) <= 2 * blocks.values().map(area).sum::<u64>() => vec![all],
            _ => blocks.into_values().collect(),
        }
    }
}

impl HeightMaps {
    pub fn get(&self, id: AssetId<Image>) -> Option<&HeightMap> {
        self.known.get(&id).map(|known| &known.map)
    }

    pub fn has_changed(&self, id: AssetId<Image>) -> bool {
        self.replaced.contains(&id) || self.edits.iter().any(|edit| edit.image == id)
    }

    /// Converts an image unless it is in use already.
    pub fn add(&mut self, id: AssetId<Image>, image: &Image, stats: &mut ReliefStats) -> Result<(), String> {
        if !self.known.contains_key(&id) {
            let (texels, bytes) = Texels::of(image)?;
            self.known.insert(id, Known { texels, map: texels.height_map(bytes)?, bytes: bytes.to_vec() });
            stats.converted_texels += texels.size.element_product() as usize;
        }
        Ok(())
    }

    pub fn keep_only(&mut self, used: &HashSet<AssetId<Image>>) {
        self.known.retain(|id, _| used.contains(id));
    }

    /// Records an image's changes as edits. `None` if the image is not in use, or its size or format has changed.
    fn catch_up(&mut self, id: AssetId<Image>, image: Option<&Image>, within: Option<URect>) -> Option<()> {
        let known: &mut Known = self.known.get_mut(&id)?;
        let (texels, bytes) = Texels::of(image?).ok().filter(|(texels, _)| *texels == known.texels)?;
        for rect in known.differences(bytes, within.unwrap_or(texels.all()).intersect(texels.all())) {
            let values: Vec<f32> = texels.read(bytes, rect);
            known.map.write(rect.min.to_array(), rect.width(), &values).ok()?;
            for span in (rect.min.y..rect.max.y).map(|row| texels.span(row, rect.min.x..rect.max.x)) {
                known.bytes[span.clone()].copy_from_slice(&bytes[span]);
            }
            self.edits.push(Edit { image: id, rect, values });
        }
        Some(())
    }
}

pub(crate) fn follow_images(
    images: Res<Assets<Image>>,
    mut events: MessageReader<AssetEvent<Image>>,
    mut maps: ResMut<HeightMaps>,
    mut stats: ResMut<ReliefStats>,
) {
    maps.edits.clear();
    maps.replaced.clear();
    let written = std::mem::take(&mut maps.written).into_iter().map(|(id, rect)| (id, Some(rect)));
    for (id, within) in changed_assets(&mut events).into_iter().map(|id| (id, None)).chain(written) {
        if maps.catch_up(id, images.get(id), within).is_none() {
            maps.known.remove(&id);
            maps.replaced.insert(id);
        }
    }
    stats.converted_texels += maps.edits.iter().map(|edit| edit.values.len()).sum::<usize>();
}
