//! Adds instructions to the body that is being built, and remembers what holds at its end: the pure instructions that
//! have been added to it or to a body around it, what memory was found to hold, and which way conditions went.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::spirv::binary::{Encoded, Id, References};
use crate::spirv::ir::Instruction;
use crate::spirv::optimiser::decorations::DecorationSet;
use crate::spirv::optimiser::effects::{Effect, effect_of};
use crate::spirv::optimiser::ssa::{OpKey, Ssa, Statement, Statements};
use crate::spirv::optimiser::traits::{RESULT_WORD, SourceLine, Traits};

/// A stretch of the code in which nothing writes some part of memory.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct MemoryVersion(u32);

impl MemoryVersion {
    /// The one version of memory that nothing can write.
    pub const UNCHANGING: Self = Self(u32::MAX);
}

/// Two loads give the same value if their readings are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reading {
    pub pointer: Id,
    pub version: MemoryVersion,
    pub decorations: DecorationSet,
}

#[derive(Clone, Copy)]
enum Fact {
    Computed { hash: u64 },
    Read(Reading),
    Decided { condition: Id },
}

/// How much was known at some point of the code.
#[derive(Clone, Copy)]
pub struct Knowledge(usize);

pub struct Emitter<'a, 'b> {
    pub ssa: &'b mut Ssa<'a>,
    /// The statements of all bodies that are being built, with those of the innermost one last.
    pub statements: Statements,
    /// The line and the precision of the instruction of the input that is being replaced.
    pub line: Option<SourceLine>,
    pub precision: DecorationSet,
    computed: FxHashMap<u64, OpKey>,
    read: FxHashMap<Reading, Id>,
    decided: FxHashMap<Id, bool>,
    /// The keys of those three maps, in the order in which they came.
    facts: Vec<Fact>,
    last_version: MemoryVersion,
    buffer: Vec<u32>,
}

impl<'a, 'b> Emitter<'a, 'b> {
    pub fn new(ssa: &'b mut Ssa<'a>) -> Self {
        Self {
            ssa,
            statements: Vec::new(),
            line: None,
            precision: DecorationSet::NONE,
            computed: FxHashMap::default(),
            read: FxHashMap::default(),
            decided: FxHashMap::default(),
            facts: Vec::new(),
            last_version: MemoryVersion::default(),
            buffer: Vec::new(),
        }
    }

    pub fn knowledge(&self) -> Knowledge {
        Knowledge(self.facts.len())
    }

    /// Forgets what was learnt since then, because that code does not dominate what follows.
    pub fn forget_since(&mut self, then: Knowledge) {
        for fact in self.facts.drain(then.0..) {
            match fact {
                Fact::Computed { hash } => _ = self.computed.remove(&hash),
                Fact::Read(reading) => _ = self.read.remove(&reading),
                Fact::Decided { condition } => _ = self.decided.remove(&condition),
            }
        }
    }

    pub fn new_version(&mut self) -> MemoryVersion {
        self.last_version.0 += 1;
        self.last_version
    }

    pub fn recall(&self, reading: Reading) -> Option<Id> {
        self.read
            .get(&reading)
            .map(|&value| self.ssa.resolved(value))
    }

    pub fn remember(&mut self, reading: Reading, value: Id) {
        self.read.insert(reading, value);
        self.facts.push(Fact::Read(reading));
    }

    /// Notes that the code from here on runs only if the condition has this value.
    pub fn assume(&mut self, condition: Id, value: bool) {
        self.decided.insert(condition, value);
        self.facts.push(Fact::Decided { condition });
    }

    /// Gives the value of a boolean that is constant, or that a branch around this code has decided.
    pub fn truth(&self, condition: Id) -> Option<bool> {
        match self.ssa.common_component(condition) {
            Some(value) => Some(value.unsigned() != 0),
            None => self.decided.get(&condition).copied(),
        }
    }

    /// Adds an instruction, unless it is pure and has been added before. Gives its value, if it has one.
    pub fn add(&mut self, words: &[u32], traits: Traits) -> Option<Id> {
        let can_merge = traits.has_result && traits.effect == Effect::Pure;
        let identity = can_merge.then(|| without_result(words, traits));
        let hash = identity.map(|identity| FxBuildHasher.hash_one(identity));
        if let Some(&earlier) = hash.and_then(|hash| self.computed.get(&hash)) {
            let theirs =
                without_result(self.ssa.encoded(earlier).words(), self.ssa.traits(earlier));
            if Some(theirs) == identity {
                return self.ssa.result(earlier);
            }
        }
        let op = self.ssa.add_op(words, traits);
        self.statements.push(Statement::Op(op));
        if let Some(hash) = hash {
            self.computed.insert(hash, op);
            self.facts.push(Fact::Computed { hash });
        }
        self.ssa.result(op)
    }

    /// Encodes an instruction that the input does not have, and lets `take` use its words and traits.
    pub fn encoding<T>(
        &mut self,
        instruction: Instruction,
        take: impl FnOnce(&mut Self, &[u32], Traits) -> T,
    ) -> T {
        let mut words = std::mem::take(&mut self.buffer);
        words.clear();
        instruction.encode(&mut words);
        let encoded = Encoded::at_start_of(&words);
        let has_result = encoded.result().is_some();
        let traits = Traits {
            references: References::of(encoded),
            has_result,
            effect: effect_of(self.ssa.index, instruction),
            decorations: if has_result {
                self.precision
            } else {
                DecorationSet::NONE
            },
            line: self.line,
        };
        let taken = take(self, &words, traits);
        self.buffer = words;
        taken
    }

    /// Adds the instruction that `make` gives for a result, and gives its value.
    pub fn emit<'i>(&mut self, make: impl FnOnce(Id) -> Instruction<'i>) -> Id {
        let instruction = make(self.ssa.values.next_key());
        self.encoding(instruction, Self::add)
            .expect("the instruction has a result")
    }

    pub fn store(&mut self, pointer: Id, object: Id) {
        let store = Instruction::Store {
            pointer,
            object,
            memory_access: None,
            parameters: &[],
        };
        self.encoding(store, Self::add);
    }

    /// Ends the body with an instruction that leaves the function.
    pub fn stop(&mut self, words: &[u32], traits: Traits) {
        let op = self.ssa.add_op(words, traits);
        self.statements.push(Statement::Stop(op));
    }
}

/// Gives all that decides the value of a pure instruction.
fn without_result(words: &[u32], traits: Traits) -> (&[u32], &[u32], DecorationSet) {
    (
        &words[..RESULT_WORD],
        &words[RESULT_WORD + 1..],
        traits.decorations,
    )
}
