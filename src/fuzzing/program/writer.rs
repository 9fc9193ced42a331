//! The state of the writing of one program.

/// What holds for the whole of a program.
#[derive(Clone, Copy)]
pub struct Dialect {
    /// Otherwise it is a fragment shader.
    pub is_compute: bool,
    /// Whether it is for Vulkan 1.3, for which glslang copies structures, indexes constants and discards in other ways.
    pub is_recent: bool,
    pub has_vulkan_memory_model: bool,
}

pub struct ProgramWriter<'a> {
    bytes: std::slice::Iter<'a, u8>,
    pub dialect: Dialect,
    /// The number of functions that may be called.
    pub functions: usize,
    /// The number of loops around, each of which has a counter.
    pub loops: usize,
    pub can_break: bool,
}

impl<'a> ProgramWriter<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (&first, rest) = bytes.split_first().unwrap_or((&0, &[]));
        Self {
            bytes: rest.iter(),
            dialect: Dialect {
                is_compute: first & 3 != 3,
                is_recent: first & 4 != 0,
                has_vulkan_memory_model: first & 24 == 24,
            },
            functions: 0,
            loops: 0,
            can_break: false,
        }
    }

    /// Gives zero once the bytes are spent, which always leads to the shortest text.
    pub fn below(&mut self, count: usize) -> usize {
        self.bytes
            .next()
            .map_or(0, |&byte| usize::from(byte) % count)
    }

    pub fn one_of<'t>(&mut self, texts: &[&'t str]) -> &'t str {
        texts[self.below(texts.len())]
    }

    /// Gives a weighted sum of most of the terms, so that the others may be dead.
    pub fn sum_of_most(&mut self, terms: &[&str]) -> String {
        let mut sum = String::from("1u");
        for eight in terms.chunks(8) {
            let left_out = self.below(256) & self.below(256);
            for (position, term) in eight
                .iter()
                .enumerate()
                .filter(|it| left_out >> it.0 & 1 == 0)
            {
                sum += &format!(" + {}u * {term}", 2 * position + 1);
            }
        }
        sum
    }
}
