//! Asks a driver what its compiler made of a pipeline.

use std::collections::BTreeMap;

use ash::vk::{self, PipelineExecutableStatisticFormatKHR as Format};

use super::context::Context;
use super::error::{DriverError, During};
use super::pipeline::Pipeline;

/// Of the job's own stage. Where a driver makes several programs of it, the first that has a number gives it.
pub fn of(context: &Context, pipeline: &Pipeline) -> Result<BTreeMap<String, f64>, DriverError> {
    let info = vk::PipelineInfoKHR::default().pipeline(pipeline.handle);
    let executables = unsafe {
        context
            .executables
            .get_pipeline_executable_properties(&info)
    }
    .during("vkGetPipelineExecutablePropertiesKHR")?;
    let mut found = BTreeMap::new();
    for (index, _) in (0..)
        .zip(&executables)
        .filter(|(_, executable)| executable.stages.intersects(pipeline.own_stage))
    {
        let info = vk::PipelineExecutableInfoKHR::default()
            .pipeline(pipeline.handle)
            .executable_index(index);
        let all = unsafe {
            context
                .executables
                .get_pipeline_executable_statistics(&info)
        }
        .during("vkGetPipelineExecutableStatisticsKHR")?;
        for statistic in all {
            // SAFETY: the format says which member the driver has set.
            let value = unsafe {
                match statistic.format {
                    Format::BOOL32 => statistic.value.b32.into(),
                    Format::INT64 => statistic.value.i64 as f64,
                    Format::UINT64 => statistic.value.u64 as f64,
                    _ => statistic.value.f64,
                }
            };
            let name = statistic
                .name_as_c_str()
                .unwrap_or_default()
                .to_string_lossy();
            found.entry(name.into_owned()).or_insert(value);
        }
    }
    Ok(found)
}
