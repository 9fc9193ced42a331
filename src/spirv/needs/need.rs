//! One thing that a device must offer.

pub enum Need {
    Feature(String),
    /// The name of a boolean, or `NAME:VALUE` for a flag or an enumerant.
    Property(String),
    /// The least value of a limit. A name that starts with `-` is that of a negative limit, negated.
    Limit(&'static str, u64),
}

impl Need {
    pub fn feature(name: &str) -> Self {
        Self::Feature(name.to_owned())
    }

    pub fn property(name: &str) -> Self {
        Self::Property(name.to_owned())
    }
}
