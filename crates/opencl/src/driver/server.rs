//! The helper's work: a thread for each connection that its parent opens, until the parent goes.

use super::enumeration::ask_drivers;
use super::plain::PlainKernels;
use super::stream::DeviceStream;
use super::thread::spawn;
use crate::ipc::{
    BUILD_ID, Endpoint, Request, SERVE_ARGUMENT, SharedWords, exit_at_once, read_message,
    write_message,
};
use crate::process_time::ProcessTime;
use crate::scheduling::RaisedPriority;
use serde::Serialize;
use sinebank_bank::{DeviceError, LaunchTimes, Wait};
use std::ffi::OsString;
use std::io;

/// If this program was started as the helper, it serves its parent and then ends.
pub fn serve_if_asked() {
    serve_if_asked_by(&Vec::from_iter(std::env::args_os().skip(1)));
}

pub fn serve_if_asked_by(arguments: &[OsString]) {
    if let [first, host_build] = arguments
        && first == SERVE_ARGUMENT
    {
        drop(serve_parent(host_build == BUILD_ID));
        exit_at_once();
    }
}

fn serve_parent(is_same_build: bool) -> io::Result<()> {
    let mut parent = Endpoint::to_parent()?;
    write_message(&mut parent, &BUILD_ID)?;
    if !is_same_build {
        return Ok(());
    }
    loop {
        let endpoint = parent.accept()?;
        spawn(move || drop(serve_connection(endpoint)))?;
    }
}

/// Returns when the host closes the connection.
fn serve_connection(mut endpoint: Endpoint) -> io::Result<()> {
    let (mut stream, mut plain) = (None::<DeviceStream>, None);
    let (mut priority, mut cpu_time) = (None, ProcessTime::now());
    loop {
        match read_message(&mut endpoint)? {
            Request::List => answer(&mut endpoint, || Ok(ask_drivers().0)),
            Request::Open(device, layout) => answer(&mut endpoint, || {
                Ok(stream
                    .insert(DeviceStream::open(&device, &layout)?)
                    .limits())
            }),
            Request::Allocate(sizes) => {
                let memory = SharedWords::map(&endpoint.receive_file()?, sizes)
                    .map_err(|error| DeviceError::Internal(error.to_string()));
                answer(&mut endpoint, || {
                    opened(&mut stream)?.allocate(sizes, memory?)
                })
            }
            Request::PrepareKernel { id, source } => answer(&mut endpoint, || {
                opened(&mut stream)?.expanders.prepare(id, source)
            }),
            Request::Launch(launch, wait) => answer(&mut endpoint, || {
                if wait == Wait::Urgent {
                    priority.get_or_insert_with(RaisedPriority::for_this_thread);
                }
                let device = opened(&mut stream)?.launch(&launch, wait)?;
                let before = std::mem::replace(&mut cpu_time, ProcessTime::now());
                Ok(LaunchTimes {
                    device,
                    driver_cpu: cpu_time.duration_since(before),
                    ..LaunchTimes::default()
                })
            }),
            Request::Invalidate => {
                stream.iter().for_each(|it| it.program.invalidate());
                Ok(())
            }
            Request::PlainHop {
                device,
                hop_samples,
                oscillators,
            } => answer(&mut endpoint, || {
                let new = || PlainKernels::new(&device, oscillators.len(), hop_samples);
                let kernels = plain.take().map_or_else(new, Ok)?;
                plain.insert(kernels).render_hop(&oscillators)
            }),
        }?;
    }
}

fn answer<T: Serialize>(
    endpoint: &mut Endpoint,
    work: impl FnOnce() -> Result<T, DeviceError>,
) -> io::Result<()> {
    write_message(endpoint, &DeviceError::catch_panic(work))
}

fn opened(stream: &mut Option<DeviceStream>) -> Result<&mut DeviceStream, DeviceError> {
    (stream.as_mut()).ok_or_else(|| DeviceError::Internal("no stream is open".into()))
}
