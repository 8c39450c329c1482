//! The triangles of a list of jobs, extrapolated from a few of them.

use rayon::prelude::*;

use super::jobs::{Jobs, Wanted, guarded};
use crate::error::Result;
use crate::estimate::Estimate;

#[derive(Clone, Copy)]
pub(crate) struct Forecast {
    /// Counting each patch as often as it is used.
    pub placed: usize,
    /// Counting each patch once.
    pub meshed: usize,
}

impl Jobs {
    /// Runs a sample of the jobs, whose patches are kept. The chance that a job is in it is proportional to the cells
    /// that its uses cover, so a patch that covers much of the scene is always measured.
    pub fn forecast(&self) -> Result<Forecast> {
        let weight = |wanted: &Wanted| wanted.job.cells() * wanted.uses as f64;
        let step: f64 = self.list.iter().map(weight).sum::<f64>() / Estimate::SAMPLES as f64;
        // Each job of the sample, with the number of jobs that it stands for.
        let (mut sample, mut since_last) = (Vec::<(&Wanted, f64)>::new(), step / 2.0);
        for wanted in &self.list {
            if self.list.len() <= Estimate::SAMPLES || weight(wanted) >= step {
                sample.push((wanted, 1.0));
                continue;
            }
            since_last += weight(wanted);
            if since_last >= step {
                since_last -= step;
                sample.push((wanted, step / weight(wanted)));
            }
        }
        let triangles = |&(wanted, jobs): &(&Wanted, f64)| f64::from(wanted.job.run().patch.triangle_count) * jobs;
        let meshed: Vec<f64> = guarded(|| sample.par_iter().with_max_len(1).map(triangles).collect())?;
        let placed = meshed.iter().zip(&sample).map(|(meshed, (wanted, _))| meshed * wanted.uses as f64);
        Ok(Forecast { placed: placed.sum::<f64>() as usize, meshed: meshed.iter().sum::<f64>() as usize })
    }
}
