//! The module so far: its editor, which values are in reach, and how to take a call back.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

use rspirv::spirv::{BuiltIn, Decoration, FunctionControl, Op, Scope, StorageClass};

use super::refusal::{Checked, Claim, LONGEST_NAME, Refusal, expect};
use super::target::Target;
use super::types::{Kind, Shape, Type};
use super::values::{Given, Operand, Value};
use crate::manifest::target::{Stage, TargetEnv};
use crate::spirv::binary::{Id, OwnedText};
use crate::spirv::ir::{BinaryOp, Checkpoint, Editor, Instruction, UnaryOp};

/// What is known of an id.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Usable,
    /// A constant, with the bits of each of its components.
    Constant(u64),
    /// A specialisation constant, with the bits of its default.
    Specialized(u64),
    OutOfBlock,
    Undone,
}

/// What is made once, although the editor cannot tell that by its words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Once {
    BuiltIn(BuiltIn),
    /// The stride keeps this type apart from that of a private array, which must have none.
    StridedArray {
        element_type: Id,
        length: Option<Id>,
        stride: u32,
    },
}

/// A point that the module can be taken back to.
pub struct Mark {
    editor: Checkpoint,
    claims: usize,
    locals: usize,
    depth: usize,
    block: Id,
}

/// What goes into an instruction only when the module is assembled, because a later call decides it.
#[derive(Default)]
pub struct Deferred {
    /// For each phi of a loop, its value on the back edge.
    pub next_values: HashMap<Id, Id>,
    /// The pointers whose accesses barriers must order. Under the Vulkan memory model they have to say so.
    pub shared_pointers: HashSet<Id>,
    /// For a barrier's semantics, those that mean the same under that model.
    pub explicit_semantics: HashMap<Id, Id>,
}

pub struct Code {
    /// Tells this builder's values from another's. It never reaches the module.
    pub identity: u64,
    pub target: Target,
    pub stage: Stage,
    pub local_size: [u32; 3],
    pub editor: Editor,
    pub main: Id,
    pub deferred: Deferred,
    /// By id; one past the end is usable.
    reach: Vec<Reach>,
    made_once: HashMap<Once, Id>,
    /// Each with the id that it is about.
    pub claims: Vec<(Claim, Id)>,
    /// The results in the body that are in reach, oldest first.
    locals: Vec<Id>,
    /// How many constructs are open.
    pub depth: usize,
    /// The label of the block that is being filled.
    pub block: Id,
    pub precise: bool,
    /// The opcodes and types that the current call has touched, which decide what it needs of a device.
    pub trace: Vec<u32>,
    /// The traces that the profile has allowed.
    pub allowed: HashSet<Vec<u32>>,
}

impl Code {
    pub fn new(target: Target, stage: Stage, local_size: [u32; 3]) -> Self {
        static BUILDERS: AtomicU64 = AtomicU64::new(0);
        let mut editor = Editor::new(target.env.spirv());
        let void = editor.declare(|result| Instruction::TypeVoid { result });
        let function_type = editor.declare(|result| Instruction::TypeFunction {
            result,
            return_type: void,
            parameter_types: &[],
        });
        let function_control = FunctionControl::NONE;
        let main = editor.define(|result| Instruction::Function {
            result_type: void,
            result,
            function_control,
            function_type,
        });
        let block = editor.define(|result| Instruction::Label { result });
        Self {
            identity: BUILDERS.fetch_add(1, Ordering::Relaxed),
            target,
            stage,
            local_size,
            editor,
            main,
            deferred: Deferred::default(),
            reach: Vec::new(),
            made_once: HashMap::new(),
            claims: Vec::new(),
            locals: Vec::new(),
            depth: 0,
            block,
            precise: false,
            trace: Vec::new(),
            allowed: HashSet::new(),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark {
            editor: self.editor.checkpoint(),
            claims: self.claims.len(),
            locals: self.locals.len(),
            depth: self.depth,
            block: self.block,
        }
    }

    pub fn undo(&mut self, mark: &Mark) {
        self.editor.roll_back(&mark.editor);
        (mark.editor.bound..self.editor.bound())
            .for_each(|id| self.set_reach(Id(id), Reach::Undone));
        self.made_once.retain(|_, id| id.0 < mark.editor.bound);
        self.claims.truncate(mark.claims);
        self.locals.truncate(mark.locals);
        self.depth = mark.depth;
        self.block = mark.block;
    }

    /// Puts the results since `mark` out of reach, since their block does not dominate what follows.
    pub fn leave_block(&mut self, mark: &Mark) {
        for id in self.locals.split_off(mark.locals) {
            self.set_reach(id, Reach::OutOfBlock);
        }
    }

    pub fn reach(&self, id: Id) -> Reach {
        self.reach.get(id.index()).copied().unwrap_or(Reach::Usable)
    }

    pub fn set_reach(&mut self, id: Id, reach: Reach) {
        self.reach
            .resize(self.reach.len().max(id.index() + 1), Reach::Usable);
        self.reach[id.index()] = reach;
    }

    /// Adds an instruction to the current block.
    pub fn emit(&mut self, instruction: Instruction) {
        self.trace.push(self.editor.emit(instruction).0.into());
    }

    /// The same for one that has a result, whose type has the id `ty`.
    pub fn define<'i>(&mut self, ty: Id, make: impl FnOnce(Id, Id) -> Instruction<'i>) -> Id {
        let id = self.editor.new_id();
        self.trace.push(ty.0);
        self.emit(make(ty, id));
        *self.locals.push_mut(id)
    }

    /// The same at the start of the first block, from where the result is in reach everywhere.
    pub fn define_first<'i>(&mut self, ty: Id, make: impl FnOnce(Id, Id) -> Instruction<'i>) -> Id {
        let id = self.editor.new_id();
        self.trace
            .extend([ty.0, self.editor.hoist(make(ty, id)).0.into()]);
        id
    }

    pub fn load_first(&mut self, ty: Id, pointer: Id) -> Id {
        self.define_first(ty, |result_type, result| Instruction::Load {
            result_type,
            result,
            pointer,
            memory_access: None,
            parameters: &[],
        })
    }

    pub fn store(&mut self, pointer: Id, object: Id) {
        self.emit(Instruction::Store {
            pointer,
            object,
            memory_access: None,
            parameters: &[],
        });
    }

    /// Adds an operation to the current block; `make` gets the ids of its type and of its result.
    pub fn operation<'i>(
        &mut self,
        ty: Type,
        make: impl FnOnce(Id, Id) -> Instruction<'i>,
    ) -> Checked<Value> {
        let type_id = self.type_id(ty)?;
        let id = self.define(type_id, make);
        Ok(self.value(id, ty))
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Type, operand: Id) -> Checked<Value> {
        let value = self.operation(ty, |result_type, result| Instruction::Unary {
            op,
            result_type,
            result,
            operand,
        })?;
        if self.precise && op == UnaryOp::FNegate {
            self.editor
                .decorate(value.id, Decoration::NoContraction, &[]);
        }
        Ok(value)
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Type, [left, right]: [Id; 2]) -> Checked<Value> {
        use BinaryOp::{Dot, FAdd, FDiv, FMul, FRem, FSub};
        let value = self.operation(ty, |result_type, result| Instruction::Binary {
            op,
            result_type,
            result,
            left,
            right,
        })?;
        if self.precise && matches!(op, FAdd | FSub | FMul | FDiv | FRem | Dot) {
            self.editor
                .decorate(value.id, Decoration::NoContraction, &[]);
        }
        Ok(value)
    }

    pub fn select(
        &mut self,
        ty: Type,
        condition: Id,
        [if_true, if_false]: [Id; 2],
    ) -> Checked<Value> {
        self.operation(ty, |result_type, result| Instruction::Select {
            result_type,
            result,
            condition,
            if_true,
            if_false,
        })
    }

    pub fn extract(&mut self, ty: Type, composite: Id, index: u32) -> Checked<Value> {
        let indexes = &[index];
        self.operation(ty, |result_type, result| Instruction::CompositeExtract {
            result_type,
            result,
            composite,
            indexes,
        })
    }

    pub fn value(&self, id: Id, ty: Type) -> Value {
        Value {
            builder: self.identity,
            id,
            ty,
        }
    }

    pub fn claim(&mut self, claim: Claim, id: Id) -> Checked<()> {
        if self.claims.iter().any(|(taken, _)| *taken == claim) {
            return Err(Refusal::Taken(claim));
        }
        self.claims.push((claim, id));
        Ok(())
    }

    /// Names `id`, or a member of it. Case files and registries go by these names, so no two are alike.
    pub fn name(&mut self, id: Id, member: Option<u32>, name: &str) -> Checked<()> {
        let word = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !word || !name.starts_with(|c: char| !c.is_ascii_digit()) || name.len() > LONGEST_NAME {
            return Err(Refusal::BadName(name.to_owned()));
        }
        self.claim(Claim::Name(name.to_owned()), id)?;
        let text = OwnedText::new(name);
        let name = text.as_text();
        self.editor.add(match member {
            Some(member) => Instruction::MemberName {
                structure_type: id,
                member,
                name,
            },
            None => Instruction::Name { target: id, name },
        });
        Ok(())
    }

    /// The id that `make` gave the first time that it was asked for under `key`.
    pub fn once(&mut self, key: Once, make: impl FnOnce(&mut Self) -> Checked<Id>) -> Checked<Id> {
        if let Some(&id) = self.made_once.get(&key) {
            return Ok(id);
        }
        let id = make(self)?;
        self.made_once.insert(key, id);
        Ok(id)
    }

    pub fn type_id(&mut self, ty: Type) -> Checked<Id> {
        let component_type = match ty.kind {
            Kind::Bool => self.editor.bool_type(),
            Kind::Float => self.editor.float_type(ty.bits),
            _ => self.editor.int_type(ty.bits, ty.is_signed_integer()),
        };
        let id = match ty.shape {
            Shape::Lanes(lanes @ 1..=4) => self.editor.vector_type(component_type, lanes),
            Shape::Lanes(lanes) => return Err(Refusal::VectorLength(lanes)),
            Shape::Matrix {
                role,
                rows,
                columns,
            } => {
                expect(
                    "a matrix that holds numbers",
                    ty,
                    ty.kind != Kind::Bool && rows > 0 && columns > 0,
                )?;
                self.needs_subgroups("a cooperative matrix")?;
                let [scope, rows, columns, role] =
                    [Scope::Subgroup as u32, rows, columns, role as u32]
                        .map(|n| self.editor.uint(n));
                self.editor
                    .intern(|result| Instruction::TypeCooperativeMatrixKHR {
                        result,
                        component_type,
                        scope,
                        rows,
                        columns,
                        role,
                    })
            }
        };
        self.trace.push(id.0);
        Ok(id)
    }

    pub fn needs_subgroups(&self, what: &str) -> Checked<()> {
        match self.target.env {
            TargetEnv::Vulkan1_0 => Err(Refusal::NeedsSubgroups(what.to_owned())),
            _ => Ok(()),
        }
    }

    /// The constant of `ty` with these bits in each component.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Checked<Value> {
        let type_id = self.type_id(ty)?;
        let id = match ty.shape {
            Shape::Lanes(1) if ty.kind == Kind::Bool => self.editor.boolean(bits != 0),
            Shape::Lanes(1) => self.editor.number(type_id, ty.bits, bits),
            _ => {
                let component = self.constant(ty.scalar(), bits)?.id;
                self.editor
                    .repeated(type_id, component, ty.lanes().unwrap_or(1))
            }
        };
        self.trace.push(Op::Constant as u32);
        self.set_reach(id, Reach::Constant(bits));
        Ok(self.value(id, ty))
    }

    /// Fails unless what `builder` made as `id` can be used here.
    pub fn check_reach(&self, builder: u64, id: Id, what: &'static str) -> Checked<()> {
        match self.reach(id) {
            _ if builder != self.identity => Err(Refusal::OfAnotherBuilder(what)),
            Reach::Undone => Err(Refusal::Undone(what)),
            Reach::OutOfBlock => Err(Refusal::OutOfBlock(what)),
            _ => Ok(()),
        }
    }

    /// `operand` as a value of `ty` that can be used here.
    pub fn take(&mut self, operand: impl Into<Operand>, ty: Type) -> Checked<Value> {
        let operand = operand.into();
        let Given::Value(value) = operand.0 else {
            return self.constant(ty, operand.bits_as(ty)?);
        };
        self.check_reach(value.builder, value.id, "value")?;
        if value.ty != ty {
            return Err(Refusal::expected(ty, value.ty));
        }
        // The operand's type belongs in the trace.
        self.type_id(ty)?;
        Ok(value)
    }

    /// The id of a value of any type.
    pub fn id_of(&mut self, value: Value) -> Checked<Id> {
        Ok(self.take(value, value.ty)?.id)
    }

    /// Two operands of one type, which a literal takes from the other.
    pub fn alike(&mut self, [a, b]: [Operand; 2]) -> Checked<(Type, [Id; 2])> {
        let ty = a.ty().or(b.ty()).ok_or(Refusal::OnlyLiterals)?;
        Ok((ty, [self.take(a, ty)?.id, self.take(b, ty)?.id]))
    }

    /// The number that an integer constant holds in each component.
    pub fn known(&self, value: Value) -> Option<i128> {
        match self.reach(value.id) {
            Reach::Constant(bits) if value.ty.is_signed_integer() => Some((bits as i64).into()),
            Reach::Constant(bits) if value.ty.is_integer() => Some(bits.into()),
            _ => None,
        }
    }

    /// Declares a variable, whose pointee type has the id `ty`.
    pub fn variable(&mut self, class: StorageClass, ty: Id, initializer: Option<Id>) -> Id {
        let id = self.editor.global_variable(class, ty, initializer);
        // Each variable counts against the profile's limits, however like an earlier one it is.
        self.trace.extend([Op::Variable as u32, id.0]);
        id
    }
}
