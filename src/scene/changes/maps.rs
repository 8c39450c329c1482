//! Where a material's maps differ from those that it was added with.
//!
//! Writes are not logged. Versions of a map share the tiles that no write has touched, so the scene keeps the first
//! version and compares only the unshared tiles with it.

use std::collections::BTreeSet;

use bytemuck::Pod;
use glam::UVec2;

use super::data::{Key, MapChanges, MapRectangle, MaterialChanges, Rows, bits, damaged};
use crate::error::{Error, ErrorKind, Result};
use crate::height::{ColorMap, HeightMap, Part, SampleGrid, Wrap};
use crate::scene::material::{Maps, Material};

/// Maps are compared in squares of this many values a side. It divides the side of a tile.
const BLOCK: u32 = 8;

/// A material's maps as they were when it was added to the scene.
#[derive(Default)]
pub(in crate::scene) struct Origin {
    /// How many materials were added before this one.
    pub number: u64,
    maps: Maps,
}

impl Origin {
    pub fn new(number: u64, material: &Material) -> Self {
        Self { number, maps: material.maps() }
    }

    /// Call when the material is replaced. A map that is not a version of the previous map becomes the new baseline.
    pub fn follow(&mut self, material: &Material) {
        let (Maps { heights, weights, colors }, old) = (material.maps(), std::mem::take(&mut self.maps));
        let mut old_weights = old.weights.into_iter();
        self.maps = Maps {
            heights: first_version(old.heights, heights),
            weights: weights.into_iter().map(|map| first_version(old_weights.next().flatten(), map)).collect(),
            colors: first_version(old.colors, colors),
        };
    }

    /// `None` if the material's maps are as they were.
    pub(super) fn changes(&self, material: &Material, key: impl FnOnce() -> Key) -> Option<MaterialChanges> {
        let (now, then) = (material.maps(), &self.maps);
        let (heights, colors) = (difference(&then.heights, &now.heights), difference(&then.colors, &now.colors));
        let layers = then.weights.iter().zip(&now.weights).enumerate();
        let weights: Vec<(usize, MapChanges<f32>)> =
            layers.filter_map(|(layer, (then, now))| Some((layer, difference(then, now)?))).collect();
        let is_changed: bool = heights.is_some() || colors.is_some() || !weights.is_empty();
        is_changed.then(|| MaterialChanges { material: key(), heights, weights, colors })
    }

    /// The original maps with only these changes applied.
    pub(super) fn maps_with(&self, changes: &[&MaterialChanges]) -> Result<Maps> {
        let mut maps: Maps = self.maps.clone();
        for MaterialChanges { heights, weights, colors, .. } in changes {
            heights.iter().try_for_each(|changes| write("height map", maps.heights.as_mut(), changes))?;
            colors.iter().try_for_each(|changes| write("colour map", maps.colors.as_mut(), changes))?;
            for (layer, changes) in weights {
                let map: Option<&mut HeightMap> = maps.weights.get_mut(*layer).and_then(Option::as_mut);
                write(&format!("weight map of layer {layer}"), map, changes)?;
            }
        }
        Ok(maps)
    }
}

/// What height maps and colour maps have in common.
trait Map {
    type Value: Pod;

    fn dimensions(&self) -> [u32; 2];

    fn is_version_of(&self, other: &Self) -> bool;

    /// The first position and the exclusive end of each tile that is not shared with `other`.
    fn tiles_apart(&self, other: &Self) -> impl Iterator<Item = (UVec2, UVec2)>;

    fn values(&self, first: UVec2, end: UVec2) -> Vec<Self::Value>;

    fn put_back(&mut self, parts: &[Part<'_, Self::Value>]);
}

impl Map for HeightMap {
    type Value = f32;

    fn dimensions(&self) -> [u32; 2] {
        self.size()
    }

    fn is_version_of(&self, other: &Self) -> bool {
        self.lineage() == other.lineage()
    }

    fn tiles_apart(&self, other: &Self) -> impl Iterator<Item = (UVec2, UVec2)> {
        self.unshared_tiles(other)
    }

    fn values(&self, first: UVec2, end: UVec2) -> Vec<f32> {
        self.read(first, end)
    }

    fn put_back(&mut self, parts: &[Part<'_, f32>]) {
        self.write_exactly(parts);
    }
}

impl Map for ColorMap {
    type Value = [u8; 4];

    fn dimensions(&self) -> [u32; 2] {
        self.size().into()
    }

    fn is_version_of(&self, other: &Self) -> bool {
        self.lineage() == other.lineage()
    }

    fn tiles_apart(&self, other: &Self) -> impl Iterator<Item = (UVec2, UVec2)> {
        self.tiles().zip(other.tiles()).filter(|(own, other)| own.1 != other.1).map(|((bounds, _), _)| bounds)
    }

    fn values(&self, first: UVec2, end: UVec2) -> Vec<[u8; 4]> {
        self.read(first, end)
    }

    fn put_back(&mut self, parts: &[Part<'_, [u8; 4]>]) {
        self.write_parts(parts);
    }
}

fn first_version<M: Map>(old: Option<M>, new: Option<M>) -> Option<M> {
    new.map(|new| old.filter(|old| new.is_version_of(old)).unwrap_or(new))
}

fn difference<M: Map>(then: &Option<M>, now: &Option<M>) -> Option<MapChanges<M::Value>> {
    let (then, now): (&M, &M) = then.as_ref().zip(now.as_ref())?;
    let size: [u32; 2] = now.dimensions();
    let mut blocks: BTreeSet<[u32; 2]> = BTreeSet::new();
    for (first, end) in now.tiles_apart(then) {
        let (old, new, width) = (then.values(first, end), now.values(first, end), (end.x - first.x) as usize);
        for ((old, new), row) in old.chunks(width).zip(new.chunks(width)).zip(first.y..) {
            let pairs = old.chunks(BLOCK as usize).zip(new.chunks(BLOCK as usize)).zip(first.x / BLOCK..);
            blocks.extend(
                pairs.filter(|((old, new), _)| bits(old) != bits(new)).map(|(_, column)| [row / BLOCK, column]),
            );
        }
    }
    let rectangle = |(first, end): (UVec2, UVec2)| -> MapRectangle<M::Value> {
        let (first, end) = (first * BLOCK, (end * BLOCK).min(size.into()));
        MapRectangle { corner: first.into(), rows: Rows { width: end.x - first.x, values: now.values(first, end) } }
    };
    (!blocks.is_empty()).then(|| MapChanges { size, rectangles: joined(blocks).map(rectangle).collect() })
}

/// Covers `blocks`, each given as `[row, column]`, with rectangles. Yields each one's first block and exclusive end.
fn joined(mut blocks: BTreeSet<[u32; 2]>) -> impl Iterator<Item = (UVec2, UVec2)> {
    std::iter::from_fn(move || {
        let [top, left] = blocks.pop_first()?;
        let mut end: UVec2 = UVec2::new(left + 1, top + 1);
        while blocks.remove(&[top, end.x]) {
            end.x += 1;
        }
        while (left..end.x).all(|column| blocks.contains(&[end.y, column])) {
            (left..end.x).for_each(|column| _ = blocks.remove(&[end.y, column]));
            end.y += 1;
        }
        Some((UVec2::new(left, top), end))
    })
}

fn write<M: Map>(subject: &str, map: Option<&mut M>, changes: &MapChanges<M::Value>) -> Result<()> {
    let refuse = |cause: String| Error::new(ErrorKind::InvalidMap, subject, cause, "build the level that was saved");
    let map: &mut M = map.ok_or_else(|| refuse("the material has none".into()))?;
    if map.dimensions() != changes.size {
        let ([width, height], [columns, rows]) = (map.dimensions(), changes.size);
        return Err(refuse(format!("it is {width}x{height}, and was {columns}x{rows} when it was saved")));
    }
    for MapRectangle { corner, rows: Rows { width, values } } in &changes.rectangles {
        let parts = Part::all(subject, (*corner, *width, values), changes.size, [Wrap::Clamp; 2]);
        map.put_back(&parts.map_err(|error| damaged(subject, error.cause()))?);
    }
    Ok(())
}
