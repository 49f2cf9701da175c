//! The CPU against an OpenCL driver: a GPU if there is one, and else PoCL.

use crate::random_program::{Dialect, random_program};
use crate::{Row, kernel, run};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use sinebank_kernel::{MAX_GAIN, Uniforms};

const PROGRAMS: u64 = 60;
const ROWS: usize = 150;
const UNIFORMS: Uniforms = Uniforms {
    fundamental: 196.0,
    voice: 1.0,
    copy: 2.0,
    copies: 5.0,
    seconds: 12.3,
    beats: 0.7,
    bpm: 96.0,
    knobs: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8],
};

fn device() -> Device {
    let devices = [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL].map(get_all_devices);
    let device = devices.into_iter().flatten().flatten().next();
    Device::new(device.expect("PoCL is not installed"))
}

/// PoCL must agree to the bit. NVIDIA's compiler fuses a few products even when told not to, and a
/// comparison or a hash can magnify that in a row or two.
fn assert_agree(on_cpu: &[[f32; 3]], on_device: &[[f32; 3]], case: &str) {
    if device().dev_type().unwrap() != CL_DEVICE_TYPE_GPU {
        return assert_eq!(on_cpu, on_device, "{case}");
    }
    let pairs = on_cpu.as_flattened().iter().zip(on_device.as_flattened());
    let near = pairs.filter(|&(a, b)| (a - b).abs() <= 1e-4 * a.abs().max(1.0));
    let far = 3 * on_cpu.len() - near.count();
    assert!(far <= 3, "{far} values differ in {case}");
}

/// Builds all the functions `k0`, `k1`… at once, since PoCL is slow to start a build, and runs
/// each on every row.
#[allow(unsafe_code)]
fn run_on_device(functions: &str, count: usize, rows: &[Row]) -> Vec<Vec<[f32; 3]>> {
    let cases = String::from_iter((0..count).map(|n| format!("case {n}: k{n}(&p); break;\n")));
    let source = format!(
        "{functions}
        kernel void run(global float *all) {{
            global float *r = all + 6 * get_global_id(0);
            Partial p = {{r[0], r[1], r[2], r[3], r[4], r[5], 196.0f, 1.0f, 2.0f, 5.0f, 12.3f, 0.7f,
                          96.0f, 0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 0.6f, 0.7f, 0.8f}};
            switch (get_global_id(0) / {}) {{ {cases} }}
            r[0] = p.hz; r[1] = p.gain; r[2] = p.pan;
        }}",
        rows.len()
    );
    let device = device();
    println!("on {}", device.name().unwrap());
    let context = Context::from_device(&device).unwrap();
    // A GPU's own division and roots are two or three bits off, which a hash would magnify.
    let options = "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt";
    let program = Program::create_and_build_from_source(&context, &source, options).unwrap();
    let entry = Kernel::create(&program, "run").unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    let mut all = rows.repeat(count);
    // SAFETY: the buffer is a copy of `all`, each work-item touches one row of it, and the read
    // blocks until it is done.
    unsafe {
        let (length, data) = (all.len(), all.as_mut_ptr().cast());
        let buffer = Buffer::<Row>::create(&context, CL_MEM_COPY_HOST_PTR, length, data).unwrap();
        let mut launch = ExecuteKernel::new(&entry);
        launch.set_arg(&buffer).set_global_work_size(length);
        launch
            .set_local_work_size(1)
            .enqueue_nd_range(&queue)
            .unwrap();
        (queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut all, &[])).unwrap();
    }
    let results = |rows: &[Row]| Vec::from_iter(rows.iter().map(|row| [row[0], row[1], row[2]]));
    all.chunks(rows.len()).map(results).collect()
}

fn random_rows(odd_values: &[f32], hz_scale: f32) -> Vec<Row> {
    let mut random = fastrand::Rng::with_seed(2);
    let row = |_| {
        let mut draw = || match odd_values.get(random.usize(..50)) {
            Some(&odd) => odd,
            None => 8.0 * random.f32() - 2.0,
        };
        let (level, age, hz) = (draw(), draw(), hz_scale * random.f32());
        [hz, 1.0, random.f32() - 0.5, 0.8 * hz, level, age]
    };
    (0..ROWS).map(row).collect()
}

#[test]
fn the_written_opencl_gives_what_the_cpu_does() {
    let random = (0..PROGRAMS).map(|seed| random_program(seed, "k", Dialect::Whole));
    let mut kernels = Vec::from_iter(random.map(|source| kernel(&source)));
    for source in crate::fuzz::shipped_sources() {
        let program = sinebank_kernel::Program::parse(&source).unwrap();
        kernels.extend_from_slice(program.kernels());
    }
    let renamed = (kernels.iter().enumerate())
        .map(|(n, kernel)| kernel.to_opencl().replace("user_kernel", &format!("k{n}")));
    let rows = random_rows(&[f32::NAN, f32::INFINITY, 0.0, -0.0, -1e30, 3e9], 3000.0);
    let on_device = run_on_device(&String::from_iter(renamed), kernels.len(), &rows);
    for (n, (kernel, on_device)) in kernels.iter().zip(on_device).enumerate() {
        assert_agree(
            &run(kernel, &UNIFORMS, &rows),
            &on_device,
            &format!("program {n}"),
        );
    }
}

/// The driver compiles the user's own text here, so this tests the parser and the checker too.
#[test]
fn a_program_means_what_it_means_to_a_c_compiler() {
    let sources = (0..PROGRAMS).map(|n| random_program(n, &format!("k{n}"), Dialect::Portable));
    let sources = Vec::from_iter(sources);
    let names = sinebank_kernel::Field::ALL.map(|(_, name)| name).join(", ");
    let functions = format!(
        "#pragma OPENCL FP_CONTRACT OFF\ntypedef struct {{ float {names}; }} Partial;\n{}",
        sources.concat()
    );
    let rows = random_rows(&[], 10.0);
    let mut unclamped = 0;
    for (source, raw) in sources
        .iter()
        .zip(run_on_device(&functions, sources.len(), &rows))
    {
        let mut on_device = Vec::new();
        for (row, [hz, gain, pan]) in rows.iter().zip(raw) {
            let pan = if pan.is_nan() {
                row[2]
            } else {
                pan.clamp(-1.0, 1.0)
            };
            let expected = match (0.0..=1e6).contains(&hz) {
                true => [hz, if gain > 0.0 { gain.min(MAX_GAIN) } else { 0.0 }, pan],
                false => [row[0], 0.0, pan],
            };
            on_device.push(expected);
            unclamped += usize::from(expected == [hz, gain, pan]);
        }
        assert_agree(&run(&kernel(source), &UNIFORMS, &rows), &on_device, source);
    }
    assert!(unclamped > sources.len() * ROWS / 2, "{unclamped}");
}
