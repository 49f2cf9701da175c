//! CLAP's remote control pages, for controllers with eight knobs.

use super::parameter::{Parameter, with_param};
use super::parameters::Parameters;
use nice_plug::prelude::*;
use sinebank_engine::controls::{Control as C, Group, VOICE_COUNT, VoiceControl};

const KNOBS_PER_PAGE: usize = 8;

pub(super) fn add_remote_pages(parameters: &Parameters, context: &mut impl RemoteControlsContext) {
    context.add_section("Sinebank", |section| {
        for (name, controls) in remote_pages() {
            section.add_page(name, |page| {
                for control in controls.into_iter().take(KNOBS_PER_PAGE) {
                    with_param!(&parameters[control], param => page.add_param(param));
                }
            });
        }
    });
}

/// Controls that are not automatable are on none, since turning them restarts the plugin.
fn remote_pages() -> Vec<(&'static str, Vec<C>)> {
    use VoiceControl::{Degree, Delay, FormantShift, Gain, On, Pan, Pitch};
    let in_group = |group| Vec::from_iter(C::all().filter(|it| it.spec().group == group));
    let each_voice = |control| Vec::from_iter((0..VOICE_COUNT).map(|it| C::voice(it, control)));
    let main = [Group::Main, Group::Formants].map(in_group).concat();
    let spectral = [in_group(Group::Spectral), vec![C::DETUNE]].concat();
    let scale = vec![C::KEY, C::SCALE, C::SNAP, C::SNAP_SPEED, C::TUNING];
    let mut swarm = in_group(Group::Swarm);
    swarm.retain(|&control| control != C::SWARM);
    vec![
        ("Main", main),
        ("Spectral", spectral),
        ("Scale", scale),
        ("MIDI", in_group(Group::Midi)),
        ("Voices On", each_voice(On)),
        ("Voice Pitch", each_voice(Pitch)),
        ("Voice Gain", each_voice(Gain)),
        ("Voice Pan", each_voice(Pan)),
        ("Voice Formants", each_voice(FormantShift)),
        ("Echo", in_group(Group::Echo)),
        ("Voice Degree", each_voice(Degree)),
        ("Voice Delay", each_voice(Delay)),
        ("Swarm", swarm),
        ("Kernel", in_group(Group::Kernel)),
    ]
}
