//! Starts the walk at a function that stays, and inlines calls.

use super::walker::{Flow, Interruption, Meaning, Walked, Walker};
use crate::spirv::binary::Id;
use crate::spirv::optimiser::declined::Declined;
use crate::spirv::optimiser::input::Original;
use crate::spirv::optimiser::input::tree::{LiftedFunction, Local, LocalKind};
use crate::spirv::optimiser::ssa::SsaFunction;

impl<'a> Walker<'a, '_> {
    pub fn standalone(mut self, function: &LiftedFunction<'a>) -> Walked<SsaFunction> {
        let mut parameters = Vec::new();
        for parameter in &function.parameters {
            let op = self
                .out
                .ssa
                .add_op(parameter.encoded.words(), parameter.traits);
            if let Some((theirs, ours)) = parameter.result().zip(self.out.ssa.result(op)) {
                self.out.ssa.values[ours].namesake = Some(theirs);
                self.meanings[theirs] = Meaning::Value(ours);
            }
            parameters.push(op);
        }
        if self.input.globals.entry_points.contains(&function.id) {
            for variable in &self.input.unshared_variables {
                let kind = LocalKind::Variable {
                    initialiser: variable.initialiser,
                    is_assigned_once: false,
                };
                self.open(Local {
                    id: variable.id,
                    kind,
                });
            }
        }
        self.walk(&function.body)?;
        self.merge_joined_storage();
        self.spending.measure(self.out.ssa);
        Ok(SsaFunction {
            id: function.id,
            parameters,
            variables: self.variables,
            body: self.out.statements,
        })
    }

    /// `call` is the result of the call.
    pub fn inline(&mut self, function: Id, arguments: &[Id], call: Id) -> Walked<Flow> {
        let input = self.input;
        if !input.costly_to_inline.is_empty() && self.spending.is_over_module_budget(self.out.ssa) {
            self.refuse_unrolling()?;
            return Err(Interruption::NeedsCalls {
                functions: input.costly_to_inline.clone(),
                otherwise: Declined::TooLarge,
            });
        }
        let callee = &input.inlined[&function];
        if arguments.len() != callee.function.parameters.len() {
            return Err(Interruption::Declined(Declined::Malformed(function)));
        }
        let parameters = callee
            .function
            .parameters
            .iter()
            .filter_map(Original::result);
        for (parameter, &argument) in parameters.zip(arguments) {
            self.meanings[parameter] = self.meanings[argument];
        }
        let outer = self.calls;
        self.calls = self.demotions.through(outer, call);
        let flow = self.walk(&callee.function.body)?;
        self.calls = outer;
        if let Some(result) = callee.result.filter(|_| flow == Flow::Onward) {
            let value = self.value(result);
            self.forward(call, value);
        }
        Ok(flow)
    }
}
