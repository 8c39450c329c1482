//! Instances: their memory, their moves, and a dense model.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;

use basrelief::glam::{DAffine3, DQuat, DVec3, dvec3};
use basrelief::io::ModelReader;
use basrelief::raster::{Picture, Renderer};
use basrelief::{Frame, InstanceId, Material, MaterialId, Polygon, PolygonId, Prototype, Scene, Tessellator, View};

use crate::scenes::{SIZE, heights};
use crate::timing::{MIB, milliseconds, peak, quantile};

/// The spacing of the rocks in a field. Each is about 1 wide, with 3 cm of relief.
const SPACING: f64 = 3.0;

/// A point of the unit sphere, and its texture coordinates.
fn on_sphere([column, row]: [u32; 2], [columns, rows]: [u32; 2]) -> (DVec3, [f64; 2]) {
    let (u, v) = (f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
    let (around, radius) =
        (if column == columns { 0.0 } else { u * TAU }, if row % rows == 0 { 0.0 } else { (v * PI).sin() });
    (dvec3(radius * around.sin(), (v * PI).cos(), radius * around.cos()), [u, v])
}

/// The columns and rows of each quad's corners.
fn quads([columns, rows]: [u32; 2]) -> impl Iterator<Item = [[u32; 2]; 4]> {
    (0..rows).flat_map(move |y| (0..columns).map(move |x| [[x, y], [x, y + 1], [x + 1, y + 1], [x + 1, y]]))
}

/// A scene with the material of a rock, and the rock's 400 polygons.
fn rock() -> (Scene, Vec<(Polygon, MaterialId)>) {
    let mut scene: Scene = Scene::new();
    let material: MaterialId = scene.add_material(Material::new(heights("rock")).height_scale(0.03)).unwrap();
    let polygon = |quad: [[u32; 2]; 4]| -> (Polygon, MaterialId) {
        let corners: [(DVec3, [f64; 2]); 4] = quad.map(|corner| on_sphere(corner, [20, 20]));
        let lumpy = |at: DVec3| at * (0.5 + 0.06 * (3.0 * at.x).sin() * (2.0 * at.y + 4.0 * at.z).cos());
        let polygon: Polygon = Polygon::new(corners.map(|it| lumpy(it.0))).normals(corners.map(|it| it.0));
        (polygon.uvs(corners.map(|(_, [u, v])| [2.0 * u, v])), material)
    };
    (scene, quads([20, 20]).map(polygon).collect())
}

/// The transform of rock `index` in a field `side` rocks wide, at an animation step. The first rows are nearest the
/// camera.
fn placed(index: u32, side: u32, step: u32) -> [[f64; 3]; 4] {
    let [column, row] = [index % side, index / side].map(f64::from);
    let (x, z) = (column - f64::from(side / 2), -row);
    let axis: DVec3 = dvec3(x.sin(), 1.0, (x + 2.0 * z).cos()).normalize();
    let turn: DQuat = DQuat::from_axis_angle(axis, x + 7.0 * z + f64::from(step) / 60.0);
    let hop: f64 = 0.3 * (f64::from(step) / 20.0 + x).sin();
    DAffine3::from_rotation_translation(turn, dvec3(x * SPACING, hop, z * SPACING)).to_cols_array_2d()
}

fn view() -> View {
    View::look_at([1.0, 1.7, 2.5], [0.0, 0.0, -9.0], SIZE)
}

fn instanced(count: u32, side: u32) -> (Scene, Vec<InstanceId>) {
    let (mut scene, polygons) = rock();
    let prototype = scene.add_prototype(Prototype::new(polygons).unwrap()).unwrap();
    let ids = (0..count).map(|index| scene.add_instance(prototype, placed(index, side, 0)).unwrap()).collect();
    (scene, ids)
}

fn one_by_one(count: u32, side: u32) -> (Scene, Vec<Vec<PolygonId>>) {
    let (mut scene, polygons) = rock();
    let mut add = |index: u32| -> Vec<PolygonId> {
        let placed = polygons.iter().map(|(it, material)| (it.clone().transform(placed(index, side, 0)), *material));
        placed.map(|(polygon, material)| scene.add_polygon(polygon, material).unwrap()).collect()
    };
    let ids = (0..count).map(&mut add).collect();
    (scene, ids)
}

pub fn memory() {
    let counts = |scene: Scene| {
        Tessellator::new().frame(&scene, &view()).map(|it| (it.triangle_count(), it.piece_count())).unwrap()
    };
    let [few, many] = [5, 50].map(|side| {
        let ((triangles, pieces), heap) = peak(|| counts(instanced(side * side, side).0));
        println!("instances: {} take {heap:.1} MiB, for {triangles} triangles in {pieces} pieces", side * side);
        heap
    });
    let ((triangles, pieces), loose) = peak(|| counts(one_by_one(25, 5).0));
    println!("instances: 25 as polygons take {loose:.1} MiB, for {triangles} triangles in {pieces} pieces");
    println!("instances: a hundred times as many take {:.2}× the memory", many / few);
}

/// Each time includes the moves, the frame and its deltas, after a first pass has built the patches.
pub fn moving() {
    let (count, side) = (1000, 32);
    let deltas = |frame: Frame| frame.appeared().count() + frame.moved().count() + frame.removed().len();
    let ((mut scene, ids), mut tessellator) = (instanced(count, side), Tessellator::new());
    let times = (1..=120).chain((0..120).rev()).map(|step| {
        let edits: f64 = milliseconds(|| {
            ids.iter().zip(0..).for_each(|(&id, index)| scene.move_instance(id, placed(index, side, step)).unwrap());
        });
        [edits, edits + milliseconds(|| deltas(tessellator.frame(&scene, &view()).unwrap()))]
    });
    let times: Vec<[f64; 2]> = times.collect::<Vec<[f64; 2]>>().split_off(120);
    let [edits, whole] = [0, 1].map(|which| quantile(times.iter().map(|it| it[which]), 0.5));
    let slow: f64 = quantile(times.iter().map(|it| it[1]), 0.99);
    println!(
        "moving: {count} instances take {whole:.2} ms a frame, {edits:.2} of it the moves; 99th percentile {slow:.1} ms"
    );
    drop((scene, tessellator));

    let ((mut scene, ids), mut tessellator) = (one_by_one(count, side), Tessellator::new());
    let mut frame = |step: u32| -> [f64; 2] {
        let moves =
            ids.iter().zip(0..).flat_map(|(own, index)| own.iter().zip(std::iter::repeat(placed(index, side, step))));
        let edits: f64 = milliseconds(|| moves.for_each(|(&id, transform)| scene.move_polygon(id, transform).unwrap()));
        [edits, edits + milliseconds(|| deltas(tessellator.frame(&scene, &view()).unwrap()))]
    };
    let [_, [loose_edits, loose]] = [1, 0].map(&mut frame);
    println!(
        "moving: their polygons take {loose:.0} ms, {loose_edits:.0} of it the moves: {:.0}× as long",
        loose / whole
    );
}

/// The whole of `basrelief render` at 1280×720: reading an OBJ, one frame, and its picture.
pub fn dense() {
    let (size, mut text) = ([400, 250], String::new());
    for (at, [u, v]) in (0..=size[1]).flat_map(|row| (0..=size[0]).map(move |column| on_sphere([column, row], size))) {
        let point: String = format!("{:.7} {:.7} {:.7}", at.x, at.y, at.z);
        writeln!(text, "v {point}\nvn {point}\nvt {:.7} {:.7}", 4.0 * u, 2.0 - 2.0 * v).unwrap();
    }
    for quad in quads(size) {
        let corners = quad.map(|[column, row]| row * (size[0] + 1) + column + 1).map(|it| format!("{it}/{it}/{it}"));
        writeln!(text, "f {}", corners.join(" ")).unwrap();
    }
    let folder: tempfile::TempDir = tempfile::tempdir().unwrap();
    let path: std::path::PathBuf = folder.path().join("sphere.obj");
    std::fs::write(&path, text).unwrap();

    for (name, distance, instances) in
        [("filling", 3.5, true), ("far", 80.0, true), ("filling", 3.5, false), ("far", 80.0, false)]
    {
        let view: View = View::look_at(dvec3(0.46, 0.33, 0.83) * distance, DVec3::ZERO, [1280, 720]).fov_degrees(40.0);
        let (reader, mut triangles) = (ModelReader::new().height_map(heights("rock")).instances(instances), 0);
        let (time, heap) = peak(|| {
            milliseconds(|| {
                let (scene, mut tessellator) = (reader.open(&path).unwrap().scene, Tessellator::new());
                let frame: Frame = tessellator.frame(&scene, &view).unwrap();
                Renderer::new().draw(&frame, &mut Picture::new(1280, 720).unwrap()).unwrap();
                triangles = frame.triangle_count();
            })
        });
        let (kind, bytes) =
            (if instances { "an instance" } else { "a model" }, heap * MIB / f64::from(size[0] * size[1]));
        println!("dense: {name}, as {kind}: {triangles} triangles, {:.1} s, {bytes:.0} bytes a polygon", time / 1e3);
    }
}
