//! The state of a module that is being lowered, and the means of adding registers and steps to it.

use std::rc::Rc;

use rspirv::spirv::{Decoration, ExecutionMode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::source::Source;
use super::steps::{Action, Array, Name, Precision, Program, Register, Site, Step};
use super::types::Type;
use crate::devices::simulator::number::{Float, FloatOp, IntegerOp, Operation, Primitive, mask};
use crate::devices::simulator::unsupported::Unsupported;
use crate::dispatch::job::Job;
use crate::spirv::binary::Id;
use crate::spirv::ir::Index;

pub type Result<T = ()> = std::result::Result<T, Unsupported>;
pub type Scalars = Rc<[Register]>;

/// The scalars of one value or variable.
const MOST_SCALARS: u32 = 1 << 18;
/// The registers of a program and the operands of its steps, together.
const MOST_OPERANDS: usize = 1 << 23;

#[derive(Clone)]
pub enum Value {
    Scalars(Scalars),
    Pointer(Pointer),
    /// It fails only a program that uses it.
    Unsupported(Unsupported),
}

#[derive(Clone)]
pub struct Pointer {
    pub target: Rc<Type>,
    pub name: Name,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub enum Place {
    /// A variable of one invocation, which lives in registers.
    Local {
        first: Register,
        /// An offset that is known only at run time, and the largest that it can be.
        dynamic: Option<(Register, u32)>,
    },
    Memory(Address),
}

#[derive(Clone, Copy, Default)]
pub struct Address {
    pub base: Register,
    pub offset: u32,
    /// Whether it points at descriptors, and not into what they describe.
    pub is_descriptor: bool,
    /// How many descriptors an open array has.
    pub descriptors: u32,
    pub strides: Strides,
    pub array: Option<Array>,
    /// Whether a decoration of GLSL's older memory model says so.
    pub is_coherent: bool,
    pub is_shared: bool,
}

/// What a structure's member says of the matrices in it.
#[derive(Clone, Copy, Default)]
pub struct Strides {
    pub column: Option<u32>,
    pub component: Option<u32>,
}

pub struct Lowering<'a> {
    pub source: &'a Source<'a>,
    pub index: &'a Index<'a>,
    pub job: &'a Job,
    pub precision: Precision,
    pub program: Program,
    pub types: FxHashMap<Id, Result<Rc<Type>>>,
    /// By id. Each call of a function replaces those of the call before.
    pub values: Vec<Option<Value>>,
    /// What a variable's register is known to hold, since earlier in the same block.
    pub known: FxHashMap<Register, Register>,
    /// The variables that the code names.
    pub named: FxHashSet<Id>,
    /// Whether shared memory has a declared layout.
    pub has_shared_blocks: bool,
    /// Of the instruction that is being lowered.
    pub site: Site,
    pub result: Option<Id>,
    /// Specialisation constants that come from an unusual operation, which is repeated wherever they are used.
    pub doubtful: FxHashMap<Id, (Operation, [Register; 3])>,
    /// The modes that ask for other arithmetic than the usual, each with the bits of the floats that it is for.
    pub float_modes: Vec<(ExecutionMode, u32)>,
    constant_registers: FxHashMap<u64, Register>,
    constant_values: Vec<Option<u64>>,
    name_numbers: FxHashMap<String, Name>,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a Source<'a>, job: &'a Job, precision: Precision) -> Self {
        Self {
            source,
            index: &source.index,
            job,
            precision,
            program: Program::default(),
            types: FxHashMap::default(),
            values: vec![None; source.index.module.header().bound as usize],
            known: FxHashMap::default(),
            named: FxHashSet::default(),
            has_shared_blocks: false,
            site: 0,
            result: None,
            doubtful: FxHashMap::default(),
            float_modes: Vec::new(),
            constant_registers: FxHashMap::default(),
            constant_values: Vec::new(),
            name_numbers: FxHashMap::default(),
        }
    }

    pub fn malformed(&self) -> Unsupported {
        Unsupported::Malformed(self.site)
    }

    /// For what any valid module has.
    pub fn expect<T>(&self, found: Option<T>) -> Result<T> {
        found.ok_or_else(|| self.malformed())
    }

    pub fn ty(&self, id: Id) -> Result<Rc<Type>> {
        self.expect(self.types.get(&id))?.clone()
    }

    pub fn type_of(&self, value: Id) -> Result<Rc<Type>> {
        self.ty(self.expect(self.index.type_of(value))?)
    }

    pub fn primitive(&self, ty: Id) -> Result<Primitive> {
        self.expect(self.ty(ty)?.primitive())
    }

    pub fn primitive_of(&self, value: Id) -> Result<Primitive> {
        self.expect(self.type_of(value)?.primitive())
    }

    pub fn format(&self, ty: Id) -> Result<Float> {
        match self.primitive(ty)? {
            Primitive::Float(format) => Ok(format),
            Primitive::Integer(_) => Err(self.malformed()),
        }
    }

    /// The format that the present instruction rounds a result of type `ty` to.
    pub fn rounding(&self, ty: Id) -> Result<Float> {
        let declared = self.format(ty)?;
        self.check_float_modes(declared)?;
        Ok(self.width_of(declared))
    }

    /// The format in which the present instruction computes what is declared to have this one.
    pub fn width_of(&self, declared: Float) -> Float {
        let is_relaxed = |id| {
            self.index
                .is_decorated(id, None, Decoration::RelaxedPrecision)
        };
        match self.precision {
            Precision::Wide => Float::Double,
            Precision::Relaxed
                if declared == Float::Single && self.result.is_some_and(is_relaxed) =>
            {
                Float::Half
            }
            _ => declared,
        }
    }

    /// Fails if arithmetic in this format has another mode than the usual one.
    fn check_float_modes(&self, format: Float) -> Result {
        match self
            .float_modes
            .iter()
            .find(|&&(_, bits)| bits == format.bits())
        {
            Some(&(mode, _)) => Err(Unsupported::Mode(mode)),
            None => Ok(()),
        }
    }

    /// The registers that a value of `ty` takes.
    pub fn count(&self, ty: &Type) -> Result<usize> {
        if ty.count > MOST_SCALARS {
            return Err(Unsupported::TooLarge("the size of a variable"));
        }
        Ok(ty.count as usize)
    }

    /// Fails if `more` operands would make the program too large.
    pub fn make_room(&self, more: usize) -> Result {
        if self.program.operands.len() + self.program.registers as usize + more > MOST_OPERANDS {
            return Err(Unsupported::TooLarge("the length of a program"));
        }
        Ok(())
    }

    pub fn name(&mut self, text: String) -> Name {
        let names = &mut self.program.names;
        *self.name_numbers.entry(text).or_insert_with_key(|text| {
            names.push(text.clone());
            Name(names.len() as u32 - 1)
        })
    }

    pub fn register(&mut self) -> Register {
        self.constant_values.push(None);
        self.program.registers += 1;
        self.program.registers - 1
    }

    /// They follow each other.
    pub fn registers(&mut self, count: usize) -> Vec<Register> {
        (0..count).map(|_| self.register()).collect()
    }

    pub fn constant(&mut self, value: u64) -> Register {
        if let Some(&register) = self.constant_registers.get(&value) {
            return register;
        }
        let register = self.register();
        self.constant_values[register as usize] = Some(value);
        self.constant_registers.insert(value, register);
        self.program.constants.push((register, value));
        register
    }

    pub fn real(&mut self, value: f64) -> Register {
        self.constant(value.to_bits())
    }

    pub fn constant_in(&self, register: Register) -> Option<u64> {
        self.constant_values[register as usize]
    }

    /// An operand that must be a constant.
    pub fn number(&mut self, id: Id) -> Result<u32> {
        let register = self.scalar(id)?;
        let value = self.expect(self.constant_in(register))?;
        Ok(value.try_into().unwrap_or(u32::MAX))
    }

    pub fn define(&mut self, id: Id, value: Value) -> Result {
        let error = self.malformed();
        *self.values.get_mut(id.index()).ok_or(error)? = Some(value);
        Ok(())
    }

    pub fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(&(operation, operands)) = self.doubtful.get(&id) {
            self.compute(operation, operands);
        }
        match self.expect(self.values.get(id.index()).cloned().flatten())? {
            Value::Unsupported(cause) => Err(cause),
            value => Ok(value),
        }
    }

    /// A pointer into memory comes as its address.
    pub fn scalars(&mut self, id: Id) -> Result<Scalars> {
        match self.value(id)? {
            Value::Scalars(scalars) => Ok(scalars),
            Value::Pointer(Pointer {
                place: Place::Memory(address),
                ..
            }) => Ok([self.address_in(address)].into()),
            _ => Err(Unsupported::Feature(
                "pointers to local variables as values",
            )),
        }
    }

    pub fn address_in(&mut self, address: Address) -> Register {
        match address.offset {
            0 => address.base,
            offset => self.with_constant(IntegerOp::Add, 64, address.base, offset.into()),
        }
    }

    pub fn scalar(&mut self, id: Id) -> Result<Register> {
        Ok(self.array::<1>(id)?[0])
    }

    pub fn array<const N: usize>(&mut self, id: Id) -> Result<[Register; N]> {
        let scalars = self.scalars(id)?;
        self.expect(scalars[..].try_into().ok())
    }

    /// The operands component by component. A scalar among vectors stands for each component.
    pub fn zipped<const N: usize>(&mut self, ids: [Id; N]) -> Result<Vec<[Register; N]>> {
        let mut all = Vec::with_capacity(N);
        for id in ids {
            all.push(self.scalars(id)?);
        }
        let count = all.iter().map(|one| one.len()).max().unwrap_or(0);
        if count == 0 || all.iter().any(|one| one.len() != count && one.len() != 1) {
            return Err(self.malformed());
        }
        let row = |at: usize| std::array::from_fn(|operand| all[operand][at % all[operand].len()]);
        Ok((0..count).map(row).collect())
    }

    pub fn each<const N: usize>(
        &mut self,
        ids: [Id; N],
        mut make: impl FnMut(&mut Self, [Register; N]) -> Register,
    ) -> Result<Vec<Register>> {
        let rows = self.zipped(ids)?;
        Ok(rows.into_iter().map(|row| make(self, row)).collect())
    }

    pub fn emit(&mut self, action: Action, inputs: &[Register], outputs: &[Register]) {
        let operands = &mut self.program.operands;
        let start = operands.len() as u32;
        operands.extend_from_slice(inputs);
        let split = operands.len() as u32;
        operands.extend_from_slice(outputs);
        self.program.steps.push(Step {
            action,
            site: self.site,
            start,
            split,
            end: operands.len() as u32,
        });
    }

    /// A step with one new output.
    pub fn make(&mut self, action: Action, inputs: &[Register]) -> Register {
        let output = self.register();
        self.emit(action, inputs, &[output]);
        output
    }

    /// Works out at once what it can.
    pub fn compute<const N: usize>(
        &mut self,
        operation: Operation,
        operands: [Register; N],
    ) -> Register {
        let inputs: [Register; 3] = std::array::from_fn(|at| operands[at.min(N - 1)]);
        match inputs.map(|input| self.constant_in(input)) {
            [Some(condition), ..] if operation == Operation::Select => {
                inputs[if condition != 0 { 1 } else { 2 }]
            }
            [Some(a), Some(b), Some(c)] => {
                let (result, is_unusual) = operation.apply([a, b, c]);
                // An infinity that is made from constants is meant.
                if is_unusual && matches!(operation, Operation::Integer(..)) {
                    self.make(Action::Compute(operation), &inputs);
                }
                self.constant(result)
            }
            _ => self.make(Action::Compute(operation), &inputs),
        }
    }

    pub fn integer<const N: usize>(
        &mut self,
        op: IntegerOp,
        bits: u32,
        operands: [Register; N],
    ) -> Register {
        self.compute(Operation::Integer(op, bits), operands)
    }

    pub fn with_constant(&mut self, op: IntegerOp, bits: u32, a: Register, b: u64) -> Register {
        let b = self.constant(b & mask(bits));
        self.integer(op, bits, [a, b])
    }

    pub fn float<const N: usize>(
        &mut self,
        op: FloatOp,
        format: Float,
        operands: [Register; N],
    ) -> Register {
        self.compute(Operation::Float(op, format), operands)
    }

    pub fn resize(&mut self, value: Register, from: u32, to: u32, is_signed: bool) -> Register {
        if from == to || (from < to && !is_signed) {
            return value;
        }
        let operation = Operation::Resize {
            from,
            to,
            is_signed,
        };
        self.compute(operation, [value])
    }

    pub fn select(&mut self, condition: Register, yes: Register, no: Register) -> Register {
        self.compute(Operation::Select, [condition, yes, no])
    }

    /// Combines values from left to right; zero for none.
    pub fn fold(&mut self, operation: Operation, values: &[Register]) -> Register {
        let Some((&first, rest)) = values.split_first() else {
            return self.constant(0);
        };
        (rest.iter()).fold(first, |sum, &next| self.compute(operation, [sum, next]))
    }
}
