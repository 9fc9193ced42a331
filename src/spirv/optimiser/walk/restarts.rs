//! Walks the functions of a module until a walk finds no further variable that needs memory.

use super::demotions::Demotions;
use super::walker::{Interruption, Spending, Walker};
use crate::spirv::binary::Id;
use crate::spirv::optimiser::budget::Budget;
use crate::spirv::optimiser::declined::{Declined, Result};
use crate::spirv::optimiser::input::Input;
use crate::spirv::optimiser::ssa::{Ssa, SsaFunction};

/// How the walk over a module ended.
pub enum Walk {
    Built(Vec<SsaFunction>),
    /// These functions must not be inlined. If that is so already, the module is declined for `otherwise`.
    NeedsCalls {
        functions: Vec<Id>,
        otherwise: Declined,
    },
}

pub fn all_functions<'a>(input: &Input<'a>, ssa: &mut Ssa<'a>, budget: Budget) -> Result<Walk> {
    let mut demotions = Demotions::default();
    let mut spending = Spending::new(budget);
    let mut functions = Vec::new();
    while let Some(function) = input.standalone.get(functions.len()) {
        let known = demotions.count();
        let before = spending;
        let built = Walker::new(input, ssa, &mut demotions, &mut spending).standalone(function);
        match built {
            Err(Interruption::NeedsCalls {
                functions,
                otherwise,
            }) => {
                return Ok(Walk::NeedsCalls {
                    functions,
                    otherwise,
                });
            }
            Err(Interruption::Declined(cause)) => return Err(cause),
            Err(Interruption::StaysLoop) => {
                unreachable!("the loop that is being unrolled takes this")
            }
            Ok(_) if demotions.count() > known => spending.take_back_to(before, ssa),
            Ok(function) => functions.push(function),
        }
    }
    Ok(Walk::Built(functions))
}
