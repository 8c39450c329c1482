//! Height maps from files.

use basrelief::io::{Channel, Encoding, HeightReader};
use basrelief::{ColorMap, ErrorKind, HeightMap, Mesher};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};

use super::samples::*;

fn read(name: &str, bytes: impl Into<Vec<u8>>) -> basrelief::Result<HeightMap> {
    HeightReader::new().read(name, bytes)
}

#[test]
fn every_lossless_picture_gives_the_same_grey() {
    let grey = hills(33, 17).to_luma8();
    let expected = samples_of(&HeightMap::from_u8(33, 17, &grey).unwrap());
    let picture = DynamicImage::from(grey);
    for format in
        [ImageFormat::Png, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::WebP, ImageFormat::Tiff, ImageFormat::Pnm]
    {
        for saved in [picture.clone(), picture.to_rgb8().into(), picture.to_rgba8().into()] {
            // Only TGA is detected by its extension.
            let name = if format == ImageFormat::Tga { "GRÖSSE Höhe.TGA" } else { "mislabelled.jpg" };
            assert_eq!(samples_of(&read(name, encoded(saved, format)).unwrap()), expected, "{format:?}");
        }
    }
}

#[test]
fn sixteen_bits_are_kept() {
    let picture = hills(9, 7);
    let expected = samples_of(&HeightMap::from_u16(9, 7, picture.to_luma16().into_raw()).unwrap());
    for format in [ImageFormat::Png, ImageFormat::Tiff] {
        for saved in [picture.clone(), picture.to_rgb16().into()] {
            assert_eq!(samples_of(&read("map", encoded(saved, format)).unwrap()), expected, "{format:?}");
        }
    }
    assert_eq!(samples_of(&HeightMap::try_from(&picture).unwrap()), expected);
    assert_eq!(read("map.pgm", "P2\n# ten levels\n2 1\n1000\n0 1000\n").unwrap().range(), Some([0.0, 1.0]));
}

#[test]
fn colour_noise_is_grey_but_colour_is_not() {
    let grey = hills(64, 64).to_luma8();
    let mut random = fastrand::Rng::with_seed(1);
    let noisy =
        RgbImage::from_fn(64, 64, |x, y| Rgb([0; 3].map(|_| grey[(x, y)][0].saturating_add_signed(random.i8(-4..=4)))));
    let map = read("grey.jpg", encoded(noisy, ImageFormat::Jpeg)).unwrap();
    assert!(
        samples_of(&map)
            .iter()
            .zip(grey.iter())
            .all(|(read, &level)| (read.unwrap() - level as f32 / 255.0).abs() < 0.06)
    );

    let slate = RgbImage::from_fn(64, 64, |x, y| Rgb([0, 0, 4].map(|tint| grey[(x, y)][0] + tint)));
    assert_refused(read("slate.png", encoded(slate, ImageFormat::Png)), ErrorKind::Ambiguous, &["coloured"]);

    let coloured = RgbaImage::from_fn(4, 4, |x, y| Rgba([x as u8 * 51, 0, 255, y as u8 * 51]));
    let coloured = encoded(coloured, ImageFormat::Png);
    assert_refused(read("cliff.png", &coloured[..]), ErrorKind::Ambiguous, &["cliff.png", "--channel", "--encoding"]);
    for (channel, expected) in [(Channel::Red, 0.2), (Channel::Green, 0.0), (Channel::Blue, 1.0), (Channel::Alpha, 0.6)]
    {
        assert_eq!(
            HeightReader::new().channel(channel).read("cliff.png", &coloured[..]).unwrap().get(1, 3),
            Some(expected)
        );
    }
    let stamp = encoded(RgbaImage::from_fn(4, 4, |x, _| Rgba([255, 255, 255, x as u8])), ImageFormat::Png);
    assert_refused(read("stamp.png", stamp), ErrorKind::Ambiguous, &["--channel a"]);
    let no_alpha = HeightReader::new().channel(Channel::Alpha).read("grey.png", encoded(grey, ImageFormat::Png));
    assert_refused(no_alpha, ErrorKind::InvalidSetting, &["grey.png", "no alpha"]);
}

#[test]
fn packed_heights_spike() {
    let tile = RgbImage::from_fn(8, 8, |x, _| Rgb(if x < 4 { [1, 134, 255] } else { [1, 135, 0] }));
    let map =
        HeightReader::new().encoding(Encoding::TerrainRgb).read("tile.png", encoded(tile, ImageFormat::Png)).unwrap();
    assert_eq!([map.get(3, 0), map.get(4, 0)], [Some(9.5), Some(9.6)]);
    let between = |height: f32| (9.5..=9.6).contains(&height);
    assert!(map.blurred(1.5).unwrap().range().unwrap().into_iter().all(between));
    assert!(
        Mesher::new().tolerance(0.03).mesh(&map).unwrap().mesh.positions.iter().all(|position| between(position[1]))
    );
}

#[test]
fn terrarium_is_unpacked_and_transparent_pixels_are_holes() {
    let tile = encoded(RgbaImage::from_raw(2, 1, vec![127, 255, 128, 255, 0, 0, 0, 0]).unwrap(), ImageFormat::Png);
    let reader = HeightReader::new().encoding(Encoding::Terrarium);
    assert_eq!(samples_of(&reader.read("tile.png", tile).unwrap()), [Some(-0.5), None]);
    assert_refused(
        reader.read("grey.png", encoded(hills(2, 2), ImageFormat::Png)),
        ErrorKind::InvalidSetting,
        &["8-bit RGB"],
    );
}

#[test]
fn geotiff_keeps_values_holes_and_cell_size() {
    let projected = read("dem.tif", geotiff(30.0, &[[1024, 1]])).unwrap();
    assert_eq!(samples_of(&projected), [Some(-12.0), Some(0.0), Some(800.0), None, Some(5.0), Some(6.0)]);
    assert_eq!(projected.cell_size(), Some([30.0, 30.0]));

    let feet_under_metres = read("dem.tif", geotiff(10.0, &[[1024, 1], [3076, 9002], [4099, 9001]])).unwrap();
    assert_eq!(feet_under_metres.cell_size(), Some([3.048, 3.048]));

    // At 60° a degree is 55,800 m to the east and 111,412 m to the north.
    let [east, north] = read("dem.tif", geotiff(0.001, &[[1024, 2]])).unwrap().cell_size().unwrap();
    assert!((east - 55.800).abs() < 0.001 && (north - 111.412).abs() < 0.001, "{east} {north}");
}

#[test]
fn exr_channels_are_found() {
    for channels in [
        &[("Y", 7.0)][..],
        &[("height.Z", 7.0)],
        &[("Y", 7.0), ("A", 0.0)],
        &[("Z", 7.0)],
        &[("Z", 7.0), ("ZBack", 9.0)],
        &[("R", 7.0), ("G", 7.0), ("B", 7.0)],
    ] {
        assert_eq!(read("map.exr", exr(channels)).unwrap().get(2, 1), Some(12.0), "{channels:?}");
    }
    let two = exr(&[("R", 1.0), ("G", 7.0)]);
    assert_refused(read("map.exr", &two[..]), ErrorKind::Ambiguous, &["G, R"]);
    assert_eq!(HeightReader::new().channel(Channel::Green).read("map.exr", two).unwrap().get(0, 0), Some(7.0));
}

#[test]
fn an_exr_shows_its_display_window() {
    use exr::prelude::*;
    let channel = AnyChannel::new("Z", FlatSamples::F32((0..6).map(|index| index as f32).collect()));
    let mut image = Image::from_channels((3, 2), AnyChannels::sort([channel].into_iter().collect()));
    image.layer_data.attributes.layer_position = Vec2(-1, 5);
    image.attributes.display_window = IntegerBounds::new((0, 4), (3, 2));
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut bytes).unwrap();
    let map = self::read("depth.exr", bytes.into_inner()).unwrap();
    assert_eq!(samples_of(&map), [None, None, None, Some(1.0), Some(2.0), None]);
}

#[test]
fn the_wrong_byte_order_is_refused_unless_it_is_named() {
    let (folder, levels) = (Folder::new(), hills(64, 64).to_luma16().into_raw());
    let words: Vec<u8> = levels.iter().flat_map(|level| level.to_be_bytes()).collect();
    let floats: Vec<u8> = levels.iter().flat_map(|&level| (f32::from(level) / 7.0).to_be_bytes()).collect();
    for (name, bytes, flag, right, wrong) in [
        ("mac.raw", words, "--encoding r16be", Encoding::R16BigEndian, Encoding::R16),
        ("mac.r32", floats, "--encoding r32be", Encoding::R32BigEndian, Encoding::R32),
    ] {
        let path = folder.write(name, bytes);
        assert_refused(HeightMap::open(&path), ErrorKind::Ambiguous, &[name, flag]);
        let warnings = |encoding| {
            HeightReader::new().encoding(encoding).open_in(&basrelief::io::Files::disk(), &path).unwrap().warnings
        };
        assert!(warnings(right).is_empty() && warnings(wrong)[0].contains(flag));
    }
    let little: Vec<u8> = levels.iter().flat_map(|level| (level / 8).to_le_bytes()).collect();
    assert_refused(read("N10E010.hgt", little), ErrorKind::Corrupt, &["big-endian"]);

    // Noise is equally rough in both byte orders, and 8-bit levels are equally smooth in either byte.
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<u16> = levels.iter().map(|_| random.u16(..)).collect();
    let shifted = |bits: u32| levels.iter().map(|level| level >> 8 << bits).collect::<Vec<u16>>();
    for levels in [noise, shifted(0), shifted(8), vec![7; 64 * 64]] {
        let map = read("a.raw", levels.iter().flat_map(|level| level.to_le_bytes()).collect::<Vec<u8>>()).unwrap();
        assert_eq!(samples_of(&map), samples_of(&HeightMap::from_u16(64, 64, levels).unwrap()));
    }
}

#[test]
fn a_jpeg_that_is_cut_and_closed_or_claims_too_much_is_refused() {
    for progressive in [false, true] {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut whole, grey) = (Vec::new(), [0; 96 * 96].map(|_| random.u8(..)));
        let mut encoder = jpeg_encoder::Encoder::new(&mut whole, 90);
        encoder.set_progressive(progressive);
        encoder.encode(&grey, 96, 96, jpeg_encoder::ColorType::Luma).unwrap();
        let stray = [&whole[..20], &[0; 3], &whole[20..]].concat();
        assert_eq!(samples_of(&read("a.jpg", stray).unwrap()), samples_of(&read("a.jpg", &whole[..]).unwrap()));
        for tenths in 2..10 {
            let cut = [&whole[..whole.len() * tenths / 10], &[0xFF, 0xD9]].concat();
            assert_refused(read("cut.jpg", cut), ErrorKind::Corrupt, &["cut.jpg"]);
        }
        let frame = whole.windows(2).position(|marker| matches!(marker, [0xFF, 0xC0 | 0xC2])).unwrap();
        whole[frame + 5..frame + 9].copy_from_slice([16_000_u16.to_be_bytes(); 2].as_flattened());
        assert_refused(read("bomb.jpg", whole), ErrorKind::Corrupt, &["bomb.jpg", "cannot hold 16000x16000"]);
    }
}

#[test]
fn headerless_files_are_square_unless_told() {
    let bytes = [0, 0, 255, 255, 255, 0, 0, 255];
    let [low, high] = [255.0 / 65535.0, 65280.0 / 65535.0].map(Some);
    assert_eq!(samples_of(&read("map.RAW", bytes).unwrap()), [Some(0.0), Some(1.0), low, high]);
    let big = HeightReader::new().encoding(Encoding::R16BigEndian).raw_size(4, 1).read("map.bin", bytes).unwrap();
    assert_eq!((big.width(), big.get(2, 0)), (4, high));
    let floats: Vec<u8> = [-3.5, f32::NAN, 2.0, 1e6].into_iter().flat_map(f32::to_le_bytes).collect();
    assert_eq!(samples_of(&read("map.r32", &floats[..]).unwrap()), [Some(-3.5), None, Some(2.0), Some(1e6)]);
    assert_refused(read("map.raw", floats), ErrorKind::Ambiguous, &["map.raw", "--encoding r32"]);
    assert_refused(read("map.r16", [0; 12]), ErrorKind::Ambiguous, &["12 bytes", "--raw-size"]);
    assert_eq!(read("really-a-png.raw", encoded(hills(5, 3), ImageFormat::Png)).unwrap().width(), 5);
}

#[test]
fn srtm_has_voids_and_takes_its_latitude_from_its_name() {
    let tile: Vec<u8> = [-42, 8848, i16::MIN, 0].into_iter().flat_map(i16::to_be_bytes).collect();
    let north = read("tiles/n59e010.hgt", &tile[..]).unwrap();
    assert_eq!(samples_of(&north), [Some(-42.0), Some(8848.0), None, Some(0.0)]);
    assert!((north.cell_size().unwrap()[0] - 56_640.0).abs() < 10.0, "{:?}", north.cell_size());
    assert_eq!(read("S60W070.SRTMGL3.hgt", tile).unwrap().cell_size(), north.cell_size());
}

#[test]
fn killed_while_loading() {
    let mut tga = encoded(hills(4, 4).to_luma8(), ImageFormat::Tga);
    tga[12..16].copy_from_slice([56541u16.to_le_bytes(), 39914u16.to_le_bytes()].as_flattened());
    let limit = basrelief::limits::MAP_SAMPLES.to_string();
    for (name, bytes) in [("huge.tga", tga), ("huge.pgm", b"P5 56541 39914 65535\n1234".to_vec())] {
        assert_refused(read(name, &bytes[..]), ErrorKind::LimitExceeded, &[name, "56541x39914", &limit]);
        assert_refused(ColorMap::open(Folder::new().write(name, bytes)), ErrorKind::LimitExceeded, &["56541x39914"]);
    }
    assert_refused(read("big.pgm", "P5 30000 30000 65535\n1234"), ErrorKind::Corrupt, &["cannot hold 30000x30000"]);
}

#[test]
fn a_file_cut_short_is_refused() {
    let picture = || hills(64, 64).to_luma8();
    let formats =
        [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Tga, ImageFormat::Bmp, ImageFormat::WebP, ImageFormat::Tiff];
    for bytes in formats.map(|format| encoded(picture(), format)).into_iter().chain([exr(&[("Y", 0.0)])]) {
        for kept in [bytes.len() / 2, bytes.len() * 9 / 10] {
            assert_refused(read("cut.tga", &bytes[..kept]), ErrorKind::Corrupt, &["cut.tga"]);
        }
    }
}

#[test]
fn what_is_no_height_map_is_named() {
    let folder = Folder::new();
    assert_refused(HeightMap::open(folder.path("gone.png")), ErrorKind::Io, &["gone.png", "no such file"]);
    assert_refused(HeightMap::open(folder.path("")), ErrorKind::Io, &["folder"]);
    assert_refused(HeightMap::open(folder.write("empty.png", "")), ErrorKind::Corrupt, &["empty.png", "is empty"]);
    let pointer = folder.write("map.png", "version https://git-lfs.github.com/spec/v1\n");
    assert_refused(HeightMap::open(pointer), ErrorKind::Corrupt, &["git lfs pull"]);
    assert_refused(read("N40W074.hgt.zip", *b"PK\x03\x04"), ErrorKind::Unsupported, &["unpack"]);
    assert_refused(HeightMap::open(folder.write("page.png", "<html>")), ErrorKind::Unsupported, &["page.png"]);
}
