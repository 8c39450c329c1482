//! The first view of a scene with and without a pack. The time includes reading and checking the pack's file.

use std::path::{Path, PathBuf};

use basrelief::{CacheStats, Pack, Packer, Tessellator};

use crate::level::level;
use crate::scenes::{self, Shot};
use crate::timing::{MIB, milliseconds, quantile};

const ROUNDS: usize = 7;

struct FirstView {
    milliseconds: f64,
    triangles: usize,
    cache: CacheStats,
}

/// The scene is new each time, so that it has nothing cached.
fn first_view(make: fn() -> Shot, prefilter: bool, pack: Option<&Path>) -> FirstView {
    let (shot, mut tessellator, mut triangles) = (make(), Tessellator::new(), 0);
    let milliseconds: f64 = milliseconds(|| {
        pack.into_iter().for_each(|path| tessellator.add_pack(&Pack::open(path).unwrap()));
        triangles = tessellator.frame(&shot.scene, &shot.view(0).prefilter(prefilter)).unwrap().triangle_count();
    });
    FirstView { milliseconds, triangles, cache: tessellator.cache_stats() }
}

fn compare(name: &str, make: fn() -> Shot, prefilter: bool, pack: &Path) {
    // The two cases alternate, so that drift in the machine's speed affects both.
    let rounds: Vec<[FirstView; 2]> =
        (0..ROUNDS).map(|_| [None, Some(pack)].map(|pack| first_view(make, prefilter, pack))).collect();
    let [slow, quick] = [0, 1].map(|side| quantile(rounds.iter().map(|round| round[side].milliseconds), 0.5));
    let [without, with] = &rounds[0];
    println!(
        "packs/{name}: {slow:.0} ms without and {quick:.0} ms with, {:.1}× sooner; {:.2}× the triangles; \
         {} patches unpacked and {} meshed",
        slow / quick,
        with.triangles as f64 / without.triangles as f64,
        with.cache.unpacked,
        with.cache.meshed,
    );
}

fn build(shot: &Shot, folder: &Path) -> PathBuf {
    let (path, materials) = (folder.join("relief.pack"), shot.scene.materials().map(|(_, material)| material));
    let seconds: f64 = milliseconds(|| Packer::new().pack(materials).unwrap().save(&path).unwrap()) / 1e3;
    println!("packs/{}: {:.1} MiB, built in {seconds:.1} s", shot.name, path.metadata().unwrap().len() as f64 / MIB);
    path
}

pub fn all() {
    let folder: tempfile::TempDir = tempfile::tempdir().unwrap();
    let pack: PathBuf = build(&level(true), folder.path());
    compare("level/model", || level(true), false, &pack);
    compare("level/loose", || level(false), false, &pack);
    compare("level/prefiltered", || level(true), true, &pack);
    compare("floor", scenes::floor, false, &pack);
    compare("mountain", scenes::mountain, false, &build(&scenes::mountain(), folder.path()));
}
