//! The baseline meshers. They take a triangle count and no error bound, so a search finds the count that meets a
//! tolerance.

use std::collections::HashMap;
use std::time::Instant;

use basrelief::{HeightMap, Mesh};
use meshopt::{SimplifyOptions, VertexDataAdapter};

use crate::mesher::Sample;

/// Each rung has this share of the triangles of the one before.
const RUNG: f64 = 0.88;
const RUNGS: i32 = 64;

/// Meshes with ever smaller shares of the full grid's triangles, each made when it is first needed.
pub struct Ladder<'a, Make> {
    map: &'a HeightMap,
    make: Make,
    made: HashMap<i32, Sample>,
}

impl<'a, Make: Fn(f64) -> Mesh> Ladder<'a, Make> {
    pub fn new(map: &'a HeightMap, make: Make) -> Self {
        Self { map, make, made: HashMap::new() }
    }

    fn rung(&mut self, rung: i32) -> Sample {
        *self.made.entry(rung).or_insert_with(|| {
            let start: Instant = Instant::now();
            let mesh: Mesh = (self.make)(RUNG.powi(rung));
            Sample::of(self.map, &mesh, start.elapsed())
        })
    }

    /// The smallest mesh within the tolerance, found by bisection. Its time excludes the search.
    pub fn fewest_within(&mut self, tolerance: f64) -> Sample {
        let (mut within, mut past) = (0, RUNGS);
        while past - within > 1 {
            let middle: i32 = (within + past) / 2;
            *if self.rung(middle).errors.largest <= tolerance { &mut within } else { &mut past } = middle;
        }
        self.rung(within)
    }
}

fn is_whole(map: &HeightMap, [left, right]: [u32; 2], [top, bottom]: [u32; 2]) -> bool {
    (top..=bottom).all(|z| (left..=right).all(|x| map.get(x, z).is_some()))
}

/// Evenly spaced rows and columns of samples. A square with a hole in it keeps all its valid cells.
pub fn uniform(map: &HeightMap, share: f64) -> Mesh {
    let [columns, rows] = [map.width() - 1, map.height() - 1].map(|cells| {
        let parts: u32 = (f64::from(cells) * share.sqrt()).ceil() as u32;
        (0..parts).map(|part| [part, part + 1].map(|line| line * cells / parts)).collect::<Vec<[u32; 2]>>()
    });
    let mut mesh: Mesh = Mesh::new();
    let mut numbers: Vec<Option<u32>> = vec![None; map.width() as usize * map.height() as usize];
    let mut add_square = |[left, right]: [u32; 2], [top, bottom]: [u32; 2]| {
        let [a, b, c, d] = [(left, top), (left, bottom), (right, bottom), (right, top)].map(|(x, z)| {
            *numbers[(z * map.width() + x) as usize].get_or_insert_with(|| {
                mesh.positions.push([x as f32, map.get(x, z).expect("the square is whole"), z as f32]);
                mesh.positions.len() as u32 - 1
            })
        });
        mesh.triangles.extend([[a, b, c], [a, c, d]]);
    };
    for (&across, &down) in rows.iter().flat_map(|down| columns.iter().map(move |across| (across, down))) {
        if !map.has_holes() || is_whole(map, across, down) {
            add_square(across, down);
            continue;
        }
        let cells = (down[0]..down[1]).flat_map(|z| (across[0]..across[1]).map(move |x| ([x, x + 1], [z, z + 1])));
        cells.filter(|&(x, z)| is_whole(map, x, z)).for_each(|(x, z)| add_square(x, z));
    }
    mesh
}

/// `meshopt`'s simplifier on the `full` grid, with the corners of the outline locked so that it covers the same ground.
pub fn simplified(map: &HeightMap, full: &Mesh, share: f64) -> Mesh {
    let is_corner = |&[x, _, z]: &[f32; 3]| {
        let (x, z) = (x as u32, z as u32);
        let covered = |(x, z): (u32, u32)| x > 0 && z > 0 && is_whole(map, [x - 1, x], [z - 1, z]);
        let [a, b, c, d] = [(x, z), (x + 1, z), (x, z + 1), (x + 1, z + 1)].map(covered);
        (a, b) != (c, d) && (a, c) != (b, d)
    };
    let locks: Vec<bool> = full.positions.iter().map(is_corner).collect();
    let vertices = VertexDataAdapter::new(bytemuck::cast_slice(&full.positions), 12, 0).expect("three floats each");
    let (indices, target) = (full.triangles.as_flattened(), 3 * (full.triangles.len() as f64 * share) as usize);
    let kept = meshopt::simplify_with_locks(indices, &vertices, &locks, target, f32::MAX, SimplifyOptions::None, None);
    let mut mesh: Mesh = Mesh::new();
    mesh.positions.clone_from(&full.positions);
    mesh.triangles.extend(kept.as_chunks().0);
    mesh
}
