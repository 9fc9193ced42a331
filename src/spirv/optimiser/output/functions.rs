//! Writes the blocks of the optimised functions, and puts the module together.

use rustc_hash::FxHashMap;

use super::layout::{BlockName, BlockOrder, Ending, Heading, LaidBlock};
use super::names::Renamer;
use super::phi_order::PhiOrder;
use crate::spirv::binary::{Encoded, Id, Module};
use crate::spirv::ir::{Instruction, PhiSource};
use crate::spirv::optimiser::declined::{Declined, Result};
use crate::spirv::optimiser::input::Input;
use crate::spirv::optimiser::ssa::{JoinKey, Number, OpKey, Shape, Ssa, SsaCase, SsaFunction};
use crate::spirv::optimiser::traits::SourceLine;

/// A phi has two words for each edge, and no instruction has more than 65,535.
const MOST_EDGES: usize = (u16::MAX as usize - 3) / 2;

struct FunctionWriter<'a> {
    names: Renamer<'a>,
    labels: FxHashMap<BlockName, Id>,
    /// The words of all functions so far.
    words: Vec<u32>,
    line: Option<SourceLine>,
}

/// With `debug`, lines and the names of what remains are kept.
pub fn write_module(
    input: &Input,
    ssa: &Ssa,
    functions: &[SsaFunction],
    debug: bool,
) -> Result<Module> {
    let mut writer = FunctionWriter {
        names: Renamer::new(input, ssa, debug),
        labels: FxHashMap::default(),
        words: Vec::new(),
        line: None,
    };
    for &entry_point in &input.globals.entry_points {
        writer.names.keep(entry_point);
    }
    // A function is left out if all the code that named it has gone.
    let mut unwritten = Vec::from_iter(functions);
    while let Some(position) = unwritten.iter().position(|it| writer.names.is_kept(it.id)) {
        writer.function(unwritten.remove(position))?;
    }
    let FunctionWriter {
        mut names, words, ..
    } = writer;
    names.write_globals();
    let mut editor = names.editor;
    let mut rest = &words[..];
    while !rest.is_empty() {
        let encoded = Encoded::at_start_of(rest);
        editor.copy(encoded);
        rest = &rest[encoded.words().len()..];
    }
    for &encoded in &input.trailing {
        editor.copy(encoded);
    }
    (editor.bound() <= Id::LIMIT)
        .then(|| editor.finish())
        .ok_or(Declined::TooLarge)
}

impl FunctionWriter<'_> {
    fn label(&mut self, block: BlockName) -> Id {
        *self
            .labels
            .entry(block)
            .or_insert_with(|| self.names.editor.new_id())
    }

    fn emit(&mut self, instruction: Instruction) {
        instruction.encode(&mut self.words);
    }

    fn at_line(&mut self, line: Option<SourceLine>) {
        if let Some(line) = line.filter(|_| self.names.debug && line != self.line) {
            let module = self.names.input.index.module;
            self.words
                .extend_from_slice(module.instruction_at(line.offset()).words());
            self.line = Some(line);
        }
    }

    fn op(&mut self, op: OpKey) {
        self.at_line(self.names.ssa.traits(op).line);
        self.names.append(op, &mut self.words);
    }

    fn function(&mut self, function: &SsaFunction) -> Result {
        let ssa = self.names.ssa;
        let order = BlockOrder::of(ssa, &function.body);
        let phi_order = PhiOrder::of(ssa, &order);
        self.labels.clear();
        let declaration = ssa
            .definition(function.id)
            .ok_or(Declined::Malformed(function.id))?;
        self.words.extend_from_slice(declaration.words());
        for &parameter in &function.parameters {
            self.names.append(parameter, &mut self.words);
        }
        let mut variables = &function.variables[..];
        for block in &order.blocks {
            let result = self.label(block.name);
            self.emit(Instruction::Label { result });
            self.line = None;
            if let BlockName::Join(join) = block.name {
                self.phis(join, &order, &phi_order)?;
            }
            for &variable in std::mem::take(&mut variables) {
                self.names.append(variable, &mut self.words);
            }
            for &op in &block.ops {
                self.op(op);
            }
            self.at_line(block.line_of_ending);
            self.heading(block);
            self.ending(block);
        }
        self.emit(Instruction::FunctionEnd {});
        Ok(())
    }

    fn phis(&mut self, key: JoinKey, order: &BlockOrder, phi_order: &PhiOrder) -> Result {
        let ssa = self.names.ssa;
        let join = &ssa.joins[key];
        if join.edges.len() > MOST_EDGES {
            return Err(Declined::TooLarge);
        }
        for position in phi_order.positions(ssa, key) {
            let parameter = join.parameters[position];
            let source = |(edge, argument)| PhiSource {
                value: self.names.id(argument),
                block: self.label(order.starts_of_edges[edge]),
            };
            let sources = &Vec::from_iter(
                join.edges
                    .iter()
                    .zip(ssa.arguments(key, position))
                    .map(source),
            );
            let result_type = self
                .names
                .id(ssa.type_of(parameter).expect("a parameter has a type"));
            let result = self.names.id(parameter);
            self.emit(Instruction::Phi {
                result_type,
                result,
                sources,
            });
        }
        Ok(())
    }

    fn heading(&mut self, block: &LaidBlock) {
        let merge = match block.heading {
            Some(Heading::Selection { exit, control }) => Instruction::SelectionMerge {
                merge_block: self.label(BlockName::Join(exit)),
                selection_control: control,
            },
            Some(Heading::Loop {
                exit,
                next,
                control,
                control_parameters,
            }) => Instruction::LoopMerge {
                merge_block: self.label(BlockName::Join(exit)),
                continue_target: self.label(BlockName::Join(next)),
                loop_control: control,
                parameters: control_parameters,
            },
            None => return,
        };
        self.emit(merge);
    }

    fn ending(&mut self, block: &LaidBlock) {
        let terminator = match block.ending {
            Ending::Branch(target) => Instruction::Branch {
                target_label: self.label(target),
            },
            Ending::Conditional { condition, targets } => Instruction::BranchConditional {
                condition: self.names.id(condition),
                true_label: self.label(targets[0]),
                false_label: self.label(targets[1]),
                branch_weights: &[],
            },
            Ending::Switch { selector, cases } => return self.switch(selector, cases),
            Ending::Stop(op) => return self.op(op),
            Ending::Unreachable => Instruction::Unreachable {},
        };
        self.emit(terminator);
    }

    fn switch(&mut self, selector: Id, cases: &[SsaCase]) {
        let ssa = self.names.ssa;
        let is_wide = matches!(
            ssa.shape_of(selector),
            Shape::Scalar(Some(Number::Integer { width: 64, .. }))
        );
        let mut default = None;
        let mut words = Vec::new();
        for case in cases {
            let label = self.label(BlockName::Join(ssa.edges[case.entry].join));
            default = default.or(case.is_default.then_some(label));
            for &value in &case.values {
                words.push(value as u32);
                words.extend(is_wide.then_some((value >> 32) as u32));
                words.push(label.0);
            }
        }
        let selector = self.names.id(selector);
        self.emit(Instruction::Switch {
            selector,
            default: default.expect("a switch has a default"),
            cases: words[..].into(),
        });
    }
}
