//! What a module needs: the SPIR-V capabilities that it calls for, and the Vulkan features behind them.

mod block_layout;
mod capabilities;
mod entry_rules;
mod features;
mod first_use;
mod need;
mod rules;
mod small_types;

pub use self::block_layout::BlockLayout;
pub use self::capabilities::{Requirement, add_with_implied, requirements};
pub use self::features::{add_feature, needs};
pub use self::first_use::first_line_needing;
