//! Asking for a file to open or to save.
//!
//! The dialog is drawn inside the editor's window. A system's own would stop the host's main
//! thread or need another, and on Linux it may not be installed.

use super::edits::Edits;
use super::theme;
use super::widgets::question;
use egui::{Align2, Area, Id, Sense, Ui, Vec2, vec2};
use egui_file::{FileDialog, State};
use parking_lot::Mutex;
use sinebank_engine::user_files;
use std::path::{Path, PathBuf};

/// Where the next dialog starts, in any instance.
static LAST_FOLDER: Mutex<Option<PathBuf>> = Mutex::new(None);

type Reader = Box<dyn FnOnce(&mut Edits, &Path) -> Result<(), String> + Send>;

enum Purpose {
    Open(Reader),
    Save {
        extension: &'static str,
        text: String,
    },
}

/// What is being asked. It covers the editor until it is answered.
#[derive(Default)]
pub struct Files(Option<Step>);

enum Step {
    Choose(Box<FileDialog>, Purpose),
    Replace(PathBuf, String),
    Failed { title: String, reason: String },
}

impl Files {
    /// Lists files with one of `extensions`, and gives the chosen one to `read`, whose error is
    /// shown under the file's name.
    pub fn open(
        &mut self,
        title: &str,
        extensions: &[&'static str],
        read: impl FnOnce(&mut Edits, &Path) -> Result<(), String> + Send + 'static,
    ) {
        let dialog = FileDialog::open_file().show_new_folder(false);
        self.start(dialog, title, extensions, Purpose::Open(Box::new(read)));
    }

    /// Offers `name` with its `extension`, asks before replacing a file, and writes `text`.
    pub fn save(&mut self, title: &str, name: &str, extension: &'static str, text: String) {
        let dialog = FileDialog::save_file().default_filename(format!("{name}.{extension}"));
        let purpose = Purpose::Save { extension, text };
        self.start(dialog, title, &[extension], purpose);
    }

    fn start(
        &mut self,
        dialog: FileDialog,
        title: &str,
        extensions: &[&'static str],
        purpose: Purpose,
    ) {
        let folder = LAST_FOLDER.lock().clone().filter(|folder| folder.is_dir());
        let extensions = extensions.to_vec();
        let is_listed = move |path: &Path| extensions.iter().any(|it| has_extension(path, it));
        let mut dialog = dialog
            .title(title)
            .initial_path(folder.or_else(std::env::home_dir).unwrap_or_default())
            .show_files_filter(Box::new(is_listed))
            .show_rename(false)
            .anchor(Align2::CENTER_CENTER, Vec2::ZERO)
            .default_size(vec2(560.0, 400.0))
            .resizable(false)
            .keep_on_top(true);
        dialog.open();
        self.0 = Some(Step::Choose(Box::new(dialog), purpose));
    }

    /// Call in every frame, after all else is drawn.
    pub fn show(ui: &Ui, edits: &mut Edits) {
        if let Some(step) = edits.files.0.take() {
            // A reader may have asked for another file.
            edits.files.0 = step.show(ui, edits).or(edits.files.0.take());
        }
    }
}

impl Step {
    /// Returns the next frame's step.
    fn show(mut self, ui: &Ui, edits: &mut Edits) -> Option<Self> {
        let answer = match &mut self {
            Self::Choose(dialog, _) => {
                cover_window(ui);
                let state = dialog.show(ui.ctx()).state();
                (state != State::Open).then_some(state == State::Selected)
            }
            Self::Replace(path, _) => {
                let title = format!("Replace “{}”?", file_name(path));
                question(ui, &title, Some("Replace"), |ui| {
                    ui.label("What it holds now will be lost.");
                    false
                })
            }
            Self::Failed { title, reason } => question(ui, title, None, |ui| {
                ui.colored_label(theme::DANGER, reason.as_str());
                false
            }),
        };
        let Some(is_yes) = answer else {
            return Some(self);
        };
        ui.request_repaint();
        match self {
            Self::Choose(dialog, purpose) if is_yes => carry_out(purpose, dialog.path()?, edits),
            Self::Replace(path, text) if is_yes => write(&path, &text),
            _ => None,
        }
    }
}

fn carry_out(purpose: Purpose, path: &Path, edits: &mut Edits) -> Option<Step> {
    *LAST_FOLDER.lock() = path.parent().map(Path::to_owned);
    match purpose {
        Purpose::Open(read) => read(edits, path).err().map(|reason| Step::Failed {
            title: format!("“{}” cannot be opened", file_name(path)),
            reason,
        }),
        Purpose::Save { extension, text } => {
            let path = match has_extension(path, extension) {
                true => path.to_owned(),
                false => path.with_added_extension(extension),
            };
            match path.exists() {
                true => Some(Step::Replace(path, text)),
                false => write(&path, &text),
            }
        }
    }
}

fn write(path: &Path, text: &str) -> Option<Step> {
    let error = user_files::write(path.parent()?, path, text).err()?;
    Some(Step::Failed {
        title: format!("“{}” cannot be saved", file_name(path)),
        reason: error.to_string(),
    })
}

/// The library's window is not modal.
fn cover_window(ui: &Ui) {
    let window = ui.ctx().content_rect();
    let area = Area::new(Id::unique("behind the file dialog")).fixed_pos(window.min);
    area.show(ui.ctx(), |ui| {
        ui.allocate_rect(window, Sense::CLICK | Sense::DRAG);
        ui.painter().rect_filled(window, 0.0, theme::BACKDROP);
    });
}

fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|end| end.eq_ignore_ascii_case(extension))
}

fn file_name(path: &Path) -> impl std::fmt::Display {
    path.file_name().unwrap_or_default().display()
}
