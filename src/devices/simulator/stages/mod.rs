//! What surrounds a program: the dispatch of workgroups, and the drawing of triangles.

mod compute;
mod draw;
mod shader;
mod triangle;

pub use self::compute::dispatch;
pub use self::draw::draw;
pub use self::shader::{Shader, Surroundings};
