//! The examples' windows, on a virtual display of their own, with real key presses. These need `Xvfb` and `xdotool`.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Ends its process, even if the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

struct Visit {
    example: Running,
    _server: Running,
    display: String,
    window: String,
}

impl Visit {
    fn start(name: &str) -> Self {
        let mut server: Command = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]);
        let mut server =
            Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let program: PathBuf = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(name);
        let example = Command::new(program).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").spawn();
        let example: Running = Running(example.expect("a plain `cargo test` builds the examples"));
        let mut visit: Self = Self { example, _server: server, display, window: String::new() };
        visit.window = visit
            .wait_for("the window", |it| it.send("search --onlyvisible --name .").lines().next().map(str::to_owned));
        // A software driver draws a small window sooner.
        visit.send("windowsize WINDOW 320 180 windowfocus --sync WINDOW");
        visit
    }

    fn send(&self, line: &str) -> String {
        let mut xdotool: Command = Command::new("xdotool");
        xdotool.env("DISPLAY", &self.display).args(line.replace("WINDOW", &self.window).split(' '));
        String::from_utf8(xdotool.output().expect("xdotool is installed").stdout).unwrap()
    }

    #[track_caller]
    fn wait_for<T>(&mut self, what: &str, poll: impl Fn(&Self) -> Option<T>) -> T {
        let deadline: Instant = Instant::now() + Duration::from_secs(180);
        loop {
            if let Some(found) = poll(self) {
                return found;
            }
            assert_eq!(self.example.0.try_wait().unwrap(), None, "it ended before {what}");
            assert!(Instant::now() < deadline, "waited in vain for {what}: {}", self.send("getwindowname WINDOW"));
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Waits for a title that has `words`, and whose count of triangles and place of the camera are wanted. Returns those.
    #[track_caller]
    fn see(&mut self, words: &str, is_wanted: impl Fn(u32, [f32; 3]) -> bool) -> (u32, [f32; 3]) {
        self.wait_for(words, |visit| {
            let title: String = Some(visit.send("getwindowname WINDOW")).filter(|title| title.contains(words))?;
            let place = title.split(['[', ']']).nth(1)?.split(", ").filter_map(|number| number.parse().ok());
            let found = (title.split(' ').next()?.parse().ok()?, place.collect::<Vec<f32>>().try_into().ok()?);
            is_wanted(found.0, found.1).then_some(found)
        })
    }

    fn quit(mut self) {
        self.send("key Escape");
        let deadline: Instant = Instant::now() + Duration::from_secs(60);
        while self.example.0.try_wait().unwrap().is_none() {
            assert!(Instant::now() < deadline, "Escape did not end it");
            std::thread::sleep(Duration::from_millis(50));
        }
        let status = self.example.0.wait().unwrap();
        assert!(status.success(), "it ended with {status}");
    }
}

#[test]
fn the_keys_switch_the_detail_and_turn_the_camera() {
    let mut visit: Visit = Visit::start("mountains");
    // A title with nothing between the error and the bar is no longer refining.
    let (_, start) = visit.see("px |", |triangles, _| triangles > 500);
    visit.send("key space");
    visit.see("detail off", |triangles, _| triangles == 2);
    visit.send("key space keydown Right");
    visit.see("detail on", |triangles, place| triangles > 500 && place[0] > start[0] + 100.0);
    visit.send("keyup Right");
    visit.quit();
}

#[test]
fn the_level_can_be_walked_and_shot_at() {
    let mut visit: Visit = Visit::start("level");
    visit.see("4 holes", |triangles, _| triangles > 5000);
    // Left to itself, the camera keeps to x = 20.
    visit.send("keydown Down keydown Left");
    visit.see("Arrows", |_, place| (place[0] - 20.0).abs() > 0.3);
    visit.send("keyup Down keyup Left key f");
    let (triangles, _) = visit.see("5 holes", |_, _| true);
    visit.send("key o");
    visit.see("occlusion off", |now, _| now > triangles);
    visit.quit();
}
