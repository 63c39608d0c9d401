//! The file dialog. It stays open on a mistake, and says what that was.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, is_separator};
use std::time::Duration;

use eframe::egui::{self, Key, TextEdit, Ui};

use super::request::Request;
use super::system::{Outcome, SystemDialog};
use crate::error::Error;

pub(in crate::app) struct Picker {
    request: Request,
    text: String,
    /// Whether the text is still what the picker was opened with.
    is_suggestion: bool,
    /// The name to write, while another folder is gone into.
    name_to_keep: Option<String>,
    shows_all: bool,
    mistake: Option<String>,
    /// The folder that was last listed.
    listing: Option<Listing>,
    /// While this is open, the app's own is not.
    system: Option<SystemDialog>,
    /// A file that the system's dialog has asked about replacing already.
    confirmed: Option<PathBuf>,
}

struct Listing {
    folder: String,
    /// The names of folders end in a separator.
    names: Vec<String>,
}

pub(in crate::app) enum Answer {
    Waiting,
    Cancelled,
    Chosen(PathBuf),
}

impl Picker {
    pub fn new(request: Request, suggestion: &Path) -> Self {
        Self {
            system: SystemDialog::open(&request, suggestion),
            request,
            text: suggestion.display().to_string(),
            is_suggestion: true,
            name_to_keep: None,
            shows_all: false,
            mistake: None,
            listing: None,
            confirmed: None,
        }
    }

    pub fn with_error(mut self, error: &Error) -> Self {
        self.mistake = Some(error.to_string());
        self
    }

    /// Whether the user has yet to agree to losing a file.
    pub fn would_replace(&self, path: &Path) -> bool {
        self.request.is_to_write && path.exists() && self.confirmed.as_deref() != Some(path)
    }

    pub fn show(&mut self, ctx: &egui::Context) -> Answer {
        let dialog = egui::Modal::new(egui::Id::unique("picker")).show(ctx, |ui| {
            ui.set_width(f32::min(520.0, ctx.content_rect().width() - 40.0));
            ui.heading(&self.request.title);
            if self.system.is_some() {
                self.wait_for_system(ui)
            } else {
                self.content(ui)
            }
        });
        match dialog.inner {
            Answer::Waiting if dialog.should_close() => Answer::Cancelled,
            Answer::Chosen(path) => self.judge(&path),
            answer => answer,
        }
    }

    /// Accepts a path, unless it is a folder, which is opened, or a mistake, which is shown.
    fn judge(&mut self, path: &Path) -> Answer {
        let path = without_dots(path);
        self.mistake = None;
        if path.is_dir() {
            let name = self.request.extension().and(self.name_to_keep.as_deref());
            self.text = path.join(name.unwrap_or_default()).display().to_string();
            self.is_suggestion = true;
            return Answer::Waiting;
        }
        self.text = path.display().to_string();
        match self.request.check(path) {
            Ok(path) => Answer::Chosen(path),
            Err(mistake) => {
                self.mistake = Some(mistake);
                Answer::Waiting
            }
        }
    }

    fn wait_for_system(&mut self, ui: &mut Ui) -> Answer {
        ui.label("Choose it in your desktop's dialog.");
        ui.ctx().request_repaint_after(Duration::from_millis(50));
        let gives_up = ui
            .button("Choose It Here")
            .clicked()
            .then_some(Outcome::Missing);
        let Some(outcome) = self
            .system
            .as_ref()
            .and_then(SystemDialog::outcome)
            .or(gives_up)
        else {
            return Answer::Waiting;
        };
        self.system = None;
        match outcome {
            Outcome::Chosen(path) => {
                self.confirmed = Some(path.clone());
                Answer::Chosen(path)
            }
            Outcome::Cancelled => Answer::Cancelled,
            Outcome::Missing => Answer::Waiting,
        }
    }

    fn content(&mut self, ui: &mut Ui) -> Answer {
        let field = ui.add(TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY));
        self.is_suggestion &= !field.changed();
        if !field.has_focus() {
            field.request_focus();
            // A suggested name is selected, so that typing replaces it.
            let end = self.text.chars().count();
            let name = self.text.rsplit(is_separator).next().unwrap_or_default();
            let selected = if self.is_suggestion {
                name.chars().count()
            } else {
                0
            };
            select(ui.ctx(), field.id, end - selected..end);
        }
        let opened = self.browse(ui);
        if let Some(mistake) = &self.mistake {
            ui.colored_label(ui.visuals().error_fg_color, mistake);
        }
        let mut is_accepted = opened || ui.input(|input| input.key_pressed(Key::Enter));
        let mut is_cancelled = false;
        ui.horizontal(|ui| {
            let verb = if self.request.is_to_write {
                "Save"
            } else {
                "Open"
            };
            is_accepted |= ui.button(verb).clicked();
            is_cancelled = ui.button("Cancel").clicked();
            ui.checkbox(&mut self.shows_all, "All files");
            ui.add(egui::Label::new(egui::RichText::new(self.request.types()).weak()).truncate());
        });
        match typed_path(&self.text).filter(|_| is_accepted) {
            _ if is_cancelled => Answer::Cancelled,
            Some(path) => Answer::Chosen(path),
            None => Answer::Waiting,
        }
    }

    /// Lists the folder of the typed path, and says whether a folder in it was clicked, or a file twice.
    fn browse(&mut self, ui: &mut Ui) -> bool {
        let (folder, start) = self
            .text
            .split_at(self.text.rfind(is_separator).map_or(0, |at| at + 1));
        self.listing.take_if(|listing| listing.folder != folder);
        let Listing { folder, names } = self.listing.get_or_insert_with(|| Listing {
            folder: folder.to_owned(),
            names: list(folder),
        });

        // What has been typed of a name to read narrows the list, and a whole name is marked in it.
        let chosen = start.to_owned();
        let lower = start.to_lowercase();
        let is_whole = self.request.is_to_write || self.is_suggestion || names.contains(&chosen);
        let suits = |name: &str| {
            self.shows_all || name.ends_with(is_separator) || self.request.suits(name.as_ref())
        };
        let shown: Vec<_> = names
            .iter()
            .filter(|name| suits(name) && (is_whole || name.to_lowercase().starts_with(&lower)))
            .collect();

        let height = (ui.ctx().content_rect().height() - 190.0).clamp(40.0, 240.0);
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(height)
            .max_height(height);
        let mut is_opened = false;
        area.show_rows(ui, ui.spacing().interact_size.y, shown.len(), |ui, rows| {
            for &name in &shown[rows] {
                let row = ui.selectable_label(*name == chosen, name);
                let is_folder = name.ends_with(is_separator);
                // The second click of a double one on a folder would land on whatever is there by then.
                if row.clicked() && (!row.double_clicked() || *name == chosen) {
                    self.name_to_keep = Some(chosen.clone()).filter(|_| is_folder);
                    self.text = format!("{folder}{name}");
                    self.is_suggestion = false;
                    is_opened = is_folder || row.double_clicked();
                }
            }
        });
        is_opened
    }
}

/// The same path from the root, with each `..` taken.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path)
        .unwrap_or(path.to_owned())
        .components()
    {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

fn select(ctx: &egui::Context, field: egui::Id, characters: std::ops::Range<usize>) {
    let [start, end] = [characters.start, characters.end].map(egui::text::CCursor::new);
    let mut state = TextEdit::load_state(ctx, field).unwrap_or_default();
    state
        .cursor
        .set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(ctx, field);
}

/// The names in a folder that are not hidden: its folders first, and then its files.
fn list(folder: &str) -> Vec<String> {
    let mut folders = Vec::new();
    let mut files = Vec::new();
    let entries = std::fs::read_dir(Path::new(".").join(folder));
    for entry in entries.into_iter().flatten().flatten() {
        let Ok(name) = entry.file_name().into_string() else {
            continue;
        };
        if name.starts_with('.') {
            continue;
        }
        if entry.path().is_dir() {
            folders.push(name);
        } else {
            files.push(name);
        }
    }
    folders.push("..".to_owned());
    folders.sort_by_cached_key(|name| name.to_lowercase());
    files.sort_by_cached_key(|name| name.to_lowercase());
    folders
        .into_iter()
        .map(|name| format!("{name}{MAIN_SEPARATOR}"))
        .chain(files)
        .collect()
}

/// Reads a path, without the quotes that file managers add when one is copied. One from the root that is typed or
/// pasted after a folder takes the place of that.
pub(super) fn typed_path(text: &str) -> Option<PathBuf> {
    let text = text
        .rfind("//")
        .filter(|&at| at > 0)
        .map_or(text, |at| &text[at + 1..]);
    Some(text.trim().trim_matches(['"', '\'']))
        .filter(|text| !text.is_empty())
        .map(PathBuf::from)
}
