//! The list of devices, each with its facts.

use super::words::facts;
use crate::editor::widgets::described_item;
use egui::Ui;
use sinebank_engine::DeviceChoice::{self, Auto, Cpu, Named};
use sinebank_engine::DeviceList;

/// Returns the choice that was clicked. `list` is `None` while the drivers are being asked.
pub fn show(ui: &mut Ui, chosen: &DeviceChoice, list: Option<&DeviceList>) -> Option<DeviceChoice> {
    let auto = "The strongest GPU for a large swarm, else the CPU";
    let cpu = "Needs no driver, and has the least latency";
    let mut clicked = None;
    let mut offer = |ui: &mut Ui, choice, name: &str, about: &str, is_chosen| {
        if described_item(ui, name, about, is_chosen).clicked() && choice != *chosen {
            clicked = Some(choice);
        }
    };
    offer(ui, Auto, "Auto", auto, *chosen == Auto);
    offer(ui, Cpu, "CPU", cpu, *chosen == Cpu);
    let Some(list) = list else {
        ui.label("Looking for devices…");
        return clicked;
    };
    let mut is_listed = matches!(chosen, Auto | Cpu);
    for device in &list.devices {
        let is_chosen = !is_listed && chosen.find(list).is_ok_and(|found| found == device);
        is_listed |= is_chosen;
        let choice = Named(device.name.clone());
        offer(ui, choice, &device.name, &facts(device), is_chosen);
    }
    if !is_listed {
        let about = "Saved in this project, but not on this computer";
        offer(ui, chosen.clone(), &chosen.to_string(), about, true);
    }
    for problem in &list.problems {
        ui.add_space(4.0);
        ui.label(problem.to_string());
    }
    clicked
}
