//! Times a piece of work with the device's own timestamps.

use std::time::{Duration, Instant};

use ash::vk;

use super::context::Scope;
use super::error::{DriverError, During};

/// For warming up, and again for measuring. Each repeats the work at least once.
const PHASE: Duration = Duration::from_millis(15);
const LARGEST_BATCH: u32 = 256;

type Recorder<'a> = &'a dyn Fn(vk::CommandBuffer);

/// The mean of the middle half of the times that `work` takes. `restore` comes before each, ends in a barrier, and is not timed.
pub fn seconds(scope: &Scope, restore: Recorder, work: Recorder) -> Result<f64, DriverError> {
    let (bits, period) = scope.context.clock;
    if bits == 0 {
        return Err(DriverError::NoTimestamps);
    }
    let info = vk::QueryPoolCreateInfo::default()
        .query_type(vk::QueryType::TIMESTAMP)
        .query_count(2 * LARGEST_BATCH);
    let made = unsafe { scope.create_query_pool(&info, None) };
    let pool = scope.own("vkCreateQueryPool", made, ash::Device::destroy_query_pool)?;
    let (mut size, mut steps) = (1, Vec::new());
    for _warming_then_measuring in 0..2 {
        let phase = Instant::now();
        steps.clear();
        while steps.is_empty() || phase.elapsed() < PHASE {
            let start = Instant::now();
            let stamps = batch(scope, pool, size, restore, work)?;
            steps.extend(
                stamps
                    .chunks(2)
                    .map(|pair| pair[1].wrapping_sub(pair[0]) & (u64::MAX >> (64 - bits.min(64)))),
            );
            // Long batches keep the device busy, so that its clock stays up.
            if start.elapsed() < PHASE / 4 {
                size = LARGEST_BATCH.min(4 * size);
            }
        }
    }
    steps.sort_unstable();
    let middle = &steps[steps.len() / 4..steps.len() - steps.len() / 4];
    let mean = middle.iter().map(|&steps| steps as f64).sum::<f64>() / middle.len() as f64;
    Ok(mean.max(1.0) * f64::from(period) * 1e-9)
}

/// The timestamps before and after each of `size` repeats.
fn batch(
    scope: &Scope,
    pool: vk::QueryPool,
    size: u32,
    restore: Recorder,
    work: Recorder,
) -> Result<Vec<u64>, DriverError> {
    const WHEN_DONE: vk::PipelineStageFlags = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
    scope.submit(|commands| unsafe {
        scope.cmd_reset_query_pool(commands, pool, 0, 2 * size);
        for repeat in 0..size {
            restore(commands);
            scope.cmd_write_timestamp(commands, WHEN_DONE, pool, 2 * repeat);
            work(commands);
            scope.cmd_write_timestamp(commands, WHEN_DONE, pool, 2 * repeat + 1);
        }
    })?;
    let mut stamps = vec![0u64; 2 * size as usize];
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
    unsafe { scope.get_query_pool_results(pool, 0, &mut stamps, flags) }
        .during("vkGetQueryPoolResults")?;
    Ok(stamps)
}
