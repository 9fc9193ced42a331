//! What the runner cannot supply to a variant.

use crate::dispatch::limits::{DESCRIPTORS, RESOURCE_BYTES, RUN_BYTES};
use crate::manifest::target::Stage;
use crate::manifest::{DescriptorType, ElementType, LOCATIONS};
use crate::spirv::builder;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("the runner makes no pipeline for the {0} stage")]
    Stage(Stage),
    #[error("the runner makes no {kind} for `{1}`", kind = .0.name().replace('_', " "))]
    Descriptor(DescriptorType, String),
    #[error("the runner makes no descriptor heap")]
    DescriptorHeap,
    #[error("the runner does not fill the multisampled image `{0}`")]
    Multisampled(String),
    #[error("the runner has no format for `{0}`")]
    NoFormat(String),
    #[error("it follows buffer addresses that the runner cannot find among its inputs")]
    BufferAddresses,
    #[error("`{0}` is over the limit of {DESCRIPTORS} descriptors")]
    TooManyDescriptors(String),
    #[error("`{0}` is over the limit of {limit} MiB for a resource", limit = RESOURCE_BYTES >> 20)]
    ResourceTooLarge(String),
    #[error("its resources are over the limit of {} MiB for a run", RUN_BYTES >> 20)]
    RunTooLarge,
    #[error("`{0}` goes past location {LOCATIONS}")]
    TooManyLocations(String),
    #[error("the runner does not feed `{0}`, which shares its location")]
    SharedInput(String),
    #[error("the runner has no attachment for `{0}`, which shares its location")]
    SharedOutput(String),
    #[error("the runner cannot make a partner stage: {0} cannot pass between stages")]
    PartnerType(ElementType),
    #[error("the runner cannot make a partner stage: {0}")]
    Partner(#[from] builder::Error),
}
