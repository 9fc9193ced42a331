//! The passes that run over the functions once the walk has built them.

mod copies;
mod dead_code;
mod flatten;
mod foresight;
mod interference;
mod narrow_loads;
mod variable_uses;

pub use self::copies::coalesce;
pub use self::dead_code::remove_dead_code;
pub use self::flatten::flatten;
pub use self::narrow_loads::narrow_loads;
