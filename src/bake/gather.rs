//! Merges a scene's tessellated parts into one solid.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::solid::{Kind, Solid, Triangle, Wedge};
use super::source::Source;
use super::storage::Storage;
use super::weld::Welds;
use crate::progress::Progress;
use crate::scene::FacetId;
use crate::tessellator::{Geometry, Part, Parts};

/// A scene's facets in sorted order, and the [`Source`] of each.
pub(super) struct Sources {
    pub ids: Vec<FacetId>,
    pub all: Arc<[Source]>,
}

/// Welds vertices within `reach`, in stored units. Also returns the largest distance that welding moved a vertex.
pub(super) fn gather(
    parts: &Parts,
    sources: &Sources,
    storage: Storage,
    reach: f64,
    progress: Progress<'_>,
) -> (Solid, f64) {
    let (mut welds, mut firsts) = (Welds::default(), FxHashMap::<u32, u32>::default());
    let mut first_vertex = |welds: &mut Welds, slot: u32| -> u32 {
        *firsts.entry(slot).or_insert_with(|| {
            let (first, part) = (welds.next(), &parts[slot]);
            let is_fixed: bool = matches!(part.geometry, Geometry::Plain(_));
            (0..part.vertex_count).for_each(|vertex| welds.add(storage.stored(parts.precise(part, vertex)), is_fixed));
            first
        })
    };
    let number = |part: &Part| sources.ids.partition_point(|&id| id < part.facet);
    let (mut wedges, mut triangles, mut listed) = (Vec::<Wedge>::new(), Vec::<Triangle>::new(), Vec::new());
    let all: usize = parts.listed().map(|(_, part)| part.triangle_count as usize).sum();
    triangles.reserve_exact(all);
    for (slot, part) in parts.listed() {
        // The other two passes take about as long as this one.
        progress(triangles.len() as f32 / all.max(1) as f32 / 2.0);
        let (first, source) = (wedges.len() as u32, number(part));
        let mut kind: Kind = match part.geometry {
            Geometry::Plain(_) => Kind::Plain,
            Geometry::Patch(_) => Kind::Relief,
            Geometry::Seam(_) => Kind::Seam,
        };
        for vertex in 0..part.vertex_count {
            let (slot, own) = match &part.geometry {
                Geometry::Seam(mesh) => (mesh.vertices[vertex as usize].part, mesh.vertices[vertex as usize].vertex),
                _ => (slot, vertex),
            };
            let owner: &Part = &parts[slot];
            let its: &Source = &sources.all[if owner.facet == part.facet { source } else { number(owner) }];
            let up: Vec3 = its.up(parts.on_chart(owner, own)).as_vec3();
            let point: u32 = first_vertex(&mut welds, slot) + own;
            wedges.push(Wedge { point, grid: parts.on_chart(part, vertex), up });
            if kind == Kind::Seam && matches!(owner.geometry, Geometry::Plain(_)) && !owner.shows_relief {
                kind = Kind::EndFace;
            }
        }
        listed.resize(part.triangle_count as usize, [0; 3]);
        parts.triangles(part, first, &mut listed);
        triangles.extend(listed.iter().map(|&wedges| Triangle { wedges, source: source as u32, kind }));
    }
    for triangle in &triangles {
        let [a, b, c] = triangle.wedges.map(|wedge| wedges[wedge as usize].point);
        [[a, b], [b, c], [c, a]].into_iter().for_each(|edge| welds.join(edge, reach));
    }
    progress(0.7);

    let (mut points, mut numbers) = (Vec::<[f32; 3]>::new(), FxHashMap::<[u32; 3], u32>::default());
    numbers.reserve(welds.next() as usize);
    for wedge in &mut wedges {
        let point: [f32; 3] = storage.rounded(welds.position(wedge.point));
        wedge.point = *numbers.entry(point.map(f32::to_bits)).or_insert_with(|| {
            points.push(point);
            points.len() as u32 - 1
        });
    }
    progress(1.0);
    (Solid { storage, sources: Arc::clone(&sources.all), points, wedges, triangles }, welds.farthest)
}
