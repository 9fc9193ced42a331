//! Makes a module's twin: a copy that reports, in a buffer of its own, the hazards that a run meets.
//!
//! Each invocation gathers its hazards in a private word and adds them to the buffer as it ends. The
//! checks have no branches, so the module's blocks stay as they are.

use std::collections::HashSet;

use rspirv::spirv::{Op, StorageClass};

use super::editor::{Editor, with_operands};
use super::hazard::Hazard;
use super::usage::{self, Usage};
use super::word_buffer::WordBuffer;
use crate::spirv::grammar::Operand;
use crate::spirv::{Index, Instruction, Module};
use crate::target::Version;

/// The buffer holds the hazards, a count of invocations, and then who last touched each hashed address.
const OWNERS: u32 = 16381;
const FIRST_OWNER: u32 = 2;
/// An owner is the top of the address's hash, over this many bits of the invocation's number.
const INVOCATION_BITS: u32 = 12;

#[derive(Clone, Copy)]
pub struct Options {
    /// The set and binding of the buffer.
    pub slot: (u32, u32),
    /// Turns of all loops in one invocation, after which each is made to end.
    pub loop_budget: u32,
    /// Whether invocations run side by side.
    pub races: bool,
    /// Whether every device in play defines a read outside a buffer.
    pub robust: bool,
}

impl Options {
    pub fn buffer_size(&self) -> usize {
        4 * (FIRST_OWNER + if self.races { OWNERS } else { 2 }) as usize
    }
}

pub struct Twin<'a> {
    pub(super) index: &'a Index<'a>,
    pub(super) edit: Editor,
    pub(super) options: Options,
    usage: Usage,
    buffer: WordBuffer,
    /// Private words: the hazards so far, the turns of loops, and the invocation's number.
    hazards: u32,
    turns: u32,
    invocation: u32,
    checks: usize,
}

/// `None` when the module has nothing to check.
pub fn instrument(module: &Module, options: Options) -> Option<Module> {
    let index = Index::new(module);
    let mut twin = Twin::new(&index, options);
    let mut entries = HashSet::new();
    for at in index.globals() {
        let mut operands = at.operands.to_vec();
        if at.is(Op::EntryPoint) {
            entries.insert(at.word(1));
            if module.version() >= Version(1, 4) {
                operands.extend([twin.buffer.variable, twin.hazards, twin.turns, twin.invocation]);
            }
        }
        twin.edit.preamble.extend(with_operands(&at, &operands));
    }
    let body: Vec<Instruction> = module.instructions().skip_while(|at| !at.is(Op::Function)).collect();
    let (exits, undefined) = (loop_exits(&body), undefined_constants(&index));
    let (mut in_entry, mut starting, mut merge) = (false, false, Vec::new());
    for at in &body {
        use Op::*;
        let mut operands = at.operands.to_vec();
        let leads = matches!(at.op(), Some(FunctionParameter | Label | Variable | Line | NoLine | ExtInst));
        if !leads && std::mem::take(&mut starting) && options.races {
            twin.take_number();
        }
        if !at.is(Phi) && !at.is(Variable) && names_any(&index, at, &undefined) {
            let boolean = twin.edit.ty(TypeBool, &[]);
            let always = twin.edit.constant(ConstantTrue, boolean, &[]);
            twin.flag(Hazard::DivisionByZero, 1, always);
        }
        match at.op() {
            Some(Function) => {
                (in_entry, starting) = (entries.contains(&at.word(1)), entries.contains(&at.word(1)))
            }
            // It must stand right before its branch, so it waits until the branch's check is in.
            Some(SelectionMerge | LoopMerge) => {
                merge = with_operands(at, &operands);
                continue;
            }
            Some(BranchConditional) => twin.limit_loop(&mut operands, &exits),
            Some(Return) if in_entry => twin.report(),
            Some(Kill | TerminateInvocation | DemoteToHelperInvocation) => twin.report(),
            Some(Store | Load | ImageWrite | ImageRead) if options.races => twin.claim(at),
            _ => drop(twin.check(at, &mut operands)),
        }
        twin.edit.code.append(&mut merge);
        twin.edit.code.extend(with_operands(at, &operands));
    }
    (twin.checks > 0).then(|| twin.edit.finish())
}

fn names_any(index: &Index, at: &Instruction, ids: &HashSet<u32>) -> bool {
    let mut found = false;
    if !ids.is_empty() {
        index.operands(at, |_, operand| found |= matches!(operand, Operand::Id(_, id) if ids.contains(&id)));
    }
    found
}

/// The constants whose value comes from dividing by a specialisation constant of zero.
fn undefined_constants(index: &Index) -> HashSet<u32> {
    use Op::*;
    let mut undefined = HashSet::new();
    for at in index.globals().filter(|at| at.is(SpecConstantOp) || at.is(SpecConstantComposite)) {
        let divides = at.is(SpecConstantOp)
            && matches!(Op::from_u32(at.word(2)), Some(SDiv | UDiv | SMod | SRem | UMod));
        if (divides && index.constant(at.word(4)) == Some(0)) || names_any(index, &at, &undefined) {
            undefined.insert(at.word(1));
        }
    }
    undefined
}

/// The blocks that end a loop: its merge block, and any block that only goes there.
fn loop_exits(body: &[Instruction]) -> HashSet<u32> {
    let mut exits: HashSet<u32> =
        body.iter().filter(|at| at.is(Op::LoopMerge)).map(|at| at.word(0)).collect();
    let code: Vec<&Instruction> = body.iter().filter(|at| !at.is(Op::Line) && !at.is(Op::NoLine)).collect();
    let breaks = |pair: &&[&Instruction]| {
        pair[0].is(Op::Label) && pair[1].is(Op::Branch) && exits.contains(&pair[1].word(0))
    };
    let breaking: Vec<u32> = code.windows(2).filter(breaks).map(|pair| pair[0].word(0)).collect();
    exits.extend(breaking);
    exits
}

impl<'a> Twin<'a> {
    fn new(index: &'a Index<'a>, options: Options) -> Self {
        let mut edit = Editor::new(index.module);
        let buffer = WordBuffer::declare(index, &mut edit, options.slot);
        let (uint, zero) = (edit.uint_type(), edit.uint(0));
        let [hazards, turns, invocation] =
            [(); 3].map(|()| edit.variable(StorageClass::Private, uint, Some(zero)));
        Self {
            index,
            edit,
            options,
            usage: Usage::of(index.module),
            buffer,
            hazards,
            turns,
            invocation,
            checks: 0,
        }
    }

    /// An operation that gives `lanes` booleans.
    pub(super) fn test(&mut self, op: Op, lanes: u32, operands: &[u32]) -> u32 {
        let boolean = self.edit.ty(Op::TypeBool, &[]);
        let ty = self.edit.lanes(boolean, lanes);
        self.edit.value(op, ty, operands)
    }

    /// Notes `hazard` if any lane of `condition` holds.
    pub(super) fn flag(&mut self, hazard: Hazard, lanes: u32, condition: u32) {
        let any = if lanes > 1 { self.test(Op::Any, 1, &[condition]) } else { condition };
        let (bit, zero) = (self.edit.uint(hazard.bit()), self.edit.uint(0));
        let (new, old) =
            (self.edit.word(Op::Select, &[any, bit, zero]), self.edit.word(Op::Load, &[self.hazards]));
        let both = self.edit.word(Op::BitwiseOr, &[old, new]);
        self.edit.emit(Op::Store, &[self.hazards, both]);
        self.checks += 1;
    }

    fn report(&mut self) {
        let (place, hazards) = (self.edit.uint(0), self.edit.word(Op::Load, &[self.hazards]));
        self.buffer.atomic(&mut self.edit, Op::AtomicOr, place, hazards);
    }

    fn take_number(&mut self) {
        let (one, mask) = (self.edit.uint(1), self.edit.uint((1 << INVOCATION_BITS) - 1));
        let count = self.buffer.atomic(&mut self.edit, Op::AtomicIAdd, one, one);
        let number = self.edit.word(Op::BitwiseAnd, &[count, mask]);
        self.edit.emit(Op::Store, &[self.invocation, number]);
    }

    /// Makes a branch that can leave a loop do so once the budget is spent.
    fn limit_loop(&mut self, branch: &mut [u32], exits: &HashSet<u32>) {
        let leaves_if = exits.contains(&branch[1]);
        if !leaves_if && !exits.contains(&branch[2]) {
            return;
        }
        let (one, budget) = (self.edit.uint(1), self.edit.uint(self.options.loop_budget));
        let before = self.edit.word(Op::Load, &[self.turns]);
        let turns = self.edit.word(Op::IAdd, &[before, one]);
        self.edit.emit(Op::Store, &[self.turns, turns]);
        let spent = self.test(Op::UGreaterThan, 1, &[turns, budget]);
        self.flag(Hazard::LongLoop, 1, spent);
        branch[0] = match leaves_if {
            true => self.test(Op::LogicalOr, 1, &[branch[0], spent]),
            false => {
                let left = self.test(Op::LogicalNot, 1, &[spent]);
                self.test(Op::LogicalAnd, 1, &[branch[0], left])
            }
        };
    }

    /// Marks an element of a written resource as this invocation's, and notes a race if it was another's.
    fn claim(&mut self, at: &Instruction) {
        let target = if at.is(Op::Store) || at.is(Op::ImageWrite) { 0 } else { 2 };
        let Some((variable, mut path)) = usage::origin(self.index, at.word(target)) else { return };
        let Some(slot) = usage::slot(self.index, variable).filter(|&slot| self.usage.writes(slot)) else {
            return;
        };
        if at.is(Op::ImageWrite) || at.is(Op::ImageRead) {
            path.push(at.word(target + 1));
        } else if self
            .index
            .pointee(at.word(target))
            .is_some_and(|(class, _)| class == StorageClass::UniformConstant)
        {
            return;
        }
        let mut hash = self.edit.uint((slot.0 << 16 ^ slot.1).wrapping_mul(0x85eb_ca6b) ^ 0x5bd1_e995);
        let factor = self.edit.uint(0x9e37_79b1);
        for part in path.into_iter().flat_map(|id| self.as_words(id)).collect::<Vec<_>>() {
            let mixed = self.edit.word(Op::BitwiseXor, &[hash, part]);
            hash = self.edit.word(Op::IMul, &[mixed, factor]);
        }
        let [owners, first, top, span] =
            [OWNERS, FIRST_OWNER, !0 << INVOCATION_BITS, 1 << INVOCATION_BITS].map(|n| self.edit.uint(n));
        let bucket = self.edit.word(Op::UMod, &[hash, owners]);
        let place = self.edit.word(Op::IAdd, &[bucket, first]);
        let (tag, number) =
            (self.edit.word(Op::BitwiseAnd, &[hash, top]), self.edit.word(Op::Load, &[self.invocation]));
        let mine = self.edit.word(Op::BitwiseOr, &[tag, number]);
        let theirs = self.buffer.atomic(&mut self.edit, Op::AtomicExchange, place, mine);
        let apart = self.edit.word(Op::BitwiseXor, &[mine, theirs]);
        let (same_address, other) =
            (self.test(Op::ULessThan, 1, &[apart, span]), self.test(Op::INotEqual, 1, &[mine, theirs]));
        let race = self.test(Op::LogicalAnd, 1, &[same_address, other]);
        self.flag(Hazard::Race, 1, race);
    }
}
