//! A level as an editor would export it: rooms with doorways, pillars, beams, trims and stairs, all in triangles.

use basrelief::glam::{DVec2, DVec3, dvec3};
use basrelief::{Material, MaterialId, Model, Polygon, Scene};

use crate::scenes::{Shot, heights};

const ROOMS_A_SIDE: u32 = 7;
const ROOM: DVec3 = dvec3(8.0, 4.0, 8.0);
const WALL: f64 = 0.3;
/// Half the width of a doorway, and its height.
const DOOR: [f64; 2] = [1.0, 2.6];
const STEPS: u32 = 8;

/// A material, and the side of one repeat of it.
type Facing = (MaterialId, f64);

struct Builder {
    bricks: Facing,
    rock: Facing,
    studs: Facing,
    paint: Facing,
    polygons: Vec<(Polygon, MaterialId)>,
}

impl Builder {
    /// The side of a box that faces along an axis, or against it. Textures are aligned with the world.
    fn side(&mut self, [a, b]: [DVec3; 2], axis: usize, is_high: bool, (material, repeat): Facing) {
        let (low, high, [u, v]) = (a.min(b), a.max(b), [[2, 1], [0, 2], [0, 1]][axis]);
        let [across, up] = [u, v].map(|along| DVec3::AXES[along] * (high - low));
        let first: DVec3 = low + DVec3::AXES[axis] * (high - low) * f64::from(is_high);
        let mut corners: [DVec3; 4] = [first, first + across, first + across + up, first + up];
        if (across.cross(up)[axis] > 0.0) != is_high {
            corners.reverse();
        }
        for triangle in [[0, 1, 2], [0, 2, 3]].map(|indices| indices.map(|index| corners[index])) {
            let uvs: [DVec2; 3] = triangle.map(|at| DVec2::new(at[u], -at[v]) / repeat);
            self.polygons.push((Polygon::new(triangle).uvs(uvs), material));
        }
    }

    /// The four upright sides of a box, and its top or its bottom.
    fn block(&mut self, corners: [DVec3; 2], has_top: bool, facing: Facing) {
        for (axis, is_high) in [(0, false), (0, true), (2, false), (2, true), (1, has_top)] {
            self.side(corners, axis, is_high, facing);
        }
    }

    /// The inner face of one wall with its skirting, and its half of the doorway.
    fn wall(&mut self, corner: DVec3, axis: usize, is_high: bool, has_door: bool) {
        let inwards: f64 = if is_high { -1.0 } else { 1.0 };
        // A point is given by its distance along the wall, its height and its distance into the room.
        let at = |along: f64, height: f64, depth: f64| -> DVec3 {
            let across: f64 = ROOM[axis] * f64::from(is_high) + inwards * depth;
            corner + DVec3::AXES[2 - axis] * along + DVec3::Y * height + DVec3::AXES[axis] * across
        };
        let half: f64 = if has_door { DOOR[0] } else { 0.0 };
        let [start, left, right, end] = [WALL, ROOM.x / 2.0 - half, ROOM.x / 2.0 + half, ROOM.x - WALL];
        for [from, to] in [[start, left], [right, end]] {
            self.side([at(from, 0.0, WALL), at(to, ROOM.y, WALL)], axis, !is_high, self.bricks);
            let skirting: [DVec3; 2] = [at(from, 0.0, WALL), at(to, 0.2, WALL + 0.08)];
            self.side(skirting, axis, !is_high, self.paint);
            self.side(skirting, 1, true, self.paint);
        }
        if has_door {
            self.side([at(left, DOOR[1], WALL), at(right, ROOM.y, WALL)], axis, !is_high, self.bricks);
            self.side([at(left, 0.0, 0.0), at(left, DOOR[1], WALL)], 2 - axis, true, self.rock);
            self.side([at(right, 0.0, 0.0), at(right, DOOR[1], WALL)], 2 - axis, false, self.rock);
            self.side([at(left, DOOR[1], 0.0), at(right, DOOR[1], WALL)], 1, false, self.rock);
        }
    }

    fn room(&mut self, [x, z]: [u32; 2]) {
        let corner: DVec3 = dvec3(x.into(), 0.0, z.into()) * ROOM;
        let span = |low: [f64; 3], high: [f64; 3]| [corner + DVec3::from(low), corner + DVec3::from(high)];
        self.side(span([0.0; 3], [ROOM.x, 0.0, ROOM.z]), 1, true, self.rock);
        self.side(span([WALL, ROOM.y, WALL], (ROOM - dvec3(WALL, 0.0, WALL)).into()), 1, false, self.paint);
        for (axis, place) in [(0, x), (2, z)] {
            self.wall(corner, axis, false, place > 0);
            self.wall(corner, axis, true, place + 1 < ROOMS_A_SIDE);
        }
        for z in [2.0, 5.6] {
            self.block(span([WALL, 3.6, z], [ROOM.x - WALL, ROOM.y, z + 0.4]), false, self.studs);
            for x in [2.0, 5.6] {
                self.block(span([x, 0.3, z], [x + 0.4, 3.6, z + 0.4]), true, self.bricks);
                self.block(span([x - 0.1, 0.0, z - 0.1], [x + 0.5, 0.3, z + 0.5]), true, self.rock);
            }
        }
        for step in (0..STEPS).map(f64::from) {
            let (z, height) = (0.5 + 0.3 * step, 0.18 * (f64::from(STEPS) - step));
            let whole: [DVec3; 2] = span([WALL, 0.0, z], [1.6, height, z + 0.3]);
            self.side(whole, 0, true, self.bricks);
            self.side(whole, 1, true, self.rock);
            self.side([whole[0].with_y(height - 0.18), whole[1]], 2, true, self.studs);
        }
    }
}

/// A walk through a row of doorways. The level is one model, or loose polygons.
pub fn level(is_model: bool) -> Shot {
    let mut scene: Scene = Scene::new();
    let mut relief = |name: &str, depth: f64, repeat: f64| -> Facing {
        (scene.add_material(Material::new(heights(name)).height_scale(depth)).unwrap(), repeat)
    };
    let (bricks, rock, studs) = (relief("bricks", 0.03, 2.0), relief("rock", 0.04, 2.0), relief("button", 0.015, 0.4));
    let paint: Facing = (scene.add_material(Material::plain()).unwrap(), 1.0);
    let mut builder: Builder = Builder { bricks, rock, studs, paint, polygons: Vec::new() };
    (0..ROOMS_A_SIDE.pow(2)).for_each(|room| builder.room([room % ROOMS_A_SIDE, room / ROOMS_A_SIDE]));
    if is_model {
        scene.add_model(Model::new(builder.polygons).unwrap()).unwrap();
    } else {
        builder.polygons.into_iter().for_each(|(polygon, it)| _ = scene.add_polygon(polygon, it).unwrap());
    }
    let (name, eye) = (if is_model { "level/model" } else { "level/loose" }, dvec3(20.0, 1.7, 45.0));
    Shot { name, scene, material: bricks.0, eye, forward: dvec3(0.0, -0.1, -1.0), flight: DVec3::Z * -24.0 }
}
