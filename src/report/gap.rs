//! Why some or all of a variant's fills were not compared.

use serde::{Serialize, Serializer};

use crate::devices::simulator::hazard::Hazard;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Gap {
    #[error("it did not run on generated inputs")]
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
    #[error("its inputs cannot be screened: {0}")]
    Unscreened(String),
    #[error("the inputs cause {0}")]
    Hazardous(Hazard),
    #[error("a difference can come from {0}")]
    Explained(Hazard),
    #[error("neither side wrote anything")]
    NothingWritten,
}

impl Serialize for Gap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
