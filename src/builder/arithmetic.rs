//! Arithmetic, bit operations, comparisons, selection and dot products. The types choose the instruction.

use rspirv::spirv::{Op, PackedVectorFormat};

use super::code::Code;
use super::types::Kind;
use super::{Builder, Checked, Operand, Result, Type, Value};

/// An operation's instruction for booleans, signed integers, unsigned integers and floats.
type ByKind = [Op; 4];
const NONE: Op = Op::Nop;

fn choose(ops: ByKind, ty: Type) -> Checked<Op> {
    let on_matrices =
        matches!(ops[Kind::Float as usize], Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNegate);
    match ops[ty.kind as usize] {
        op if op != NONE && (on_matrices || ty.lanes().is_some()) => Ok(op),
        _ => Err(format!("is not defined on {ty}")),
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
                code.operation(choose($ops, ty)?, $result(ty), &ids)
            })
        }
    )*};
}

impl Builder {
    binary! { std::convert::identity;
        /// `a + b`. Integers wrap.
        add: [NONE, Op::IAdd, Op::IAdd, Op::FAdd];
        /// `a - b`.
        sub: [NONE, Op::ISub, Op::ISub, Op::FSub];
        /// `a * b`, component by component.
        mul: [NONE, Op::IMul, Op::IMul, Op::FMul];
        /// `a & b`, of integers or booleans.
        and: [Op::LogicalAnd, Op::BitwiseAnd, Op::BitwiseAnd, NONE];
        /// `a | b`.
        or: [Op::LogicalOr, Op::BitwiseOr, Op::BitwiseOr, NONE];
        /// `a ^ b`.
        xor: [Op::LogicalNotEqual, Op::BitwiseXor, Op::BitwiseXor, NONE];
    }

    binary! { |ty: Type| ty.holding(Type::BOOL);
        /// `a == b`, component by component.
        eq: [Op::LogicalEqual, Op::IEqual, Op::IEqual, Op::FOrdEqual];
        /// `a != b`. This is the one comparison that holds for a NaN.
        ne: [Op::LogicalNotEqual, Op::INotEqual, Op::INotEqual, Op::FUnordNotEqual];
        /// `a < b`.
        lt: [NONE, Op::SLessThan, Op::ULessThan, Op::FOrdLessThan];
        /// `a <= b`.
        le: [NONE, Op::SLessThanEqual, Op::ULessThanEqual, Op::FOrdLessThanEqual];
        /// `a > b`.
        gt: [NONE, Op::SGreaterThan, Op::UGreaterThan, Op::FOrdGreaterThan];
        /// `a >= b`.
        ge: [NONE, Op::SGreaterThanEqual, Op::UGreaterThanEqual, Op::FOrdGreaterThanEqual];
    }

    /// `a / b`. Integers round towards zero.
    #[track_caller]
    pub fn div(&self, a: impl Into<Operand>, b: impl Into<Operand>) -> Result<Value> {
        let operands = [a.into(), b.into()];
        self.call("div", |code| {
            let (ty, ids) = code.division(operands)?;
            code.operation(choose([NONE, Op::SDiv, Op::UDiv, Op::FDiv], ty)?, ty, &ids)
        })
    }

    /// `a % b`, with the sign of `a`.
    #[track_caller]
    pub fn rem(&self, a: impl Into<Operand>, b: impl Into<Operand>) -> Result<Value> {
        let operands = [a.into(), b.into()];
        self.call("rem", |code| {
            let (ty, [a, b]) = code.division(operands)?;
            match choose([NONE, Op::SRem, Op::UMod, Op::FRem], ty)? {
                // Vulkan leaves OpSRem undefined for negative operands.
                Op::SRem => {
                    let quotient = code.operation(Op::SDiv, ty, &[a, b])?;
                    let whole = code.operation(Op::IMul, ty, &[quotient.id, b])?;
                    code.operation(Op::ISub, ty, &[a, whole.id])
                }
                op => code.operation(op, ty, &[a, b]),
            }
        })
    }

    /// `-a`, of a signed integer or a float.
    #[track_caller]
    pub fn neg(&self, a: Value) -> Result<Value> {
        self.call("neg", |code| code.unary([NONE, Op::SNegate, NONE, Op::FNegate], a, a.ty))
    }

    /// `!a`, of an integer or a boolean.
    #[track_caller]
    pub fn not(&self, a: Value) -> Result<Value> {
        self.call("not", |code| code.unary([Op::LogicalNot, Op::Not, Op::Not, NONE], a, a.ty))
    }

    /// Which components of a float are not a number.
    #[track_caller]
    pub fn is_nan(&self, a: Value) -> Result<Value> {
        self.call("is_nan", |code| code.unary([NONE, NONE, NONE, Op::IsNan], a, a.ty.holding(Type::BOOL)))
    }

    /// Whether any component of a boolean vector is true.
    #[track_caller]
    pub fn any(&self, a: Value) -> Result<Value> {
        self.call("any", |code| code.across(Op::Any, a))
    }

    /// Whether every component of a boolean vector is true.
    #[track_caller]
    pub fn all(&self, a: Value) -> Result<Value> {
        self.call("all", |code| code.across(Op::All, a))
    }

    /// `a << count`. The count is of any integer type with as many components, and below the width of `a`.
    #[track_caller]
    pub fn shl(&self, a: Value, count: impl Into<Operand>) -> Result<Value> {
        let count = count.into();
        self.call("shl", |code| {
            code.shift([NONE, Op::ShiftLeftLogical, Op::ShiftLeftLogical, NONE], a, count)
        })
    }

    /// `a >> count`, which keeps the sign of a signed `a`.
    #[track_caller]
    pub fn shr(&self, a: Value, count: impl Into<Operand>) -> Result<Value> {
        let (ops, count) = ([NONE, Op::ShiftRightArithmetic, Op::ShiftRightLogical, NONE], count.into());
        self.call("shr", |code| code.shift(ops, a, count))
    }

    /// `a` where `condition` holds, else `b`. The condition is one boolean, or one for each component.
    #[track_caller]
    pub fn select(&self, condition: Value, a: impl Into<Operand>, b: impl Into<Operand>) -> Result<Value> {
        let operands = [a.into(), b.into()];
        self.call("select", |code| {
            let (ty, [a, b]) = code.alike(operands)?;
            ty.must_be(ty.lanes().is_some(), "scalars or vectors")?;
            let wanted = ty.holding(Type::BOOL);
            // Before SPIR-V 1.4, a vector is selected only by a vector.
            let condition =
                if condition.ty == Type::BOOL { code.splat(wanted, condition)? } else { condition };
            let condition = code.take(condition, wanted)?;
            code.operation(Op::Select, ty, &[condition.id, a, b])
        })
    }

    /// The dot product of two float vectors.
    #[track_caller]
    pub fn dot(&self, a: Value, b: Value) -> Result<Value> {
        self.call("dot", |code| {
            let (ty, ids) = code.alike([a.into(), b.into()])?;
            ty.must_be(
                ty.is_float() && ty.lanes() > Some(1),
                "float vectors (`integer_dot` takes integers)",
            )?;
            code.operation(Op::Dot, ty.scalar(), &ids)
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
        self.call("integer_dot_add", |code| code.integer_dot(sum.ty, a, b, Some(sum)))
    }

    /// From here on, forbids (or again allows) the driver to fuse and reorder float arithmetic.
    pub fn set_precise(&self, precise: bool) {
        self.code.borrow_mut().precise = precise;
    }
}

impl Code {
    fn unary(&mut self, ops: ByKind, a: Value, result: Type) -> Checked<Value> {
        let id = self.id_of(a)?;
        self.operation(choose(ops, a.ty)?, result, &[id])
    }

    fn across(&mut self, op: Op, a: Value) -> Checked<Value> {
        let id = self.id_of(a)?;
        a.ty.must_be(a.ty.kind == Kind::Bool, "booleans")?;
        if a.ty == Type::BOOL { Ok(a) } else { self.operation(op, Type::BOOL, &[id]) }
    }

    fn division(&mut self, operands: [Operand; 2]) -> Checked<(Type, [u32; 2])> {
        let (ty, ids) = self.alike(operands)?;
        match self.known(self.value(ids[1], ty)) {
            Some(0) => Err("the divisor is 0".into()),
            _ => Ok((ty, ids)),
        }
    }

    fn shift(&mut self, ops: ByKind, a: Value, count: Operand) -> Checked<Value> {
        let (id, op) = (self.id_of(a)?, choose(ops, a.ty)?);
        let given = count.ty().filter(|ty| ty.is_integer());
        let count = self.take(count, a.ty.holding(given.unwrap_or(Type::U32)))?;
        match self.known(count) {
            Some(bits) if !(0..a.ty.bits.into()).contains(&bits) => {
                Err(format!("{} cannot be shifted by {bits}", a.ty))
            }
            _ => self.operation(op, a.ty, &[id, count.id]),
        }
    }

    fn integer_dot(&mut self, result: Type, a: Value, b: Value, sum: Option<Value>) -> Checked<Value> {
        let packed = a.ty.lanes() == Some(1);
        let fits = a.ty.is_integer() && a.ty.lanes().is_some() && (!packed || a.ty.bits == 32);
        a.ty.must_be(fits, "an integer vector, or four bytes in a 32-bit integer")?;
        b.ty.must_be(
            b.ty.is_integer() && Type { kind: a.ty.kind, ..b.ty } == a.ty,
            &format!("the like of {}", a.ty),
        )?;
        let (ops, a, b) = match (a.ty.is_signed_integer(), b.ty.is_signed_integer()) {
            (true, true) => ([Op::SDot, Op::SDotAccSat], a, b),
            (true, false) => ([Op::SUDot, Op::SUDotAccSat], a, b),
            (false, true) => ([Op::SUDot, Op::SUDotAccSat], b, a),
            (false, false) => ([Op::UDot, Op::UDotAccSat], a, b),
        };
        let least = Type { bits: if packed { 8 } else { a.ty.bits }, ..a.ty.scalar() };
        let wide_enough = result.bits >= least.bits && Type { bits: least.bits, ..result } == least;
        result.must_be(wide_enough, &format!("a result of {least} or wider"))?;
        let mut operands =
            [a, b].into_iter().chain(sum).map(|value| self.id_of(value)).collect::<Checked<Vec<_>>>()?;
        operands.extend(packed.then_some(PackedVectorFormat::PackedVectorFormat4x8Bit as u32));
        self.operation(ops[usize::from(sum.is_some())], result, &operands)
    }
}
