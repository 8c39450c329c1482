//! Vertex normals from triangles, split at creases.

use glam::{DVec3, Vec3};

/// A triangle shares its normal with a larger triangle if their normals are within 30°.
const LEAST_COSINE: f64 = 0.866;

/// A unit normal for each corner of each triangle. The indices in `corners` are below `points`, and `areas` are the
/// triangles' area vectors. Normals are weighted by area, so a plateau stays level up to its rim.
pub(crate) fn creased_normals(points: usize, corners: &[[u32; 3]], areas: &[DVec3]) -> Vec<[Vec3; 3]> {
    let (corners, mut starts) = (corners.as_flattened(), vec![0; points + 1]);
    corners.iter().for_each(|&point| starts[point as usize + 1] += 1);
    (0..points).for_each(|point| starts[point + 1] += starts[point]);
    let mut by_point: Vec<u32> = vec![0; corners.len()];
    for (&point, corner) in corners.iter().zip(0..) {
        by_point[starts[point as usize]] = corner;
        starts[point as usize] += 1;
    }

    let mut normals: Vec<[Vec3; 3]> = vec![[Vec3::Y; 3]; areas.len()];
    // For each group: the normal of its largest triangle, and the sum of its triangles' area vectors.
    let (mut groups, mut chosen) = (Vec::<[DVec3; 2]>::new(), Vec::<usize>::new());
    let area = |corner: u32| areas[corner as usize / 3];
    for fan in by_point.chunk_by_mut(|&a, &b| corners[a as usize] == corners[b as usize]) {
        fan.sort_by(|&a, &b| area(b).length_squared().total_cmp(&area(a).length_squared()));
        groups.clear();
        chosen.clear();
        for &corner in &*fan {
            let normal: DVec3 = area(corner).normalize_or(DVec3::Y);
            let group: Option<usize> = groups.iter().position(|[leader, _]| leader.dot(normal) >= LEAST_COSINE);
            chosen.push(group.unwrap_or(groups.len()));
            match group {
                Some(group) => groups[group][1] += area(corner),
                None => groups.push([normal, area(corner)]),
            }
        }
        for (&corner, &group) in fan.iter().zip(&chosen) {
            normals.as_flattened_mut()[corner as usize] = groups[group][1].normalize_or(groups[group][0]).as_vec3();
        }
    }
    normals
}
