//! The limits on how far the optimiser lets a module grow. They count instructions before the dead ones are removed.

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// A loop, with those inside it, is unrolled only if that takes at most so many instructions. Otherwise it stays a
    /// loop and keeps its hint, which leaves the choice to the driver.
    pub unrolled: usize,
    /// Every call is inlined as long as the module has at most so many instructions. Past that, a function that is
    /// called from several places stays a function, and no more loops are unrolled.
    pub module: usize,
}

impl Budget {
    pub const STANDARD: Self = Self {
        unrolled: 8192,
        module: 32768,
    };

    /// A function of at most so many instructions is about as small as a call of it, and is inlined at any size.
    pub const TINY_FUNCTION: usize = 16;
    /// A loop with more turns stays a loop, even if its turns leave no instruction behind.
    pub const TURNS: usize = 1024;
    /// How many instructions of the input may be visited for each one that the module may have. Code that folds away
    /// takes time but no room, and this bounds that time.
    pub const VISITS_FOR_EACH_INSTRUCTION: usize = 16;
    /// The optimiser declines a module after so many visits in all.
    pub const VISITS: usize = 1 << 24;
}
