//! The editor's copy of the controls and the edits of notes. Changes are grouped into gestures, and
//! can be undone.

use super::files::Files;
use super::notes::NoteEdits;
use super::song_key::{key_shift, song_controls, with_key_moved};
use super::state::Selection;
use super::undo::{Direction, UndoStack};
use sinebank_engine::controls::{Control, Controls, MidiMode, Notation, VOICE_COUNT, VoiceControl};
use sinebank_engine::kernels::KernelChoice;
use sinebank_engine::notes::NoteEdit;
use sinebank_engine::presets::Preset;
use sinebank_engine::scala::Scala;
use sinebank_engine::{FrozenSpectrum, Links, TuningTable};

/// A turn of the wheel or a run of key presses is one gesture until it pauses for this long.
const PAUSE_SECONDS: f64 = 0.5;
/// A host may echo an older value of a drag. For this long the editor shows its own.
const ECHO_SECONDS: f64 = 0.2;

#[derive(Clone, Copy)]
pub enum Gesture {
    /// One of its own.
    Click,
    /// It lasts for as long as it is repeated in every frame.
    Drag,
    /// It lasts until a pause.
    Nudge,
}

impl Gesture {
    fn hold_seconds(self) -> f64 {
        match self {
            Self::Click => 0.0,
            Self::Drag => 1e-6,
            Self::Nudge => PAUSE_SECONDS,
        }
    }
}

/// What the editor needs of a plugin.
pub trait Host: Send {
    fn controls(&self) -> Controls;
    /// With the host's modulation added.
    fn modulated_value(&self, control: Control) -> f32;
    fn begin_gesture(&self, control: Control);
    /// Called only inside a gesture.
    fn set(&self, control: Control, value: f32);
    fn end_gesture(&self, control: Control);
    /// Something that is saved but is no parameter has changed, such as the device or the kernel.
    fn state_changed(&self);
    /// Lets one voice be heard alone. It is not saved, and changes no parameter.
    fn solo(&self, voice: Option<usize>);
    /// Whether the host was shown no port for `midi-out`.
    fn lacks_midi_output(&self) -> bool {
        false
    }
    /// Why the plugin is not shifting, if it cannot.
    fn fault(&self) -> Option<String>;
}

pub struct Edits {
    pub host: Box<dyn Host>,
    /// Whether dragging the pitch passes between the semitones.
    pub is_pitch_continuous: bool,
    links: Links,
    pub undo: UndoStack,
    pub files: Files,
    /// An undo or redo, which is carried out at the end of the frame.
    wanted_step: Option<Direction>,
    solo: Option<usize>,
    controls: Controls,
    /// Each ends with the first frame at or after its time, in seconds, in which it is not held.
    gestures: Vec<(Control, f64)>,
    sent_at_seconds: [f64; Control::COUNT],
    now_seconds: f64,
    notes: NoteEdits,
    /// Of the link, when `notes` were read from it.
    notes_revision: Option<u64>,
    /// When the gesture on notes ends, if one is open.
    notes_gesture: Option<f64>,
    /// Counts the changes that were made to notes in this window.
    pub note_changes: u64,
}

impl Edits {
    pub fn new(host: Box<dyn Host>, links: &Links) -> Self {
        Self {
            controls: host.controls(),
            host,
            is_pitch_continuous: false,
            links: links.clone(),
            undo: UndoStack::default(),
            files: Files::default(),
            wanted_step: None,
            solo: None,
            gestures: Vec::new(),
            sent_at_seconds: [f64::NEG_INFINITY; _],
            now_seconds: 0.0,
            notes: NoteEdits::default(),
            notes_revision: None,
            notes_gesture: None,
            note_changes: 0,
        }
    }

    pub fn begin_frame(&mut self, now_seconds: f64) {
        self.now_seconds = now_seconds;
        self.read_notes();
        let controls = self.host.controls();
        for control in Control::all() {
            if self.is_settled(control) {
                self.controls.set(control, controls.get(control));
            }
        }
    }

    fn read_notes(&mut self) {
        let revision = Some(self.links.edits.revision());
        if std::mem::replace(&mut self.notes_revision, revision) != revision {
            self.notes = self.links.edits.get().into();
        }
    }

    fn is_settled(&self, control: Control) -> bool {
        self.now_seconds - self.sent_at_seconds[control.index()] > ECHO_SECONDS
    }

    /// Takes the selection as it was at the start of the frame, and as it is now.
    pub fn end_frame(&mut self, before: &Selection, selection: &mut Selection) {
        if selection != before {
            let step = &mut self.undo.open;
            step.selection.get_or_insert_with(|| before.clone());
        }
        if let Some(direction) = self.wanted_step.take() {
            self.apply_step(direction, selection);
        }
        self.end_gestures_due_by(self.now_seconds);
        if !self.is_in_gesture() {
            self.undo.commit();
        }
        if let Some(voice) = self.solo.filter(|&voice| !self.is_voice_on(voice)) {
            self.toggle_solo(voice);
        }
    }

    pub fn go(&mut self, direction: Direction) {
        self.wanted_step = Some(direction);
    }

    fn apply_step(&mut self, direction: Direction, selection: &mut Selection) {
        let Some(step) = self.undo.pop(direction) else {
            return;
        };
        for (control, value) in step.values {
            self.send(control, value, 0.0);
        }
        if let Some(kernel) = step.kernel {
            self.choose_kernel(kernel);
        }
        if let Some(scala) = step.scala {
            self.choose_scala(scala);
        }
        if let Some(notes) = step.notes {
            self.set_notes(notes.into(), Gesture::Click);
        }
        if step.frozen.is_some() {
            self.restore_frozen(step.frozen);
        }
        self.undo.open.selection = step.selection.map(|old| std::mem::replace(selection, old));
        self.undo.keep_open_step_for(match direction {
            Direction::Undo => Direction::Redo,
            Direction::Redo => Direction::Undo,
        });
    }

    pub fn is_in_gesture(&self) -> bool {
        !self.gestures.is_empty() || self.notes_gesture.is_some()
    }

    pub fn controls(&self) -> &Controls {
        &self.controls
    }

    pub fn get(&self, control: Control) -> f32 {
        self.controls.get(control)
    }

    pub fn notation(&self, control: Control) -> Notation {
        let choice = control.knob_index().and_then(|_| self.kernel());
        let kernel = choice.as_ref().map(|choice| &**choice.kernel());
        Notation::new(control, &self.controls, kernel)
    }

    /// Where on its travel the host's modulation has put a control, if not where it is set.
    pub fn modulation(&self, control: Control) -> Option<f32> {
        let heard = self.host.modulated_value(control);
        (self.is_settled(control) && !is_alike(control, heard, self.get(control)))
            .then(|| control.spec().normalise(heard))
    }

    pub fn is_on(&self, switch: Control) -> bool {
        self.controls.is_on(switch)
    }

    pub fn is_voice_on(&self, voice: usize) -> bool {
        self.is_on(Control::voice(voice, VoiceControl::On))
    }

    pub fn voices_on(&self) -> impl Iterator<Item = usize> {
        (0..VOICE_COUNT).filter(|&voice| self.is_voice_on(voice))
    }

    /// Whether MIDI notes take the place of the voices.
    pub fn is_midi(&self) -> bool {
        self.controls.midi_mode() != MidiMode::Off
    }

    pub fn solo(&self) -> Option<usize> {
        self.solo
    }

    pub fn toggle_solo(&mut self, voice: usize) {
        self.solo = Some(voice).filter(|_| self.solo != Some(voice));
        self.host.solo(self.solo);
    }

    pub fn kernel(&self) -> Option<KernelChoice> {
        self.links.kernel.choice()
    }

    pub fn choose_kernel(&mut self, kernel: Option<KernelChoice>) {
        let old = self.kernel();
        if old != kernel {
            self.undo.open.kernel.get_or_insert(old);
            self.links.kernel.choose(kernel);
            self.host.state_changed();
        }
    }

    pub fn scala(&self) -> Option<Scala> {
        self.links.scala.choice()
    }

    pub fn choose_scala(&mut self, scala: Option<Scala>) {
        let old = self.scala();
        if old != scala {
            self.undo.open.scala.get_or_insert(old);
            self.links.scala.choose(scala);
            self.host.state_changed();
        }
    }

    pub fn tuning_table(&self) -> Option<&'static TuningTable> {
        self.links.scala.feed().table()
    }

    pub fn frozen(&self) -> Option<FrozenSpectrum> {
        let frozen = self.links.frozen.save();
        frozen.filter(|_| self.is_on(Control::FREEZE))
    }

    /// It is heard if `freeze` is on, or has just been switched on.
    pub fn restore_frozen(&mut self, frozen: Option<FrozenSpectrum>) {
        self.undo.open.frozen = self.links.frozen.save();
        self.links.frozen.restore(frozen);
    }

    pub fn notes(&self) -> &NoteEdits {
        &self.notes
    }

    /// From a note's own pitch to the row that it is heard on, in semitones.
    pub fn note_shift(&self) -> f32 {
        key_shift(&self.controls) as f32
    }

    /// More than the link takes are refused.
    pub fn set_notes(&mut self, notes: Vec<NoteEdit>, gesture: Gesture) {
        self.read_notes();
        let notes = self.notes.replaced_by(notes);
        let has_changed = notes != self.notes && self.links.edits.set(notes.to_vec()).is_ok();
        if has_changed {
            let old = std::mem::replace(&mut self.notes, notes);
            self.undo.open.notes.get_or_insert(old);
            self.note_changes += 1;
        }
        if has_changed || self.notes_gesture.is_some() {
            self.notes_gesture = Some(self.now_seconds + gesture.hold_seconds());
        }
    }

    /// Sets a choice by its label.
    pub fn choose(&mut self, control: Control, label: &str) {
        if let Ok(value) = control.spec().parse(label) {
            self.set(control, value);
        }
    }

    /// A gesture of its own, as a click is.
    pub fn set(&mut self, control: Control, value: f32) {
        self.change(control, value, Gesture::Click);
    }

    /// Sets all that a preset holds, in gestures that overlap so that a host can take them as one.
    pub fn load(&mut self, controls: &Controls, kernel: Option<KernelChoice>) {
        self.choose_kernel(kernel);
        for (control, value) in Preset::from_controls(controls).values() {
            if !is_alike(control, value, self.get(control)) {
                self.send(control, value, 0.0);
            }
        }
    }

    pub fn matches(
        &self,
        mut values: impl Iterator<Item = (Control, f32)>,
        kernel: Option<&KernelChoice>,
    ) -> bool {
        kernel.map(KernelChoice::source) == self.kernel().as_ref().map(KernelChoice::source)
            && values.all(|(control, value)| is_alike(control, value, self.get(control)))
    }

    /// Part of a gesture that lasts for as long as this is called in every frame.
    pub fn drag(&mut self, control: Control, value: f32) {
        self.change(control, value, Gesture::Drag);
    }

    /// Part of a gesture that lasts until a pause.
    pub fn nudge(&mut self, control: Control, value: f32) {
        self.change(control, value, Gesture::Nudge);
    }

    /// A transposition takes the key along, in the same step.
    pub fn change(&mut self, control: Control, value: f32, gesture: Gesture) {
        let (shift, hold_seconds) = (key_shift(&self.controls), gesture.hold_seconds());
        self.send(control, value, hold_seconds);
        if [Control::PITCH, Control::FINE].contains(&control) {
            let semitones = key_shift(&self.controls) - shift;
            let moved = with_key_moved(&self.controls, self.gamut().has_table(), semitones);
            song_controls()
                .for_each(|control| self.send(control, moved.get(control), hold_seconds));
        }
    }

    fn send(&mut self, control: Control, value: f32, hold_seconds: f64) {
        let until_seconds = self.now_seconds + hold_seconds;
        let has_changed = control.spec().nearest(value) != self.get(control);
        match self.gestures.iter_mut().find(|(open, _)| *open == control) {
            Some((_, end_seconds)) => *end_seconds = until_seconds,
            None if has_changed => {
                self.host.begin_gesture(control);
                self.gestures.push((control, until_seconds));
            }
            None => {}
        }
        if has_changed {
            self.undo.remember(control, self.get(control));
            if control == Control::FREEZE {
                self.undo.open.frozen = self.frozen();
            }
            self.controls.set(control, value);
            self.sent_at_seconds[control.index()] = self.now_seconds;
            self.host.set(control, self.get(control));
        }
    }

    fn end_gestures_due_by(&mut self, seconds: f64) {
        for (control, _) in self.gestures.extract_if(.., |(_, end)| *end <= seconds) {
            self.host.end_gesture(control);
        }
        if self.notes_gesture.take_if(|end| *end <= seconds).is_some() {
            self.host.state_changed();
        }
    }
}

/// Hosts keep values normalised, which rounds them.
fn is_alike(control: Control, one: f32, other: f32) -> bool {
    (control.spec().normalise(one) - control.spec().normalise(other)).abs() < 1e-5
}

impl Drop for Edits {
    /// A gesture left open would keep the host recording automation, and a solo could not be seen.
    fn drop(&mut self) {
        self.end_gestures_due_by(f64::INFINITY);
        self.host.solo(None);
    }
}
