//! Chooses few of one pipeline's dispatches: small ones that differ in what they reach, and those that show a fault.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::draft::Draft;
use crate::devices::simulator::program::Precision;
use crate::devices::simulator::{Budget, Portion, Simulator};
use crate::dispatch::executor::Executor;
use crate::recorder::spool::{Dispatch, Spool};
use crate::scenarios::cases::{self, DataFile, Evaluator};
use crate::scenarios::subject::Subject;
use crate::scenarios::trials::Workbench;
use crate::support::diagnostic::Diagnostic;
use crate::support::source_file::SourceFile;

/// Of one pipeline, beside those that show a new fault.
const MOST_CASES: usize = 4;
const MOST_FOR_FAULTS: usize = 4;
/// The first and the last workgroup are run whatever they cost.
const BUDGET: Budget = Budget {
    turns: 1 << 20,
    group: 1 << 26,
    run: 1 << 21,
};
/// The steps that one pipeline gets, and those that each of its dispatches adds.
const STEPS: u64 = 1 << 25;
const STEPS_FOR_EACH: u64 = 1 << 21;
/// What reading and lowering costs, for each word of the module.
const STEPS_FOR_A_WORD: u64 = 200;

pub type Candidate<'a> = (&'a Spool, &'a Dispatch);

fn feature(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What may set a dispatch apart, without running it: which of its numbers are 0, 1, or multiples of which power of two.
fn outward_features(dispatch: &Dispatch) -> HashSet<u64> {
    let class = |number: u64| (number.min(2), number.trailing_zeros().min(8));
    let words = dispatch
        .push
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .chain(dispatch.groups.into_iter().flatten());
    let numbers = words
        .map(u64::from)
        .chain(dispatch.resources.iter().map(|resource| resource.size));
    numbers
        .enumerate()
        .map(|(place, number)| feature((place, class(number))))
        .collect()
}

/// The order in which they are worth trying: whole and small ones, and first those that look new.
pub fn ordered<'a>(mut candidates: Vec<(Candidate<'a>, Draft)>) -> Vec<(Candidate<'a>, Draft)> {
    candidates.sort_by(|(_, a), (_, b)| {
        (!a.is_whole, a.size, &a.body).cmp(&(!b.is_whole, b.size, &b.body))
    });
    candidates.dedup_by(|(_, a), (_, b)| a.body == b.body);
    let mut seen = HashSet::new();
    let (new, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|((_, dispatch), _)| {
        let known = seen.len();
        seen.extend(outward_features(dispatch));
        seen.len() > known
    });
    new.into_iter().chain(others).collect()
}

struct Seen {
    blocks: Vec<u64>,
    faults: Vec<u64>,
    cost: u64,
}

/// Runs a draft as `check` would. `None` if the simulator cannot.
fn tried(draft: &Draft, subject: &Subject, evaluator: &Evaluator) -> Option<Seen> {
    let in_memory = |name: &str| {
        draft
            .files
            .get(name)
            .cloned()
            .map(DataFile::InMemory)
            .ok_or_else(|| Diagnostic::new("the draft has no such file"))
    };
    let case = cases::cases_in(
        &SourceFile::holding("draft".as_ref(), draft.text("")),
        &in_memory,
    )
    .ok()?
    .pop()?;
    let (subject, bound) =
        cases::bound(&case, subject, Simulator::new(32).device(), evaluator).ok()?;
    let bench = Workbench::new(&subject, 32, false).ok()?;
    let mut pipeline = bench.pipeline(&bound.plan, 32, Precision::Declared).ok()?;
    let trial = pipeline.run(
        bound.plan.job.runs[0].clone(),
        bound.origins,
        Portion::Sample,
        BUDGET,
    );
    let all = trial.ran.reached.first().copied();
    let blocks = trial
        .ran
        .reached
        .iter()
        .enumerate()
        .filter(|&(_, &lanes)| lanes > 0);
    Some(Seen {
        blocks: blocks
            .flat_map(|(block, &lanes)| [feature(block), feature((block, Some(lanes) == all))])
            .collect(),
        faults: trial
            .log
            .faults
            .iter()
            .map(|fault| feature((fault.at.site, std::mem::discriminant(&fault.cause))))
            .collect(),
        cost: trial.ran.cost + subject.module.words().len() as u64 * STEPS_FOR_A_WORD,
    })
}

/// Why a dispatch is kept. The earlier reasons get their contents first when a budget is short.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merit {
    /// It shows a fault that none before it does.
    Fault,
    First,
    /// It reaches more code, and so many were kept before it for that.
    Reach(usize),
}

/// Keeps the first, and the others that are worth it. The drafts lack their files, which `with_files` reads.
pub fn chosen<'a>(
    ordered: Vec<(Candidate<'a>, Draft)>,
    with_files: impl Fn(Candidate<'a>) -> Option<Draft>,
    subject: &Subject,
    evaluator: &Evaluator,
) -> Vec<(Merit, Candidate<'a>, Draft)> {
    let has_choice = ordered.len() > 1;
    let mut left = STEPS + STEPS_FOR_EACH * ordered.len() as u64;
    let (mut blocks, mut faults) = (HashSet::new(), HashSet::new());
    let (mut reaching, mut faulty) = (0, 0);
    let mut kept = Vec::new();
    for (candidate, draft) in ordered {
        let for_reach = match reaching {
            0 => Merit::First,
            _ => Merit::Reach(reaching),
        };
        let whole = has_choice.then(|| with_files(candidate)).flatten();
        let Some(seen) = whole.and_then(|whole| tried(&whole, subject, evaluator)) else {
            if reaching < 2 {
                kept.push((for_reach, candidate, draft));
                reaching += 1;
            }
            if reaching >= 2 && blocks.is_empty() {
                break;
            }
            continue;
        };
        let known = (blocks.len(), faults.len());
        blocks.extend(seen.blocks);
        faults.extend(seen.faults);
        if faults.len() > known.1 && faulty < MOST_FOR_FAULTS {
            kept.push((Merit::Fault, candidate, draft));
            match reaching {
                0 => reaching += 1,
                _ => faulty += 1,
            }
        } else if reaching == 0 || (blocks.len() > known.0 && reaching < MOST_CASES) {
            kept.push((for_reach, candidate, draft));
            reaching += 1;
        }
        match left.checked_sub(seen.cost) {
            Some(rest) => left = rest,
            None => break,
        }
    }
    kept
}
