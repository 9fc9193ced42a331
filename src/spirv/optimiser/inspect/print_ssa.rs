//! Prints the optimised functions.
//!
//! `L1(v2: u32):` is a join with its parameters, and `jump L1(5u)` is an edge to it. An arm that only goes to the end of
//! its selection, and passes nothing, is left out.

use rustc_hash::FxHashMap;

use super::printer::{Printer, case_heading, hints};
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::decorations::Decorations;
use crate::spirv::optimiser::ssa::{
    Construct, EdgeKey, Form, JoinKey, OpKey, Ssa, SsaFunction, Statement, Statements,
};

struct SsaPrinter<'a, 'b> {
    out: &'b mut Printer<'a>,
    labels: &'b mut FxHashMap<JoinKey, String>,
}

pub fn ssa_as_text(ssa: &Ssa, decorations: &Decorations, functions: &[SsaFunction]) -> String {
    let mut out = Printer::new(ssa, decorations);
    let mut printer = SsaPrinter {
        out: &mut out,
        labels: &mut FxHashMap::default(),
    };
    for function in functions {
        printer.function(function);
    }
    out.text
}

impl SsaPrinter<'_, '_> {
    fn indented(&mut self, heading: &str, print: impl FnOnce(&mut SsaPrinter)) {
        let labels = &mut *self.labels;
        self.out
            .indented(heading, |out| print(&mut SsaPrinter { out, labels }));
    }

    fn function(&mut self, function: &SsaFunction) {
        let ssa = self.out.ssa;
        let name = self.out.name(function.id);
        let parameters = function.parameters.iter().filter_map(|&op| ssa.result(op));
        let parameters = Vec::from_iter(parameters.map(|it| self.out.typed(it, ssa.type_of(it))));
        self.indented(
            &format!("function {name}({})", parameters.join(", ")),
            |printer| {
                for &variable in &function.variables {
                    printer.variable(variable);
                }
                printer.body(&function.body, None);
            },
        );
    }

    fn variable(&mut self, op: OpKey) {
        let ssa = self.out.ssa;
        if let Instruction::Variable {
            result,
            initializer,
            ..
        } = ssa.encoded(op).decode()
        {
            let declaration = self.out.typed(result, ssa.pointee(result));
            let initialiser = initializer.map(|it| format!(" = {}", self.out.name(it)));
            self.out.line(&format!(
                "variable {declaration}{}",
                initialiser.unwrap_or_default()
            ));
        }
    }

    fn label(&mut self, join: JoinKey) -> String {
        self.labels
            .entry(join)
            .or_insert_with(|| self.out.numbered("L"))
            .clone()
    }

    /// Gives a label with a list after it, unless that is empty.
    fn label_with(&mut self, join: JoinKey, list: &str) -> String {
        let label = self.label(join);
        if list.is_empty() {
            label
        } else {
            format!("{label}({list})")
        }
    }

    fn edge(&mut self, edge: EdgeKey) -> String {
        let edge = &self.out.ssa.edges[edge];
        let arguments = self.out.list(edge.arguments.iter().copied());
        self.label_with(edge.join, &arguments)
    }

    /// Prints the start of a join, if any line mentions it.
    fn join(&mut self, join: JoinKey) {
        let ssa = self.out.ssa;
        if self.labels.contains_key(&join) {
            let parameters = ssa.joins[join].parameters.iter();
            let parameters =
                Vec::from_iter(parameters.map(|&it| self.out.typed(it, ssa.type_of(it))));
            let line = self.label_with(join, &parameters.join(", ")) + ":";
            self.out.line(&line);
        }
    }

    fn is_plain_jump(&self, statement: &Statement, to: Option<JoinKey>) -> bool {
        let Statement::Jump(edge) = *statement else {
            return false;
        };
        let edge = &self.out.ssa.edges[edge];
        Some(edge.join) == to && edge.arguments.is_empty()
    }

    /// `onward` is the join that comes next, so that a jump to it goes without saying.
    fn body(&mut self, body: &Statements, onward: Option<JoinKey>) {
        let ssa = self.out.ssa;
        for statement in body {
            let line = match *statement {
                _ if self.is_plain_jump(statement, onward) => continue,
                Statement::Op(op) | Statement::Stop(op) => {
                    self.out
                        .instruction(ssa.encoded(op), ssa.result(op), ssa.traits(op));
                    continue;
                }
                Statement::Construct(ref construct) => {
                    self.construct(construct);
                    continue;
                }
                Statement::Jump(edge)
                | Statement::Latch {
                    back: edge,
                    test: None,
                } => format!("jump {}", self.edge(edge)),
                Statement::Latch {
                    back,
                    test: Some(test),
                } => {
                    let word = if test.repeats_on { "if" } else { "unless" };
                    let condition = self.out.name(test.condition);
                    format!(
                        "jump {} {word} {condition}, else {}",
                        self.edge(back),
                        self.edge(test.out)
                    )
                }
            };
            self.out.line(&line);
        }
    }

    fn construct(&mut self, construct: &Construct) {
        let ssa = self.out.ssa;
        let exit = Some(construct.exit);
        match &construct.form {
            Form::If {
                condition,
                control,
                arms,
            } => {
                let test = self.out.name(*condition) + &hints(control.iter_names().map(|it| it.0));
                let is_empty = arms
                    .each_ref()
                    .map(|arm| matches!(&arm[..], [only] if self.is_plain_jump(only, exit)));
                let headings = match is_empty {
                    [true, false] => [None, Some(format!("unless {test}"))],
                    [_, no_else] => [
                        Some(format!("if {test}")),
                        (!no_else).then(|| "else".into()),
                    ],
                };
                for (arm, heading) in arms.iter().zip(headings) {
                    if let Some(heading) = heading {
                        self.indented(&heading, |printer| printer.body(arm, exit));
                    }
                }
            }
            Form::Switch {
                selector,
                control,
                cases,
            } => {
                let selector =
                    self.out.name(*selector) + &hints(control.iter_names().map(|it| it.0));
                self.out.line(&format!("switch {selector}"));
                for case in cases {
                    let join = ssa.edges[case.entry].join;
                    let mut heading = case_heading(&case.values, case.is_default);
                    if ssa.joins[join].edges.len() > 1 {
                        heading += &format!(" to {}", self.edge(case.entry));
                    }
                    self.indented(&heading, |printer| {
                        printer.join(join);
                        printer.body(&case.body, exit);
                    });
                }
            }
            Form::Loop {
                control,
                entry,
                body,
                next,
                continuing,
                ..
            } => {
                let heading = format!(
                    "loop {}{}",
                    self.edge(*entry),
                    hints(control.iter_names().map(|it| it.0))
                );
                self.indented(&heading, |printer| {
                    printer.join(ssa.edges[*entry].join);
                    printer.body(body, Some(*next));
                    printer.join(*next);
                    printer.body(continuing, None);
                });
            }
        }
        self.join(construct.exit);
    }
}
