//! `basrelief view`, on a virtual display of its own, with real input events. These need `Xvfb` and `xdotool`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use basrelief::glam::DVec3;
use image::RgbaImage;
use serde_json::Value;

use crate::cli::{command, refused, run, workplace};
use crate::files::samples::Folder;

/// Kills its process on drop, even if the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

struct Visit<'a> {
    folder: &'a Folder,
    viewer: Running,
    _server: Running,
    display: String,
    window: String,
    screenshots: u32,
}

#[track_caller]
fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

impl<'a> Visit<'a> {
    fn start(folder: &'a Folder, line: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]);
        let mut server =
            Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb must be installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let viewer =
            command(folder, line).arg("--json").env("DISPLAY", &display).stdout(Stdio::piped()).spawn().unwrap();
        let mut visit =
            Self { folder, viewer: Running(viewer), _server: server, display, window: String::new(), screenshots: 0 };
        visit.window = wait_for("the window", || {
            assert_eq!(visit.viewer.0.try_wait().unwrap(), None);
            visit.send("search --name triangles").lines().next().map(str::to_owned)
        });
        visit.send("windowfocus --sync WINDOW mousemove --window WINDOW 100 100");
        visit
    }

    fn send(&self, line: &str) -> String {
        let mut xdotool = Command::new("xdotool");
        xdotool.env("DISPLAY", &self.display).args(line.replace("WINDOW", &self.window).split(' '));
        String::from_utf8(xdotool.output().expect("xdotool must be installed").stdout).unwrap()
    }

    /// Waits until the title has `words` and no patch is missing. Returns its count of triangles.
    #[track_caller]
    fn settle(&self, words: &str) -> u32 {
        let is_ready = |title: &String| title.contains(words) && !title.contains("refining");
        let title = wait_for(words, || Some(self.send("getwindowname WINDOW")).filter(is_ready));
        title.split(" | ").nth(1).unwrap().replace(|letter: char| !letter.is_ascii_digit(), "").parse().unwrap()
    }

    /// Events are handled in order, so the screenshot shows the effect of all earlier events.
    fn screenshot(&mut self) -> RgbaImage {
        self.send("key p");
        self.screenshots += 1;
        let path = self.folder.path(&format!("basrelief-{}.png", self.screenshots));
        wait_for("a screenshot", || image::open(&path).ok()).into_rgba8()
    }

    fn quit(mut self) -> Value {
        self.send("key Escape");
        let status = wait_for("the exit", || self.viewer.0.try_wait().unwrap());
        assert!(status.success(), "it ended with {status}");
        serde_json::from_reader(self.viewer.0.stdout.take().unwrap()).unwrap()
    }
}

fn share_that_differs(one: &RgbaImage, other: &RgbaImage) -> f64 {
    let differs = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 16);
    one.pixels().zip(other.pixels()).filter(differs).count() as f64 / one.pixels().len() as f64
}

const HILLS: &str = "hills.png --color colors.png --height-scale 4 --size 320x240 --eye 16,14,30 --target 16,2,8";

#[test]
fn every_key_does_what_the_help_says() {
    let folder = workplace();
    run(&folder, &format!("render {HILLS} -o expected.png"));
    let mut visit = Visit::start(&folder, &format!("view {HILLS}"));
    let triangles = visit.settle("shaded, height scale 4, pixel error 1");
    let shaded = visit.screenshot();
    assert!(share_that_differs(&shaded, &image::open(folder.path("expected.png")).unwrap().into_rgba8()) < 0.005);

    for (keys, words, undo, change) in [
        ("2", "wireframe", "1", 0..=0),
        ("3", "level", "1", 0..=0),
        ("4", "normals", "1", 0..=0),
        ("space", "detail off", "space", -1..=-1),
        ("Right Right Right Right Right Right", "pixel error 8", "Left Left Left Left Left Left", -1..=-1),
        ("Up Up Up Up", "height scale 8", "Down Down Down Down", 0..=1),
    ] {
        visit.send(&format!("key {keys}"));
        assert!(change.contains(&(visit.settle(words).cmp(&triangles) as i32)), "{words}");
        assert!(share_that_differs(&shaded, &visit.screenshot()) > 0.002, "{words}");
        visit.send(&format!("key {undo}"));
        visit.settle("shaded, height scale 4, pixel error 1\n");
        assert!(share_that_differs(&shaded, &visit.screenshot()) < 0.005, "{words}");
    }

    for (key, words) in [("o", "occlusion off"), ("m", "unfiltered")] {
        visit.send(&format!("key {key}"));
        visit.settle(words);
        assert!(share_that_differs(&shaded, &visit.screenshot()) < 0.005, "{words}");
    }

    visit.send("windowsize WINDOW 401 203");
    wait_for("the new size", || (visit.screenshot().dimensions() == (401, 203)).then_some(()));
    assert!(visit.quit()["frames"].as_u64() > Some(12));
}

#[test]
fn the_mouse_and_the_keys_move_the_camera() {
    let (eye, target) = (DVec3::new(16.0, 14.0, 30.0), DVec3::new(16.0, 2.0, 8.0));
    let after = |events: &[&str]| {
        let folder = workplace();
        let mut visit = Visit::start(&folder, &format!("view {HILLS}"));
        for line in events {
            visit.send(line);
            visit.screenshot();
        }
        let left = visit.quit();
        ["eye", "target"].map(|key| DVec3::from_array([0, 1, 2].map(|axis| left[key][axis].as_f64().unwrap())))
    };
    let drag = |button: u8| format!("mousedown {button} mousemove_relative 40 0 mouseup {button}");
    let reach = eye.distance(target);

    let [orbited, same] = after(&[&drag(1)]);
    assert!(same == target && orbited.x < eye.x - 5.0 && (orbited.distance(target) - reach).abs() < 1e-6);
    let [same, looked_at] = after(&[&drag(3)]);
    assert!(same == eye && looked_at.x > target.x + 2.0);
    let [panned, along] = after(&[&drag(2)]);
    assert!(panned.x < eye.x - 2.0 && (along - panned).distance(target - eye) < 1e-6);
    let [zoomed, same] = after(&["click --repeat 3 4"]);
    assert!(same == target && zoomed.distance(target) < 0.7 * reach);
    let [flown, ahead] = after(&["keydown w sleep 0.2", "keyup w"]);
    assert!(
        (flown - eye).normalize().dot((target - eye) / reach) > 0.999 && (ahead - flown).distance(target - eye) < 1e-6
    );
    assert_eq!(after(&[&drag(1), "key r"]), [eye, target]);
}

#[test]
fn a_frozen_camera_shows_what_it_kept() {
    let folder = workplace();
    let line = "view cube.obj --height hills.png --size 320x240 --eye 0.5,0.5,4 --target 0.5,0.5,0.5 --transparent";
    let mut visit = Visit::start(&folder, line);
    let triangles = visit.settle("shaded");
    let covered = |picture: RgbaImage| picture.pixels().filter(|pixel| pixel[3] > 0).count();
    // Half a turn leads to the back of the cube, which the frozen camera culled.
    visit.send("key f mousemove --window WINDOW 40 100 mousedown 1 mousemove_relative 240 0 mouseup 1");
    let kept = covered(visit.screenshot());
    assert_eq!(visit.settle("frozen"), triangles);
    visit.send("key f");
    visit.settle("pixel error 1\n");
    assert!(covered(visit.screenshot()) > 2 * kept + 1000);
}

#[test]
fn with_no_argument_it_shows_the_built_in_scenes() {
    let folder = workplace();
    let renderer = if cfg!(feature = "gpu") { "gpu" } else { "cpu" };
    let mut visit =
        Visit::start(&folder, &format!("view --size 320x180 --pixel-error 2 --effort fast --renderer {renderer}"));
    assert!(visit.settle("wall") > 1000);
    let wall = visit.screenshot();
    visit.send("key Tab");
    assert!(visit.settle("mountain") > 100);
    assert!(share_that_differs(&wall, &visit.screenshot()) > 0.5);
    visit.quit();
}

#[test]
fn it_fails_cleanly_before_a_window_opens() {
    let folder = workplace();
    refused(&folder, "view --height hills.png", 2, &["MODEL|MAP"]);
    refused(&folder, "view hills.png -o missing", 1, &["missing", "create its folder"]);
    let output = command(&folder, "view hills.png").env_remove("DISPLAY").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains("basrelief render"), "{message}");
}
