//! Checks a syntax tree, by running it with symbols for values. That leaves each kernel's graph.

mod built_ins;
mod calls;
mod expressions;
mod knobs;
mod operators;
mod sanitise;
mod state;
mod statements;

pub(crate) use built_ins::is_built_in;

use crate::code::Code;
use crate::comments::Documentation;
use crate::error::bail;
use crate::field::KNOBS;
use crate::graph::{FALSE, TRUE, ZERO};
use crate::knob::KnobRange;
use crate::limits::{MAX_COST, MAX_KERNELS};
use crate::syntax::{Function, Item, Statement};
use crate::token::Token;
use built_ins::BUILT_INS;
use sanitise::sanitise;
use state::{Checked, Checker};

pub(crate) struct CheckedKernel {
    pub name: String,
    pub documentation: Documentation,
    pub knob_ranges: [Option<KnobRange>; KNOBS],
    pub code: Code,
}

/// `tokens` are those of the items, with their comments.
pub(crate) fn check<'a>(
    items: &'a [Item<'a>],
    mut tokens: &[Token],
) -> Checked<Vec<CheckedKernel>> {
    let mut checker = Checker::new();
    checker.activation.is_built_in = true;
    for item in BUILT_INS.items {
        if let Item::Constants(constants) = item {
            checker.declaration(constants)?;
        }
    }
    checker.activation.is_built_in = false;
    for item in items {
        if let Item::Function(function @ Function { name, .. }) = item
            && checker.functions.insert(name.text, function).is_some()
        {
            bail!(name.span, "there is already a function {name}");
        }
    }

    let mut kernels = Vec::new();
    for item in items {
        match item {
            Item::Constants(constants) => checker.declaration(constants)?,
            Item::Function(helper) if !helper.is_kernel() => check_helper(&mut checker, helper)?,
            Item::Function(Function { name, .. }) if kernels.len() == MAX_KERNELS => {
                bail!(name.span, "a file can have at most {MAX_KERNELS} kernels");
            }
            Item::Function(kernel) => {
                let start = tokens.partition_point(|token| token.span.start < kernel.start);
                checker.documentation = Documentation::from_comments(&tokens[..start]);
                tokens = &tokens[start..];
                kernels.push(check_kernel(&mut checker, kernel)?);
            }
        }
    }
    if kernels.is_empty() {
        let message = "there is no kernel here; one starts `void name(Partial *p) {`";
        bail!(0..0, message);
    }
    Ok(kernels)
}

/// Finds its mistakes even if nothing calls it.
fn check_helper<'a>(checker: &mut Checker<'a>, helper: &'a Function<'a>) -> Checked<()> {
    checker.live = FALSE;
    checker.inline(helper, false, &vec![ZERO; helper.parameters.len()])?;
    checker.live = TRUE;
    if helper.result.is_some() && !helper.body.iter().any(Statement::always_returns) {
        let name = &helper.name;
        bail!(name.span, "{name} can reach its end without `return`");
    }
    Ok(())
}

fn check_kernel<'a>(checker: &mut Checker<'a>, kernel: &'a Function<'a>) -> Checked<CheckedKernel> {
    let inputs = checker.outputs;
    checker.inline(kernel, false, &[ZERO])?;
    let results = std::mem::replace(&mut checker.outputs, inputs);
    let results = sanitise(&mut checker.graph, inputs, results);
    let code = Code::extract(&checker.graph, results);
    let (name, cost) = (&kernel.name, code.cost());
    if cost > MAX_COST {
        let message = format!("{name} costs {cost} for each partial, and the limit is {MAX_COST}");
        bail!(name.span, message);
    }
    Ok(CheckedKernel {
        name: name.text.to_owned(),
        documentation: std::mem::take(&mut checker.documentation),
        knob_ranges: std::mem::take(&mut checker.knob_ranges).map(|it| Some(it?.0)),
        code,
    })
}
