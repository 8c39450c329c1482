//! Triangles for a physics engine.

use basrelief::Triangle;
use basrelief::geometry::Aabb;
use bevy::asset::RenderAssetUsages;
use bevy::math::DAffine3;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::filter::ReliefFilter;
use crate::level::{Level, Surface};

fn triangles_in(level: &Level, [low, high]: [Vec3; 2], filter: &ReliefFilter) -> basrelief::Result<Vec<Triangle>> {
    let (region, mut triangles) = (Aabb::new(low.as_dvec3().to_array(), high.as_dvec3().to_array()), Vec::new());
    filter.query(level).triangles_in(&region, &mut triangles).map(|()| triangles)
}

/// Corners that are equal become one vertex. Triangles that then have no area are left out.
fn welded(triangles: &[Triangle], from_world: DAffine3) -> Mesh {
    let (mut positions, mut numbers) = (Vec::<Vec3>::new(), HashMap::<[u32; 3], u32>::new());
    let mut number = |corner: basrelief::glam::DVec3| -> u32 {
        let position: Vec3 = from_world.transform_point3(corner.to_array().into()).as_vec3() + 0.0;
        *numbers.entry(position.to_array().map(f32::to_bits)).or_insert_with(|| {
            positions.push(position);
            positions.len() as u32 - 1
        })
    };
    let is_mirrored: bool = from_world.matrix3.determinant() < 0.0;
    let corners =
        triangles.iter().map(|it| it.corners().map(&mut number)).filter(|[a, b, c]| a != b && b != c && c != a);
    let indices: Vec<u32> = corners.flat_map(|[a, b, c]| if is_mirrored { [c, b, a] } else { [a, b, c] }).collect();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_indices(Indices::U32(indices))
}

pub(super) fn mesh_in(level: &Level, region: [Vec3; 2], filter: &ReliefFilter) -> Result<Mesh> {
    Ok(welded(&triangles_in(level, region, filter)?, DAffine3::IDENTITY))
}

pub(super) fn mesh_of(level: &Level, entity: Entity, tolerance: f32) -> Result<Mesh> {
    let missing =
        || format!("entity {entity}: it has no relief now; wait until it is visible and its assets have loaded");
    let surface: &Surface = level.surfaces.get(&entity).ok_or_else(missing)?;
    let stamped: f64 = level.scene.stamps().map(|(_, stamp)| stamp.depth().abs().max(stamp.get_reach())).sum();
    // A mitre slides a point along its face, and the coarse surface may stand off the true one.
    let padding: f32 = 2.0 * (surface.stuff.reach(&level.scene) + stamped) as f32 + tolerance.max(1e-3);
    let ([low, high], body) = (surface.bounds(), surface.body);
    let region: [Vec3; 2] = [low - padding, high + padding];
    let others = level.still.within(region).filter(|other| level.surfaces[other].body != body);
    let filter: ReliefFilter = ReliefFilter::default().with_tolerance(tolerance).with_ignored(others);
    let mut triangles =
        triangles_in(level, region, &filter).map_err(|error| error.within(format!("entity {entity}")))?;
    triangles.retain(|triangle| level.bodies.owner(triangle.polygon()) == Some(entity));
    Ok(welded(&triangles, surface.to_world().inverse()))
}
