//! Arithmetic, bit operations, comparisons, selection and dot products. The types choose the instruction.

use rspirv::spirv::PackedVectorFormat;

use super::code::Code;
use super::error::Result;
use super::kernel::Builder;
use super::refusal::{Checked, Refusal, expect};
use super::types::{Kind, Type};
use super::values::{Operand, Value};
use crate::spirv::binary::Id;
use crate::spirv::ir::BinaryOp::{self, *};
use crate::spirv::ir::{Instruction, IntegerDotAddOp, IntegerDotOp, UnaryOp};

/// An operation's instruction for each kind of scalar that it is defined on.
struct ByKind<Op> {
    boolean: Option<Op>,
    signed: Option<Op>,
    unsigned: Option<Op>,
    float: Option<Op>,
    on_matrices: bool,
}

impl<Op: Copy> ByKind<Op> {
    const NONE: Self = Self {
        boolean: None,
        signed: None,
        unsigned: None,
        float: None,
        on_matrices: false,
    };

    fn choose(self, ty: Type) -> Checked<Op> {
        let op = match ty.kind {
            Kind::Bool => self.boolean,
            Kind::Signed => self.signed,
            Kind::Unsigned => self.unsigned,
            Kind::Float => self.float,
        };
        op.filter(|_| self.on_matrices || ty.lanes().is_some())
            .ok_or(Refusal::NotDefinedOn(ty))
    }
}

fn on_integers<Op: Copy>(signed: Op, unsigned: Op) -> ByKind<Op> {
    ByKind {
        signed: Some(signed),
        unsigned: Some(unsigned),
        ..ByKind::NONE
    }
}

fn on_numbers<Op: Copy>(signed: Op, unsigned: Op, float: Op) -> ByKind<Op> {
    ByKind {
        float: Some(float),
        ..on_integers(signed, unsigned)
    }
}

fn on_matrices<Op: Copy>(signed: Op, unsigned: Op, float: Op) -> ByKind<Op> {
    ByKind {
        on_matrices: true,
        ..on_numbers(signed, unsigned, float)
    }
}

fn on_bits<Op: Copy>(boolean: Op, integer: Op) -> ByKind<Op> {
    ByKind {
        boolean: Some(boolean),
        ..on_integers(integer, integer)
    }
}

fn on_scalars<Op: Copy>(boolean: Op, integer: Op, float: Op) -> ByKind<Op> {
    ByKind {
        float: Some(float),
        ..on_bits(boolean, integer)
    }
}

macro_rules! binary {
    ($result:expr; $($(#[$doc:meta])* $name:ident: $ops:expr;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&self, a: impl Into<Operand>, b: impl Into<Operand>) -> Result<Value> {
            let operands = [a.into(), b.into()];
            self.call(stringify!($name), |code| {
                let (ty, ids) = code.alike(operands)?;
                code.binary($ops.choose(ty)?, $result(ty), ids)
            })
        }
    )*};
}

impl Builder {
    binary! { std::convert::identity;
        /// `a + b`. Integers wrap.
        add: on_matrices(IAdd, IAdd, FAdd);
        /// `a - b`.
        sub: on_matrices(ISub, ISub, FSub);
        /// `a * b`, component by component.
        mul: on_matrices(IMul, IMul, FMul);
        /// `a & b`, of integers or booleans.
        and: on_bits(LogicalAnd, BitwiseAnd);
        /// `a | b`.
        or: on_bits(LogicalOr, BitwiseOr);
        /// `a ^ b`.
        xor: on_bits(LogicalNotEqual, BitwiseXor);
    }

    binary! { |ty: Type| ty.holding(Type::BOOL);
        /// `a == b`, component by component.
        eq: on_scalars(LogicalEqual, IEqual, FOrdEqual);
        /// `a != b`. This is the one comparison that holds for a NaN.
        ne: on_scalars(LogicalNotEqual, INotEqual, FUnordNotEqual);
        /// `a < b`.
        lt: on_numbers(SLessThan, ULessThan, FOrdLessThan);
        /// `a <= b`.
        le: on_numbers(SLessThanEqual, ULessThanEqual, FOrdLessThanEqual);
        /// `a > b`.
        gt: on_numbers(SGreaterThan, UGreaterThan, FOrdGreaterThan);
        /// `a >= b`.
        ge: on_numbers(SGreaterThanEqual, UGreaterThanEqual, FOrdGreaterThanEqual);
    }

    /// `a / b`. Integers round towards zero.
    #[track_caller]
    pub fn div(&self, a: impl Into<Operand>, b: impl Into<Operand>) -> Result<Value> {
        let operands = [a.into(), b.into()];
        self.call("div", |code| {
            let (ty, ids) = code.division(operands)?;
            code.binary(on_matrices(SDiv, UDiv, FDiv).choose(ty)?, ty, ids)
        })
    }

    /// `a % b`, with the sign of `a`.
    #[track_caller]
    pub fn rem(&self, a: impl Into<Operand>, b: impl Into<Operand>) -> Result<Value> {
        let operands = [a.into(), b.into()];
        self.call("rem", |code| {
            let (ty, [a, b]) = code.division(operands)?;
            match on_numbers(SRem, UMod, FRem).choose(ty)? {
                // Vulkan leaves OpSRem undefined for negative operands.
                SRem => {
                    let quotient = code.binary(SDiv, ty, [a, b])?;
                    let whole = code.binary(IMul, ty, [quotient.id, b])?;
                    code.binary(ISub, ty, [a, whole.id])
                }
                op => code.binary(op, ty, [a, b]),
            }
        })
    }

    /// `-a`, of a signed integer or a float.
    #[track_caller]
    pub fn neg(&self, a: Value) -> Result<Value> {
        let ops = ByKind {
            unsigned: None,
            ..on_matrices(UnaryOp::SNegate, UnaryOp::SNegate, UnaryOp::FNegate)
        };
        self.call("neg", |code| code.unary_by_kind(ops, a, a.ty))
    }

    /// `!a`, of an integer or a boolean.
    #[track_caller]
    pub fn not(&self, a: Value) -> Result<Value> {
        self.call("not", |code| {
            code.unary_by_kind(on_bits(UnaryOp::LogicalNot, UnaryOp::Not), a, a.ty)
        })
    }

    /// Which components of a float are not a number.
    #[track_caller]
    pub fn is_nan(&self, a: Value) -> Result<Value> {
        let ops = ByKind {
            float: Some(UnaryOp::IsNan),
            ..ByKind::NONE
        };
        self.call("is_nan", |code| {
            code.unary_by_kind(ops, a, a.ty.holding(Type::BOOL))
        })
    }

    /// Whether any component of a boolean vector is true.
    #[track_caller]
    pub fn any(&self, a: Value) -> Result<Value> {
        self.call("any", |code| code.across(UnaryOp::Any, a))
    }

    /// Whether every component of a boolean vector is true.
    #[track_caller]
    pub fn all(&self, a: Value) -> Result<Value> {
        self.call("all", |code| code.across(UnaryOp::All, a))
    }

    /// `a << count`. The count is of any integer type with as many components, and below the width of `a`.
    #[track_caller]
    pub fn shl(&self, a: Value, count: impl Into<Operand>) -> Result<Value> {
        let count = count.into();
        self.call("shl", |code| {
            code.shift(on_integers(ShiftLeftLogical, ShiftLeftLogical), a, count)
        })
    }

    /// `a >> count`, which keeps the sign of a signed `a`.
    #[track_caller]
    pub fn shr(&self, a: Value, count: impl Into<Operand>) -> Result<Value> {
        let count = count.into();
        self.call("shr", |code| {
            code.shift(
                on_integers(ShiftRightArithmetic, ShiftRightLogical),
                a,
                count,
            )
        })
    }

    /// `a` where `condition` holds, else `b`. The condition is one boolean, or one for each component.
    #[track_caller]
    pub fn select(
        &self,
        condition: Value,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
    ) -> Result<Value> {
        let operands = [a.into(), b.into()];
        self.call("select", |code| {
            let (ty, [a, b]) = code.alike(operands)?;
            expect("scalars or vectors", ty, ty.lanes().is_some())?;
            let wanted = ty.holding(Type::BOOL);
            // Before SPIR-V 1.4, a vector is selected only by a vector.
            let condition = if condition.ty == Type::BOOL {
                code.splat(wanted, condition)?
            } else {
                condition
            };
            let condition = code.take(condition, wanted)?;
            code.select(ty, condition.id, [a, b])
        })
    }

    /// The dot product of two float vectors.
    #[track_caller]
    pub fn dot(&self, a: Value, b: Value) -> Result<Value> {
        self.call("dot", |code| {
            let (ty, ids) = code.alike([a.into(), b.into()])?;
            expect(
                "float vectors (`integer_dot` takes integers)",
                ty,
                ty.is_float() && ty.lanes() > Some(1),
            )?;
            code.binary(Dot, ty.scalar(), ids)
        })
    }

    /// The dot product of two integer vectors, widened to `result`. Either may be signed; `result` is signed
    /// if one is. A 32-bit scalar stands for four packed bytes with its signedness.
    #[track_caller]
    pub fn integer_dot(&self, result: Type, a: Value, b: Value) -> Result<Value> {
        self.call("integer_dot", |code| code.integer_dot(result, a, b, None))
    }

    /// [`integer_dot`](Self::integer_dot) in the type of `sum`, added to `sum` with saturation.
    #[track_caller]
    pub fn integer_dot_add(&self, a: Value, b: Value, sum: Value) -> Result<Value> {
        self.call("integer_dot_add", |code| {
            code.integer_dot(sum.ty, a, b, Some(sum))
        })
    }

    /// From here on, forbids (or again allows) the driver to fuse and reorder float arithmetic.
    pub fn set_precise(&self, precise: bool) {
        self.code.borrow_mut().precise = precise;
    }
}

impl Code {
    fn unary_by_kind(&mut self, ops: ByKind<UnaryOp>, a: Value, result: Type) -> Checked<Value> {
        let id = self.id_of(a)?;
        self.unary(ops.choose(a.ty)?, result, id)
    }

    fn across(&mut self, op: UnaryOp, a: Value) -> Checked<Value> {
        let id = self.id_of(a)?;
        expect("booleans", a.ty, a.ty.kind == Kind::Bool)?;
        if a.ty == Type::BOOL {
            Ok(a)
        } else {
            self.unary(op, Type::BOOL, id)
        }
    }

    fn division(&mut self, operands: [Operand; 2]) -> Checked<(Type, [Id; 2])> {
        let (ty, [dividend, divisor]) = self.alike(operands)?;
        match self.known(self.value(divisor, ty)) {
            Some(0) => Err(Refusal::DivisionByZero),
            _ => Ok((ty, [dividend, divisor])),
        }
    }

    fn shift(&mut self, ops: ByKind<BinaryOp>, a: Value, count: Operand) -> Checked<Value> {
        let id = self.id_of(a)?;
        let op = ops.choose(a.ty)?;
        let given = count.ty().filter(|ty| ty.is_integer());
        let count = self.take(count, a.ty.holding(given.unwrap_or(Type::U32)))?;
        match self.known(count) {
            Some(bits) if !(0..a.ty.bits.into()).contains(&bits) => {
                Err(Refusal::ShiftOutOfRange(a.ty, bits))
            }
            _ => self.binary(op, a.ty, [id, count.id]),
        }
    }

    fn integer_dot(&mut self, ty: Type, a: Value, b: Value, sum: Option<Value>) -> Checked<Value> {
        use {IntegerDotAddOp::*, IntegerDotOp::*};
        let packed = a.ty.lanes() == Some(1);
        let fits = a.ty.is_integer() && a.ty.lanes().is_some() && (!packed || a.ty.bits == 32);
        expect(
            "an integer vector, or four bytes in a 32-bit integer",
            a.ty,
            fits,
        )?;
        if !b.ty.is_integer()
            || (Type {
                kind: a.ty.kind,
                ..b.ty
            }) != a.ty
        {
            return Err(Refusal::expected(
                format_args!("the like of {}", a.ty),
                b.ty,
            ));
        }
        let (plain, adding, a, b) = match (a.ty.is_signed_integer(), b.ty.is_signed_integer()) {
            (true, true) => (SDot, SDotAccSat, a, b),
            (true, false) => (SUDot, SUDotAccSat, a, b),
            (false, true) => (SUDot, SUDotAccSat, b, a),
            (false, false) => (UDot, UDotAccSat, a, b),
        };
        let least = Type {
            bits: if packed { 8 } else { a.ty.bits },
            ..a.ty.scalar()
        };
        if ty.bits < least.bits
            || (Type {
                bits: least.bits,
                ..ty
            }) != least
        {
            return Err(Refusal::expected(
                format_args!("a result of {least} or wider"),
                ty,
            ));
        }
        let left = self.id_of(a)?;
        let right = self.id_of(b)?;
        let accumulator = sum.map(|sum| self.id_of(sum)).transpose()?;
        let packing = packed.then_some(PackedVectorFormat::PackedVectorFormat4x8Bit);
        self.operation(ty, |result_type, result| match accumulator {
            Some(accumulator) => Instruction::IntegerDotAdd {
                op: adding,
                result_type,
                result,
                left,
                right,
                accumulator,
                packing,
            },
            None => Instruction::IntegerDot {
                op: plain,
                result_type,
                result,
                left,
                right,
                packing,
            },
        })
    }
}
