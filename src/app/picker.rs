//! Choosing a file, by typing or by browsing. A desktop's own dialog is not always there to ask.

use std::path::{MAIN_SEPARATOR, Path, PathBuf, is_separator};

use eframe::egui::{self, Key, TextEdit, Ui};

pub(super) struct Picker {
    title: &'static str,
    text: String,
    /// The folder that was last listed, and its names. Those of folders end in a separator.
    listing: Option<(String, Vec<String>)>,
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
        if !field.has_focus() {
            field.request_focus();
            let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            state
                .cursor
                .set_char_range(Some(egui::text::CCursorRange::one(
                    egui::text::CCursor::new(self.text.chars().count()),
                )));
            state.store(ui.ctx(), field.id);
        }
        let is_double_clicked = self.browse(ui);
        let (accept, cancel) = ui
            .horizontal(|ui| (ui.button("OK").clicked(), ui.button("Cancel").clicked()))
            .inner;
        match typed_path(&self.text) {
            _ if cancel => Answer::Cancelled,
            Some(path)
                if accept
                    || is_double_clicked
                    || ui.input(|input| input.key_pressed(Key::Enter)) =>
            {
                Answer::Chosen(path)
            }
            _ => Answer::Waiting,
        }
    }

    fn browse(&mut self, ui: &mut Ui) -> bool {
        let (folder, start) = self
            .text
            .split_at(self.text.rfind(is_separator).map_or(0, |at| at + 1));
        self.listing.take_if(|(listed, _)| listed != folder);
        let (folder, names) = self
            .listing
            .get_or_insert_with(|| (folder.to_owned(), list(folder)));
        // What has been typed of a name narrows the list, and a whole name is marked in it.
        let (chosen, lower) = (start.to_owned(), start.to_lowercase());
        let is_whole = names.contains(&chosen);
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
                    is_double_clicked = row.double_clicked() && *name == chosen;
                }
            }
        });
        is_double_clicked
    }
}

fn list(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(Path::new(".").join(folder))
        .into_iter()
        .flatten()
        .flatten();
    let named = entries.filter_map(|entry| {
        Some((
            !entry.path().is_dir(),
            entry.file_name().into_string().ok()?,
        ))
    });
    let mut entries: Vec<_> = named
        .filter(|(_, name)| !name.starts_with('.'))
        .chain([(false, "..".to_owned())])
        .collect();
    entries.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
    entries
        .into_iter()
        .map(|(is_file, name)| {
            if is_file {
                name
            } else {
                format!("{name}{MAIN_SEPARATOR}")
            }
        })
        .collect()
}

/// Without the quotes that file managers add when a path is copied.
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
            // Without focus of its own, Tab goes from one box to the next.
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
