//! A path's text box, with a button that browses for it.

use std::path::{Path, PathBuf};

use eframe::egui::{self, TextEdit, Ui};

use super::browser::{Answer, Picker, typed_path};
use super::request::Request;

#[derive(Default)]
pub(in crate::app) struct PathField {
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
    pub fn show(&mut self, ui: &mut Ui, request: Request, hint: &str) {
        ui.label(&request.title);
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
                let here = || std::env::current_dir().unwrap_or_default().join("");
                self.picker = Some(Picker::new(request, &self.path().unwrap_or_else(here)));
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
