//! OBJ and MTL.

use basrelief::io::{Files, Model, ModelReader, Projection};
use basrelief::{ErrorKind, HeightMap, Tessellator};
use image::{ImageFormat, Rgb, RgbImage};

use super::samples::*;
use crate::pipeline::occlusion::{from, screened, shows};

fn bumps() -> HeightMap {
    HeightMap::try_from(&hills(16, 16)).unwrap()
}

/// Every polygon with all its attributes.
pub fn shapes(model: &Model) -> Vec<String> {
    model.scene.polygons().map(|(_, polygon, _)| format!("{polygon:?}")).collect()
}

pub fn with_relief(model: &Model) -> usize {
    model.scene.polygons().filter(|(id, _, _)| model.scene.has_relief(*id).unwrap()).count()
}

/// Whether the first material with this name lets a polygon behind it be seen.
pub fn is_see_through(model: &Model, name: &str) -> bool {
    let material = model.scene.materials().find(|it| it.1.name() == name).unwrap().1;
    let (scene, behind) = screened(material.clone());
    shows(&Tessellator::new().frame(&scene, &from(0.0).occlusion(true)).unwrap(), behind)
}

#[test]
fn a_material_that_is_not_opaque_hides_nothing() {
    for (library, is_seen) in [
        ("", false),
        ("d 1.0", false),
        ("Tr 0", false),
        ("d 1\nTr 1", false),
        ("d 0.5", true),
        ("D -halo 0.5", true),
        ("Tr 0.2", true),
    ] {
        assert_eq!(is_see_through(&cube_with(library).1.unwrap(), "walls"), is_seen, "{library}");
    }
}

fn cube_with(library: &str) -> (Folder, basrelief::Result<Model>) {
    let folder = Folder::new();
    folder.write("Maps/Old Brick.png", encoded(hills(8, 8), ImageFormat::Png));
    folder.write("normals.png", encoded(RgbImage::from_pixel(2, 2, Rgb([128, 128, 255])), ImageFormat::Png));
    folder.write("cube.mtl", format!("newmtl lid\nKd 0.5\nnewmtl walls\n{library}\n"));
    let model = ModelReader::new().open(folder.write("cube.obj", CUBE));
    (folder, model)
}

#[test]
fn files_in_memory_read_as_those_on_disk() {
    let (folder, on_disk) = cube_with(r"disp C:\art\MAPS\old brick.png");
    let (cube, brick) = (("in/cube.obj", CUBE.into()), ("in/Maps/Old Brick.png", folder.read("Maps/Old Brick.png")));
    let all = Files::in_memory([cube.clone(), ("in/Cube.MTL", folder.read("cube.mtl")), brick]);
    let model = ModelReader::new().open_in(&all, "in/cube.obj").unwrap();
    assert_eq!((shapes(&model), with_relief(&model)), (shapes(&on_disk.unwrap()), 5));

    // In-memory files do not fall back to a path that exists on the disk.
    let library = format!("newmtl walls\ndisp {}", folder.path("Maps/Old Brick.png").display());
    let lacking = ModelReader::new().open_in(&Files::in_memory([cube, ("in/Cube.MTL", library.into())]), "in/cube.obj");
    assert_refused(lacking, ErrorKind::Io, &["Old Brick.png", "no such file"]);
    assert_refused(ModelReader::new().open_in(&all, "in/Maps"), ErrorKind::Io, &["folder"]);
}

#[test]
fn a_file_as_windows_saves_it_loads_as_a_clean_one() {
    let (folder, clean) = cube_with("disp Maps/Old Brick.png");
    let clean = clean.unwrap();
    assert_eq!((with_relief(&clean), clean.warnings.len(), clean.files.len()), (5, 0, 3));
    folder.write(
        "my cube.mtl",
        "\u{feff}newmtl lid\r\nnewmtl walls\r\n\tDISP \"C:\\Users\\Zoë\\maps\\old brick.PNG\"\r\n",
    );
    let text = CUBE.replace("cube.mtl", ".\\my cube.mtl");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace(" .5\nv", " .5 # from C:\\\nv").into_bytes(),
        text.replace("\nv ", "\n  v\t").replace(" 4/", " \\\n 4/").replace("/4\n", "/4 # a face\n\n").into_bytes(),
        text.replace("vt 1 0\n", "vt 1\n").replace("f 3/1", "f -6/-4").replace(" .5\nv", " .5 1\nv").into_bytes(),
        [b"# Gr\xf6\xdfe \\\n", text.as_bytes()].concat(),
        utf16,
        (text.replace("vt 0 1\n", "") + "vt 0 1").into_bytes(),
    ] {
        let model = ModelReader::new().open(folder.write("Würfel 2.OBJ", bytes)).unwrap();
        assert_eq!((shapes(&model), with_relief(&model), &model.warnings), (shapes(&clean), 5, &clean.warnings));
    }
}

#[test]
fn map_options_are_read() {
    let relief = |library: &str| {
        let model = cube_with(library).1.unwrap();
        let [relief] = &model.reliefs[..] else { panic!("{:?}", model.reliefs) };
        (
            relief.height_scale,
            relief.midlevel,
            model.scene.material(relief.material).unwrap().heights().unwrap().get(0, 0),
        )
    };
    let (scale, midlevel, _) = relief("bump Maps/Old Brick.png");
    // The map spans half of 0 to 1, and the relief 2% of the cube.
    assert_eq!((scale, midlevel), (0.04, 0.5));
    assert_eq!(relief("map_Bump -bm -2 -blendu on Maps/Old Brick.png").0, -0.08);
    assert_eq!(relief("map_bump Maps/Old Brick.png -bm 0.5").0, 0.02);
    assert_eq!(relief("disp -o 0.5 -s 2 2 1 -mm -0.025 0.1 -imfchan b normals.png"), (0.1, 0.25, Some(1.0)));
    assert_refused(cube_with("disp -mm x.png").1, ErrorKind::Corrupt, &["cube.mtl", "walls", "-mm"]);
}

#[test]
fn a_normal_map_gives_no_relief_and_any_other_coloured_picture_is_refused() {
    for keyword in ["map_Bump", "disp"] {
        let model = cube_with(&format!("{keyword} normals.png")).1.unwrap();
        assert!(model.reliefs.is_empty() && model.warnings[0].contains("normals.png"));
    }
    let (folder, _) = cube_with("disp -imfchan l normals.png");
    folder.write(
        "normals.png",
        encoded(image::RgbImage::from_fn(4, 4, |x, _| [200, 50 * x as u8, 0].into()), ImageFormat::Png),
    );
    let model = ModelReader::new().open(folder.path("cube.obj")).unwrap();
    assert!((model.height_maps[0].1.get(2, 0).unwrap() - (0.299 * 200.0 + 0.587 * 100.0) / 255.0).abs() < 1e-3);
    folder.write("cube.mtl", "newmtl walls\ndisp normals.png");
    assert_refused(
        ModelReader::new().open(folder.path("cube.obj")),
        ErrorKind::Ambiguous,
        &["cube.obj", "walls", "normals.png"],
    );
}

#[test]
fn a_missing_picture_is_an_error_unless_it_is_replaced() {
    assert_refused(cube_with("map_Kd gone.jpg").1, ErrorKind::Io, &["cube.obj", "walls", "gone.jpg"]);
    let (folder, missing) = cube_with("disp gone.png");
    assert_refused(missing, ErrorKind::Io, &["gone.png"]);
    assert_eq!(with_relief(&ModelReader::new().height_map(bumps()).open(folder.path("cube.obj")).unwrap()), 6);
}

#[test]
fn a_height_map_goes_to_one_material_by_name() {
    let folder = Folder::new();
    let cube = folder.write("cube.obj", CUBE);
    let model = ModelReader::new().height_map_for("lid", bumps()).open(&cube).unwrap();
    assert_eq!(with_relief(&model), 1);
    assert!(model.warnings[0].contains("cube.mtl"));
    let unknown = ModelReader::new().height_map_for("roof", bumps()).open(&cube);
    assert_refused(unknown, ErrorKind::InvalidSetting, &["cube.obj", "\"roof\"", "\"lid\", \"walls\""]);
}

#[test]
fn faces_without_usable_texture_coordinates_are_counted() {
    let folder = Folder::new();
    let text =
        CUBE.replace("mtllib cube.mtl", "").replace("3/1 4/2 6/3 5/4", "3 4 6 5").replace("2/2 4/3 3/4", "2/1 4/1 3/1");
    let cube = folder.write("cube.obj", text);
    let reader = ModelReader::new().height_map(bumps());
    let model = reader.open(&cube).unwrap();
    assert_eq!((model.scene.polygons().count(), with_relief(&model)), (6, 5));
    assert!(model.warnings[0].starts_with("1 of 6 faces") && model.warnings[1].starts_with("1 of 6 faces stay plain"));
    assert_eq!(with_relief(&reader.clone().projection(Projection::Box).open(&cube).unwrap()), 6);
    assert_eq!(with_relief(&reader.projection(Projection::Planar).open(&cube).unwrap()), 2);
}

#[test]
fn bad_geometry_is_refused_by_its_line() {
    let folder = Folder::new();
    for (text, words) in [
        ("v 0 0 0\nv 1 0 0\n\nf 1 2 3", ["line 4", "vertex 3"]),
        ("v 0 0 0\nf 1 1 0", ["line 2", "vertex 0"]),
        ("v 0 0 0\nf 1/-1 1/-1 1/-1", ["line 2", "texture coordinate -1"]),
        ("v 0 nan 0", ["line 1", "finite"]),
        ("v 0,5 1,5 0", ["line 1", "0,5"]),
        ("v 0 0 0\nf 1 1", ["line 2", "3 corners"]),
        ("v 0 0 0", ["bad.obj", "no faces"]),
    ] {
        assert_refused(ModelReader::new().open(folder.write("bad.obj", text)), ErrorKind::Corrupt, &words);
    }
    let far = folder.write("far.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1e6 0\nvt 0 1\nf 1/1 2/2 3/3");
    assert_refused(
        ModelReader::new().height_map(bumps()).open(far),
        ErrorKind::LimitExceeded,
        &["far.obj", "line 7", "repeats"],
    );
}

#[test]
fn names_read_the_same_in_utf8_and_in_the_windows_code_page() {
    for name in ["µm", "Größe", "pièce", "Ýmir"] {
        let encodings = [name.as_bytes().to_vec(), name.chars().map(|letter| letter as u8).collect()];
        for saved in encodings {
            let files = Files::in_memory([
                (
                    "a.obj".into(),
                    [b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl ", &saved[..], b"\nf 1 2 3"].concat(),
                ),
                ("a.mtl".into(), [b"newmtl ", &saved[..], b"\ndisp ", &saved[..], b".png"].concat()),
                (format!("{name}.png"), encoded(hills(4, 4), ImageFormat::Png)),
            ]);
            let model = ModelReader::new().open_in(&files, "a.obj").unwrap();
            assert_eq!(model.scene.material(model.reliefs[0].material).unwrap().name(), name);
        }
    }
}

#[test]
fn a_face_may_name_later_vertices_and_lack_some_attributes() {
    let open = |text: &str| ModelReader::new().open_in(&Files::in_memory([("a.obj", text)]), "a.obj");
    let points = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 1.#QNAN 0 0\n";
    let plain = shapes(&open(&format!("{points}f 1 2 3")).unwrap());
    for text in
        [format!("F 1 2 3#first\n{points}"), format!("{points}f 1/1 -2//1 3/"), format!("{points}f 1//1 2//1 3//1")]
    {
        assert_eq!(shapes(&open(&text).unwrap()), plain, "{text}");
    }
    for (face, words) in [
        ("1 2 4", "vertex 4, but there are 3"),
        ("1 2 -4", "vertex -4, but there are 3"),
        ("1 2 0", "vertex 0"),
        ("1/2 2 3", "coordinate 2, but there are 1"),
        ("1/1/1/1 2 3", "not a corner"),
    ] {
        assert_refused(open(&format!("{points}f {face}")), ErrorKind::Corrupt, &["line 6", words]);
    }
}
