//! Edits in the editor, in a host that is slow to collect them or never passes them back.

use super::active;
use crate::Control;
use crate::plugin::instance_state::InstanceState;
use crate::plugin::parameters::ControlReader;
use nice_plug::prelude::*;
use parking_lot::Mutex;
use serde_json::json;
use sinebank_test_support::host::Setup;

/// Holds edits until `collect`, as the framework's queue does.
struct StoppedHost(PluginApi, Mutex<Vec<(ParamPtr, f32)>>);

impl StoppedHost {
    fn collect(&self, most: usize) {
        for (parameter, position) in self.1.lock().drain(..).take(most) {
            // SAFETY: each test's parameters outlive its calls of this.
            unsafe { parameter._internal_set_normalized_value(position) };
        }
    }
}

impl GuiContextInner for StoppedHost {
    fn plugin_api(&self) -> PluginApi {
        self.0
    }

    unsafe fn raw_begin_set_parameter(&self, _: ParamPtr) {}

    unsafe fn raw_set_parameter_normalized(&self, parameter: ParamPtr, position: f32) {
        self.1.lock().push((parameter, position));
    }

    unsafe fn raw_end_set_parameter(&self, _: ParamPtr) {}

    fn get_state(&self) -> PluginState {
        unreachable!()
    }

    fn set_state(&self, _: PluginState) {}

    fn request_restart(&self) {}
}

fn set_by_host(shared: &InstanceState, control: Control, value: f32) {
    let parameter = shared.parameters[control].pointer();
    // SAFETY: `shared` is alive, and no other thread has it.
    unsafe { parameter._internal_set_normalized_value(control.spec().normalise(value)) };
}

#[test]
fn every_edit_is_in_its_parameter_at_once_and_a_later_change_from_the_host_wins() {
    for api in [PluginApi::Clap, PluginApi::Vst3] {
        let (shared, host) = (InstanceState::default(), StoppedHost(api, Mutex::default()));
        let mut reader = ControlReader::new(&shared.parameters);
        for control in Control::all() {
            let (default, (min, max)) = (control.spec().default, control.spec().range());
            let value = if default == max { min } else { max };
            shared.set(&ParamSetter::new(&host), control, value);
            assert_eq!(shared.controls().get(control), value, "{}", control.id());
            reader.refresh(&shared.parameters);
            assert_eq!(reader.controls.get(control), value, "{}", control.id());
            set_by_host(&shared, control, default);
            reader.refresh(&shared.parameters);
            assert_eq!(reader.controls.get(control), default, "{}", control.id());
        }
    }
}

#[test]
fn a_queue_that_overflowed_or_is_older_than_the_loaded_state_changes_nothing() {
    for is_loaded in [false, true] {
        let shared = InstanceState::default();
        let host = StoppedHost(PluginApi::Clap, Mutex::default());
        let mut reader = ControlReader::new(&shared.parameters);
        let edit = |pitch| shared.set(&ParamSetter::new(&host), Control::PITCH, pitch);
        edit(3.0);
        if is_loaded {
            set_by_host(&shared, Control::PITCH, 7.0);
            shared.deserialize_fields(&shared.serialize_fields());
        } else {
            (0..2048).for_each(|_| edit(5.0));
            edit(7.0);
        }
        for _ in 0..3 {
            reader.refresh(&shared.parameters);
            assert_eq!(reader.controls.get(Control::PITCH), 7.0);
            host.collect(2048);
        }
        assert_eq!(shared.controls().get(Control::PITCH), 7.0);
    }
}

#[test]
fn the_unsent_edits_of_release_0_1_are_loaded() {
    let mut plugin = active(Setup::MONO, "");
    let mut state = plugin.save_json();
    state["fields"]["unsent"] = json!(r#"{"mode":{"i32":1}}"#);
    assert!(plugin.restore_json(state));
    assert_eq!(plugin.get(Control::MODE), 1.0);
}
