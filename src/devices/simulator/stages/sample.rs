//! Chooses which workgroups of a dispatch to run.

use super::shader::Surroundings;
use crate::devices::simulator::machine::Spent;

/// The workgroups of a dispatch that are to be run.
#[derive(Clone, Copy)]
pub enum Portion<'a> {
    Whole,
    /// All that the budget allows: the corners, and pairs of neighbours at even distances between them.
    Sample,
    /// Those that an earlier run has sampled.
    These(&'a [[u32; 3]]),
}

/// No workgroup costs less, so a budget cannot cover more than its share of them.
const LEAST_COST: u64 = 16;
/// The share of its budget after which a whole run is given up, if the rest cannot fit either.
const TRIAL_SHARE: u64 = 64;

type RunGroup<'a, 'b> = &'a mut dyn FnMut([u32; 3], &mut Surroundings<'b>) -> Result<(), Spent>;

/// Runs the portion in the usual order. Unless that is `Whole`, it lists in `started` each workgroup that it starts.
/// Says whether they are only a sample.
pub fn run<'b>(
    counts: [u32; 3],
    portion: Portion,
    surroundings: &mut Surroundings<'b>,
    started: &mut Vec<[u32; 3]>,
    run_group: RunGroup<'_, 'b>,
) -> Result<bool, Spent> {
    let [width, height, depth] = counts.map(u64::from);
    let total = (width * height).saturating_mul(depth);
    let group_at = |number: u64| {
        [
            number % width,
            number / width % height,
            number / width / height,
        ]
        .map(|at| at as u32)
    };
    let budget = surroundings.meter.most_for_run;
    match portion {
        Portion::These(groups) => {
            for &group in groups {
                started.push(group);
                run_group(group, surroundings)?;
            }
            Ok(true)
        }
        _ if total > u64::from(u32::MAX) => Err(Spent::Run),
        Portion::Whole => {
            let mut cheapest = u64::MAX;
            for number in 0..total {
                let before = surroundings.meter.cost;
                let at_least = if before > budget / TRIAL_SHARE {
                    cheapest
                } else {
                    LEAST_COST
                };
                if before.saturating_add(at_least.saturating_mul(total - number - 1)) > budget {
                    return Err(Spent::Run);
                }
                run_group(group_at(number), surroundings)?;
                cheapest = cheapest.min(surroundings.meter.cost - before);
            }
            Ok(false)
        }
        Portion::Sample => {
            let ends = |length: u64| [0, length.saturating_sub(1)];
            let corners = Vec::from_iter(
                ends(depth)
                    .into_iter()
                    .flat_map(|z| ends(height).map(|y| (z * height + y) * width))
                    .flat_map(|row| ends(width).map(|x| row + x)),
            );
            let mut number = 0;
            while number < total {
                started.push(group_at(number));
                run_group(group_at(number), surroundings)?;
                number = next(
                    number,
                    total,
                    started.len() as u64,
                    surroundings.meter.cost,
                    budget,
                    &corners,
                );
            }
            Ok((started.len() as u64) < total)
        }
    }
}

/// The workgroup to run after `number`, when `done` of them have cost `cost`.
fn next(number: u64, total: u64, done: u64, cost: u64, budget: u64, corners: &[u64]) -> u64 {
    let left = total - number - 1;
    let affordable = budget.saturating_sub(cost) / cost.div_ceil(done).max(1);
    if affordable >= left {
        return number + 1;
    } else if affordable == 0 {
        return total - 1;
    }
    let stride = if done % 2 == 1 {
        1
    } else {
        (2 * left / affordable).max(1)
    };
    let corner = corners
        .iter()
        .copied()
        .filter(|&corner| corner > number)
        .min();
    (number + stride).min(corner.unwrap_or(total))
}

#[cfg(test)]
mod tests {
    use super::next;

    fn chosen(total: u64, each: u64, budget: u64, corners: &[u64]) -> Vec<u64> {
        let mut all = vec![0];
        loop {
            let done = all.len() as u64;
            match next(
                all[all.len() - 1],
                total,
                done,
                done * each,
                budget,
                corners,
            ) {
                number if number < total => all.push(number),
                _ => return all,
            }
        }
    }

    #[test]
    fn a_sample_has_the_corners_and_neighbours_and_keeps_to_its_budget() {
        assert_eq!(chosen(5, 10, 50, &[0, 4]), [0, 1, 2, 3, 4]);
        assert_eq!(chosen(8, 100, 50, &[0, 1, 6, 7]), [0, 7]);
        let sample = chosen(1_000_000, 10, 1000, &[0, 999, 999_000, 999_999]);
        assert!((90..=102).contains(&sample.len()), "{}", sample.len());
        assert!(
            [1, 999, 999_999]
                .iter()
                .all(|number| sample.contains(number))
        );
        assert!(sample.windows(2).all(|pair| pair[1] - pair[0] < 40_000));
    }
}
