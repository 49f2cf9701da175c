//! One end of a connection on Linux and macOS: a socket, which can also carry descriptors.
#![allow(unsafe_code)]

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::{Errno, FdFlags, fcntl_setfd, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, send, sendmsg,
};
use rustix::process::{Resource, Rlimit, setrlimit};
use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

pub use std::process::Child;

/// After this, the host's write gives `WouldBlock`.
const LONGEST_WRITE: Duration = Duration::from_millis(20);
const PARENT_POLL: Duration = Duration::from_millis(500);
/// A write to a helper that has died must not raise SIGPIPE in the host.
#[cfg(not(target_vendor = "apple"))]
const NO_SIGNAL: SendFlags = SendFlags::NOSIGNAL;
/// There it is an option of the socket.
#[cfg(target_vendor = "apple")]
const NO_SIGNAL: SendFlags = SendFlags::empty();

pub struct Endpoint {
    socket: UnixStream,
    /// As it was when the connection was made.
    parent: u32,
}

/// The helper's end. macOS can close one that is still on its way unless the host keeps it.
pub type PeerEnd = OwnedFd;

impl Endpoint {
    fn new(socket: impl Into<UnixStream>) -> Self {
        Self {
            socket: socket.into(),
            parent: parent_id(),
        }
    }

    fn pair() -> io::Result<(Self, PeerEnd)> {
        let (near, far) = UnixStream::pair()?;
        near.set_write_timeout(Some(LONGEST_WRITE))?;
        #[cfg(target_vendor = "apple")]
        rustix::net::sockopt::set_socket_nosigpipe(&near, true)?;
        Ok((Self::new(near), far.into()))
    }

    /// Starts the helper, in a process group of its own so that a terminal's signals pass it by.
    pub fn spawn(
        program: &Path,
        script: Option<&Path>,
        arguments: [&str; 2],
    ) -> io::Result<(Child, Self)> {
        let ((near, far), mut command) = (Self::pair()?, Command::new(program));
        // Drivers print, and the command's own output may be audio.
        command
            .args(script)
            .args(arguments)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok((command.stdin(far).process_group(0).spawn()?, near))
    }

    /// The helper's first act. It keeps none of the host's files open, such as a sound card, and
    /// will leave no core dump.
    pub fn to_parent() -> io::Result<Self> {
        let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let open = Vec::from_iter(open.filter_map(|it| it.file_name().to_str()?.parse().ok()));
        for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
            // SAFETY: the program has only just begun, so nothing in it owns these.
            unsafe { libc::close(descriptor) };
        }
        let nothing = Rlimit {
            current: Some(0),
            maximum: Some(0),
        };
        _ = setrlimit(Resource::Core, nothing);
        Ok(Self::new(io::stdin().as_fd().try_clone_to_owned()?))
    }

    /// Makes a further connection to the helper, which takes it with `accept`.
    pub fn connect(&mut self) -> io::Result<(Self, PeerEnd)> {
        let (near, far) = Self::pair()?;
        self.send_file(&far)?;
        Ok((near, far))
    }

    /// Fails once the host has ended, even if a fork of it still holds the connection.
    pub fn accept(&mut self) -> io::Result<Self> {
        while !self.is_readable(PARENT_POLL)? {
            if parent_id() != self.parent {
                return Err(io::ErrorKind::BrokenPipe.into());
            }
        }
        Ok(Self::new(OwnedFd::from(self.receive_file()?)))
    }

    pub fn send_file(&mut self, file: &impl AsFd) -> io::Result<()> {
        let mut room = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (files, byte) = ([file.as_fd()], [IoSlice::new(&[0])]);
        let mut control = SendAncillaryBuffer::new(&mut room);
        control.push(SendAncillaryMessage::ScmRights(&files));
        retry_on_intr(|| sendmsg(&self.socket, &byte, &mut control, NO_SIGNAL))?;
        Ok(())
    }

    /// Only the helper receives files.
    pub fn receive_file(&mut self) -> io::Result<File> {
        let mut room = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (mut control, mut byte) = (RecvAncillaryBuffer::new(&mut room), [0]);
        let mut bytes = [IoSliceMut::new(&mut byte)];
        retry_on_intr(|| recvmsg(&self.socket, &mut bytes, &mut control, RecvFlags::empty()))?;
        let file = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut files) => files.next(),
            _ => None,
        });
        let file = file.ok_or(io::ErrorKind::UnexpectedEof)?;
        // A driver can start programs of its own, such as a linker.
        fcntl_setfd(&file, FdFlags::CLOEXEC)?;
        Ok(file.into())
    }

    /// Whether a read would not block, after waiting up to `timeout` for that.
    pub fn is_readable(&self, timeout: Duration) -> io::Result<bool> {
        let timeout = timeout.try_into().map_err(io::Error::other)?;
        let mut sockets = [PollFd::new(&self.socket, PollFlags::IN)];
        match poll(&mut sockets, Some(&timeout)) {
            Err(Errno::INTR) => Ok(false),
            ready => Ok(ready? > 0),
        }
    }
}

impl Read for Endpoint {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.socket.read(bytes)
    }
}

impl Write for Endpoint {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(send(&self.socket, bytes, NO_SIGNAL)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Without the exit handlers of drivers that may be stuck.
pub fn exit_at_once() -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(0) }
}

/// The plugin's file. `None` if this code is part of the program.
pub fn library_path() -> Option<PathBuf> {
    let image_at = |address: *const libc::c_void| {
        let mut info = MaybeUninit::uninit();
        // SAFETY: `dladdr` takes any address, and fills `info` when it succeeds.
        unsafe { (libc::dladdr(address, info.as_mut_ptr()) != 0).then(|| info.assume_init()) }
    };
    let ours = image_at(library_path as *const _).filter(|ours| !ours.dli_fname.is_null())?;
    #[cfg(target_os = "linux")]
    // SAFETY: `getauxval` has no preconditions.
    if image_at(unsafe { libc::getauxval(libc::AT_PHDR) } as _)?.dli_fbase == ours.dli_fbase {
        return None;
    }
    // SAFETY: the loader keeps the name for as long as this code is loaded.
    let name = unsafe { CStr::from_ptr(ours.dli_fname) };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}
