//! What surrounds a program: the dispatch of workgroups, and the drawing of triangles.

mod compute;
mod draw;
pub mod sample;
mod shader;
mod triangle;

pub use self::compute::workgroups;
pub use self::draw::draw;
pub use self::shader::{Shader, Surroundings};
