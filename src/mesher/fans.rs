//! Triangles to fans.

use smallvec::SmallVec;

/// Covers the triangles with few, long fans. `fan` gets the centre and then the rim: triangle `i` is the centre with
/// rim vertices `i` and `i + 1`, wound as it was given.
pub(crate) fn for_each_fan(triangles: &[[u32; 3]], vertex_count: usize, mut fan: impl FnMut(&[u32])) {
    // The corners at each vertex, as triangle × 3 + corner.
    let corners: &[u32] = triangles.as_flattened();
    let mut uncovered: Vec<u32> = vec![0; vertex_count];
    corners.iter().for_each(|&vertex| uncovered[vertex as usize] += 1);
    let mut starts: Vec<u32> = Vec::with_capacity(vertex_count + 1);
    starts.extend(uncovered.iter().scan(0, |sum, count| {
        *sum += count;
        Some(*sum)
    }));
    starts.push(corners.len() as u32);
    let mut around: Vec<u32> = vec![0; corners.len()];
    for (corner, &vertex) in corners.iter().enumerate() {
        starts[vertex as usize] -= 1;
        around[starts[vertex as usize] as usize] = corner as u32;
    }

    // Greedy set cover, roughly: the vertices with most uncovered triangles go first.
    let mut covered: Vec<bool> = vec![false; triangles.len()];
    let mut rims: SmallVec<[[u32; 2]; 16]> = SmallVec::new();
    let mut chain: Vec<u32> = Vec::new();
    for least in [8, 6, 5, 4, 3, 2, 1] {
        for centre in 0..vertex_count {
            if uncovered[centre] < least {
                continue;
            }
            for &corner in &around[starts[centre] as usize..starts[centre + 1] as usize] {
                let (index, corner) = (corner as usize / 3, corner as usize % 3);
                if !std::mem::replace(&mut covered[index], true) {
                    triangles[index].iter().for_each(|&vertex| uncovered[vertex as usize] -= 1);
                    rims.push([triangles[index][(corner + 1) % 3], triangles[index][(corner + 2) % 3]]);
                }
            }
            while let Some(seed) = rims.pop() {
                // Grow the chain backwards from the seed, reverse it, then grow it forwards.
                chain.clear();
                chain.extend([seed[1], seed[0]]);
                for (joint, end) in [(1, 0), (0, 1)] {
                    while let Some(found) = rims.iter().position(|rim| Some(&rim[joint]) == chain.last()) {
                        chain.push(rims.swap_remove(found)[end]);
                    }
                    if joint == 1 {
                        chain.push(centre as u32);
                        chain.reverse();
                    }
                }
                fan(&chain);
            }
        }
    }
}
