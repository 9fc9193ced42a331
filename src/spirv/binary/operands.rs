//! Splits any instruction into operands by rspirv's grammar tables, for code that treats all alike.

use rspirv::dr::Operand as Enumerant;
use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::{self, Op};

use super::encoded::Encoded;
use super::error::Malformation;
use super::id::Id;
use super::opcode::Opcode;
use super::text::Text;

/// One operand. A mask comes as one operand for each bit that is set.
#[derive(Clone, Debug)]
pub enum Operand<'a> {
    ResultType(Id),
    Result,
    /// An id that the instruction refers to; the kind tells scopes and memory semantics from the rest.
    Id(OperandKind, Id),
    Enumerant(Enumerant),
    Text(Text<'a>),
    /// The number of an instruction within its extended set.
    ExtendedOpcode(u32),
    /// A number, or a word that the grammar does not explain.
    Literal(u32),
}

/// Calls `visit` with each operand. `wide_switch` says that the instruction is an `OpSwitch` on a 64-bit
/// value. Fails when a required operand is missing.
pub fn walk<'a>(
    encoded: Encoded<'a>,
    wide_switch: bool,
    visit: impl FnMut(Operand<'a>),
) -> Result<(), Malformation> {
    let mut walker = Walker::new(encoded, wide_switch, visit);
    if let Some(operands) = encoded.opcode().operands() {
        walker.all(operands)?;
    }
    while !walker.rest.is_empty() {
        walker.take(Operand::Literal)?;
    }
    Ok(())
}

pub fn check_operands(encoded: Encoded) -> Result<(), Malformation> {
    // The width of a switch's literals is not known from the instruction alone.
    walk(encoded, false, drop).or_else(|_| walk(encoded, true, drop))
}

struct Walker<'a, Visit> {
    opcode: Opcode,
    rest: &'a [u32],
    wide_switch: bool,
    /// Set after an enumerant newer than the grammar, since its parameters are unknown.
    lost: bool,
    /// The place of the next word in the instruction, and a bit for each place so far that holds a reference.
    position: usize,
    references: u64,
    visit: Visit,
}

/// Which words of an instruction refer to ids. Its result and that result's type are left out.
#[cfg(feature = "compiler")]
#[derive(Clone, Copy)]
pub struct References {
    /// The last bit stands for all further words.
    bits: u64,
    /// The grammar explains no word from this place on.
    explained: u32,
}

#[cfg(feature = "compiler")]
impl References {
    /// Of an instruction that has a type, a result, and then nothing but ids.
    pub const AFTER_RESULT: Self = Self {
        bits: !0b111,
        explained: u32::MAX,
    };

    pub fn of(encoded: Encoded) -> Self {
        Self::of_single_words(encoded).unwrap_or_else(|| Self::by_walking(encoded))
    }

    /// Answers for the many instructions in which each operand is one word that brings no others along.
    fn of_single_words(encoded: Encoded) -> Option<Self> {
        use OperandKind::*;
        let length = encoded.words.len();
        let mut bits = 0;
        let mut place = 1;
        for operand in encoded.opcode().operands()? {
            if place >= length {
                break;
            }
            let is_reference = match operand.kind {
                IdRef | IdScope | IdMemorySemantics => true,
                IdResultType | IdResult | LiteralInteger | LiteralExtInstInteger => false,
                _ => return None,
            };
            let repeats = operand.quantifier == OperandQuantifier::ZeroOrMore;
            if is_reference {
                bits |= if repeats { u64::MAX } else { 1 } << place;
            }
            place = if repeats { length } else { place + 1 };
        }
        let explained = place as u32;
        Some(Self { bits, explained })
    }

    fn by_walking(encoded: Encoded) -> Self {
        let mut walker = Walker::new(encoded, false, drop);
        if let Some(operands) = encoded.opcode().operands() {
            // An instruction that is cut short is the validator's to report.
            let _ = walker.all(operands);
        }
        Self {
            bits: walker.references,
            explained: walker.position as u32,
        }
    }

    /// The same, with every word that is not explained taken for an id.
    pub fn with_trailing_ids(self) -> Self {
        Self {
            bits: self.bits | u64::MAX << self.explained.min(63),
            explained: u32::MAX,
        }
    }

    /// Gives the words of the instruction that the grammar does not explain, each of which may be an id.
    pub fn unexplained(self, words: &[u32]) -> impl Iterator<Item = Id> {
        words.iter().skip(self.explained as usize).copied().map(Id)
    }

    /// Their places in an instruction of so many words.
    pub fn places(self, length: usize) -> impl Iterator<Item = usize> {
        (1..length.min(self.explained as usize))
            .filter(move |&place| self.bits >> place.min(63) & 1 != 0)
    }
}

impl<'a, Visit: FnMut(Operand<'a>)> Walker<'a, Visit> {
    fn new(encoded: Encoded<'a>, wide_switch: bool, visit: Visit) -> Self {
        Self {
            opcode: encoded.opcode(),
            rest: &encoded.words[1..],
            wide_switch,
            lost: false,
            position: 1,
            references: 0,
            visit,
        }
    }

    fn all(&mut self, operands: &[LogicalOperand]) -> Result<(), Malformation> {
        for operand in operands {
            let required = operand.quantifier == OperandQuantifier::One;
            while !self.lost && (required || !self.rest.is_empty()) {
                self.one(operand.kind)?;
                if operand.quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
        Ok(())
    }

    fn word(&mut self) -> Result<u32, Malformation> {
        self.position += 1;
        self.rest
            .split_off_first()
            .copied()
            .ok_or(Malformation::MissingOperand(self.opcode))
    }

    fn take(&mut self, make: impl FnOnce(u32) -> Operand<'a>) -> Result<(), Malformation> {
        let (place, operand) = (self.position, make(self.word()?));
        self.references |= u64::from(matches!(operand, Operand::Id(..))) << place.min(63);
        (self.visit)(operand);
        Ok(())
    }

    fn one(&mut self, kind: OperandKind) -> Result<(), Malformation> {
        use OperandKind as Kind;
        let reference = |word| Operand::Id(Kind::IdRef, Id(word));
        match kind {
            Kind::IdResultType => self.take(|word| Operand::ResultType(Id(word))),
            Kind::IdResult => self.take(|_| Operand::Result),
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => {
                self.take(|word| Operand::Id(kind, Id(word)))
            }
            Kind::LiteralExtInstInteger => self.take(Operand::ExtendedOpcode),
            Kind::LiteralInteger | Kind::LiteralFloat | Kind::LiteralContextDependentNumber => {
                self.take(Operand::Literal)
            }
            Kind::LiteralString => {
                let text =
                    Text::at_start_of(self.rest).ok_or(Malformation::UnendedString(self.opcode))?;
                self.rest = &self.rest[text.words().len()..];
                self.position += text.words().len();
                (self.visit)(Operand::Text(text));
                Ok(())
            }
            Kind::LiteralSpecConstantOpInteger => self.embedded_operation(),
            Kind::PairIdRefIdRef => {
                self.take(reference)?;
                self.take(reference)
            }
            Kind::PairIdRefLiteralInteger => {
                self.take(reference)?;
                self.take(Operand::Literal)
            }
            Kind::PairLiteralIntegerIdRef => {
                self.take(Operand::Literal)?;
                if self.wide_switch {
                    self.take(Operand::Literal)?;
                }
                self.take(reference)
            }
            _ => self.enumerants(kind),
        }
    }

    fn embedded_operation(&mut self) -> Result<(), Malformation> {
        let word = self.word()?;
        (self.visit)(Operand::Literal(word));
        match Opcode(word as u16).grammar() {
            Some(inner) if inner.opcode != Op::SpecConstantOp => {
                self.all(inner.operands.get(2..).unwrap_or_default())
            }
            _ => {
                self.lost = true;
                Ok(())
            }
        }
    }

    fn enumerants(&mut self, kind: OperandKind) -> Result<(), Malformation> {
        let word = self.word()?;
        if let Some(value) = value(kind, word) {
            return self.enumerant(value);
        }
        if mask(kind, word).is_none() {
            self.lost = true;
            (self.visit)(Operand::Literal(word));
            return Ok(());
        }
        let bits = (0..u32::BITS - word.leading_zeros())
            .map(|n| 1 << n)
            .filter(|bit| word & bit != 0);
        bits.filter_map(|bit| mask(kind, bit))
            .try_for_each(|bit| self.enumerant(bit))
    }

    fn enumerant(&mut self, enumerant: Enumerant) -> Result<(), Malformation> {
        let parameters = enumerant.additional_operands();
        (self.visit)(Operand::Enumerant(enumerant));
        self.all(&parameters)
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

#[cfg(all(test, feature = "compiler"))]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_finds_the_same_references_as_the_grammar() {
        let mut compared = 0;
        for opcode in 0..7000 {
            for length in [1, 2, 3, 4, 5, 6, 7, 9, 70] {
                let mut words = vec![1; length];
                words[0] = (length as u32) << 16 | opcode;
                let encoded = Encoded::at_start_of(&words);
                let Some(quick) = References::of_single_words(encoded) else {
                    continue;
                };
                let walked = References::by_walking(encoded);
                assert!(quick.places(length).eq(walked.places(length)), "{words:?}");
                let unexplained =
                    |found: References| length.saturating_sub(found.explained as usize);
                assert_eq!(unexplained(quick), unexplained(walked), "{words:?}");
                compared += 1;
            }
        }
        assert!(compared > 4000, "{compared}");
    }
}
