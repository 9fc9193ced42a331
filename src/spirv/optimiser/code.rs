//! The optimised functions: trees whose values are in SSA form, with all instructions in one array.
//!
//! The module's globals keep their ids. Every value that is made here has a new one.

use rspirv::spirv::{LoopControl, Op as Opcode, SelectionControl};
use rustc_hash::FxHashMap;

use super::effects::Effect;
use super::styles::Style;
use crate::spirv::binary::{Encoded, Id, References};
use crate::spirv::ir::{Index, Instruction};

/// Stands for the result of an instruction that has not been given one yet, and for a variable that is unset.
pub const NO_ID: Id = Id(0);

#[derive(Clone, Copy)]
pub struct Op {
    /// In the array of words.
    pub start: u32,
    pub result: Option<Id>,
    pub references: References,
    pub effect: Effect,
    pub style: Style,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Op(usize),
    /// A type or a constant that the module lacked.
    Declared(usize),
    /// With its place among the parameters of the join.
    Parameter(usize, usize),
    /// A parameter that turned out to be always this value.
    Same(Id),
}

#[derive(Clone, Copy)]
pub struct Value {
    pub ty: Id,
    pub origin: Origin,
    /// The variable of the source whose name it takes, if any.
    pub namesake: Id,
    pub style: Style,
}

/// Where edges meet. Its parameters become phis.
#[derive(Default)]
pub struct Join {
    pub parameters: Vec<Id>,
    pub edges: Vec<usize>,
}

pub struct Edge {
    pub join: usize,
    /// One for each parameter of the join.
    pub arguments: Vec<Id>,
}

/// Its last statement leaves it, unless that is a construct which is never left by its exit.
pub type Body = Vec<Statement>;

pub enum Statement {
    Op(usize),
    Construct(Box<Construct>),
    Jump(usize),
    /// The edge to the loop's header. With a condition, also the value that takes that edge, and the edge out.
    Latch(usize, Option<(Id, bool, usize)>),
    /// An instruction that leaves the function.
    Stop(usize),
}

pub struct Construct {
    pub exit: usize,
    pub form: Form,
    pub line: u32,
}

pub enum Form {
    If {
        condition: Id,
        control: SelectionControl,
        arms: [Body; 2],
    },
    Switch {
        selector: Id,
        control: SelectionControl,
        cases: Vec<Case>,
    },
    /// `entry` is the edge into the header, and `next` the join of the continue target.
    Loop {
        control: LoopControl,
        parameters: Vec<u32>,
        entry: usize,
        body: Body,
        next: usize,
        continuing: Body,
    },
}

pub struct Case {
    pub values: Vec<u64>,
    pub is_default: bool,
    /// The edge from the switch itself.
    pub entry: usize,
    pub body: Body,
}

pub struct Function {
    pub id: Id,
    /// Its parameters and its variables.
    pub head: Vec<usize>,
    pub body: Body,
}

pub struct Code<'a> {
    pub index: &'a Index<'a>,
    pub words: Vec<u32>,
    pub ops: Vec<Op>,
    pub joins: Vec<Join>,
    pub edges: Vec<Edge>,
    /// From the module's bound on.
    values: Vec<Value>,
    pub first_id: u32,
    /// Types and constants, by their words with no result.
    declared: FxHashMap<Vec<u32>, Id>,
}

impl Form {
    pub fn bodies(&mut self) -> Vec<&mut Body> {
        match self {
            Self::If { arms, .. } => arms.iter_mut().collect(),
            Self::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
            Self::Loop {
                body, continuing, ..
            } => vec![body, continuing],
        }
    }
}

/// Of the result among the words of an instruction that has one.
pub fn result_place(encoded: Encoded) -> usize {
    if encoded.op().is_some() && encoded.result_type().is_none() {
        1
    } else {
        2
    }
}

impl<'a> Code<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        use Opcode::*;
        let mut declared = FxHashMap::default();
        for encoded in index.module.globals() {
            if let Some(
                TypeBool | TypeInt | TypePointer | Constant | ConstantTrue | ConstantFalse
                | ConstantComposite | ConstantNull | Undef,
            ) = encoded.op()
                && let Some(id) = encoded.result()
            {
                let mut key = encoded.words().to_vec();
                key[result_place(encoded)] = NO_ID.0;
                declared.entry(key).or_insert(id);
            }
        }
        Self {
            index,
            words: Vec::new(),
            ops: Vec::new(),
            joins: Vec::new(),
            edges: Vec::new(),
            values: Vec::new(),
            first_id: index.module.header().bound,
            declared,
        }
    }

    pub fn bound(&self) -> usize {
        self.first_id as usize + self.values.len()
    }

    /// `None` for a global of the module.
    pub fn value(&self, id: Id) -> Option<&Value> {
        self.values.get(id.0.checked_sub(self.first_id)? as usize)
    }

    pub fn value_mut(&mut self, id: Id) -> &mut Value {
        &mut self.values[(id.0 - self.first_id) as usize]
    }

    pub fn new_value(&mut self, ty: Id, origin: Origin, style: Style) -> Id {
        self.values.push(Value {
            ty,
            origin,
            namesake: NO_ID,
            style,
        });
        Id(self.bound() as u32 - 1)
    }

    pub fn resolved(&self, mut id: Id) -> Id {
        while let Some(Value {
            origin: Origin::Same(other),
            ..
        }) = self.value(id)
        {
            id = *other;
        }
        id
    }

    pub fn encoded(&self, op: usize) -> Encoded<'_> {
        Encoded::at_start_of(&self.words[self.ops[op].start as usize..])
    }

    pub fn definition(&self, id: Id) -> Option<Encoded<'_>> {
        match self.value(id).map(|value| value.origin) {
            None => self.index.definition(id),
            Some(Origin::Op(op) | Origin::Declared(op)) => Some(self.encoded(op)),
            Some(Origin::Same(other)) => self.definition(other),
            Some(Origin::Parameter(..)) => None,
        }
    }

    pub fn get(&self, id: Id) -> Option<Instruction<'_>> {
        self.definition(id).map(Encoded::decode)
    }

    pub fn type_of(&self, id: Id) -> Id {
        self.value(id)
            .map(|value| value.ty)
            .or_else(|| self.index.type_of(id))
            .unwrap_or(NO_ID)
    }

    /// Keeps an instruction, and gives its number. If `op` has a result, that is replaced by a new value.
    pub fn store(&mut self, words: &[u32], mut op: Op, origin: fn(usize) -> Origin) -> usize {
        op.start = self.words.len() as u32;
        self.words.extend_from_slice(words);
        if op.result.is_some() {
            let place = result_place(Encoded::at_start_of(words));
            let result = self.new_value(
                if place == 2 { Id(words[1]) } else { NO_ID },
                origin(self.ops.len()),
                op.style,
            );
            (self.words[op.start as usize + place], op.result) = (result.0, Some(result));
        }
        self.ops.push(op);
        self.ops.len() - 1
    }

    /// A type or a constant, whose result is `NO_ID`.
    pub fn declare(&mut self, declaration: Instruction) -> Id {
        let mut words = Vec::new();
        declaration.encode(&mut words);
        if let Some(&known) = self.declared.get(&words) {
            return known;
        }
        let references = References::of(Encoded::at_start_of(&words));
        let op = Op {
            start: 0,
            result: Some(NO_ID),
            references,
            effect: Effect::Harmless,
            style: Style::PLAIN,
            line: 0,
        };
        self.store(&words, op, Origin::Declared);
        let id = Id(self.bound() as u32 - 1);
        self.declared.insert(words, id);
        id
    }

    pub fn undefined(&mut self, result_type: Id) -> Id {
        self.declare(Instruction::Undef {
            result_type,
            result: NO_ID,
        })
    }

    pub fn boolean(&mut self, value: bool) -> Id {
        let (result_type, result) = (self.declare(Instruction::TypeBool { result: NO_ID }), NO_ID);
        self.declare(match value {
            true => Instruction::ConstantTrue {
                result_type,
                result,
            },
            false => Instruction::ConstantFalse {
                result_type,
                result,
            },
        })
    }

    pub fn uint(&mut self, value: u32) -> Id {
        let result_type = self.declare(Instruction::TypeInt {
            result: NO_ID,
            width: 32,
            signedness: 0,
        });
        self.declare(Instruction::Constant {
            result_type,
            result: NO_ID,
            value: &[value],
        })
    }

    /// The words of a scalar that no specialisation can change.
    pub fn bits(&self, id: Id) -> Option<u64> {
        let definition = self.definition(id).filter(|definition| {
            (Opcode::ConstantTrue as u16..=Opcode::Constant as u16).contains(&definition.opcode().0)
        })?;
        match definition.decode() {
            Instruction::ConstantTrue { .. } => Some(1),
            Instruction::ConstantFalse { .. } => Some(0),
            Instruction::Constant { value: &[low], .. } => Some(low.into()),
            Instruction::Constant {
                value: &[low, high],
                ..
            } => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }

    pub fn new_join(&mut self) -> usize {
        self.joins.push(Join::default());
        self.joins.len() - 1
    }

    pub fn new_edge(&mut self, join: usize) -> usize {
        self.joins[join].edges.push(self.edges.len());
        self.edges.push(Edge {
            join,
            arguments: Vec::new(),
        });
        self.edges.len() - 1
    }
}
