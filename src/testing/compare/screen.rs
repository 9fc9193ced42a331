//! Runs a job on lavapipe with checks added, to learn which of its runs meet a hazard.

use crate::manifest::{DescriptorType, Variant};
use crate::spirv::passes::detect_hazards::{self, Bounds, Hazards, Options};
use crate::spirv::passes::specialise;
use crate::target::Stage;
use crate::testing::data::Contents;
use crate::testing::executor::Executor;
use crate::testing::inputs::plan::OPEN_DESCRIPTORS;
use crate::testing::job::{Job, Kind, Resource, Slot, Written};
use crate::testing::report::Gap;

pub struct Screen<'a> {
    pub lavapipe: Option<&'a dyn Executor>,
    /// Whether every device in play defines a read outside a buffer.
    pub robust: bool,
}

impl Screen<'_> {
    /// The hazards of each run of `job`, or why they cannot be known.
    pub fn hazards(
        &self,
        variant: &Variant,
        job: &Job,
        races: bool,
        loop_budget: u32,
    ) -> Result<Vec<Hazards>, Gap> {
        let binding = job
            .slots
            .iter()
            .filter(|slot| slot.set == 0)
            .map(|slot| slot.binding + 1)
            .max()
            .unwrap_or(0);
        let bounds = Bounds {
            robust: self.robust,
            open_descriptors: OPEN_DESCRIPTORS,
        };
        let options = Options {
            slot: (0, binding),
            loop_budget,
            races,
            bounds,
        };
        let Some(module) =
            detect_hazards::instrument(&specialise(&job.module, &job.constants), options)?
        else {
            return Ok(vec![Hazards::default(); job.runs.len()]);
        };
        let lavapipe = self.lavapipe.ok_or(Gap::NoLavapipe)?;
        let mut checked = Job {
            module,
            ..job.clone()
        };
        let mut variant = variant.clone();
        if variant.required_subgroup_size != Some(lavapipe.device().subgroup_size)
            && variant.needs.subgroup_operations.is_empty()
        {
            (variant.required_subgroup_size, checked.subgroup_size) = (None, None);
        }
        if let Some(cause) = lavapipe
            .device()
            .refuses(&variant)
            .or_else(|| lavapipe.device().refuses_job(job))
        {
            return Err(Gap::ScreenRefused(cause));
        }
        if job.stage != Stage::Compute {
            checked.enabled.features.extend(
                ["vertexPipelineStoresAndAtomics", "fragmentStoresAndAtomics"].map(String::from),
            );
        }
        checked
            .resources
            .iter_mut()
            .for_each(|resource| resource.output = false);
        let resources = vec![checked.resources.len()];
        checked.slots.push(Slot {
            set: 0,
            binding,
            descriptor_type: DescriptorType::StorageBuffer,
            resources,
        });
        checked.resources.push(Resource {
            name: "hazards".into(),
            kind: Kind::Buffer,
            size: options.buffer_size(),
            output: true,
        });
        checked
            .runs
            .iter_mut()
            .for_each(|run| run.contents.push(Contents::default()));
        let outcome = lavapipe.execute(&checked);
        if let Some(cause) = outcome.failure() {
            return Err(Gap::ScreenFailed(cause));
        }
        let first_word = |written: &Written| {
            let change = written
                .last()?
                .first()
                .filter(|change| change.offset == 0)?;
            Some(Hazards(u32::from_le_bytes(*change.bytes.first_chunk()?)))
        };
        Ok(outcome
            .runs
            .iter()
            .map(|written| first_word(written).unwrap_or_default())
            .collect())
    }
}
