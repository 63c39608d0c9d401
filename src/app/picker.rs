//! Choosing a file, by typing or by browsing. A desktop's own dialog is not always there to ask.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use eframe::egui::{self, Key, TextEdit, Ui};

pub(super) struct Picker {
    title: &'static str,
    text: String,
    /// Whether the text is still what the picker was opened with.
    is_suggestion: bool,
    /// The folder that was last listed.
    listing: Option<Listing>,
}

struct Listing {
    folder: String,
    /// The names of folders end in a separator.
    names: Vec<String>,
}

pub(super) enum Answer {
    Waiting,
    Cancelled,
    Chosen(PathBuf),
}

impl Picker {
    pub fn new(title: &'static str, text: &str) -> Self {
        Self {
            title,
            text: text.to_owned(),
            is_suggestion: true,
            listing: None,
        }
    }

    pub fn show(&mut self, ctx: &egui::Context) -> Answer {
        let dialog = egui::Modal::new(egui::Id::unique("picker")).show(ctx, |ui| self.content(ui));
        match dialog.inner {
            Answer::Waiting if dialog.should_close() => Answer::Cancelled,
            Answer::Chosen(path) if path.is_dir() => {
                self.text = format!(
                    "{}{MAIN_SEPARATOR}",
                    path.display().to_string().trim_end_matches(is_separator)
                );
                Answer::Waiting
            }
            answer => answer,
        }
    }

    fn content(&mut self, ui: &mut Ui) -> Answer {
        let room = ui.ctx().content_rect().size();
        ui.set_width(f32::min(460.0, room.x - 40.0));
        ui.heading(self.title);
        let field = ui.add(TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY));
        self.is_suggestion &= !field.changed();
        if !field.has_focus() {
            field.request_focus();
            // A suggestion is selected, so that typing replaces it.
            let end = self.text.chars().count();
            let start = if self.is_suggestion { 0 } else { end };
            select(ui.ctx(), field.id, start..end);
        }
        let is_double_clicked = self.browse(ui);
        let mut is_accepted = is_double_clicked || ui.input(|input| input.key_pressed(Key::Enter));
        let mut is_cancelled = false;
        ui.horizontal(|ui| {
            is_accepted |= ui.button("OK").clicked();
            is_cancelled = ui.button("Cancel").clicked();
        });
        if is_cancelled {
            Answer::Cancelled
        } else if is_accepted && let Some(path) = typed_path(&self.text) {
            Answer::Chosen(path)
        } else {
            Answer::Waiting
        }
    }

    /// Lists the folder of the typed path, and says whether a name in it was double-clicked.
    fn browse(&mut self, ui: &mut Ui) -> bool {
        let (folder, start) = self
            .text
            .split_at(self.text.rfind(is_separator).map_or(0, |at| at + 1));
        self.listing.take_if(|listing| listing.folder != folder);
        let Listing { folder, names } = self.listing.get_or_insert_with(|| Listing {
            folder: folder.to_owned(),
            names: list(folder),
        });
        // What has been typed of a name narrows the list, and a whole name is marked in it.
        let chosen = start.to_owned();
        let lower = start.to_lowercase();
        let is_whole = self.is_suggestion || names.contains(&chosen);
        let shown: Vec<_> = names
            .iter()
            .filter(|name| is_whole || name.to_lowercase().starts_with(&lower))
            .collect();
        let height = (ui.ctx().content_rect().height() - 140.0).clamp(40.0, 220.0);
        let area = egui::ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(height)
            .max_height(height);
        let mut is_double_clicked = false;
        area.show_rows(ui, ui.spacing().interact_size.y, shown.len(), |ui, rows| {
            for &name in &shown[rows] {
                let row = ui.selectable_label(*name == chosen, name);
                if row.clicked() {
                    self.text = format!("{folder}{name}");
                    self.is_suggestion = false;
                    is_double_clicked = row.double_clicked() && *name == chosen;
                }
            }
        });
        is_double_clicked
    }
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

/// Reads a path, without the quotes that file managers add when one is copied.
pub(super) fn typed_path(text: &str) -> Option<PathBuf> {
    Some(text.trim().trim_matches(['"', '\'']))
        .filter(|text| !text.is_empty())
        .map(PathBuf::from)
}

/// A path's text box, with a button that browses for it.
#[derive(Default)]
pub(super) struct PathField {
    pub text: String,
    picker: Option<Picker>,
}

impl PathField {
    pub fn path(&self) -> Option<PathBuf> {
        typed_path(&self.text)
    }

    pub fn set(&mut self, path: &Path) {
        self.text = path.display().to_string();
    }

    /// One row of a grid.
    pub fn show(&mut self, ui: &mut Ui, name: &'static str, hint: &str) {
        ui.label(name);
        ui.horizontal(|ui| {
            ui.add(
                TextEdit::singleline(&mut self.text)
                    .hint_text(hint)
                    .desired_width(165.0),
            )
            .on_hover_text(&self.text);
            // The button takes no focus, so that Tab goes from one text box to the next.
            if ui
                .add(egui::Button::new("…").sense(egui::Sense::CLICK))
                .on_hover_text("Browse")
                .clicked()
            {
                self.picker = Some(Picker::new(name, &self.text));
            }
        });
        ui.end_row();
        match self.picker.as_mut().map(|picker| picker.show(ui.ctx())) {
            None | Some(Answer::Waiting) => return,
            Some(Answer::Chosen(path)) => self.set(&path),
            Some(Answer::Cancelled) => {}
        }
        self.picker = None;
    }
}
