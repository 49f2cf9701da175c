//! NSAccessibility.
//!
//! baseview 0.4.2 makes a class for each view, and disposes of it with the view. AccessKit's
//! `SubclassingAdapter` would leave a subclass of it dangling, so the three methods are added to
//! that class itself.
#![allow(unsafe_code)]

use super::Requests;
use crate::plugin::containment::contained;
use accesskit_macos::{NSPoint, QueuedEvents};
use egui::accesskit::TreeUpdate;
use objc2::runtime::{AnyObject, Imp, Sel};
use objc2::{ffi, sel};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::mem::transmute;
use std::ptr::null_mut;

type Object = *mut AnyObject;
type Getter = extern "C" fn(Object, Sel) -> Object;
type HitTest = extern "C" fn(Object, Sel, NSPoint) -> Object;

thread_local! {
    /// By the view's address. AppKit uses views only on the main thread.
    static ADAPTERS: RefCell<BTreeMap<usize, (accesskit_macos::Adapter, Requests)>> =
        const { RefCell::new(BTreeMap::new()) };
}

pub struct Adapter {
    view: usize,
    had_focus: bool,
}

impl Adapter {
    pub(super) fn new(window: &impl HasWindowHandle, requests: Requests) -> Option<Self> {
        let RawWindowHandle::AppKit(handle) = window.window_handle().ok()?.as_raw() else {
            return None;
        };
        let view = handle.ns_view.as_ptr();
        // SAFETY: the handle is of a live `NSView`, and the adapter holds it weakly.
        let adapter = unsafe { accesskit_macos::Adapter::new(view, false, requests.clone()) };
        // SAFETY: the class is this view's alone. Each function has the signature that is stated
        // for it, which is that of `NSView`'s method, and the runtime calls it with that one.
        unsafe {
            let class = ffi::object_getClass(view.cast()).cast_mut();
            for (name, getter) in [
                (sel!(accessibilityChildren), children as Getter),
                (sel!(accessibilityFocusedUIElement), focus),
            ] {
                let getter = transmute::<Getter, Imp>(getter);
                _ = ffi::class_addMethod(class, name, getter, c"@@:".as_ptr());
            }
            let (name, types) = (sel!(accessibilityHitTest:), c"@@:{CGPoint=dd}");
            let hit_test = transmute::<HitTest, Imp>(hit_test);
            _ = ffi::class_addMethod(class, name, hit_test, types.as_ptr());
        }
        ADAPTERS.with_borrow_mut(|all| all.insert(view.addr(), (adapter, requests)));
        Some(Self {
            view: view.addr(),
            had_focus: false,
        })
    }

    pub fn update(&mut self, tree: Option<TreeUpdate>, has_focus: bool) {
        let is_news = std::mem::replace(&mut self.had_focus, has_focus) != has_focus;
        let events = with_adapter(self.view, |adapter, _| {
            let changes = tree.and_then(|tree| adapter.update_if_active(|| tree));
            let focus = is_news.then(|| adapter.update_view_focus_state(has_focus));
            [changes, focus.flatten()]
        });
        // Only now, since AppKit may answer them with a call to the view.
        (events.into_iter().flatten().flatten()).for_each(QueuedEvents::raise);
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        // Dropping it tells AppKit, which may call the view, so the map is given back first.
        drop(ADAPTERS.try_with(|all| all.try_borrow_mut().ok()?.remove(&self.view)));
    }
}

fn with_adapter<T>(
    view: usize,
    work: impl FnOnce(&mut accesskit_macos::Adapter, &mut Requests) -> T,
) -> Option<T> {
    let in_map = |all: &RefCell<BTreeMap<_, (_, _)>>| {
        let mut all = all.try_borrow_mut().ok()?;
        let (adapter, requests) = all.get_mut(&view)?;
        Some(work(adapter, requests))
    };
    // AccessKit panics if another plugin has taken the names of its classes.
    contained(|| ADAPTERS.with(in_map))?
}

extern "C" fn children(view: Object, _: Sel) -> Object {
    let found = with_adapter(view.addr(), |adapter, requests| {
        adapter.view_children(requests)
    });
    found.map_or(null_mut(), |array| array.cast())
}

extern "C" fn focus(view: Object, _: Sel) -> Object {
    let found = with_adapter(view.addr(), |adapter, requests| adapter.focus(requests));
    found.map_or(null_mut(), |element| element.cast())
}

extern "C" fn hit_test(view: Object, _: Sel, point: NSPoint) -> Object {
    let found = with_adapter(view.addr(), |adapter, requests| {
        adapter.hit_test(point, requests)
    });
    found.map_or(null_mut(), |element| element.cast())
}
