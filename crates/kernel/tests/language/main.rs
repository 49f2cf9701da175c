//! The kernel language: what programs compute, what is refused, and that both engines agree.

mod built_ins;
mod fuzz;
mod knobs;
mod mistakes;
mod on_opencl;
mod random_program;
mod semantics;

use sinebank_kernel::{Kernel, Partials, Program, Registers, Uniforms};
use std::sync::Arc;

/// `hz`, `gain`, `pan`, `input_hz`, `level` and `age`.
type Row = [f32; 6];

fn kernel(source: &str) -> Arc<Kernel> {
    match Program::parse(source) {
        Ok(program) => program.kernels().last().unwrap().clone(),
        Err(error) => panic!("{error}\n{source}"),
    }
}

/// Gives each row's `hz`, `gain` and `pan`.
fn run(kernel: &Kernel, uniforms: &Uniforms, rows: &[Row]) -> Vec<[f32; 3]> {
    let column = |index: usize| Vec::from_iter(rows.iter().map(|row| row[index]));
    let [mut hz, mut gain, mut pan, input_hz, level, age] = std::array::from_fn(column);
    let partials = Partials {
        hz: &mut hz,
        gain: &mut gain,
        pan: &mut pan,
        input_hz: &input_hz,
        level: &level,
        age: &age,
    };
    kernel.run(&mut Registers::default(), uniforms, partials);
    Vec::from_iter((0..rows.len()).map(|index| [hz[index], gain[index], pan[index]]))
}

/// The value of `f(x, y)` for each pair, given source that defines `float f(float x, float y)`.
fn evaluate(source: &str, pairs: &[[f32; 2]]) -> Vec<f32> {
    // No field can carry every float out, so the size goes in `hz` and its scale in the others.
    let kernel = kernel(&format!(
        "{source}
        void k(Partial *p) {{
            float value = f(p->level, p->age), size = fabs(value);
            p->hz = !isfinite(size) ? 1 : size > 1 ? size / 1099511627776.0f : size;
            p->gain = isnan(size) ? 3 : isinf(size) ? 2 : size > 1;
            p->pan = value < 0 ? -1 : 1;
        }}"
    ));
    let rows = Vec::from_iter(pairs.iter().map(|&[x, y]| [0.0, 1.0, 0.0, 0.0, x, y]));
    let scales = [1.0, 2f32.powi(40), f32::INFINITY, f32::NAN];
    let results = run(&kernel, &Uniforms::default(), &rows).into_iter();
    Vec::from_iter(results.map(|[size, scale, sign]| sign * size * scales[scale as usize]))
}
