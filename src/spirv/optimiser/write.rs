//! Writes the optimised functions, and those globals of the module that are still needed.

use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};
use rustc_hash::FxHashMap;

use super::blocks::{Block, End, Label, Layout, Merge};
use super::code::{Code, Function, NO_ID, Origin, result_place};
use super::declined::{Declined, Result};
use super::source::Source;
use crate::spirv::binary::{Encoded, Id, Module, References};
use crate::spirv::ir::{Editor, Instruction, PhiSource};

struct Writer<'a> {
    source: &'a Source<'a>,
    code: &'a Code<'a>,
    debug: bool,
    editor: Editor,
    /// By id, what each value that is written has become, or `NO_ID`. A global that is needed stays itself.
    ids: Vec<Id>,
    labels: FxHashMap<Label, Id>,
    /// The functions.
    words: Vec<u32>,
    line: u32,
}

pub fn module(source: &Source, code: &Code, functions: &[Function], debug: bool) -> Result<Module> {
    let mut writer = Writer {
        source,
        code,
        debug,
        editor: Editor::for_copy_of(source.index.module),
        ids: vec![NO_ID; code.bound()],
        labels: FxHashMap::default(),
        words: Vec::new(),
        line: 0,
    };
    functions
        .iter()
        .try_for_each(|function| writer.function(function))?;
    Ok(writer.finish())
}

impl Writer<'_> {
    /// What an id is in the new module. The first mention brings in what it needs.
    fn id(&mut self, id: Id) -> Id {
        if self
            .ids
            .get(id.index())
            .is_some_and(|&known| known == NO_ID)
        {
            let Some(value) = self.code.value(id) else {
                self.keep(id);
                return id;
            };
            let target = self.editor.new_id();
            self.ids[id.index()] = target;
            for &(decoration, parameters) in self.source.styles.decorations(value.style) {
                self.editor.decorate(target, decoration, parameters);
            }
            if self.debug
                && let Some(name) = self.source.index.name_text(value.namesake)
            {
                self.editor.add(Instruction::Name { target, name });
            }
            if let Origin::Declared(op) = value.origin {
                let words = self.renamed(op);
                self.editor.add(Encoded::at_start_of(&words).decode());
            }
        }
        self.ids.get(id.index()).copied().unwrap_or(id)
    }

    /// Keeps a global, and those that it refers to.
    fn keep(&mut self, global: Id) {
        let (index, mut waiting) = (self.source.index, vec![global]);
        while let Some(id) = waiting.pop() {
            if id.0 < self.code.first_id
                && std::mem::replace(&mut self.ids[id.index()], id) == NO_ID
            {
                waiting.extend(
                    index
                        .definition(id)
                        .filter(|_| id != NO_ID)
                        .into_iter()
                        .flat_map(mentions),
                );
            }
        }
    }

    fn renamed(&mut self, number: usize) -> Vec<u32> {
        let (op, encoded) = (self.code.ops[number], self.code.encoded(number));
        let mut words = encoded.words().to_vec();
        let own = op.result.map_or(0, |_| result_place(encoded));
        for place in (1..=own).chain(op.references.places(words.len())) {
            words[place] = self.id(Id(words[place])).0;
        }
        words
            .iter()
            .skip(op.references.explained as usize)
            .for_each(|&word| self.keep(Id(word)));
        words
    }

    fn label(&mut self, label: Label) -> Id {
        *self
            .labels
            .entry(label)
            .or_insert_with(|| self.editor.new_id())
    }

    fn emit(&mut self, instruction: Instruction) {
        instruction.encode(&mut self.words);
    }

    fn at_line(&mut self, line: u32) {
        if self.debug && line != 0 && std::mem::replace(&mut self.line, line) != line {
            self.words.extend_from_slice(
                self.source
                    .index
                    .module
                    .instruction_at(line as usize)
                    .words(),
            );
        }
    }

    fn op(&mut self, number: usize) {
        self.at_line(self.code.ops[number].line);
        let words = self.renamed(number);
        self.words.extend(words);
    }

    fn function(&mut self, function: &Function) -> Result {
        let (code, layout) = (self.code, Layout::of(self.code, &function.body));
        let (variables, parameters): (Vec<usize>, Vec<_>) = function
            .head
            .iter()
            .partition(|&&op| code.encoded(op).is(Op::Variable));
        self.labels.clear();
        self.keep(function.id);
        self.words
            .extend_from_slice(self.source.whole[&function.id].declaration.words());
        for op in parameters {
            let words = self.renamed(op);
            self.words.extend(words);
        }
        for (number, block) in layout.blocks.iter().enumerate() {
            let result = self.label(block.label);
            self.emit(Instruction::Label { result });
            self.line = 0;
            self.phis(block.label, &layout)?;
            variables
                .iter()
                .filter(|_| number == 0)
                .chain(&block.ops)
                .for_each(|&op| self.op(op));
            self.end(block)?;
        }
        self.emit(Instruction::FunctionEnd {});
        Ok(())
    }

    fn phis(&mut self, label: Label, layout: &Layout) -> Result {
        let code = self.code;
        let Some(join) = code.joins.get(label) else {
            return Ok(());
        };
        fits(2 * join.edges.len())?;
        for (place, &parameter) in join.parameters.iter().enumerate() {
            let source = |edge: &usize| PhiSource {
                value: self.id(code.edges[*edge].arguments[place]),
                block: self.label(layout.sources[edge]),
            };
            let sources = &Vec::from_iter(join.edges.iter().map(source));
            let (result_type, result) = (self.id(code.type_of(parameter)), self.id(parameter));
            self.emit(Instruction::Phi {
                result_type,
                result,
                sources,
            });
        }
        Ok(())
    }

    fn end(&mut self, block: &Block) -> Result {
        self.at_line(block.line);
        match block.merge {
            Some(Merge::Selection(exit, selection_control)) => {
                let merge_block = self.label(exit);
                self.emit(Instruction::SelectionMerge {
                    merge_block,
                    selection_control,
                });
            }
            Some(Merge::Loop {
                exit,
                next,
                control,
                parameters,
            }) => {
                let [merge_block, continue_target] = [exit, next].map(|label| self.label(label));
                self.emit(Instruction::LoopMerge {
                    merge_block,
                    continue_target,
                    loop_control: control,
                    parameters,
                });
            }
            None => {}
        }
        match block.end {
            End::Branch(label) => {
                let target_label = self.label(label);
                self.emit(Instruction::Branch { target_label });
            }
            End::Conditional(condition, labels) => {
                let (condition, [true_label, false_label]) =
                    (self.id(condition), labels.map(|label| self.label(label)));
                self.emit(Instruction::BranchConditional {
                    condition,
                    true_label,
                    false_label,
                    branch_weights: &[],
                });
            }
            End::Switch(selector, ref cases) => {
                let is_wide = matches!(
                    self.code.get(self.code.type_of(selector)),
                    Some(Instruction::TypeInt { width: 64, .. })
                );
                let (mut default, mut words) = (NO_ID, Vec::new());
                for &(case, label) in cases {
                    let label = self.label(label);
                    default = if case.is_default { label } else { default };
                    for &value in &case.values {
                        words.extend(
                            &[value as u32, (value >> 32) as u32][..1 + usize::from(is_wide)],
                        );
                        words.push(label.0);
                    }
                }
                let selector = self.id(selector);
                self.emit(Instruction::Switch {
                    selector,
                    default,
                    cases: words[..].into(),
                });
            }
            End::Stop(op) => self.op(op),
            End::Unreachable => self.emit(Instruction::Unreachable {}),
        }
        Ok(())
    }

    fn is_kept(&self, id: Id) -> bool {
        id.0 < self.code.first_id && self.ids[id.index()] == id
    }

    /// Whether a global is needed even if no function mentions it.
    fn is_needed_anyway(&self, encoded: Encoded) -> bool {
        let index = self.source.index;
        match encoded.decode() {
            Instruction::Variable { storage_class, .. } => {
                matches!(storage_class, StorageClass::Input | StorageClass::Output)
            }
            Instruction::ConstantComposite { result, .. }
            | Instruction::SpecConstantComposite { result, .. } => {
                index.decoration(result, None, Decoration::BuiltIn)
                    == Some(BuiltIn::WorkgroupSize as u32)
            }
            Instruction::String { .. } => self.debug,
            Instruction::ExecutionModeId { .. }
            | Instruction::DecorateId { .. }
            | Instruction::MemberDecorateIdEXT { .. }
            | Instruction::ExtInst { .. }
            | Instruction::Other { .. } => true,
            _ => false,
        }
    }

    fn finish(mut self) -> Module {
        let module = self.source.index.module;
        for encoded in module.globals().chain(self.source.trailing.iter().copied()) {
            if self.is_needed_anyway(encoded) {
                mentions(encoded).for_each(|id| self.keep(id));
                encoded.result().into_iter().for_each(|id| self.keep(id));
            }
        }
        for encoded in module.globals() {
            let is_kept = match encoded.decode() {
                Instruction::EntryPoint {
                    execution_model,
                    entry_point,
                    name,
                    interface,
                } => {
                    let interface =
                        &Vec::from_iter(interface.iter().copied().filter(|&id| self.is_kept(id)));
                    self.editor.emit(Instruction::EntryPoint {
                        execution_model,
                        entry_point,
                        name,
                        interface,
                    });
                    continue;
                }
                Instruction::Name { target, .. }
                | Instruction::MemberName {
                    structure_type: target,
                    ..
                } => self.debug && self.is_kept(target),
                Instruction::Source { .. }
                | Instruction::SourceContinued { .. }
                | Instruction::SourceExtension { .. } => self.debug,
                // It must follow the names that have been added.
                processed @ Instruction::ModuleProcessed { .. } => {
                    if self.debug {
                        self.editor.add(processed);
                    }
                    continue;
                }
                Instruction::Line { .. } | Instruction::NoLine {} => false,
                Instruction::Decorate { target, .. }
                | Instruction::MemberDecorate {
                    structure_type: target,
                    ..
                }
                | Instruction::DecorateString { target, .. }
                | Instruction::MemberDecorateString {
                    struct_type: target,
                    ..
                }
                | Instruction::TypeForwardPointer {
                    pointer_type: target,
                    ..
                } => self.is_kept(target),
                _ => encoded.result().is_none_or(|result| self.is_kept(result)),
            };
            if is_kept {
                self.editor.copy(encoded);
            }
        }
        let mut rest = &self.words[..];
        while !rest.is_empty() {
            let encoded = Encoded::at_start_of(rest);
            self.editor.copy(encoded);
            rest = &rest[encoded.words().len()..];
        }
        self.source
            .trailing
            .iter()
            .for_each(|&encoded| self.editor.copy(encoded));
        self.editor.finish()
    }
}

fn fits(operands: usize) -> Result {
    if operands + 3 > usize::from(u16::MAX) {
        Err(Declined::TooLarge)
    } else {
        Ok(())
    }
}

/// The ids that a global refers to, and each word of it that may be one.
fn mentions(encoded: Encoded<'_>) -> impl Iterator<Item = Id> {
    let (words, references) = (encoded.words(), References::of(encoded));
    let is_number = encoded.is(Op::Constant) || encoded.is(Op::SpecConstant);
    let unexplained = (references.explained as usize..words.len()).filter(move |_| !is_number);
    let places = references.places(words.len()).chain(unexplained);
    places
        .map(|place| Id(words[place]))
        .chain(encoded.result_type())
}
