//! The plugin's window, drawn with egui. It knows a host only through `Host`.

mod chord_names;
mod deck;
mod device;
mod edits;
mod field;
mod files;
mod footer;
mod header;
mod headroom;
mod kernel;
mod layout;
mod live;
mod meters;
mod note_names;
mod notes;
mod pages;
mod picture;
mod presets;
mod song_key;
mod state;
mod status;
mod tabs;
#[cfg(test)]
mod tests;
pub mod theme;
mod tuning;
mod undo;
pub mod widgets;

pub use edits::Host;
pub use state::{EditorState, LARGEST_SIZE, SMALLEST_WINDOW};
pub use theme::install_theme;

use device::DevicePanel;
use edits::Edits;
use egui::{Event, Key, Ui};
use field::VoiceField;
use kernel::KernelPanel;
use layout::Areas;
use live::LiveSound;
use notes::Notes;
use parking_lot::Mutex;
use picture::PictureViews;
use presets::PresetBar;
use sinebank_engine::Links;
use sinebank_engine::controls::Control;
use sinebank_engine::kernels::KernelLibrary;
use sinebank_engine::presets::PresetLibrary;
use state::{Page, View};
use std::sync::Arc;

const MOVING_FRAME_SECONDS: f64 = 1.0 / 30.0;
/// In silence, only the status can change unannounced, or sound begin.
const RESTING_FRAME_SECONDS: f64 = 1.0 / 5.0;

/// One open window. Dropping it ends its gestures and all work for it on the audio thread.
pub struct Editor {
    edits: Edits,
    state: Arc<Mutex<EditorState>>,
    live: LiveSound,
    notes: Notes,
    picture: PictureViews,
    field: VoiceField,
    kernel: KernelPanel,
    presets: PresetBar,
    device: DevicePanel,
    last_frame_seconds: f64,
}

impl Editor {
    pub fn new(
        host: Box<dyn Host>,
        links: &Links,
        state: Arc<Mutex<EditorState>>,
        presets: PresetLibrary,
        kernels: KernelLibrary,
    ) -> Self {
        Self {
            edits: Edits::new(host, links),
            state,
            live: LiveSound::new(&links.display),
            notes: Notes::new(&links.song),
            picture: PictureViews::default(),
            field: VoiceField::default(),
            kernel: KernelPanel::new(kernels, links.kernel.clone()),
            presets: PresetBar::new(presets),
            device: DevicePanel::new(links.device.clone()),
            last_frame_seconds: 0.0,
        }
    }

    /// Fills `ui`, whose context has had `install_theme`.
    pub fn show(&mut self, ui: &mut Ui) {
        // The space bar is the host's, and egui would press the focused button with it.
        let is_space =
            |event: &Event| matches!(event, Event::Key { key, .. } if *key == Key::Space);
        ui.input_mut(|input| input.events.retain(|event| !is_space(event)));

        let now_seconds = ui.input(|input| input.time);
        let seconds = now_seconds - std::mem::replace(&mut self.last_frame_seconds, now_seconds);
        self.live.advance(seconds as f32);
        self.edits.begin_frame(now_seconds);
        self.notes.begin_frame(&self.edits);
        self.live.picture.pitches.forget_outdated(&self.edits);
        self.picture.pitch.has_focus = false;

        // A host may save the state from inside a gesture's call, so the lock is not held there.
        let before = self.state.lock().clone();
        let mut state = before.clone();
        self.edits.is_pitch_continuous = state.is_pitch_continuous;
        self.kernel
            .update(ui, &mut self.edits, &mut state.kernel_draft);
        let gain_db = self.edits.get(Control::GAIN);
        self.lay_out(ui, &mut state);
        if self.edits.get(Control::GAIN) != gain_db {
            self.live.meters.forget_excess();
        }
        self.edits
            .end_frame(&before.selection, &mut state.selection);
        if state != before {
            // State that the host has loaded during this frame wins.
            let mut shared = self.state.lock();
            if *shared == before {
                *shared = state;
            }
            ui.request_repaint();
        }

        let period =
            match self.live.is_moving() || self.notes.is_moving || self.edits.is_in_gesture() {
                true => MOVING_FRAME_SECONDS,
                false => RESTING_FRAME_SECONDS,
            };
        // Every frame sets a timer, also one caused by the mouse. On a common grid they fall
        // together, and do not multiply. egui takes a frame's time off the delay.
        let delay = period - now_seconds % period;
        ui.request_repaint_after_secs(delay as f32 + ui.input(|input| input.predicted_dt));
    }

    /// The letters whose shortcuts are the editor's at present, and not the host's.
    pub fn shortcuts(&self) -> &'static [Key] {
        match self.picture.pitch.has_focus {
            true => &[Key::Z, Key::Y, Key::A],
            false => &[],
        }
    }

    fn lay_out(&mut self, ui: &mut Ui, state: &mut EditorState) {
        let areas = Areas::new(ui.ctx().content_rect());
        let (edits, device) = (&mut self.edits, self.device.status());
        header::show(ui, edits, &mut self.presets, state, areas.header);
        deck::show(ui, edits, &mut self.live.meters, state, areas.deck);
        if tabs::show(ui, edits, state, areas.tabs) {
            self.device.is_open = false;
            self.notes.close_panel();
        }
        match self.device.is_open {
            true => self.device.show(ui, edits, &device, areas.page()),
            false => self.show_page(ui, state, &areas),
        }
        let notice = status::most_urgent(&self.edits, &self.live, &device);
        let (edits, is_open) = (&mut self.edits, &mut self.device.is_open);
        footer::show(ui, edits, &notice, &device, is_open, state, areas.footer);
        areas.paint_dividers(ui.painter());
        files::Files::show(ui, edits);
    }

    fn show_page(&mut self, ui: &mut Ui, state: &mut EditorState, areas: &Areas) {
        let (edits, live) = (&mut self.edits, &self.live);
        let picture = match state.page {
            Page::Harmonise | Page::Thicken => {
                let (work, picture) = areas.split_stage(0.5);
                self.field.show(ui, edits, live, &mut state.voice, work);
                picture
            }
            Page::Kernel => {
                let (work, picture) = areas.split_stage(0.6);
                self.kernel
                    .show_code(ui, edits, &mut state.kernel_draft, work);
                picture
            }
            _ => Some(areas.stage),
        };
        if let Some(area) = picture {
            self.picture.show(
                ui,
                edits,
                &mut self.notes,
                &live.picture,
                &mut state.view,
                area,
            );
            layout::paint_left_edge(ui.painter(), area);
        }

        ui.painter().rect_filled(areas.side, 0.0, theme::SIDE);
        layout::paint_left_edge(ui.painter(), areas.side);
        let mut column = widgets::Column::new(ui, edits, areas.side);
        if picture.is_none() || state.view != View::Pitch {
            self.notes.close_panel();
        }
        match state.page {
            _ if self.notes.has_panel() => self.notes.show_panel(&mut column),
            Page::Transpose => pages::transpose(&mut column, live),
            Page::Tune => pages::tune(&mut column),
            Page::Harmonise => pages::harmonise(&mut column, live, &mut state.voice),
            Page::Thicken => pages::thicken(&mut column, state.voice, &self.device.status()),
            Page::Mangle => pages::mangle(&mut column, live),
            Page::Kernel => self.kernel.show_side(&mut column, &mut state.kernel_draft),
            Page::Midi => pages::midi(&mut column),
        }
    }
}
