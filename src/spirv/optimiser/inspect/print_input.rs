//! Prints the functions of the input as they have been lifted. `L1:` follows the construct that `jump L1` leaves.

use rustc_hash::FxHashMap;

use super::printer::{Printer, case_heading, hints};
use crate::spirv::optimiser::input::Input;
use crate::spirv::optimiser::input::tree::{Label, LiftedFunction, Local, LocalKind, Node};
use crate::spirv::optimiser::ssa::Ssa;

struct InputPrinter<'a, 'b> {
    out: &'b mut Printer<'a>,
    labels: &'b mut FxHashMap<Label, String>,
}

pub fn input_as_text(input: &Input) -> String {
    let globals = Ssa::new(input.index);
    let mut out = Printer::new(&globals, &input.decorations);
    let mut printer = InputPrinter {
        out: &mut out,
        labels: &mut FxHashMap::default(),
    };
    for function in &input.standalone {
        printer.function("function", function);
    }
    let mut inlined = Vec::from_iter(input.inlined.values().map(|it| &it.function));
    inlined.sort_by_key(|function| function.id);
    for function in inlined {
        printer.function("inlined", function);
    }
    out.text
}

impl InputPrinter<'_, '_> {
    fn function(&mut self, kind: &str, function: &LiftedFunction) {
        let name = self.out.name(function.id);
        let parameters = self
            .out
            .list(function.parameters.iter().filter_map(|it| it.result()));
        self.body(
            &format!("{kind} {name}({parameters})"),
            &function.body,
            None,
        );
    }

    /// `onward` is the label that comes next, so that a jump to it goes without saying.
    fn body(&mut self, heading: &str, nodes: &[Node], onward: Option<Label>) {
        let labels = &mut *self.labels;
        self.out.indented(heading, |out| {
            let mut printer = InputPrinter { out, labels };
            for node in nodes
                .iter()
                .filter(|it| !matches!(it, Node::Jump(label) if Some(*label) == onward))
            {
                printer.node(node);
            }
        });
    }

    /// Prints a label, if a jump mentions it.
    fn label(&mut self, label: Label) {
        if let Some(name) = self.labels.get(&label) {
            self.out.line(&format!("{name}:"));
        }
    }

    fn local(&mut self, local: Local) -> String {
        let name = self.out.name(local.id);
        match local.kind {
            LocalKind::Variable {
                is_assigned_once: true,
                ..
            } => format!("open {name}, assigned once"),
            _ => format!("open {name}"),
        }
    }

    fn node(&mut self, node: &Node) {
        let line = match *node {
            Node::Original(it) | Node::Stop(it) => {
                return self.out.instruction(it.encoded, it.result(), it.traits);
            }
            Node::Open(local) => self.local(local),
            Node::Set { carrier, value } => format!("set {}", self.out.list([carrier, value])),
            Node::SetFlag { carrier, value } => format!("set {}, {value}", self.out.name(carrier)),
            Node::Get { result, carrier } => {
                format!("{} = get {}", self.out.name(result), self.out.name(carrier))
            }
            Node::Jump(label) => format!(
                "jump {}",
                self.labels
                    .entry(label)
                    .or_insert_with(|| self.out.numbered("L"))
            ),
            Node::Latch(None) => "repeat".into(),
            Node::Latch(Some(test)) => {
                let word = if test.repeats_on { "if" } else { "unless" };
                format!("repeat {word} {}", self.out.name(test.condition))
            }
            Node::Return(value) => format!("return {}", self.out.list(value)).trim_end().into(),
            Node::Unreachable => "unreachable".into(),
            _ => return self.construct(node),
        };
        self.out.line(&line);
    }

    fn construct(&mut self, node: &Node) {
        match node {
            Node::If(it) => {
                let heading = format!(
                    "if {}{}",
                    self.out.name(it.condition),
                    hints(it.control.iter_names().map(|it| it.0))
                );
                self.body(&heading, &it.arms[0], Some(it.exit));
                self.body("else", &it.arms[1], Some(it.exit));
                self.label(it.exit);
            }
            Node::Switch(it) => {
                let heading = format!("switch {}", self.out.name(it.selector));
                self.out.line(&heading);
                for case in &it.cases {
                    self.label(case.entry);
                    self.body(
                        &case_heading(&case.values, case.is_default),
                        &case.body,
                        Some(it.exit),
                    );
                }
                self.label(it.exit);
            }
            Node::Scope { exit, body } => {
                self.body("scope", body, Some(*exit));
                self.label(*exit);
            }
            Node::Loop(it) => {
                let writes = self.out.list(it.writes.iter().copied());
                let heading = format!(
                    "loop{}, which writes {writes}",
                    hints(it.control.iter_names().map(|it| it.0))
                );
                self.body(&heading, &it.body, Some(it.next));
                self.label(it.next);
                self.body("continuing", &it.continuing, None);
                self.label(it.exit);
            }
            _ => {}
        }
    }
}
