//! The list of devices, each with its facts.

use super::words::facts;
use crate::editor::widgets::described_item;
use egui::Ui;
use sinebank_engine::{DeviceChoice, DeviceList};

/// Returns the choice that was clicked. `list` is `None` while the drivers are being asked.
pub fn show(ui: &mut Ui, chosen: &DeviceChoice, list: Option<&DeviceList>) -> Option<DeviceChoice> {
    let mut clicked = None;
    let mut offer =
        |ui: &mut Ui, choice: DeviceChoice, name: &str, about: &str, is_chosen: bool| {
            if described_item(ui, name, about, is_chosen).clicked() && choice != *chosen {
                clicked = Some(choice);
            }
        };
    let built_in = [
        (
            DeviceChoice::Auto,
            "Auto",
            "The strongest GPU for a large swarm, else the CPU",
        ),
        (
            DeviceChoice::Cpu,
            "CPU",
            "Needs no driver, and has the least latency",
        ),
    ];
    let mut is_listed = built_in.iter().any(|(choice, ..)| choice == chosen);
    for (choice, name, about) in built_in {
        offer(ui, choice.clone(), name, about, choice == *chosen);
    }
    let Some(list) = list else {
        ui.label("Looking for devices…");
        return clicked;
    };
    for device in &list.devices {
        let is_chosen = !is_listed && chosen.find(list).is_ok_and(|found| found == device);
        is_listed |= is_chosen;
        offer(
            ui,
            DeviceChoice::Named(device.name.clone()),
            &device.name,
            &facts(device),
            is_chosen,
        );
    }
    if !is_listed {
        offer(
            ui,
            chosen.clone(),
            &chosen.to_string(),
            "Saved in this project, but not on this computer",
            true,
        );
    }
    for problem in &list.problems {
        ui.add_space(4.0);
        ui.label(problem.to_string());
    }
    clicked
}
