//! Random rooms, for testing how polygons hide each other.

use basrelief::geometry::Plane;
use basrelief::glam::{DAffine3, DQuat, DVec2, DVec3, dvec3};
use basrelief::raster::{Background, Picture, Renderer};
use basrelief::*;
use fastrand::Rng;

use super::level::Tile;
use super::world::*;

const ROOM: DVec3 = dvec3(4.0, 3.0, 4.0);

pub struct Rooms {
    pub scene: Scene,
    /// The transform from the rooms' own space, in which they fill 0 to 12 along x and z.
    place: DAffine3,
}

struct Builder<'a> {
    rng: &'a mut Rng,
    place: DAffine3,
    materials: Vec<MaterialId>,
    polygons: Vec<(Polygon, MaterialId)>,
}

impl Builder<'_> {
    /// Adds a side as a few tiles of several materials, with T-junctions between them. Some tiles are missing.
    fn side(&mut self, [corner, right, up]: [DVec3; 3]) {
        let side = [self.place.transform_point3(corner), self.place.matrix3 * right, self.place.matrix3 * up];
        let uvs = [DVec2::ZERO, DVec2::X * right.length() / 2.0, DVec2::Y * up.length() / 2.0];
        let (rng, count) = (&mut *self.rng, self.materials.len());
        let mut tiles = vec![Tile::whole(side, uvs, rng.usize(..count))];
        for _ in 0..rng.usize(..4) {
            let [first, mut second] = tiles.swap_remove(rng.usize(..tiles.len())).halves(rng);
            second.material = if rng.u8(..4) == 0 { rng.usize(..count) } else { first.material };
            tiles.extend([first, second].into_iter().skip(usize::from(rng.u8(..20) == 0)));
        }
        for tile in tiles {
            self.polygons.extend(tile.polygons(rng, 0.0).into_iter().map(|it| (it, self.materials[tile.material])));
        }
    }

    fn block(&mut self, low: DVec3, high: DVec3) {
        let half = (high - low) / 2.0;
        cube_sides().for_each(|[corner, right, up]| self.side([low + half + corner * half, right * half, up * half]));
    }

    /// A thick wall, a sheet with two faces or one, or nothing. It may have a slit or a doorway.
    fn wall(&mut self, corner: DVec3, along: DVec3) {
        let (kind, gap) = (self.rng.u8(..8), [0.0, 0.0, 0.01, 0.1, 1.0][self.rng.usize(..5)]);
        let (middle, up, across) = (between(self.rng, 0.5, 2.5), DVec3::Y * ROOM.y, DVec3::ONE - along - DVec3::Y);
        for [from, to] in [[0.0, middle], [middle + gap, ROOM.x]].map(|span| span.map(|it| corner + along * it)) {
            match kind {
                0..4 => self.block(from, to + up + across * 0.3),
                4 | 5 => [[from, to - from, up], [to, from - to, up]].into_iter().for_each(|side| self.side(side)),
                6 => self.side([from, to - from, up]),
                _ => {}
            }
        }
    }
}

impl Rooms {
    /// Without `has_relief`, every material is plain.
    pub fn new(rng: &mut Rng, has_relief: bool) -> Self {
        let mut scene = Scene::new();
        let material = |kind: u32| -> Material {
            let (side, scale) = (rng.u32(8..48), [0.02, 0.05, 0.1, -0.25][rng.usize(..4)]);
            let (map, tint) = (rough_map(rng, side, side), [rng.f32(), rng.f32(), rng.f32(), 1.0]);
            let holed =
                HeightMap::from_fn(side, side, |x, y| if x < 3 && y < 5 { f32::NAN } else { map.get(x, y).unwrap() });
            match kind {
                _ if kind < 2 || !has_relief => Material::plain(),
                2 => Material::new(holed.unwrap()),
                3 => Material::new(map).edge_fade(0.2),
                _ => Material::new(map),
            }
            .height_scale(scale)
            .midlevel(rng.f64())
            .tint(tint)
        };
        let materials = (0..10).map(material).map(|material| scene.add_material(material).unwrap()).collect();
        let turn = DQuat::from_scaled_axis(direction(rng) * [0.0, 0.1, 1.0][rng.usize(..3)]);
        let place = DAffine3::from_rotation_translation(turn, direction(rng) * [0.0, 1e4][rng.usize(..2)]);
        let mut builder = Builder { rng, place, materials, polygons: Vec::new() };
        for room in 0..9 {
            let corner = dvec3((room % 3).into(), 0.0, (room / 3).into()) * ROOM;
            builder.side([corner, DVec3::Z * ROOM, DVec3::X * ROOM]);
            if builder.rng.u8(..3) > 0 {
                builder.side([corner + DVec3::Y * ROOM, DVec3::X * ROOM, DVec3::Z * ROOM]);
            }
            [DVec3::X, DVec3::Z].into_iter().for_each(|along| builder.wall(corner, along));
            let prop = corner + (direction(builder.rng).abs() * 3.0).with_y(0.0);
            let size = direction(builder.rng).abs() + 0.1;
            builder.block(prop, prop + size);
        }
        // A round column, whose faces are smooth.
        let around = |step: u32| DQuat::from_rotation_y(f64::from(step % 8) * std::f64::consts::FRAC_PI_4) * DVec3::Z;
        for step in 0..8 {
            let corners = [(step, 0.0), (step + 1, 0.0), (step + 1, 3.0), (step, 3.0)];
            let positions = corners.map(|(step, y)| place.transform_point3(dvec3(6.0, y, 6.0) + around(step) * 0.7));
            let polygon = Polygon::new(positions).uvs(corners.map(|(step, y)| [f64::from(step) / 4.0, y / 2.0]));
            builder.polygons.push((polygon.normals(corners.map(|it| turn * around(it.0))), builder.materials[9]));
        }
        match builder.rng.bool() {
            true => _ = scene.add_model(Model::new(builder.polygons).unwrap()).unwrap(),
            false => builder.polygons.into_iter().for_each(|(polygon, it)| _ = scene.add_polygon(polygon, it).unwrap()),
        }
        Self { scene, place }
    }

    /// A camera anywhere in the rooms, even inside a wall.
    pub fn eye(&self, rng: &mut Rng) -> Eye {
        let at = dvec3(rng.f64(), rng.f64(), rng.f64()) * dvec3(12.0, 3.2, 12.0);
        let target = dvec3(rng.f64(), rng.f64(), rng.f64()) * dvec3(12.0, 3.0, 12.0);
        Eye::new(self.place.transform_point3(at), self.place.transform_point3(target))
    }

    /// A view with a random projection, and possibly a clip plane that cuts the walls open.
    pub fn view(&self, rng: &mut Rng) -> View {
        let Eye { at, target } = self.eye(rng);
        let view = View::look_at(at, target, [[256, 160], [150, 230], [500, 120]][rng.usize(..3)]).pixel_error(2.0);
        let plane = Plane::through(at.lerp(target, rng.f64()), target - at + direction(rng) * 5.0).unwrap();
        match rng.u8(..12) {
            0 => view.orthographic(between(rng, 2.0, 12.0)).depth_range(between(rng, -6.0, 2.0), 40.0),
            1 => view.depth_range(between(rng, 0.1, 3.0), between(rng, 6.0, 20.0)),
            2 | 3 => view.clip_plane(plane),
            4 => view.reflected(plane.flipped()),
            5 => view.fov_degrees([15.0, 120.0][rng.usize(..2)]),
            6 => view.up(direction(rng)).detail(rng.bool()),
            _ => view,
        }
    }
}

pub fn drawn(frame: &Frame, view: &View, renderer: &mut Renderer) -> Picture {
    let mut picture = Picture::new(view.size()[0], view.size()[1]).unwrap();
    renderer.draw(frame, &mut picture).unwrap();
    picture
}

pub fn renderer() -> Renderer {
    Renderer::new().background(Background::Transparent)
}

pub fn differing(a: &Picture, b: &Picture) -> usize {
    a.pixels().iter().zip(b.pixels()).filter(|(a, b)| a != b).count()
}

pub fn all_triangles(frame: &Frame) -> usize {
    frame.pieces().map(|piece| piece.triangle_count()).sum()
}
