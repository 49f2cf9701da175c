//! Colours, type, and the style of the few stock widgets.

mod text;

pub use text::{heading, monospace, regular, strong};

use damascene_fonts_inter::INTER_VARIABLE;
use damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE;
use egui::epaint::text::VariationCoords;
use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak,
    Margin, Shadow, Stroke, Theme, vec2,
};
use epaint_default_fonts::{EMOJI_ICON, NOTO_EMOJI_REGULAR};

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

/// Behind the picture, and inside fields.
pub const WELL: Color32 = rgb(0x0b0d12);
/// Behind the tabs and their controls.
pub const SIDE: Color32 = rgb(0x12151b);
pub const PANEL: Color32 = rgb(0x191c24);
pub const RAISED: Color32 = rgb(0x252a35);
pub const HOVERED: Color32 = rgb(0x313745);
pub const LINE: Color32 = rgb(0x272c37);
pub const TEXT: Color32 = rgb(0xe8ebf1);
pub const DIM: Color32 = rgb(0x9aa2b2);
pub const FAINT: Color32 = rgb(0x6f788a);
pub const ACCENT: Color32 = rgb(0x4fd8c8);
pub const WARNING: Color32 = rgb(0xf5b95a);
/// On the roll: the line of what was sung, a note, and one that has been edited.
pub const SUNG: Color32 = rgb(0xa9b2c4);
pub const NOTE: Color32 = rgb(0x7486ad);
pub const EDITED: Color32 = rgb(0xff9a52);
pub const DANGER: Color32 = rgb(0xff6464);
/// Over the editor, behind a dialog.
pub const BACKDROP: Color32 = Color32::from_black_alpha(140);

pub const RADIUS: f32 = 5.0;
pub const MARGIN: f32 = 16.0;
pub const BUTTON_HEIGHT: f32 = 26.0;

pub fn voice_colour(slot: usize) -> Color32 {
    const COLOURS: [Color32; 8] = [
        ACCENT,
        WARNING,
        rgb(0xf27fae),
        rgb(0xa28ffa),
        rgb(0x62a8f7),
        rgb(0x9bdb6a),
        rgb(0xf98a66),
        rgb(0xe3e08f),
    ];
    COLOURS[slot % COLOURS.len()]
}

/// Call before a context's first frame.
pub fn install_theme(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    for (family, data, weight) in [
        (FontFamily::Proportional, INTER_VARIABLE, 440.0),
        (text::strong_family(), INTER_VARIABLE, 600.0),
        (FontFamily::Monospace, JETBRAINS_MONO_VARIABLE, 400.0),
    ] {
        let name = family.to_string();
        let font = FontData::from_static(data).tweak(FontTweak {
            coords: VariationCoords::new([(b"wght", weight)]),
            ..FontTweak::default()
        });
        fonts.font_data.insert(name.clone(), font.into());
        fonts.families.insert(family, vec![name]);
    }
    // The file dialog's icons.
    for (name, data) in [("icons", EMOJI_ICON), ("emoji", NOTO_EMOJI_REGULAR)] {
        (fonts.font_data).insert(name.into(), FontData::from_static(data).into());
        let family = fonts.families.entry(FontFamily::Proportional);
        family.or_default().push(name.into());
    }
    context.set_fonts(fonts);
    context.set_theme(Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        for kind in [egui::TextStyle::Body, egui::TextStyle::Button] {
            style.text_styles.insert(kind, FontId::proportional(12.0));
        }
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.6;
        style.spacing.item_spacing = vec2(8.0, 4.0);
        style.spacing.menu_margin = Margin::same(8);
        style.spacing.tooltip_width = 280.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        let visuals = &mut style.visuals;
        visuals.window_fill = PANEL;
        visuals.window_stroke = Stroke::new(1.0, HOVERED);
        visuals.menu_corner_radius = CornerRadius::same(7);
        visuals.popup_shadow = Shadow {
            offset: [0, 6],
            blur: 20,
            spread: 0,
            color: Color32::from_black_alpha(130),
        };
        visuals.panel_fill = PANEL;
        visuals.extreme_bg_color = WELL;
        visuals.selection.bg_fill = ACCENT.gamma_multiply(0.35);
        visuals.selection.stroke = Stroke::new(1.0, ACCENT);
        visuals.text_cursor.stroke = Stroke::new(1.5, ACCENT);
        visuals.widgets.noninteractive.fg_stroke.color = DIM;
        visuals.widgets.noninteractive.bg_stroke.color = LINE;
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.bg_fill = HOVERED;
        visuals.widgets.inactive.weak_bg_fill = RAISED;
        visuals.widgets.hovered.weak_bg_fill = HOVERED;
        visuals.widgets.open.weak_bg_fill = RAISED;
    });
}
