//! Writes checked code as OpenCL C.

use crate::code::Code;
use crate::field::Field;
use crate::graph::Node;

/// The pragma stops the driver from fusing a product into a sum, which the CPU does not do.
const PREAMBLE: &str = "\
#ifndef uk_partial_defined
#define uk_partial_defined
typedef struct {
    float hz, gain, pan, input_hz, level, age;
    float fundamental, voice, copy, copies, seconds, beats, bpm, knobs[8];
} Partial;
#endif

void user_kernel(Partial *p) {
#pragma OPENCL FP_CONTRACT OFF
";

pub(crate) fn write(code: &Code) -> String {
    let mut text = PREAMBLE.to_owned();
    for (value, node) in code.nodes.iter().enumerate() {
        let definition = match node {
            Node::Constant(bits) => format!("{bits:#x}u"),
            Node::Input(Field::Knob(index)) => format!("as_uint(p->knobs[{index}])"),
            Node::Input(field) => format!("as_uint(p->{})", field.name()),
            Node::Step(operation, operands) => {
                operation.to_opencl(&operands.map(|operand| format!("uk_{operand}")))
            }
        };
        text += &format!("    const uint uk_{value} = {definition};\n");
    }
    for (field, value) in &code.outputs {
        text += &format!("    p->{} = as_float(uk_{value});\n", field.name());
    }
    text + "}\n"
}
