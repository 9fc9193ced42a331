//! Runs data that is large, zero, or of any bits.

use super::state::Search;
use crate::devices::simulator::number::{Float, FloatOp, Operation};
use crate::devices::simulator::observers::{Cause, Fault};
use crate::devices::simulator::program::{Action, MatrixAction, Precision, Program};
use crate::manifest::target::Stage;
use crate::scenarios::guesses::Guess;
use crate::scenarios::guesses::data::{self, Data, Special};
use crate::scenarios::stop::Stop;
use crate::scenarios::trials::{Nature, Pipeline, Standing};

fn float_operations(program: &Program) -> impl Iterator<Item = (FloatOp, Float)> {
    program.steps.iter().filter_map(|step| match &step.action {
        Action::Compute(Operation::Float(op, format)) => Some((*op, *format)),
        Action::Matrix(_, action) => match **action {
            MatrixAction::MulAdd {
                add: Operation::Float(op, format),
                ..
            } => Some((op, format)),
            _ => None,
        },
        _ => None,
    })
}

/// Whether data can do more in the program than pass through sums and products.
fn has_special_cases(program: &Program) -> bool {
    let compares = program
        .steps
        .iter()
        .any(|step| matches!(step.action, Action::Compute(Operation::Compare(_))));
    compares
        || float_operations(program).any(|(op, _)| {
            !matches!(
                op,
                FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Fma | FloatOp::Convert
            )
        })
}

impl<'a> Search<'a> {
    pub(super) fn try_hard_data(
        &mut self,
        pipeline: &mut Pipeline<'a>,
        usual: &Guess,
    ) -> Result<(), Stop> {
        // Any bits reach more of the code that unpacks values. But they may be taken for indexes, so no fault counts.
        let trial = self.run(pipeline, &usual.with_data(Data::Packed))?;
        self.accept_as_witness(pipeline, &trial);
        for (data, site) in self.generator.uses.special_data.clone() {
            let start = self.start_for(site);
            let trial = self.run(pipeline, &start.as_ref().unwrap_or(usual).with_data(data))?;
            self.accept_as_witness(pipeline, &trial);
            self.sightings
                .add_some(pipeline, &trial, Standing::Plausible, |fault| {
                    Nature::of(fault.cause).is_never_excused()
                });
        }
        let mut kinds = vec![Data::Large, Data::Huge];
        if has_special_cases(pipeline.program()) {
            kinds.insert(1, Data::LargeNegative);
            // No mesh has normals or tangents of zero.
            if pipeline.plan.job.stage != Stage::Vertex {
                kinds.extend(
                    data::holders(&pipeline.plan).map(|index| Data::Filled(index, Special::Zero)),
                );
            }
        }
        self.look_for_non_finite(pipeline, usual, &kinds)?;
        if self.bench.has_relaxed_precision() {
            let mut relaxed =
                pipeline.with(pipeline.program().subgroup_size, Precision::Relaxed)?;
            self.look_for_non_finite(&mut relaxed, usual, &kinds)?;
        }
        Ok(())
    }

    pub(super) fn look_for_non_finite(
        &mut self,
        pipeline: &mut Pipeline<'a>,
        usual: &Guess,
        kinds: &[Data],
    ) -> Result<(), Stop> {
        for &data in kinds {
            let guess = usual.with_data(data);
            let trial = self.run(pipeline, &guess)?;
            if self.sightings.is_implausible(&trial) {
                self.sightings.add(pipeline, &trial, Standing::Implausible);
            } else {
                self.accept(pipeline, &trial);
                self.kept.extend(
                    (data == Data::Large && pipeline.program().precision == Precision::Declared)
                        .then(|| trial.clone()),
                );
            }
            // An overflow is the shader's doing only if the true results would fit the type in which it happens.
            let is_open = |fault: &Fault| {
                fault.cause.overflowing().is_some() && !self.sightings.is_expected(fault)
            };
            let truth = trial
                .log
                .faults
                .iter()
                .any(is_open)
                .then(|| pipeline.true_results(&trial))
                .transpose()?;
            let is_avoidable = |fault: &Fault| match (fault.cause, truth) {
                (Cause::ZeroByZero | Cause::LargeTanh(_), _) => true,
                (Cause::Pole { led_to_nan, .. }, _) => led_to_nan,
                (Cause::Overflow(format), Some(truth)) => truth.largest <= format.largest(),
                (Cause::HiddenOverflow(format), Some(truth)) => {
                    truth.largest <= format.largest() && truth.differ
                }
                _ => false,
            };
            self.sightings
                .add_some(pipeline, &trial, Standing::Expected, is_avoidable);
        }
        Ok(())
    }
}
