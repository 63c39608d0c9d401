//! The real window, under an Xvfb of its own, driven by real mouse and key events from xdotool.
//!
//! Set `TETSKIN_SCREENSHOTS` to a folder to keep a picture of each step.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tetskin::Texture;

// These columns and rows of the window show the scene, less the axes at its corner and the hint at its foot.
const VIEW_COLUMNS: Range<usize> = 0..500;
const VIEW_ROWS: Range<usize> = 80..460;
const WIDTH: usize = 900;
const HEIGHT: usize = 600;
/// How long to wait for anything. It is generous, since the app may be drawing in software on a busy machine.
const PATIENCE: Duration = Duration::from_secs(90);

/// A process that is ended when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// The app, on a screen of its own.
pub struct Desktop {
    app: Running,
    _server: Running,
    display: String,
    pub folder: TempDir,
}

/// The whole screen, as RGB.
#[derive(Clone)]
pub struct Screen(Vec<[u8; 3]>);

impl Screen {
    /// The row and the colour of each pixel that shows the scene.
    fn view(&self) -> impl Iterator<Item = (usize, [u8; 3])> + '_ {
        VIEW_ROWS.flat_map(move |y| VIEW_COLUMNS.map(move |x| (y, self.at(x, y))))
    }

    /// The row of each pixel in the view whose colour passes the test, from the top down.
    pub fn rows_where(&self, test: fn([i32; 3]) -> bool) -> Vec<usize> {
        self.view()
            .filter(|(_, color)| test(color.map(i32::from)))
            .map(|(y, _)| y)
            .collect()
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.0[y * WIDTH + x]
    }

    /// Whether the menu bar has its own colour, which it does not while a dialog dims it.
    pub fn shows_panel(&self) -> bool {
        self.at(WIDTH / 2, 4) == [0x1c, 0x1e, 0x23]
    }

    /// The row of each pixel that has the green of the melon's rind.
    pub fn rind(&self) -> Vec<usize> {
        self.rows_where(|[r, g, b]| g > r + 15 && g > b + 15)
    }

    /// The number of pixels that have the red of the melon's flesh.
    pub fn flesh(&self) -> usize {
        self.rows_where(|[r, g, b]| r > 2 * g && r > 2 * b && r > 80)
            .len()
    }

    /// The number of pixels in the view that differ by more than one quality does from another.
    pub fn changes_from(&self, other: &Self) -> usize {
        let differ =
            |a: [u8; 3], b: [u8; 3]| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 30);
        let pairs = self.view().zip(other.view());
        pairs.filter(|&((_, a), (_, b))| differ(a, b)).count()
    }

    fn save(&self, path: &Path) {
        let rgba = self
            .0
            .iter()
            .flat_map(|&[r, g, b]| [r, g, b, 255])
            .collect();
        let picture = Texture::from_rgba(WIDTH as u32, HEIGHT as u32, rgba).unwrap();
        picture.save_png(path).unwrap();
    }
}

fn start_app(folder: &Path, display: &str, arguments: &[&str]) -> Running {
    let mut app = crate::cli::tetskin(folder);
    app.args(arguments)
        .env("DISPLAY", display)
        .env("WINIT_X11_SCALE_FACTOR", "1");
    Running(app.spawn().unwrap())
}

impl Desktop {
    pub fn open(folder: TempDir, arguments: &[&str]) -> Self {
        let screen = format!("{WIDTH}x{HEIGHT}x24");
        let mut server = Command::new("Xvfb");
        server
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-screen",
                "0",
                &screen,
                "-fbdir",
            ])
            .arg(folder.path());
        let mut server = Running(
            server
                .stdout(Stdio::piped())
                .spawn()
                .expect("Xvfb is needed: see scripts/test"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        let display = format!(":{number}");
        let mut desktop = Self {
            app: start_app(folder.path(), &display, arguments),
            _server: server,
            display,
            folder,
        };
        desktop.fit_window();
        desktop
    }

    /// Kills the app, and starts it again on the melon.
    pub fn kill_and_restart(&mut self) {
        self.app.0.kill().unwrap();
        self.app.0.wait().unwrap();
        self.app = start_app(self.folder.path(), &self.display, &[]);
        self.fit_window();
    }

    fn fit_window(&mut self) {
        self.xdotool(&format!(
            "search --sync --onlyvisible --name ^tetskin$ windowsize %1 {WIDTH} {HEIGHT} windowmove %1 0 0 windowfocus %1"
        ));
        // The side panel, which is darker than the floor, comes into sight once the window has its new size.
        self.wait_for("open", |screen| {
            let floor = screen.at(20, 450)[2];
            floor > 40 && screen.at(WIDTH - 3, 450)[2] < floor / 2
        });
    }

    pub fn xdotool(&self, commands: &str) {
        let status = Command::new("xdotool")
            .args(commands.split_whitespace())
            .env("DISPLAY", &self.display)
            .status();
        assert!(
            status
                .expect("xdotool is needed: see scripts/test")
                .success(),
            "{commands}"
        );
    }

    pub fn window(&self, commands: &str) {
        self.xdotool(&format!("search --name ^tetskin$ {commands}"));
    }

    /// Xvfb keeps its screen in a file: a header, then blue, green, red and a spare byte for each pixel.
    pub fn screen(&self) -> Screen {
        let file = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        Screen(
            file[file.len() - 4 * WIDTH * HEIGHT..]
                .chunks(4)
                .map(|pixel| [pixel[2], pixel[1], pixel[0]])
                .collect(),
        )
    }

    /// Waits for a screen that passes the test, and gives it. `what` names the step in failures and screenshots.
    #[track_caller]
    pub fn wait_for(&mut self, what: &str, mut test: impl FnMut(&Screen) -> bool) -> Screen {
        let start = Instant::now();
        loop {
            std::thread::sleep(Duration::from_millis(100));
            let screen = self.screen();
            let done = test(&screen);
            let late = start.elapsed() > PATIENCE;
            if (done || late)
                && let Some(folder) = std::env::var_os("TETSKIN_SCREENSHOTS")
            {
                screen.save(&Path::new(&folder).join(format!("{what}.png")));
            }
            assert!(self.app.0.try_wait().unwrap().is_none(), "the app has quit");
            assert!(!late, "never saw: {what}");
            if done {
                return screen;
            }
        }
    }

    pub fn wait_for_exit(&mut self) {
        let start = Instant::now();
        while self.app.0.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < PATIENCE, "the app has not quit");
            std::thread::sleep(Duration::from_millis(100));
        }
        assert!(self.app.0.wait().unwrap().success());
    }

    pub fn wait_until_still(&mut self, what: &str) -> Screen {
        let mut last = self.screen();
        let mut repeats = 0;
        self.wait_for(what, |screen| {
            repeats = if screen.changes_from(&last) == 0 {
                repeats + 1
            } else {
                0
            };
            last = screen.clone();
            repeats >= 6
        })
    }

    /// Presses the keys that open the file dialog, and gives it a name.
    #[track_caller]
    pub fn choose_file(&mut self, keys: &str, name: &str) {
        self.xdotool(keys);
        self.wait_for("the file dialog", |screen| !screen.shows_panel());
        self.enter(name);
        self.wait_for("its end", Screen::shows_panel);
    }

    /// Has the app write a file, and waits for that.
    #[track_caller]
    pub fn write(&mut self, keys: &str, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        self.choose_file(keys, name);
        self.wait_for(name, |_| path.exists());
        path
    }

    pub fn click(&self, [x, y]: [i32; 2]) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.5 click 1 sleep 0.5"));
    }

    /// Types into whatever has the focus, and then presses Return.
    fn enter(&self, text: &str) {
        self.xdotool(&format!("sleep 0.5 type {text}"));
        self.xdotool("sleep 0.5 key Return");
    }

    /// Drags from one point to another, and leaves the button down.
    pub fn drag(&self, button: u8, [x, y]: [i32; 2], [to_x, to_y]: [i32; 2]) {
        let moves = (1..=12).map(|i| {
            format!(
                "sleep 0.03 mousemove {} {}",
                x + (to_x - x) * i / 12,
                y + (to_y - y) * i / 12
            )
        });
        self.xdotool(&format!(
            "mousemove {x} {y} sleep 0.3 mousedown {button} {}",
            moves.collect::<Vec<_>>().join(" ")
        ));
    }
}
