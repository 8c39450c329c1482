//! Random layered ground, and its heights by brute force.

use basrelief::glam::{DMat2, DVec2, DVec3, Vec3, Vec3Swizzles};
use basrelief::*;
use fastrand::Rng;

use crate::pipeline::world::*;

#[derive(Clone)]
pub struct Grid {
    pub size: [i64; 2],
    pub values: Vec<f64>,
    repeats: bool,
}

impl Grid {
    pub fn new(size: [u32; 2], repeats: bool, mut value: impl FnMut(u32, u32) -> f32) -> Self {
        let values = (0..size[0] * size[1]).map(|index| value(index % size[0], index / size[0]).into()).collect();
        Self { size: size.map(i64::from), values, repeats }
    }

    pub fn map(&self) -> HeightMap {
        let values: Vec<f32> = self.values.iter().map(|&value| value as f32).collect();
        HeightMap::from_f32(self.size[0] as u32, self.size[1] as u32, values).unwrap()
    }

    fn sides(&self) -> DVec2 {
        DVec2::new(self.size[0] as f64, self.size[1] as f64)
    }

    fn sample(&self, x: i64, y: i64) -> f64 {
        let real = |at: i64, size: i64| if self.repeats { at.rem_euclid(size) } else { at.clamp(0, size - 1) };
        self.values[(real(y, self.size[1]) * self.size[0] + real(x, self.size[0])) as usize]
    }

    pub fn at(&self, point: DVec2) -> f64 {
        bilinear(point, |x, y| self.sample(x, y))
    }

    /// Central differences, which are one-sided at the border, and none past it.
    fn change(&self, point: DVec2, [dx, dy]: [i64; 2]) -> f64 {
        let inside =
            |x: i64, y: i64| self.repeats || ((0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y));
        bilinear(point, |x, y| {
            let steps = f64::from(inside(x - dx, y - dy)) + f64::from(inside(x + dx, y + dy));
            if inside(x, y) { (self.sample(x + dx, y + dy) - self.sample(x - dx, y - dy)) / steps } else { 0.0 }
        })
    }

    fn gradient(&self, point: DVec2) -> DVec2 {
        DVec2::new(self.change(point, [1, 0]), self.change(point, [0, 1]))
    }

    /// Halves the grid by averaging 2×2 blocks.
    pub fn halved(&self) -> Self {
        let mean = |x: i64, y: i64| (0..4).map(|it| self.sample(2 * x + it % 2, 2 * y + it / 2)).sum::<f64>() / 4.0;
        Self::new(self.size.map(|side| side as u32 / 2), self.repeats, |x, y| mean(x.into(), y.into()) as f32)
    }
}

fn bilinear(point: DVec2, sample: impl Fn(i64, i64) -> f64) -> f64 {
    let (first, within) = (point.floor().as_i64vec2(), point - point.floor());
    let terms = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| {
        let weight = [1.0 - within.x, within.x][x as usize] * [1.0 - within.y, within.y][y as usize];
        if weight > 0.0 { weight * sample(first.x + x, first.y + y) } else { 0.0 }
    });
    terms.iter().sum()
}

#[derive(Clone)]
pub struct Detail {
    pub heights: Grid,
    pub repeat: f64,
    pub depth: f64,
    pub weights: Option<Grid>,
    pub slopes: Option<[f64; 3]>,
    pub altitudes: Option<[f64; 3]>,
}

impl Detail {
    pub fn new(rng: &mut Rng, size: [u32; 2], repeat: f64, depth: f64) -> Self {
        let map = rough_map(rng, size[0], size[1]);
        let heights = Grid::new(size, true, |x, y| map.get(x, y).unwrap());
        Self { heights, repeat, depth, weights: None, slopes: None, altitudes: None }
    }

    pub fn layer(&self) -> Layer {
        let mut layer = Layer::new(self.heights.map(), self.repeat, self.depth);
        layer = self.weights.iter().fold(layer, |layer, weights| layer.weights(weights.map()));
        layer = self.slopes.iter().fold(layer, |layer, &[from, to, blend]| layer.slopes(from, to, blend));
        self.altitudes.iter().fold(layer, |layer, &[from, to, blend]| layer.altitudes(from, to, blend))
    }

    pub fn texel(&self) -> DVec2 {
        self.repeat / self.heights.sides()
    }
}

/// Terrain from the origin along +x and +z.
#[derive(Clone)]
pub struct Ground {
    pub base: Grid,
    pub cell: DVec2,
    pub scale: f64,
    pub details: Vec<Detail>,
    pub softness: Option<f64>,
}

impl Ground {
    /// Two to eight layers of unequal repeats, chosen in every way, on hills that are sometimes high above zero.
    pub fn random(rng: &mut Rng) -> Self {
        let (size, lift) = ([rng.u32(6..12), rng.u32(6..12)], if rng.u8(..3) == 0 { 8.0 } else { 0.0 });
        let base = Grid::new(size, false, |_, _| lift + rng.f32());
        let (cell, scale) = (DVec2::new(between(rng, 1.2, 2.0), between(rng, 1.2, 2.0)), between(rng, 0.5, 1.5));
        let details = (0..[2, 3, 3, 8][rng.usize(..4)]).map(|_| {
            let (size, repeat) = ([rng.u32(16..45), rng.u32(16..45)], between(rng, 1.3, 2.9));
            let depth = between(rng, 0.02, 0.09) * if rng.u8(..6) == 0 { -1.0 } else { 1.0 };
            let (mut detail, size) = (Detail::new(rng, size, repeat, depth), [rng.u32(2..20), rng.u32(2..20)]);
            detail.weights =
                (rng.u8(..4) > 0).then(|| Grid::new(size, false, |_, _| (rng.f32() * 2.0 - 0.7).clamp(0.0, 1.0)));
            detail.slopes = (rng.u8(..3) == 0).then(|| [[0.0, 14.0, 6.0], [12.0, 90.0, 4.0]][rng.usize(..2)]);
            let middle = (f64::from(lift) + 0.5) * scale;
            detail.altitudes = (rng.u8(..4) == 0).then(|| [middle, [f64::INFINITY, middle + 0.3][rng.usize(..2)], 0.2]);
            detail
        });
        let details = details.collect();
        Self { base, cell, scale, details, softness: rng.bool().then(|| between(rng, 0.05, 0.5)) }
    }

    pub fn size(&self) -> DVec2 {
        (self.base.sides() - 1.0) * self.cell
    }

    pub fn layers(&self) -> Layers {
        let layers = Layers::new(self.size(), self.details.iter().map(Detail::layer));
        self.softness.into_iter().fold(layers, |layers, softness| layers.blend_by_height(softness as f32))
    }

    pub fn scene_of(&self, material: Material) -> (Scene, MaterialId) {
        let mut scene = Scene::new();
        let id = scene.add_material(material.height_scale(self.scale)).unwrap();
        scene.add_polygon(Polygon::ground(self.size()), id).unwrap();
        (scene, id)
    }

    pub fn scene(&self) -> (Scene, MaterialId) {
        self.scene_of(Material::terrain(self.base.map()).layers(self.layers()))
    }

    /// The spacing of the samples, which are at the centres of the finest texels.
    pub fn texel(&self) -> DVec2 {
        self.details.iter().map(Detail::texel).fold(DVec2::INFINITY, DVec2::min)
    }

    /// Each layer's share and height.
    pub fn shares(&self, at: DVec2) -> Vec<[f64; 2]> {
        let ramp = |value: f64, [none, all]: [f64; 2]| ((value - none) / (all - none)).clamp(0.0, 1.0);
        let band = |value: f64, [from, to, blend]: [f64; 3], open: [f64; 2], unit: fn(f64) -> f64| {
            let end = |at: f64, sign: f64| ramp(value, [unit(at - sign * blend / 2.0), unit(at + sign * blend / 2.0)]);
            (if from > open[0] { end(from, 1.0) } else { 1.0 }).min(if to < open[1] { end(to, -1.0) } else { 1.0 })
        };
        let altitude = self.base.at(at / self.cell) * self.scale;
        let steepness = || (self.base.gradient(at / self.cell) * self.scale / self.cell).length();
        let layer = |it: &Detail| {
            let weight = it.weights.as_ref().map_or(1.0, |map| map.at(at / self.size() * (map.sides() - 1.0)))
                * it.slopes.map_or(1.0, |rule| band(steepness(), rule, [0.0, 90.0], |angle| angle.to_radians().tan()))
                * it.altitudes.map_or(1.0, |rule| band(altitude, rule, [f64::MIN, f64::MAX], |height| height));
            [weight, (it.heights.at(at / it.texel() - 0.5) - 0.5) * it.depth]
        };
        let layers: Vec<[f64; 2]> = self.details.iter().map(layer).collect();
        let total: f64 = layers.iter().map(|it| it[0]).sum();
        let Some(softness) = self.softness.filter(|_| total > 0.0) else { return layers };
        let floor =
            layers.iter().zip(&self.details).map(|(it, detail)| it[0] * detail.depth.abs()).sum::<f64>() / total;
        let score = |&[weight, height]: &[f64; 2]| weight * (floor + height).max(floor / 20.0);
        let best = layers.iter().map(score).fold(0.0, f64::max);
        let kept = |layer: &[f64; 2]| (score(layer) - best * (1.0 - softness)).max(0.0);
        let all: f64 = layers.iter().map(kept).sum();
        layers.iter().map(|layer| [kept(layer) / all * total.min(1.0), layer[1]]).collect()
    }

    pub fn height(&self, at: DVec2) -> f64 {
        self.base.at(at / self.cell) * self.scale + self.shares(at).iter().map(|it| it[0] * it[1]).sum::<f64>()
    }

    pub fn point(&self, sample: [i64; 2]) -> DVec3 {
        let at = (DVec2::new(sample[0] as f64, sample[1] as f64) + 0.5) * self.texel();
        DVec3::new(at.x, self.height(at), at.y)
    }

    /// The normal from the base's slope plus each layer's weighted slope.
    pub fn normal(&self, at: DVec2) -> DVec3 {
        let own = |(it, share): (&Detail, [f64; 2])| {
            it.heights.gradient(at / it.texel() - 0.5) / it.texel() * it.depth * share[0]
        };
        let base = self.base.gradient(at / self.cell) * self.scale / self.cell;
        let slope = base + self.details.iter().zip(self.shares(at)).map(own).sum::<DVec2>();
        DVec3::new(-slope.x, 1.0, -slope.y).normalize()
    }

    pub fn anywhere(&self, rng: &mut Rng) -> DVec3 {
        let at = DVec2::new(between(rng, 0.1, 0.9), between(rng, 0.1, 0.9)) * self.size();
        DVec3::new(at.x, self.height(at), at.y)
    }

    /// A random camera, from ground level to so far away that only the base is meshed.
    pub fn eye(&self, rng: &mut Rng) -> Eye {
        let away = direction(rng).with_y(0.4) * between(rng, -1.0, 6.0).exp2();
        Eye::new(self.anywhere(rng) + away + DVec3::Y * self.scale, self.anywhere(rng))
    }

    pub fn cracks<'a>(&self, meshes: impl IntoIterator<Item = &'a Mesh>) -> usize {
        inner_open_edges(meshes, Vec3::ZERO, self.size().as_vec2().extend(0.0).xzy()).len()
    }
}

/// Calls `found` with the mesh's height at each point `(sample + shift) × step` that is under one of its triangles.
pub fn for_each_under(mesh: &Mesh, step: DVec2, shift: f64, mut found: impl FnMut([i64; 2], f64)) {
    for triangle in triangles(mesh) {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3().xz() / step - shift);
        let span = DMat2::from_cols(b - a, c - a);
        // A strip between two patches is vertical.
        if span.determinant().abs() < 1e-3 * a.distance(b).max(a.distance(c)) {
            continue;
        }
        let (low, high, solve) = (a.min(b).min(c).floor(), a.max(b).max(c).ceil(), span.inverse());
        for sample in (low.y as i64..=high.y as i64).flat_map(|y| (low.x as i64..=high.x as i64).map(move |x| [x, y])) {
            let weights = solve * (DVec2::new(sample[0] as f64, sample[1] as f64) - a);
            if weights.min_element().min(1.0 - weights.element_sum()) >= -1e-4 {
                let [a, b, c] = triangle.map(|corner| f64::from(corner.y));
                found(sample, a + (b - a) * weights.x + (c - a) * weights.y);
            }
        }
    }
}

/// The largest error on screen at the points of a lattice, and how many of the visible points the mesh covers.
pub fn pixel_error(
    mesh: &Mesh,
    eye: &Eye,
    (step, shift): (DVec2, f64),
    truth: impl Fn([i64; 2]) -> DVec3,
) -> (f64, usize) {
    let (mut worst, mut count) = (0.0_f64, 0);
    for_each_under(mesh, step, shift, |sample, height| {
        let truth = truth(sample);
        if eye.sees(truth) {
            (worst, count) = (worst.max(eye.pixel(truth).distance(eye.pixel(truth.with_y(height)))), count + 1);
        }
    });
    (worst, count)
}

impl Ground {
    pub fn pixel_error(&self, mesh: &Mesh, eye: &Eye) -> (f64, usize) {
        pixel_error(mesh, eye, (self.texel(), 0.5), |sample| self.point(sample))
    }
}
