//! A connection to the helper: a request, and then its answer or a reason why none came.

use super::helper::Helper;
use crate::ipc::{Endpoint, PeerEnd, Request, read_message, write_message};
use serde::de::DeserializeOwned;
use sinebank_bank::DeviceError;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// For what can load a driver or run its compiler.
pub const BUILD_TIMEOUT: Duration = Duration::from_secs(90);
/// How soon a wait notices that it is no longer wanted.
const POLL: Duration = Duration::from_millis(20);
const UNWANTED: ErrorKind = ErrorKind::ConnectionAborted;

/// After an error that was not the helper's own answer, it is of no more use.
pub struct Connection {
    endpoint: Endpoint,
    /// Until the first answer shows that the helper has it.
    peer_end: Option<PeerEnd>,
    helper: Arc<Helper>,
    /// When the helper counts as hung, if the last request has had no answer.
    deadline: Instant,
    is_wanted: Box<dyn Fn() -> bool + Send>,
}

impl Connection {
    /// A wait ends when `is_wanted` turns false.
    pub fn open(is_wanted: impl Fn() -> bool + Send + 'static) -> Result<Self, DeviceError> {
        let helper = Helper::shared()?;
        let (endpoint, peer_end) = helper.connect().map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => helper.end(Some(DeviceError::Stalled)),
            ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => helper.end(None),
            _ if helper.has_ended() => helper.end(None),
            // Such as a host that is out of descriptors, which is no reason to stop other streams.
            _ => DeviceError::Internal(error.to_string()),
        })?;
        Ok(Self {
            endpoint,
            peer_end: Some(peer_end),
            helper,
            deadline: Instant::now(),
            is_wanted: Box::new(is_wanted),
        })
    }

    /// A helper that takes longer than `timeout` is killed.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        timeout: Duration,
    ) -> Result<T, DeviceError> {
        self.send(request, timeout)?;
        self.receive()
    }

    pub fn send(&mut self, request: &Request, timeout: Duration) -> Result<(), DeviceError> {
        self.deadline = Instant::now() + timeout;
        write_message(self, request).map_err(|error| self.fail(error))
    }

    pub fn send_file(&mut self, file: &File) -> Result<(), DeviceError> {
        self.endpoint
            .send_file(file)
            .map_err(|error| self.fail(error))
    }

    /// Whether `receive` would return without a wait.
    pub fn is_answered(&self) -> bool {
        !matches!(self.endpoint.is_readable(Duration::ZERO), Ok(false)) || self.may_wait().is_err()
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T, DeviceError> {
        let answer = read_message(self).map_err(|error| self.fail(error))?;
        self.peer_end = None;
        answer
    }

    pub fn is_wanted(&self) -> bool {
        (self.is_wanted)()
    }

    /// Ends the helper for what it did or failed to do, unless the wait was only called off.
    pub fn fail(&self, error: impl Into<io::Error>) -> DeviceError {
        match error.into().kind() {
            UNWANTED => DeviceError::Stalled,
            ErrorKind::TimedOut | ErrorKind::WouldBlock => {
                self.helper.end(Some(DeviceError::Stalled))
            }
            ErrorKind::InvalidData => {
                let cause = DeviceError::Internal("its helper's answer made no sense".into());
                self.helper.end(Some(cause))
            }
            _ => self.helper.end(None),
        }
    }

    fn may_wait(&self) -> io::Result<()> {
        let stops = [
            (self.helper.has_ended(), ErrorKind::BrokenPipe),
            (Instant::now() > self.deadline, ErrorKind::TimedOut),
            (!self.is_wanted(), UNWANTED),
        ];
        let stop = stops.into_iter().find(|&(applies, _)| applies);
        stop.map_or(Ok(()), |(_, kind)| Err(kind.into()))
    }
}

impl Read for Connection {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        while !self.endpoint.is_readable(POLL)? {
            self.may_wait()?;
        }
        self.endpoint.read(bytes)
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            match self.endpoint.write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.may_wait()?,
                written => return written,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
