//! GeoTIFFs and ASCII grids: their values, holes, georeferencing and units.

use basrelief::glam::{DMat2, DVec2};
use basrelief::io::{Channel, HeightFile, HeightReader};
use basrelief::{ColorMap, ErrorKind, HeightMap};

use super::samples::*;
use super::tiffs::{Field, Image, tiff_of};

pub const NORTH_UP: [[f64; 2]; 2] = [[10.0, 0.0], [0.0, -10.0]];
pub const UTM: [[u16; 2]; 2] = [[1024, 1], [3072, 32632]];
pub const NODATA: u16 = 42113;
const METADATA: u16 = 42112;

pub fn rough(x: usize, y: usize) -> f64 {
    ((x * 7 + y * y * 3) % 100) as f64
}

fn ground() -> Image {
    Image::new("f32", [5, 3, 1], |x, y, _| rough(x, y))
}

fn grid_of([width, height]: [usize; 2], value: impl Fn(usize, usize) -> Option<f64>) -> Vec<Option<f32>> {
    (0..width * height).map(|at| value(at % width, at / width).map(|value| value as f32)).collect()
}

/// Reads the first of these files, with the others beside it.
#[track_caller]
fn open(files: &[(&str, &[u8])]) -> HeightFile {
    let folder = Folder::new();
    files.iter().for_each(|(name, bytes)| _ = folder.write(name, bytes));
    HeightReader::new().open_in(&basrelief::io::Files::disk(), folder.path(files[0].0)).unwrap()
}

#[track_caller]
pub fn read(image: &Image) -> HeightFile {
    open(&[("dem.tif", &image.bytes())])
}

#[track_caller]
fn assert_cells(file: &HeightFile, right: [f64; 2]) {
    let cells = DVec2::from(file.map.cell_size().unwrap());
    assert!((cells / DVec2::from(right)).abs_diff_eq(DVec2::ONE, 1e-4), "{cells}, not {right:?}: {file:?}");
}

fn zstd(bytes: Vec<u8>, _: [u32; 2]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest)
}

#[test]
fn scale_nodata_and_sparse_blocks_hold_in_every_layout() {
    let scaling = r#"<GDALMetadata><Item name="SCALE" sample="1" role="scale">0.5</Item>
        <Item name="OFFSET" sample="1" role="offset">-20</Item><Item name="x" sample="0" role="scale">9</Item></GDALMetadata>"#;
    let is_hole = |x: usize, y: usize| y >= 16 || (x, y) == (17, 3);
    let right = grid_of([20, 19], |x, y| (!is_hole(x, y)).then(|| rough(x, y) * 0.5 - 20.0));
    for kind in ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"] {
        for options in 0..32 {
            let [planar, tiled, big_endian, sparse, packed] = [1, 2, 4, 8, 16].map(|bit| options & bit != 0);
            let value = |x, y, band| if is_hole(x, y) { 127.0 } else { rough(x, y) + band as f64 - 1.0 };
            let mut image = Image::new(kind, [20, 19, 3], value).text(NODATA, "127").text(METADATA, scaling);
            (image.planar, image.tiled, image.sparse) = (planar, tiled, sparse.then_some(127.0));
            image.codec = if packed { (50000, zstd) } else { image.codec };
            let map =
                HeightReader::new().channel(Channel::Green).read("dem.tif", tiff_of(&[image], big_endian)).unwrap();
            assert!(samples_of(&map) == right, "{kind} {options:05b}");
        }
    }
}

#[test]
fn a_block_left_out_is_zero_without_nodata() {
    let mut image = Image::new("i16", [2, 18, 1], |_, y, _| if y < 16 { 0.0 } else { 5.0 }).keys(&UTM, &[]);
    image.sparse = Some(0.0);
    assert_eq!(samples_of(&read(&image).map), grid_of([2, 18], |_, y| Some(if y < 16 { 0.0 } else { 5.0 })));
}

#[test]
fn lerc_is_read_in_either_byte_order() {
    let mut image = Image::new("i16", [20, 19, 1], |x, y, _| rough(x, y) - 50.0);
    image.codec = (34887, |bytes, [width, height]| {
        let values: Vec<i16> = bytes.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)).collect();
        let raster = lerc_writer::RasterView::new(width, height, 1, &values).unwrap();
        lerc_writer::encode(raster, None, Default::default()).unwrap()
    });
    for big_endian in [false, true] {
        let map = open(&[("dem.tif", &tiff_of(std::slice::from_ref(&image), big_endian))]).map;
        assert_eq!(samples_of(&map), grid_of([20, 19], |x, y| Some(rough(x, y) - 50.0)));
    }
}

#[test]
fn nodata_is_compared_as_it_is_stored() {
    for (kind, text, stored, near) in [
        ("f32", "-9999.9", -9999.9, -9999.8),
        ("i32", "2147483647", 2147483647.0, 2147483646.0),
        ("f16", "-9999", -9999.0, -9990.0),
    ] {
        let map = read(&Image::new(kind, [2, 1, 1], |x, _, _| [stored, near][x]).text(NODATA, text)).map;
        assert!(map.get(0, 0).is_none() && map.get(1, 0).is_some(), "{kind}");
    }
}

#[test]
fn masks_and_alpha_bands_mark_holes() {
    let right = grid_of([5, 3], |x, y| (x != y).then(|| rough(x, y)));
    let mask = Image::new("u8", [5, 3, 1], |x, y, _| if x == y { 0.0 } else { 255.0 });
    let kind = |image: Image, kind: u32| image.tag(254, Field::Longs(vec![kind]));
    let overview = Image::new("u8", [2, 1, 1], |_, _, _| 0.0);
    // A cloud-optimised file has overviews, and masks for those.
    let inside =
        tiff_of(&[ground(), kind(overview.clone(), 1), kind(overview, 5), kind(mask.clone(), 4).short(262, 4)], true);
    let pair = Image::new("u16", [5, 3, 2], |x, y, band| if band == 0 { rough(x, y) } else { (x != y).into() })
        .keys(&UTM, &[]);
    for file in [
        open(&[("dem.tif", &inside)]),
        open(&[("dem.tif", &ground().bytes()), ("dem.tif.msk", &mask.bytes())]),
        read(&pair.clone().short(338, 2)),
    ] {
        assert_eq!(samples_of(&file.map), right);
    }
    assert!(!read(&pair.short(338, 0)).map.has_holes());
}

#[test]
fn a_survey_keeps_its_values_however_it_asks_to_be_shown() {
    let plain = Image::new("u8", [5, 3, 1], |x, y, _| rough(x, y)).keys(&UTM, &[]);
    for shown in [plain.clone().short(262, 0), plain.short(262, 3).tag(320, Field::Shorts(vec![257; 768]))] {
        assert_eq!(samples_of(&read(&shown).map), grid_of([5, 3], |x, y| Some(rough(x, y))));
    }
}

#[test]
fn a_vertical_system_brings_a_scale_and_may_mean_depths() {
    let scaled = |vertical: u16| {
        let image =
            ground().keys(&[UTM[0], UTM[1], [4096, vertical]], &[]).tag(33550, Field::Doubles(vec![10.0, 10.0, 0.25]));
        samples_of(&read(&image.tag(33922, Field::Doubles(vec![0.0, 0.0, 0.0, 5e5, 5e6, 7.0]))).map)
    };
    assert_eq!(scaled(5703), grid_of([5, 3], |x, y| Some(rough(x, y) / 4.0 + 7.0)));
    assert_eq!(scaled(5715), grid_of([5, 3], |x, y| Some(-rough(x, y) / 4.0 - 7.0)));
}

/// The heights are a plane over the ground, so a mirror, a stretch or a skew would change their slope.
#[test]
fn any_affine_grid_gives_the_true_ground() {
    let (slope, mut random) = (DVec2::new(0.3, -0.7), fastrand::Rng::with_seed(1));
    for case in 0..200 {
        let mut between = |low: f64, high: f64| low + random.f64() * (high - low);
        let angle = if case % 2 == 0 { between(0.0, 4.0).floor() * 90.0 } else { between(0.0, 360.0) };
        let skew = if case % 3 == 0 { between(0.3, 0.9) * between(-1.0, 1.0).signum() } else { 0.0 };
        let (across, down) = (between(8.0, 12.0), between(8.0, 12.0) * between(-1.0, 1.0).signum());
        let steps = DMat2::from_angle(angle.to_radians()) * DMat2::from_cols_array(&[across, 0.0, skew * down, down]);
        let height = |x, y, _| slope.dot(steps * DVec2::new(x as f64, y as f64));
        let place = |image: Image| image.keys(&UTM, &[]).placed([5e5, 5e6], steps.to_cols_array_2d());
        let HeightFile { map, notes, .. } = read(&place(Image::new("f64", [24, 18, 1], height)));

        let north =
            notes.iter().find_map(|note| note.strip_prefix("north is ")?.split('°').next()?.parse::<f64>().ok());
        assert!(skew != 0.0 || north.is_none_or(|north| north.abs() <= 45.0 && case % 2 == 1), "{case}: {notes:?}");
        let right = DVec2::from_angle(north.unwrap_or(0.0).to_radians());
        let rise = DVec2::new(slope.dot(right), -slope.dot(right.perp())) * DVec2::from(map.cell_size().unwrap());
        let mut count = 0;
        for (x, y) in (0..map.height()).flat_map(|y| (0..map.width()).map(move |x| (x, y))) {
            let Some(here) = map.get(x, y) else { continue };
            count += 1;
            for (next, rise) in [(map.get(x + 1, y), rise.x), (map.get(x, y + 1), rise.y)] {
                assert!(next.is_none_or(|next| (f64::from(next - here) - rise).abs() < 0.02), "{case}: {notes:?}");
            }
        }
        assert!(count == 24 * 18 || (skew != 0.0 && count >= 23 * 17), "{case}: {count}");

        let folder = Folder::new();
        let shade = |height: f64| (height / 3.0 + 128.0).round();
        let colors = place(Image::new("u8", [24, 18, 1], |x, y, _| shade(height(x, y, 0))));
        let colors = ColorMap::open(folder.write("ortho.tif", colors.bytes())).unwrap();
        assert_eq!([colors.width(), colors.height()], [map.width(), map.height()]);
        for (pixel, sample) in colors.pixels().iter().zip(samples_of(&map)) {
            assert!(sample.map_or(pixel[3] == 0, |it| (shade(it.into()) - f64::from(pixel[0])).abs() <= 3.0), "{case}");
        }
    }
}

#[test]
fn axes_that_run_west_and_south_are_turned_round() {
    let map = read(&ground().keys(&[[1024, 1], [3072, 2048]], &[]).placed([0.0, 3e6], NORTH_UP)).map;
    assert_eq!(samples_of(&map), grid_of([5, 3], |x, y| Some(rough(4 - x, 2 - y))));
}

#[test]
fn cells_are_in_the_unit_of_the_heights() {
    const US_FOOT: f64 = 0.304_800_609_6;
    for (keys, cell) in [
        (&[[3072, 2263], [4096, 5703]][..], 10.0 * US_FOOT),
        (&[[3072, 32632], [4096, 6360]], 10.0 / US_FOOT),
        (&[[3072, 2263], [4096, 6360]], 10.0),
        (&[[3072, 2314], [4099, 9001]], 3.047_972_654),
        (&[[3072, 32632], [3076, 9002], [4099, 1033]], 304.8),
        (&[[3072, 32767], [3076, 9098], [4096, 4979]], 2.011_68),
    ] {
        let file = read(&ground().keys(&[&[[1024, 1]], keys].concat(), &[]).placed([1e6, 2e5], NORTH_UP));
        assert_cells(&file, [cell; 2]);
        assert!(file.notes.is_empty() && file.warnings.is_empty(), "{file:?}");
    }
    let feet = r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">Feet</Item></GDALMetadata>"#;
    assert_cells(&read(&ground().keys(&UTM, &[]).placed([5e5, 5e6], NORTH_UP).text(METADATA, feet)), [32.8084; 2]);
}

#[test]
fn what_is_assumed_is_said() {
    let with = |keys: &[[u16; 2]]| read(&ground().keys(keys, &[]).placed([1e6, 2e5], NORTH_UP));
    for (file, is_warning, words) in [
        (with(&UTM), false, "metres are assumed"),
        (with(&[]), false, "no unit for its grid"),
        (with(&[[1024, 1], [3072, 2263]]), true, "feet are assumed"),
        (with(&[[1024, 1], [3072, 1999]]), true, "EPSG:1999 is not known"),
        (with(&[[1024, 1], [3072, 8857]]), true, "true to scale, which it is not"),
        (with(&[[1024, 1], [3076, 9099]]), true, "EPSG:9099 is not known"),
        (with(&[[1024, 2], [2048, 4326]]), true, "beyond a pole"),
    ] {
        assert_cells(&file, [10.0; 2]);
        assert_eq!(file.warnings.is_empty(), !is_warning, "{file:?}");
        assert!([file.notes, file.warnings].concat().iter().any(|text| text.contains(words)), "{words}");
    }
}

/// At 60° on WGS 84, a degree is 55,800 m to the east and 111,412 m to the north. It is 111,319.5 m along the equator.
#[test]
fn projections_and_bodies_give_true_distances() {
    let (equator, latitude, mars) = (6_378_137.0, 60_f64.to_radians(), 3_396_190.0);
    let [east, north] = [55_800.0, 111_412.0].map(|metres| metres / 111_319.5);
    let (stretch, sphere) = (latitude.tan().asinh(), [(2057, mars), (2058, mars)]);
    let code = |code: u16| ground().keys(&[[1024, 1], [3072, code]], &[]);
    let own = |method: u16, numbers: &[(u16, f64)]| {
        ground().keys(&[[1024, 1], [3072, 32767], [3075, method], [3076, 9001]], &[&sphere, numbers].concat())
    };
    let cos_30 = 0.75_f64.sqrt();
    for (image, y, cells) in [
        (ground().keys(&[[1024, 2], [2048, 4326]], &[]), 60.0, [55_800.0, 111_412.0]),
        (ground().keys(&[[1024, 2], [2054, 9104]], &[]), -216_000.0, [55_800.0 / 3600.0, 111_412.0 / 3600.0]),
        (ground().keys(&[[1024, 2], [2048, 32767]], &sphere), 60.0, [0.5, 1.0].map(|it| (it * mars).to_radians())),
        (code(3857), equator * stretch, [east, north / 2.0]),
        (code(3395), -8_362_698.55, [east, east]),
        (code(4087), equator * latitude, [east, north]),
        (code(6933), 6_351_419.997, [55_800.0 / 96_486.0, 96_486.0 / 55_800.0]),
        (own(7, &[(3078, 30.0), (3083, 1e6)]), 1e6 + mars * cos_30 * stretch, [0.5 / cos_30; 2]),
        (own(17, &[(3078, 30.0), (3089, 20.0)]), mars * 40_f64.to_radians(), [0.5 / cos_30, 1.0]),
    ] {
        assert_cells(&read(&image.placed([0.0, y], [[1.0, 0.0], [0.0, -1.0]])), cells);
    }
    let far_east = read(&own(24, &[]).placed([mars * 0.5, mars * latitude], NORTH_UP));
    assert_eq!(far_east.map.width(), 6, "{far_east:?}");
}

#[test]
fn cells_without_a_usable_size_or_shape_are_left_out() {
    for steps in [[[1e99, 0.0], [0.0, -1.0]], [[1.0, 0.0], [2.0, 0.0]], [[1.0, 0.0], [1e4, -1.0]]] {
        let file = read(&ground().keys(&UTM, &[]).placed([0.0; 2], steps));
        assert_eq!((file.map.width(), file.map.cell_size()), (5, None));
        assert!(file.warnings[0].contains("no usable size"), "{file:?}");
    }
}

#[test]
fn files_beside_a_tiff_describe_it() {
    let levels = Image::new("u16", [5, 3, 1], |x, y, _| rough(x, 2 - y)).bytes();
    let system = r#"PROJCS["a",GEOGCS["b",SPHEROID["c",6378137.0,298.25],UNIT["Degree",0.01745]],
        PROJECTION["Transverse_Mercator"],UNIT["Foot",0.3048]],VERTCS["d",PARAMETER["Direction",1.0],UNIT["Meter",1.0]]"#;
    let band = r#"<PAMRasterBand band="1"><NoDataValue>7</NoDataValue><Scale>2</Scale></PAMRasterBand>"#;
    let whole =
        format!("<PAMDataset><SRS>{system}</SRS><GeoTransform>5, 10, 0, 5, 0, 20</GeoTransform>{band}</PAMDataset>");
    let (world, part) = (b"10,0\r\n0\r\n0\r\n20\r\n10\r\n15\r\n", format!("<PAMDataset>{band}</PAMDataset>"));
    for file in [
        open(&[("a.tif", &levels), ("a.tif.aux.xml", whole.as_bytes())]),
        open(&[("a.tif", &levels), ("a.TFW", world), ("a.prj", system.as_bytes()), ("a.tif.aux.xml", part.as_bytes())]),
    ] {
        assert_cells(&file, [3.048, 6.096]);
        assert_eq!(samples_of(&file.map), grid_of([5, 3], |x, y| (rough(x, y) != 7.0).then(|| 2.0 * rough(x, y))));
    }
    let statistics = br#"<PAMDataset><PAMRasterBand band="1"><Metadata/><Scale>1</Scale></PAMRasterBand></PAMDataset>"#;
    assert!(open(&[("a.tif", &levels), ("a.tif.aux.xml", statistics)]).map.range().unwrap()[1] < 1.0);
}

#[test]
fn metadata_that_nests_without_end_is_refused() {
    let deep = ground().text(METADATA, &"<a role=''>".repeat(100_000));
    assert_refused(HeightReader::new().read("deep.tif", deep.bytes()), ErrorKind::Corrupt, &["deep.tif", "nested"]);
    let file = open(&[("a.asc", GRID.as_bytes()), ("a.prj", ("A[".repeat(100_000) + &"]".repeat(100_000)).as_bytes())]);
    assert_cells(&file, [30.0; 2]);
}

pub const GRID: &str =
    "ncols 3\nnrows 2\nxllcorner 10\nyllcorner 59\ncellsize 30\nNODATA_value -9999\n1.5 -2 300\n-9999 5 6\n";

#[test]
fn ascii_grids_as_people_save_them() {
    let utf16: Vec<u8> = format!("\u{feff}{GRID}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        GRID.into(),
        format!("\u{feff}\n{}\u{1a}", GRID.replace('\n', " \r\n").replace(' ', "\t").to_uppercase()),
        GRID.replace('.', ",").replace(' ', ";").replace('\n', "\r"),
        GRID.replace("NODATA_value -9999\n", "").replace("corner", "center").replace("300\n", "3e2 "),
        GRID.replace("-9999", "nan").replace("cellsize 30", "dx 30\ndy 30"),
        GRID.replace("-9999", "-3.4028234663852886e+38").replace("ncols 3\nnrows 2", "nrows 2\nncols 3.0"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let file = open(&[("grid.txt", &bytes)]);
        assert_eq!(samples_of(&file.map), [Some(1.5), Some(-2.0), Some(300.0), None, Some(5.0), Some(6.0)]);
        assert_cells(&file, [30.0; 2]);
    }
    for (from, to, kind, words) in [
        (" 6\n", "", ErrorKind::Corrupt, "5 samples, where 3x2 are 6"),
        (" 6\n", " 6 7", ErrorKind::Corrupt, "7 samples"),
        ("300", "3OO", ErrorKind::Corrupt, "line 7 has \"3OO\""),
        ("1.5", "1,250", ErrorKind::Ambiguous, "thousands or decimals"),
        ("cellsize 30", "", ErrorKind::Corrupt, "cellsize"),
        ("nrows 2", "nrows 2.5", ErrorKind::Corrupt, "nrows"),
        ("nrows 2", "nrows 1e12", ErrorKind::LimitExceeded, "past the limit"),
    ] {
        assert_refused(HeightReader::new().read("grid.asc", GRID.replace(from, to)), kind, &["grid.asc", words]);
    }
}

#[test]
fn an_ascii_grid_in_degrees_is_measured() {
    let grid = GRID.replace("yllcorner 59\ncellsize 30", "yllcorner 59.999\ncellsize 0.001");
    let system =
        br#"GEOGCS["GCS_WGS_1984",DATUM["D",SPHEROID["W",6378137,298.257223563]],UNIT["Degree",0.0174532925199433]]"#;
    let (told, untold) = (open(&[("a.asc", grid.as_bytes()), ("a.prj", system)]), open(&[("a.asc", grid.as_bytes())]));
    [&told, &untold].into_iter().for_each(|file| assert_cells(file, [55.8, 111.412]));
    assert!(told.warnings.is_empty() && untold.warnings[0].contains("assumed to be in degrees"));
}

#[test]
fn the_users_nodata_is_the_stored_number_in_every_format() {
    let png = encoded(image::GrayImage::from_raw(2, 1, vec![200, 201]).unwrap(), image::ImageFormat::Png);
    let pair = |kind| Image::new(kind, [2, 1, 1], |x, _, _| 200.0 + x as f64);
    let scaled = r#"<GDALMetadata><Item sample="0" role="offset">-1</Item></GDALMetadata>"#;
    let maps: [HeightMap; 7] = [
        ("a.png", png),
        ("a.tif", pair("u16").bytes()),
        ("a.tif", pair("u32").bytes()),
        ("a.tif", pair("i16").text(METADATA, scaled).bytes()),
        ("a.r16", vec![200, 0, 201, 0, 0, 0, 0, 0]),
        ("a.exr", exr(&[("Y", 200.0)])),
        ("a.asc", GRID.replace("1.5 -2", "200 201").into()),
    ]
    .map(|(name, bytes)| HeightReader::new().nodata(200.0).read(name, bytes).unwrap());
    assert_eq!(maps.map(|map| [0, 1].map(|x| map.get(x, 0).is_some())), [[false, true]; 7]);
}

#[test]
fn a_system_beside_a_grid_is_read_or_warned_of() {
    let with = |name: &str, text: &str| open(&[("a.asc", GRID.as_bytes()), (name, text.as_bytes())]);
    assert_cells(
        &with("a.prj", "Projection  STATEPLANE\r\nZunits METERS\r\nUnits   FEET\r\nParameters\r\n"),
        [9.144; 2],
    );
    assert!(with("a.asc.aux.xml", "<PAMDataset><SRS>EPSG:2263</SRS></PAMDataset>").warnings[0].contains("feet"));
    assert!(with("a.prj", "PROJCS[\"cut\",UNIT[").warnings[0].contains("a.prj is not understood"));
}

#[test]
fn faults_that_lose_no_samples_are_forgiven() {
    for kind in ["u16", "f32"] {
        let image = Image::new(kind, [5, 19, 1], |x, y, _| rough(x, y));
        let (right, whole) = (samples_of(&read(&image).map), image.bytes());
        let mut padded = image.clone();
        padded.codec = (8, |mut bytes, [_, rows]| {
            bytes.resize(bytes.len() / rows as usize * 16, 0);
            let mut packed = Vec::new();
            std::io::copy(&mut flate2::read::ZlibEncoder::new(&bytes[..], Default::default()), &mut packed).unwrap();
            packed
        });
        // The file ends with the last tag's count and value, and the offset of the next image.
        let (mut layered, mut cut) = (image.text(37724, "layers").bytes(), whole.clone());
        layered.splice(layered.len() - 12..layered.len() - 8, (200_u32 << 20).to_le_bytes());
        cut.splice(cut.len() - 4.., 1_000_000_u32.to_le_bytes());
        for (bytes, warnings) in [(padded.bytes(), 0), (layered, 0), (cut, 1)] {
            let file = open(&[("a.tif", &bytes)]);
            assert_eq!((samples_of(&file.map), file.warnings.len()), (right.clone(), warnings), "{kind}");
        }
    }
}

#[test]
fn a_picture_whose_white_is_zero_is_inverted_at_any_depth() {
    for (kind, black) in [("u8", 255.0), ("u16", 65535.0), ("u32", u32::MAX.into()), ("f32", 1.0)] {
        let map = read(&Image::new(kind, [2, 1, 1], |x, _, _| x as f64 * black).short(262, 0)).map;
        assert_eq!(samples_of(&map), [Some(1.0), Some(0.0)], "{kind}");
    }
}

#[test]
fn a_survey_in_memory_has_the_files_beside_it() {
    let system = "Projection  STATEPLANE\r\nZunits METERS\r\nUnits   FEET\r\nParameters\r\n";
    let files = basrelief::io::Files::in_memory([("a.asc", GRID), ("a.PRJ", system)]);
    let cell_size = HeightReader::new().open_in(&files, "a.asc").unwrap().map.cell_size();
    assert_eq!(cell_size, open(&[("a.asc", GRID.as_bytes()), ("a.prj", system.as_bytes())]).map.cell_size());
    assert_ne!(cell_size, open(&[("a.asc", GRID.as_bytes())]).map.cell_size());
}
