//! Reads the execution modes and decorations that change what a module computes. Each is modelled or refused.

use rspirv::spirv::{Decoration, ExecutionMode, FPRoundingMode, Op};

use super::lowering::{Lowering, Result};
use super::steps::Register;
use crate::devices::simulator::Unsupported;
use crate::devices::simulator::number::{Direction, FloatOp, Operation};
use crate::spirv::binary::Id;
use crate::spirv::ir::Instruction;

/// The modes that are lowered elsewhere, that only promise something, or that ask for what the simulator does anyway.
fn is_served(mode: ExecutionMode) -> bool {
    use ExecutionMode::*;
    matches!(
        mode,
        LocalSize
            | LocalSizeId
            | LocalSizeHint
            | LocalSizeHintId
            | OriginUpperLeft
            | DepthReplacing
            | DepthGreater
            | DepthLess
            | DepthUnchanged
            | PostDepthCoverage
            | ContractionOff
            | DenormPreserve
            | SignedZeroInfNanPreserve
            | RoundingModeRTE
            | FPFastMathDefault
            | SubgroupUniformControlFlowKHR
            | MaximallyReconvergesKHR
            | QuadDerivativesKHR
            | RequireFullQuadsKHR
            | DerivativeGroupLinearKHR
            | Shader64BitIndexingEXT
            | Xfb
            | OutputVertices
            | OutputPrimitivesEXT
            | OutputPoints
            | OutputLinesEXT
            | OutputTrianglesEXT
    )
}

fn is_unmodelled(decoration: Decoration) -> bool {
    use Decoration::*;
    matches!(
        decoration,
        SaturatedConversion
            | ExplicitInterpAMD
            | PerVertexKHR
            | ArrayStrideIdEXT
            | OffsetIdEXT
            | OverrideCoverageNV
    )
}

impl Lowering<'_> {
    pub fn read_modes(&mut self, entry: Id) -> Result {
        self.program.has_vulkan_memory_model = self.index.module.has_vulkan_memory_model();
        for encoded in self.index.module.globals() {
            match encoded.decode() {
                Instruction::ExecutionMode {
                    entry_point,
                    mode,
                    parameters,
                }
                | Instruction::ExecutionModeId {
                    entry_point,
                    mode,
                    parameters,
                } => match (mode, parameters) {
                    _ if entry_point != entry || is_served(mode) => {}
                    (ExecutionMode::EarlyFragmentTests, _) => self.program.has_early_depth = true,
                    (
                        ExecutionMode::RoundingModeRTZ | ExecutionMode::DenormFlushToZero,
                        &[bits],
                    ) => self.float_modes.push((mode, bits)),
                    _ => return Err(Unsupported::Mode(mode)),
                },
                Instruction::Decorate { decoration, .. }
                | Instruction::MemberDecorate { decoration, .. }
                    if is_unmodelled(decoration) =>
                {
                    return Err(Unsupported::Decoration(decoration));
                }
                Instruction::Other { .. }
                    if [
                        Op::ExecutionMode,
                        Op::ExecutionModeId,
                        Op::Decorate,
                        Op::MemberDecorate,
                    ]
                    .iter()
                    .any(|&op| encoded.is(op)) =>
                {
                    return Err(Unsupported::Feature(
                        "an execution mode or a decoration that is newer than its grammar",
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Converts floats to the type `ty`, as the present instruction's decorations and the module's modes say.
    pub fn convert_floats(&mut self, ty: Id, operand: Id) -> Result<Vec<Register>> {
        let format = self.format(ty)?;
        let decorated = |wanted| {
            self.result
                .filter(|&id| self.index.is_decorated(id, None, wanted))
        };
        let own = decorated(Decoration::FPRoundingMode)
            .and_then(|id| self.index.decoration(id, None, Decoration::FPRoundingMode));
        let saturates =
            decorated(Decoration::SaturatedToLargestFloat8NormalConversionEXT).is_some();
        let has_mode = |mode| self.float_modes.contains(&(mode, format.bits()));
        let direction = match own.and_then(FPRoundingMode::from_u32) {
            _ if has_mode(ExecutionMode::DenormFlushToZero) => {
                return Err(Unsupported::Mode(ExecutionMode::DenormFlushToZero));
            }
            Some(FPRoundingMode::RTZ) => Some(Direction::TowardsZero),
            Some(FPRoundingMode::RTP) => Some(Direction::Up),
            Some(FPRoundingMode::RTN) => Some(Direction::Down),
            Some(FPRoundingMode::RTE) => None,
            None => has_mode(ExecutionMode::RoundingModeRTZ).then_some(Direction::TowardsZero),
        };
        let operation = match direction {
            Some(direction) => Operation::Float(FloatOp::ConvertDirected(direction), format),
            None if saturates => Operation::Float(FloatOp::ConvertSaturated, format),
            None => Operation::Float(FloatOp::Convert, self.width_of(format)),
        };
        self.mapped(operation, [operand])
    }
}
