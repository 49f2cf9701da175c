//! The editor in a Win32 window, while the plugin plays. `src/editor/tests` has X11's.

#![allow(unsafe_code)]

use crate::active;
use crate::vst3::{Vst3, on_opencl};
use clack_extensions::gui::{GuiApiType, GuiConfiguration, GuiSize, PluginGui, Window};
use nice_plug::wrapper::vst3::vst3::ComPtr;
use nice_plug::wrapper::vst3::vst3::Steinberg::Vst::IEditControllerTrait;
use nice_plug::wrapper::vst3::vst3::Steinberg::{IPlugViewTrait, ViewRect, kResultOk};
use sinebank_test_support::host::{Plugin, Setup, status_log};
use sinebank_test_support::own_process::with_status_log;
use sinebank_test_support::signals::sine;
use std::collections::HashSet;
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::Graphics::Gdi::{GetDC, HDC};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

/// Has no frame, and lies in the screen's corner.
struct Parent(HWND);

impl Parent {
    fn new() -> Self {
        let (class, style) = (
            c"STATIC".as_ptr().cast(),
            WS_POPUP | WS_VISIBLE | WS_CLIPCHILDREN,
        );
        let none = null_mut();
        // SAFETY: the class is built in, and the other pointers may be null.
        Self(unsafe {
            CreateWindowExA(
                0,
                class,
                null(),
                style,
                0,
                0,
                1600,
                1000,
                none,
                none,
                none,
                null(),
            )
        })
    }

    fn open(&self, plugin: &mut Plugin) -> GuiSize {
        let (gui, handle): (PluginGui, _) = (plugin.extension(), plugin.handle());
        let configuration = GuiConfiguration {
            api_type: GuiApiType::WIN32,
            is_floating: false,
        };
        gui.create(&handle, configuration).unwrap();
        // SAFETY: the window is never destroyed.
        unsafe { gui.set_parent(&handle, Window::from_win32_hwnd(self.0)) }.unwrap();
        gui.show(&handle).unwrap();
        gui.get_size(&handle).unwrap()
    }

    fn editor(&self) -> HWND {
        // SAFETY: the window exists.
        unsafe { GetWindow(self.0, GW_CHILD) }
    }

    fn mouse(&self, message: u32, buttons: usize, [x, y]: [u32; 2]) {
        // SAFETY: these messages carry no pointers.
        unsafe {
            SetCursorPos(x as i32, y as i32);
            PostMessageW(self.editor(), message, buttons, (y << 16 | x) as isize);
        }
    }
}

#[link(name = "opengl32")]
unsafe extern "system" {
    fn wglCreateContext(device: HDC) -> *mut c_void;
    fn wglMakeCurrent(device: HDC, context: *mut c_void) -> i32;
    fn wglDeleteContext(context: *mut c_void) -> i32;
    fn glReadBuffer(buffer: u32);
    fn glReadPixels(x: i32, y: i32, w: i32, h: i32, format: u32, kind: u32, pixels: *mut u32);
}

/// How many the editor last drew. Read through OpenGL, since Wine 8 under Xvfb does not copy an OpenGL
/// child window to the screen.
fn colours(window: HWND, size: GuiSize) -> usize {
    const BACK: u32 = 0x405;
    const RGBA: u32 = 0x1908;
    const UNSIGNED_BYTE: u32 = 0x1401;
    let (width, height) = (size.width as i32, size.height as i32);
    let mut pixels = vec![0; (width * height) as usize];
    // SAFETY: the window owns its device context, and the pixels fit.
    unsafe {
        let device = GetDC(window);
        let context = wglCreateContext(device);
        if wglMakeCurrent(device, context) != 0 {
            glReadBuffer(BACK);

            glReadPixels(
                0,
                0,
                width,
                height,
                RGBA,
                UNSIGNED_BYTE,
                pixels.as_mut_ptr(),
            );
        }
        wglMakeCurrent(null_mut(), null_mut());
        wglDeleteContext(context);
    }
    HashSet::<u32>::from_iter(pixels).len()
}

#[track_caller]
fn play_until(plugin: &mut Plugin, mut is_done: impl FnMut(&mut Plugin) -> bool) {
    serve_messages_until(|| {
        plugin.play(&[sine(500.0, 0.02)], &[]);
        is_done(plugin)
    });
}

/// The limit is only there to end a test that has failed.
#[track_caller]
fn serve_messages_until(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let mut message = MSG::default();
        // A slow editor always has another frame due, so the queue may never be empty.
        for _ in 0..8 {
            // SAFETY: the message is this thread's own.
            unsafe {
                if PeekMessageW(&mut message, null_mut(), 0, 0, PM_REMOVE) != 0 {
                    DispatchMessageW(&message);
                }
            }
        }
        if is_done() {
            return;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn the_editor_draws_takes_the_mouse_and_reopens_while_a_device_plays() {
    with_status_log(&[], || {
        let mut plugin = active(Setup::MONO, "pitch=7 device=opencl");
        assert_eq!(status_log::when_started(1)[0]["state"], "device");
        let parent = Parent::new();
        let size = parent.open(&mut plugin);
        play_until(&mut plugin, |_| colours(parent.editor(), size) > 200);

        // The grip in the corner resizes it.
        let saved_size = |plugin: &mut Plugin| plugin.saved_field("editor")["size"].clone();
        let (before, grip) = (saved_size(&mut plugin), [size.width - 8, size.height - 8]);
        let goal = grip.map(|pixels| pixels - 100);
        for (message, buttons, point) in [
            (WM_MOUSEMOVE, 0, grip),
            (WM_LBUTTONDOWN, 1, grip),
            (WM_MOUSEMOVE, 1, goal),
        ] {
            parent.mouse(message, buttons, point);
            let mut rounds = 0..4;
            play_until(&mut plugin, |_| rounds.next().is_none());
        }
        play_until(&mut plugin, |plugin| saved_size(plugin) != before);
        parent.mouse(WM_LBUTTONUP, 0, goal);

        plugin.close_editor();
        play_until(&mut plugin, |_| parent.editor().is_null());
        let smaller = parent.open(&mut plugin);
        assert!(smaller.width < size.width && smaller.height < size.height);
        play_until(&mut plugin, |_| colours(parent.editor(), smaller) > 200);
        plugin.close_editor();
        drop(plugin);
        assert!(status_log::frames(&status_log::latest(), "device") > 0);
    });
}

#[test]
fn the_vst3s_editor_draws_and_closes() {
    on_opencl(|| {
        let (plugin, parent) = (Vst3::with_pitch(7.0), Parent::new());
        // SAFETY: the names are the specification's, and the window is never destroyed.
        let (view, size) = unsafe {
            let view = ComPtr::from_raw(plugin.controller.createView(c"editor".as_ptr())).unwrap();
            assert_eq!(view.attached(parent.0, c"HWND".as_ptr()), kResultOk);
            let mut place: ViewRect = std::mem::zeroed();
            view.getSize(&mut place);
            let [width, height] = [place.right, place.bottom].map(|pixels| pixels as u32);
            (view, GuiSize { width, height })
        };
        serve_messages_until(|| {
            plugin.play(&sine(500.0, 0.02));
            colours(parent.editor(), size) > 200
        });
        // SAFETY: it is attached.
        assert_eq!(unsafe { view.removed() }, kResultOk);
        serve_messages_until(|| parent.editor().is_null());
    });
}
