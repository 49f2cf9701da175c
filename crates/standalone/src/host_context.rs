//! The wrapper's context as the plugin sees it, with a transport that makes sense without a host.

use crate::plugin::App;
use nice_plug::context::process::SendEventError;
use nice_plug::prelude::*;
use sinebank::app::Sinebank;

/// Only JACK can have a song, and only with a timebase master does that have a tempo. Elsewhere the
/// wrapper would play on from the app's start, and edits of notes would meet whatever is sung then.
pub fn transport(wrapper: &Transport, is_jack: bool, tempo_bpm: f32) -> Transport {
    let mut transport = Transport::new(wrapper.sample_rate);
    transport.tempo = Some(tempo_bpm.into());
    if is_jack {
        (transport.playing, transport.pos_samples) = (wrapper.playing, wrapper.pos_samples);
        if wrapper.bar_number.is_some() {
            transport.tempo = wrapper.tempo;
            transport.time_sig_numerator = wrapper.time_sig_numerator;
            transport.time_sig_denominator = wrapper.time_sig_denominator;
            transport.pos_beats = quarter_notes(wrapper);
        }
    }
    transport
}

/// The wrapper takes every bar to be four quarter notes, and counts bars and beats from 1.
fn quarter_notes(jack: &Transport) -> Option<f64> {
    let (bar, beat) = (
        f64::from(jack.bar_number?),
        4.0 / f64::from(jack.time_sig_denominator?),
    );
    let in_bar = jack.pos_beats? - 4.0 * bar - beat;
    Some((bar - 1.0) * f64::from(jack.time_sig_numerator?) * beat + in_bar)
}

/// The wrapper has no use for the latency or the number of voices.
pub struct Activating;

impl ActivateContext<Sinebank> for Activating {
    fn plugin_api(&self) -> PluginApi {
        PluginApi::Standalone
    }

    fn execute(&self, _: <Sinebank as Plugin>::BackgroundTask) {
        unreachable!("the plugin gives no task while it is activated");
    }

    fn set_latency_samples(&self, _: u32) {}

    fn set_current_voice_capacity(&self, _: u32) {}
}

pub struct Processing<'a, C> {
    pub wrapper: &'a mut C,
    pub transport: Transport,
}

impl<C: ProcessContext<App>> ProcessContext<Sinebank> for Processing<'_, C> {
    fn plugin_api(&self) -> PluginApi {
        PluginApi::Standalone
    }

    fn execute_background(&self, task: <Sinebank as Plugin>::BackgroundTask) {
        self.wrapper.execute_background(task);
    }

    fn execute_gui(&self, task: <Sinebank as Plugin>::BackgroundTask) {
        self.wrapper.execute_gui(task);
    }

    fn transport(&self) -> &Transport {
        &self.transport
    }

    fn next_event(&mut self) -> Option<NoteEvent<()>> {
        self.wrapper.next_event()
    }

    fn try_send_event(
        &mut self,
        event: NoteEvent<()>,
    ) -> Result<(), (NoteEvent<()>, SendEventError)> {
        self.wrapper.try_send_event(event)
    }

    fn set_latency_samples(&self, _: u32) {}

    fn request_restart(&self) {}

    fn set_current_voice_capacity(&self, _: u32) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the wrapper has it on the second beat of the third bar, in 3/4 at 90.
    fn rolling() -> Transport {
        Transport {
            playing: true,
            tempo: Some(90.0),
            time_sig_numerator: Some(3),
            time_sig_denominator: Some(4),
            pos_samples: Some(224_000),
            pos_beats: Some(3.0 * 4.0 + 2.0),
            bar_number: Some(3),
            ..Transport::new(48_000.0)
        }
    }

    #[test]
    fn without_jack_the_song_stands_at_the_apps_tempo() {
        let seen = transport(&rolling(), false, 100.0);
        assert_eq!(
            (seen.playing, seen.pos_seconds(), seen.tempo),
            (false, None, Some(100.0))
        );
    }

    #[test]
    fn jack_gives_the_position_and_its_timebase_master_the_tempo() {
        let seen = transport(&rolling(), true, 100.0);
        assert_eq!(
            (seen.playing, seen.pos_beats(), seen.tempo),
            (true, Some(7.0), Some(90.0))
        );
        let no_master = Transport {
            bar_number: None,
            ..rolling()
        };
        let seen = transport(&no_master, true, 100.0);
        assert_eq!(
            (seen.pos_samples(), seen.tempo),
            (Some(224_000), Some(100.0))
        );
    }
}
