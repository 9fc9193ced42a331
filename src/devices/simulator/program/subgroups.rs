//! Lowers the operations of a subgroup to a ballot, a shuffle or a reduction, with arithmetic around it.

use rspirv::spirv::{BuiltIn, GroupOperation};

use super::lowering::{Lowering, Result};
use super::steps::{Across, Action, Register, Scan};
use crate::devices::simulator::number::IntegerOp::{self, *};
use crate::devices::simulator::number::{FloatOp, Operation, Primitive, Relation, mask};
use crate::devices::simulator::unsupported::Unsupported;
use crate::spirv::binary::{Id, Opcode};
use crate::spirv::ir::{Instruction, SubgroupArithmeticOp};

impl Lowering<'_> {
    /// The invocation's number within its subgroup.
    pub fn lane(&mut self) -> Register {
        self.built_in(BuiltIn::SubgroupLocalInvocationId, 0)
    }

    fn first(&mut self, value: Register) -> Register {
        self.make(Action::Subgroup(Across::First), &[value])
    }

    fn vote(&mut self, op: IntegerOp, lanes: u32, condition: Register) -> Vec<Register> {
        let across = Across::Combine {
            operation: Operation::Integer(op, 1),
            identity: (op == And).into(),
            scan: Scan::Reduce(lanes),
        };
        vec![self.make(Action::Subgroup(across), &[condition])]
    }

    fn shuffled(&mut self, value: Id, from: Register) -> Result<Vec<Register>> {
        self.each([value], |this, [value]| {
            this.make(Action::Subgroup(Across::Shuffle), &[value, from])
        })
    }

    /// From the lane that `op` makes of this lane and `operand`.
    fn shuffled_by(&mut self, value: Id, op: IntegerOp, operand: Id) -> Result<Vec<Register>> {
        let operands = [self.lane(), self.scalar(operand)?];
        let from = self.integer(op, 32, operands);
        self.shuffled(value, from)
    }

    /// From the lane at `place`, counted round this lane's cluster.
    fn shuffled_within(
        &mut self,
        value: Id,
        cluster: u32,
        place: Register,
    ) -> Result<Vec<Register>> {
        let (lane, low) = (self.lane(), u64::from(cluster).wrapping_sub(1));
        let parts = [(lane, !low), (place, low)].map(|(a, b)| self.with_constant(And, 32, a, b));
        let from = self.integer(Or, 32, parts);
        self.shuffled(value, from)
    }

    /// The words of a ballot, without the bits that `keep` or the subgroup's size leaves out.
    fn ballot_words(&mut self, ballot: Id, keep: Option<BuiltIn>) -> Result<[Register; 4]> {
        let mut words = self.array::<4>(ballot)?;
        for (word, at) in words.iter_mut().zip(0..) {
            let lanes = self.program.subgroup_size.saturating_sub(32 * at).min(32);
            let kept = match keep {
                Some(built_in) => self.built_in(built_in, at),
                None => self.constant((1 << lanes) - 1),
            };
            *word = self.integer(And, 32, [*word, kept]);
        }
        Ok(words)
    }

    fn ballot_bit(&mut self, ballot: Id, lane: Register) -> Result<Vec<Register>> {
        let words = self.array::<4>(ballot)?;
        let mut word = words[0];
        for (at, &later) in words.iter().enumerate().skip(1) {
            let is_before = self.with_constant(ULess, 32, lane, 32 * at as u64);
            word = self.select(is_before, word, later);
        }
        let operands = [
            word,
            self.with_constant(And, 32, lane, 31),
            self.constant(1),
        ];
        Ok(vec![self.integer(UExtract, 32, operands)])
    }

    fn ballot_end(&mut self, ballot: Id, op: IntegerOp) -> Result<Vec<Register>> {
        let (words, mut found) = (self.ballot_words(ballot, None)?, self.constant(mask(32)));
        // The word that is looked at last wins.
        for at in if op == LowestBit {
            [3, 2, 1, 0]
        } else {
            [0, 1, 2, 3]
        } {
            let bit = self.integer(op, 32, [words[at]]);
            let lane = self.with_constant(Add, 32, bit, 32 * at as u64);
            let is_empty = self.with_constant(Equal, 32, words[at], 0);
            found = self.select(is_empty, found, lane);
        }
        Ok(vec![found])
    }

    fn all_equal(&mut self, value: Id) -> Result<Vec<Register>> {
        let equal = match self.primitive_of(value)? {
            Primitive::Integer(bits) => Operation::Integer(Equal, bits),
            Primitive::Float(_) => Operation::Compare(Relation(Relation::EQUAL)),
        };
        let same = self.each([value], |this, [value]| {
            let first = this.first(value);
            this.compute(equal, [value, first])
        })?;
        let same = self.fold(Operation::Integer(And, 1), &same);
        Ok(self.vote(And, self.program.subgroup_size, same))
    }

    /// The operation, and the value that it leaves alone.
    fn combiner(&self, op: SubgroupArithmeticOp, ty: Id) -> Result<(Operation, u64)> {
        use SubgroupArithmeticOp::*;
        let bits = self.primitive(ty)?.bits();
        let integer = |op, identity| Ok((Operation::Integer(op, bits), identity));
        let float =
            |op, identity: f64| Ok((Operation::Float(op, self.rounding(ty)?), identity.to_bits()));
        match op {
            GroupNonUniformIAdd => integer(Add, 0),
            GroupNonUniformIMul => integer(Mul, 1),
            GroupNonUniformSMin => integer(SMin, mask(bits) / 2),
            GroupNonUniformSMax => integer(SMax, mask(bits) / 2 + 1),
            GroupNonUniformUMin => integer(UMin, mask(bits)),
            GroupNonUniformUMax => integer(UMax, 0),
            GroupNonUniformBitwiseAnd | GroupNonUniformLogicalAnd => integer(And, mask(bits)),
            GroupNonUniformBitwiseOr | GroupNonUniformLogicalOr => integer(Or, 0),
            GroupNonUniformBitwiseXor | GroupNonUniformLogicalXor => integer(Xor, 0),
            GroupNonUniformFAdd => float(FloatOp::Add, 0.0),
            GroupNonUniformFMul => float(FloatOp::Mul, 1.0),
            GroupNonUniformFMin => float(FloatOp::Min, f64::INFINITY),
            GroupNonUniformFMax => float(FloatOp::Max, f64::NEG_INFINITY),
        }
    }

    fn cluster(&mut self, size: Option<Id>) -> Result<u32> {
        size.map_or(Ok(self.program.subgroup_size), |size| {
            Ok(self.number(size)?.max(1))
        })
    }

    /// Fails on an instruction that is no subgroup's.
    pub fn subgroup(&mut self, instruction: Instruction, opcode: Opcode) -> Result<Vec<Register>> {
        use Instruction::*;
        let size = self.program.subgroup_size;
        self.program.uses_subgroups = true;
        match instruction {
            SubgroupArithmetic {
                op,
                result_type,
                operation,
                value,
                cluster_size,
                ..
            } => {
                let scan = match operation {
                    GroupOperation::Reduce | GroupOperation::ClusteredReduce => {
                        Scan::Reduce(self.cluster(cluster_size)?)
                    }
                    GroupOperation::InclusiveScan => Scan::Inclusive,
                    GroupOperation::ExclusiveScan => Scan::Exclusive,
                    _ => return Err(Unsupported::Feature("partitioned subgroup operations")),
                };
                let (operation, identity) = self.combiner(op, result_type)?;
                let across = Across::Combine {
                    operation,
                    identity,
                    scan,
                };
                self.each([value], |this, row| {
                    this.make(Action::Subgroup(across), &row)
                })
            }
            GroupNonUniformElect { .. } => {
                let lane = self.lane();
                let first = self.first(lane);
                Ok(vec![self.integer(Equal, 32, [lane, first])])
            }
            GroupNonUniformAll { predicate, .. } | SubgroupAllKHR { predicate, .. } => {
                self.scalar(predicate).map(|all| self.vote(And, size, all))
            }
            GroupNonUniformAny { predicate, .. } | SubgroupAnyKHR { predicate, .. } => {
                self.scalar(predicate).map(|any| self.vote(Or, size, any))
            }
            GroupNonUniformQuadAllKHR { predicate, .. } => {
                self.scalar(predicate).map(|all| self.vote(And, 4, all))
            }
            GroupNonUniformQuadAnyKHR { predicate, .. } => {
                self.scalar(predicate).map(|any| self.vote(Or, 4, any))
            }
            GroupNonUniformAllEqual { value, .. }
            | SubgroupAllEqualKHR {
                predicate: value, ..
            } => self.all_equal(value),
            GroupNonUniformBroadcastFirst { value, .. }
            | SubgroupFirstInvocationKHR { value, .. } => {
                self.each([value], |this, [value]| this.first(value))
            }
            GroupNonUniformBroadcast {
                value,
                invocation_id: from,
                ..
            }
            | GroupNonUniformShuffle {
                value,
                invocation_id: from,
                ..
            }
            | SubgroupReadInvocationKHR {
                value, index: from, ..
            } => self
                .scalar(from)
                .and_then(|from| self.shuffled(value, from)),
            GroupNonUniformShuffleXor { value, mask, .. } => self.shuffled_by(value, Xor, mask),
            GroupNonUniformShuffleUp { value, delta, .. } => self.shuffled_by(value, Sub, delta),
            GroupNonUniformShuffleDown { value, delta, .. } => self.shuffled_by(value, Add, delta),
            GroupNonUniformQuadBroadcast { value, index, .. } => self
                .scalar(index)
                .and_then(|place| self.shuffled_within(value, 4, place)),
            GroupNonUniformQuadSwap {
                value, direction, ..
            } => {
                let (lane, direction) = (self.lane(), self.number(direction)?);
                let from = self.with_constant(Xor, 32, lane, u64::from(direction) + 1);
                self.shuffled(value, from)
            }
            GroupNonUniformRotateKHR {
                value,
                delta,
                cluster_size,
                ..
            } => {
                let (operands, cluster) = (
                    [self.lane(), self.scalar(delta)?],
                    self.cluster(cluster_size)?,
                );
                let place = self.integer(Add, 32, operands);
                self.shuffled_within(value, cluster, place)
            }
            GroupNonUniformBallot { predicate, .. } | SubgroupBallotKHR { predicate, .. } => {
                let (predicate, words) = (self.scalar(predicate)?, self.registers(4));
                self.emit(Action::Subgroup(Across::Ballot), &[predicate], &words);
                Ok(words)
            }
            GroupNonUniformInverseBallot { value, .. } => {
                let lane = self.lane();
                self.ballot_bit(value, lane)
            }
            GroupNonUniformBallotBitExtract { value, index, .. } => self
                .scalar(index)
                .and_then(|lane| self.ballot_bit(value, lane)),
            GroupNonUniformBallotBitCount {
                operation, value, ..
            } => {
                let keep = match operation {
                    GroupOperation::InclusiveScan => Some(BuiltIn::SubgroupLeMask),
                    GroupOperation::ExclusiveScan => Some(BuiltIn::SubgroupLtMask),
                    _ => None,
                };
                let words = self.ballot_words(value, keep)?;
                let counts = words.map(|word| self.integer(BitCount, 32, [word]));
                Ok(vec![self.fold(Operation::Integer(Add, 32), &counts)])
            }
            GroupNonUniformBallotFindLSB { value, .. } => self.ballot_end(value, LowestBit),
            GroupNonUniformBallotFindMSB { value, .. } => self.ballot_end(value, UHighestBit),
            _ => Err(Unsupported::Instruction(opcode)),
        }
    }
}
