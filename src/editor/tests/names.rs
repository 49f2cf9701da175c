//! Each control has one name: in the editor, in hosts and in the manual.

use super::rig::Rig;
use crate::Control;
use crate::editor::tabs::TABS;
use egui::{Role, Shape};
use egui_kittest::kittest::{NodeT, Queryable};
use sinebank_engine::controls::Group;

const MANUAL: &str = include_str!("../../../docs/controls.md");

/// Whether the control is on the screen. If so, its name must be written on it in full or, for a
/// choice, on its heading.
fn is_shown_by_name(rig: &Rig, control: Control) -> bool {
    let spec = control.spec();
    let name = spec.name.to_lowercase();
    let Some(widget) = (rig.harness)
        .query_all_by(|node| {
            let is_named = |label: String| label.split(':').next() == Some(spec.name);
            egui::accessibility::is_input(node.role()) && node.label().is_some_and(is_named)
        })
        .next()
    else {
        return false;
    };
    // A voice's page names the voice once, on its switch.
    let short = match spec.group {
        Group::Voice(_) if name.ends_with(" on") => &name[.."voice 1".len()],
        Group::Voice(_) => &name["voice 1 ".len()..],
        _ => &name,
    };
    let is_choice = [Role::ComboBox, Role::RadioButton].contains(&widget.accesskit_node().role());
    let is_written = rig.shapes().any(|shape| {
        let Shape::Text(shape) = shape else {
            return false;
        };
        let (text, rect) = (
            shape.galley.text().to_lowercase(),
            shape.visual_bounding_rect(),
        );
        let is_near = widget
            .rect()
            .expand(if is_choice { 110.0 } else { 12.0 })
            .intersects(rect);
        let is_name = text == name || text == short || is_choice && text.contains(&name);
        is_near && is_name && !shape.galley.elided
    });
    // The scale's notes are keys of a keyboard.
    assert!(is_written || spec.id.starts_with("scale-"), "{name}");
    true
}

#[test]
fn the_editor_shows_every_control_under_the_name_that_hosts_have() {
    let (mut rig, mut missing) = (Rig::new(), Vec::from_iter(Control::all()));
    let tabs = TABS.map(|(_, name)| format!("{name} tab")).into_iter();
    let voices = (2..=8).map(|voice| format!("Show voice {voice}"));
    let clicks = ["Mode: Live".into()].into_iter().chain(tabs);
    let clicks = clicks.chain(["Harmonise tab".into()]).chain(voices);
    for name in clicks.chain(["Device".into()]) {
        rig.click(&name);
        for control in Control::all().filter(|&it| is_shown_by_name(&rig, it)) {
            missing.retain(|&other| other != control);
        }
    }
    assert_eq!(Vec::from_iter(missing.iter().map(|it| it.id())), [""; 0]);
}

#[test]
fn the_manual_gives_each_id_that_name() {
    let general = |text: &str| text.replace(|it| ('1'..='8').contains(&it), "N");
    for spec in Control::all().map(Control::spec) {
        let id = format!("`{}`", general(spec.id));
        let mut rows = MANUAL.lines().map(|line| Vec::from_iter(line.split(" | ")));
        let row = rows.find(|cells| cells.len() > 4 && cells[0].contains(&id));
        let name = match spec.id.starts_with("scale-") {
            true => "Scale C to Scale B".to_owned(),
            false => general(spec.name),
        };
        assert_eq!(row.expect(spec.id)[1], name);
    }
}

#[test]
fn the_first_screen_leaves_window_link_and_classic_to_other_places() {
    let rig = Rig::new();
    assert!(rig.has("Mode: Studio") && rig.has("Mode: Live"));
    assert!(!["Window", "Link", "Classic"].iter().any(|it| rig.says(it)));
}
