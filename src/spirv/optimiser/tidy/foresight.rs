//! Estimates which values a driver can turn into constants, once it knows the specialisation constants and has unrolled
//! loops. An array whose indexes are all of that kind ends up in registers, and any other in memory.

use rspirv::spirv::LoopControl;

use crate::spirv::binary::Id;
use crate::spirv::optimiser::effects::Effect;
use crate::spirv::optimiser::ssa::{
    Construct, Form, JoinKey, Ssa, SsaFunction, Statement, Statements,
};
use crate::spirv::optimiser::table::Table;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It follows from constants, and from the counters of loops that ask to be unrolled.
    Constant,
    /// It also follows from the counters of loops that the driver may choose to unroll.
    Likely,
    Varying,
}

pub struct Foresight<'a, 'b> {
    ssa: &'b Ssa<'a>,
    values: Table<Id, Certainty>,
    has_changed: bool,
}

impl<'a, 'b> Foresight<'a, 'b> {
    pub fn of(ssa: &'b Ssa<'a>, function: &SsaFunction) -> Self {
        let mut foresight = Self {
            ssa,
            values: Table::filled(ssa.values.len(), Certainty::Constant),
            has_changed: true,
        };
        for parameter in function.parameters.iter().filter_map(|&op| ssa.result(op)) {
            foresight.values[parameter] = Certainty::Varying;
        }
        while std::mem::take(&mut foresight.has_changed) {
            foresight.body(&function.body);
        }
        foresight
    }

    pub fn of_value(&self, value: Id) -> Certainty {
        self.values[self.ssa.resolved(value)]
    }

    /// Gives how sure it is that a construct disappears: that its branch is decided, or that it is unrolled.
    pub fn of_construct(&self, construct: &Construct) -> Certainty {
        let Form::Loop {
            control,
            body,
            continuing,
            ..
        } = &construct.form
        else {
            return construct
                .form
                .chooser()
                .map_or(Certainty::Varying, |it| self.of_value(it));
        };
        let leaves = |arm: &Statements| matches!(arm[..], [Statement::Jump(edge)] if self.ssa.edges[edge].join == construct.exit);
        let tests = body
            .iter()
            .chain(continuing)
            .filter_map(|statement| match statement {
                Statement::Construct(inner) if inner.form.bodies().any(leaves) => {
                    inner.form.chooser()
                }
                Statement::Latch { test, .. } => test.map(|it| it.condition),
                _ => None,
            });
        // One test that can be counted limits the turns, whatever the others do.
        let count = tests
            .map(|it| self.of_value(it))
            .min()
            .unwrap_or(Certainty::Varying);
        count.max(match *control {
            it if it.contains(LoopControl::UNROLL) => Certainty::Constant,
            it if it.contains(LoopControl::DONT_UNROLL) => Certainty::Varying,
            _ => Certainty::Likely,
        })
    }

    fn raise(&mut self, value: Id, to: Certainty) {
        self.has_changed |= to > self.values[value];
        self.values[value] = self.values[value].max(to);
    }

    fn body(&mut self, body: &Statements) {
        let ssa = self.ssa;
        for statement in body {
            match *statement {
                Statement::Op(op) => {
                    let operands = ssa.operands(op).map(|it| self.of_value(it));
                    let certainty = match ssa.traits(op).effect == Effect::Pure {
                        true => operands.max().unwrap_or(Certainty::Constant),
                        false => Certainty::Varying,
                    };
                    // Only a parameter can bring a value to an earlier point, so this needs no further round.
                    if let Some(result) = ssa.result(op) {
                        self.values[result] = certainty;
                    }
                }
                Statement::Construct(ref construct) => {
                    for inner in construct.form.bodies() {
                        self.body(inner);
                    }
                    let own = self.of_construct(construct);
                    for join in ssa.joins_of(construct) {
                        self.join(join, own);
                    }
                }
                _ => {}
            }
        }
    }

    fn join(&mut self, join: JoinKey, of_construct: Certainty) {
        let ssa = self.ssa;
        for (position, &parameter) in ssa.joins[join].parameters.iter().enumerate() {
            let arguments = ssa.arguments(join, position).map(|it| self.of_value(it));
            self.raise(parameter, arguments.fold(of_construct, Certainty::max));
        }
    }
}
