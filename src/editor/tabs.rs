//! A tab for each job. Its lamp is lit while something in it changes the sound.

use super::edits::Edits;
use super::state::{EditorState, Page, View};
use super::theme;
use super::widgets::focus_ring;
use egui::{Id, Rect, Role, Sense, Ui, WidgetInfo, pos2, vec2};
use sinebank_engine::controls::{Control, Group, Mode};

pub const TABS: [(Page, &str); 7] = [
    (Page::Transpose, "Transpose"),
    (Page::Tune, "Tune"),
    (Page::Harmonise, "Harmonise"),
    (Page::Thicken, "Thicken"),
    (Page::Mangle, "Mangle"),
    (Page::Kernel, "Kernel"),
    (Page::Midi, "MIDI"),
];
const PADDING: f32 = 16.0;

/// Returns whether a tab was clicked.
pub fn show(ui: &Ui, edits: &Edits, state: &mut EditorState, area: Rect) -> bool {
    let painter = ui.painter();
    painter.rect_filled(area, 0.0, theme::SIDE);
    let (mut left, mut is_clicked) = (area.left(), false);
    for (page, name) in TABS {
        let style = |colour| theme::strong(12.5, colour);
        let width = style(theme::TEXT).width(painter, name).ceil() + 2.0 * PADDING + 4.0;
        let rect = Rect::from_x_y_ranges(left..=left + width, area.y_range());
        left += width;
        let response = ui.interact(rect, Id::unique(("tab", name)), Sense::click());
        let is_open = state.page == page;
        response
            .widget_info(|| WidgetInfo::selected(Role::Tab, true, is_open, format!("{name} tab")));

        let is_lit = is_open || response.hovered();
        let colour = if is_lit { theme::TEXT } else { theme::DIM };
        let at = rect.left_center() + vec2(PADDING, 0.0);
        let text = style(colour).left(painter, at, name);
        if is_open {
            let line = Rect::from_x_y_ranges(text.x_range(), rect.bottom() - 2.0..=rect.bottom());
            painter.rect_filled(line, 1.0, theme::ACCENT);
        }
        if is_in_use(page, edits) {
            painter.circle_filled(pos2(text.right() + 8.0, at.y), 2.5, theme::ACCENT);
        }
        focus_ring(ui, &response);
        if response.clicked() {
            (state.page, state.view, is_clicked) = (page, view_for(page, state.view), true);
        }
    }
    is_clicked
}

/// The picture that shows what a page does.
fn view_for(page: Page, view: View) -> View {
    match (page, view) {
        (Page::Tune | Page::Harmonise | Page::Midi, _) => View::Pitch,
        (Page::Thicken | Page::Mangle | Page::Kernel, View::Pitch) => View::Spectrum,
        _ => view,
    }
}

fn is_in_use(page: Page, edits: &Edits) -> bool {
    use Control as C;
    let is_on_page = |&control: &C| match page {
        Page::Transpose => [C::PITCH, C::FINE].contains(&control),
        Page::Harmonise => {
            control == C::FOLLOW
                || matches!(control.spec().group, Group::Voice(voice) if voice == 0 || edits.is_voice_on(voice))
        }
        Page::Thicken => matches!(
            control,
            C::SWARM | C::DRIFT | C::DETUNE | C::FEEDBACK | C::LOW_CUT | C::HIGH_CUT
        ),
        Page::Mangle if control == C::MODE => edits.controls().mode() == Mode::Classic,
        Page::Mangle => {
            control.spec().group == Group::Spectral || [C::BINS, C::WINDOW].contains(&control)
        }
        Page::Midi => [C::MIDI_MODE, C::MIDI_OUT].contains(&control),
        Page::Tune | Page::Kernel => false,
    };
    let is_changed = |control: C| (edits.get(control) - control.spec().default).abs() > 1e-3;
    C::all().filter(is_on_page).any(is_changed)
        || page == Page::Tune && edits.has_scale()
        || page == Page::Kernel && edits.kernel().is_some()
}
