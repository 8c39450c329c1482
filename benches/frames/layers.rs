//! A walk at eye level over 8 km of ground with three layers, compared with the same ground without them.

use basrelief::glam::{DQuat, DVec2, DVec3, Vec2, dvec3};
use basrelief::raster::{Picture, Renderer};
use basrelief::{Effort, HeightMap, Layer, Layers, Material, MaterialId, Polygon, Ray, Scene, Tessellator, View};

use crate::scenes::{self, SIZE, STEPS};
use crate::timing::{MIB, milliseconds, peak, quantile};
use crate::walks::Laps;

const SIDE: f64 = 8192.0;
const TEXELS: u32 = 1024;
/// Where walks start.
pub const PLACES: [[f64; 2]; 3] = [[3600.0, 4720.0], [2500.0, 2900.0], [5200.0, 5600.0]];

/// Rounded stones of uneven sizes, `count` of them along a side, with some grain on them.
fn stones(count: u32) -> HeightMap {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(count.into());
    let all: Vec<[f32; 3]> = (0..count * count).map(|_| [(); 3].map(|()| random.f32())).collect();
    let level = |index: u32| -> u16 {
        let at: Vec2 = Vec2::new((index % TEXELS) as f32, (index / TEXELS) as f32) * count as f32 / TEXELS as f32;
        let stone = |near: u32| -> f32 {
            let cell: Vec2 = at.floor() + Vec2::new((near % 3) as f32, (near / 3) as f32) - 1.0;
            let [column, row] = cell.rem_euclid(Vec2::splat(count as f32)).as_uvec2().to_array();
            let [x, y, size] = all[(row * count + column) as usize];
            ((0.3 + 0.6 * size).powi(2) - at.distance_squared(cell + Vec2::new(x, y))).max(0.0).sqrt()
        };
        (((0..9).map(stone).fold(0.0, f32::max) * 1.08 + random.f32() * 0.02) * 65_535.0) as u16
    };
    HeightMap::from_u16(TEXELS, TEXELS, (0..TEXELS * TEXELS).map(level).collect::<Vec<u16>>()).unwrap()
}

/// Gravel, cobbles and rock, by weight maps that change every few tens of metres.
pub fn layers(size: f64) -> Layers {
    let layer = |(count, repeat, depth, phase): (u32, f64, f64, f32)| {
        let weight = |index: u32| (index % TEXELS) as f32 * 0.9 + ((index / TEXELS) as f32 * 0.7).sin() * 2.0 + phase;
        let weights: Vec<u8> = (0..TEXELS * TEXELS).map(|index| ((weight(index).sin() + 1.0) * 85.0) as u8).collect();
        Layer::new(stones(count), repeat, depth).weights(HeightMap::from_u8(TEXELS, TEXELS, &weights).unwrap())
    };
    Layers::new([size; 2], [(48, 2.5, 0.04, 0.0), (18, 3.0, 0.1, 2.1), (7, 7.0, 0.3, 4.2)].map(layer))
}

/// The mountain, with 8 m between its samples.
pub fn country(layers: Option<Layers>) -> (Scene, MaterialId) {
    let (mut scene, material) = (Scene::new(), Material::terrain(scenes::heights("mountain")).height_scale(900.0));
    let id: MaterialId = scene.add_material(layers.into_iter().fold(material, Material::layers)).unwrap();
    scene.add_polygon(Polygon::ground([SIDE; 2]), id).unwrap();
    (scene, id)
}

pub fn layered_country() -> (Scene, MaterialId) {
    country(Some(layers(SIDE)))
}

/// The eye and the direction at a step of a brisk walk, which looks to each side.
pub fn pose(scene: &Scene, start: [f64; 2], step: u32) -> [DVec3; 2] {
    let share: f64 = f64::from(step) / f64::from(STEPS);
    let at: DVec2 = DVec2::from(start) + DVec2::new(0.6, -0.8) * 12.0 * share;
    let turn: DQuat = DQuat::from_rotation_y(0.5 * (share * std::f64::consts::TAU).sin());
    [scene.ground_at(at.x, at.y).unwrap().position() + DVec3::Y * 1.7, turn * dvec3(0.6, -0.2, -0.8)]
}

/// The results for one scene on one walk. Times are in milliseconds.
struct Times {
    /// Tessellation only: the first view, and a warm frame's median and mean.
    tessellated: [f64; 3],
    /// The first frame and a warm one, with the software renderer.
    drawn: [f64; 2],
    triangles: f64,
    sharp: f64,
}

fn times(scene: &Scene, start: [f64; 2]) -> Times {
    let poses = (0..STEPS).map(|step| pose(scene, start, step));
    let views: Vec<View> =
        poses.map(|[eye, forward]| View::look_at(eye, eye + forward, SIZE).prefilter(true)).collect();
    let laps: Laps = Laps::along(&mut Tessellator::new().streaming(), scene, &views);

    let (mut tessellator, mut renderer) = (Tessellator::new(), Renderer::new());
    let mut picture: Picture = Picture::new(SIZE[0], SIZE[1]).unwrap();
    let mut draw = |view: &View| milliseconds(|| renderer.draw(&tessellator.frame(scene, view).unwrap(), &mut picture));
    let first: f64 = draw(&views[0]);
    views[..30].iter().for_each(|view| _ = draw(view));
    Times {
        tessellated: [laps.load_milliseconds, laps.quantile(|it| it.milliseconds, 0.5), laps.mean_milliseconds()],
        drawn: [first, quantile(views[..30].iter().rev().map(draw), 0.5)],
        triangles: laps.quantile(|sample| sample.triangles, 0.5),
        sharp: laps.sharp(),
    }
}

pub fn walk() {
    let ((mut scene, id), maps) = peak(layered_country);
    let bare: Scene = country(None).0;
    for start in PLACES {
        let (plain, (own, heap)) = (times(&bare, start), peak(|| times(&scene, start)));
        let beside = |own: f64, plain: f64| format!("{own:.2} ms, {:.1}×", own / plain);
        let [first, median, mean] = [0, 1, 2].map(|it| beside(own.tessellated[it], plain.tessellated[it]));
        let [cold, warm] = [0, 1].map(|it| beside(own.drawn[it], plain.drawn[it]));
        println!(
            "layers/{start:?}: {:.0} triangles against {:.0}; {:.0}% of a cold walk within 2 px\n  \
             first view {first}; warm median {median}; mean {mean}\n  \
             drawn: first frame {cold}; warm {warm}\n  \
             the heap peaked {heap:.0} MiB above the {maps:.0} MiB of the maps, with the renderer",
            own.triangles, plain.triangles, own.sharp,
        );
    }

    let [eye, forward] = pose(&scene, PLACES[0], 0);
    let (view, mut tessellator) = (View::look_at(eye, eye + forward, SIZE), Tessellator::new());
    let whole: f64 = milliseconds(|| Tessellator::new().warm(&scene, &view));
    let view: View = view.prefilter(true);
    let cold: f64 = milliseconds(|| tessellator.warm(&scene, &view));
    let mut hasty: Tessellator = Tessellator::new().effort(Effort::Fast);
    let fast: f64 = milliseconds(|| hasty.warm(&scene, &view));
    let [own, more] = [&mut tessellator, &mut hasty].map(|it| it.frame(&scene, &view).unwrap().triangle_count() as f64);
    println!(
        "layers: at effort Fast a first view takes {:.2}× as long, with {:.1}× the triangles",
        fast / cold,
        more / own
    );
    let corner: [u32; 2] = [eye.x + forward.x * 30.0, eye.z + forward.z * 30.0].map(|at| (at / 8.0) as u32);
    let stroke: f64 =
        milliseconds(|| scene.write_weights(id, 2, corner, 1, &[0.9]).and(tessellator.warm(&scene, &view)));
    let bytes: usize = tessellator.cache_stats().peak_bytes + tessellator.cut_bytes();
    println!(
        "layers: a first view takes {:.1}× as long without prefiltering; one weight painted 30 m ahead takes {:.2}× a first \
         view; cache and cut {:.1} MiB",
        whole / cold,
        stroke / cold,
        bytes as f64 / MIB
    );

    let rays = (0..1000).map(|it| dvec3(f64::from(it % 40) / 20.0 - 1.0, -0.05 - f64::from(it / 40) / 25.0, -1.0));
    let rays: Vec<Ray> = rays.map(|direction| Ray::new(eye, direction).unwrap()).collect();
    let [own, plain] = [&scene, &bare].map(|scene| {
        let ground = |ray: &Ray| scene.ground_at(ray.at(9.0).x, ray.at(9.0).z);
        let cast: f64 = milliseconds(|| rays.iter().filter_map(|ray| scene.cast_ray(ray)).count());
        [cast, milliseconds(|| rays.iter().filter_map(ground).count())]
    });
    println!(
        "layers: a ray takes {:.1} µs against {:.1}, and ground_at {:.1} against {:.1}",
        own[0], plain[0], own[1], plain[1]
    );
}
