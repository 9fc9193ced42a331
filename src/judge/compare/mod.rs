//! Compares what a variant computes with a reference: the same variant in another build, or on another device.

mod comparison;
pub mod equivalence;
mod excuses;
mod on_drivers;
mod on_simulator;
pub mod values;

pub use self::comparison::{Comparison, Likeness, Omission};
pub(super) use self::on_drivers::{OnDrivers, screen};
pub(super) use self::on_simulator::OnSimulator;
