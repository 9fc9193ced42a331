//! Keeps fields that have their default out of a manifest.

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
