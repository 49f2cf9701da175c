//! Choosing the devices and the tempo.

use crate::devices::DeviceList;
use crate::errors;
use crate::session::session;
use crate::settings::{BUFFERS_SAMPLES, Channels, Devices, Driver, TEMPOS_BPM};
use egui::{Color32, ComboBox, DragValue, Frame, Grid, Id, Modal, Rect, Ui, vec2};
use sinebank::app::{Button, theme};
use std::sync::atomic::Ordering::Relaxed;

const WIDTH: f32 = 435.0;
const MENU_WIDTH: f32 = 340.0;
const BUTTON_WIDTH: f32 = 84.0;

pub struct SetupDialog {
    /// Not in use until they are applied.
    devices: Devices,
    driver: Driver,
    list: DeviceList,
}

impl SetupDialog {
    pub fn new() -> Self {
        let devices = session().settings.lock().devices.clone();
        let driver = devices.driver.or(session().launch.lock().driver);
        let driver = driver.unwrap_or(Driver::System);
        Self {
            devices,
            driver,
            list: DeviceList::of(driver),
        }
    }

    /// Returns whether it is still open.
    pub fn show(&mut self, ui: &Ui, problems: &[String]) -> bool {
        let modal = Modal::new(Id::unique("setup"))
            .frame(Frame::popup(ui.style()).inner_margin(18.0))
            .backdrop_color(Color32::from_black_alpha(140));
        let shown = modal.show(ui.ctx(), |ui| {
            ui.set_width(WIDTH);
            restyle(ui);
            ui.label(theme::strong(14.0, theme::TEXT).rich("Audio and MIDI"));
            for problem in problems {
                ui.colored_label(theme::DANGER, problem);
            }
            Grid::new("devices").show(ui, |ui| self.show_rows(ui));
            self.show_status(ui, problems);
            self.show_buttons(ui);
        });
        !shown.should_close()
    }

    fn show_rows(&mut self, ui: &mut Ui) {
        let drivers = [Driver::Jack, Driver::System];
        if menu(ui, "Driver", &mut self.driver, drivers, Driver::to_string) {
            // Each driver has its own names for the devices.
            (self.devices, self.list) = (Devices::default(), DeviceList::of(self.driver));
        }
        let (devices, list) = (&mut self.devices, &self.list);
        if device_menu(ui, "Input", &mut devices.input, &list.inputs, "None") {
            devices.channels = Channels::Mono(0);
        }
        if let Some(input) = &devices.input {
            let all = Channels::all_of(list.channel_count(input));
            menu(
                ui,
                "Channels",
                &mut devices.channels,
                all,
                Channels::to_string,
            );
        }
        if self.driver == Driver::System {
            device_menu(
                ui,
                "Output",
                &mut devices.output,
                &list.outputs,
                "The system's default",
            );
            let in_words = |samples: &u32| format!("{samples} samples");
            menu(
                ui,
                "Buffer",
                &mut devices.buffer_samples,
                BUFFERS_SAMPLES,
                in_words,
            );
        }
        device_menu(
            ui,
            "MIDI keyboard",
            &mut devices.midi_input,
            &list.midi_inputs,
            "None",
        );
        device_menu(
            ui,
            "Send MIDI to",
            &mut devices.midi_output,
            &list.midi_outputs,
            "None",
        );

        let mut tempo_bpm = session().tempo_bpm.load(Relaxed);
        ui.label("Tempo");
        let tempo = DragValue::new(&mut tempo_bpm).range(TEMPOS_BPM);
        let tempo = ui.add(tempo.max_decimals(2).suffix(" bpm"));
        tempo
            .accessible_name("Tempo")
            .on_hover_text("For synced delays and kernels");
        session().tempo_bpm.store(tempo_bpm, Relaxed);
    }

    fn show_status(&self, ui: &mut Ui, problems: &[String]) {
        if self.driver == Driver::Jack && self.list.jack.is_none() {
            ui.colored_label(theme::WARNING, "No JACK server was found.");
        }
        let launch = session().launch.lock();
        if let Some(driver) = launch.driver {
            ui.label(format!("In use: {driver} at {}.", launch.format));
        }
        if let Some(error) = errors::last().filter(|error| !problems.concat().contains(error)) {
            ui.label(format!("The driver's last message: {error}"));
        }
    }

    fn show_buttons(&mut self, ui: &mut Ui) {
        let (_, row) = ui.allocate_space(vec2(WIDTH, theme::BUTTON_HEIGHT));
        let at = |x: f32| Rect::from_x_y_ranges(x..=x + BUTTON_WIDTH, row.y_range());
        let rescan = Button::new("Rescan").help("Looks for devices that have been plugged in");
        if rescan.flat().clicked(ui, at(row.left())) {
            self.list = DeviceList::of(self.driver);
        }
        if Button::new("Close")
            .flat()
            .clicked(ui, at(row.right() - 2.0 * BUTTON_WIDTH - 8.0))
        {
            ui.close();
        }
        let apply = Button::new("Apply").help("Opens the window again, with these devices");
        if apply.clicked(ui, at(row.right() - BUTTON_WIDTH)) {
            self.devices.driver = Some(self.driver);
            session().settings.lock().devices = self.devices.clone();
            session().is_muted.store(true, Relaxed);
            session().should_restart.store(true, Relaxed);
            session().should_close.store(true, Relaxed);
        }
    }
}

/// Makes egui's own widgets look like the editor's.
fn restyle(ui: &mut Ui) {
    let style = ui.style_mut();
    style.spacing.item_spacing = vec2(12.0, 10.0);
    style.spacing.button_padding.x = 10.0;
    style.spacing.interact_size.y = theme::BUTTON_HEIGHT;
    let widgets = &mut style.visuals.widgets;
    for (look, fill) in [
        (&mut widgets.inactive, theme::RAISED),
        (&mut widgets.hovered, theme::HOVERED),
        (&mut widgets.active, theme::HOVERED),
        (&mut widgets.open, theme::HOVERED),
    ] {
        (look.weak_bg_fill, look.corner_radius) = (fill, theme::RADIUS.into());
    }
}

fn device_menu(
    ui: &mut Ui,
    name: &str,
    chosen: &mut Option<String>,
    all: &[String],
    none: &str,
) -> bool {
    let choices = [None].into_iter().chain(all.iter().cloned().map(Some));
    menu(ui, name, chosen, choices, |it| {
        it.as_deref().unwrap_or(none).to_owned()
    })
}

/// One row of the grid. Returns whether the choice has changed.
fn menu<T: PartialEq>(
    ui: &mut Ui,
    name: &str,
    chosen: &mut T,
    choices: impl IntoIterator<Item = T>,
    in_words: impl Fn(&T) -> String,
) -> bool {
    ui.label(name);
    let menu = ComboBox::from_id_salt(name).selected_text(in_words(chosen));
    let mut has_changed = false;
    let shown = menu.width(MENU_WIDTH).truncate().show_ui(ui, |ui| {
        for choice in choices {
            if ui
                .selectable_label(choice == *chosen, in_words(&choice))
                .clicked()
            {
                has_changed = choice != *chosen;
                *chosen = choice;
                ui.close();
            }
        }
    });
    shown.response.accessible_name(name);
    ui.end_row();
    has_changed
}
