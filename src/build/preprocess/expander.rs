//! Expands macros by glslang's rules, which are not quite those of C.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Unsure;
use super::directives::Macro;
use super::lexer::{TOKEN_BYTES, is_of_word};
use super::symbols::{Kind, Symbol, Symbols, Token};

/// How deep macros may lie within each other's bodies and arguments. glslang stops at 200.
const DEPTH: usize = 64;
/// How many tokens one variant's macros and files may give.
const TOKENS: usize = 2_000_000;

pub struct Expander<'a> {
    pub symbols: &'a mut Symbols,
    /// Each with the file that defines it.
    pub macros: FxHashMap<Symbol, (&'a Macro, usize)>,
    /// Each macro that has been expanded, if somebody wants to know.
    pub expanded: Option<Vec<Symbol>>,
    /// Whether tokens have been pasted since [`Self::begin`].
    pub has_pasted: bool,
    /// The sized numbers that the file has given as arguments.
    pub sized_arguments: Vec<Token>,
    /// What is being read: a file's code or an argument, and above it the macros that it has led to.
    frames: Vec<Frame<'a>>,
    /// The frame at whose end reading stops.
    floor: usize,
    tokens_left: usize,
}

struct Frame<'a> {
    tokens: Cow<'a, [Token]>,
    next: usize,
    /// The macro that is not expanded while this frame lasts.
    owner: Option<Symbol>,
}

/// A token that is no longer expanded.
pub enum Settled {
    /// Anything but the name of a macro.
    Plain(Token),
    /// The name of a macro that is busy or has no arguments, or a name that an argument has left as it is.
    Held(Token),
}

impl<'a> Expander<'a> {
    pub fn new(symbols: &'a mut Symbols) -> Self {
        Self {
            symbols,
            macros: FxHashMap::default(),
            expanded: None,
            has_pasted: false,
            sized_arguments: Vec::new(),
            frames: Vec::new(),
            floor: 0,
            tokens_left: TOKENS,
        }
    }

    /// Starts on tokens of a file.
    pub fn begin(&mut self, tokens: &'a [Token]) -> Result<(), Unsure> {
        self.frames.clear();
        self.has_pasted = false;
        self.push(tokens.into(), None)
    }

    /// The line of the file's token that was read last. That is where glslang reports an error.
    pub fn line(&self) -> u32 {
        let file = &self.frames[0];
        file.tokens
            .get(file.next.wrapping_sub(1))
            .map_or(0, |token| token.line)
    }

    /// Whether the token that was read last is the file's own.
    pub fn is_in_file(&self) -> bool {
        self.frames.len() == 1
    }

    pub fn spend(&mut self, tokens: usize) -> Result<(), Unsure> {
        self.tokens_left = self.tokens_left.checked_sub(tokens + 1).ok_or(Unsure)?;
        Ok(())
    }

    fn push(&mut self, tokens: Cow<'a, [Token]>, owner: Option<Symbol>) -> Result<(), Unsure> {
        self.spend(tokens.len())?;
        self.frames.push(Frame {
            tokens,
            next: 0,
            owner,
        });
        if self.frames.len() > DEPTH {
            Err(Unsure)
        } else {
            Ok(())
        }
    }

    /// A macro stays busy until there is a look beyond its last token.
    fn peek(&mut self) -> Option<Token> {
        loop {
            let frame = self.frames.last()?;
            if let Some(token) = frame.tokens.get(frame.next) {
                return Some(*token);
            } else if self.frames.len() == self.floor + 1 {
                return None;
            }
            self.frames.pop();
        }
    }

    pub fn next_unexpanded(&mut self) -> Option<Token> {
        let token = self.peek()?;
        self.frames.last_mut()?.next += 1;
        Some(token)
    }

    pub fn next(&mut self) -> Result<Option<Settled>, Unsure> {
        while let Some(token) = self.next_unexpanded() {
            if token.kind != Kind::Name {
                return Ok(Some(Settled::Plain(token)));
            } else if token.is_sealed {
                return Ok(Some(Settled::Held(token)));
            }
            let Some(&(definition, _)) = self.macros.get(&token.symbol) else {
                return Ok(Some(Settled::Plain(token)));
            };
            let is_busy = self
                .frames
                .iter()
                .any(|frame| frame.owner == Some(token.symbol));
            if is_busy || !self.expand(definition, token.follows_space)? {
                return Ok(Some(Settled::Held(token)));
            }
        }
        Ok(None)
    }

    /// Puts the macro's body ahead of what is left, unless the macro wants arguments and has none.
    fn expand(&mut self, definition: &'a Macro, follows_space: bool) -> Result<bool, Unsure> {
        let mut body = match &definition.parameters {
            None if !definition.pastes => Cow::from(&definition.body),
            None => self.substitute(definition, &[])?.into(),
            Some(parameters) => {
                match self.peek() {
                    Some(next) if next.is(b'(') => {}
                    // glslang looks ahead past the line's end, and then trips over a directive or a `##`.
                    Some(next) if next.is_pasted => return Err(Unsure),
                    None if self.floor == 0 => return Err(Unsure),
                    _ => return Ok(false),
                }
                let arguments = self.arguments(parameters.len())?;
                self.substitute(definition, &arguments)?.into()
            }
        };
        if let Some(expanded) = &mut self.expanded {
            expanded.push(definition.name.symbol);
            if let Some(first) = body.to_mut().first_mut() {
                first.follows_space = follows_space;
            }
        }
        self.push(body, Some(definition.name.symbol))?;
        Ok(true)
    }

    fn arguments(&mut self, count: usize) -> Result<Vec<Vec<Token>>, Unsure> {
        self.next_unexpanded();
        let mut arguments = Vec::with_capacity(count);
        let mut argument = Vec::new();
        let mut depth = 0;
        loop {
            let token = self.next_unexpanded().ok_or(Unsure)?;
            match token.character() {
                b')' if depth == 0 => break,
                b',' if depth == 0 => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                b'(' => depth += 1,
                b')' => depth -= 1,
                _ if token.is(b'#') || token.symbol == Symbol::PASTE => return Err(Unsure),
                _ if token.kind == Kind::SizedNumber && self.is_in_file() => {
                    self.sized_arguments.push(token)
                }
                _ => {}
            }
            argument.push(Token {
                is_sealed: false,
                ..token
            });
        }
        // To glslang, `F()` has no argument, and never an empty one.
        if !arguments.is_empty() || !argument.is_empty() {
            arguments.push(argument);
        }
        if arguments.len() == count {
            Ok(arguments)
        } else {
            Err(Unsure)
        }
    }

    fn expand_argument(&mut self, argument: &[Token]) -> Result<Vec<Token>, Unsure> {
        let floor = std::mem::replace(&mut self.floor, self.frames.len());
        self.push(argument.to_vec().into(), None)?;
        let mut tokens = Vec::with_capacity(argument.len());
        while let Some(Settled::Plain(token) | Settled::Held(token)) = self.next()? {
            if token.kind == Kind::Reserved {
                return Err(Unsure);
            }
            tokens.push(Token {
                is_sealed: true,
                is_pasted: false,
                ..token
            });
        }
        self.frames.pop();
        self.floor = floor;
        // The body may go on with the arguments of a macro that the last token names.
        if let Some(last) = tokens.last_mut() {
            let named = self.macros.get(&last.symbol);
            last.is_sealed = named.is_none_or(|(definition, _)| definition.parameters.is_none());
        }
        Ok(tokens)
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
    ) -> Result<Vec<Token>, Unsure> {
        // glslang expands even those that are not used, and reports their faults.
        let expanded: Vec<_> = arguments
            .iter()
            .map(|argument| self.expand_argument(argument))
            .collect::<Result<_, _>>()?;
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let body = &definition.body;
        let is_paste = |place: usize| {
            body.get(place)
                .is_some_and(|token| token.symbol == Symbol::PASTE)
        };
        let mut tokens: Vec<Token> = Vec::with_capacity(body.len());
        for (place, token) in body
            .iter()
            .enumerate()
            .filter(|&(place, _)| !is_paste(place))
        {
            let follows_paste = is_paste(place.wrapping_sub(1));
            let is_operand = follows_paste || is_paste(place + 1);
            let parameter = parameters.iter().position(|name| *name == token.symbol);
            let piece = match parameter {
                Some(number) if is_operand => &arguments[number],
                Some(number) => &expanded[number],
                None => std::slice::from_ref(token),
            };
            self.spend(piece.len())?;
            let joins_next = |next: &Token| !next.follows_space && next.kind != Kind::Punctuation;
            let start = tokens.len();
            if is_operand && piece.is_empty() {
                return Err(Unsure);
            } else if !follows_paste {
                tokens.extend(piece);
            } else if parameter.is_none() && body.get(place + 1).is_some_and(joins_next) {
                return Err(Unsure);
            } else {
                let left = tokens.pop().ok_or(Unsure)?;
                self.paste(left, piece, &mut tokens)?;
            }
            if self.expanded.is_some()
                && !follows_paste
                && let Some(first) = tokens.get_mut(start)
            {
                first.follows_space = token.follows_space;
            }
        }
        Ok(tokens)
    }

    /// Adds the name that `left` and the start of `right` make, and then the rest of `right`.
    fn paste(
        &mut self,
        left: Token,
        right: &[Token],
        tokens: &mut Vec<Token>,
    ) -> Result<(), Unsure> {
        // glslang goes on for as long as no space comes between, as in `2D`; and expansion loses some spaces.
        let length = right
            .iter()
            .take_while(|token| token.kind != Kind::Punctuation)
            .count();
        let is_one_word = match right[..length] {
            [_] => true,
            [first, second] => {
                first.kind == Kind::Number && second.is_word() && !second.follows_space
            }
            _ => false,
        };
        let pieces = [&left].into_iter().chain(&right[..length]);
        let name = String::from_iter(pieces.map(|token| self.symbols.spelling(token.symbol)));
        let is_name = left.is_word() && name.bytes().all(is_of_word) && name.len() <= TOKEN_BYTES;
        self.has_pasted = true;
        if !is_one_word || !is_name {
            return Err(Unsure);
        }
        tokens.push(Token {
            is_pasted: true,
            follows_space: left.follows_space,
            ..self.symbols.word(&name)
        });
        tokens.extend(&right[length..]);
        Ok(())
    }
}
