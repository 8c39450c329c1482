//! Instances, against the same polygons placed one by one.

mod cameras;
mod dense;
mod doors;
mod frames;
mod moving;
mod queries;

use basrelief::glam::{DAffine3, DMat3, DQuat, DVec3};
use basrelief::raster::{Picture, Renderer};
use basrelief::*;
use fastrand::Rng;

use super::world::*;

pub fn rigid(rng: &mut Rng, distance: f64) -> DAffine3 {
    DAffine3::from_rotation_translation(
        DQuat::from_scaled_axis(direction(rng) * 3.0 * rng.f64()),
        direction(rng) * distance,
    )
}

/// Rigid, scaled, or stretched and sheared; and half of the time mirrored.
pub fn affine(rng: &mut Rng, distance: f64) -> DAffine3 {
    let stretch = match rng.u8(..3) {
        0 => DMat3::IDENTITY,
        1 => DMat3::IDENTITY * between(rng, 0.5, 1.0),
        _ => DMat3::from_diagonal(direction(rng) * 0.25 + 0.7) * rigid(rng, 0.0).matrix3,
    };
    rigid(rng, distance) * DAffine3::from_mat3(stretch * if rng.bool() { -1.0 } else { 1.0 })
}

/// Turns a scene's loose polygons into a prototype.
pub fn prototype_of(scene: &mut Scene) -> PrototypeId {
    let loose: Vec<_> = scene.polygons().map(|(id, polygon, material)| (id, polygon.clone(), material)).collect();
    loose.iter().for_each(|(id, ..)| scene.remove_polygon(*id).unwrap());
    scene.add_prototype(Prototype::new(loose.into_iter().map(|it| (it.1, it.2))).unwrap()).unwrap()
}

/// A closed solid as an instance, and the same with each polygon moved by itself.
pub struct Twins {
    pub instanced: Scene,
    pub id: InstanceId,
    pub loose: World,
}

impl Twins {
    pub fn new(seed: u64, midlevel: f64, transform: DAffine3) -> Self {
        let [World { scene: mut instanced, .. }, mut loose] =
            [(); 2].map(|()| World::closed(&mut Rng::with_seed(seed), midlevel));
        let prototype = prototype_of(&mut instanced);
        let id = instanced.add_instance(prototype, transform.to_cols_array_2d()).unwrap();
        for (&polygon, face) in &mut loose.faces {
            loose.scene.move_polygon(polygon, transform.to_cols_array_2d()).unwrap();
            face.positions = face.positions.map(|it| transform.transform_point3(it));
            face.normals = face.normals.map(|it| (transform.matrix3.inverse().transpose() * it).normalize());
        }
        Self { instanced, id, loose }
    }
}

/// The largest error on screen of a world's samples, in a frame that has its polygons under other handles.
pub fn error_on_screen(world: &World, frame: &Frame, eye: &Eye) -> f64 {
    let pieces: Vec<_> = frame.pieces().map(|piece| expanded(&piece)).collect();
    let samples = world.samples(|_| pieces.iter().collect()).into_iter().filter(|(truth, _)| eye.sees(*truth));
    samples.map(|(truth, found)| eye.pixel(truth).distance(eye.pixel(found.unwrap()))).fold(0.0, f64::max)
}

pub fn drawn(renderer: &mut Renderer, frame: &Frame) -> Picture {
    let mut picture = Picture::new(SIZE[0], SIZE[1]).unwrap();
    renderer.draw(frame, &mut picture).unwrap();
    picture
}

/// A floor, and solids of two kinds that float over it, near and far.
pub fn field(rng: &mut Rng, count: usize) -> (Scene, Vec<InstanceId>) {
    let mut world = World::default();
    let look = world.random_look(rng, 0.5);
    world.sphere(&look, DQuat::IDENTITY, 2.0);
    let ball = prototype_of(&mut world.scene);
    world.cube(rng, std::slice::from_ref(&look));
    let (cube, mut scene) = (prototype_of(&mut world.scene), world.scene);
    let floor = Polygon::quad([-40.0, -2.5, 40.0], [80.0, 0.0, 0.0], [0.0, 0.0, -80.0], [6.0, 6.0]);
    scene.add_polygon(floor, look.id).unwrap();
    let mut add = |index: usize| {
        let place = (direction(rng).with_y(0.0).normalize() * 2.5 * index as f64).with_y(between(rng, -0.5, 1.5));
        let transform =
            DAffine3::from_translation(place) * if index % 3 == 2 { affine(rng, 0.0) } else { rigid(rng, 0.0) };
        scene.add_instance([ball, cube][index % 2], transform.to_cols_array_2d()).unwrap()
    };
    let ids = (0..count).map(&mut add).collect();
    (scene, ids)
}

/// A random camera that looks into a [`field`].
pub fn onlooker(rng: &mut Rng) -> Eye {
    Eye::new(
        (direction(rng).with_y(0.0).normalize() * between(rng, 3.0, 12.0)).with_y(between(rng, 0.0, 5.0)),
        DVec3::ZERO,
    )
}
