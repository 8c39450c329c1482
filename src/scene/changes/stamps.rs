//! Stamps and their brushes as plain data, and back.

use std::cell::LazyCell;

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::data::{Rows, SavedBrush, SavedStamp, damaged};
use crate::error::{Error, ErrorKind, Result};
use crate::height::{ColorMap, HeightMap};
use crate::limits;
use crate::scene::handle::StampId;
use crate::scene::stamps::{Brush, Stamp};
use crate::scene::world::Scene;

/// Numbers brushes in order of first use. Brushes with equal maps share a number.
#[derive(Default)]
struct Palette {
    /// Avoids reading a brush's maps again for each of its stamps.
    by_key: FxHashMap<u64, usize>,
    by_maps: FxHashMap<SavedBrush, usize>,
}

impl Palette {
    fn number(&mut self, brush: &Brush) -> usize {
        let (next, Self { by_key, by_maps }) = (self.by_maps.len(), self);
        *by_key.entry(brush.key()).or_insert_with(|| *by_maps.entry(SavedBrush::of(brush)).or_insert(next))
    }

    fn into_list(self) -> Vec<SavedBrush> {
        let mut numbered: Vec<(SavedBrush, usize)> = self.by_maps.into_iter().collect();
        numbered.sort_unstable_by_key(|&(_, number)| number);
        numbered.into_iter().map(|(brush, _)| brush).collect()
    }
}

impl SavedBrush {
    fn of(brush: &Brush) -> Self {
        let (map, size) = (brush.heights(), UVec2::new(brush.heights().width(), brush.heights().height()));
        let colors = brush.colors().map(|map| Rows { width: map.width(), values: map.pixels().to_vec() });
        Self { heights: Rows { width: size.x, values: map.read(UVec2::ZERO, size) }, colors }
    }

    fn brush(&self) -> Result<Brush> {
        let Self { heights, colors } = self;
        let heights: HeightMap = HeightMap::from_f32(heights.width, heights.count("height map")?, &*heights.values)?;
        let Some(colors) = colors else { return Brush::new(heights) };
        let rows: u32 = colors.count("colour map")?;
        Brush::colored(heights, ColorMap::from_rgba8(colors.width, rows, colors.values.as_flattened())?)
    }
}

impl<T: bytemuck::Pod> Rows<T> {
    fn count(&self, subject: &str) -> Result<u32> {
        let (values, width) = (self.values.len(), self.width as usize);
        let rows: Option<usize> = values.checked_div(width).filter(|&rows| rows > 0 && rows * width == values);
        let broken = || damaged(subject, format!("{values} values are not whole rows of {width}"));
        rows.and_then(|rows| rows.try_into().ok()).ok_or_else(broken)
    }
}

impl SavedStamp {
    /// The stamp in world space. The caller applies `instance`.
    fn stamp(&self, brush: &Brush) -> Stamp {
        let stamp: Stamp = Stamp::new(brush, self.mode, self.radius, self.depth).at(self.point, self.facing);
        let stamp: Stamp = stamp.up(self.up).turn_degrees(self.turn_degrees);
        let stamp: Stamp = if stamp.get_reach() == self.reach { stamp } else { stamp.reach(self.reach) };
        self.tint.into_iter().fold(stamp, Stamp::tint)
    }
}

impl Scene {
    pub(super) fn saved_stamps(&self) -> (Vec<SavedBrush>, Vec<SavedStamp>) {
        let (mut palette, instances) = (Palette::default(), LazyCell::new(|| self.instance_directory()));
        let saved = |(_, stamp): (StampId, &Stamp)| SavedStamp {
            brush: palette.number(stamp.brush()),
            mode: stamp.mode(),
            radius: stamp.radius(),
            depth: stamp.depth(),
            point: stamp.point().into(),
            facing: stamp.facing().into(),
            up: stamp.get_up().into(),
            turn_degrees: stamp.get_turn_degrees(),
            reach: stamp.get_reach(),
            tint: stamp.get_tint(),
            instance: stamp.instance().map(|id| instances.key(self.instance_label(id))),
        };
        let stamps: Vec<SavedStamp> = self.stamps().map(saved).collect();
        (palette.into_list(), stamps)
    }

    /// Rebuilds and checks the stamps that will replace the scene's own.
    pub(super) fn restored_stamps(&self, brushes: &[SavedBrush], stamps: &[SavedStamp]) -> Result<Vec<Stamp>> {
        if stamps.len() > limits::STAMPS {
            let cause: String = format!("{} are past the limit of {}", stamps.len(), limits::STAMPS);
            return Err(Error::new(ErrorKind::LimitExceeded, "stamps", cause, "leave out the oldest"));
        }
        // Reuse the scene's brushes where possible, since the keys of cached patches include theirs.
        let distinct: FxHashMap<u64, &Brush> = self.stamps().map(|(_, it)| (it.brush().key(), it.brush())).collect();
        let own: FxHashMap<SavedBrush, &Brush> = distinct.into_values().map(|it| (SavedBrush::of(it), it)).collect();
        let brush = |(index, saved): (usize, &SavedBrush)| match own.get(saved) {
            Some(&brush) => Ok(brush.clone()),
            None => saved.brush().map_err(|error| error.within(format_args!("brush {index}"))),
        };
        let brushes: Vec<Brush> = brushes.iter().enumerate().map(brush).collect::<Result<_>>()?;
        let instances = LazyCell::new(|| self.instance_directory());
        let stamp = |saved: &SavedStamp| -> Result<Stamp> {
            let missing = || damaged(format_args!("brush {}", saved.brush), format!("there are {}", brushes.len()));
            let stamp: Stamp = saved.stamp(brushes.get(saved.brush).ok_or_else(missing)?);
            stamp.check()?;
            let instance = saved.instance.as_ref().map(|key| instances.find(key)).transpose()?;
            Ok(instance.into_iter().fold(stamp, Stamp::within))
        };
        let numbered = stamps.iter().enumerate();
        numbered.map(|(index, saved)| stamp(saved).map_err(|it| it.within(format_args!("stamp {index}")))).collect()
    }

    /// Keeps the stamps that match a prefix of `wanted`, in order, and removes all others. Returns how many were kept.
    pub(super) fn keep_stamps(&mut self, wanted: &[Stamp]) -> Result<usize> {
        let mut kept: usize = 0;
        let mut is_next = |stamp: &Stamp| (wanted.get(kept) == Some(stamp)).then(|| kept += 1).is_some();
        let unwanted: Vec<StampId> = self.stamps().filter(|(_, stamp)| !is_next(stamp)).map(|(id, _)| id).collect();
        // Newest first, since removing a stamp recomputes the imprints of later ones.
        unwanted.into_iter().rev().try_for_each(|id| self.remove_stamp(id))?;
        Ok(kept)
    }
}
