//! Shows an AccessKit tree to Linux's screen readers, which speak AT-SPI.
//!
//! `accesskit_unix` starts threads that can never be ended, whether or not a reader is running. So
//! it runs in a helper process. The two sides exchange JSON, one value to a line, over a socket.
#![cfg(target_os = "linux")]

mod connection;
mod helper;

pub use connection::Connection;
pub use helper::serve_if_asked;

use accesskit::{ActionRequest, Rect, TreeUpdate};
use serde::{Deserialize, Serialize};
use std::io::{self, BufReader, Read, Write};

const SERVE_ARGUMENT: &str = "--serve-screen-readers";

/// What the helper reports.
#[derive(Serialize, Deserialize)]
pub enum Report {
    /// A reader is running, and the tree is wanted from now on.
    Activated,
    Action(ActionRequest),
    /// No reader is running, or none is any more. The connection is of no further use.
    Ended,
}

/// The window, as the helper is told of it.
#[derive(Serialize, Deserialize)]
struct Update {
    /// With only the nodes that have changed.
    tree: TreeUpdate,
    has_focus: bool,
    /// On the screen, in pixels.
    bounds: Rect,
}

fn send(mut socket: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    socket.write_all(&line)
}

/// Ends when the other side does, or says something of another version.
fn receive<T: serde::de::DeserializeOwned>(socket: impl Read) -> impl Iterator<Item = T> {
    io::BufRead::lines(BufReader::new(socket))
        .map_while(|line| serde_json::from_str(&line.ok()?).ok())
}
