//! Which functions call which, and which of them stay functions.

use rspirv::spirv::{FunctionControl, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::original::can_be_carried;
use super::tree::{LiftedFunction, each_original};
use crate::spirv::binary::Id;
use crate::spirv::ir::{Index, Instruction};
use crate::spirv::optimiser::budget::Budget;

#[derive(Default)]
struct Caller {
    /// A function is listed once for each call of it.
    callees: Vec<Id>,
    /// The functions that an instruction other than a call names, such as the decoders of a cooperative matrix.
    callbacks: Vec<Id>,
    instructions: usize,
}

pub struct CallGraph {
    callers: FxHashMap<Id, Caller>,
}

impl CallGraph {
    pub fn of(index: &Index, functions: &[LiftedFunction]) -> Self {
        let describe = |function: &LiftedFunction| {
            let mut caller = Caller::default();
            each_original(&function.body, &mut |original| {
                caller.instructions += 1;
                caller.callees.extend(original.callee());
                // Of the instructions in the grammar's core, only a call names a function.
                if original.encoded.opcode().0 > Op::PtrDiff as u16 {
                    let unexplained = original
                        .traits
                        .references
                        .unexplained(original.encoded.words());
                    let named = original.operands().chain(unexplained);
                    caller
                        .callbacks
                        .extend(named.filter(|&id| index.is(id, Op::Function)));
                }
            });
            (function.id, caller)
        };
        let callers = functions.iter().map(describe).collect();
        Self { callers }
    }

    pub fn callees(&self, function: Id) -> &[Id] {
        self.callers
            .get(&function)
            .map_or(&[], |caller| &caller.callees)
    }

    /// Gives `starts`, and then every other function that they lead to.
    pub fn reachable(&self, starts: &[Id]) -> Vec<Id> {
        let mut found = starts.to_vec();
        let mut seen = FxHashSet::from_iter(starts.iter().copied());
        let mut position = 0;
        while let Some(function) = found.get(position) {
            position += 1;
            if let Some(caller) = self.callers.get(function) {
                let named = caller.callees.iter().chain(&caller.callbacks);
                found.extend(named.filter(|&&id| seen.insert(id)));
            }
        }
        found
    }

    pub fn is_callback(&self, function: Id) -> bool {
        self.callers
            .values()
            .any(|caller| caller.callbacks.contains(&function))
    }

    /// Gives those of `functions` that make the module larger if each call of them is inlined.
    pub fn costly_to_inline(&self, functions: &[Id]) -> Vec<Id> {
        let mut calls = FxHashMap::<Id, usize>::default();
        for &callee in functions
            .iter()
            .flat_map(|&function| self.callees(function))
        {
            *calls.entry(callee).or_default() += 1;
        }
        let is_tiny =
            |it: &Caller| it.callees.is_empty() && it.instructions <= Budget::TINY_FUNCTION;
        let is_costly = |function: &Id| {
            calls.get(function).is_some_and(|&count| count > 1)
                && !self.callers.get(function).is_some_and(is_tiny)
        };
        functions.iter().copied().filter(is_costly).collect()
    }
}

/// Gives the type of a function's result, if it has one.
pub fn result_type(index: &Index, function: Id) -> Option<Id> {
    index
        .type_of(function)
        .filter(|&ty| !index.is(ty, Op::TypeVoid))
}

/// Whether the function lets itself be inlined, and has a result that can leave its body.
pub fn can_inline(index: &Index, function: Id) -> bool {
    let Some(Instruction::Function {
        function_control, ..
    }) = index.get(function)
    else {
        return false;
    };
    !function_control.contains(FunctionControl::DONT_INLINE)
        && result_type(index, function).is_none_or(|ty| can_be_carried(index, ty))
}
