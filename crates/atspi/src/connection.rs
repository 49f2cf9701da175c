//! The window's side: starts the helper, and tells it what has changed.

use crate::{Report, SERVE_ARGUMENT, Update, receive, send};
use accesskit::{Node, NodeId, Rect, TreeUpdate};
use std::collections::HashMap;
use std::io;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// A helper that has stopped reading must not hang the window.
const LONGEST_WRITE: Duration = Duration::from_secs(5);

/// Dropping it ends the helper, and the thread that listens to it.
pub struct Connection {
    helper: Child,
    socket: UnixStream,
    listener: Option<JoinHandle<()>>,
    sent_nodes: HashMap<NodeId, Node>,
    sent_window: Option<(NodeId, bool, Rect)>,
}

impl Connection {
    /// `report` is called on another thread.
    pub fn start(report: impl FnMut(Report) + Send + 'static) -> io::Result<Self> {
        let (socket, far) = UnixStream::pair()?;
        socket.set_write_timeout(Some(LONGEST_WRITE))?;
        let reports = receive(socket.try_clone()?).chain([Report::Ended]);
        let helper = Command::new(sinebank_opencl::helper_program())
            .arg(SERVE_ARGUMENT)
            .stdin(OwnedFd::from(far.try_clone()?))
            .stdout(OwnedFd::from(far))
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        let mut connection = Self {
            helper,
            socket,
            listener: None,
            sent_nodes: HashMap::new(),
            sent_window: None,
        };
        let listener = thread::Builder::new().name("sinebank-reader".into());
        connection.listener = Some(listener.spawn(move || reports.for_each(report))?);
        Ok(connection)
    }

    /// Takes the whole tree, once the helper has reported `Activated`.
    pub fn update(&mut self, mut tree: TreeUpdate, has_focus: bool, bounds: Rect) {
        let old = std::mem::replace(&mut self.sent_nodes, tree.nodes.iter().cloned().collect());
        tree.nodes.retain(|(id, node)| old.get(id) != Some(node));
        let window = (tree.focus, has_focus, bounds);
        if self.sent_window.replace(window) == Some(window) && tree.nodes.is_empty() {
            return;
        }
        tree.nodes
            .iter_mut()
            .for_each(|(_, node)| describe_value(node));
        let update = Update {
            tree,
            has_focus,
            bounds,
        };
        if send(&self.socket, &update).is_err() {
            // The listener then reports the end.
            _ = self.socket.shutdown(Shutdown::Both);
        }
    }
}

/// AccessKit gives AT-SPI a value only as a bare number or as a field's text. A menu's choice, a
/// reading and a knob's unit would go unsaid, so they open the description.
fn describe_value(node: &mut Node) {
    if let (Some(_), Some(value), []) = (node.label(), node.value(), node.children()) {
        let description = match node.description() {
            Some(help) => format!("{value}. {help}"),
            None => value.to_owned(),
        };
        node.set_description(description);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.socket.shutdown(Shutdown::Both);
        // A host may have reaped it, and its number may then be another process's.
        if matches!(self.helper.try_wait(), Ok(None)) && self.helper.kill().is_ok() {
            _ = self.helper.wait();
        }
        _ = self.listener.take().map(JoinHandle::join);
    }
}
