//! What the plugin can ask of the host, with CLAP's rules for when it may.

use clack_extensions::gui::{GuiSize, HostGui, HostGuiImpl};
use clack_extensions::latency::{HostLatency, HostLatencyImpl};
use clack_extensions::params::*;
use clack_extensions::thread_check::{HostThreadCheck, HostThreadCheckImpl};
use clack_host::prelude::*;
use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};

thread_local! {
    #[allow(clippy::missing_const_for_thread_local, reason = "a false alarm with MinGW")]
    static IS_AUDIO_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// One thread can play both parts; this is when it is the audio thread.
pub fn as_audio_thread<T>(work: impl FnOnce() -> T) -> T {
    IS_AUDIO_THREAD.set(true);
    let result = work();
    IS_AUDIO_THREAD.set(false);
    result
}

pub struct Host;

impl HostHandlers for Host {
    type Shared<'a> = Requests;
    type MainThread<'a> = MainThread<'a>;
    type AudioProcessor<'a> = ();

    fn declare_extensions(builder: &mut HostExtensions<Self>, _: &Requests) {
        builder
            .register::<HostGui>()
            .register::<HostLatency>()
            .register::<HostParams>()
            .register::<HostThreadCheck>();
    }
}

pub struct Requests {
    main_thread: ThreadId,
    pub activating: AtomicBool,
    pub restart: AtomicBool,
    pub callback: AtomicBool,
    pub latency_changes: AtomicUsize,
    /// The first rule that the plugin broke. A panic here would unwind into the plugin.
    pub violation: OnceLock<&'static str>,
}

impl Requests {
    pub fn new() -> Self {
        Self {
            main_thread: thread::current().id(),
            activating: false.into(),
            restart: false.into(),
            callback: false.into(),
            latency_changes: 0.into(),
            violation: OnceLock::new(),
        }
    }

    fn require(&self, holds: bool, rule: &'static str) {
        if !holds {
            self.violation.get_or_init(|| rule);
        }
    }
}

impl SharedHandler<'_> for Requests {
    fn request_restart(&self) {
        self.restart.store(true, SeqCst);
    }

    fn request_process(&self) {}

    fn request_callback(&self) {
        self.callback.store(true, SeqCst);
    }
}

impl HostThreadCheckImpl for Requests {
    fn is_main_thread(&self) -> bool {
        !self.is_audio_thread() && thread::current().id() == self.main_thread
    }

    fn is_audio_thread(&self) -> bool {
        IS_AUDIO_THREAD.get()
    }
}

impl HostParamsImplShared for Requests {
    fn request_flush(&self) {
        self.require(
            !self.is_audio_thread(),
            "no flush is requested from the audio thread",
        );
    }
}

impl HostGuiImpl for Requests {
    fn resize_hints_changed(&self) {}

    fn request_resize(&self, _: GuiSize) -> Result<(), HostError> {
        Ok(())
    }

    fn request_show(&self) -> Result<(), HostError> {
        Ok(())
    }

    fn request_hide(&self) -> Result<(), HostError> {
        Ok(())
    }

    fn closed(&self, _: bool) {}
}

pub struct MainThread<'a>(pub &'a Requests);

impl<'a> MainThreadHandler<'a> for MainThread<'a> {}

impl HostLatencyImpl for MainThread<'_> {
    fn changed(&self) {
        self.0.require(
            self.0.activating.load(SeqCst),
            "latency changes only in `activate`",
        );
        self.0.latency_changes.fetch_add(1, SeqCst);
    }
}

impl HostParamsImplMainThread for MainThread<'_> {
    fn rescan(&self, _: ParamRescanFlags) {
        self.0.require(
            self.0.is_main_thread(),
            "a rescan is asked for on the main thread",
        );
    }

    fn clear(&self, _: ClapId, _: ParamClearFlags) {}
}
