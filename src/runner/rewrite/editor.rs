//! Copies a module while adding types, constants, variables and instructions to it.

use std::collections::HashMap;

use rspirv::spirv::{Op, StorageClass};

use crate::spirv::{Instruction, Module, encode};

pub struct Editor {
    header: Vec<u32>,
    /// Types by their opcode and operands; constants the same, with their type first.
    known: HashMap<Vec<u32>, u32>,
    annotations: Vec<u32>,
    globals: Vec<u32>,
    /// Everything before the first function, as the caller copies it.
    pub preamble: Vec<u32>,
    /// The functions, as the caller copies them.
    pub code: Vec<u32>,
}

impl Editor {
    pub fn new(module: &Module) -> Self {
        let simple = |at: &Instruction| {
            matches!(at.op(), Some(Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector))
        };
        let key = |at: Instruction| ([&[at.opcode.into()], at.words_from(1)].concat(), at.word(0));
        Self {
            header: module.header().to_vec(),
            known: module.instructions().filter(simple).map(key).collect(),
            annotations: Vec::new(),
            globals: Vec::new(),
            preamble: Vec::new(),
            code: Vec::new(),
        }
    }

    fn id(&mut self) -> u32 {
        self.header[3] += 1;
        self.header[3] - 1
    }

    /// Declares a type or a constant once. The result's id goes in front of operand `result_at`.
    fn global(&mut self, op: Op, operands: &[u32], result_at: usize) -> u32 {
        let key = [&[op as u32], operands].concat();
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = self.id();
        self.globals.extend(encode(op, &[&operands[..result_at], &[id], &operands[result_at..]].concat()));
        self.known.insert(key, id);
        id
    }

    pub fn ty(&mut self, op: Op, operands: &[u32]) -> u32 {
        self.global(op, operands, 0)
    }

    pub fn constant(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        self.global(op, &[&[ty], operands].concat(), 1)
    }

    pub fn uint_type(&mut self) -> u32 {
        self.ty(Op::TypeInt, &[32, 0])
    }

    pub fn uint(&mut self, value: u32) -> u32 {
        let ty = self.uint_type();
        self.constant(Op::Constant, ty, &[value])
    }

    /// `scalar` itself for one lane, else a vector of it.
    pub fn lanes(&mut self, scalar: u32, lanes: u32) -> u32 {
        if lanes == 1 { scalar } else { self.ty(Op::TypeVector, &[scalar, lanes]) }
    }

    pub fn variable(&mut self, class: StorageClass, ty: u32, initial: Option<u32>) -> u32 {
        let (pointer, id) = (self.ty(Op::TypePointer, &[class as u32, ty]), self.id());
        self.globals
            .extend(encode(Op::Variable, &[&[pointer, id, class as u32], initial.as_slice()].concat()));
        id
    }

    pub fn annotate(&mut self, op: Op, operands: &[u32]) {
        self.annotations.extend(encode(op, operands));
    }

    pub fn emit(&mut self, op: Op, operands: &[u32]) {
        self.code.extend(encode(op, operands));
    }

    /// Emits an instruction that has a result, and gives its id.
    pub fn value(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.id();
        self.emit(op, &[&[ty, id], operands].concat());
        id
    }

    /// The same for one that gives a 32-bit word.
    pub fn word(&mut self, op: Op, operands: &[u32]) -> u32 {
        let uint = self.uint_type();
        self.value(op, uint, operands)
    }

    pub fn finish(self) -> Module {
        let words = [self.header, self.preamble, self.globals, self.code].concat();
        let mut module = Module::from_words(words).expect("whole instructions were copied");
        module.insert(&self.annotations, |at| {
            crate::spirv::grammar::opcode_name(at.opcode).starts_with("OpType")
        });
        module
    }
}

/// The words of an instruction with other operands.
pub fn with_operands(at: &Instruction, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | u32::from(at.opcode)], operands].concat()
}
