//! Saving a game: a scene's getters, writes to its maps, and saving and restoring its changes.

mod changes;
#[cfg(feature = "serde")]
mod format;
mod getters;
mod stamps;
mod writes;

use basrelief::glam::{DAffine3, DQuat, DVec3};
use basrelief::raster::{Picture, Renderer};
use basrelief::*;
use fastrand::Rng;

use crate::pipeline::level::seeds;
use crate::pipeline::world::*;

fn noise(rng: &mut Rng, width: u32, height: u32) -> ColorMap {
    let pixels: Vec<[u8; 4]> = (0..width * height).map(|_| [rng.u8(..), rng.u8(..), rng.u8(..), 255]).collect();
    ColorMap::from_rgba8(width, height, pixels.into_flattened()).unwrap()
}

/// A map of 16-bit levels.
fn waves(width: u32, height: u32) -> HeightMap {
    let level = |index: u32| ((index % width).abs_diff(width / 2) * 300 + index / width % 32 * 500) as u16;
    HeightMap::from_u16(width, height, (0..width * height).map(level).collect::<Vec<u16>>()).unwrap()
}

/// A deterministic level: a wall whose alpha can be painted to cut holes, layered ground, and two doors.
struct Level {
    scene: Scene,
    wall: MaterialId,
    ground: MaterialId,
    wood: MaterialId,
    doors: [InstanceId; 2],
}

impl Level {
    fn new() -> Self {
        let (rng, mut scene) = (&mut Rng::with_seed(1), Scene::new());
        let bricks = Material::new(waves(140, 36)).color_map(noise(rng, 50, 150)).alpha_cutoff(0.5).named("bricks");
        let gravel = Layer::new(waves(8, 8), 1.0, 0.2).weights(level_map(0.5));
        let layers = Layers::new([4.0; 2], [Layer::new(waves(4, 4), 2.0, 0.1), gravel]);
        let hills = HeightMap::from_fn(17, 17, |x, z| ((x * 3 + z * 5) % 7) as f32 * 0.02).unwrap();
        let planks = Material::new(waves(20, 20)).color_map(noise(rng, 9, 9)).alpha_cutoff(0.5);
        let [wall, ground, wood] =
            [bricks, Material::terrain(hills).layers(layers), planks].map(|it| scene.add_material(it).unwrap());
        scene.add_polygon(Polygon::quad([0.0; 3], DVec3::X * 4.0, DVec3::Y * 2.0, [2.0, 1.5]), wall).unwrap();
        scene.add_polygon(Polygon::ground([4.0; 2]), ground).unwrap();
        let leaf = Polygon::quad([0.0; 3], DVec3::X, DVec3::Y, [1.0; 2]);
        let door = scene.add_prototype(Prototype::new([(leaf, wood)]).unwrap()).unwrap();
        let doors = [0.5, 2.5].map(|x| scene.add_instance(door, placed([x, 0.2, 1.0], 0.0)).unwrap());
        Self { scene, wall, ground, wood, doors }
    }

    /// Writes of every kind, some across borders, and some with values that 16 bits cannot hold.
    fn play(&mut self, rng: &mut Rng) {
        for _ in 0..8 {
            let (scene, id) = (&mut self.scene, [self.wall, self.wood][rng.usize(..2)]);
            let (material, mut pick) = (scene.material(id).unwrap().clone(), rng.fork());
            let (heights, colors) = (material.heights().unwrap(), material.colors().unwrap());
            let mut corner = |width: u32, height: u32| [pick.u32(..width), pick.u32(..height)];
            let mut values: [f32; 30] = std::array::from_fn(|_| rng.f32());
            let written = match rng.u8(..4) {
                0 => scene.write_weights(self.ground, 1, corner(6, 6), 2, &values[..4]),
                1 => scene.write_heights(self.ground, corner(12, 12), 2, &values[..4]),
                2 => {
                    let pixels = [[rng.u8(..), 0, 0, [0, 255][rng.usize(..2)]]; 12];
                    scene.write_colors(id, corner(colors.width(), colors.height()), 4, &pixels)
                }
                _ => {
                    values[7] = [0.5, 0.5, 1.25, f32::NAN][rng.usize(..4)];
                    scene.write_heights(id, corner(heights.width(), heights.height()), 6, &values)
                }
            };
            written.unwrap();
        }
    }

    /// Stamps of every kind. Some overlap, one is removed again, and the doors move after they are hit.
    fn shoot(&mut self, rng: &mut Rng) {
        let brushes = [bowl(), Brush::colored(waves(7, 5), noise(rng, 3, 4)).unwrap()];
        for index in 0..9 {
            let make = [Stamp::add, Stamp::cut, Stamp::flatten][rng.usize(..3)];
            let stamp = make(&brushes[rng.usize(..2)], between(rng, 0.2, 0.5), between(rng, 0.02, 0.1));
            let stamp = stamp.turn_degrees(rng.f64() * 360.0).up(direction(rng));
            let stamp = if rng.bool() { stamp.tint([rng.f32(); 4]).reach(between(rng, 0.4, 0.8)) } else { stamp };
            let (door, x, y) = (rng.usize(..2), between(rng, 0.2, 0.8), between(rng, 0.4, 1.0));
            let stamp = match index % 3 {
                0 => stamp.at([1.5 + x, y, 0.0], DVec3::Z + direction(rng) * 0.3),
                1 => stamp.at([1.5 + x, 0.0, y], DVec3::Y),
                _ => stamp.at([0.5 + 2.0 * door as f64 + x, y, 1.0], DVec3::Z).following(self.doors[door]),
            };
            self.scene.add_stamp(stamp).unwrap();
        }
        let removed = self.scene.stamps().nth(rng.usize(..9)).unwrap().0;
        self.scene.remove_stamp(removed).unwrap();
        for (door, x) in self.doors.into_iter().zip([0.5, 2.5]) {
            self.scene.move_instance(door, placed([x, 0.3, 1.0], rng.f64() - 0.5)).unwrap();
        }
    }

    /// Copies the doors' transforms, since the game saves those itself.
    fn doors_like(&mut self, other: &Self) {
        for (door, (.., transform)) in self.doors.into_iter().zip(other.scene.instances()) {
            self.scene.move_instance(door, transform).unwrap();
        }
    }
}

fn bowl() -> Brush {
    let depth = |x: u32, y: u32| 1.0 - (x.abs_diff(2).pow(2) + y.abs_diff(2).pow(2)) as f32 / 6.0;
    Brush::new(HeightMap::from_fn(5, 5, |x, y| if depth(x, y) < 0.0 { f32::NAN } else { depth(x, y) }).unwrap())
        .unwrap()
}

fn placed(at: [f64; 3], turn: f64) -> [[f64; 3]; 4] {
    DAffine3::from_rotation_translation(DQuat::from_rotation_y(turn), at.into()).to_cols_array_2d()
}

fn view() -> View {
    View::look_at([2.0, 2.0, 4.5], [2.0, 0.7, 0.0], [160, 120])
}

/// A tessellator and a renderer, with all that they keep from frame to frame.
struct Player(Tessellator, Renderer);

impl Player {
    fn new() -> Self {
        Self(quick(), Renderer::new())
    }

    fn sees(&mut self, scene: &Scene) -> (Mesh, Picture) {
        let (frame, mut picture) = (self.0.frame(scene, &view()).unwrap(), Picture::new(160, 120).unwrap());
        self.1.draw(&frame, &mut picture).unwrap();
        (whole(&frame), picture)
    }
}

fn seen(scene: &Scene) -> (Mesh, Picture) {
    Player::new().sees(scene)
}

/// A map's samples, as bits so that holes compare.
fn samples(map: &HeightMap) -> Vec<Option<u32>> {
    (0..map.width() * map.height()).map(|it| map.get(it % map.width(), it / map.width()).map(f32::to_bits)).collect()
}

/// Every value of every writable map, read one by one.
fn all_values(scene: &Scene) -> Vec<Option<u32>> {
    let of_material = |(_, material): (_, &Material)| -> Vec<Option<u32>> {
        let maps = material.heights().into_iter().chain(
            material.get_layers().map_or(&[][..], basrelief::Layers::as_slice).iter().filter_map(Layer::get_weights),
        );
        let pixels = material.colors().into_iter().flat_map(ColorMap::pixels);
        maps.flat_map(samples).chain(pixels.map(|&pixel| Some(u32::from_le_bytes(pixel)))).collect()
    };
    scene.materials().flat_map(of_material).collect()
}

#[track_caller]
fn refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.map(drop).unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{:?}: {error}", error.kind());
}
