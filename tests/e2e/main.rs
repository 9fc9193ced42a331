//! Runs the programs as users do. One module for each area.

mod builder;
mod entrances;
mod init;
mod nix;
mod opencl;
mod project;
mod release;
mod verify;
