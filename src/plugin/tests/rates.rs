//! What the status line is told about a sample rate that no shifter serves.

use crate::plugin::instance::Sinebank;
use crate::plugin::workarounds::rebuild::BackgroundJob;
use nice_plug::prelude::*;

struct Host;

impl ActivateContext<Sinebank> for Host {
    fn plugin_api(&self) -> PluginApi {
        PluginApi::Vst3
    }

    fn execute(&self, _: BackgroundJob) {}

    fn set_latency_samples(&self, _: u32) {}

    fn set_current_voice_capacity(&self, _: u32) {}
}

#[test]
fn the_rate_is_named_until_it_is_put_right() {
    let mut plugin = Sinebank::default();
    let mut fault_at = |sample_rate| {
        let config = BufferConfig {
            sample_rate,
            min_buffer_size: None,
            max_buffer_size: 64,
            process_mode: ProcessMode::Realtime,
        };
        assert!(plugin.activate(&Sinebank::AUDIO_IO_LAYOUTS[0], &config, &mut Host));
        plugin.shared.health.fault()
    };
    let fault = fault_at(1_234_567.8).unwrap();
    assert!(fault.contains("dry sound") && fault.contains("1234568 Hz"));
    assert_eq!(fault_at(48_000.0), None);
}
