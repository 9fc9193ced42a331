//! Splits an instruction into operands by rspirv's grammar tables.

use std::sync::LazyLock;

use rspirv::dr::Operand as Enumerant;
use rspirv::grammar::{self, LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::{self, Op};

use super::{Instruction, ParseError};

pub type Entry = &'static grammar::Instruction<'static>;

pub fn lookup(opcode: u16) -> Option<Entry> {
    // rspirv's own look-up is a linear search.
    static BY_OPCODE: LazyLock<Vec<Option<Entry>>> = LazyLock::new(|| {
        let mut table = Vec::new();
        for entry in grammar::INSTRUCTION_TABLE.iter() {
            table.resize(table.len().max(entry.opcode as usize + 1), None);
            table[entry.opcode as usize].get_or_insert(entry);
        }
        table
    });
    *BY_OPCODE.get(opcode as usize)?
}

pub fn opcode_name(opcode: u16) -> String {
    lookup(opcode).map_or_else(|| format!("opcode {opcode}"), |entry| format!("Op{}", entry.opname))
}

/// One operand. A mask comes as one operand for each bit that is set.
#[derive(Clone, Debug)]
pub enum Operand {
    ResultType(u32),
    Result(u32),
    /// An id that the instruction refers to; the kind tells scopes and memory semantics from the rest.
    Id(OperandKind, u32),
    Enumerant(Enumerant),
    String,
    /// A number, or a word that the grammar does not explain.
    Literal(u32),
}

/// Calls `visit` with each operand and the index of its first word. `wide_switch` says that the
/// instruction is an `OpSwitch` on a 64-bit value. Fails when a required operand is missing.
pub fn walk(
    instruction: &Instruction,
    wide_switch: bool,
    visit: &mut dyn FnMut(usize, Operand),
) -> Result<(), ParseError> {
    let mut walker = Walker { instruction, next: 0, wide_switch, lost: false, visit };
    if let Some(entry) = lookup(instruction.opcode) {
        walker.all(entry.operands)?;
    }
    while walker.next < instruction.operands.len() {
        walker.take(Operand::Literal)?;
    }
    Ok(())
}

pub fn check_operands(instruction: &Instruction) -> Result<(), ParseError> {
    // The width of a switch's literals is not known from the instruction alone.
    walk(instruction, false, &mut |_, _| {}).or_else(|_| walk(instruction, true, &mut |_, _| {}))
}

struct Walker<'a> {
    instruction: &'a Instruction<'a>,
    next: usize,
    wide_switch: bool,
    /// Set after an enumerant newer than the grammar, since its parameters are unknown.
    lost: bool,
    visit: &'a mut dyn FnMut(usize, Operand),
}

impl Walker<'_> {
    fn all(&mut self, operands: &[LogicalOperand]) -> Result<(), ParseError> {
        for operand in operands {
            let mut required = operand.quantifier == OperandQuantifier::One;
            while !self.lost && (required || self.next < self.instruction.operands.len()) {
                self.one(operand.kind)?;
                if operand.quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
                required = false;
            }
        }
        Ok(())
    }

    fn word(&mut self) -> Result<u32, ParseError> {
        let word = self.instruction.operands.get(self.next);
        self.next += 1;
        word.copied().ok_or_else(|| self.instruction.error("ends before its operands do"))
    }

    fn take(&mut self, make: impl FnOnce(u32) -> Operand) -> Result<u32, ParseError> {
        let word = self.word()?;
        (self.visit)(self.next - 1, make(word));
        Ok(word)
    }

    fn one(&mut self, kind: OperandKind) -> Result<(), ParseError> {
        use OperandKind as Kind;
        match kind {
            Kind::IdResultType => self.take(Operand::ResultType).map(drop),
            Kind::IdResult => self.take(Operand::Result).map(drop),
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => {
                self.take(|id| Operand::Id(kind, id)).map(drop)
            }
            Kind::LiteralString => {
                let rest = self.instruction.words_from(self.next);
                let last = rest.iter().position(|word| word.to_le_bytes().contains(&0));
                let last = last.ok_or_else(|| self.instruction.error("has a string with no end"))?;
                (self.visit)(self.next, Operand::String);
                self.next += last + 1;
                Ok(())
            }
            Kind::LiteralSpecConstantOpInteger => match lookup(self.take(Operand::Literal)? as u16) {
                Some(inner) if inner.opcode != Op::SpecConstantOp => {
                    self.all(inner.operands.get(2..).unwrap_or_default())
                }
                _ => {
                    self.lost = true;
                    Ok(())
                }
            },
            Kind::PairIdRefIdRef => [Kind::IdRef; 2].into_iter().try_for_each(|kind| self.one(kind)),
            Kind::PairIdRefLiteralInteger => {
                self.one(Kind::IdRef).and_then(|()| self.one(Kind::LiteralInteger))
            }
            Kind::PairLiteralIntegerIdRef => {
                (0..=u8::from(self.wide_switch)).try_for_each(|_| self.one(Kind::LiteralInteger))?;
                self.one(Kind::IdRef)
            }
            Kind::LiteralInteger
            | Kind::LiteralFloat
            | Kind::LiteralExtInstInteger
            | Kind::LiteralContextDependentNumber => self.take(Operand::Literal).map(drop),
            _ => self.enumerants(kind),
        }
    }

    fn enumerants(&mut self, kind: OperandKind) -> Result<(), ParseError> {
        let (index, word) = (self.next, self.word()?);
        let found: Option<Vec<Enumerant>> = match mask(kind, 0) {
            Some(_) => {
                (0..32).map(|n| 1 << n).filter(|bit| word & bit != 0).map(|bit| mask(kind, bit)).collect()
            }
            None => value(kind, word).map(|value| vec![value]),
        };
        let Some(found) = found else {
            self.lost = true;
            (self.visit)(index, Operand::Literal(word));
            return Ok(());
        };
        for enumerant in found {
            let parameters = enumerant.additional_operands();
            (self.visit)(index, Operand::Enumerant(enumerant));
            self.all(&parameters)?;
        }
        Ok(())
    }
}

/// rspirv gives an operand kind, its `dr::Operand` and its value type one name, but no way from one to the next.
macro_rules! decoder {
    ($function:ident, $decode:ident: $($kind:ident)*) => {
        fn $function(kind: OperandKind, word: u32) -> Option<Enumerant> {
            match kind {
                $(OperandKind::$kind => spirv::$kind::$decode(word).map(Enumerant::$kind),)*
                _ => None,
            }
        }
    };
}

decoder!(mask, from_bits:
    ImageOperands FPFastMathMode SelectionControl LoopControl FunctionControl MemorySemantics MemoryAccess
    KernelProfilingInfo RayFlags FragmentShadingRate RawAccessChainOperands CooperativeMatrixOperands
    CooperativeMatrixReduce TensorAddressingOperands MatrixMultiplyAccumulateOperands TensorOperands);

decoder!(value, from_u32:
    SourceLanguage ExecutionModel AddressingModel MemoryModel ExecutionMode StorageClass Dim
    SamplerAddressingMode SamplerFilterMode ImageFormat ImageChannelOrder ImageChannelDataType FPRoundingMode
    FPDenormMode QuantizationModes FPOperationMode OverflowModes LinkageType AccessQualifier
    HostAccessQualifier FunctionParameterAttribute Decoration BuiltIn Scope GroupOperation KernelEnqueueFlags
    Capability RayQueryIntersection RayQueryCommittedIntersectionType RayQueryCandidateIntersectionType
    PackedVectorFormat CooperativeMatrixLayout CooperativeMatrixUse TensorClampMode InitializationModeQualifier
    LoadCacheControl StoreCacheControl NamedMaximumNumberOfRegisters FPEncoding CooperativeVectorMatrixLayout
    ComponentType);
