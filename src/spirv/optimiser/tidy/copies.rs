//! Lets two variables share their memory if one is copied whole to the other, which removes the copy. glslang makes
//! such copies before and after each call with an array as an argument.

use rspirv::spirv::Op;
use rustc_hash::FxHashSet;

use super::interference::{Candidate, Interference};
use super::variable_uses::{Heat, Indexing, VariableUses};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::ssa::{OpKey, Origin, Ssa, SsaFunction, Statement, Statements};
use crate::spirv::optimiser::table::Table;

/// The variables that share one memory. At first each is a group of its own.
struct Group {
    variable: Id,
    members: Vec<Candidate>,
    indexing: Option<Indexing>,
}

/// Gives whether it has removed a copy.
pub fn coalesce(ssa: &mut Ssa, function: &mut SsaFunction) -> bool {
    if function.variables.len() < 2 || !has_whole_copy(ssa, &function.body) {
        return false;
    }
    let VariableUses {
        variables,
        accesses,
        mut copies,
    } = VariableUses::of(ssa, function);
    let interference = Interference::of(ssa, &function.body, &accesses, variables.len());
    let mut leaders = Table::<Candidate, _>::from(Vec::from_iter(variables.keys()));
    let alone = |candidate| Group {
        variable: variables[candidate].id,
        members: vec![candidate],
        indexing: variables[candidate].indexing,
    };
    let mut groups = Table::<Candidate, _>::from(Vec::from_iter(variables.keys().map(alone)));
    copies.sort_by_key(|copy| std::cmp::Reverse(copy.heat));
    for copy in &copies {
        let kept = leaders[copy.source];
        let merged = leaders[copy.target];
        if kept == merged
            || !can_share(
                ssa,
                &groups[kept],
                &groups[merged],
                copy.heat,
                &interference,
            )
        {
            continue;
        }
        ssa.values[groups[merged].variable].origin = Origin::Same(groups[kept].variable);
        groups[kept].indexing = Indexing::together(groups[kept].indexing, groups[merged].indexing);
        for member in std::mem::take(&mut groups[merged].members) {
            leaders[member] = kept;
            groups[kept].members.push(member);
        }
    }
    let needless = copies
        .iter()
        .filter(|copy| leaders[copy.source] == leaders[copy.target]);
    let needless = FxHashSet::from_iter(needless.map(|copy| copy.store));
    remove_ops(&mut function.body, &needless);
    !needless.is_empty()
}

fn has_whole_copy(ssa: &Ssa, body: &Statements) -> bool {
    let is_variable = |pointer| {
        ssa.definition(pointer)
            .is_some_and(|it| it.is(Op::Variable))
    };
    let is_whole_load = |value| matches!(ssa.made_by(Op::Load, value), Some(Instruction::Load { pointer, .. }) if is_variable(pointer));
    body.iter().any(|statement| match statement {
        &Statement::Op(op) => ssa
            .plain_store(op)
            .is_some_and(|(pointer, value)| is_variable(pointer) && is_whole_load(value)),
        Statement::Construct(construct) => construct
            .form
            .bodies()
            .any(|inner| has_whole_copy(ssa, inner)),
        _ => false,
    })
}

fn can_share(
    ssa: &Ssa,
    a: &Group,
    b: &Group,
    heat_of_copy: Heat,
    interference: &Interference,
) -> bool {
    // Sharing with one that has to be in memory takes the registers from one that need not. That pays only if the copy
    // runs more often than the accesses that become slower.
    let loses = |own: Indexing, other: Indexing| {
        own.certainty < other.certainty && own.heat >= heat_of_copy
    };
    let is_slower = a
        .indexing
        .zip(b.indexing)
        .is_some_and(|(a, b)| loses(a, b) || loses(b, a));
    let interferes = |&ours: &Candidate| {
        b.members
            .iter()
            .any(|&theirs| interference.is_between(ours, theirs))
    };
    !is_slower
        && ssa.values[a.variable].decorations == ssa.values[b.variable].decorations
        && !a.members.iter().any(interferes)
}

fn remove_ops(body: &mut Statements, needless: &FxHashSet<OpKey>) {
    body.retain(|statement| !matches!(statement, Statement::Op(op) if needless.contains(op)));
    for statement in body {
        if let Statement::Construct(construct) = statement {
            for inner in construct.form.bodies_mut() {
                remove_ops(inner, needless);
            }
        }
    }
}
