//! Replaces the load of a whole structure or array by loads of the parts that are used. NVIDIA's driver does not
//! merge two loads of a whole array, and so repeats all the work that follows from them.
//!
//! A vector or a matrix is still loaded whole, since a driver can read that at once.

use rspirv::spirv::{Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::spirv::binary::{Encoded, Id, References};
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::decorations::DecorationSet;
use crate::spirv::optimiser::effects::Effect;
use crate::spirv::optimiser::ssa::{OpKey, Shape, Ssa, Statement, Statements};
use crate::spirv::optimiser::traits::Traits;

struct Aggregate {
    pointer: Id,
    /// If nothing can write it, each part is loaded where it is taken out. Otherwise all are loaded where the whole was.
    is_unchanging: bool,
    extractions: Vec<OpKey>,
}

type Aggregates = FxHashMap<Id, Aggregate>;

/// `uniform_buffers` are the variables of the storage class `Uniform` that cannot be written. Gives whether it has
/// changed anything, which leaves the whole loads dead.
pub fn narrow_loads(ssa: &mut Ssa, body: &mut Statements, uniform_buffers: &FxHashSet<Id>) -> bool {
    let mut aggregates = Aggregates::default();
    find(ssa, body, uniform_buffers, &mut aggregates);
    if !aggregates.is_empty() {
        replace(ssa, body, &aggregates);
    }
    !aggregates.is_empty()
}

/// Finds the aggregates that are only taken apart. A value is defined before it is used, even by a phi's edge.
fn find(ssa: &Ssa, body: &Statements, uniform_buffers: &FxHashSet<Id>, found: &mut Aggregates) {
    let pass_on = |edge, found: &mut Aggregates| {
        for &argument in &ssa.edges[edge].arguments {
            found.remove(&ssa.resolved(argument));
        }
    };
    for statement in body {
        match *statement {
            Statement::Op(op) | Statement::Stop(op) => {
                if !found.is_empty() {
                    for operand in ssa.operands(op) {
                        if !ssa.encoded(op).is(Op::CompositeExtract) {
                            found.remove(&operand);
                        } else if let Some(aggregate) = found.get_mut(&operand) {
                            aggregate.extractions.push(op);
                        }
                    }
                }
                found.extend(loaded_aggregate(ssa, op, uniform_buffers));
            }
            Statement::Jump(edge) => pass_on(edge, found),
            Statement::Latch { back, test } => {
                for edge in test.map(|it| it.out).into_iter().chain([back]) {
                    pass_on(edge, found);
                }
            }
            Statement::Construct(ref construct) => {
                for edge in construct.form.entries() {
                    pass_on(edge, found);
                }
                for inner in construct.form.bodies() {
                    find(ssa, inner, uniform_buffers, found);
                }
            }
        }
    }
}

/// Gives the result of a load that may be narrowed.
fn loaded_aggregate(
    ssa: &Ssa,
    op: OpKey,
    uniform_buffers: &FxHashSet<Id>,
) -> Option<(Id, Aggregate)> {
    let load = Some(ssa.encoded(op)).filter(|it| it.is(Op::Load))?;
    let is_aggregate = matches!(
        ssa.shape(load.result_type()?),
        Shape::Structure { .. } | Shape::Array { .. }
    );
    let Instruction::Load {
        result,
        pointer,
        memory_access: None,
        ..
    } = is_aggregate.then(|| load.decode())?
    else {
        return None;
    };
    let variable = ssa.variable_of(pointer)?;
    let is_unchanging = match ssa.storage_class(pointer)? {
        StorageClass::PushConstant => true,
        _ if uniform_buffers.contains(&variable) => true,
        StorageClass::StorageBuffer | StorageClass::Uniform
            if ssa.traits(op).effect == Effect::Reads =>
        {
            false
        }
        _ => return None,
    };
    // A pointer into an array of buffers may have to say that it is not uniform.
    let is_single = matches!(ssa.shape(ssa.pointee(variable)?), Shape::Structure { .. });
    let aggregate = Aggregate {
        pointer,
        is_unchanging,
        extractions: Vec::new(),
    };
    is_single.then_some((result, aggregate))
}

fn replace(ssa: &mut Ssa, body: &mut Statements, aggregates: &Aggregates) {
    for mut statement in std::mem::replace(body, Vec::with_capacity(body.len())) {
        match &mut statement {
            &mut Statement::Op(op) => {
                let loaded = ssa.result(op).and_then(|it| aggregates.get(&it));
                let taken_apart = ssa.operands(op).find_map(|it| aggregates.get(&it));
                if let Some(whole) = loaded.filter(|it| !it.is_unchanging) {
                    for &extraction in &whole.extractions {
                        body.extend(load_of_part(ssa, extraction, whole.pointer));
                    }
                } else if let Some(whole) = taken_apart {
                    if whole.is_unchanging {
                        body.extend(load_of_part(ssa, op, whole.pointer));
                    }
                    continue;
                }
            }
            Statement::Construct(construct) => {
                for inner in construct.form.bodies_mut() {
                    replace(ssa, inner, aggregates);
                }
            }
            _ => {}
        }
        body.push(statement);
    }
}

/// Gives the access chain and the load that take the place of an extraction.
fn load_of_part(ssa: &mut Ssa, op: OpKey, whole: Id) -> [Statement; 2] {
    let Instruction::CompositeExtract {
        result_type,
        result,
        indexes,
        ..
    } = ssa.encoded(op).decode()
    else {
        unreachable!("an aggregate with any other use is not narrowed");
    };
    let positions = indexes.to_vec();
    let path = Vec::from_iter(positions.into_iter().map(|position| ssa.uint(position)));
    let (base, indexes) = ssa.joined_chain(whole, &path);
    let pointer_type = ssa.pointer_type(
        ssa.storage_class(base)
            .expect("a chain starts at a pointer"),
        result_type,
    );
    let traits = ssa.traits(op);
    let with_traits = |instruction: Instruction, effect, decorations| {
        let mut words = Vec::new();
        instruction.encode(&mut words);
        let references = References::of(Encoded::at_start_of(&words));
        (
            words,
            Traits {
                references,
                effect,
                decorations,
                ..traits
            },
        )
    };
    let pointer = ssa.values.next_key();
    let chain = Instruction::AccessChain {
        result_type: pointer_type,
        result: pointer,
        base,
        indexes: &indexes,
    };
    let load = Instruction::Load {
        result_type,
        result,
        pointer,
        memory_access: None,
        parameters: &[],
    };
    let (words, chain_traits) = with_traits(chain, Effect::Pure, DecorationSet::NONE);
    let chain = ssa.add_op(&words, chain_traits);
    let (words, load_traits) = with_traits(load, Effect::Reads, traits.decorations);
    [chain, ssa.redefine(result, &words, load_traits)].map(Statement::Op)
}
