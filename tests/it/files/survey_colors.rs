//! GeoTIFFs as colour maps: their bands, and where they lie on a survey's heights.

use basrelief::glam::{DMat2, DVec2};
use basrelief::io::MeshWriter;
use basrelief::{ColorMap, ErrorKind, Mesher, TopView};

use super::samples::{Folder, assert_refused, encoded};
use super::surveys::{NODATA, NORTH_UP, UTM, read, rough};
use super::tiffs::Image;

#[test]
fn colour_tiffs_give_their_colours() {
    let level = |x: usize, y: usize, band: usize| [220 - 2 * x, 40 + 3 * y, 30 + x + y, 4 * x][band] as f64;
    let bytes = |bands: usize| Image::new("u8", [32, 32, bands], level);
    let mut jpeg = bytes(3).short(262, 6);
    jpeg.tiled = true;
    jpeg.codec = (7, |bytes, [width, height]| {
        encoded(image::RgbImage::from_raw(width, height, bytes).unwrap(), image::ImageFormat::Jpeg)
    });
    let deep = Image::new("u16", [32, 32, 3], |x, y, band| level(x, y, band) * 257.0);
    let folder = Folder::new();
    for (image, has_alpha, noise) in [
        (jpeg, false, 5.0),
        (deep.clone(), false, 0.0),
        (deep.short(262, 2), false, 0.0),
        (bytes(4), false, 0.0),
        (bytes(4).short(262, 2).short(338, 0), false, 0.0),
        (bytes(4).short(262, 2).short(338, 2), true, 0.0),
        (bytes(4).short(262, 2), true, 0.0),
    ] {
        let map = ColorMap::open(folder.write("ortho.tif", image.bytes())).unwrap();
        for (at, &got) in map.pixels().as_flattened().iter().enumerate() {
            let right = if at % 4 == 3 && !has_alpha { 255.0 } else { level(at / 4 % 32, at / 128, at % 4) };
            assert!((f64::from(got) - right).abs() <= noise, "{at}: {got}, not {right}");
        }
    }
    for counts in [Image::new("u16", [4, 4, 3], level).keys(&UTM, &[]), Image::new("f32", [4, 4, 3], level)] {
        assert_refused(ColorMap::open(folder.write("raw.tif", counts.bytes())), ErrorKind::Ambiguous, &["-scale"]);
    }
    let collar = Image::new("u8", [2, 1, 3], |x, _, band| (x * band) as f64).text(NODATA, "0");
    assert_eq!(ColorMap::open(folder.write("ortho.tif", collar.bytes())).unwrap().pixels(), [[0; 4], [0, 1, 2, 255]]);
}

#[test]
fn colours_of_other_ground_are_cut_to_the_heights() {
    // Each pixel's red and green are its own easting and northing, from the middle of the heights.
    let photo = |size: usize, middle: [f64; 2], steps: [[f64; 2]; 2]| {
        let place = |x: usize, y: usize| {
            DMat2::from_cols_array_2d(&steps) * (DVec2::new(x as f64, y as f64) - (size - 1) as f64 / 2.0)
        };
        let band = |x, y, band: usize| (place(x, y) + DVec2::from(middle) + 128.0).extend(0.0)[band].clamp(0.0, 255.0);
        let image = Image::new("u8", [size, size, 3], band).short(262, 2);
        image.keys(&UTM, &[]).placed([5e5 + middle[0], 5e6 + middle[1]], steps).bytes()
    };
    let heights =
        read(&Image::new("f32", [5, 5, 1], |x, y, _| rough(x, y)).keys(&UTM, &[]).placed([5e5, 5e6], NORTH_UP));
    let laid = |photo: Vec<u8>| {
        let mut file = heights.clone();
        let colors =
            file.open_colors_in(&basrelief::io::Files::in_memory([("photo.tif", photo)]), "photo.tif").unwrap();
        (colors, file.warnings.concat())
    };
    let fine = [[1.0, 0.0], [0.0, -1.0]];
    for steps in [fine, [[0.0, 1.0], [1.0, 0.0]], [[0.8, 0.6], [0.6, -0.8]]] {
        let (colors, warnings) = laid(photo(141, [20.0, -10.0], steps));
        assert_eq!((colors.width(), colors.height(), warnings.as_str()), (40, 40, ""));
        for (x, y) in [(0, 0), (39, 0), (17, 39)] {
            let [east, north, _, alpha] = colors.get(x, y).unwrap().map(f64::from);
            let right = DVec2::new(f64::from(x) - 19.5, 19.5 - f64::from(y)) + 128.0;
            assert!(right.abs_diff_eq(DVec2::new(east, north), 1.6) && alpha == 255.0, "{east} {north}, not {right}");
        }
    }
    // A mesh file keeps the whole picture unless little of it is used. Either way, each vertex has its own colour.
    let meshed = Mesher::new().uvs(true).tolerance(0.0).mesh(&heights.map).unwrap();
    for (size, steps, stored) in [(76, fine, 76), (76, [[0.8, 0.6], [0.6, -0.8]], 76), (141, fine, 40)] {
        let (folder, colors) = (Folder::new(), laid(photo(size, [6.0, -4.0], steps)).0);
        let writer = MeshWriter::terrain(TopView::new(&heights.map), [&meshed]).color_map(&colors);
        writer.save(folder.path("ground.obj")).unwrap();
        let name = folder.names().into_iter().find(|name| name.ends_with(".png")).unwrap();
        let picture = image::open(folder.path(&name)).unwrap().into_rgb8();
        assert_eq!(picture.width(), stored);
        let text = String::from_utf8(folder.read("ground.obj")).unwrap();
        let numbers = |word| {
            let lines = text.lines().filter_map(move |line: &str| line.strip_prefix(word));
            lines.map(|line| line.split(' ').map(|it| it.parse().unwrap()).collect::<Vec<f64>>())
        };
        assert!(numbers("vt ").count() >= 4 && numbers("vt ").count() == numbers("v ").count());
        for (position, uv) in numbers("v ").zip(numbers("vt ")) {
            let [x, y] = [uv[0], 1.0 - uv[1]].map(|share| ((share * f64::from(stored)) as u32).min(stored - 1));
            let [east, north, _] = picture[(x, y)].0.map(f64::from);
            let right = DVec2::new(position[0] - 20.0, 20.0 - position[2]) + 128.0;
            assert!(right.abs_diff_eq(DVec2::new(east, north), 1.6), "{east} {north}, not {right}");
        }
    }
    let (same, warnings) = laid(photo(50, [0.0; 2], fine));
    assert_eq!((same.width(), warnings.as_str()), (50, ""));
    let (half, warnings) = laid(photo(60, [30.0, 0.0], fine));
    assert!([0, 39].map(|x| half.get(x, 9).unwrap()[3]) == [0, 255] && warnings.contains("only a part"));
    let (far, warnings) = laid(photo(60, [9e4, 0.0], fine));
    assert!(far.width() == 60 && warnings.contains("another coordinate system"));
}
