//! Every control is inside the window and clear of the others; and the zoom.

use super::rig::Rig;
use crate::editor::state::{DEFAULT_SIZE, EditorState, Page, SMALLEST_SIZE, SMALLEST_WINDOW, View};
use crate::editor::tabs::TABS;
use crate::{Control, DeviceChoice};
use egui::{Modifiers, Pos2, Rect, Role, vec2};
use egui_kittest::kittest::{NodeT, Queryable};

fn sized(size: [f32; 2]) -> Rig {
    Rig::with(
        EditorState {
            size,
            ..EditorState::default()
        },
        DeviceChoice::Cpu,
    )
}

fn inputs(rig: &Rig) -> Vec<(String, Role, Rect)> {
    let nodes = rig
        .harness
        .query_all_by(|node| egui::accessibility::is_input(node.role()));
    nodes
        .map(|node| {
            (
                node.accesskit_node().label().unwrap(),
                node.accesskit_node().role(),
                node.rect(),
            )
        })
        .collect()
}

#[test]
fn the_main_controls_stay_where_they_are_in_every_tab() {
    let mut rig = sized(SMALLEST_SIZE);
    let names = [
        "Pitch",
        "Formants",
        "Formant Shift",
        "Mix",
        "Key",
        "Scale",
        "Preset",
        "MIDI tab",
    ];
    let places = |rig: &Rig| names.map(|name| rig.node(name).rect());
    let first = places(&rig);
    for name in TABS
        .map(|(_, name)| format!("{name} tab"))
        .into_iter()
        .chain(["Device".into()])
    {
        rig.click(&name);
        assert_eq!(places(&rig), first, "{name}");
    }
}

#[test]
fn closing_the_device_panel_goes_back_to_the_open_tab() {
    let mut rig = Rig::new();
    rig.click("Mangle tab");
    for close in ["Close the device panel", "Device", "Mangle tab"] {
        rig.click("Device");
        assert!(!rig.has("Freeze"));
        rig.click(close);
        assert!(rig.has("Freeze"), "{close}");
    }
}

#[test]
fn nothing_overlaps_or_leaves_the_window() {
    for size in [
        SMALLEST_SIZE,
        [980.0, 540.0],
        DEFAULT_SIZE,
        [2400.0, 1300.0],
    ] {
        let mut rig = sized(size);
        rig.click("Mode: Live");
        for (_, tab) in TABS {
            rig.click(&format!("{tab} tab"));
            let mut inputs = inputs(&rig);
            // Black keys lie on white ones, the cut on the picture, and the corner on a margin.
            // Lists scroll.
            inputs.retain(|(name, role, _)| {
                !name.ends_with('#') && ![Role::Splitter, Role::MenuItemRadio].contains(role)
            });
            let deck_top = rig.node("Glide").rect().top() - 12.0;
            for (index, (name, _, rect)) in inputs.iter().enumerate() {
                let window = Rect::from_min_size(Pos2::ZERO, size.into());
                assert!(window.contains_rect(*rect), "{name} at {size:?}");
                assert!(
                    !rect.shrink(0.5).y_range().contains(deck_top),
                    "{name} at {size:?}"
                );
                for (other, _, other_rect) in &inputs[..index] {
                    assert!(
                        !rect.shrink(0.5).intersects(*other_rect),
                        "{name} is on {other} at {size:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_window_forced_below_the_smallest_size_still_works() {
    let mut rig = Rig::new();
    for size in [[1.0, 1.0], [300.0, 200.0]] {
        rig.harness.set_size(size.into());
        rig.play(440.0, 0.5, 5);
    }
    rig.click("Previous preset");
    assert_ne!(rig.text_of("Preset"), "Default");
}

#[test]
fn the_zoom_scales_the_window_and_the_corner_resizes_it() {
    let mut rig = Rig::new();
    for (item, zoom) in [("200 %", 2.0), ("75 %", 0.75), ("100 %", 1.0)] {
        rig.click("Zoom");
        rig.click(item);
        let state = rig.state.lock().clone();
        assert_eq!(state.fitted_zoom(), zoom);
        assert_eq!(
            state.window_size(),
            DEFAULT_SIZE.map(|length| length * zoom)
        );
    }
    rig.drag("Resize", vec2(-600.0, -40.0), Modifiers::NONE);
    assert_eq!(
        rig.state.lock().size,
        [SMALLEST_SIZE[0], DEFAULT_SIZE[1] - 40.0]
    );
}

#[test]
fn a_saved_state_may_lack_fields_or_hold_nonsense() {
    let read = |text| serde_json::from_str::<EditorState>(text).unwrap();
    assert_eq!(read("{}"), EditorState::default());
    let odd = read(r#"{"size": [-5, 1e9], "zoom": 90, "voice": 99, "later": 1}"#);
    assert_eq!(odd.window_size(), [SMALLEST_WINDOW[0], 4096.0]);
    assert_eq!(odd.fitted_zoom(), 0.75);
    Rig::with(odd, DeviceChoice::Cpu).click("Harmonise tab");
}

#[test]
fn the_editor_state_of_format_1_opens_whole() {
    for (panel, page) in [
        ("null", Page::Transpose),
        (r#""device""#, Page::Transpose),
        (r#""voices""#, Page::Harmonise),
        (r#""scale""#, Page::Tune),
        (r#""spectral""#, Page::Mangle),
        (r#""midi""#, Page::Midi),
    ] {
        let state: EditorState = serde_json::from_str(&format!(
            r#"{{"size":[900.0,600.0],"preset":"Choir","is_on_b":true,"view":"surface",
            "other_side":{{"preset":null,"values":{{"pitch":3.0}}}},"open_panel":{panel}}}"#
        ))
        .unwrap();
        assert_eq!(
            (state.page, state.view, state.size),
            (page, View::Surface, [900.0, 600.0])
        );
        assert!(state.selection.is_on_b && state.selection.preset.unwrap() == "Choir");
        assert_eq!(
            state
                .selection
                .other_side
                .unwrap()
                .controls()
                .get(Control::PITCH),
            3.0
        );
    }
}

#[test]
fn state_that_the_host_loads_during_a_frame_is_kept() {
    let (mut rig, mut loaded) = (Rig::new(), EditorState::default());
    (loaded.page, loaded.selection.preset) = (Page::Mangle, Some("Choir".into()));
    let (state, copy) = (rig.state.clone(), loaded.clone());
    rig.record.lock().interruption = Some(Box::new(move || *state.lock() = copy));
    rig.click("Next preset");
    assert_eq!(*rig.state.lock(), loaded);
}
