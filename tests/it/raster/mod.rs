//! The software renderer, through its public interface.

mod guarantees;
mod light;
mod surfaces;
mod views;

use basrelief::raster::{Background, DrawStats, Picture, Renderer};
use basrelief::{ColorMap, HeightMap, Material, Polygon, Scene, Tessellator, View};

/// Neither side is a whole number of blocks, and both span two tiles.
const SIZE: [u32; 2] = [203, 141];

fn draw(renderer: &mut Renderer, scene: &Scene, view: &View) -> (Picture, DrawStats) {
    let mut picture = Picture::new(view.size()[0], view.size()[1]).unwrap();
    let view = renderer.with_shadow_casters(view.clone());
    let stats = renderer.draw(&Tessellator::new().frame(scene, &view).unwrap(), &mut picture).unwrap();
    (picture, stats)
}

fn picture(mut renderer: Renderer, scene: &Scene, view: &View) -> Picture {
    draw(&mut renderer, scene, view).0
}

/// A renderer that shows unlit colours on a transparent background.
fn unlit() -> Renderer {
    Renderer::new().ambient(1.0).background(Background::Transparent)
}

fn scene_of(polygons: impl IntoIterator<Item = (Polygon, Material)>) -> Scene {
    let mut scene = Scene::new();
    for (polygon, material) in polygons {
        let material = scene.add_material(material).unwrap();
        scene.add_polygon(polygon, material).unwrap();
    }
    scene
}

/// From −`half` to `half` along x and z, facing +Y, with u along +X and v along +Z.
fn floor(half: f64, repeats: f64) -> Polygon {
    Polygon::quad([-half, 0.0, half], [2.0 * half, 0.0, 0.0], [0.0, 0.0, -2.0 * half], [repeats; 2])
}

/// Straight down on the square from −1 to 1, with +X to the right and +Z down the picture.
fn from_above(side: u32) -> View {
    View::look_at([0.0, 10.0, 0.0], [0.0; 3], [side; 2]).orthographic(2.0)
}

fn bumps() -> HeightMap {
    let wave = |index: u32, count: f32| (index as f32 / 64.0 * count * std::f32::consts::TAU).sin();
    HeightMap::from_fn(64, 64, |x, y| 0.5 + 0.3 * wave(x, 2.0) * wave(y, 3.0) + 0.1 * wave(x + y, 7.0)).unwrap()
}

fn colors(side: u32, color: impl Fn(u32, u32) -> [u8; 3]) -> ColorMap {
    let pixels = (0..side * side).map(|i| color(i % side, i / side)).flat_map(|[r, g, b]| [r, g, b, 255]);
    ColorMap::from_rgba8(side, side, pixels.collect::<Vec<u8>>()).unwrap()
}

/// A bumpy floor, with a bumpy wall standing over it in the plane z = 0 and facing +Z.
fn yard() -> Scene {
    let material =
        Material::new(bumps()).height_scale(0.15).color_map(colors(32, |x, y| [x as u8 * 8, y as u8 * 8, 160]));
    let wall = Polygon::quad([-1.5, -0.2, 0.0], [3.0, 0.0, 0.0], [0.0, 1.7, 0.0], [2.0, 1.0]);
    scene_of([(floor(6.0, 8.0), material.clone()), (wall, material)])
}

fn places(picture: &Picture) -> impl Iterator<Item = (u32, u32, [u8; 4])> {
    (0..).zip(picture.pixels()).map(|(i, &pixel)| (i % picture.width(), i / picture.width(), pixel))
}

fn distance(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

/// How many pixels differ by more than `slack`.
fn differing(a: &Picture, b: &Picture, slack: u8) -> usize {
    a.pixels().iter().zip(b.pixels()).filter(|&(&a, &b)| distance(a, b) > slack).count()
}
