//! Random matrices in engines' conventions, and a brute-force reference for what they show.

use basrelief::geometry::ClipSpace;
use basrelief::glam::dcamera::rh::view::look_at_mat4;
use basrelief::glam::{DMat4, DQuat, DVec2, DVec3, DVec4, UVec2, dvec2, dvec3, dvec4};
use basrelief::*;
use fastrand::Rng;

use crate::pipeline::world::*;

#[derive(Clone, Copy, Debug)]
pub struct Rig {
    pub view: DMat4,
    pub projection: DMat4,
    pub space: ClipSpace,
    pub size: [u32; 2],
    is_left_handed: bool,
}

/// A projection from the picture's sides (at depth 1 in perspective) and the near and far planes. Depth is from 0 to 1.
pub fn projection(perspective: bool, [low, high]: [DVec2; 2], [near, far]: [f64; 2]) -> DMat4 {
    let (scale, offset) = (2.0 / (high - low), (high + low) / (low - high));
    let weight = if perspective { DVec4::NEG_Z } else { DVec4::W };
    let depth = dvec4(0.0, 0.0, -1.0, -near) / if perspective { 1.0 - near / far } else { far - near };
    rows([DVec4::X * scale.x + weight * offset.x, DVec4::Y * scale.y + weight * offset.y, depth, weight])
}

fn rows([x, y, z, w]: [DVec4; 4]) -> DMat4 {
    DMat4::from_cols(x, y, z, w).transpose()
}

fn in_f32(matrix: DMat4) -> DMat4 {
    DMat4::from_cols_array(&matrix.to_cols_array().map(|it| f64::from(it as f32)))
}

impl Rig {
    pub fn new(eye: Eye, projection: DMat4, size: [u32; 2]) -> Self {
        let view = look_at_mat4(eye.at, eye.target, DVec3::Y);
        Self { view, projection, space: ClipSpace::ZeroToOne, size, is_left_handed: false }
    }

    /// A camera with the eye's target somewhere in its picture, possibly far from the centre.
    pub fn random(rng: &mut Rng, eye: Eye, perspective: bool) -> Self {
        let (size, distance) = ([[200, 130], [110, 170], [260, 90]][rng.usize(..3)], eye.at.distance(eye.target));
        let squeeze = [1.0, 1.0, 0.5, 1.7][rng.usize(..4)] * f64::from(size[0]) / f64::from(size[1]);
        let half = dvec2(squeeze, 1.0) * between(rng, 0.2, 0.6) * if perspective { 1.0 } else { distance };
        let middle = direction(rng).truncate() * half * [0.0, 0.4, 3.0][rng.usize(..3)];
        let near = distance * if perspective { [0.003, 0.2][rng.usize(..2)] } else { between(rng, -1.0, 0.3) };
        let far = if perspective && rng.bool() { f64::INFINITY } else { distance * between(rng, 1.1, 4.0) };
        let mut rig = Self::new(eye, projection(perspective, [middle - half, middle + half], [near, far]), size);
        let aim = match perspective {
            true => DMat4::from_quat(DQuat::from_rotation_arc(DVec3::NEG_Z, middle.extend(-1.0).normalize())),
            false => DMat4::from_translation(middle.extend(0.0)),
        };
        rig.view = aim * rig.view;
        if rng.u8(..4) == 0 {
            let normal = aim.transform_vector3(DVec3::NEG_Z + direction(rng) * 0.6).normalize();
            let point = aim.transform_point3(DVec3::NEG_Z * distance * between(rng, 0.2, 0.9));
            let near = normal.extend(-normal.dot(point)) * if perspective { 0.3 } else { 0.2 / distance };
            rig.projection = rows([rig.projection.row(0), rig.projection.row(1), near, rig.projection.row(3)]);
        }
        rig.in_any_convention(rng)
    }

    /// The same frustum, though its picture may be mirrored or on its side.
    pub fn in_any_convention(mut self, rng: &mut Rng) -> Self {
        let [mut x, mut y, mut z, w] = [0, 1, 2, 3].map(|row| self.projection.row(row));
        match rng.u8(..6) {
            0 => x = -x,
            1 => (x, y, self.size) = (-y, x, [self.size[1], self.size[0]]),
            _ => {}
        }
        z = if rng.bool() { w - z } else { z };
        self.space = [ClipSpace::ZeroToOne, ClipSpace::MinusOneToOne, ClipSpace::ZeroToOneYDown][rng.usize(..3)];
        match self.space {
            ClipSpace::MinusOneToOne => z = z * 2.0 - w,
            ClipSpace::ZeroToOneYDown => y = -y,
            _ => {}
        }
        self.is_left_handed = rng.bool();
        let hands = dvec3([1.0, -1.0][rng.usize(..2)], 1.0, if self.is_left_handed { -1.0 } else { 1.0 });
        let units = DMat4::from_scale(hands * [DVec3::ONE, DVec3::splat(37.0), dvec3(0.1, 0.3, 0.2)][rng.usize(..3)]);
        (self.view, self.projection) = (units * self.view, rows([x, y, z, w]) * units.inverse());
        Self { view: in_f32(self.view), projection: in_f32(self.projection), ..self }
    }

    /// With its picture shifted by some pixels.
    pub fn jittered(self, pixels: DVec2) -> Self {
        let shift = DMat4::from_translation((pixels * 2.0 / self.picture()).extend(0.0));
        Self { projection: in_f32(shift * self.projection), ..self }
    }

    /// The camera moved by `motion`.
    pub fn moved(self, motion: DMat4) -> Self {
        Self { view: self.view * motion.inverse(), ..self }
    }

    /// The camera rotated about its eye.
    pub fn turned(self, turn: DQuat) -> Self {
        let eye = DMat4::from_translation(self.view.inverse().w_axis.truncate());
        self.moved(eye * DMat4::from_quat(turn) * eye.inverse())
    }

    pub fn view(&self) -> View {
        match self.is_left_handed {
            true => View::from_left_handed_matrices(self.view, self.projection, self.space, self.size),
            false => View::from_matrices(self.view, self.projection, self.space, self.size),
        }
    }

    fn picture(&self) -> DVec2 {
        UVec2::from(self.size).as_dvec2()
    }

    fn clip(&self, point: DVec3) -> DVec4 {
        self.projection * (self.view * point.extend(1.0))
    }

    fn downwards(&self) -> DVec2 {
        dvec2(1.0, if self.space == ClipSpace::ZeroToOneYDown { 1.0 } else { -1.0 })
    }

    /// A point's pixel coordinates, from the picture's top left corner.
    pub fn pixel(&self, point: DVec3) -> DVec2 {
        let clip = self.clip(point);
        (dvec2(clip.x, clip.y) / clip.w * self.downwards() + 1.0) * self.picture() / 2.0
    }

    pub fn sees(&self, point: DVec3) -> bool {
        let [x, y, z, w] = self.clip(point).to_array();
        x.abs().max(y.abs()) <= w && z <= w && z >= if self.space == ClipSpace::MinusOneToOne { -w } else { 0.0 }
    }

    /// A point of the line of sight through a pixel, and its step for one world unit of depth.
    fn lines_of_sight(&self) -> impl Fn(DVec2) -> [DVec3; 2] {
        let (to_view, to_world) = (self.projection.inverse(), self.view.inverse());
        let ahead = to_world.z_axis.truncate().normalize() * if self.is_left_handed { 1.0 } else { -1.0 };
        move |pixel| {
            let place = (pixel * 2.0 / self.picture() - 1.0) * self.downwards();
            let [a, b] = [0.3, 0.6].map(|depth| to_world * to_view * place.extend(depth).extend(1.0));
            let along = a.truncate() * b.w - b.truncate() * a.w;
            let (point, step) = (a.truncate() / a.w, along / along.dot(ahead));
            [point - step * (point - to_world.w_axis.truncate()).dot(ahead), step]
        }
    }

    /// The depth of the nearest front face at each pixel, top row first; infinite where there is none.
    pub fn depths(&self, mesh: &Mesh) -> Vec<f64> {
        let ([width, height], line) = (self.size, self.lines_of_sight());
        let middle = |index: u32| dvec2((index % width).into(), (index / width).into()) + 0.5;
        let lines: Vec<[DVec3; 2]> = (0..width * height).map(|index| line(middle(index))).collect();
        let mut depths = vec![f64::INFINITY; lines.len()];
        for corners @ [a, b, c] in triangles(mesh).map(|triangle| triangle.map(|corner| corner.as_dvec3())) {
            let (normal, [p, q, r]) = ((b - a).cross(c - a), corners.map(|corner| self.pixel(corner)));
            let [low, high] = match corners.iter().filter(|&&corner| self.clip(corner).w > 0.0).count() {
                0 => continue,
                3 => [p.min(q).min(r), (p.max(q).max(r) + 1.0).min(self.picture())].map(|it| it.as_uvec2()),
                _ => [UVec2::ZERO, self.size.into()],
            };
            for index in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| (y * width + x) as usize)) {
                let [start, step] = lines[index];
                let depth = normal.dot(a - start) / normal.dot(step);
                let point = start + step * depth;
                let is_inside =
                    || [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| (q - p).cross(point - p).dot(normal) >= 0.0);
                if normal.dot(step) < 0.0 && depth < depths[index] && is_inside() && self.sees(point) {
                    depths[index] = depth;
                }
            }
        }
        depths
    }

    /// The largest error on screen of the visible samples. Asserts that the mesh covers them all.
    #[track_caller]
    pub fn error(&self, samples: &[(DVec3, Option<DVec3>)]) -> f64 {
        let seen = samples.iter().filter(|(truth, _)| self.sees(*truth));
        seen.map(|&(truth, found)| self.pixel(truth).distance(self.pixel(found.expect("a sample is uncovered"))))
            .fold(0.0, f64::max)
    }

    /// Asserts that two meshes give the same picture. Returns the count of covered pixels.
    #[track_caller]
    pub fn assert_same(&self, one: &Mesh, other: &Mesh, name: impl std::fmt::Debug) -> usize {
        let [ours, truth] = [one, other].map(|mesh| self.depths(mesh));
        let changed = ours.iter().zip(&truth).filter(|&(a, b)| a != b && (a - b).abs() > 1e-6 * a.min(*b).abs());
        assert_eq!(changed.count(), 0, "{name:?}: {self:?}");
        truth.iter().filter(|depth| depth.is_finite()).count()
    }
}

/// Every height sample: where it truly is, and where a frame puts it.
pub fn samples(world: &World, frame: &Frame) -> Vec<(DVec3, Option<DVec3>)> {
    let pieces: Vec<(PolygonId, Mesh)> = frame.pieces().map(|piece| (piece.polygon(), expanded(&piece))).collect();
    world.samples(|id| pieces.iter().filter(|piece| piece.0 == id).map(|piece| &piece.1).collect())
}

/// Ground or a closed model, and a camera that looks at it.
pub fn subject(rng: &mut Rng) -> (World, Eye) {
    if rng.bool() {
        return (World::closed(rng, 0.0), Eye::new(direction(rng) * between(rng, 2.0, 6.0), direction(rng)));
    }
    let (world, size) = crate::pipeline::guarantees::ground(rng);
    (world, crate::pipeline::guarantees::over(rng, size))
}

pub fn ids(frame: &Frame) -> Vec<PieceId> {
    frame.pieces().map(|piece| piece.id()).collect()
}

pub fn changes(frame: &Frame) -> usize {
    frame.appeared().count() + frame.removed().len()
}
