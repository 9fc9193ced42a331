//! Tokens, and the table that gives each spelling a number.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A spelling. That of one ASCII character is its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

/// Gives these spellings the numbers that follow ASCII's.
macro_rules! known_symbols {
    ($($name:ident = $spelling:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }
        const KNOWN: &[&str] = &[$($spelling),*];
        impl Symbol {
            $(pub const $name: Self = Self(128 + Known::$name as u32);)*
        }
    };
}

known_symbols! {
    PASTE = "##",
    DEFINED = "defined",
    VULKAN = "VULKAN",
    GL_ES = "GL_ES",
    STRUCT = "struct",
    LAYOUT = "layout",
    PRECISION = "precision",
    IN = "in",
    OUT = "out",
    UNIFORM = "uniform",
    BUFFER = "buffer",
    SHARED = "shared",
    WORKGROUP_SIZE = "gl_WorkGroupSize",
}

impl Symbol {
    pub const fn of(character: u8) -> Self {
        Self(character as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    /// A name that glslang may define as a macro, or that a shader may not define.
    Reserved,
    Number,
    /// A number of 16 or 64 bits, which glslang refuses without an extension, even in a macro that is not used.
    SizedNumber,
    String,
    Punctuation,
    /// Whole lines for glslang, which bear on all the code after them. Only the output has these.
    Directive,
    /// A line for glslang that bears on nothing else. Only the output has these.
    Probe,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub symbol: Symbol,
    pub line: u32,
    pub kind: Kind,
    pub follows_space: bool,
    /// Whether it has been through expansion as an argument, and is not expanded again.
    pub is_sealed: bool,
    pub is_pasted: bool,
}

impl Token {
    pub fn new(symbol: Symbol, kind: Kind) -> Self {
        Self {
            symbol,
            line: 0,
            kind,
            follows_space: false,
            is_sealed: false,
            is_pasted: false,
        }
    }

    pub fn is(&self, character: u8) -> bool {
        self.symbol == Symbol::of(character)
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::Reserved)
    }

    /// The character, if it is punctuation of one character; and else 0.
    pub fn character(&self) -> u8 {
        match self.kind {
            Kind::Punctuation if self.symbol.0 < 128 => self.symbol.0 as u8,
            _ => 0,
        }
    }
}

pub struct Symbols {
    numbers: FxHashMap<Arc<str>, Symbol>,
    spellings: Vec<Arc<str>>,
}

impl Default for Symbols {
    fn default() -> Self {
        let ascii = (0..128u8).map(|code| char::from(code).to_string().into());
        let spellings = Vec::from_iter(ascii.chain(KNOWN.iter().map(|&word| Arc::from(word))));
        let numbers = spellings.iter().cloned().zip((0..).map(Symbol)).collect();
        Self { numbers, spellings }
    }
}

impl Symbols {
    pub fn number(&mut self, spelling: &str) -> Symbol {
        if let [character] = spelling.as_bytes() {
            return Symbol::of(*character);
        }
        if let Some(known) = self.numbers.get(spelling) {
            return *known;
        }
        let symbol = Symbol(self.spellings.len() as u32);
        let spelling = Arc::<str>::from(spelling);
        self.spellings.push(spelling.clone());
        self.numbers.insert(spelling, symbol);
        symbol
    }

    pub fn word(&mut self, spelling: &str) -> Token {
        let symbol = self.number(spelling);
        let is_reserved = spelling.starts_with("GL_")
            || matches!(symbol, Symbol::VULKAN | Symbol::DEFINED)
            || matches!(spelling, "__LINE__" | "__FILE__" | "__VERSION__");
        let kind = if is_reserved {
            Kind::Reserved
        } else {
            Kind::Name
        };
        Token::new(symbol, kind)
    }

    pub fn spelling(&self, symbol: Symbol) -> &str {
        &self.spellings[symbol.index()]
    }

    /// In the order of their numbers.
    pub fn spellings(&self) -> &[Arc<str>] {
        &self.spellings
    }

    /// Writes text that is lexed as `tokens` again.
    pub fn write(&self, tokens: &[Token], text: &mut String) {
        let mut may_join = false;
        for token in tokens {
            let stands_alone = b"(),;[]{}".contains(&token.character());
            if may_join && !stands_alone {
                text.push(' ');
            }
            match token.character() {
                0 => text.push_str(self.spelling(token.symbol)),
                character => text.push(character.into()),
            }
            may_join = !stands_alone;
        }
    }

    /// Keeps the spaces of the source.
    pub fn write_for_people(&self, tokens: &[Token], text: &mut String) {
        for token in tokens {
            if token.follows_space && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.spelling(token.symbol));
        }
    }
}
