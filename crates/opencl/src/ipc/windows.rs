//! One end of a connection on Windows: a pipe each way. The host copies handles into the helper,
//! and sends their numbers.
//!
//! A read from such a pipe cannot time out, so the helper sets an event after each write, and the
//! host waits for that. Each pipe has room for a whole message, so that a write never waits.
#![allow(unsafe_code)]

use super::message::MAX_MESSAGE_BYTES;
use super::windows_process::{check, detach_from_host};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::time::Duration;
use windows_sys::Win32::Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle};
use windows_sys::Win32::System::Pipes::{CreatePipe, PeekNamedPipe};
use windows_sys::Win32::System::Threading::{
    CreateEventW, GetCurrentProcess, SetEvent, WaitForSingleObject,
};

pub use super::windows_process::{Child, exit_at_once, library_path};

pub struct Endpoint {
    reader: File,
    writer: File,
    written: OwnedHandle,
    /// The helper's process, at the host's end.
    helper: Option<Arc<OwnedHandle>>,
}

/// The helper's reader, writer and event.
pub type PeerEnd = [OwnedHandle; 3];

impl Endpoint {
    fn pair(helper: Arc<OwnedHandle>) -> io::Result<(Self, PeerEnd)> {
        let ([reader, far_writer], [far_reader, writer]) = (pipe()?, pipe()?);
        // SAFETY: makes a nameless event that resets itself, and owns its handle.
        let written = unsafe {
            let event = CreateEventW(null(), 0, 0, null());
            check(i32::from(!event.is_null()))?;
            OwnedHandle::from_raw_handle(event)
        };
        let far = [far_reader, far_writer, written.try_clone()?];
        let near = Self {
            reader: reader.into(),
            writer: writer.into(),
            written,
            helper: Some(helper),
        };
        Ok((near, far))
    }

    fn from_numbers(numbers: &mut impl Read) -> io::Result<Self> {
        Ok(Self {
            reader: receive_handle(numbers)?.into(),
            writer: receive_handle(numbers)?.into(),
            written: receive_handle(numbers)?,
            helper: None,
        })
    }

    fn helper(&self) -> io::Result<Arc<OwnedHandle>> {
        (self.helper.clone()).ok_or_else(|| io::ErrorKind::Unsupported.into())
    }

    /// Starts the helper, which finds its first connection's numbers on its standard input.
    pub fn spawn(
        program: &Path,
        script: Option<&Path>,
        arguments: [&str; 2],
    ) -> io::Result<(Child, Self)> {
        let [far_input, input] = pipe()?;
        let child = Child::spawn(program, script, arguments, &far_input)?;
        let (helper, mut input) = (child.handle.clone(), File::from(input));
        let (near, far) = Self::pair(helper.clone())?;
        (far.iter()).try_for_each(|handle| send_handle(&mut input, &helper, handle))?;
        Ok((child, near))
    }

    /// The helper's first act.
    pub fn to_parent() -> io::Result<Self> {
        detach_from_host();
        Self::from_numbers(&mut io::stdin())
    }

    /// Makes a further connection to the helper, which takes it with `accept`.
    pub fn connect(&mut self) -> io::Result<(Self, PeerEnd)> {
        let (near, far) = Self::pair(self.helper()?)?;
        far.iter().try_for_each(|handle| self.send_file(handle))?;
        Ok((near, far))
    }

    /// Fails once the host has ended, since no other process can inherit the connection.
    pub fn accept(&mut self) -> io::Result<Self> {
        Self::from_numbers(self)
    }

    pub fn send_file(&mut self, file: &impl AsRawHandle) -> io::Result<()> {
        let helper = self.helper()?;
        send_handle(self, &helper, file)
    }

    /// Only the helper receives files.
    pub fn receive_file(&mut self) -> io::Result<File> {
        receive_handle(self).map(File::from)
    }

    /// Whether a read would not block, after waiting up to `timeout` for that.
    pub fn is_readable(&self, timeout: Duration) -> io::Result<bool> {
        let has_bytes = || {
            let (pipe, mut bytes) = (self.reader.as_raw_handle(), 0);
            // SAFETY: asks only for the count, of a pipe that is open.
            check(unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut bytes, null_mut()) })
                .map(|()| bytes > 0)
        };
        if has_bytes()? {
            return Ok(true);
        }
        // SAFETY: the event is open.
        unsafe { WaitForSingleObject(self.written.as_raw_handle(), timeout.as_millis() as u32) };
        has_bytes()
    }
}

impl Read for Endpoint {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.reader.read(bytes)
    }
}

impl Write for Endpoint {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.writer.write(bytes)?;
        if self.helper.is_none() {
            // SAFETY: the event is open.
            check(unsafe { SetEvent(self.written.as_raw_handle()) })?;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The reading end, and the writing end.
fn pipe() -> io::Result<[OwnedHandle; 2]> {
    let (mut reader, mut writer) = (null_mut(), null_mut());
    // SAFETY: on success both are new handles, which nothing else owns.
    unsafe {
        let room_bytes = MAX_MESSAGE_BYTES as u32;
        check(CreatePipe(&mut reader, &mut writer, null(), room_bytes))?;
        Ok([reader, writer].map(|handle| OwnedHandle::from_raw_handle(handle)))
    }
}

fn send_handle(
    numbers: &mut impl Write,
    helper: &OwnedHandle,
    handle: &impl AsRawHandle,
) -> io::Result<()> {
    let (handle, helper, mut copy) = (handle.as_raw_handle(), helper.as_raw_handle(), null_mut());
    // SAFETY: both handles are open, and the copy belongs to the helper.
    check(unsafe {
        let own = GetCurrentProcess();
        DuplicateHandle(own, handle, helper, &mut copy, 0, 0, DUPLICATE_SAME_ACCESS)
    })?;
    numbers.write_all(&(copy as u64).to_le_bytes())
}

fn receive_handle(numbers: &mut impl Read) -> io::Result<OwnedHandle> {
    let mut number = [0; 8];
    numbers.read_exact(&mut number)?;
    // SAFETY: the parent has put this handle into this process, and names it only once.
    Ok(unsafe { OwnedHandle::from_raw_handle(u64::from_le_bytes(number) as _) })
}
