//! The real window, under an Xvfb of its own, driven by real mouse and key events from xdotool.
//!
//! Set `TETSKIN_SCREENSHOTS` to a folder to keep a picture of each step.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tetskin::Texture;

/// The part of the window that shows the scene, less the hint at its foot.
const VIEW: [std::ops::Range<usize>; 2] = [0..600, 30..550];
const WINDOW: [usize; 2] = [900, 600];
const PATIENCE: Duration = Duration::from_secs(90);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    app: Running,
    _server: Running,
    display: String,
    folder: TempDir,
}

/// The whole screen, as RGB.
#[derive(Clone)]
struct Screen(Vec<[u8; 3]>);

impl Screen {
    fn view(&self) -> impl Iterator<Item = (usize, [u8; 3])> + '_ {
        VIEW[1].clone().flat_map(move |y| VIEW[0].clone().map(move |x| (y, self.0[y * WINDOW[0] + x])))
    }

    fn rows_where(&self, test: fn([i32; 3]) -> bool) -> Vec<usize> {
        self.view().filter(|(_, color)| test(color.map(i32::from))).map(|(y, _)| y).collect()
    }

    fn rind(&self) -> Vec<usize> {
        self.rows_where(|[r, g, b]| g > r + 15 && g > b + 15)
    }

    fn flesh(&self) -> usize {
        self.rows_where(|[r, g, b]| r > 2 * g && r > 2 * b && r > 80).len()
    }

    fn changes_from(&self, other: &Self) -> usize {
        self.view().zip(other.view()).filter(|(a, b)| a != b).count()
    }
}

impl Desktop {
    fn open(arguments: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let screen = format!("{}x{}x24", WINDOW[0], WINDOW[1]);
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &screen, "-fbdir"])
            .arg(folder.path());
        let mut server = Running(server.stdout(Stdio::piped()).spawn().expect("Xvfb is needed: see scripts/test"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let mut app = crate::cli::tetskin(folder.path());
        let app =
            Running(app.args(arguments).env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1").spawn().unwrap());
        let mut desktop = Self { app, _server: server, display, folder };
        desktop.wait_for("open", |screen| screen.view().filter(|(_, color)| color[0] > 40).count() > 50_000);
        desktop.window(&format!("windowsize %1 {} {} windowmove %1 0 0 windowfocus %1", WINDOW[0], WINDOW[1]));
        // The panel's dark grey comes into sight once the window has its new size.
        desktop.wait_for("resized", |screen| screen.0[(WINDOW[1] - 2) * WINDOW[0] + 897] == [0x1c, 0x1e, 0x23]);
        desktop
    }

    fn xdotool(&self, commands: &str) {
        let status = Command::new("xdotool").args(commands.split_whitespace()).env("DISPLAY", &self.display).status();
        assert!(status.expect("xdotool is needed: see scripts/test").success(), "{commands}");
    }

    fn window(&self, commands: &str) {
        self.xdotool(&format!("search --name ^tetskin$ {commands}"));
    }

    /// Xvfb keeps its screen in a file: a header, then blue, green, red and a spare byte for each pixel.
    fn screen(&self) -> Screen {
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        Screen(
            file[file.len() - 4 * WINDOW[0] * WINDOW[1]..]
                .chunks(4)
                .map(|pixel| [pixel[2], pixel[1], pixel[0]])
                .collect(),
        )
    }

    #[track_caller]
    fn wait_for(&mut self, what: &str, mut test: impl FnMut(&Screen) -> bool) -> Screen {
        let start = Instant::now();
        loop {
            std::thread::sleep(Duration::from_millis(100));
            let screen = self.screen();
            let (done, late) = (test(&screen), start.elapsed() > PATIENCE);
            if let Some(folder) = std::env::var_os("TETSKIN_SCREENSHOTS").filter(|_| done || late) {
                let rgba = screen.0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
                let picture = Texture::from_rgba(WINDOW[0] as u32, WINDOW[1] as u32, rgba).unwrap();
                picture.save_png(std::path::Path::new(&folder).join(format!("{what}.png"))).unwrap();
            }
            assert!(self.app.0.try_wait().unwrap().is_none(), "the app has quit");
            assert!(!late, "never saw: {what}");
            if done {
                return screen;
            }
        }
    }

    fn wait_until_still(&mut self, what: &str) -> Screen {
        let (mut last, mut repeats) = (self.screen(), 0);
        self.wait_for(what, |screen| {
            repeats = if screen.changes_from(&last) == 0 { repeats + 1 } else { 0 };
            last = screen.clone();
            repeats >= 10
        })
    }

    /// Leaves the button down.
    fn drag(&self, button: u8, [x, y]: [i32; 2], [to_x, to_y]: [i32; 2]) {
        let moves =
            (1..=12).map(|i| format!("sleep 0.03 mousemove {} {}", x + (to_x - x) * i / 12, y + (to_y - y) * i / 12));
        self.xdotool(&format!(
            "mousemove {x} {y} sleep 0.3 mousedown {button} {}",
            moves.collect::<Vec<_>>().join(" ")
        ));
    }
}

#[test]
fn a_drag_grabs_a_stroke_cuts_and_undo_mends() {
    let mut desktop = Desktop::open(&[]);
    let top = desktop.wait_for("melon", |screen| screen.rind().len() > 30_000 && screen.flesh() == 0).rind()[0];

    desktop.drag(1, [305, 60], [295, 560]);
    desktop.xdotool("mouseup 1");
    desktop.wait_for("sliced", |screen| screen.flesh() > 5000);
    desktop.xdotool("key ctrl+z");
    desktop.wait_for("undone", |screen| screen.flesh() == 0);

    desktop.xdotool("key g");
    desktop.drag(1, [305, 260], [305, 90]);
    desktop.wait_for("lifted", |screen| screen.rind().first().is_some_and(|&row| row + 80 < top));
    desktop.xdotool("mouseup 1 key r key s");
    desktop.wait_for("reset", |screen| screen.rind().first().is_some_and(|&row| row + 40 > top));

    // A pin below an incision, and a pull above it, open it.
    desktop.drag(1, [215, 300], [395, 300]);
    desktop.xdotool("mouseup 1 key p sleep 0.5 mousemove 305 350 click 1 sleep 0.5 key g");
    desktop.drag(1, [305, 265], [305, 60]);
    desktop.wait_for("incised", |screen| screen.rows_where(|[r, g, b]| r > g + 25 && r > b + 25).len() > 500);
}

#[test]
fn every_toggle_and_camera_move_changes_the_picture() {
    let mut desktop = Desktop::open(&["cube"]);
    desktop.xdotool("mousemove 20 100 key space");
    let mut last = desktop.wait_until_still("paused");
    for (what, commands) in [
        ("per-particle", "key u"),
        ("per-wedge by its button", "mousemove 770 242 click 1"),
        ("smooth", "key n"),
        ("wireframe", "key w"),
        ("unlit", "key v"),
        ("normals", "key v"),
        ("checker", "key v"),
        ("shaded", "key v"),
        ("zoomed", "mousemove 20 100 sleep 0.3 click 5"),
        ("orbited", "mousedown 3 sleep 0.3 mousemove 60 110 sleep 0.3 mousemove 90 110 sleep 0.3 mouseup 3"),
        ("panned", "mousedown 2 sleep 0.3 mousemove 110 110 sleep 0.3 mousemove 130 110 sleep 0.3 mouseup 2"),
        ("framed", "key f"),
    ] {
        desktop.xdotool(commands);
        desktop.wait_for(what, |screen| screen.changes_from(&last) > 2000);
        last = desktop.wait_until_still(what);
    }

    // A window with no room for the picture, or out of sight, is no trouble.
    desktop.window("windowsize %1 1 1 sleep 0.5 windowunmap %1 sleep 0.5 windowmap %1 windowsize %1 900 600 sleep 0.5 windowfocus %1");
    desktop.wait_for("restored", |screen| screen.changes_from(&last) == 0);

    std::fs::write(desktop.folder.path().join("a.mesh"), crate::formats::MEDIT).unwrap();
    desktop.xdotool("key ctrl+o sleep 1 type a.mesh");
    desktop.xdotool("sleep 0.5 key Return");
    desktop.wait_for("opened", |screen| {
        let skin = screen.rows_where(|[r, g, b]| r > g + 25 && g > b + 5 && r < g + 90);
        skin.len() > 1500 && screen.rows_where(|[r, g, b]| b > r + 60 && b > g + 40).is_empty()
    });
}
