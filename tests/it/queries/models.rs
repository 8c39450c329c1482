//! Small scenes with every feature that shapes the surface.

use std::f64::consts::TAU;

use basrelief::glam::{DAffine3, DQuat, DVec2, DVec3};
use basrelief::{ColorMap, HeightMap, Material, Polygon, Scene, Wrap};

use super::{add, scene_of, unit_floor};
use crate::pipeline::level::solid;

pub type Named = (&'static str, Scene);

/// A cube from −1 to 1. Each face has its own part of the texture.
pub fn cube() -> Vec<Polygon> {
    let faces = (0..6).map(|face| {
        let sign = [1.0, -1.0][face / 3];
        let [out, right, up] = [0, 1, 2].map(|step| DVec3::AXES[(face + step) % 3]);
        let (out, right) = (out * sign, right * sign);
        let uvs = [DVec2::Y, DVec2::ONE, DVec2::X, DVec2::ZERO].map(|uv| uv + DVec2::new(0.17, 0.29) * face as f64);
        Polygon::new([out - right - up, out + right - up, out + right + up, out - right + up]).uvs(uvs)
    });
    faces.collect()
}

/// Flat faces with the texture laid on each from its first corner, and each cut into `parts²` triangles.
fn flat_triangles(faces: impl IntoIterator<Item = [DVec3; 3]>, parts: u32) -> Vec<Polygon> {
    let mut polygons = Vec::new();
    for [a, b, c] in faces {
        let (right, normal) = ((b - a).normalize(), (b - a).cross(c - a).normalize());
        let point = |(i, j): (u32, u32)| {
            (a * f64::from(parts - i - j) + b * f64::from(i) + c * f64::from(j)) / f64::from(parts)
        };
        for (i, j) in (0..parts).flat_map(|i| (0..parts - i).map(move |j| (i, j))) {
            let halves = [[(i, j), (i + 1, j), (i, j + 1)], [(i + 1, j), (i + 1, j + 1), (i, j + 1)]];
            for corners in halves[..1 + usize::from(i + j + 1 < parts)].iter().map(|half| half.map(point)) {
                let uvs = corners.map(|at| DVec2::new((at - a).dot(right), (at - a).dot(right.cross(normal))) * 0.4);
                polygons.push(Polygon::new(corners).uvs(uvs));
            }
        }
    }
    polygons
}

/// Two pyramids on one ring of corners. The flatter they are, the sharper the edges of the ring.
fn spindle(sides: u32, height: f64, parts: u32) -> Vec<Polygon> {
    let ring = |index: u32| DQuat::from_rotation_y(f64::from(index % sides) / f64::from(sides) * TAU) * DVec3::X * 2.0;
    let tip = DVec3::Y * height;
    flat_triangles((0..sides).flat_map(|i| [[ring(i), ring(i + 1), tip], [ring(i + 1), ring(i), -tip]]), parts)
}

/// A ball of radius 1 with smooth normals, a UV seam and two poles.
fn ball() -> Vec<Polygon> {
    let corner = |(x, y): (u32, u32)| {
        let (around, down) = (f64::from(x % 8) / 8.0 * TAU, f64::from(y) / 10.0 * TAU);
        let position = DVec3::new(around.sin() * down.sin(), down.cos(), around.cos() * down.sin());
        (position, DVec2::new(f64::from(x) * 0.22, f64::from(y) * 0.19))
    };
    let quads =
        (0..40).map(|i| (i % 8, i / 8)).map(|(x, y)| [(x, y), (x, y + 1), (x + 1, y + 1), (x + 1, y)].map(corner));
    quads.map(|quad| Polygon::new(quad.map(|c| c.0)).normals(quad.map(|c| c.0)).uvs(quad.map(|c| c.1))).collect()
}

/// Smooth sides between two flat caps. The upper cap has the radius `top`.
fn drum(top: f64) -> Vec<Polygon> {
    let out = |index: u32| DQuat::from_rotation_y(f64::from(index % 9) / 9.0 * TAU) * DVec3::X;
    let at = |index: u32, y: f64| out(index) * if y > 0.0 { top } else { 1.3 } + DVec3::Y * y;
    let sides = (0..9).map(|i| [(i, -1.0), (i + 1, -1.0), (i + 1, 1.0), (i, 1.0)]).map(|quad| {
        Polygon::new(quad.map(|(i, y)| at(i, y)))
            .normals(quad.map(|(i, _)| out(i) * 2.0 + DVec3::Y * (1.3 - top)))
            .uvs(quad.map(|(i, y)| [f64::from(i) * 0.21, -y * 0.4]))
    });
    let lids = [1.0, -1.0].map(|y| {
        let corners = (0..9).map(move |i| at(if y > 0.0 { i } else { 9 - i }, y));
        Polygon::new(corners.clone()).uvs(corners.map(|corner| [corner.x * 0.4, corner.z * 0.4]))
    });
    sides.chain(lids).collect()
}

/// An L-shaped block: concave lids and an inner edge. The origin is in its corner.
fn ell() -> Vec<Polygon> {
    let outline = [[-1.0, -1.0], [-1.0, 2.5], [0.8, 2.5], [0.8, 0.8], [2.5, 0.8], [2.5, -1.0]];
    let at = |index: usize, y: f64| DVec3::new(outline[index % 6][0], y, outline[index % 6][1]);
    let walls = (0..6).map(|i| Polygon::quad(at(i, -1.0), at(i + 1, -1.0) - at(i, -1.0), DVec3::Y * 2.0, [0.9, 0.7]));
    let lids = [1.0, -1.0].map(|y| {
        let corners = (0..6).map(move |i| at(if y > 0.0 { i } else { 6 - i }, y));
        Polygon::new(corners.clone()).uvs(corners.map(|corner| [corner.x * 0.3, corner.z * 0.3]))
    });
    walls.chain(lids).collect()
}

fn turned(polygons: Vec<Polygon>, scale: DVec3) -> Vec<Polygon> {
    let turn = DQuat::from_axis_angle(DVec3::new(0.36, 0.48, 0.8), 0.9);
    let transform = DAffine3::from_scale_rotation_translation(scale, turn, DVec3::ZERO);
    polygons.into_iter().map(|polygon| polygon.transform(transform.to_cols_array_2d())).collect()
}

/// Closed models. Each contains the ball of radius 0.2 around the origin.
pub fn closed(map: &HeightMap) -> Vec<Named> {
    let relief = |midlevel: f64| Material::new(map.clone()).height_scale(0.15).midlevel(midlevel);
    let mixed = |first: Material, rest: Material| {
        let mut faces = cube();
        let mut scene = scene_of(faces.split_off(2), rest);
        add(&mut scene, faces, first);
        scene
    };
    let mut finned =
        scene_of([Polygon::quad([1.0, -1.0, 1.0], [0.7, 0.0, 0.7], [0.0, 2.0, 0.0], [0.5, 1.0])], relief(0.0));
    add(&mut finned, cube(), relief(0.0));
    vec![
        ("bevelled cube", scene_of(cube(), relief(0.0))),
        ("mitred cube", scene_of(cube(), relief(1.0))),
        ("mirrored cube", scene_of(turned(cube(), DVec3::new(-1.0, 1.2, 0.9)), relief(0.5).wrap(Wrap::Mirror))),
        ("cube with plain faces", mixed(Material::plain(), relief(0.5))),
        ("cube with faded faces", mixed(Material::plain(), relief(0.3).edge_fade(0.6))),
        ("cube of two depths", mixed(relief(0.5).height_scale(0.02), relief(0.2).height_scale(-0.2))),
        ("cube with a fin", finned),
        ("octahedron", scene_of(spindle(4, 2.0, 1), relief(0.6))),
        ("sharp spindle", scene_of(turned(spindle(3, 0.8, 1), DVec3::ONE), relief(0.5))),
        ("finely cut spindle", scene_of(turned(spindle(5, 0.8, 8), DVec3::ONE), relief(0.9))),
        ("ball", scene_of(ball(), relief(0.5))),
        ("drum", scene_of(drum(1.3), relief(0.7))),
        ("cone", scene_of(turned(drum(0.4), DVec3::ONE), relief(0.6))),
        ("ell", scene_of(ell(), relief(0.5))),
    ]
}

/// Open surfaces.
pub fn open(map: &HeightMap) -> Vec<Named> {
    let relief = || Material::new(map.clone()).height_scale(0.1);
    let slanted = |u: Wrap, v: Wrap| {
        let material = relief().wrap_each(u, v).uv_transform([1.9, 0.7], [0.5, -1.6], [-0.8, 0.4]);
        scene_of(turned(vec![unit_floor()], DVec3::new(2.0, 1.0, 1.5)), material)
    };
    let sample = |x: u32, y: u32| map.get(x, y).filter(|_| !(x * 7 + y * 13).is_multiple_of(41) && (x > 5 || y > 3));
    let holed = HeightMap::from_fn(map.width(), map.height(), |x, y| sample(x, y).unwrap_or(f32::NAN)).unwrap();
    let pixels = (0..64).flat_map(|index| [90, 140, 60, if index % 11 == 3 { 0 } else { 255 }]);
    let leaf = ColorMap::from_rgba8(8, 8, pixels.collect::<Vec<u8>>()).unwrap();

    let ground = || Polygon::terrain(map, [1.0 / f64::from(map.width() - 1), 1.0 / f64::from(map.height() - 1)]);
    let tiles = (0..4).map(|tile| ground().translate([f64::from(tile % 2), 0.0, f64::from(tile / 2)]));
    let bent = unit_floor().normals([[-0.6, 1.0, 0.5], [0.6, 1.0, 0.5], [0.6, 1.0, -0.5], [-0.6, 1.0, -0.5]]);
    let twisted = Polygon::new([[0.0, 0.0, 1.0], [1.0, 0.3, 1.0], [1.0, 0.0, 0.0], [0.0, 0.2, 0.0]]);
    let mut wall = scene_of([unit_floor()], Material::plain());
    add(&mut wall, [Polygon::quad([0.0; 3], DVec3::X, DVec3::Y, [1.0, 1.0])], relief().edge_fade(0.4));
    vec![
        ("terrain", scene_of([ground()], Material::terrain(map.clone()).height_scale(0.3))),
        ("tiles", scene_of(tiles, Material::terrain(map.clone()).height_scale(0.2))),
        ("repeated", slanted(Wrap::Repeat, Wrap::Repeat)),
        ("mirrored", slanted(Wrap::Mirror, Wrap::Mirror)),
        ("clamped", slanted(Wrap::Clamp, Wrap::Clamp)),
        ("mixed wraps", slanted(Wrap::Mirror, Wrap::Repeat)),
        ("inverted", scene_of([unit_floor()], relief().height_scale(-0.2))),
        ("leaning", scene_of([unit_floor().normals([[0.5, 1.0, 0.2]; 4])], relief())),
        ("bent", scene_of([bent], relief().height_scale(0.3))),
        ("twisted", scene_of([twisted.uvs([[0.0, 1.0], [1.2, 1.0], [1.0, 0.0], [0.0, 0.0]])], relief())),
        ("holes", scene_of(cube(), Material::new(holed).height_scale(0.15))),
        ("cut-outs", scene_of([unit_floor()], relief().color_map(leaf).alpha_cutoff(0.5))),
        ("faded wall", wall),
    ]
}

pub fn all(map: &HeightMap) -> impl Iterator<Item = Named> {
    closed(map).into_iter().chain(open(map))
}

/// Scenes whose edges and mitres are hard cases for the search.
pub fn awkward(map: &HeightMap) -> Vec<Named> {
    let sunk = || Material::new(map.clone()).height_scale(0.1).midlevel(1.0);
    let stretched = spindle(3, 0.15, 2).into_iter().map(|polygon| polygon.uvs([[0.0, 0.0], [0.7, 0.1], [0.2, 0.6]]));
    vec![
        ("loose tiles with T-junctions", solid(6)),
        ("model with T-junctions", solid(1)),
        ("models with T-junctions", solid(11)),
        // Its mitres would slide the relief far past its polygons, which are smaller than the relief is deep.
        ("sharp shard", scene_of(turned(stretched.collect(), DVec3::splat(0.04)), sunk())),
        ("small drum", scene_of(turned(drum(0.4), DVec3::splat(0.1)), sunk())),
    ]
}
