//! Measures existing or proposed faces, and checks them against the constraints on every face.

use crate::mesher::grid::{Point, Rect, area};
use crate::mesher::job::Job;
use crate::mesher::scan::{self, Batch, Cutoff, Fit, Fits, Gauge, LANES, Scanner};
use crate::mesher::sliver::{grazes_sample, is_needle};
use crate::simd::bits;

pub(super) struct Measurer<'a> {
    job: &'a Job<'a>,
    gauge: Gauge<'a>,
    minds_grazing: bool,
    scanner: Scanner,
    /// The fits of the batches that were last measured.
    fits: Vec<Fits>,
}

impl<'a> Measurer<'a> {
    pub fn new(job: &'a Job<'a>, scope: Rect) -> Self {
        let gauge: Gauge = Gauge { grid: &job.grid, scope, bands: job.bands, scale: 1.0 / job.bound.threshold };
        Self {
            job,
            gauge,
            minds_grazing: job.plan().moves_vertices(),
            scanner: Scanner::default(),
            fits: vec![Fits::default()],
        }
    }

    /// The fit of one of the triangles that were last measured, and whether it may be a sliver.
    #[inline(always)]
    pub fn result(&self, index: usize) -> (Fit, bool) {
        let Fits { fits, slivers, .. } = &self.fits[index / LANES];
        (fits[index % LANES], slivers >> (index % LANES) & 1 == 1)
    }

    /// Measures existing faces. A face that is misshapen or tilts level ground gets an infinite error.
    pub fn measure(&mut self, batch: &Batch) {
        self.fit(batch, 0, &mut { Cutoff::NONE });
        for lane in bits(self.unfit(batch, 0)) {
            self.fits[0].fits[lane as usize] = Fit::only(f32::INFINITY);
        }
    }

    /// Measures the faces that an edit would create, and returns whether the edit is allowed. Degenerate faces are
    /// ignored.
    #[inline(always)]
    pub fn allows(&mut self, batches: &[Batch], mut cutoff: Cutoff) -> bool {
        if self.fits.len() < batches.len() {
            self.fits.resize(batches.len(), Fits::default());
        }
        let Job { grid, bound, .. } = self.job;
        for (index, batch) in batches.iter().enumerate() {
            if !self.fit(batch, index, &mut cutoff) || self.unfit(batch, index) != 0 {
                return false;
            }
            let grazes = |lane: u32| grazes_sample(grid, &batch.triangle(lane as usize), bound.threshold);
            if self.fits[index].may_graze != 0
                && self.minds_grazing
                && bits(self.fits[index].may_graze.into()).any(grazes)
            {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn fit(&mut self, batch: &Batch, index: usize, cutoff: &mut Cutoff) -> bool {
        match self.job.bound.exact {
            true => self.fit_exactly(batch, index, cutoff.error),
            false => self.scanner.fit(batch, &self.gauge, cutoff, &mut self.fits[index]),
        }
    }

    #[cold]
    fn fit_exactly(&mut self, batch: &Batch, index: usize, most_error: f32) -> bool {
        let (Gauge { grid, scope, .. }, out) = (&self.gauge, &mut self.fits[index]);
        *out = Fits { slivers: u8::MAX, long: u8::MAX, ..Fits::default() };
        batch.lanes().map(|lane| (lane, batch.triangle(lane))).filter(|&(_, [a, b, c])| area(a, b, c) > 0).all(
            |(lane, triangle)| {
                let share: f32 = self.job.bound.share_of(scan::worst_exactly(grid, scope, &triangle).error);
                out.fits[lane] = Fit::only(share);
                out.with_area |= 1 << lane;
                share <= most_error
            },
        )
    }

    /// A bit for each triangle that is a needle, has too long an edge or tilts level ground.
    #[inline(always)]
    fn unfit(&self, batch: &Batch, index: usize) -> u64 {
        let (job, &Fits { with_area, long, .. }) = (self.job, &self.fits[index]);
        let suspects: u8 = if job.longest_edge.is_some() || job.flats.is_some() { with_area } else { with_area & long };
        let is_unfit = |lane: u32| is_unfit(job, &self.gauge.scope, &batch.triangle(lane as usize));
        bits(suspects.into()).map(|lane| u64::from(is_unfit(lane)) << lane).sum()
    }
}

fn is_unfit(job: &Job, scope: &Rect, triangle: &[Point; 3]) -> bool {
    let (shift, edges) = (job.grid.shift, [(0, 1), (1, 2), (2, 0)]);
    is_needle(triangle, shift)
        || job
            .longest_edge
            .is_some_and(|limit| edges.iter().any(|&(a, b)| !limit.allows(triangle[a], triangle[b], shift)))
        || job.off_level(scope, triangle).is_some()
}
