//! The bundled VST3, loaded as a host loads it. `tests/hosts` has real hosts, but only on Linux.
#![allow(unsafe_code)]

use libloading::Library;
use nice_plug::wrapper::vst3::vst3::Steinberg::{Vst::*, *};
use nice_plug::wrapper::vst3::vst3::{ComPtr, Interface};
use sinebank::Control;
use sinebank_test_support::host::{bundle_path, status_log};
use sinebank_test_support::own_process::with_status_log;
use sinebank_test_support::{measure::*, signals::*};
use std::env::consts::{ARCH, OS};
use std::ffi::c_void;
use std::mem::zeroed;
use std::ptr::null_mut;

const BLOCK_SAMPLES: usize = 512;

/// An active stereo instance, on the best OpenCL device.
pub struct Vst3 {
    pub controller: ComPtr<IEditController>,
    processor: ComPtr<IAudioProcessor>,
    component: ComPtr<IComponent>,
    /// Last, so that it is unloaded last.
    _library: Library,
}

/// Runs a test in a process of its own, whose new instances start on OpenCL.
pub fn on_opencl(test: impl FnOnce()) {
    with_status_log(&[("SINEBANK_DEVICE", "opencl".as_ref())], test);
}

impl Vst3 {
    pub fn with_pitch(semitones: f32) -> Self {
        let (file, entry) = match OS {
            "windows" => (format!("{ARCH}-win/Sinebank.vst3"), "InitDll"),
            "macos" => ("MacOS/Sinebank".to_owned(), "bundleEntry"),
            _ => (format!("{ARCH}-linux/Sinebank.so"), "ModuleEntry"),
        };
        let contents = bundle_path().with_extension("vst3").join("Contents");
        // SAFETY: the file is this project's own, its functions have these types, zeros are valid
        // for each structure, and the calls are in the specification's order.
        unsafe {
            let library = Library::new(contents.join(file)).unwrap();
            let enter = library.get::<extern "C" fn(*mut c_void) -> bool>(entry);
            assert!(enter.unwrap()(null_mut()));
            let get =
                library.get::<extern "system" fn() -> *mut IPluginFactory>("GetPluginFactory");
            let factory = ComPtr::from_raw(get.unwrap()()).unwrap();
            let (mut class, mut made) = (zeroed(), null_mut());
            factory.getClassInfo(0, &mut class);
            factory.createInstance(
                class.cid.as_ptr(),
                IComponent::IID.as_ptr().cast(),
                &mut made,
            );
            let component: ComPtr<IComponent> = ComPtr::from_raw(made.cast()).unwrap();
            drop(factory);
            component.initialize(null_mut());
            let plugin = Self {
                controller: component.cast().unwrap(),
                processor: component.cast().unwrap(),
                component,
                _library: library,
            };

            let (mut pitch, position) = (zeroed(), Control::PITCH.spec().normalise(semitones));
            (plugin.controller).getParameterInfo(Control::PITCH.index() as i32, &mut pitch);
            (plugin.controller).setParamNormalized(pitch.id, position.into());
            let mut setup: ProcessSetup = zeroed();
            (setup.sampleRate, setup.maxSamplesPerBlock) = (48_000.0, BLOCK_SAMPLES as i32);
            plugin.processor.setupProcessing(&mut setup);
            assert_eq!(plugin.component.setActive(1), kResultOk);
            plugin.processor.setProcessing(1);
            plugin
        }
    }

    /// Plays the input into both sides, and returns the left.
    pub fn play(&self, input: &[f32]) -> Vec<f32> {
        let [mut left, mut right] = [input.to_vec(), input.to_vec()];
        for (left, right) in (left.chunks_mut(BLOCK_SAMPLES)).zip(right.chunks_mut(BLOCK_SAMPLES)) {
            let mut sides = [left.as_mut_ptr(), right.as_mut_ptr()];
            // SAFETY: zeros are valid for both structures, and all that they point to outlives the call.
            unsafe {
                let (mut bus, mut data): (AudioBusBuffers, ProcessData) = zeroed();
                (bus.numChannels, bus.__field0.channelBuffers32) = (2, sides.as_mut_ptr());
                (data.numSamples, data.numInputs, data.numOutputs) = (left.len() as i32, 1, 1);
                (data.inputs, data.outputs) = (&raw mut bus, &raw mut bus);
                assert_eq!(self.processor.process(&mut data), kResultOk);
            }
        }
        left
    }
}

impl Drop for Vst3 {
    fn drop(&mut self) {
        // SAFETY: no block is being processed.
        unsafe {
            self.processor.setProcessing(0);
            self.component.setActive(0);
            self.component.terminate();
        }
    }
}

#[test]
fn it_finds_its_helper_shifts_and_can_be_loaded_again() {
    on_opencl(|| {
        for semitones in [7.0, -12.0] {
            let plugin = Vst3::with_pitch(semitones);
            assert_eq!(status_log::when_started(1)[0]["state"], "device");
            let output = plugin.play(&sine(440.0, 0.8));
            assert_tone(&output[samples(0.3)..], transposed(440.0, semitones.into()));
        }
    });
}
