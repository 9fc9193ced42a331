//! Turns a selection whose arms only compute a few harmless values into `OpSelect`.

use rspirv::spirv::SelectionControl;

use super::code::{Body, Code, Construct, Form, Op, Origin, Statement};
use super::effects::Effect;
use crate::manifest::target::Version;
use crate::spirv::binary::{Id, References};
use crate::spirv::ir::Instruction;

/// Of one arm. Every invocation runs them afterwards.
const MOST_INSTRUCTIONS: usize = 6;

pub fn flatten(code: &mut Code, body: &mut Body) {
    for mut statement in std::mem::take(body) {
        if let Statement::Construct(construct) = &mut statement {
            construct
                .form
                .bodies()
                .into_iter()
                .for_each(|inner| flatten(code, inner));
            if select(code, construct, body).is_some() {
                continue;
            }
        }
        body.push(statement);
    }
}

/// Before SPIR-V 1.4, one condition cannot choose between two vectors.
fn can_select(code: &Code, ty: Id) -> bool {
    let is_scalar = |ty| {
        matches!(
            code.get(ty),
            Some(
                Instruction::TypeBool { .. }
                    | Instruction::TypeInt { .. }
                    | Instruction::TypeFloat { encoding: None, .. }
            )
        )
    };
    is_scalar(ty)
        || (code.index.module.version() >= Version(1, 4) && is_scalar(code.index.components(ty).0))
}

/// Adds to `body` what replaces the construct, if anything can.
fn select(code: &mut Code, construct: &mut Construct, body: &mut Body) -> Option<()> {
    let Form::If {
        condition,
        control,
        arms,
    } = &mut construct.form
    else {
        return None;
    };
    let is_harmless = |statement: &Statement| matches!(statement, Statement::Op(op) if code.ops[*op].effect == Effect::Harmless);
    let edge_of = |arm: &Body| match arm.split_last()? {
        (&Statement::Jump(edge), rest)
            if code.edges[edge].join == construct.exit
                && rest.len() <= MOST_INSTRUCTIONS
                && rest.iter().all(is_harmless) =>
        {
            Some(edge)
        }
        _ => None,
    };
    let (edges, parameters) = (
        [edge_of(&arms[0])?, edge_of(&arms[1])?],
        code.joins[construct.exit].parameters.clone(),
    );
    if control.contains(SelectionControl::DONT_FLATTEN)
        || !parameters
            .iter()
            .all(|&parameter| can_select(code, code.type_of(parameter)))
    {
        return None;
    }
    for arm in arms {
        arm.pop();
        body.append(arm);
    }
    for (place, result) in parameters.into_iter().enumerate() {
        let ([if_true, if_false], start) = (
            edges.map(|edge| code.edges[edge].arguments[place]),
            code.words.len() as u32,
        );
        Instruction::Select {
            result_type: code.type_of(result),
            result,
            condition: *condition,
            if_true,
            if_false,
        }
        .encode(&mut code.words);
        let number = code.ops.len();
        let value = code.value_mut(result);
        value.origin = Origin::Op(number);
        let style = value.style;
        code.ops.push(Op {
            start,
            result: Some(result),
            references: References::AFTER_RESULT,
            effect: Effect::Harmless,
            style,
            line: construct.line,
        });
        body.push(Statement::Op(number));
    }
    Some(())
}
