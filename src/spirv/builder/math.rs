//! The functions of GLSL.std.450 that apply to scalars and vectors.

use rspirv::spirv::GlslStd450Op as Glsl;

use super::code::Code;
use super::error::Result;
use super::kernel::Builder;
use super::refusal::{Checked, Refusal, expect};
use super::types::{Kind, Type};
use super::values::{Operand, Value};
use crate::spirv::binary::{Id, OwnedText};
use crate::spirv::ir::Instruction;

/// The types that a function takes and gives.
#[derive(Clone, Copy)]
enum Signature {
    /// This many floats of one type, and a result of that type.
    Floats(usize),
    /// The same, of 16 or 32 bits only.
    NarrowFloats(usize),
    /// This many floats of one type, and a scalar result.
    Measure(usize),
    /// This many numbers of one type; floats have the function's own instruction, and these are for signed
    /// and unsigned integers.
    Numbers(usize, Glsl, Option<Glsl>),
    /// One 32-bit integer; this instruction is for a signed one.
    Bits(Glsl),
    /// From this type to that one.
    Exactly(Type, Type),
    Cross,
    Ldexp,
    Refract,
}

macro_rules! functions {
    ($($name:ident $(as $instruction:ident)?: $signature:expr,)*) => {
        /// A function of GLSL.std.450, with its operands in GLSL's order. Where GLSL.std.450 has one
        /// instruction for each kind of number, the operands' type chooses.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Math { $($name),* }

        impl Math {
            /// Every function. Later releases may add more, anywhere in the list.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name)),* }
            }

            fn entry(self) -> (Glsl, Signature) {
                use Signature::*;
                match self { $(Self::$name => (functions!(@first $($instruction)? $name), $signature)),* }
            }
        }
    };
    (@first $first:ident $($rest:ident)?) => { Glsl::$first };
}

const F32X2: Type = Type::F32.vector(2);
const F32X4: Type = Type::F32.vector(4);

functions! {
    Round: Floats(1), RoundEven: Floats(1), Trunc: Floats(1), Floor: Floats(1), Ceil: Floats(1), Fract: Floats(1),
    Abs as FAbs: Numbers(1, Glsl::SAbs, None),
    Sign as FSign: Numbers(1, Glsl::SSign, None),
    Min as FMin: Numbers(2, Glsl::SMin, Some(Glsl::UMin)),
    Max as FMax: Numbers(2, Glsl::SMax, Some(Glsl::UMax)),
    Clamp as FClamp: Numbers(3, Glsl::SClamp, Some(Glsl::UClamp)),
    NMin: Floats(2), NMax: Floats(2), NClamp: Floats(3),
    Radians: NarrowFloats(1), Degrees: NarrowFloats(1),
    Sin: NarrowFloats(1), Cos: NarrowFloats(1), Tan: NarrowFloats(1),
    Asin: NarrowFloats(1), Acos: NarrowFloats(1), Atan: NarrowFloats(1), Atan2: NarrowFloats(2),
    Sinh: NarrowFloats(1), Cosh: NarrowFloats(1), Tanh: NarrowFloats(1),
    Asinh: NarrowFloats(1), Acosh: NarrowFloats(1), Atanh: NarrowFloats(1),
    Pow: NarrowFloats(2), Exp: NarrowFloats(1), Log: NarrowFloats(1), Exp2: NarrowFloats(1), Log2: NarrowFloats(1),
    Sqrt: Floats(1), InverseSqrt: Floats(1),
    Mix as FMix: Floats(3), Step: Floats(2), SmoothStep: Floats(3), Fma: Floats(3), Ldexp: Ldexp,
    Length: Measure(1), Distance: Measure(2), Cross: Cross, Normalize: Floats(1),
    FaceForward: Floats(3), Reflect: Floats(2), Refract: Refract,
    FindLsb as FindILsb: Bits(Glsl::FindILsb),
    FindMsb as FindUMsb: Bits(Glsl::FindSMsb),
    PackSnorm4x8: Exactly(F32X4, Type::U32), UnpackSnorm4x8: Exactly(Type::U32, F32X4),
    PackUnorm4x8: Exactly(F32X4, Type::U32), UnpackUnorm4x8: Exactly(Type::U32, F32X4),
    PackSnorm2x16: Exactly(F32X2, Type::U32), UnpackSnorm2x16: Exactly(Type::U32, F32X2),
    PackUnorm2x16: Exactly(F32X2, Type::U32), UnpackUnorm2x16: Exactly(Type::U32, F32X2),
    PackHalf2x16: Exactly(F32X2, Type::U32), UnpackHalf2x16: Exactly(Type::U32, F32X2),
    PackDouble2x32: Exactly(Type::U32.vector(2), Type::F64),
    UnpackDouble2x32: Exactly(Type::F64, Type::U32.vector(2)),
}

impl Builder {
    /// Applies a function of GLSL.std.450.
    #[track_caller]
    pub fn math(&self, function: Math, operands: &[Value]) -> Result<Value> {
        self.call("math", |code| {
            code.math(function, operands)
                .map_err(|cause| Refusal::InFunction(function.name(), cause.into()))
        })
    }

    /// A float's fraction and its whole part, both with its sign.
    #[track_caller]
    pub fn modf(&self, value: Value) -> Result<(Value, Value)> {
        self.call("modf", |code| code.split(Glsl::ModfStruct, value, value.ty))
    }

    /// A float's significand, and its exponent as `i32`.
    #[track_caller]
    pub fn frexp(&self, value: Value) -> Result<(Value, Value)> {
        self.call("frexp", |code| {
            code.split(Glsl::FrexpStruct, value, value.ty.holding(Type::I32))
        })
    }
}

impl Code {
    fn import(&mut self) -> Id {
        let name = OwnedText::new("GLSL.std.450");
        self.editor.intern(|result| Instruction::ExtInstImport {
            result,
            name: name.as_text(),
        })
    }

    fn math(&mut self, function: Math, operands: &[Value]) -> Checked<Value> {
        use Signature::*;
        let (mut instruction, signature) = function.entry();
        let ty = operands.first().ok_or(Refusal::NoOperands)?.ty;
        expect("a scalar or a vector", ty, ty.lanes().is_some())?;
        let (fits, what, parameters, result) = match signature {
            Floats(count) => (ty.is_float(), "floats", vec![ty; count], ty),
            NarrowFloats(count) => (
                ty.is_float() && ty.bits < 64,
                "f16 or f32",
                vec![ty; count],
                ty,
            ),
            Measure(count) => (ty.is_float(), "floats", vec![ty; count], ty.scalar()),
            Numbers(count, signed, unsigned) => {
                let chosen = [None, Some(signed), unsigned, Some(instruction)][ty.kind as usize];
                instruction = chosen.unwrap_or(instruction);
                let what = if unsigned.is_some() {
                    "numbers"
                } else {
                    "floats or signed integers"
                };
                (chosen.is_some(), what, vec![ty; count], ty)
            }
            Bits(signed) => {
                instruction = if ty.kind == Kind::Signed {
                    signed
                } else {
                    instruction
                };
                (ty.is_integer() && ty.bits == 32, "i32 or u32", vec![ty], ty)
            }
            Exactly(from, to) => (true, "", vec![from], to),
            Cross => (
                ty.is_float() && ty.lanes() == Some(3),
                "vectors of 3 floats",
                vec![ty; 2],
                ty,
            ),
            Ldexp => (ty.is_float(), "floats", vec![ty, ty.holding(Type::I32)], ty),
            Refract => (ty.is_float(), "floats", vec![ty, ty, ty.scalar()], ty),
        };
        expect(what, ty, fits)?;
        if operands.len() != parameters.len() {
            return Err(Refusal::WrongOperandCount(parameters, operands.len()));
        }
        let set = self.import();
        let mut ids = Vec::new();
        for (&operand, ty) in operands.iter().zip(parameters) {
            ids.push(self.take(Operand::from(operand), ty)?.id);
        }
        let instruction = instruction as u32;
        self.operation(result, |result_type, result| Instruction::ExtInst {
            result_type,
            result,
            set,
            instruction,
            operands: &ids,
        })
    }

    /// Applies an instruction whose result is a pair.
    fn split(&mut self, instruction: Glsl, value: Value, second: Type) -> Checked<(Value, Value)> {
        expect(
            "floats",
            value.ty,
            value.ty.is_float() && value.ty.lanes().is_some(),
        )?;
        let set = self.import();
        let operands = &[self.id_of(value)?];
        let member_types = &[self.type_id(value.ty)?, self.type_id(second)?];
        let pair_type = self.editor.intern(|result| Instruction::TypeStruct {
            result,
            member_types,
        });
        let instruction = instruction as u32;
        let pair = self.define(pair_type, |result_type, result| Instruction::ExtInst {
            result_type,
            result,
            set,
            instruction,
            operands,
        });
        Ok((
            self.extract(value.ty, pair, 0)?,
            self.extract(second, pair, 1)?,
        ))
    }
}
