//! Four hundred instances of one rock tumble down onto a plain. Each step moves them all, while a render thread draws
//! the previous step.
//!
//! `cargo run --release --example props` writes `props.png`: four moments of the fall.

use std::sync::mpsc;

use basrelief::glam::{DAffine3, DQuat, DVec2, DVec3};
use basrelief::raster::{AntiAliasing, Picture, Renderer};
use basrelief::{ColorMap, HeightMap, Material, MaterialId, Polygon, Prototype, Scene, Snapshot, Tessellator, View};

const SIZE: [u32; 2] = [800, 450];
const ROCKS: u32 = 400;
/// Instances of one scale share their relief, so a few sizes cost far less than one for each rock.
const SCALES: [f64; 3] = [0.45, 0.7, 1.0];
const SECONDS: [f64; 4] = [0.0, 0.45, 0.9, 1.35];

/// A cube with 4×4 quads on each side, rounded and made lumpy.
fn rock(material: MaterialId) -> basrelief::Result<Prototype> {
    let quads = (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).flat_map(|(axis, sign)| {
        let [out, right, up] = [0, 1, 2].map(|it| DVec3::AXES[(axis + it) % 3]);
        (0..16).map(move |cell| {
            let uvs = [[0, 0], [1, 0], [1, 1], [0, 1]]
                .map(|[x, y]| DVec2::new((cell % 4 + x).into(), (cell / 4 + y).into()) / 4.0);
            let normals =
                uvs.map(|uv| (out * sign + right * sign * (2.0 * uv.x - 1.0) + up * (2.0 * uv.y - 1.0)).normalize());
            let lumpy = |at: DVec3| {
                at * DVec3::new(0.6, 0.42, 0.5) * (1.0 + 0.15 * (4.0 * at.x + 2.0 * at.y).sin() * (3.0 * at.z).cos())
            };
            (Polygon::new(normals.map(lumpy)).normals(normals).uvs(uvs.map(|uv| uv * 0.5)), material)
        })
    });
    Prototype::new(quads)
}

/// Where a rock is at some time: it falls, bounces and spins.
fn transform(rock: u32, seconds: f64) -> [[f64; 3]; 4] {
    let random = |salt: f64| ((f64::from(rock) * 12.9898 + salt * 78.233).sin() * 43_758.545).rem_euclid(1.0);
    let (scale, distance) = (SCALES[rock as usize % SCALES.len()], 2.0 + 1.6 * f64::from(rock).sqrt());
    let height: f64 = 0.5 * scale + 3.0 * random(1.0) * (seconds * (1.0 + random(2.0))).cos().abs() / (1.0 + seconds);
    let place = DVec3::NEG_Z.rotate_y(2.0 * random(3.0) - 1.0) * distance + DVec3::Y * height;
    let axis = (DVec3::new(random(4.0), random(5.0), random(6.0)) - 0.5).normalize();
    let turn = DQuat::from_axis_angle(axis, 6.0 * random(7.0) + 2.5 * seconds);
    DAffine3::from_scale_rotation_translation(DVec3::splat(scale), turn, place).to_cols_array_2d()
}

/// Draws four snapshots, two by two.
fn draw(mut renderer: Renderer, snapshots: mpsc::Receiver<Snapshot>) -> basrelief::Result<Picture> {
    let [width, height] = SIZE.map(|side| side as usize);
    let (mut moment, mut sheet) = (Picture::new(SIZE[0], SIZE[1])?, Picture::new(2 * SIZE[0], 2 * SIZE[1])?);
    for (index, snapshot) in snapshots.into_iter().enumerate() {
        renderer.draw(&snapshot.frame(), &mut moment)?;
        let rows = sheet.pixels_mut().chunks_mut(2 * width).skip(index / 2 * height);
        rows.zip(moment.pixels().chunks(width))
            .for_each(|(row, own)| row[index % 2 * width..][..width].copy_from_slice(own));
    }
    Ok(sheet)
}

fn main() -> basrelief::Result<()> {
    let mut scene = Scene::new();
    let stone =
        Material::new(HeightMap::open("data/rock_height.png")?).color_map(ColorMap::open("data/rock_color.jpg")?);
    let stone = scene.add_material(stone.height_scale(0.08))?;
    let sand = scene.add_material(Material::plain().tint([0.55, 0.45, 0.3, 1.0]))?;
    scene.add_polygon(Polygon::quad([-400.0, 0.0, 400.0], DVec3::X * 800.0, DVec3::Z * -800.0, [1.0; 2]), sand)?;

    let prototype = scene.add_prototype(rock(stone)?)?;
    let rocks = (0..ROCKS).map(|rock| scene.add_instance(prototype, transform(rock, 0.0)));
    let rocks = rocks.collect::<basrelief::Result<Vec<_>>>()?;

    let renderer =
        Renderer::new().sun([0.8, 0.7, 0.5]).ambient(0.3).shadows(true).haze(120.0).anti_aliasing(AntiAliasing::X4);
    let view = renderer.with_shadow_casters(View::look_at([0.0, 1.6, 0.5], [0.0, 0.9, -6.0], SIZE).fov_degrees(45.0));
    let (sender, snapshots) = mpsc::sync_channel(1);
    let render_thread = std::thread::spawn(move || draw(renderer, snapshots));

    let mut tessellator = Tessellator::new();
    for seconds in SECONDS {
        rocks.iter().zip(0..).try_for_each(|(&id, rock)| scene.move_instance(id, transform(rock, seconds)))?;
        let frame = tessellator.frame(&scene, &view)?;
        let (new, moved) = (frame.appeared().count(), frame.moved().count());
        println!(
            "{seconds:.2} s: {} triangles; {new} pieces are new, and {moved} have only moved",
            frame.triangle_count()
        );
        if sender.send(frame.snapshot()).is_err() {
            break;
        }
    }
    drop(sender);
    render_thread.join().expect("drawing does not panic")?.save_png("props.png")
}
