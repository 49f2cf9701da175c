//! The VST3 factory, in place of the framework's, so that Ardour 7.3 can be shown other ports.
//!
//! On a mono track Ardour asks for one channel and then passes two, and the framework aborts. So it
//! is offered no mono layout, and uses the left side of the stereo one.
//!
//! When a plugin gains a MIDI output, Ardour unplugs its MIDI sidechain in saved projects, and cuts
//! off the MIDI that went on to later plugins. So there the released class id keeps its ports, and
//! new instances have an id of their own.

#![allow(unsafe_code)]

use crate::plugin::identity::{MONO_TO_STEREO, STEREO, Standard, Variant};
use crate::plugin::instance::{Instance, Sinebank};
use nice_plug::prelude::AudioIOLayout;
use nice_plug::wrapper::vst3::vst3::Steinberg::*;
use nice_plug::wrapper::vst3::vst3::{Class, ComPtr, ComWrapper};
use nice_plug::wrapper::vst3::{PluginInfo, Wrapper};
use std::ffi::c_void;

struct InArdour;

impl Variant for InArdour {
    const VST3_CLASS_ID: [u8; 16] = *b"SinebankShifter2";
    const LAYOUTS: &'static [AudioIOLayout] = &[STEREO, MONO_TO_STEREO];
    const IS_POSITION_LATE: bool = true;
}

struct InArdourAsReleased;

impl Variant for InArdourAsReleased {
    const NAME: &'static str = "Sinebank (no MIDI out)";
    const LAYOUTS: &'static [AudioIOLayout] = InArdour::LAYOUTS;
    const HAS_MIDI_OUTPUT: bool = false;
    const IS_POSITION_LATE: bool = InArdour::IS_POSITION_LATE;
}

struct PluginClass {
    info: PluginInfo,
    create: fn() -> Option<ComPtr<FUnknown>>,
}

fn class<V: Variant>() -> PluginClass {
    PluginClass {
        info: PluginInfo::for_plugin::<Instance<V>>(),
        create: || ComWrapper::new(Wrapper::<Instance<V>>::new()).to_com_ptr(),
    }
}

/// The scanner, the exporter and the Lua shell must all agree, and only their folder names Ardour.
fn is_part_of_ardour() -> bool {
    let program = std::env::current_exe().unwrap_or_default();
    program.iter().rev().take(4).any(|name| {
        let name = name.to_string_lossy().to_lowercase();
        name.starts_with("ardour") || name.starts_with("mixbus")
    })
}

/// Never empty.
struct Factory(Vec<PluginClass>);

impl Class for Factory {
    type Interfaces = (IPluginFactory, IPluginFactory2, IPluginFactory3);
}

impl Factory {
    /// # Safety
    /// `place` is null, or can be written to.
    unsafe fn describe<T>(&self, index: i32, place: *mut T, info: fn(&PluginInfo) -> T) -> tresult {
        match self.0.get(index as usize).filter(|_| !place.is_null()) {
            // SAFETY: as the caller has promised.
            Some(class) => unsafe { place.write(info(&class.info)) },
            None => return kInvalidArgument,
        }
        kResultOk
    }
}

impl IPluginFactoryTrait for Factory {
    unsafe fn getFactoryInfo(&self, place: *mut PFactoryInfo) -> tresult {
        // SAFETY: the host passes a place to write to.
        unsafe { self.describe(0, place, PluginInfo::create_factory_info) }
    }

    unsafe fn countClasses(&self) -> i32 {
        self.0.len() as i32
    }

    unsafe fn getClassInfo(&self, index: i32, place: *mut PClassInfo) -> tresult {
        // SAFETY: the host passes a place to write to.
        unsafe { self.describe(index, place, PluginInfo::create_class_info) }
    }

    unsafe fn createInstance(
        &self,
        id: FIDString,
        interface: FIDString,
        place: *mut *mut c_void,
    ) -> tresult {
        // SAFETY: an id is 16 bytes.
        let id = unsafe { id.cast::<[u8; 16]>().as_ref() };
        let class = (self.0.iter()).find(|class| Some(class.info.cid) == id && !place.is_null());
        let Some(instance) = class.and_then(|class| (class.create)()) else {
            return kInvalidArgument;
        };
        let instance = instance.as_ptr();
        // SAFETY: the instance lives to the end of the call, which gives the host a reference of its own.
        unsafe { ((*(*instance).vtbl).queryInterface)(instance, interface.cast(), place) }
    }
}

impl IPluginFactory2Trait for Factory {
    unsafe fn getClassInfo2(&self, index: i32, place: *mut PClassInfo2) -> tresult {
        // SAFETY: the host passes a place to write to.
        unsafe { self.describe(index, place, PluginInfo::create_class_info_2) }
    }
}

impl IPluginFactory3Trait for Factory {
    unsafe fn getClassInfoUnicode(&self, index: i32, place: *mut PClassInfoW) -> tresult {
        // SAFETY: the host passes a place to write to.
        unsafe { self.describe(index, place, PluginInfo::create_class_info_unicode) }
    }

    unsafe fn setHostContext(&self, _: *mut FUnknown) -> tresult {
        kResultOk
    }
}

#[unsafe(export_name = "GetPluginFactory")]
extern "system" fn factory() -> *mut IPluginFactory {
    let classes = match is_part_of_ardour() {
        true => vec![class::<InArdour>(), class::<InArdourAsReleased>()],
        false => vec![class::<Standard>()],
    };
    let factory = ComWrapper::new(Factory(classes)).to_com_ptr();
    factory.map_or(std::ptr::null_mut(), ComPtr::into_raw)
}

/// Linux and macOS pass a handle, which is not needed.
#[cfg_attr(target_os = "macos", unsafe(export_name = "bundleEntry"))]
#[cfg_attr(windows, unsafe(export_name = "InitDll"))]
#[cfg_attr(
    not(any(target_os = "macos", windows)),
    unsafe(export_name = "ModuleEntry")
)]
extern "system" fn enter(#[cfg(unix)] _: *mut c_void) -> bool {
    nice_plug::wrapper::setup_logger::<Sinebank>();
    true
}

#[cfg_attr(target_os = "macos", unsafe(export_name = "bundleExit"))]
#[cfg_attr(windows, unsafe(export_name = "ExitDll"))]
#[cfg_attr(
    not(any(target_os = "macos", windows)),
    unsafe(export_name = "ModuleExit")
)]
extern "system" fn exit() -> bool {
    true
}
