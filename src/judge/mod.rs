//! Decides what runs have shown.

pub mod checker;
pub mod compare;
pub mod inspector;
pub mod progress;
pub mod tester;

#[cfg(feature = "runner")]
pub mod measure;
