//! Makes a copy of a module that reports, in a buffer of its own, the hazards that a run meets.

mod hazard;
mod indexes;
mod long_loops;
mod operations;
mod races;
mod recorder;

use std::collections::HashSet;

use rspirv::spirv::Op;

pub use self::hazard::{Hazard, Hazards};
pub use self::indexes::Bounds;
use self::long_loops::LoopLimit;
use self::races::Races;
use self::recorder::Recorder;
use super::word_buffer::copy_listing;
use crate::spirv::binary::{Id, Module, ParseError};
use crate::spirv::ir::{Index, Instruction, Slot};

#[derive(Clone, Copy)]
pub struct Options {
    /// Where the buffer is bound.
    pub slot: Slot,
    /// Turns of all loops in one invocation, after which each is made to end.
    pub loop_budget: u32,
    /// Whether invocations run side by side.
    pub races: bool,
    pub bounds: Bounds,
}

impl Options {
    pub fn buffer_size(&self) -> usize {
        4 * (races::FIRST_OWNER + if self.races { races::OWNERS } else { 2 }) as usize
    }
}

/// `None` when the module has nothing to check.
pub fn instrument(module: &Module, options: Options) -> Result<Option<Module>, ParseError> {
    let index = Index::new(module);
    let mut owned = Recorder::new(&index, options.slot);
    let recorder = &mut owned;
    let loop_limit = LoopLimit::new(recorder, options.loop_budget)?;
    let races = options.races.then(|| Races::new(recorder));
    let undefined = operations::after_constant_division_by_zero(&index);

    let mut entry_points = HashSet::new();
    for encoded in module.globals() {
        if let Instruction::EntryPoint { entry_point, .. } = encoded.decode() {
            entry_points.insert(entry_point);
        }
        copy_listing(&mut recorder.editor, module, encoded, &recorder.variables);
    }
    let mut in_entry_point = false;
    let mut needs_number = false;
    let mut merge = None;
    for encoded in module.code() {
        use Op::{ExtInst, FunctionParameter, Label, Line, NoLine, Phi, Variable};
        let may_lead = matches!(
            encoded.op(),
            Some(FunctionParameter | Label | Variable | Line | NoLine | ExtInst)
        );
        if !may_lead && std::mem::take(&mut needs_number) {
            races
                .iter()
                .for_each(|races| races.number_invocation(recorder));
        }
        if undefined.contains(&encoded.offset) && !encoded.is(Phi) && !encoded.is(Variable) {
            let always = recorder.editor.boolean(true);
            recorder.note_if(Hazard::DivisionByZero, always);
        }
        let mut safe_indexes: Vec<Id>;
        let mut instruction = encoded.decode();
        match &mut instruction {
            Instruction::Function { result, .. } => {
                in_entry_point = entry_points.contains(result);
                needs_number = in_entry_point;
            }
            // It must stand right before its branch, so it waits until the branch's check is in.
            Instruction::SelectionMerge { .. } | Instruction::LoopMerge { .. } => {
                merge = Some(encoded);
                continue;
            }
            Instruction::BranchConditional { condition, .. } => {
                *condition = loop_limit.condition(recorder, encoded.offset, *condition);
            }
            Instruction::Return {} if in_entry_point => recorder.report(),
            Instruction::Kill {}
            | Instruction::TerminateInvocation {}
            | Instruction::DemoteToHelperInvocation {} => {
                recorder.report();
            }
            Instruction::AccessChain { base, indexes, .. }
            | Instruction::InBoundsAccessChain { base, indexes, .. } => {
                safe_indexes = indexes.to_vec();
                options
                    .bounds
                    .check_chain(recorder, *base, &mut safe_indexes);
                *indexes = &safe_indexes;
            }
            Instruction::VectorExtractDynamic { vector, index, .. }
            | Instruction::VectorInsertDynamic { vector, index, .. } => {
                *index = indexes::check_component(recorder, *vector, *index).unwrap_or(*index);
            }
            _ => {
                races
                    .as_ref()
                    .and_then(|races| races.claim(recorder, encoded.decode()));
                operations::check(recorder, encoded.decode());
            }
        }
        if let Some(merge) = merge.take() {
            recorder.editor.copy(merge);
        }
        recorder.editor.emit(instruction);
    }
    Ok(owned.has_checks.then(|| owned.editor.finish()))
}
