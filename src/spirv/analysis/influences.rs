//! Which of a module's inputs can have an influence on an instruction. It may name too many, and never too few.

use std::collections::BTreeSet;

use rspirv::spirv::{BuiltIn, Decoration, Op, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ControlFlow;
use super::dominators::Dominators;
use crate::spirv::binary::{Encoded, Id};
use crate::spirv::ir::{Block, Functions, Index, Instruction};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    /// The specialisation constant with this result.
    Constant(Id),
    BuiltIn(BuiltIn),
    /// An operation of a subgroup.
    Subgroup,
    /// A member of the push constants or of a uniform block, by its structure.
    Uniform(Id, Option<u32>),
    /// A buffer, an image or an input of the stage; with no variable, what an address leads to.
    Data(Option<Id>),
    /// The length of a buffer, or the extent of an image.
    Length,
}

/// What is asked about the instruction at a word offset. Each question includes whether it is run.
#[derive(Clone, Copy)]
pub enum Question {
    IsRun(usize),
    /// What are its operands?
    Operands(usize),
    /// Which element does it name, and how long is the array?
    Place(usize),
    /// Which values find their way to it, whatever they are?
    Route(usize),
}

#[derive(Default)]
pub struct Answer {
    pub inputs: BTreeSet<Input>,
    /// The offsets of the instructions whose results count.
    pub instructions: FxHashSet<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Value(Id),
    Contents(Id),
    /// What leads to the block with this number.
    Control(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Task {
    subject: Subject,
    /// Whether the value itself counts, and not only the way that it takes.
    counts: bool,
    /// Whether it is inside a call whose arguments have been taken, so that other calls do not matter.
    is_in_call: bool,
}

struct Region<'a> {
    block: Block<'a>,
    function: Id,
    /// The blocks whose branches decide whether this one is run.
    deciders: Vec<usize>,
}

pub struct Influences<'a> {
    index: &'a Index<'a>,
    regions: Vec<Region<'a>>,
    /// For each variable or parameter, the instructions that may write through it.
    writers: FxHashMap<Id, Vec<Encoded<'a>>>,
    calls: FxHashMap<Id, Vec<Encoded<'a>>>,
    /// For each parameter, its function and its place there.
    parameters: FxHashMap<Id, (Id, usize)>,
    parameters_of: FxHashMap<Id, Vec<Id>>,
    /// The instructions that end an invocation or its writes, from within any function.
    exits: Vec<usize>,
    pub barriers: Vec<usize>,
}

impl<'a> Influences<'a> {
    /// `None` for a module whose functions are damaged.
    pub fn of(index: &'a Index<'a>) -> Option<Self> {
        let functions = Functions::of(index.module).ok()?;
        let mut found = Self {
            index,
            regions: Vec::new(),
            writers: FxHashMap::default(),
            calls: FxHashMap::default(),
            parameters: FxHashMap::default(),
            parameters_of: FxHashMap::default(),
            exits: Vec::new(),
            barriers: Vec::new(),
        };
        for function in functions.iter() {
            found.add_regions(function.id, functions.blocks(function))?;
            let code = || index.module.between(function.offsets.clone());
            let parameters = code()
                .filter(|encoded| encoded.is(Op::FunctionParameter))
                .filter_map(Encoded::result);
            for (place, id) in parameters.enumerate() {
                found.parameters.insert(id, (function.id, place));
                found.parameters_of.entry(function.id).or_default().push(id);
            }
            code().for_each(|encoded| found.note(encoded));
        }
        while found.drop_calls_that_only_read() {}
        Some(found)
    }

    /// The parameters for which a call passes `root`.
    fn parameters_given(&self, root: Id, call: Encoded) -> Vec<Id> {
        let Instruction::FunctionCall {
            function,
            arguments,
            ..
        } = call.decode()
        else {
            return Vec::new();
        };
        let taken = self
            .parameters_of
            .get(&function)
            .into_iter()
            .flatten()
            .zip(arguments.iter());
        taken
            .filter(|&(_, &argument)| self.index.root_of(argument) == root)
            .map(|(&parameter, _)| parameter)
            .collect()
    }

    /// Gives whether there was one.
    fn drop_calls_that_only_read(&mut self) -> bool {
        let is_written = |parameter: &Id| {
            self.writers
                .get(parameter)
                .is_some_and(|writers| !writers.is_empty())
        };
        let writers = self
            .writers
            .iter()
            .flat_map(|(&root, writers)| writers.iter().map(move |&writer| (root, writer)));
        let reading = writers.filter(|&(root, writer)| {
            writer.is(Op::FunctionCall)
                && !self.parameters_given(root, writer).iter().any(is_written)
        });
        let reading = Vec::from_iter(reading.map(|(root, call)| (root, call.offset)));
        for &(root, offset) in &reading {
            self.writers
                .entry(root)
                .or_default()
                .retain(|writer| writer.offset != offset);
        }
        !reading.is_empty()
    }

    /// A branch decides the blocks that one of its targets must pass before the ways have met again.
    fn add_regions(&mut self, function: Id, blocks: &[Block<'a>]) -> Option<()> {
        let flow = ControlFlow::of(self.index, blocks).ok()?;
        let after = Dominators::of(&flow.reversed(blocks.len()), blocks.len() + 1);
        let next = |block: usize| after.immediate(block + 1)?.checked_sub(1);
        let first = self.regions.len();
        self.regions.extend(blocks.iter().map(|block| Region {
            block: block.clone(),
            function,
            deciders: Vec::new(),
        }));
        for branch in (0..blocks.len()).filter(|&block| flow.successors(block).len() > 1) {
            for &target in flow.successors(branch) {
                for block in std::iter::successors(Some(target), |&block| next(block))
                    .take_while(|&block| Some(block) != next(branch))
                {
                    self.regions[first + block].deciders.push(first + branch);
                }
            }
        }
        Some(())
    }

    fn note(&mut self, encoded: Encoded<'a>) {
        use Instruction::*;
        match encoded.decode() {
            Load { .. }
            | AccessChain { .. }
            | InBoundsAccessChain { .. }
            | ArrayLength { .. }
            | CooperativeMatrixLoadKHR { .. } => return,
            FunctionCall { function, .. } => self.calls.entry(function).or_default().push(encoded),
            Kill {} | TerminateInvocation {} | DemoteToHelperInvocation {} => {
                self.exits.push(encoded.offset)
            }
            ControlBarrier { .. } | MemoryBarrier { .. } => self.barriers.push(encoded.offset),
            _ => {}
        }
        let index = self.index;
        index.each_reference(encoded, |id| {
            if index.pointee(id).is_some() {
                self.writers
                    .entry(index.root_of(id))
                    .or_default()
                    .push(encoded);
            }
        });
    }

    pub fn answer(&self, questions: impl IntoIterator<Item = Question>) -> Answer {
        let mut walk = Walk {
            known: self,
            pending: Vec::new(),
            seen: FxHashSet::default(),
            answer: Answer::default(),
        };
        for question in questions
            .into_iter()
            .chain(self.exits.iter().map(|&exit| Question::IsRun(exit)))
        {
            walk.ask(question);
        }
        while let Some(task) = walk.pending.pop() {
            match task.subject {
                Subject::Value(id) => walk.value(id, task),
                Subject::Contents(id) => walk.contents(id, task),
                Subject::Control(region) => walk.control(region, task),
            }
        }
        walk.answer
    }

    fn region_at(&self, offset: usize) -> Option<usize> {
        let after = self
            .regions
            .partition_point(|region| region.block.offsets.start <= offset);
        after
            .checked_sub(1)
            .filter(|&region| offset < self.regions[region].block.offsets.end)
    }
}

struct Walk<'a, 'b> {
    known: &'b Influences<'a>,
    pending: Vec<Task>,
    seen: FxHashSet<Task>,
    answer: Answer,
}

impl<'a> Walk<'a, '_> {
    fn add(&mut self, subject: Subject, like: Task) {
        let task = Task { subject, ..like };
        if self.seen.insert(task) {
            self.pending.push(task);
        }
    }

    fn add_input(&mut self, input: Input, task: Task) {
        self.answer.inputs.extend(task.counts.then_some(input));
    }

    fn add_control(&mut self, offset: usize, like: Task) {
        if let Some(region) = self.known.region_at(offset) {
            self.add(
                Subject::Control(region),
                Task {
                    counts: true,
                    ..like
                },
            );
        }
    }

    fn ask(&mut self, question: Question) {
        let (Question::IsRun(offset)
        | Question::Operands(offset)
        | Question::Place(offset)
        | Question::Route(offset)) = question;
        let index = self.known.index;
        let task = Task {
            subject: Subject::Control(0),
            counts: !matches!(question, Question::Route(_)),
            is_in_call: false,
        };
        if self.known.region_at(offset).is_none() {
            return;
        }
        self.add_control(offset, task);
        let encoded = index.module.instruction_at(offset);
        match (question, encoded.decode()) {
            (Question::IsRun(_), _) => {}
            (
                Question::Place(_),
                Instruction::Load { pointer, .. } | Instruction::Store { pointer, .. },
            ) => self.add(Subject::Value(pointer), task),
            (
                Question::Place(_),
                Instruction::ImageWrite {
                    image, coordinate, ..
                },
            ) => {
                self.add(Subject::Value(image), task);
                self.add(Subject::Value(coordinate), task);
            }
            (
                Question::Place(_),
                Instruction::AccessChain { base, .. }
                | Instruction::InBoundsAccessChain { base, .. },
            ) => {
                self.operands(encoded, task);
                self.lengths_in(index.pointee(base).map(|(_, ty)| ty), task);
            }
            // A stage's outputs leave it where it returns.
            (_, Instruction::Return {}) => {
                for variable in index.module.every_global(Op::Variable) {
                    if let Instruction::Variable {
                        result,
                        storage_class: StorageClass::Output,
                        ..
                    } = variable
                    {
                        self.add(Subject::Contents(result), task);
                    }
                }
            }
            _ => self.operands(encoded, task),
        }
    }

    fn lengths_in(&mut self, ty: Option<Id>, task: Task) {
        let index = self.known.index;
        let mut pending = Vec::from_iter(ty);
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            match index.get(ty).filter(|_| seen.insert(ty)) {
                Some(Instruction::TypeArray {
                    element_type,
                    length,
                    ..
                }) => {
                    self.add(Subject::Value(length), task);
                    pending.push(element_type);
                }
                Some(Instruction::TypeStruct { member_types, .. }) => pending.extend(member_types),
                Some(Instruction::TypeRuntimeArray { element_type, .. }) => {
                    pending.push(element_type)
                }
                _ => {}
            }
        }
    }

    /// Takes the operands of an instruction, and whatever it reads through them.
    fn operands(&mut self, encoded: Encoded<'a>, task: Task) {
        use Instruction::*;
        let index = self.known.index;
        let instruction = encoded.decode();
        let reads = !matches!(
            instruction,
            AccessChain { .. }
                | InBoundsAccessChain { .. }
                | CopyObject { .. }
                | ArrayLength { .. }
                | Store { .. }
        );
        let is_logical = |id: Id| {
            index
                .type_of(id)
                .is_some_and(|ty| index.is(index.components(ty).0, Op::TypeBool))
        };
        index.each_reference(encoded, |id| match index.pointee(id) {
            Some((class, _)) => {
                let is_own = matches!(
                    class,
                    StorageClass::Function
                        | StorageClass::Private
                        | StorageClass::Workgroup
                        | StorageClass::Output
                );
                self.add(
                    Subject::Value(id),
                    Task {
                        counts: task.counts || is_own,
                        ..task
                    },
                );
                if reads {
                    self.read(id, class, task);
                }
            }
            None => self.add(
                Subject::Value(id),
                Task {
                    counts: task.counts || is_logical(id),
                    ..task
                },
            ),
        });
    }

    fn read(&mut self, pointer: Id, class: StorageClass, task: Task) {
        let index = self.known.index;
        let root = index.root_of(pointer);
        self.add(Subject::Contents(root), task);
        let block = index.pointee(root).map(|(_, ty)| index.without_arrays(ty));
        let is_uniform = block.is_some_and(|ty| index.is_decorated(ty, None, Decoration::Block));
        let built_in = index
            .decoration(root, None, Decoration::BuiltIn)
            .and_then(BuiltIn::from_u32);
        let input = match (class, built_in, block) {
            (
                StorageClass::Function
                | StorageClass::Private
                | StorageClass::Workgroup
                | StorageClass::Output,
                ..,
            ) => return,
            (_, Some(built_in), _) => Input::BuiltIn(built_in),
            (StorageClass::PushConstant | StorageClass::Uniform, _, Some(block)) if is_uniform => {
                Input::Uniform(block, self.member_of(pointer, block))
            }
            _ => Input::Data(index.is(root, Op::Variable).then_some(root)),
        };
        // The handle of an image says nothing of its texels.
        let is_handle = block.is_some_and(|ty| {
            index.is(ty, Op::TypeImage)
                || index.is(ty, Op::TypeSampledImage)
                || index.is(ty, Op::TypeSampler)
        });
        if !is_handle {
            self.add_input(input, task);
        }
    }

    fn member_of(&self, mut pointer: Id, block: Id) -> Option<u32> {
        let index = self.known.index;
        loop {
            let (Instruction::AccessChain { base, indexes, .. }
            | Instruction::InBoundsAccessChain { base, indexes, .. }) = index.get(pointer)?
            else {
                return None;
            };
            if index.pointee(base)?.1 == block {
                return u32::try_from(index.constant(*indexes.first()?)?).ok();
            }
            pointer = index.is_defined_before(base, pointer).then_some(base)?;
        }
    }

    fn value(&mut self, id: Id, task: Task) {
        use Instruction::*;
        let index = self.known.index;
        let Some(encoded) = index
            .definition(id)
            .filter(|encoded| encoded.result_type().is_some())
        else {
            return;
        };
        self.answer
            .instructions
            .extend(task.counts.then_some(encoded.offset));
        let name = encoded.opcode().to_string();
        if index.is_decorated(id, None, Decoration::SpecId) {
            self.add_input(Input::Constant(id), task);
        } else if name.contains("GroupNonUniform")
            || name.contains("Subgroup")
            || name.contains("CooperativeMatrix")
        {
            self.add_input(Input::Subgroup, task);
            self.add_control(encoded.offset, task);
        } else if name.contains("ImageQuery") || encoded.is(Op::ArrayLength) {
            self.add_input(Input::Length, task);
        } else if name.starts_with("OpImage") && !encoded.is(Op::Image) {
            self.add_input(Input::Data(None), task);
        }
        match encoded.decode() {
            Function { .. } | Variable { .. } => {}
            FunctionParameter { .. } => self
                .arguments(id, task)
                .into_iter()
                .for_each(|argument| self.add(Subject::Value(argument), task)),
            FunctionCall { function, .. } => {
                self.operands(encoded, task);
                let inner = Task {
                    is_in_call: true,
                    ..task
                };
                for region in self
                    .known
                    .regions
                    .iter()
                    .filter(|region| region.function == function)
                {
                    if let ReturnValue { value } = region.block.terminator.decode() {
                        self.add(Subject::Value(value), inner);
                        self.add_control(region.block.terminator.offset, inner);
                    }
                }
            }
            Phi { sources, .. } => {
                for source in sources {
                    self.add(Subject::Value(source.value), task);
                    if let Some(region) = index
                        .definition(source.block)
                        .and_then(|label| self.known.region_at(label.offset))
                    {
                        self.decided_by(region, task);
                    }
                }
            }
            _ => self.operands(encoded, task),
        }
    }

    /// What the calls that matter pass for a parameter.
    fn arguments(&self, parameter: Id, task: Task) -> Vec<Id> {
        let owner = self
            .known
            .parameters
            .get(&parameter)
            .filter(|_| !task.is_in_call);
        let passed = owner.into_iter().flat_map(|&(function, place)| {
            self.known
                .calls
                .get(&function)
                .into_iter()
                .flatten()
                .filter_map(move |call| match call.decode() {
                    Instruction::FunctionCall { arguments, .. } => arguments.get(place).copied(),
                    _ => None,
                })
        });
        passed.collect()
    }

    fn contents(&mut self, root: Id, task: Task) {
        let (known, index) = (self.known, self.known.index);
        let is_local = index
            .pointee(root)
            .is_some_and(|(class, _)| class == StorageClass::Function);
        let task = Task {
            is_in_call: task.is_in_call && is_local,
            ..task
        };
        if let Some(Instruction::Variable {
            initializer: Some(value),
            ..
        }) = index.get(root)
        {
            self.add(Subject::Value(value), task);
        }
        for argument in self.arguments(root, task) {
            if let Some((class, _)) = index.pointee(argument) {
                self.read(argument, class, task);
            }
        }
        for &writer in known.writers.get(&root).into_iter().flatten() {
            self.add_control(writer.offset, task);
            self.operands(writer, task);
            for parameter in known.parameters_given(root, writer) {
                self.add(
                    Subject::Contents(parameter),
                    Task {
                        is_in_call: true,
                        ..task
                    },
                );
            }
        }
    }

    /// Takes the branch that ends a block, and what leads to that block.
    fn decided_by(&mut self, region: usize, task: Task) {
        let task = Task {
            counts: true,
            ..task
        };
        self.add(Subject::Control(region), task);
        if let Instruction::BranchConditional { condition: id, .. }
        | Instruction::Switch { selector: id, .. } =
            self.known.regions[region].block.terminator.decode()
        {
            self.add(Subject::Value(id), task);
        }
    }

    fn control(&mut self, region: usize, task: Task) {
        let Region {
            function, deciders, ..
        } = &self.known.regions[region];
        for &decider in deciders {
            self.decided_by(decider, task);
        }
        for call in self
            .known
            .calls
            .get(function)
            .filter(|_| !task.is_in_call)
            .into_iter()
            .flatten()
        {
            self.add_control(call.offset, task);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spirv::samples::from_source;

    /// The names of the uniforms and constants that the shader's one atomic instruction depends on.
    fn names(functions: &str, body: &str, question: fn(usize) -> Question) -> String {
        let text = format!(
            "#version 450\nlayout(push_constant) uniform P {{ int a, b, c; }};\nlayout(constant_id = 0) const int K = 2;
             layout(binding = 0) buffer B {{ int v[]; }};\nint g;\n{functions}\nvoid main() {{ {body} }}"
        );
        let module = from_source("k.comp", text.as_bytes());
        let index = Index::new(&module);
        let site = module
            .code()
            .find(|encoded| encoded.is(Op::AtomicIAdd))
            .unwrap()
            .offset;
        let answer = Influences::of(&index).unwrap().answer([question(site)]);
        let name = |input| match input {
            Input::Constant(id) => Some(index.name(id, None)),
            Input::Uniform(block, member) => Some(index.name(block, member)),
            _ => None,
        };
        answer.inputs.into_iter().filter_map(name).collect()
    }

    #[test]
    fn a_branch_counts_until_its_ways_have_met() {
        for (body, expected) in [
            ("if (a > 0) v[1] = 1; atomicAdd(v[0], b);", ""),
            ("if (a > 0) return; atomicAdd(v[0], b);", "a"),
            (
                "for (int i = 0; i < a; i++) v[i] = 0; atomicAdd(v[0], 1);",
                "",
            ),
            (
                "for (int i = 0; i < K; i++) { if (i == c) break; atomicAdd(v[0], 1); }",
                "Kc",
            ),
            (
                "bool on = false; if (b > 0) on = true; if (on) atomicAdd(v[0], 1);",
                "b",
            ),
        ] {
            assert_eq!(names("", body, Question::IsRun), expected, "{body}");
        }
    }

    #[test]
    fn values_are_followed_through_calls_without_mixing_them() {
        for (functions, body, expected) in [
            (
                "int twice(int x) { return 2 * x; }",
                "g = twice(a); atomicAdd(v[0], twice(b));",
                "b",
            ),
            (
                "void set(out int x) { x = c; }",
                "int y; set(y); atomicAdd(v[0], y);",
                "c",
            ),
            (
                "void add(int x, int y) { atomicAdd(v[0], x); g = y; }",
                "add(a, b);",
                "a",
            ),
            (
                "void set() { g = 1; }",
                "if (a > 0) set(); atomicAdd(v[0], g);",
                "a",
            ),
            (
                "void add(int x) { atomicAdd(v[0], x); }",
                "add(a); if (c > 0) add(1);",
                "ac",
            ),
        ] {
            assert_eq!(
                names(functions, body, Question::Operands),
                expected,
                "{body}"
            );
        }
    }

    #[test]
    fn a_route_depends_on_conditions_and_not_on_values() {
        assert_eq!(
            names(
                "",
                "int x; if (a > 0) x = b; atomicAdd(v[0], x + c);",
                Question::Route
            ),
            "a"
        );
    }
}
