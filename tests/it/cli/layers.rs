//! `--layer`, `--weights` and `--blend-by-height`.

use super::*;

const RENDER: &str = "render flat.png --height-scale 1 --eye 1,3,4 --target 1,0,1 --size 64x48 -o p.png --export p.stl";

/// Level ground, a layer that is 1 all over, and weights of 0.2, 0.4, 0.6 and 0.8.
fn folder() -> Folder {
    let folder = workplace();
    let grey = |level: u8| encoded(image::GrayImage::from_pixel(3, 3, image::Luma([level])), ImageFormat::Png);
    folder.write("flat.png", grey(0));
    for name in ["full.png", "a, b.png"] {
        folder.write(name, grey(255));
    }
    let weights = image::RgbaImage::from_pixel(2, 2, image::Rgba([51, 102, 153, 204]));
    folder.write("weights.png", encoded(weights, ImageFormat::Png));
    folder
}

#[test]
fn each_layer_adds_its_weight_times_half_its_depth() {
    let (folder, layer) = (folder(), |depth: f64| format!("--layer height=full.png,repeat=1,depth={depth}"));
    let five = [1.0, 0.5, 0.25, 0.125, 2.0].map(layer).join(" ");
    let cases = [
        (layer(0.8), 0.4),
        ("--layer ~Depth~=~0.8,~HEIGHT=a,~b.png,repeat=1,colour=colors.png,".into(), 0.4),
        (format!("{five} --weights weights.png --weights weights.png"), (0.2 + 0.2 + 0.15 + 0.1 + 0.4) / 2.0),
        (format!("{},slope=30.. {},slope=..30,altitude=-1..", layer(2.0), layer(0.6)), 0.3),
        (format!("{} {} --blend-by-height", layer(1.0), layer(0.2)), 0.5),
    ];
    for (flags, height) in cases {
        run(&folder, &format!("{RENDER} {flags}"));
        assert!(bounds(&folder, "p.stl").iter().all(|corner| (corner[1] - height).abs() < 1e-4), "{flags}");
    }
}

#[test]
fn a_wrong_layer_is_named() {
    let (folder, layer) = (folder(), "--layer height=full.png,repeat=1,depth=1");
    let cases: [(String, &[&str]); 9] = [
        ("--layer height=full.png,repeat=1".into(), &["--layer", "no depth"]),
        ("--layer full.png".into(), &["--layer", "height=gravel.png"]),
        (format!("{layer},dept=2"), &["\"dept\""]),
        (format!("{layer},depth=0,5"), &["depth", "point"]),
        (format!("{layer},slope=50..20"), &["--layer full.png", "slopes"]),
        (format!("{layer} --blend-by-height=0"), &["--blend-by-height"]),
        ("--weights weights.png".into(), &["--weights", "--layer"]),
        (format!("{layer} --weights weights.png --weights colors.png"), &["--weights", "colors.png"]),
        (format!("{} --weights weights.png", [layer; 5].join(" ")), &["--weights", "full.png"]),
    ];
    for (flags, words) in cases {
        refused(&folder, &format!("{RENDER} {flags}"), 2, words);
    }
    refused(&folder, &format!("{RENDER} {layer},color=gone.png"), 1, &["gone.png"]);
    refused(&folder, &format!("render cube.obj {layer} -o p.png"), 2, &["--layer", "terrain"]);
    refused(&folder, &format!("render flat.png {layer} -o full.png"), 2, &["full.png"]);
}
