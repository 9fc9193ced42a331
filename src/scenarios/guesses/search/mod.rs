//! Searches for inputs that reach a shader's code: a workgroup size and constants first, then the usual sizes, other
//! branches, hard data, other constants and other subgroup sizes.

mod avoidance;
mod calibration;
mod comparing;
mod conditions;
mod hard_data;
mod pipelines;
mod sizes;
mod state;
mod steering;

use self::calibration::Constants;
pub use self::state::Search;
use super::{Generator, constants, workgroup};
use crate::scenarios::plan::Plan;
use crate::scenarios::scenario::{Aspect, Origin, Origins};
use crate::scenarios::stop::{Gap, Stop};
use crate::scenarios::trials::{Pipeline, Workbench};

fn origins(bench: &Workbench, plan: &Plan) -> Origins {
    let subject = bench.subject;
    let of_constants = if subject.spec_set.is_some() {
        Origin::Given
    } else {
        Origin::Guessed
    };
    let of_subgroups = match subject.variant.required_subgroup_size {
        Some(_) => Origin::Fixed,
        None if bench.may_vary_subgroup_size => Origin::Guessed,
        None => Origin::Given,
    };
    let is_fixed = subject.spec_set.is_none() && !workgroup::is_set_by_host(bench, plan);
    Origins::all(Origin::Guessed)
        .with(Aspect::Constants, of_constants)
        .with(
            Aspect::WorkgroupSize,
            if is_fixed {
                Origin::Fixed
            } else {
                of_constants
            },
        )
        .with(Aspect::SubgroupSize, of_subgroups)
}

impl<'a> Search<'a> {
    /// Fails only if nothing can be run. What ends it later is kept in `stop`.
    pub fn of(bench: &'a Workbench<'a>, plan: &Plan) -> Result<Self, Stop> {
        let mut plan = plan.clone();
        constants::settle(bench, &mut plan);
        let (plan, program) = calibration::runnable(bench, plan, bench.subgroup_size)?;
        let mut search = Self {
            bench,
            generator: Generator::new(&plan, Some(&program)),
            origins: origins(bench, &plan),
            has_default_size: workgroup::has_default(bench, &plan, &program),
            budget: state::BUDGET,
            chosen: None,
            sound: Vec::new(),
            endless: Default::default(),
            unexplained: Default::default(),
            probing: state::PROBING,
            sightings: Default::default(),
            trials: Vec::new(),
            kept: Vec::new(),
            size_pairs: Vec::new(),
            stop: None,
        };
        let (mut pipeline, fit) = search.calibrate(&plan, &program)?;
        search.sightings.has_invented_constants = fit == Constants::Invented;
        search.stop = search.explore(&mut pipeline, fit).err();
        search.chosen = Some(pipeline);
        Ok(search)
    }

    fn explore(&mut self, pipeline: &mut Pipeline<'a>, fit: Constants) -> Result<(), Stop> {
        self.try_usual_sizes(pipeline)?;
        if fit == Constants::Lacking {
            self.sightings.doubt_all();
            let cause = "it divides by zero until its specialisation constants are set; give them in a case";
            return Err(Stop::Unchecked(Gap::NeedsInputs, cause.into()));
        }
        self.steer(pipeline)?;
        self.take_other_turnings(pipeline)?;
        if let Some(usual) = self.usual() {
            self.try_sizes_with_the_steering_of(pipeline, &usual)?;
            self.try_hard_data(pipeline, &usual)?;
            self.try_other_constants(pipeline, &usual)?;
            self.try_other_layouts(pipeline)?;
            self.try_other_subgroup_sizes(pipeline, &usual)?;
            self.try_other_order(pipeline)?;
            self.try_to_avoid_faults(pipeline, &usual)?;
            self.try_larger_placeholders(pipeline, &usual)?;
        }
        match self
            .endless
            .iter()
            .find(|&(&site, _)| !self.sightings.has_passed(site))
        {
            Some((_, turns)) => Err(Stop::Unchecked(
                Gap::Budget,
                format!(
                    "no run got past a loop within the budget of steps, which was {turns} turns"
                ),
            )),
            None if self.has_ended_once() => Ok(()),
            None => Err(Stop::Unchecked(
                Gap::Budget,
                "no guessed input ended within the budget of steps".into(),
            )),
        }
    }
}
