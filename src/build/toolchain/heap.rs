//! Lets the program give a job a heap of its own. The library knows no allocator.

use std::any::Any;
use std::sync::OnceLock;

/// Makes the value during whose life this thread allocates from a new heap.
type Provider = fn() -> Box<dyn Any>;

static PROVIDER: OnceLock<Provider> = OnceLock::new();

pub fn provide_heaps(provider: Provider) {
    PROVIDER.get_or_init(|| provider);
}

pub fn enter() -> Option<Box<dyn Any>> {
    PROVIDER.get().map(|provider| provider())
}
