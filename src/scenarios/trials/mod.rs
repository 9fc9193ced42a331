//! Runs scenarios on the simulator, and keeps what was seen. It judges nothing.

mod needs;
mod pipeline;
mod sightings;

pub use self::pipeline::{Pipeline, SizePair, Trial, Workbench};
pub use self::sightings::{Evidence, Nature, Sighting, Sightings, Standing};
