//! The module so far: its sections, the types and constants that are made once, which values are in
//! reach, and how to take a call back.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

use rspirv::spirv::{Decoration, Op, Scope, StorageClass};

use super::types::{Given, Kind, Shape};
use super::{Checked, Operand, Target, Type, Value};
use crate::spirv::encode_string;
use crate::target::{Stage, TargetEnv};

/// The longest name, in bytes. SPIR-V allows more, but no registry has use for it.
const LONGEST_NAME: usize = 1024;

/// The parts of a module that grow, in their order.
#[derive(Clone, Copy)]
pub(super) enum Section {
    Imports,
    Names,
    Decorations,
    Globals,
    /// The start of the first block: what is loaded here is in reach everywhere.
    Prologue,
    Body,
}

pub(super) struct Instruction {
    pub op: Op,
    pub operands: Vec<u32>,
    /// The operands under the Vulkan memory model, where they differ. A later call may yet bring it in.
    pub under_vulkan_model: Option<Vec<u32>>,
}

/// Something that a module has at most once.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Claim {
    Name(String),
    Slot(u32, u32),
    PushConstants,
    SpecId(u32),
    Axis(usize),
    Location(StorageClass, u32, u32),
}

/// What is known of an id.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Usable,
    /// A constant, with the bits of each of its components.
    Constant(u64),
    /// A specialisation constant, with the bits of its default.
    Specialized(u64),
    OutOfBlock,
    Undone,
}

/// A point that the module can be taken back to.
pub(super) struct Mark {
    sections: [usize; 6],
    ids: usize,
    claims: usize,
    locals: usize,
    depth: usize,
    block: u32,
}

pub(super) struct Code {
    /// Tells this builder's values from another's. It never reaches the module.
    pub identity: u64,
    pub target: Target,
    pub stage: Stage,
    pub local_size: [u32; 3],
    pub sections: [Vec<Instruction>; 6],
    /// By id. An id is never given out twice, even after it was undone.
    pub ids: Vec<Reach>,
    made_once: HashMap<Vec<u32>, u32>,
    /// Each with the id that it is about, if any.
    pub claims: Vec<(Claim, u32)>,
    /// The results in the body that are in reach, oldest first.
    locals: Vec<u32>,
    /// How many constructs are open.
    pub depth: usize,
    /// The label of the block that is being filled.
    pub block: u32,
    pub precise: bool,
    /// The opcodes and types that the current call has touched, which decide what it needs of a device.
    pub trace: Vec<u32>,
    /// The traces that the profile has allowed.
    pub allowed: HashSet<Vec<u32>>,
}

/// The ids that every module has.
pub(super) const VOID: u32 = 1;
pub(super) const MAIN_TYPE: u32 = 2;
pub(super) const MAIN: u32 = 3;
pub(super) const FIRST_BLOCK: u32 = 4;

impl Code {
    pub fn new(target: Target, stage: Stage, local_size: [u32; 3]) -> Self {
        static BUILDERS: AtomicU64 = AtomicU64::new(0);
        Self {
            identity: BUILDERS.fetch_add(1, Ordering::Relaxed),
            target,
            stage,
            local_size,
            sections: Default::default(),
            ids: vec![Reach::Usable; FIRST_BLOCK as usize + 1],
            made_once: HashMap::new(),
            claims: Vec::new(),
            locals: Vec::new(),
            depth: 0,
            block: FIRST_BLOCK,
            precise: false,
            trace: Vec::new(),
            allowed: HashSet::new(),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark {
            sections: self.sections.each_ref().map(Vec::len),
            ids: self.ids.len(),
            claims: self.claims.len(),
            locals: self.locals.len(),
            depth: self.depth,
            block: self.block,
        }
    }

    pub fn undo(&mut self, mark: &Mark) {
        self.sections.iter_mut().zip(mark.sections).for_each(|(section, length)| section.truncate(length));
        self.ids[mark.ids..].fill(Reach::Undone);
        self.made_once.retain(|_, id| (*id as usize) < mark.ids);
        self.claims.truncate(mark.claims);
        self.locals.truncate(mark.locals);
        (self.depth, self.block) = (mark.depth, mark.block);
    }

    /// Puts the results since `mark` out of reach, since their block does not dominate what follows.
    pub fn leave_block(&mut self, mark: &Mark) {
        for id in self.locals.drain(mark.locals..) {
            self.ids[id as usize] = Reach::OutOfBlock;
        }
    }

    pub fn new_id(&mut self) -> u32 {
        self.ids.push(Reach::Usable);
        self.ids.len() as u32 - 1
    }

    pub fn push(&mut self, section: Section, op: Op, operands: &[u32]) -> &mut Instruction {
        self.trace.push(op as u32);
        let instruction = Instruction { op, operands: operands.to_vec(), under_vulkan_model: None };
        self.sections[section as usize].push_mut(instruction)
    }

    /// Adds an instruction whose result has the type with the id `ty`.
    pub fn result(&mut self, section: Section, op: Op, ty: u32, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.trace.push(ty);
        self.push(section, op, &[&[ty, id], operands].concat());
        if matches!(section, Section::Body) {
            self.locals.push(id);
        }
        id
    }

    /// Adds an operation to the current block.
    pub fn operation(&mut self, op: Op, ty: Type, operands: &[u32]) -> Checked<Value> {
        let type_id = self.type_id(ty)?;
        let id = self.result(Section::Body, op, type_id, operands);
        if self.precise
            && matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FNegate | Op::Dot)
        {
            self.decorate(id, Decoration::NoContraction, &[]);
        }
        Ok(self.value(id, ty))
    }

    pub fn value(&self, id: u32, ty: Type) -> Value {
        Value { builder: self.identity, id, ty }
    }

    pub fn decorate(&mut self, id: u32, decoration: Decoration, parameters: &[u32]) {
        self.push(Section::Decorations, Op::Decorate, &[&[id, decoration as u32], parameters].concat());
    }

    pub fn claim(&mut self, claim: Claim, id: u32) -> Checked<()> {
        if self.claims.iter().all(|(taken, _)| *taken != claim) {
            self.claims.push((claim, id));
            return Ok(());
        }
        Err(match claim {
            Claim::Name(name) => format!("the name `{name}` is already taken"),
            Claim::Slot(set, binding) => format!("set {set}, binding {binding} is already taken"),
            Claim::PushConstants => "the kernel already has its push constants".into(),
            Claim::SpecId(id) => format!("the constant id {id} is already taken"),
            Claim::Axis(axis) => format!("axis {axis} already has its constant"),
            Claim::Location(_, location, component) => {
                format!("location {location}, component {component} is already taken")
            }
        })
    }

    /// Names `id`, or a member of it. Case files and registries go by these names, so no two are alike.
    pub fn name(&mut self, id: u32, member: Option<u32>, name: &str) -> Checked<()> {
        let word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !word || !name.starts_with(|c: char| !c.is_ascii_digit()) || name.len() > LONGEST_NAME {
            return Err(format!("{name:?} is not an identifier of at most {LONGEST_NAME} characters"));
        }
        self.claim(Claim::Name(name.to_owned()), id)?;
        let op = if member.is_some() { Op::MemberName } else { Op::Name };
        self.push(Section::Names, op, &[&[id], member.as_slice(), &encode_string(name)].concat());
        Ok(())
    }

    /// The id that `make` gave the first time that it was asked for under `key`.
    pub fn once(&mut self, key: &[u32], make: impl FnOnce(&mut Self) -> Checked<u32>) -> Checked<u32> {
        if let Some(&id) = self.made_once.get(key) {
            return Ok(id);
        }
        let id = make(self)?;
        self.made_once.insert(key.to_vec(), id);
        Ok(id)
    }

    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.push(Section::Globals, op, &[&[id], operands].concat());
        id
    }

    pub fn shared_type(&mut self, op: Op, operands: &[u32]) -> Checked<u32> {
        self.once(&[&[op as u32], operands].concat(), |code| Ok(code.new_type(op, operands)))
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: u32) -> Checked<u32> {
        self.shared_type(Op::TypePointer, &[class as u32, pointee])
    }

    pub fn type_id(&mut self, ty: Type) -> Checked<u32> {
        let scalar = match ty.kind {
            Kind::Bool => self.shared_type(Op::TypeBool, &[]),
            Kind::Float => self.shared_type(Op::TypeFloat, &[ty.bits]),
            _ => self.shared_type(Op::TypeInt, &[ty.bits, ty.is_signed_integer().into()]),
        }?;
        match ty.shape {
            Shape::Lanes(1) => Ok(scalar),
            Shape::Lanes(lanes @ 2..=4) => self.shared_type(Op::TypeVector, &[scalar, lanes]),
            Shape::Lanes(lanes) => Err(format!("a vector has 2 to 4 components, not {lanes}")),
            Shape::Matrix { role, rows, columns } => {
                ty.must_be(ty.kind != Kind::Bool && rows > 0 && columns > 0, "a matrix that holds numbers")?;
                self.needs_subgroups("a cooperative matrix")?;
                let mut operands = vec![scalar];
                for number in [Scope::Subgroup as u32, rows, columns, role as u32] {
                    operands.push(self.word(number)?);
                }
                self.shared_type(Op::TypeCooperativeMatrixKHR, &operands)
            }
        }
    }

    pub fn needs_subgroups(&self, what: &str) -> Checked<()> {
        match self.target.env {
            TargetEnv::Vulkan1_0 => Err(format!("{what} needs the target vulkan1.1 or later")),
            _ => Ok(()),
        }
    }

    /// The id of a `u32` constant.
    pub fn word(&mut self, number: u32) -> Checked<u32> {
        Ok(self.constant(Type::U32, number.into())?.id)
    }

    /// The constant of `ty` with these bits in each component.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Checked<Value> {
        let type_id = self.type_id(ty)?;
        let (op, operands) = match ty.shape {
            Shape::Lanes(1) => scalar_constant(ty, bits, [Op::ConstantFalse, Op::ConstantTrue, Op::Constant]),
            _ => {
                let component = self.constant(ty.scalar(), bits)?.id;
                (Op::ConstantComposite, vec![component; ty.lanes().unwrap_or(1) as usize])
            }
        };
        let key = [&[op as u32, type_id], &operands[..]].concat();
        let id = self.once(&key, |code| Ok(code.result(Section::Globals, op, type_id, &operands)))?;
        self.ids[id as usize] = Reach::Constant(bits);
        Ok(self.value(id, ty))
    }

    /// Fails unless what `builder` made as `id` can be used here.
    pub fn check_reach(&self, builder: u64, id: u32, what: &str) -> Checked<()> {
        match (builder == self.identity).then(|| self.ids[id as usize]) {
            None => Err(format!("the {what} belongs to another builder")),
            Some(Reach::Undone) => Err(format!("the {what} was made inside a call that failed")),
            Some(Reach::OutOfBlock) => {
                Err(format!("the {what} was made in a branch or loop that has ended; return it from there"))
            }
            Some(_) => Ok(()),
        }
    }

    /// `operand` as a value of `ty` that can be used here.
    pub fn take(&mut self, operand: impl Into<Operand>, ty: Type) -> Checked<Value> {
        let operand = operand.into();
        let Given::Value(value) = operand.0 else { return self.constant(ty, operand.bits_as(ty)?) };
        self.check_reach(value.builder, value.id, "value")?;
        if value.ty != ty {
            return Err(format!("expected {ty}, found {}", value.ty));
        }
        let type_id = self.type_id(ty)?;
        self.trace.push(type_id);
        Ok(value)
    }

    /// The id of a value of any type.
    pub fn id_of(&mut self, value: Value) -> Checked<u32> {
        Ok(self.take(value, value.ty)?.id)
    }

    /// Operands of one type, which a literal takes from the first value among them.
    pub fn alike<const N: usize>(&mut self, operands: [Operand; N]) -> Checked<(Type, [u32; N])> {
        let ty = operands.iter().find_map(|operand| operand.ty());
        let ty = ty.ok_or("literals alone have no type; make one of them with `constant`")?;
        let mut ids = [0; N];
        for (id, operand) in ids.iter_mut().zip(operands) {
            *id = self.take(operand, ty)?.id;
        }
        Ok((ty, ids))
    }

    /// The number that an integer constant holds in each component.
    pub fn known(&self, value: Value) -> Option<i128> {
        match self.ids[value.id as usize] {
            Reach::Constant(bits) if value.ty.is_signed_integer() => Some((bits as i64).into()),
            Reach::Constant(bits) if value.ty.is_integer() => Some(bits.into()),
            _ => None,
        }
    }

    /// Declares a variable, whose pointee type has the id `ty`.
    pub fn variable(&mut self, class: StorageClass, ty: u32, initializer: Option<u32>) -> Checked<u32> {
        let pointer = self.pointer_type(class, ty)?;
        let operands = [&[class as u32], initializer.as_slice()].concat();
        let id = self.result(Section::Globals, Op::Variable, pointer, &operands);
        // Each variable counts against the profile's limits, however like an earlier one it is.
        self.trace.push(id);
        Ok(id)
    }
}

/// The instruction for a scalar constant, out of those for false, true and a number.
pub(super) fn scalar_constant(ty: Type, bits: u64, ops: [Op; 3]) -> (Op, Vec<u32>) {
    match ty.bits {
        1 => (ops[bits as usize], Vec::new()),
        64 => (ops[2], vec![bits as u32, (bits >> 32) as u32]),
        _ => (ops[2], vec![bits as u32]),
    }
}
