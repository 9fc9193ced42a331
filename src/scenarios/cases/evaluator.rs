//! Has workers evaluate expressions, which may hang or eat memory as a shader may.

use std::time::Duration;

use super::error::EvaluationError;
use super::expression::{self, Expression};
use crate::dispatch::data::Number;
use crate::dispatch::limits;
use crate::support::python::{Cause, Failure};
use crate::support::workers::{self, Death, Launch, Pool};

/// The first argument that makes the program such a worker.
pub const EVALUATOR_COMMAND: &str = "internal-evaluator";

pub struct Evaluator {
    pool: Pool,
    timeout: Duration,
}

impl Evaluator {
    pub fn new(timeout: Duration) -> Self {
        // A worker starts only when all others are busy, so there are as many as threads that ask.
        Self {
            pool: Pool::new(Launch::of(EVALUATOR_COMMAND), usize::MAX),
            timeout,
        }
    }

    pub fn evaluate(&self, expression: Expression) -> Result<Vec<Number>, EvaluationError> {
        let request = (expression, self.timeout);
        self.pool
            .with_worker(|worker| worker.compute(&request, self.timeout))
            .unwrap_or_else(|death| {
                Err(
                    match Failure::in_last_words(&death).map(|failure| failure.cause) {
                        Some(Cause::Time) => {
                            EvaluationError::Died(Death::TimedOut(self.timeout).to_string())
                        }
                        Some(cause) => EvaluationError::Python(cause),
                        None => EvaluationError::Died(death.to_string()),
                    },
                )
            })
    }
}

pub fn serve_expressions() -> ! {
    workers::serve(limits::WORKER_MEMORY, || {
        |(expression, time)| workers::within(time, || expression::run(expression, time))
    })
}
