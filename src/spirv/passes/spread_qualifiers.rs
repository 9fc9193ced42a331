//! Gives a variable the `Volatile` and `Coherent` of each parameter that it is passed as.
//!
//! Inlining does away with parameters, and would take their decorations along.

use std::collections::{BTreeSet, HashMap};

use rspirv::spirv::{Decoration, Op, StorageClass};

use crate::spirv::binary::{Id, Module};
use crate::spirv::ir::{Editor, Index, Instruction};

const QUALIFIERS: [Decoration; 2] = [Decoration::Volatile, Decoration::Coherent];

/// `None` if no variable lacks any.
pub fn spread_qualifiers(index: &Index) -> Option<Module> {
    let mut waiting =
        Vec::from_iter(
            index
                .module
                .every_global(Op::Decorate)
                .filter_map(|found| match found {
                    Instruction::Decorate {
                        target, decoration, ..
                    } if QUALIFIERS.contains(&decoration)
                        && index.is(target, Op::FunctionParameter) =>
                    {
                        Some((target, decoration))
                    }
                    _ => None,
                }),
        );
    if waiting.is_empty() {
        return None;
    }
    let arguments = arguments_of_parameters(index.module);
    let mut reached = BTreeSet::new();
    while let Some((parameter, decoration)) = waiting.pop() {
        let roots = arguments.get(&parameter).into_iter().flatten();
        let roots = roots.map(|&argument| (index.root_of(argument), decoration));
        waiting.extend(roots.filter(|&root| reached.insert(root)));
    }
    reached.retain(|&(id, decoration)| {
        let is_global = !matches!(
            index.pointee(id),
            Some((StorageClass::Function | StorageClass::Private, _))
        );
        index.is(id, Op::Variable) && is_global && !index.is_decorated(id, None, decoration)
    });
    (!reached.is_empty()).then(|| {
        let mut editor = Editor::for_copy_of(index.module);
        for encoded in index.module.instructions() {
            editor.copy(encoded);
        }
        for (variable, decoration) in reached {
            editor.decorate(variable, decoration, &[]);
        }
        editor.finish()
    })
}

fn arguments_of_parameters(module: &Module) -> HashMap<Id, Vec<Id>> {
    let mut parameters: HashMap<Id, Vec<Id>> = HashMap::new();
    let mut calls = Vec::new();
    let mut current = Id(0);
    for encoded in module.code() {
        match encoded.decode() {
            Instruction::Function { result, .. } => current = result,
            Instruction::FunctionParameter { result, .. } => {
                parameters.entry(current).or_default().push(result)
            }
            Instruction::FunctionCall {
                function,
                arguments,
                ..
            } => calls.push((function, arguments)),
            _ => {}
        }
    }
    let mut found: HashMap<Id, Vec<Id>> = HashMap::new();
    for (function, arguments) in calls {
        for (&parameter, &argument) in parameters
            .get(&function)
            .into_iter()
            .flatten()
            .zip(arguments)
        {
            found.entry(parameter).or_default().push(argument);
        }
    }
    found
}
