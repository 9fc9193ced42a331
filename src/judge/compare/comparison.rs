//! What a comparison has shown, and what it has left out.

use serde::{Serialize, Serializer};

use crate::devices::simulator::hazard::Hazard;

/// A later one outweighs an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Likeness {
    #[default]
    NotMade,
    SameModule,
    Equal,
    WithinTolerance,
    Different,
}

/// Why some or all of a variant's runs were not compared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Omission {
    #[error("it did not run on guessed inputs")]
    NotRun,
    #[error("the other build has no such variant")]
    NoReference,
    #[error("the two builds have different interfaces")]
    DifferentInterfaces,
    #[error("the reference {0}")]
    ReferenceRefused(String),
    #[error("the reference failed: {0}")]
    ReferenceFailed(String),
    #[error("it has shared memory, and {0} lacks shaderZeroInitializeWorkgroupMemory")]
    NoZeroedSharedMemory(String),
    #[error("the simulator cannot try its inputs: {0}")]
    Unscreened(String),
    #[error("the inputs cause {0}")]
    Hazardous(Hazard),
    #[error("a difference can come from {0}")]
    Excused(Hazard),
    #[error("neither side wrote anything")]
    NothingWritten,
}

impl Serialize for Omission {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    pub verdict: Likeness,
    /// The runs on which something was written, and the two sides agreed.
    #[serde(rename = "fills")]
    pub agreed: usize,
    /// The runs on which they differed, for a reason that `left_out` gives.
    pub excused: usize,
    pub left_out: Vec<Omission>,
}

impl Comparison {
    pub fn not_made(cause: Omission) -> Self {
        Self {
            left_out: vec![cause],
            ..Self::default()
        }
    }

    pub fn count(&mut self, verdict: Likeness) {
        self.verdict = self.verdict.max(verdict);
        self.agreed += usize::from(verdict != Likeness::Different);
    }

    pub fn leave_out(&mut self, cause: Omission) {
        if !self.left_out.contains(&cause) {
            self.left_out.push(cause);
        }
    }

    /// All that was left out, in words.
    pub fn omissions(&self) -> String {
        match self.left_out.as_slice() {
            [] => Omission::NothingWritten.to_string(),
            causes => Vec::from_iter(causes.iter().map(Omission::to_string)).join("; "),
        }
    }

    /// The differences that were excused, in words.
    pub fn excuses(&self) -> Option<String> {
        let hazards = self.left_out.iter().filter_map(|cause| {
            if let Omission::Excused(hazard) = cause {
                Some(hazard.name())
            } else {
                None
            }
        });
        (self.excused > 0).then(|| {
            format!(
                "differences were excused, since they can come from {}",
                Vec::from_iter(hazards).join(", or ")
            )
        })
    }

    /// Whether some run might be compared if each workgroup had one invocation.
    pub fn depends_on_order(&self) -> bool {
        use Hazard::*;
        self.left_out.iter().any(|cause| {
            matches!(
                cause,
                Omission::Excused(Race | AtomicOrder | DivergentBarrier)
                    | Omission::Hazardous(DivergentBarrier)
            )
        })
    }

    pub fn join(&mut self, other: Self) {
        self.verdict = self.verdict.max(other.verdict);
        self.agreed += other.agreed;
        self.excused += other.excused;
        for cause in other.left_out {
            self.leave_out(cause);
        }
    }
}
