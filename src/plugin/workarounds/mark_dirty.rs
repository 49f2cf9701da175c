//! Tells the host that the project has changed, for which nice-plug 0.4.2 has no call.
//!
//! A gesture has that effect, even one that changes nothing.

use nice_plug::prelude::PluginApi;
use sinebank_engine::controls::Control;

/// `window` cannot be automated, so its gesture is never recorded. But Ardour 7.3 ignores such a
/// parameter, so VST3 takes the one least likely to be automated.
pub fn control_to_touch(api: PluginApi) -> Control {
    match api {
        PluginApi::Vst3 => Control::SHED,
        _ => Control::WINDOW,
    }
}
