//! Random scenes, and the brute-force measurements that frames and bakes are tested against.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use basrelief::glam::{DMat2, DQuat, DVec2, DVec3, Vec2, Vec3};
use basrelief::*;
use fastrand::Rng;

pub const SIZE: [u32; 2] = [320, 200];

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + rng.f64() * (high - low)
}

pub fn direction(rng: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| between(rng, -1.0, 1.0))).normalize()
}

/// Waves, a plateau with a step, a few spikes and a little noise, from 0 to 1.
pub fn rough_map(rng: &mut Rng, width: u32, height: u32) -> HeightMap {
    let [a, b, step] = [(); 3].map(|()| rng.f32());
    HeightMap::from_fn(width, height, |x, y| match rng.u32(..400) {
        0 => 1.0,
        _ if (x as f32) < step * width as f32 / 2.0 && y % 40 < 25 => 0.25,
        _ => 0.5 + 0.3 * (x as f32 * a * 0.3).sin() * (y as f32 * b * 0.3 + 1.0).cos() + rng.f32() * 0.03,
    })
    .unwrap()
}

pub fn level_map(value: f32) -> HeightMap {
    HeightMap::from_fn(8, 8, |_, _| value).unwrap()
}

/// The oracle's copy of a material.
#[derive(Clone)]
pub struct Look {
    pub id: MaterialId,
    pub scale: f64,
    pub midlevel: f64,
    pub wrap: Wrap,
    pub terrain: bool,
}

/// A triangle, or a parallelogram given by three of its corners.
pub struct Face {
    pub look: Look,
    pub positions: [DVec3; 3],
    pub normals: [DVec3; 3],
    pub uvs: [DVec2; 3],
    pub parallelogram: bool,
}

#[derive(Default)]
pub struct World {
    pub scene: Scene,
    pub faces: HashMap<PolygonId, Face>,
}

impl World {
    pub fn look(&mut self, map: HeightMap, scale: f64, midlevel: f64, wrap: Wrap) -> Look {
        let material = Material::new(map).height_scale(scale).midlevel(midlevel).wrap(wrap);
        Look { id: self.scene.add_material(material).unwrap(), scale, midlevel, wrap, terrain: false }
    }

    pub fn random_look(&mut self, rng: &mut Rng, midlevel: f64) -> Look {
        let (width, height) = (rng.u32(20..150), rng.u32(20..150));
        let wrap = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][rng.usize(..3)];
        self.look(rough_map(rng, width, height), between(rng, 0.03, 0.15), midlevel, wrap)
    }

    pub fn add(&mut self, face: Face) -> PolygonId {
        fn corners<T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T>>(
            [a, b, c]: [T; 3],
            four: bool,
        ) -> Vec<T> {
            if four { vec![a, b, b + c - a, c] } else { vec![a, b, c] }
        }
        let polygon = Polygon::new(corners(face.positions, face.parallelogram))
            .uvs(corners(face.uvs, face.parallelogram))
            .normals(corners(face.normals, face.parallelogram));
        let id = self.scene.add_polygon(polygon, face.look.id).unwrap();
        self.faces.insert(id, face);
        id
    }

    pub fn flat(&mut self, look: &Look, positions: [DVec3; 3], uvs: [DVec2; 3], parallelogram: bool) -> PolygonId {
        let normal = (positions[1] - positions[0]).cross(positions[2] - positions[0]).normalize();
        self.add(Face { look: look.clone(), positions, normals: [normal; 3], uvs, parallelogram })
    }

    /// A parallelogram, whole or as two triangles.
    pub fn quad(&mut self, look: &Look, [a, b, c]: [DVec3; 3], [s, t, u]: [DVec2; 3], halved: bool) {
        self.flat(look, [a, b, c], [s, t, u], !halved);
        if halved {
            self.flat(look, [b, b + c - a, c], [t, t + u - s, u], false);
        }
    }

    /// Ground with one unit between samples.
    pub fn terrain(&mut self, map: HeightMap, scale: f64, at: DVec3) -> MaterialId {
        let [x, z] = [DVec3::X * f64::from(map.width() - 1), DVec3::Z * f64::from(map.height() - 1)];
        let id = self.scene.add_material(Material::terrain(map).height_scale(scale)).unwrap();
        let look = Look { id, scale, midlevel: 0.0, wrap: Wrap::Clamp, terrain: true };
        self.flat(&look, [at, at + z, at + x], [DVec2::ZERO, DVec2::Y, DVec2::X], true);
        id
    }

    /// A cube of side 2 around the origin, each face with texture coordinates of its own.
    pub fn cube(&mut self, rng: &mut Rng, looks: &[Look]) {
        for [corner, right, up] in cube_sides() {
            let (look, uvs) = (&looks[rng.usize(..looks.len())], random_uvs(rng));
            self.quad(look, [corner, corner + right, corner + up], uvs, rng.bool());
        }
    }

    /// A smooth unit sphere with a UV seam.
    pub fn sphere(&mut self, look: &Look, turn: DQuat, repeats: f64) {
        let (columns, rows) = (7, 5);
        let point = |column: u32, row: u32| {
            let (around, down) = (TAU * f64::from(column % columns) / 7.0, PI * f64::from(row) / 5.0);
            let radius = if row.is_multiple_of(rows) { 0.0 } else { down.sin() };
            turn * DVec3::new(radius * around.cos(), down.cos(), -radius * around.sin())
        };
        for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
            let halves = [([(0, 0), (0, 1), (1, 1)], row + 1 < rows), ([(0, 0), (1, 1), (1, 0)], row > 0)];
            for (steps, _) in halves.into_iter().filter(|half| half.1) {
                let positions = steps.map(|(x, y)| point(column + x, row + y));
                let uvs =
                    steps.map(|(x, y)| DVec2::new(f64::from(column + x) / 7.0, f64::from(row + y) / 5.0) * repeats);
                self.add(Face { look: look.clone(), positions, normals: positions, uvs, parallelogram: false });
            }
        }
    }

    /// A cube of one to three materials, or a sphere. At midlevel 0 no mitre cuts anything away.
    pub fn closed(rng: &mut Rng, midlevel: f64) -> Self {
        let mut world = Self::default();
        let looks: Vec<Look> = (0..rng.usize(1..4)).map(|_| world.random_look(rng, midlevel)).collect();
        match rng.bool() {
            true => world.cube(rng, &looks),
            false => world.sphere(&looks[0], DQuat::from_scaled_axis(direction(rng)), between(rng, 0.5, 2.5)),
        }
        world
    }

    /// For every height sample on every face: where it truly is, and where `meshes` put it, if they cover it.
    pub fn samples<'a>(&self, meshes: impl Fn(PolygonId) -> Vec<&'a Mesh>) -> Vec<(DVec3, Option<DVec3>)> {
        self.faces.iter().flat_map(|(&id, face)| face.samples(&self.scene, &meshes(id))).collect()
    }

    /// The largest error on screen of any sample in view, and how many such samples the frame does not cover.
    pub fn pixel_error(&self, frame: &Frame, camera: &Eye) -> (f64, usize) {
        let pieces: Vec<(PolygonId, Mesh)> = frame.pieces().map(|piece| (piece.polygon(), expanded(&piece))).collect();
        let (mut worst, mut uncovered) = (0.0_f64, 0);
        for (truth, found) in
            self.samples(|id| pieces.iter().filter(|piece| piece.0 == id).map(|piece| &piece.1).collect())
        {
            match (camera.sees(truth), found) {
                (false, _) => {}
                (true, Some(found)) => worst = worst.max(camera.pixel(truth).distance(camera.pixel(found))),
                (true, None) => uncovered += 1,
            }
        }
        (worst, uncovered)
    }
}

impl Face {
    pub fn samples(&self, scene: &Scene, meshes: &[&Mesh]) -> Vec<(DVec3, Option<DVec3>)> {
        let map = scene.material(self.look.id).unwrap().heights().unwrap();
        let size = DVec2::new(map.width().into(), map.height().into());
        let grid = |uv: DVec2| if self.look.terrain { uv * (size - 1.0) } else { uv * size - 0.5 };
        let [a, b, c] = self.uvs.map(grid);
        let mut samples = HashMap::new();
        for_each_sample([a, b, c], self.parallelogram, -1e-3, |cell, weights| {
            let [x, y] = [0, 1].map(|axis| wrapped(self.look.wrap, cell[axis], size[axis] as i64));
            if let Some(value) = map.get(x, y) {
                let offset = (f64::from(value) - self.look.midlevel) * self.look.scale;
                samples.insert(cell, (blend(self.positions, weights) + blend(self.normals, weights) * offset, None));
            }
        });
        for mesh in meshes {
            for triangle in &mesh.triangles {
                let cells = triangle.map(|index| grid(Vec2::from(mesh.uvs[index as usize]).as_dvec2()));
                let corners = triangle.map(|index| Vec3::from(mesh.positions[index as usize]).as_dvec3());
                for_each_sample(cells, false, 1e-3, |cell, weights| {
                    if let Some((truth, found)) = samples.get_mut(&cell) {
                        let here = blend(corners, weights);
                        if found.is_none_or(|other: DVec3| here.distance(*truth) < other.distance(*truth)) {
                            *found = Some(here);
                        }
                    }
                });
            }
        }
        samples.into_values().collect()
    }
}

fn wrapped(wrap: Wrap, index: i64, size: i64) -> u32 {
    let place = index.rem_euclid(size);
    (match wrap {
        Wrap::Clamp => index.clamp(0, size - 1),
        Wrap::Mirror if index.div_euclid(size) % 2 != 0 => size - 1 - place,
        _ => place,
    }) as u32
}

fn blend([a, b, c]: [DVec3; 3], weights: DVec2) -> DVec3 {
    a + (b - a) * weights.x + (c - a) * weights.y
}

/// Visits the integer points within `slack` cells of a triangle or parallelogram.
fn for_each_sample([a, b, c]: [DVec2; 3], four: bool, slack: f64, mut found: impl FnMut([i64; 2], DVec2)) {
    let span = DMat2::from_cols(b - a, c - a);
    let area = span.determinant().abs();
    if area < 1e-2 {
        return;
    }
    let far = if four { b + c - a } else { a };
    let (low, high) = (a.min(b).min(c).min(far).floor(), a.max(b).max(c).max(far).ceil());
    let heights = area / DVec2::new(a.distance(c), a.distance(b));
    for y in low.y as i64..=high.y as i64 {
        for x in low.x as i64..=high.x as i64 {
            let weights = span.inverse() * (DVec2::new(x as f64, y as f64) - a);
            let beyond = match four {
                true => ((1.0 - weights) * heights).min_element(),
                false => (1.0 - weights.x - weights.y) * area / b.distance(c),
            };
            if (weights * heights).min_element().min(beyond) >= -slack {
                found([x, y], weights);
            }
        }
    }
}

/// Turned, sheared, shifted and perhaps mirrored; or square and on whole repeats.
pub fn random_uvs(rng: &mut Rng) -> [DVec2; 3] {
    if rng.bool() {
        return [DVec2::ZERO, DVec2::X * f64::from(rng.u8(1..3)), DVec2::Y * f64::from(rng.u8(1..3))];
    }
    let (start, angle) = (direction(rng).truncate() * 2.0, between(rng, 0.0, TAU));
    let apart = between(rng, 1.0, 2.0) * if rng.bool() { 1.0 } else { -1.0 };
    let [u, v] = [angle, angle + apart].map(|angle| DVec2::from_angle(angle) * between(rng, 0.3, 2.2));
    [start, start + u, start + v]
}

/// The corner, right side and upright side of each face of a cube of side 2 around the origin.
pub fn cube_sides() -> impl Iterator<Item = [DVec3; 3]> {
    (0..3).flat_map(|axis| {
        [1.0, -1.0].map(|sign| {
            let (right, up) = (DVec3::AXES[(axis + 1) % 3] * sign, DVec3::AXES[(axis + 2) % 3]);
            [DVec3::AXES[axis] * sign - right - up, right * 2.0, up * 2.0]
        })
    })
}

/// A pinhole camera, implemented independently of the library's.
#[derive(Clone, Copy, Debug)]
pub struct Eye {
    pub at: DVec3,
    pub target: DVec3,
}

impl Eye {
    pub fn new(at: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        Self { at: at.into(), target: target.into() }
    }

    /// Looks at a model around the origin, from just outside its shell to far away.
    pub fn orbiting(rng: &mut Rng) -> Self {
        Self::new(direction(rng) * (1.9 + between(rng, -4.0, 5.0).exp2()), direction(rng) * rng.f64())
    }

    pub fn view(&self) -> View {
        View::look_at(self.at, self.target, SIZE)
    }

    /// A point's pixel coordinates, from the picture's centre.
    pub fn pixel(&self, point: DVec3) -> DVec2 {
        let forward = (self.target - self.at).normalize();
        let (right, ray) = (forward.cross(DVec3::Y).normalize(), point - self.at);
        DVec2::new(ray.dot(right), ray.dot(right.cross(forward))) / ray.dot(forward) * 100.0 / 30_f64.to_radians().tan()
    }

    pub fn sees(&self, point: DVec3) -> bool {
        (point - self.at).dot((self.target - self.at).normalize()) > 0.01
            && self.pixel(point).abs().cmple(DVec2::new(160.0, 100.0)).all()
    }
}

pub fn expanded(piece: &Piece) -> Mesh {
    let mut mesh = Mesh::new();
    piece.expand_into([0.0; 3], &mut mesh);
    mesh
}

pub fn whole(frame: &Frame) -> Mesh {
    let mut mesh = Mesh::new();
    frame.expand_into(&mut mesh);
    mesh
}

pub fn quick() -> Tessellator {
    Tessellator::new().effort(Effort::Fast)
}

pub fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> + '_ {
    mesh.triangles.iter().map(|triangle| triangle.map(|index| Vec3::from(mesh.positions[index as usize]) + 0.0))
}

/// The edges that are not traversed equally often in both directions. Only bit-equal positions are welded.
pub fn open_edges<'a>(meshes: impl IntoIterator<Item = &'a Mesh>) -> Vec<[Vec3; 2]> {
    let mut edges = Vec::new();
    for triangle in meshes.into_iter().flat_map(triangles) {
        let [a, b, c] = triangle.map(|corner| corner.to_array().map(f32::to_bits));
        edges.extend([[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], from.cmp(&to) as i32)));
    }
    edges.sort_unstable();
    let open = edges.chunk_by(|a, b| a.0 == b.0).filter(|same| same.iter().map(|edge| edge.1).sum::<i32>() != 0);
    open.map(|same| same[0].0.map(|end| Vec3::from(end.map(f32::from_bits)))).collect()
}

/// The open edges of level ground that are not on the outline of the rectangle that it covers.
pub fn inner_open_edges<'a>(meshes: impl IntoIterator<Item = &'a Mesh>, low: Vec3, high: Vec3) -> Vec<[Vec3; 2]> {
    let on = |edge: &[Vec3; 2], side: Vec3| {
        [0, 2].iter().any(|&axis| edge.iter().all(|end| (end - side)[axis].abs() < 1e-3))
    };
    open_edges(meshes).into_iter().filter(|edge| !on(edge, low) && !on(edge, high)).collect()
}

pub fn volume<'a>(meshes: impl IntoIterator<Item = &'a Mesh>) -> f64 {
    meshes.into_iter().flat_map(triangles).map(|[a, b, c]| f64::from(a.dot(b.cross(c))) / 6.0).sum()
}

/// Asks for streamed frames until nothing is pending.
pub fn settle(tessellator: &mut Tessellator, scene: &Scene, view: &View) {
    let mut calm = 0;
    for _ in 0..60_000 {
        calm = if tessellator.frame(scene, view).unwrap().pending_patches() == 0 { calm + 1 } else { 0 };
        if calm == 40 {
            return;
        } else if calm == 0 {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
    panic!("the frame never settled");
}

type Task = Box<dyn FnOnce() + Send>;

/// A pool that runs its tasks only when told to, so that a test decides what is built when.
#[derive(Clone, Default)]
pub struct HeldPool(std::sync::Arc<std::sync::Mutex<Vec<Task>>>);

impl HeldPool {
    pub fn stream(&self, tessellator: Tessellator) -> Tessellator {
        let pool = self.clone();
        tessellator.streaming_on(1, move |task| pool.0.lock().unwrap().push(task))
    }

    pub fn run(&self) {
        let tasks = std::mem::take(&mut *self.0.lock().unwrap());
        tasks.into_iter().for_each(|task| task());
    }

    /// Whether some still views come to a state in which nothing is pending, built or changed.
    pub fn comes_to_rest(&self, tessellator: &mut Tessellator, scene: &Scene, views: &[View]) -> bool {
        let mut calm = 0;
        (0..2000).any(|_| {
            let built = tessellator.cache_stats().misses;
            let busy = views.iter().filter(|view| {
                let frame = tessellator.frame(scene, view).unwrap();
                frame.pending_patches() + frame.appeared().count() + frame.removed().len() > 0
            });
            calm = if busy.count() == 0 && tessellator.cache_stats().misses == built { calm + 1 } else { 0 };
            self.run();
            calm == 300
        })
    }
}
