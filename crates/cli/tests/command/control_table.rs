//! Holds the table in `docs/controls.md`, and what hosts have stored, to the code.

use sinebank_engine::controls::{Control, Kind, Spec};

/// Lines may be added for new controls, and never changed.
const RELEASED: &str = include_str!("released-controls.txt");
const MANUAL: &str = include_str!("../../../../docs/controls.md");

/// All that a host's normalised automation, and a preset that leaves a control out, depend on.
fn frozen_facts(spec: &Spec) -> String {
    let values = match spec.kind {
        Kind::Number {
            min,
            max,
            unit,
            taper,
        } => format!("{min}..{max} {unit:?} {taper:?}"),
        Kind::Choice(labels) => labels.join("|"),
        Kind::Switch => "off|on".to_owned(),
    };
    format!("{} {values} = {}", spec.id, spec.default)
}

#[test]
fn released_controls_keep_their_ids_ranges_and_orders() {
    let mut current = Vec::from_iter(Control::all().map(|control| frozen_facts(control.spec())));
    for line in RELEASED.lines() {
        let place = current.iter().position(|facts| facts == line);
        current.remove(place.unwrap_or_else(|| panic!("this has changed: {line}")));
    }
    assert!(
        current.is_empty(),
        "add to released-controls.txt:\n{}",
        current.join("\n")
    );
}

#[test]
fn the_manual_has_every_control_with_its_values_and_default() {
    let rows = Vec::from_iter(MANUAL.lines().filter(|line| line.starts_with("| `")));
    for spec in Control::all().map(Control::spec) {
        let general = spec.id.replace(|letter: char| letter.is_ascii_digit(), "N");
        let (id, default) = match general.as_str() {
            "voiceN-on" => ("voiceN-on", "on for voice 1, else off".to_owned()),
            id => (id, spec.format(spec.default)),
        };
        let facts = format!("| {} | {default} |", spec.allowed_values());
        let is_its_row = |row: &&str| {
            row.split_once(&facts)
                .is_some_and(|(ids, _)| ids.contains(&format!("`{id}`")))
        };
        assert!(
            rows.iter().any(is_its_row),
            "docs/controls.md lacks: | `{id}` {facts}"
        );
    }
}
