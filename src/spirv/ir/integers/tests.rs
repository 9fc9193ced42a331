//! Holds the compiler's evaluator of integers against the simulator's, which is written apart from it.

use rspirv::spirv::GlslStd450Op;

use super::Integer;
use crate::devices::simulator::number::{IntegerOp, Operation};
use crate::spirv::ir::{BinaryOp, UnaryOp};

const WIDTHS: [u32; 4] = [8, 16, 32, 64];

/// Gives the values around each power of two that matters at this width, and some that are arbitrary.
fn samples(width: u32) -> Vec<Integer> {
    let mut random = fastrand::Rng::with_seed(width.into());
    let mut all = Vec::from_iter((0..6).map(|_| random.u64(..)));
    for centre in [0u64, 5, width.into(), 1 << (width - 1)] {
        all.extend([-2, -1, 0, 1, 2].map(|step| centre.wrapping_add_signed(step)));
    }
    Vec::from_iter(all.into_iter().map(|bits| Integer::new(bits, width)))
}

fn each_pair(mut check: impl FnMut(u32, Integer, Integer)) {
    for width in WIDTHS {
        let samples = samples(width);
        for &a in &samples {
            for &b in &samples {
                check(width, a, b);
            }
        }
    }
}

/// Gives the simulator's result, or `None` if it holds that to be undefined.
fn simulated(op: IntegerOp, width: u32, a: Integer, b: Integer) -> Option<u64> {
    let (bits, is_undefined) = Operation::Integer(op, width).apply([a.unsigned(), b.unsigned(), 0]);
    (!is_undefined).then_some(bits)
}

#[test]
fn both_agree_on_each_binary_operation_and_on_where_it_is_undefined() {
    use {BinaryOp as B, IntegerOp as S};
    let in_order = [
        (B::IAdd, S::Add),
        (B::ISub, S::Sub),
        (B::IMul, S::Mul),
        (B::UDiv, S::UDiv),
        (B::SDiv, S::SDiv),
        (B::UMod, S::UMod),
        (B::ShiftLeftLogical, S::ShiftLeft),
        (B::ShiftRightLogical, S::UShiftRight),
        (B::ShiftRightArithmetic, S::SShiftRight),
        (B::BitwiseAnd, S::And),
        (B::BitwiseOr, S::Or),
        (B::BitwiseXor, S::Xor),
        (B::IEqual, S::Equal),
        (B::INotEqual, S::NotEqual),
        (B::ULessThan, S::ULess),
        (B::ULessThanEqual, S::ULessOrEqual),
        (B::SLessThan, S::SLess),
        (B::SLessThanEqual, S::SLessOrEqual),
    ];
    let swapped = [
        (B::UGreaterThan, S::ULess),
        (B::UGreaterThanEqual, S::ULessOrEqual),
        (B::SGreaterThan, S::SLess),
        (B::SGreaterThanEqual, S::SLessOrEqual),
    ];
    each_pair(|width, a, b| {
        let evaluated = |op| a.binary(op, b).map(Integer::unsigned);
        for (ours, theirs) in in_order {
            let expected = simulated(theirs, width, a, b);
            assert_eq!(evaluated(ours), expected, "{ours:?} {a:?} {b:?}");
        }
        for (ours, theirs) in swapped {
            let expected = simulated(theirs, width, b, a);
            assert_eq!(evaluated(ours), expected, "{ours:?} {a:?} {b:?}");
        }
    });
}

/// SPIR-V defines a remainder of negative operands, though Vulkan does not, so only the values are compared.
#[test]
fn both_give_the_same_remainder_wherever_the_quotient_is_defined() {
    each_pair(|width, a, b| {
        for (ours, theirs) in [
            (BinaryOp::SRem, IntegerOp::SRem),
            (BinaryOp::SMod, IntegerOp::SMod),
        ] {
            let (bits, _) =
                Operation::Integer(theirs, width).apply([a.unsigned(), b.unsigned(), 0]);
            let expected = simulated(IntegerOp::SDiv, width, a, b).map(|_| bits);
            let evaluated = a.binary(ours, b).map(Integer::unsigned);
            assert_eq!(evaluated, expected, "{ours:?} {a:?} {b:?}");
        }
    });
}

#[test]
fn both_agree_on_booleans() {
    let booleans = [false, true].map(Integer::boolean);
    for a in booleans {
        let negated = a.unary(UnaryOp::LogicalNot, 1).map(Integer::unsigned);
        assert_eq!(negated, simulated(IntegerOp::Xor, 1, a, booleans[1]));
        for b in booleans {
            for (ours, theirs) in [
                (BinaryOp::LogicalAnd, IntegerOp::And),
                (BinaryOp::LogicalOr, IntegerOp::Or),
                (BinaryOp::LogicalEqual, IntegerOp::Equal),
                (BinaryOp::LogicalNotEqual, IntegerOp::NotEqual),
            ] {
                let evaluated = a.binary(ours, b).map(Integer::unsigned);
                assert_eq!(evaluated, simulated(theirs, 1, a, b), "{ours:?}");
            }
        }
    }
}

#[test]
fn both_agree_on_unary_operations_and_conversions() {
    for from in WIDTHS {
        let ones = Integer::new(u64::MAX, from);
        for a in samples(from) {
            for (ours, theirs) in [
                (UnaryOp::SNegate, IntegerOp::Mul),
                (UnaryOp::Not, IntegerOp::Xor),
                (UnaryOp::Bitcast, IntegerOp::And),
                (UnaryOp::BitCount, IntegerOp::BitCount),
                (UnaryOp::BitReverse, IntegerOp::BitReverse),
            ] {
                let evaluated = a.unary(ours, from).map(Integer::unsigned);
                assert_eq!(
                    evaluated,
                    simulated(theirs, from, a, ones),
                    "{ours:?} {a:?}"
                );
            }
            for to in WIDTHS {
                for (op, is_signed) in [(UnaryOp::UConvert, false), (UnaryOp::SConvert, true)] {
                    let resize = Operation::Resize {
                        from,
                        to,
                        is_signed,
                    };
                    let (expected, _) = resize.apply([a.unsigned(), 0, 0]);
                    assert_eq!(
                        a.unary(op, to),
                        Some(Integer::new(expected, to)),
                        "{op:?} {a:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn both_agree_on_the_functions_of_glsl() {
    use {GlslStd450Op as G, IntegerOp as S};
    each_pair(|width, a, b| {
        let called = |function, arguments: &[Integer]| {
            Integer::call(function, arguments).map(Integer::unsigned)
        };
        let run = |op, a, b| simulated(op, width, a, b);
        let integer = |bits: Option<u64>| Integer::new(bits.unwrap(), width);
        for (ours, theirs) in [
            (G::UMin, S::UMin),
            (G::UMax, S::UMax),
            (G::SMin, S::SMin),
            (G::SMax, S::SMax),
        ] {
            assert_eq!(
                called(ours, &[a, b]),
                run(theirs, a, b),
                "{ours:?} {a:?} {b:?}"
            );
        }
        for (ours, theirs) in [
            (G::FindILsb, S::LowestBit),
            (G::FindUMsb, S::UHighestBit),
            (G::FindSMsb, S::SHighestBit),
        ] {
            assert_eq!(called(ours, &[a]), run(theirs, a, a), "{ours:?} {a:?}");
        }
        let negated = integer(run(S::Sub, Integer::new(0, width), a));
        assert_eq!(called(G::SAbs, &[a]), run(S::SMax, a, negated), "{a:?}");
        let high = Integer::new(7, width);
        for (ours, [max, min, at_most]) in [
            (G::UClamp, [S::UMax, S::UMin, S::ULessOrEqual]),
            (G::SClamp, [S::SMax, S::SMin, S::SLessOrEqual]),
        ] {
            let clamped = run(min, integer(run(max, a, b)), high);
            let expected = clamped.filter(|_| run(at_most, b, high) == Some(1));
            assert_eq!(
                called(ours, &[a, b, high]),
                expected,
                "{ours:?} {a:?} {b:?}"
            );
        }
    });
}
