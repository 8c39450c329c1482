//! Triangles for a physics engine.

use basrelief::geometry::Aabb;
use basrelief::{Stamp, Triangle};
use bevy::asset::RenderAssetUsages;
use bevy::math::DAffine3;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::answers::narrowed;
use super::filter::ReliefFilter;
use crate::level::{Body, Level, Surface};

fn triangles_in(level: &Level, [low, high]: [Vec3; 2], filter: &ReliefFilter) -> basrelief::Result<Vec<Triangle>> {
    let (region, mut triangles) = (Aabb::new(low.as_dvec3().to_array(), high.as_dvec3().to_array()), Vec::new());
    filter.query(level).triangles_in(&region, &mut triangles).map(|()| triangles)
}

/// Merges equal corners into one vertex, and drops the triangles that collapse.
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

/// A bounding box of all a surface's relief, padded by `room`.
fn reach(level: &Level, surface: &Surface, room: f32) -> [Vec3; 2] {
    let ([low, high], own) = (surface.bounds(), surface.stuff.reach(&level.scene));
    let is_near = |stamp: &&Stamp| match stamp.instance() {
        Some(instance) => surface.body == Some(Body::Instance(instance)),
        None => {
            let point: Vec3 = narrowed(stamp.point());
            f64::from(point.distance(point.clamp(low, high))) <= own + 2.0 * (stamp.radius() + stamp.get_reach())
        }
    };
    let depth = |stamp: &Stamp| {
        let most: f32 = stamp.brush().heights().range().into_iter().flatten().map(f32::abs).fold(1.0, f32::max);
        stamp.depth().abs() * f64::from(most) + stamp.get_reach()
    };
    let stamped: f64 = level.scene.stamps().map(|(_, stamp)| stamp).filter(is_near).map(depth).sum();
    // A mitre slides a point along its face too.
    let padding: f32 = 2.0 * (own + stamped) as f32 + room;
    [low - padding, high + padding]
}

pub(super) fn mesh_of(level: &Level, entity: Entity, tolerance: f32) -> Result<Mesh> {
    let missing =
        || format!("entity {entity}: it has no relief now; wait until it is visible and its assets have loaded");
    let surface: &Surface = level.surfaces.get(&entity).ok_or_else(missing)?;
    let region: [Vec3; 2] = reach(level, surface, tolerance.max(1e-3));
    let meets = |[low, high]: [Vec3; 2]| low.cmple(region[1]).all() && high.cmpge(region[0]).all();
    let others = level.surfaces.iter().filter(|(_, it)| it.body != surface.body && meets(it.bounds())).map(|it| *it.0);
    let filter: ReliefFilter = ReliefFilter::default().with_tolerance(tolerance).with_ignored(others);
    let mut triangles =
        triangles_in(level, region, &filter).map_err(|error| error.within(format!("entity {entity}")))?;
    triangles.retain(|triangle| level.bodies.owner(triangle.polygon()) == Some(entity));
    Ok(welded(&triangles, surface.to_world().inverse()))
}
