//! The terms of Vulkan's memory model, as a program's steps carry them.

/// The invocations that something is meant for. A queue family counts as the device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    #[default]
    Invocation,
    Subgroup,
    Workgroup,
    Device,
}

impl Scope {
    pub const ALL: [Self; 4] = [
        Self::Invocation,
        Self::Subgroup,
        Self::Workgroup,
        Self::Device,
    ];
}

/// The classes of memory that barriers tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Shared,
    Buffer,
    Image,
}

impl Class {
    pub const ALL: [Self; 3] = [Self::Shared, Self::Buffer, Self::Image];
}

/// A set, in the order of [`Class::ALL`].
#[derive(Clone, Copy, Debug)]
pub struct Classes(pub [bool; 3]);

impl Classes {
    pub fn has(self, class: Class) -> bool {
        self.0[class as usize]
    }
}

/// What a barrier or an atomic orders.
#[derive(Clone, Copy, Debug)]
pub struct Semantics {
    pub scope: Scope,
    pub classes: Classes,
    pub acquires: bool,
    pub releases: bool,
    pub makes_available: bool,
    pub makes_visible: bool,
}

/// How far an access reaches by itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coherence {
    /// Whether no barrier can order it with another invocation's.
    pub is_private: bool,
    /// The scope in which a write is made available, or from which a read sees.
    pub scope: Scope,
}
