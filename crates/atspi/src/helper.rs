//! The helper's side: AccessKit's adapter, for as long as both a reader and the window are there.

use crate::{Report, SERVE_ARGUMENT, Update, receive, send};
use accesskit::{ActionHandler, ActionRequest, ActivationHandler, DeactivationHandler, TreeUpdate};
use accesskit_unix::Adapter;
use std::io;
use std::process::exit;
use zbus::proxy::MethodFlags;
use zbus::zvariant::OwnedValue;

/// If this program was started to serve screen readers, it does that and then ends.
pub fn serve_if_asked() {
    if std::env::args_os()
        .nth(1)
        .is_none_or(|it| it != SERVE_ARGUMENT)
    {
        return;
    }
    if let Ok(window) = sinebank_opencl::Endpoint::to_parent()
        && futures_lite::future::block_on(is_reader_running()).unwrap_or(false)
    {
        let mut adapter = Adapter::new(Reporter, Reporter, Reporter);
        for update in receive::<Update>(window) {
            adapter.set_root_window_bounds(update.bounds, update.bounds);
            adapter.update_if_active(|| update.tree);
            adapter.update_window_focus_state(update.has_focus);
        }
    }
    exit(0);
}

/// Asks without starting the accessibility bus, which a reader would have started.
async fn is_reader_running() -> zbus::Result<bool> {
    let session = zbus::Connection::session().await?;
    let interface = "org.freedesktop.DBus.Properties";
    let bus = zbus::Proxy::new(&session, "org.a11y.Bus", "/org/a11y/bus", interface).await?;
    let (flags, property) = (MethodFlags::NoAutoStart, ("org.a11y.Status", "IsEnabled"));
    let answer: Option<OwnedValue> = bus.call_with_flags("Get", flags.into(), &property).await?;
    Ok(answer == Some(true.into()))
}

struct Reporter;

impl ActivationHandler for Reporter {
    fn request_initial_tree(&mut self) -> Option<TreeUpdate> {
        _ = send(io::stdout(), &Report::Activated);
        None
    }
}

impl ActionHandler for Reporter {
    fn do_action(&mut self, request: ActionRequest) {
        _ = send(io::stdout(), &Report::Action(request));
    }
}

impl DeactivationHandler for Reporter {
    fn deactivate_accessibility(&mut self) {
        exit(0);
    }
}
