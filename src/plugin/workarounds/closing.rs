//! Ends the window's thread before the framework drops the window.
//!
//! On X11, baseview 0.4.2 closes a window by stopping its thread and then sending that thread a
//! request. The request fails, so it logs an error and returns while the thread is still taking
//! down OpenGL. A host that then destroys the parent window, or unloads the plugin, would crash.

use super::repaint::Repaint;
use super::x11::X11Window;
use nice_plug::editor::dpi::NativeSize;
use nice_plug::editor::{EditorHandle, HostMainThreadCaller, HostMethods, SpawnedEditor};
use nice_plug::prelude::ParentWindowHandle;
use nice_plug_egui::{EguiEditorHandle, baseview};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

/// A graphics driver that hangs must not hang the host.
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct WindowThread {
    /// The window, and a folder that exists for as long as its thread does.
    running: OnceLock<(Arc<X11Window>, PathBuf)>,
    is_closing: AtomicBool,
    pub repaint: Repaint,
}

impl WindowThread {
    /// Call on the window's thread.
    pub fn register(&self, window: Arc<X11Window>) {
        if let Ok(folder) = Path::new("/proc/thread-self").canonicalize() {
            _ = self.running.set((window, folder));
        }
    }

    /// Sends what a window manager sends. It fails if the host has destroyed the window.
    fn ask_to_close(&self) -> Option<()> {
        self.is_closing.store(true, SeqCst);
        let (window, _) = self.running.get()?;
        let data = [window.atom("WM_DELETE_WINDOW")?, 0, 0, 0, 0];
        let event = ClientMessageEvent::new(32, window.id, window.atom("WM_PROTOCOLS")?, data);
        let request = (window.connection).send_event(false, window.id, EventMask::NO_EVENT, event);
        request.ok()?.check().ok()
    }

    fn await_end(&self) {
        let began = Instant::now();
        let is_running = || self.running.get().is_some_and(|(_, it)| it.exists());
        while is_running() && began.elapsed() < TIMEOUT {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Runs `spawn`, whose app must `register` the thread, and wraps the window that it makes.
pub fn spawn_closable<E>(
    thread: Arc<WindowThread>,
    host: Option<HostMethods>,
    spawn: impl FnOnce(Option<HostMethods>) -> Result<SpawnedEditor<EguiEditorHandle>, E>,
) -> Result<SpawnedEditor<Handle>, E> {
    let spawned = spawn(host.map(|host| HostMethods {
        main_thread_caller: Box::new(CallerWhileOpen(host.main_thread_caller, thread.clone())),
        ..host
    }))?;
    Ok(SpawnedEditor {
        handle: Handle(spawned.handle, thread.clone()),
        window: (spawned.window, AwaitedOnDrop(thread)),
    })
}

/// The thread would report its end to the host, which may be about to drop the plugin.
struct CallerWhileOpen(Box<dyn HostMainThreadCaller>, Arc<WindowThread>);

impl HostMainThreadCaller for CallerWhileOpen {
    fn call_main_thread(&mut self) {
        if !self.1.is_closing.load(SeqCst) {
            self.0.call_main_thread();
        }
    }
}

/// Dropped after the window, in case that could not be asked to close.
pub struct AwaitedOnDrop(Arc<WindowThread>);

impl Drop for AwaitedOnDrop {
    fn drop(&mut self) {
        self.0.await_end();
    }
}

/// Dropped before the window. Otherwise it is the framework's handle.
pub struct Handle(EguiEditorHandle, Arc<WindowThread>);

impl Drop for Handle {
    fn drop(&mut self) {
        if self.1.ask_to_close().is_some() {
            self.1.await_end();
        }
    }
}

type Window = (baseview::Window, AwaitedOnDrop);
type Outcome = Result<(), baseview::Error>;

impl EditorHandle for Handle {
    type Window = Window;
    type Error = baseview::Error;

    fn run_until_closed(window: Window) -> Outcome {
        EguiEditorHandle::run_until_closed(window.0)
    }

    fn set_parent(&self, parent: ParentWindowHandle, window: &Window) -> Outcome {
        self.0.set_parent(parent, &window.0)
    }

    fn show(&self, window: &Window) -> Outcome {
        let shown = self.0.show(&window.0);
        self.1.repaint.request();
        shown
    }

    fn hide(&self, window: &Window) -> Outcome {
        self.0.hide(&window.0)
    }

    fn set_size(&self, size: NativeSize<u32>, window: &Window) -> Outcome {
        self.0.set_size(size, &window.0)
    }

    fn adjust_size(&self, size: NativeSize<u32>, window: &Window) -> Option<NativeSize<u32>> {
        self.0.adjust_size(size, &window.0)
    }

    fn set_fallback_scale_factor(&self, scale: f64, window: &Window) -> Outcome {
        self.0.set_fallback_scale_factor(scale, &window.0)
    }

    fn host_main_thread_callback(&self, window: &Window) {
        self.0.host_main_thread_callback(&window.0);
    }

    fn state_changed(&self) {
        self.1.repaint.request();
    }

    fn param_value_changed(&self, _: &str, _: f32) {
        self.1.repaint.request();
    }

    fn param_modulation_changed(&self, _: &str, _: f32) {
        self.1.repaint.request();
    }
}
