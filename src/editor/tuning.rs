//! The menu of scales, which also holds the Scala tunings, and what Tune shows of one.

use super::edits::Edits;
use super::theme;
use super::widgets::{Button, Column, describe_reading, dropdown_with_more, menu_label};
use egui::{Rect, Ui, vec2};
use sinebank_engine::controls::Control;
use sinebank_engine::scala::Scala;
use std::io;

const OPEN: &str = "Open Scala file…";

pub fn scale_menu(ui: &Ui, edits: &mut Edits, rect: Rect) {
    let built_in = Scala::built_in_names();
    let more = Vec::from_iter(built_in.map(menu_label).into_iter().chain([OPEN.into()]));
    let loaded = edits.scala().map(|scala| title(&scala));
    match dropdown_with_more(ui, edits, Control::SCALE, rect, &more, loaded.as_deref()).as_deref() {
        None => {}
        Some(OPEN) => edits
            .files
            .open("Open a Scala tuning", &["scl"], |edits, path| {
                choose(edits, Scala::from_file(path))
            }),
        // A scale of the control is no built-in tuning, and so removes the one that there is.
        Some(label) => edits.choose_scala(Scala::built_in(label)),
    }
}

/// In the place of the keyboard of twelve notes.
pub fn show(column: &mut Column, scala: &Scala) {
    let text = format!("{}  ·  {} notes", title(scala), column.edits.gamut().size());
    let rect = column.take(20.0).shrink2(vec2(4.0, 0.0));
    theme::strong(13.0, theme::TEXT).left_in(column.ui.painter(), rect, &text);
    describe_reading(column.ui, rect, "Scala tuning", &text);
    column.note(2, scala.description());
    let rect = column.take_button_row();
    let help = "A Scala .kbm file says where the tuning starts, and which MIDI keys play it";
    let button = Button::new(match scala.has_map() {
        true => "Remove the keyboard map",
        false => "Open a keyboard map…",
    });
    if !button.help(help).clicked(column.ui, rect) {
        return;
    }
    if scala.has_map() {
        return column.edits.choose_scala(Some(scala.without_map()));
    }
    let scala = scala.clone();
    (column.edits.files).open("Open a keyboard map", &["kbm"], move |edits, path| {
        choose(edits, scala.with_map_file(path))
    });
}

fn choose(edits: &mut Edits, read: io::Result<Scala>) -> Result<(), String> {
    edits.choose_scala(Some(read.map_err(|error| error.to_string())?));
    Ok(())
}

pub fn title(scala: &Scala) -> String {
    match Scala::built_in_names().contains(&scala.name()) {
        true => menu_label(scala.name()),
        false => scala.name().to_owned(),
    }
}
