//! How hosts find and file the plugin. The ids never change, because projects store them.

use super::instance::{Instance, Sinebank};
use super::remote_pages::add_remote_pages;
use nice_plug::prelude::*;

pub(super) const STEREO: AudioIOLayout = layout("Stereo", 2, 2);
pub(super) const MONO_TO_STEREO: AudioIOLayout = layout("Mono to stereo", 1, 2);

/// The name, the id and the ports that a host is shown. Only Ardour is shown any but the `Standard`.
pub trait Variant: 'static {
    const NAME: &'static str = "Sinebank";
    const VST3_CLASS_ID: [u8; 16] = *b"SinebankShifter1";
    const LAYOUTS: &'static [AudioIOLayout] = &[STEREO, layout("Mono", 1, 1), MONO_TO_STEREO];
    const HAS_MIDI_OUTPUT: bool = true;
    /// Whether the host gives the place in the song of the output, which is one latency behind the input.
    const IS_POSITION_LATE: bool = false;
}

pub struct Standard;

impl Variant for Standard {}

const fn layout(name: &'static str, inputs: u32, outputs: u32) -> AudioIOLayout {
    AudioIOLayout {
        main_input_channels: NonZeroU32::new(inputs),
        main_output_channels: NonZeroU32::new(outputs),
        names: PortNames {
            layout: Some(name),
            ..PortNames::const_default()
        },
        ..AudioIOLayout::const_default()
    }
}

impl ClapPlugin for Sinebank {
    const CLAP_ID: &'static str = "org.sinebank.sinebank";
    const CLAP_DESCRIPTION: Option<&'static str> = Some(env!("CARGO_PKG_DESCRIPTION"));
    const CLAP_MANUAL_URL: Option<&'static str> = None;
    const CLAP_SUPPORT_URL: Option<&'static str> = None;
    const CLAP_FEATURES: &'static [ClapFeature] = &[
        ClapFeature::AudioEffect,
        ClapFeature::PitchShifter,
        ClapFeature::PitchCorrection,
        ClapFeature::PhaseVocoder,
        ClapFeature::FrequencyShifter,
        ClapFeature::Mono,
        ClapFeature::Stereo,
    ];

    fn remote_controls(&self, context: &mut impl RemoteControlsContext) {
        add_remote_pages(&self.shared.parameters, context);
    }
}

impl<V: Variant> Vst3Plugin for Instance<V> {
    const VST3_CLASS_ID: [u8; 16] = V::VST3_CLASS_ID;
    const VST3_SUBCATEGORIES: &'static [Vst3SubCategory] =
        &[Vst3SubCategory::Fx, Vst3SubCategory::PitchShift];
}

nice_export_clap!(Sinebank);
