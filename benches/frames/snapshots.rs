//! The cost to the game thread of taking snapshots for a render thread.

use basrelief::{Snapshot, Tessellator};

use crate::level;
use crate::scenes::{STEPS, Shot};
use crate::timing::{milliseconds, quantile};

/// Two tessellators alternate frames on the same walk. One keeps each frame's snapshot until the next frame.
pub fn walk() {
    let (shot, mut kept): (Shot, Option<Snapshot>) = (level::level(true), None);
    let [mut plain, mut shared] = [Tessellator::new(), Tessellator::new()];
    let times = (0..2 * STEPS).map(|step| {
        let alone: f64 = milliseconds(|| plain.frame(&shot.scene, &shot.view(step)).map(drop).unwrap());
        [alone, milliseconds(|| kept = Some(shared.frame(&shot.scene, &shot.view(step)).unwrap().snapshot()))]
    });
    let times: Vec<[f64; 2]> = times.collect::<Vec<[f64; 2]>>().split_off(STEPS as usize);
    let [alone, with] = [0, 1].map(|which| quantile(times.iter().map(|it| it[which]), 0.5));
    let view = shot.view(0);
    let mut still = || milliseconds(|| kept = Some(shared.frame(&shot.scene, &view).unwrap().snapshot()));
    let still: f64 = quantile((0..100).map(|_| still()), 0.5);
    let pieces: usize = kept.map_or(0, |snapshot| snapshot.frame().piece_count());
    println!(
        "snapshot: {pieces} pieces; a frame takes {alone:.2} ms, and {with:.2} ms with one ({:.2}×); still, {still:.3} ms",
        with / alone
    );
}
