//! Runs the usual sizes, and gives a loop that none of them gets past a last chance to end.

use super::explorer::{BUDGET, Explorer};
use crate::devices::simulator::Budget;
use crate::devices::simulator::observers::Fault;
use crate::judge::checker::inputs;
use crate::judge::checker::rig::{Observation, Rig};
use crate::judge::progress::Stop;
use crate::report::FindingKind;

const LAST_BUDGET: Budget = Budget {
    turns: 1 << 22,
    group: 1 << 29,
    run: 1 << 29,
};

const LONG_BUDGET: Budget = Budget {
    group: 1 << 28,
    run: 1 << 28,
    ..BUDGET
};

impl Explorer<'_> {
    pub fn try_usual_sizes(&mut self, rig: &mut Rig) -> Result<(), Stop> {
        let (mut stuck, mut was_cut_short) = (Vec::new(), false);
        let [larger @ .., smallest] = inputs::usual();
        for inputs in larger
            .into_iter()
            .chain(self.maker.with_many_axes())
            .chain([smallest])
        {
            let seen = self.maker.run(rig, &inputs, BUDGET)?;
            stuck.extend(endless_loop(&seen).map(|fault| (inputs.clone(), fault.at.site)));
            was_cut_short |= seen.ran.stopped.is_some();
            self.accept_usual(rig, inputs, &seen);
        }
        // The last inputs are the smallest.
        if let Some((inputs, _)) = stuck
            .into_iter()
            .rfind(|&(_, site)| !self.evidence.has_passed(site))
        {
            let seen = self.maker.run(rig, &inputs, LAST_BUDGET)?;
            if let Some(fault) = endless_loop(&seen) {
                self.evidence.suspect(rig, &seen, fault, true);
            }
            self.accept(rig, &seen);
        } else if was_cut_short && !self.result.wrote {
            // A large tile takes long whatever the sizes are.
            let [round, ..] = inputs::usual();
            let seen = self.maker.run(rig, &round, LONG_BUDGET)?;
            self.accept_usual(rig, round, &seen);
        }
        Ok(())
    }
}

fn endless_loop(seen: &Observation) -> Option<&Fault> {
    seen.log
        .faults
        .iter()
        .find(|fault| fault.cause.kind() == FindingKind::EndlessLoop)
}
