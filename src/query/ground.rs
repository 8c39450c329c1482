//! The heights that a tube is marched over: read directly from the map where possible, and otherwise wrapped and faded.

use std::cell::RefCell;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use super::cast::Cast;
use super::march::{Ground, march, whole};
use super::tube::Tube;
use crate::height::{CellRect, Heights, Reader, SampleGrid};
use crate::surface::{Displaced, greater, lesser};

impl Displaced<'_> {
    /// Passes a ray the cells of a window whose heights meet a tube. The tube ends where `t` passes the ray's limit.
    pub(super) fn march(&self, window: CellRect, tube: &Tube, cast: &mut Cast<'_>) {
        let window: CellRect = self.under(tube, window);
        let map: Option<Heights<'_>> = self.samples.map();
        if let Some(map) = map
            && let Some(runs) = map.straight_runs(window)
            && self.faded(window, [1.0; 2]) == [1.0; 2]
            && self.material.units.scale.abs() > 1e-100
            && !self.is_stamped(window)
        {
            return Direct::march((self, map.source), window, runs, tube, cast);
        }
        // A tube that misses the heights of one repeat of a line misses all the repeats.
        if map.is_some_and(|map| map.is_repeated_line(window))
            && self.close_offsets(window).and_then(|offsets| tube.between(2, offsets, tube.span)).is_none()
        {
            return;
        }
        let Some((axis, line)) = map.and_then(|map| map.border_inside(window)) else {
            let tube: Tube = tube.scaled(self.place(window.first).extend(0.0), DVec3::ONE);
            let cells: [I64Vec2; 2] = [I64Vec2::ZERO, window.cells() - 1];
            return march(&General { relief: self, first: window.first }, cells, &tube, cast);
        };
        let mut parts: [CellRect; 2] = [window; 2];
        (parts[0].last[axis], parts[1].first[axis]) = (line, line);
        let nearer: usize = usize::from(tube.slowness[axis] < 0.0);
        for part in [parts[nearer], parts[1 - nearer]] {
            let sides: [f64; 2] = [self.place(part.first)[axis], self.place(part.last)[axis]];
            if let Some(span) = tube.between(axis, sides, cast.left_of(tube.span)) {
                self.march(part, &Tube { span, ..*tube }, cast);
            }
        }
    }

    /// The part of a window that a tube is over, or else the nearest cells.
    #[inline]
    pub(super) fn under(&self, tube: &Tube, window: CellRect) -> CellRect {
        let ([low, high], corner, last) = (tube.bounds(), self.place(window.first), (window.cells() - 1).as_dvec2());
        let cell = |at: DVec2| I64Vec2::new(whole(at.x, 0.0, last.x), whole(at.y, 0.0, last.y));
        CellRect { first: window.first + cell(low.xy() - corner), last: window.first + cell(high.xy() - corner) + 1 }
    }
}

/// A [`Ground`] that reads one repeat of the map directly, in the map's own columns, rows and units.
struct Direct<'a> {
    relief: &'a Displaced<'a>,
    source: &'a dyn SampleGrid,
    reader: RefCell<Reader<'a>>,
    /// The grid position of the map's first sample. Each further sample adds `step`, which is negative where the repeat
    /// is mirrored.
    zero: I64Vec2,
    step: I64Vec2,
}

impl<'a> Direct<'a> {
    #[inline]
    fn march(
        (relief, source): (&'a Displaced<'a>, &'a dyn SampleGrid),
        window: CellRect,
        [columns, rows]: [[u32; 2]; 2],
        tube: &Tube,
        cast: &mut Cast<'_>,
    ) {
        let [from, to] = [0, 1].map(|end| I64Vec2::new(columns[end].into(), rows[end].into()));
        let (material, step) = (relief.material, (to - from).signum());
        let zero: I64Vec2 = window.first - from * step;
        let scale: DVec3 = step.as_dvec2().extend(material.units.scale.recip());
        let mut tube: Tube = tube.scaled(relief.place(zero).extend(material.offset(0.0)), scale);
        // A large midlevel costs the offsets some precision.
        tube.radius.z += material.units.midlevel.abs() * 1e-15;
        let reader: Reader<'_> = Reader::new(source, columns[0], rows[0]);
        let ground: Self = Self { relief, source, reader: RefCell::new(reader), zero, step };
        march(&ground, [from.min(to), from.max(to) - 1], &tube, cast);
    }

    #[inline(always)]
    fn read<const N: usize>(&self, samples: [I64Vec2; N]) -> [f32; N] {
        let (mut columns, mut rows) = ([0; N], [0; N]);
        for lane in 0..N {
            (columns[lane], rows[lane]) = (samples[lane].x as u32, samples[lane].y as u32);
        }
        self.reader.borrow_mut().gather(columns, rows)
    }
}

impl Ground for Direct<'_> {
    #[inline(always)]
    fn range(&self, [first, last]: [I64Vec2; 2]) -> Option<[f64; 2]> {
        let [low, high] = self.source.rough_range(first.as_uvec2().into(), (last + 1).as_uvec2().into());
        (low <= high).then(|| [low.into(), high.into()])
    }

    #[inline(always)]
    fn clears(&self, [first, last]: [I64Vec2; 2], across: I64Vec2, [lowest, highest]: [f64; 2]) -> bool {
        let (second, third) = (first + 1 - across, last + 1 - across);
        let samples: [f32; 6] = self.read([first, first + across, second, second + across, third, third + across]);
        let (mut low, mut high) = (samples[0], samples[0]);
        for sample in samples {
            (low, high) = (if sample < low { sample } else { low }, if sample > high { sample } else { high });
        }
        (lowest > f64::from(high)) | (highest < f64::from(low))
    }

    #[inline]
    fn visit(&self, cell: I64Vec2, tube: &Tube, span: [f64; 2], cast: &mut Cast<'_>) {
        let at = |corner: i64| cell + I64Vec2::new(corner & 1, corner >> 1);
        // In a mirrored repeat, the corners are swapped.
        let flip: i64 = i64::from(self.step.x < 0) | i64::from(self.step.y < 0) << 1;
        let values: [f32; 4] = self.read([at(flip), at(flip ^ 1), at(flip ^ 2), at(flip ^ 3)]);
        let [a, b, c, d]: [f64; 4] = [values[0].into(), values[1].into(), values[2].into(), values[3].into()];

        // The cell's surface is on the planes of its two halves, so a tube that stays to one side of both misses it.
        let slopes: [DVec2; 2] = [DVec2::new(b - a, d - b), DVec2::new(d - c, c - a)];
        let margin: f64 = (slopes[0].abs() + slopes[1].abs()).dot(tube.radius.xy()) + tube.radius.z;
        let (mut above, mut below) = (true, true);
        for t in span {
            let point: DVec3 = tube.start + tube.step * t;
            let within: DVec2 = (point.xy() - cell.as_dvec2() - 0.5) * self.step.as_dvec2() + 0.5;
            for slope in slopes {
                let height: f64 = point.z - a - slope.dot(within);
                (above, below) = (above & (height > margin), below & (height < -margin));
            }
        }
        if !(above | below) {
            self.relief.hand_cell(self.zero + cell * self.step + self.step.min(I64Vec2::ZERO), [a, b, c, d], cast);
        }
    }
}

/// A [`Ground`] for any window. Heights are offsets, and cells are counted from `first`.
struct General<'a> {
    relief: &'a Displaced<'a>,
    first: I64Vec2,
}

impl Ground for General<'_> {
    fn range(&self, [first, last]: [I64Vec2; 2]) -> Option<[f64; 2]> {
        self.relief.offsets(CellRect { first: self.first + first, last: self.first + last + 1 })
    }

    fn clears(&self, _: [I64Vec2; 2], _: I64Vec2, _: [f64; 2]) -> bool {
        false
    }

    fn visit(&self, cell: I64Vec2, tube: &Tube, span: [f64; 2], cast: &mut Cast<'_>) {
        let first: I64Vec2 = self.first + cell;
        let values: [f64; 4] = self.relief.samples.cell(first);
        let [a, b, c, d] = values.map(|value| self.relief.material.offset(value));
        let range: [f64; 2] = [lesser(lesser(a, b), lesser(c, d)), greater(greater(a, b), greater(c, d))];
        let window: CellRect = CellRect { first, last: first + 1 };
        let ([low, high], [lowest, highest]) =
            (self.relief.facet.pressed(window, self.relief.faded(window, range)), tube.extent(2, span));
        if lowest <= high && low <= highest {
            self.relief.hand_cell(first, values, cast);
        }
    }
}
