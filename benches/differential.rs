//! Holds an optimiser against random programs on the simulator, and counts the programs that are skipped, by reason.
//!
//! Usage: cargo bench --features internals --bench differential -- LEVEL SECONDS [FIRST_SEED]
//!
//! It ends at the first find, which it prints with the program and its seed.

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::{Duration, Instant};

fn main() -> ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    let number = |place: usize| {
        arguments
            .get(place)
            .and_then(|word| word.parse::<u64>().ok())
    };
    let (Some(Ok(level)), Some(seconds)) = (arguments.first().map(|word| word.parse()), number(1))
    else {
        eprintln!("usage: differential fast|performance|size SECONDS [FIRST_SEED]");
        return ExitCode::from(2);
    };
    let start = Instant::now();
    let mut counts = BTreeMap::new();
    for seed in number(2).unwrap_or(0).. {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut choices = vec![0; 32 << random.usize(..6)];
        random.fill(&mut choices);
        // A crash in C++ leaves no other trace of the seed.
        eprint!("seed {seed}\r");
        *counts
            .entry(spvkiln::fuzzing::compare(&choices, level))
            .or_insert(0u64) += 1;
        if start.elapsed() >= Duration::from_secs(seconds) {
            break;
        }
    }
    for (outcome, count) in counts {
        match outcome {
            Ok(()) => println!("{count} the same at {level}"),
            Err(reason) => println!("{count} skipped: {reason:?}"),
        }
    }
    ExitCode::SUCCESS
}
