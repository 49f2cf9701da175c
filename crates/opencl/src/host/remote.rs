//! A `Backend` whose buffers are shared memory, and whose driver is in the helper.

use super::connection::{BUILD_TIMEOUT, Connection};
use super::helper::Helper;
use crate::ipc::{KernelState, Request, SharedWords};
use crate::list::DeviceInfo;
use sinebank_bank::{
    Backend, BackendLimits, DeviceEngine, DeviceError, FrameLayout, LAUNCH_TIMEOUT, Launch,
    LaunchSizes, LaunchTimes, Wait,
};
use sinebank_kernel::Kernel;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Fewer than the helper keeps.
const REMEMBERED_KERNELS: usize = 8;

struct RemoteBackend {
    connection: Connection,
    limits: BackendLimits,
    memory: Option<SharedWords>,
    /// Users' kernels that the helper is known to have, and when it began its present build.
    built_kernels: Vec<u64>,
    build_began: Instant,
    /// Longer until the self-test is over, since some drivers compile again at a first launch.
    launch_timeout: Duration,
}

/// Has the helper build for the device, and tests it against the CPU. Can take seconds. Every wait,
/// now and later, ends when `is_wanted` turns false.
pub fn open_engine(
    device: &DeviceInfo,
    layout: &FrameLayout,
    is_wanted: impl Fn() -> bool + Send + 'static,
) -> Result<DeviceEngine, DeviceError> {
    let request = Request::Open(device.clone(), layout.clone());
    let mut connection = Connection::open(is_wanted)?;
    let opened = connection.ask(&request, BUILD_TIMEOUT);
    if opened.is_err() && connection.is_wanted() {
        Helper::renew_when_idle();
    }
    let limits: BackendLimits = opened?;
    if !limits.is_sane() {
        return Err(connection.fail(ErrorKind::InvalidData));
    }
    let backend = RemoteBackend {
        connection,
        limits,
        memory: None,
        built_kernels: Vec::new(),
        build_began: Instant::now(),
        launch_timeout: BUILD_TIMEOUT,
    };
    DeviceEngine::new(Box::new(backend), layout)
}

impl Backend for RemoteBackend {
    fn limits(&self) -> BackendLimits {
        self.limits
    }

    fn allocate(&mut self, sizes: LaunchSizes) -> Result<(), DeviceError> {
        let (memory, file) = SharedWords::create(sizes)
            .map_err(|error| DeviceError::Internal(format!("no shared memory: {error}")))?;
        self.memory = Some(memory);
        (self.connection).send(&Request::Allocate(sizes), self.launch_timeout)?;
        self.connection.send_file(&file)?;
        self.connection.receive()
    }

    fn upload(&mut self) -> &mut [u32] {
        (self.memory.as_mut()).map_or(&mut [], |memory| memory.words().upload)
    }

    fn phases(&mut self) -> &mut [u32] {
        (self.memory.as_mut()).map_or(&mut [], |memory| memory.words().phases)
    }

    fn prepare_kernel(&mut self, kernel: &Arc<Kernel>) -> Result<bool, DeviceError> {
        let id = kernel.id();
        if self.built_kernels.contains(&id) {
            return Ok(true);
        }
        let request = |source| Request::PrepareKernel { id, source };
        let state: KernelState = self.connection.ask(&request(None), LAUNCH_TIMEOUT)?;
        // A new kernel makes the helper forget an old one.
        if state == KernelState::NeedsSource || self.built_kernels.len() == REMEMBERED_KERNELS {
            self.built_kernels.clear();
        }
        match state {
            KernelState::Built => self.built_kernels.push(id),
            _ if !self.connection.is_wanted() => return Err(DeviceError::Stalled),
            KernelState::NeedsSource => {
                self.build_began = Instant::now();
                let source = Some(kernel.to_opencl());
                (self.connection).ask::<KernelState>(&request(source), LAUNCH_TIMEOUT)?;
            }
            KernelState::Building if self.build_began.elapsed() > BUILD_TIMEOUT => {
                return Err(self.connection.fail(ErrorKind::TimedOut));
            }
            KernelState::Building => {}
        }
        Ok(state == KernelState::Built)
    }

    fn launch(&mut self, launch: &Launch, wait: Wait) -> Result<LaunchTimes, DeviceError> {
        let (request, start) = (Request::Launch(launch.clone(), wait), Instant::now());
        let times: LaunchTimes = self.connection.ask(&request, self.launch_timeout)?;
        if !launch.expansions.is_empty() {
            // That is the self-test's last.
            self.launch_timeout = LAUNCH_TIMEOUT;
        }
        let round_trip = start.elapsed();
        Ok(LaunchTimes {
            device: times.device.min(round_trip),
            round_trip,
            driver_cpu: times.driver_cpu.min(BUILD_TIMEOUT),
        })
    }

    fn results(&mut self) -> &[u32] {
        (self.memory.as_mut()).map_or(&[], |memory| memory.words().results)
    }

    fn invalidate(&mut self) {
        // A wait that was only called off says nothing against the driver.
        if self.connection.is_wanted() {
            Helper::renew_when_idle();
            drop(self.connection.send(&Request::Invalidate, LAUNCH_TIMEOUT));
        }
    }
}
