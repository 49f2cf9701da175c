//! A device's context, with the bank's kernels built for it.

use super::buffers::{QuietDrop, made_by};
use super::enumeration::ask_drivers;
use super::error::During;
use crate::list::DeviceInfo;
use opencl3::context::Context;
use opencl3::error_codes::{
    CL_BUILD_PROGRAM_FAILURE, CL_COMPILER_NOT_AVAILABLE, ClError, error_text,
};
use opencl3::kernel::Kernel;
use opencl3::program::Program;
use parking_lot::Mutex;
use sinebank_bank::DeviceError;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const EXPAND_SOURCE: &str = concat!(
    include_str!("../../kernels/packing.cl"),
    include_str!("../../kernels/expand.cl")
);
const BANK_SOURCE: &str = include_str!("../../kernels/bank.cl");
const LARGEST_EXPAND_GROUP: usize = 256;
pub const EXPAND_COPIES: &str = "expand_copies";
const LARGEST_GROUP: usize = 64;
/// The sums that a work-item keeps in registers: a tile's samples, in all its channels.
const TILE_SUMS: usize = 64;

/// Shared between streams. Kernel objects are not, since setting their arguments is not
/// thread-safe.
pub struct BankProgram {
    pub device: DeviceInfo,
    /// Channels that one work-group renders.
    pub width: usize,
    pub group_items: usize,
    pub tile_samples: usize,
    pub expand_group_items: usize,
    program: QuietDrop<Program>,
    pub context: QuietDrop<Context>,
    is_invalid: AtomicBool,
}

impl BankProgram {
    /// Built by whichever stream comes first.
    pub fn shared(device: &DeviceInfo, width: usize) -> Result<Arc<Self>, DeviceError> {
        /// Locked during a build, so that it holds up no other device.
        type Entry = Arc<Mutex<Option<Arc<BankProgram>>>>;
        static PROGRAMS: Mutex<BTreeMap<(String, usize), Entry>> = Mutex::new(BTreeMap::new());
        let key = (device.name.clone(), width);
        let entry = PROGRAMS.lock().entry(key).or_default().clone();
        let mut built = entry.lock();
        match &*built {
            Some(program) if !program.is_invalid.load(Relaxed) => Ok(program.clone()),
            _ => Ok(built.insert(Arc::new(Self::build(device, width)?)).clone()),
        }
    }

    fn build(device: &DeviceInfo, width: usize) -> Result<Self, DeviceError> {
        let context = create_context(device)?;
        let is_nvidia = device.vendor.contains("NVIDIA");
        // NVIDIA has the registers for twice the sums, which makes stereo a fifth faster.
        let tile_samples = TILE_SUMS / if is_nvidia { 1 } else { width };
        let column_bytes = size_of::<f32>() * tile_samples * width;
        let columns_fit = (device.local_memory_bytes as usize / column_bytes).saturating_sub(1);
        let mut limits = [LARGEST_GROUP.min(columns_fit), LARGEST_EXPAND_GROUP]
            .map(|limit| limit.min(device.max_work_group_size));
        let source = [EXPAND_SOURCE, BANK_SOURCE].concat();
        loop {
            let [group_items, expand_group_items] = limits.map(power_of_two_within);
            let reach = tile_samples / 4;
            let native = if is_nvidia { "-D NATIVE_SINE" } else { "" };
            let defines = format!(
                "-D GROUP={group_items} -D WIDTH={width} -D REACH={reach} {native} \
                 -D EXPAND_GROUP={expand_group_items}"
            );
            let program = build(&context, &source, &defines)?;
            let limit = |name| group_limit(&context, &program, name);
            limits = [
                group_items
                    .min(limit("render_voices")?)
                    .min(limit("render_copies")?),
                expand_group_items.min(limit(EXPAND_COPIES)?),
            ];
            if limits == [group_items, expand_group_items] {
                return Ok(Self {
                    device: device.clone(),
                    width,
                    group_items,
                    tile_samples,
                    expand_group_items,
                    program,
                    context,
                    is_invalid: AtomicBool::new(false),
                });
            }
        }
    }

    /// Builds the expansion again with a user's kernel in it. Returns it with its group's size.
    pub fn build_expansion(
        &self,
        user_source: &str,
    ) -> Result<(QuietDrop<Kernel>, usize), DeviceError> {
        let source = [user_source, EXPAND_SOURCE].concat();
        let mut group_items = self.expand_group_items;
        loop {
            let defines = format!("-D USER_KERNEL -D EXPAND_GROUP={group_items}");
            let program = build(&self.context, &source, &defines)?;
            let limit = group_limit(&self.context, &program, EXPAND_COPIES)?;
            if limit >= group_items {
                return Ok((kernel(&program, EXPAND_COPIES)?, group_items));
            }
            group_items = power_of_two_within(limit);
        }
    }

    pub fn kernel(&self, name: &str) -> Result<QuietDrop<Kernel>, DeviceError> {
        kernel(&self.program, name)
    }

    /// After a fault the context may be lost, so the next stream makes a new one.
    pub fn invalidate(&self) {
        self.is_invalid.store(true, Relaxed);
    }
}

fn power_of_two_within(limit: usize) -> usize {
    1 << limit.max(1).ilog2()
}

/// A kernel with many registers can have a lower limit than its device.
fn group_limit(context: &Context, program: &Program, name: &str) -> Result<usize, DeviceError> {
    let limit = kernel(program, name)?.get_work_group_size(context.default_device());
    Ok(limit.during("clGetKernelWorkGroupInfo")?.max(1))
}

pub fn create_context(device: &DeviceInfo) -> Result<QuietDrop<Context>, DeviceError> {
    let (list, handles) = ask_drivers();
    let Some(found) = (list.devices.iter()).find(|other| other.name == device.name) else {
        let problem = list.problems.into_iter().next();
        return Err(problem.unwrap_or_else(|| DeviceError::NotFound(device.name.clone())));
    };
    made_by(
        "clCreateContext",
        Context::from_device(&handles[found.index]),
    )
}

pub fn build(
    context: &Context,
    source: &str,
    defines: &str,
) -> Result<QuietDrop<Program>, DeviceError> {
    let program = Program::create_from_source(context, source);
    let mut program = made_by("clCreateProgramWithSource", program)?;
    let built = program.build(context.devices(), &format!("-cl-std=CL1.2 {defines}"));
    match built {
        Err(ClError(code @ (CL_BUILD_PROGRAM_FAILURE | CL_COMPILER_NOT_AVAILABLE))) => {
            let log = (program.get_build_log(context.default_device())).unwrap_or_default();
            Err(DeviceError::Build {
                code,
                code_name: error_text(code).into(),
                log,
            })
        }
        other => other.during("clBuildProgram").map(|()| program),
    }
}

pub fn kernel(program: &Program, name: &str) -> Result<QuietDrop<Kernel>, DeviceError> {
    made_by("clCreateKernel", Kernel::create(program, name))
}
