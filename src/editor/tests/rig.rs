//! An editor without a window, between a host that takes notes and a real shifter.

use super::source::{FRAMES_PER_SECOND, Source};
use crate::editor::{Editor, EditorState, Host, install_theme};
use crate::{Control, Controls, DeviceChoice};
use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, Shape, Vec2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use sinebank_engine::kernels::{KernelChoice, KernelLibrary};
use sinebank_engine::presets::PresetLibrary;
use sinebank_test_support::measure::peak;

use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Record {
    pub controls: Controls,
    pub open_gestures: Vec<Control>,
    /// Each is one undo step in a host.
    pub gestures: Vec<Control>,
    pub state_changes: usize,
    pub solo: Option<usize>,
    /// What the host does inside the next call of `set`.
    pub interruption: Option<Box<dyn FnOnce() + Send>>,
}

struct RecordingHost(Arc<Mutex<Record>>);

impl Host for RecordingHost {
    fn controls(&self) -> Controls {
        self.0.lock().controls
    }

    fn modulated_value(&self, control: Control) -> f32 {
        self.controls().get(control)
    }

    fn begin_gesture(&self, control: Control) {
        let mut record = self.0.lock();
        assert!(!record.open_gestures.contains(&control));
        record.open_gestures.push(control);
    }

    fn set(&self, control: Control, value: f32) {
        let mut record = self.0.lock();
        assert!(record.open_gestures.contains(&control));
        record
            .interruption
            .take()
            .into_iter()
            .for_each(|work| work());
        record.controls.set(control, value);
    }

    fn end_gesture(&self, control: Control) {
        let mut record = self.0.lock();
        let place = record
            .open_gestures
            .iter()
            .position(|&open| open == control);
        record.open_gestures.remove(place.unwrap());
        record.gestures.push(control);
    }

    fn state_changed(&self) {
        self.0.lock().state_changes += 1;
    }

    fn solo(&self, voice: Option<usize>) {
        self.0.lock().solo = voice;
    }

    fn fault(&self) -> Option<String> {
        None
    }
}

pub struct Rig {
    pub harness: Harness<'static, Editor>,
    pub record: Arc<Mutex<Record>>,
    pub state: Arc<Mutex<EditorState>>,
    pub source: Source,
    pub library: PresetLibrary,
    pub kernels: KernelLibrary,
    _folder: tempfile::TempDir,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(EditorState::default(), DeviceChoice::Cpu)
    }

    pub fn with(state: EditorState, device: DeviceChoice) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let library = PresetLibrary::in_folder(folder.path());
        let kernels = KernelLibrary::in_folder(folder.path().join("kernels"));
        let (size, state) = (state.window_size(), Arc::new(Mutex::new(state)));
        let record = Arc::<Mutex<Record>>::default();
        let source = Source::new(&Controls::default(), device);
        let editor = Editor::new(
            Box::new(RecordingHost(record.clone())),
            &source.links,
            state.clone(),
            library.clone(),
            kernels.clone(),
        );
        let harness = Harness::builder()
            .with_size(size)
            .with_step_dt(1.0 / FRAMES_PER_SECOND as f32)
            .with_context_setup(install_theme)
            .build_ui_state(|ui, editor: &mut Editor| editor.show(ui), editor);
        Self {
            harness,
            record,
            state,
            source,
            library,
            kernels,
            _folder: folder,
        }
    }

    pub fn get(&self, control: Control) -> f32 {
        self.record.lock().controls.get(control)
    }

    /// As the host's automation does.
    pub fn automate(&mut self, control: Control, value: f32) {
        self.record.lock().controls.set(control, value);
        self.pause();
    }

    /// The gestures that have ended since the last call, once none is open.
    pub fn take_gestures(&mut self) -> Vec<Control> {
        self.pause();
        let mut record = self.record.lock();
        assert_eq!(record.open_gestures, []);
        std::mem::take(&mut record.gestures)
    }

    /// Long enough to end a gesture, and for two clicks not to be a double click.
    pub fn pause(&mut self) {
        self.harness.run_steps(3);
        let now_seconds = self.harness.ctx.input(|input| input.time);
        self.harness.input_mut().time = Some(now_seconds + 0.6);
        self.harness.step();
        self.harness.input_mut().time = None;
        self.harness.run_steps(2);
    }

    /// Returns the peak of the last block.
    pub fn play(&mut self, hz: f32, amplitude: f32, frames: usize) -> f32 {
        self.play_tones(&[hz], amplitude, frames)
    }

    pub fn play_tones(&mut self, tones_hz: &[f32], amplitude: f32, frames: usize) -> f32 {
        (0..frames).fold(0.0, |_, _| {
            let controls = self.record.lock().controls;
            let block = self.source.play_block(&controls, tones_hz, amplitude);
            self.harness.step();
            peak(&block[0])
        })
    }

    pub fn kernel(&self) -> Option<KernelChoice> {
        self.source.links.kernel.choice()
    }

    pub fn load_preset(&mut self, category: &str, name: &str) {
        self.click("Preset");
        self.click(category);
        self.node(name).scroll_to_me();
        self.pause();
        self.click(name);
        self.press(Key::Escape);
    }

    pub fn paints(&self, text: &str) -> bool {
        self.shapes()
            .any(|shape| matches!(shape, Shape::Text(shape) if shape.galley.text() == text))
    }

    /// For each curve, the frequency of its highest point. The axis is ten octaves from 20 Hz.
    pub fn peaks_hz(&self) -> Vec<f32> {
        let area = self.node("Spectrum").rect();
        let curves = self.shapes().filter_map(|shape| match shape {
            Shape::Path(path) if path.points.len() > 400 => {
                path.points.iter().min_by(|a, b| a.y.total_cmp(&b.y))
            }
            _ => None,
        });
        let visible = curves.filter(|peak| peak.y < area.bottom());
        visible
            .map(|peak| 20.0 * (10.0 * (peak.x - area.left()) / area.width()).exp2())
            .collect()
    }

    /// For what other threads do. The limit is only there to end a test that has failed.
    pub fn play_until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(180);
        while !is_done(self) {
            assert!(
                Instant::now() < deadline,
                "no {what}: {:?}",
                self.source.links.device.status()
            );
            self.play(440.0, 0.25, 1);
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    pub fn node<'a>(&'a self, name: &'a str) -> Node<'a> {
        self.harness
            .get_by(move |node| node.label().is_some_and(|label| label == name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.harness.query_all_by_label(name).next().is_some()
    }

    pub fn says(&self, words: &str) -> bool {
        self.harness
            .query_all_by_label_contains(words)
            .next()
            .is_some()
    }

    pub fn text_of(&self, name: &str) -> String {
        self.node(name).value().unwrap()
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.node(name).accesskit_node().toggled() == Some(egui::accesskit::Toggled::True)
    }

    pub fn click(&mut self, name: &str) {
        self.node(name).click();
        self.pause();
    }

    pub fn double_click(&mut self, name: &str) {
        self.node(name).click();
        self.click(name);
    }

    pub fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.harness.run_steps(3);
    }

    /// Into the field that has the focus, followed by Enter.
    pub fn enter(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.press(Key::Enter);
    }

    /// Types a path into the open file dialog.
    pub fn choose_file(&mut self, path: &std::path::Path) {
        let fields = self.harness.query_all_by_role(egui::Role::TextInput);
        fields.last().expect("no file dialog").focus();
        self.pause();
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.enter(&path.to_string_lossy());
        self.pause();
    }

    pub fn button(&mut self, pos: Pos2, pressed: bool, modifiers: Modifiers) {
        self.harness.hover_at(pos);
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers,
        });
        self.harness.step();
    }

    pub fn drag(&mut self, name: &str, by: Vec2, modifiers: Modifiers) {
        self.drag_from(self.node(name).rect().center(), by, modifiers);
    }

    pub fn drag_from(&mut self, from: Pos2, by: Vec2, modifiers: Modifiers) {
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.button(from, true, modifiers);
        for step in 1..=4 {
            self.harness.hover_at(from + by * step as f32 / 4.0);
            self.harness.run_steps(2);
        }
        self.button(from + by, false, modifiers);
        self.harness.event(Event::ModifiersChanged(Modifiers::NONE));
        self.pause();
    }

    pub fn turn_wheel(&mut self, name: &str, notches: i32) {
        self.turn_wheel_with(name, notches, Modifiers::NONE);
    }

    pub fn turn_wheel_with(&mut self, name: &str, notches: i32, modifiers: Modifiers) {
        self.node(name).hover();
        for _ in 0..notches.abs() {
            self.harness.event(Event::MouseWheel {
                unit: MouseWheelUnit::Line,
                delta: vec2(0.0, notches.signum() as f32),
                modifiers,
                phase: egui::TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
            });
            self.harness.run_steps(2);
        }
    }

    /// What the last frame painted.
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.harness
            .output()
            .shapes
            .iter()
            .map(|clipped| &clipped.shape)
    }
}
