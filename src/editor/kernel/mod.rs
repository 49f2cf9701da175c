//! The kernel tab: choosing one, editing its code while it plays, saving it, and its knobs.

mod code;

use super::edits::Edits;
use super::theme;
use super::widgets::{Button, Column, combo_box, described_item, label, menu, scroll_area};
use egui::{Color32, Id, Rect, Sense, Ui, vec2};
use sinebank_engine::controls::Control;
use sinebank_engine::kernels::{KernelChoice, KernelEntry, KernelError, KernelLibrary, KernelLink};

/// Code is checked and played once typing has paused for this long.
const TYPING_PAUSE_SECONDS: f64 = 0.3;
const MESSAGE_HEIGHT: f32 = 28.0;
const NO_KERNEL: &str = "None";
const TEMPLATE: &str = "// Tilts the sound from dark to bright.
// knob1: Tilt, -6 to 6 dB/oct, default 0
void my_kernel(Partial *p) {
    // This runs for every partial. Change hz, gain or pan.
    float octaves = clamp(log2(p->hz / 500.0f), -2.0f, 3.0f);
    p->gain *= exp10(octaves * p->value1 / 20.0f);
}
";

pub struct KernelPanel {
    library: KernelLibrary,
    link: KernelLink,
    /// Read when first shown, and again whenever the menu is opened.
    entries: Option<Vec<KernelEntry>>,
    /// The kernel when it was last looked at, to notice a preset or an undo replacing it.
    known: Option<KernelChoice>,
    /// The draft as this panel left it, to notice the host loading another.
    known_draft: Option<String>,
    /// When the draft is to be checked.
    due_seconds: Option<f64>,
    error: Option<KernelError>,
}

impl KernelPanel {
    pub fn new(library: KernelLibrary, link: KernelLink) -> Self {
        Self {
            library,
            known: link.choice(),
            link,
            entries: None,
            known_draft: None,
            due_seconds: None,
            error: None,
        }
    }

    /// Call in every frame, whichever tab is open.
    pub fn update(&mut self, ui: &Ui, edits: &mut Edits, draft: &mut Option<String>) {
        if *draft != self.known_draft {
            (self.known, self.error, self.due_seconds) = (edits.kernel(), None, Some(0.0));
            self.known_draft.clone_from(draft);
        } else if edits.kernel() != self.known {
            (self.known, self.error) = (edits.kernel(), None);
            self.set_draft(draft, None);
        }
        let now_seconds = ui.input(|input| input.time);
        let due = self.due_seconds.take_if(|due| *due <= now_seconds);
        if let (Some(_), Some(source)) = (due, &draft) {
            let name = self.known.as_ref().map_or("", KernelChoice::name);
            let checked = KernelChoice::from_source(source, name);
            self.play(edits, draft, checked.map(Some));
        }
    }

    fn set_draft(&mut self, draft: &mut Option<String>, text: Option<String>) {
        self.known_draft.clone_from(&text);
        *draft = text;
    }

    /// After an error the last good kernel plays on, and the draft is kept.
    fn play(
        &mut self,
        edits: &mut Edits,
        draft: &mut Option<String>,
        kernel: Result<Option<KernelChoice>, KernelError>,
    ) {
        self.error = kernel.map(|kernel| edits.choose_kernel(kernel)).err();
        if self.error.is_none() {
            let old = std::mem::replace(&mut self.known, edits.kernel());
            self.set_draft(draft, None);
            if let Some(new) = &self.known {
                start_at_defaults(edits, old.as_ref(), new);
            }
        }
    }

    pub fn show_code(
        &mut self,
        ui: &mut Ui,
        edits: &mut Edits,
        draft: &mut Option<String>,
        area: Rect,
    ) {
        ui.painter().rect_filled(area, 0.0, theme::WELL);
        let (page, foot) = area.split_top_bottom_at_y(area.bottom() - MESSAGE_HEIGHT);
        let playing = self.known.as_ref().map(|kernel| kernel.source().to_owned());
        if let Some(mut text) = draft.clone().or(playing) {
            // Only a mistake in the draft is in this text. Others are in files.
            let error = self.error.as_ref().filter(|_| draft.is_some());
            let mistake = error.and_then(KernelError::mistake);
            if code::show(ui, &mut text, mistake, page) {
                self.set_draft(draft, Some(text));
                self.due_seconds = Some(ui.input(|input| input.time) + TYPING_PAUSE_SECONDS);
                ui.request_repaint_after_secs(TYPING_PAUSE_SECONDS as f32 + 0.05);
            }
        } else {
            self.gallery(ui, edits, draft, page);
        }
        let (message, colour) = self.message(edits, draft.is_some());
        ui.painter().rect_filled(foot, 0.0, theme::SIDE);
        let room = foot.shrink2(vec2(12.0, 0.0));
        let rect = label(ui, room, "Kernel status", &message, colour);
        let response = ui.interact(rect, Id::unique("kernel message"), Sense::hover());
        response.on_hover_text(message);
    }

    /// In the code's place while there is none.
    fn gallery(&mut self, ui: &mut Ui, edits: &mut Edits, draft: &mut Option<String>, area: Rect) {
        let (top, list) = area.split_top_bottom_at_y(area.top() + 44.0);
        let inner = top.shrink2(vec2(8.0, 9.0));
        let (words, button) = inner.split_left_right_at_x(top.right() - 116.0);
        let room = words.shrink2(vec2(8.0, 0.0));
        let text = "A kernel is a few lines of code that move every partial.";
        label(ui, room, "About kernels", text, theme::DIM);
        let is_new = Button::new("Write a kernel").clicked(ui, button);
        let mut clicked = is_new.then(|| KernelChoice::from_source(TEMPLATE, ""));
        let entries = self.entries.get_or_insert_with(|| self.library.list());
        scroll_area(ui, list.shrink2(vec2(6.0, 0.0)), "gallery", |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for entry in entries {
                if described_item(ui, &entry.name, &entry.description, false).clicked() {
                    clicked = Some(self.library.load(&entry.name));
                }
            }
        });
        if let Some(kernel) = clicked {
            self.play(edits, draft, kernel.map(Some));
        }
    }

    fn message(&self, edits: &Edits, has_draft: bool) -> (String, Color32) {
        if let Some(error) = self.error.clone().or_else(|| self.link.reload_error()) {
            let text = match error.mistake().filter(|_| has_draft) {
                Some(mistake) => format!("Line {}: {}", mistake.line, mistake.message),
                None => error.to_string(),
            };
            return (text, theme::DANGER);
        }
        let text = match &edits.kernel() {
            None => "No kernel is playing".to_owned(),
            Some(kernel) if let Some(file) = kernel.file() => format!("Playing {}", file.display()),
            Some(kernel) => format!("Playing {}. Type, and it changes at once.", kernel.name()),
        };
        (text, theme::FAINT)
    }

    pub fn show_side(&mut self, column: &mut Column, draft: &mut Option<String>) {
        column.heading("Kernel");
        let row = column.take_button_row();
        let (chooser, save) = row.split_left_right_at_x(row.right() - 60.0);
        self.chooser(column, draft, chooser.with_max_x(chooser.right() - 6.0));
        let kernel = column.edits.kernel();
        let folder = self.library.folder().display();
        let help = format!("Save it under its function's name, in {folder}");
        let button = Button::new("Save kernel").text("Save").help(&help);
        let button = button.enabled(kernel.is_some() && draft.is_none());
        if button.clicked(column.ui, save)
            && let Some(kernel) = &kernel
        {
            let saved = self.library.save(kernel);
            self.error = saved.map(|saved| self.link.choose(Some(saved))).err();
        }

        let kernel = kernel.as_ref().map(KernelChoice::kernel);
        column.note(3, kernel.map_or("", |kernel| kernel.description()));
        for first in [0, 4] {
            let knobs = [0, 1, 2, 3].map(|index| {
                let control = Control::knob(first + index);
                let name = kernel.and_then(|kernel| kernel.knob_name(first + index));
                (control, name.is_some())
            });
            column.knobs(&knobs);
        }
    }

    fn chooser(&mut self, column: &mut Column, draft: &mut Option<String>, rect: Rect) {
        let name = self.known.as_ref().map_or(NO_KERNEL, KernelChoice::name);
        let response = combo_box(column.ui, rect, "Kernel", name);
        if response.clicked() {
            self.entries = Some(self.library.list());
        }
        let mut names = vec![NO_KERNEL.to_owned()];
        names.extend(self.entries.iter().flatten().map(|it| it.name.clone()));
        let chosen = names.iter().position(|other| other == name);
        if let Some(index) = menu(&response, "Kernels", &names, chosen) {
            let kernel = (index > 0).then(|| self.library.load(&names[index]));
            self.set_draft(draft, None);
            self.play(column.edits, draft, kernel.transpose());
        }
    }
}

/// While a kernel is being edited, its knobs stay where they are until their defaults change.
fn start_at_defaults(edits: &mut Edits, old: Option<&KernelChoice>, new: &KernelChoice) {
    let old = old.filter(|old| old.name() == new.name());
    let known = Vec::from_iter(old.into_iter().flat_map(KernelChoice::knob_defaults));
    for (knob, position) in new.knob_defaults().filter(|it| !known.contains(it)) {
        edits.set(knob, position);
    }
}
