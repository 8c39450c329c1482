//! The triangle count of layered ground, compared with uniform dicing at the same measured error.
//!
//! The comparison favours dicing. In each ring around the eye it gets the widest square cells that are within the
//! error, and only its triangles inside the picture count. Both errors are measured at the same random points of the
//! ground.

use basrelief::glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use basrelief::{Mesh, Scene, Tessellator, View};
use parry3d::math::Vector;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;

use crate::layers::{PLACES, layered_country, pose};
use crate::scenes::SIZE;

/// The ratios between successive ring radii, and between successive cell widths.
const RING: f64 = std::f64::consts::SQRT_2;
const WIDTHS: f64 = 1.1;
/// Points that are tried in each ring. About a quarter are in the picture.
const POINTS: u32 = 12_000;
/// The layers are meshed as far as about here.
const NEAR: f64 = 128.0;

struct Camera {
    eye: DVec3,
    forward: DVec3,
}

impl Camera {
    /// A point's pixel position relative to the picture's centre, or `None` outside the picture.
    fn pixel(&self, point: DVec3) -> Option<DVec2> {
        let (right, ray, half) =
            (self.forward.cross(DVec3::Y).normalize(), point - self.eye, DVec2::from(SIZE.map(f64::from)) / 2.0);
        let pixel = DVec2::new(ray.dot(right), ray.dot(right.cross(self.forward))) / ray.dot(self.forward)
            * half.y
            * 3.0_f64.sqrt();
        (ray.dot(self.forward) > 0.0 && pixel.abs().cmple(half).all()).then_some(pixel)
    }

    /// The error in pixels if a point of the ground is drawn at `height`.
    fn error(&self, point: DVec3, height: f64) -> f64 {
        self.pixel(point).zip(self.pixel(point.with_y(height))).map_or(0.0, |(truth, shown)| truth.distance(shown))
    }
}

struct Ring {
    radius: f64,
    /// The area of the ring's ground that is in the picture, and sample points on it.
    area: f64,
    points: Vec<DVec3>,
}

fn rings(scene: &Scene, camera: &Camera) -> Vec<Ring> {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(0);
    let ring = |radius: f64| -> Ring {
        let mut place =
            |_| DVec2::from_angle(random.f64() * std::f64::consts::TAU) * radius * (1.0 - random.f64() / 2.0).sqrt();
        let ground = (0..POINTS).map(|it| camera.eye.xz() + place(it)).filter_map(|at| scene.ground_at(at.x, at.y));
        let points: Vec<DVec3> =
            ground.map(|hit| hit.position()).filter(|&point| camera.pixel(point).is_some()).collect();
        Ring {
            radius,
            area: std::f64::consts::PI * radius * radius / 2.0 * points.len() as f64 / f64::from(POINTS),
            points,
        }
    };
    (0..28).map(|index| RING.powi(index)).map(ring).filter(|ring| !ring.points.is_empty()).collect()
}

/// The height of a grid of this cell width, whose vertices are on the ground. `None` at the ground's edge.
fn diced(scene: &Scene, width: f64, at: DVec2) -> Option<f64> {
    let (first, within) = ((at / width).floor(), (at / width).fract());
    let corner = |step: DVec2| Some(scene.ground_at((first + step).x * width, (first + step).y * width)?.position().y);
    let between: f64 = corner(if within.x > within.y { DVec2::X } else { DVec2::Y })?;
    let (along, across) = (within.max_element(), within.min_element());
    Some(corner(DVec2::ZERO)? * (1.0 - along) + between * (along - across) + corner(DVec2::ONE)? * across)
}

fn diced_triangles(scene: &Scene, camera: &Camera, ring: &Ring, error: f64) -> f64 {
    let holds = |&width: &f64| {
        ring.points
            .iter()
            .all(|&point| diced(scene, width, point.xz()).is_none_or(|height| camera.error(point, height) <= error))
    };
    // Cells of the base's own width align with its creases, and may pass where no other width does.
    let widths = (0..120).map(|step| 8.0 * WIDTHS.powi(30 - step));
    2.0 * ring.area / widths.into_iter().find(holds).unwrap().powi(2)
}

pub fn compare() {
    let scene: Scene = layered_country().0;
    for (start, is_prefiltered) in PLACES.into_iter().flat_map(|start| [(start, true), (start, false)]) {
        let [eye, forward] = pose(&scene, start, 0);
        let (camera, mut mesh, mut tessellator) =
            (Camera { eye, forward: forward.normalize() }, Mesh::new(), Tessellator::new());
        let frame =
            tessellator.frame(&scene, &View::look_at(eye, eye + forward, SIZE).prefilter(is_prefiltered)).unwrap();
        let (mut vertices, mut triangles, mut near) = (Vec::<Vector>::new(), Vec::<[u32; 3]>::new(), 0);
        for piece in frame.pieces() {
            piece.expand_into(eye, &mut mesh);
            near += mesh
                .triangles
                .iter()
                .filter(|it| f64::from(Vec3::from(mesh.positions[it[0] as usize]).xz().length()) < NEAR)
                .count();
            triangles.extend(mesh.triangles.iter().map(|triangle| triangle.map(|index| index + vertices.len() as u32)));
            vertices.extend(mesh.positions.iter().map(|&position| Vector::from(position)));
        }
        let (shown, rings) = (TriMesh::new(vertices, triangles).unwrap(), rings(&scene, &camera));
        let error_at = |&point: &DVec3| -> Option<f64> {
            let above: f64 = point.distance(eye) / 16.0;
            let ray: Ray = Ray::new(Vector::from((point - eye + DVec3::Y * above).as_vec3().to_array()), Vector::NEG_Y);
            Some(camera.error(point, point.y + above - f64::from(shown.cast_local_ray(&ray, f32::MAX, false)?)))
        };
        let error: f64 = rings.iter().flat_map(|ring| &ring.points).filter_map(error_at).fold(0.0, f64::max);
        let counts: Vec<f64> = rings.iter().map(|ring| diced_triangles(&scene, &camera, ring, error)).collect();
        let near_counts =
            rings.iter().zip(&counts).filter(|(ring, _)| ring.radius < NEAR * 1.01).map(|(_, count)| count);
        let (peer, near_peer): (f64, f64) = (counts.iter().sum(), near_counts.sum());
        println!(
            "dicing/{start:?}, prefiltered {is_prefiltered}: {} triangles against {peer:.0} at {error:.2} px, {:.3}×; \
             within {NEAR} m {near} against {near_peer:.0}, {:.3}×",
            frame.triangle_count(),
            frame.triangle_count() as f64 / peer,
            near as f64 / near_peer,
        );
    }
}
