//! Turns a selection whose arms only pass values on into `OpSelect`.
//!
//! An arm that computes anything stays a branch. Only the driver knows what a branch costs on its device, and how many
//! registers it has for running both sides.

use rspirv::spirv::SelectionControl;

use crate::manifest::target::Version;
use crate::spirv::binary::{Id, References};
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::effects::Effect;
use crate::spirv::optimiser::ssa::{Construct, Form, Origin, Ssa, Statement, Statements};
use crate::spirv::optimiser::traits::Traits;

pub fn flatten(ssa: &mut Ssa, body: &mut Statements) {
    if !body.iter().any(|it| matches!(it, Statement::Construct(_))) {
        return;
    }
    for mut statement in std::mem::replace(body, Vec::with_capacity(body.len())) {
        if let Statement::Construct(construct) = &mut statement {
            for inner in construct.form.bodies_mut() {
                flatten(ssa, inner);
            }
            if replace_with_selects(ssa, construct, body).is_some() {
                continue;
            }
        }
        body.push(statement);
    }
}

/// Before SPIR-V 1.4, one condition cannot choose between two vectors.
fn can_select(ssa: &Ssa, value: Id) -> bool {
    let is_number = ssa.type_of(value).and_then(|ty| ssa.number(ty)).is_some();
    is_number && (!ssa.shape_of(value).is_vector() || ssa.index.module.version() >= Version(1, 4))
}

/// Adds to `body` what replaces the construct, if anything can.
fn replace_with_selects(ssa: &mut Ssa, construct: &Construct, body: &mut Statements) -> Option<()> {
    let Form::If {
        condition,
        control,
        arms,
    } = &construct.form
    else {
        return None;
    };
    let edge_to_exit = |arm: &Statements| match arm[..] {
        [Statement::Jump(edge)] if ssa.edges[edge].join == construct.exit => Some(edge),
        _ => None,
    };
    let if_true = edge_to_exit(&arms[0])?;
    let if_false = edge_to_exit(&arms[1])?;
    let parameters = ssa.joins[construct.exit].parameters.clone();
    if control.contains(SelectionControl::DONT_FLATTEN)
        || !parameters.iter().all(|&it| can_select(ssa, it))
    {
        return None;
    }

    for (position, result) in parameters.into_iter().enumerate() {
        let [if_true, if_false] =
            [if_true, if_false].map(|edge| ssa.resolved(ssa.edges[edge].arguments[position]));
        let truth = |value| ssa.scalar(value).map(|it| it.unsigned() != 0);
        let is_boolean = ssa.type_of(result) == ssa.type_of(*condition);
        if is_boolean && truth(if_true) == Some(true) && truth(if_false) == Some(false) {
            ssa.values[result].origin = Origin::Same(*condition);
            continue;
        }
        let mut words = Vec::new();
        let select = Instruction::Select {
            result_type: ssa.type_of(result)?,
            result,
            condition: *condition,
            if_true,
            if_false,
        };
        select.encode(&mut words);
        let traits = Traits {
            references: References::AFTER_RESULT,
            has_result: true,
            effect: Effect::Pure,
            decorations: ssa.values[result].decorations,
            line: construct.line,
        };
        body.push(Statement::Op(ssa.redefine(result, &words, traits)));
    }
    Some(())
}
