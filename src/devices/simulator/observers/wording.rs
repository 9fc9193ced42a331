//! Puts a fault in words.

use super::fault::{Cause, Fault, Miss, Race, Rivals, Undefined};
use crate::devices::simulator::machine::{Position, Use};
use crate::devices::simulator::number::{Bounded, Float, FloatOp};
use crate::devices::simulator::program::{Name, Program, Site};
use crate::dispatch::data::Number;
use crate::manifest::target::Stage;

fn triple<T: std::fmt::Display>([x, y, z]: [T; 3]) -> String {
    format!("({x}, {y}, {z})")
}

fn done(writes: bool) -> &'static str {
    if writes { "written" } else { "read" }
}

fn float_type(format: Float) -> String {
    format!("a {}-bit float", format.bits())
}

fn function(op: FloatOp) -> String {
    match op {
        FloatOp::Div => "a division by zero".into(),
        _ => format!("`{}`", format!("{op:?}").to_lowercase()),
    }
}

fn subscripts(mut offset: i64, strides: [u32; 3]) -> String {
    let mut text = String::new();
    for stride in strides
        .into_iter()
        .filter(|&stride| stride > 0)
        .map(i64::from)
    {
        text += &format!("[{}]", offset.div_euclid(stride));
        offset = offset.rem_euclid(stride);
    }
    text
}

fn undefined(undefined: Undefined) -> String {
    let shown = |value: f64| Number::Float(value).to_string();
    match undefined {
        Undefined::Remainder([a, b]) => format!("the remainder {a} % {b} has a negative operand"),
        Undefined::Conversion {
            value,
            bits,
            is_signed,
        } => {
            format!(
                "{} is converted to {} {bits}-bit integer, which cannot hold it",
                shown(value),
                if is_signed { "a signed" } else { "an unsigned" }
            )
        }
        Undefined::Function(op @ (FloatOp::Pow | FloatOp::Atan2), [a, b]) => {
            format!(
                "{} is given {} and {}, which are outside its domain",
                function(op),
                shown(a),
                shown(b)
            )
        }
        Undefined::Function(op, [a, _]) => format!(
            "{} is given {}, which is outside its domain",
            function(op),
            shown(a)
        ),
        Undefined::Bounds(Bounded::SmoothStep) => {
            "the first edge of `smoothstep` is not below the second".into()
        }
        Undefined::Bounds(_) => "the lower bound of `clamp` is above the upper one".into(),
    }
}

/// On which devices it bites, and how to mend it, where that is more than the kind's own remedy says.
fn advice(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::UndefinedResult(Undefined::Remainder(_)) => {
            "NVIDIA's drivers take the operands as unsigned, unless maintenance8 is on; add a multiple of the divisor first"
        }
        Cause::UndefinedResult(Undefined::Conversion { .. }) => {
            "most GPUs saturate, and drivers on the processor wrap; clamp the float before it is converted"
        }
        Cause::UndefinedResult(Undefined::Function(FloatOp::Pow, _)) => {
            "a compiler that turns it into products gives a number, and any other gives NaN; multiply, or keep the base above zero"
        }
        Cause::UndefinedResult(Undefined::Function(..)) => {
            "a desktop GPU gives NaN, and a phone's may give any number; clamp the argument"
        }
        Cause::UndefinedResult(Undefined::Bounds(_)) => {
            "the result depends on the formula that a driver uses, and Apple's differs; put the bounds in order, as in 1 - smoothstep(b, a, x)"
        }
        Cause::LargeTanh(_) => {
            "Mali's drivers and AMD's for Windows divide sinh by cosh, which gives NaN; clamp the argument to 10 either way"
        }
        Cause::TinyDivisor(_) => {
            "a GPU that multiplies by the reciprocal, as NVIDIA's do, gives an infinity; divide in a wider type"
        }
        Cause::HiddenOverflow(_) => {
            "any device with that type gives a wrong finite result; compute in a wider type"
        }
        Cause::Derivative { is_sample: true } => {
            "the level of detail is undefined at the edge of the branch, which shows on AMD's and on phones' GPUs if the image has several; sample before the branch, or use textureLod or textureGrad"
        }
        Cause::Derivative { .. } => {
            "a GPU that reuses the registers of those which have left, as AMD's and phones' do, gives noise; take it before the branch"
        }
        Cause::NonUniformIndex(..) => {
            "AMD's GPUs use the first invocation's descriptor for all; put nonuniformEXT around the index"
        }
        Cause::Unwritten { .. } => {
            "some drivers hand on zeros, and others whatever a register held; write all of it on every path"
        }
        Cause::IdleRead(_) => {
            "without robust access such a read can stall a device, even if its value is unused; test the index first"
        }
        _ => return None,
    })
}

struct Speaker<'a> {
    program: &'a Program,
    stage: Stage,
}

impl Speaker<'_> {
    /// An optimised module has no names, and the front end makes up these two.
    fn name(&self, name: Name) -> Option<&str> {
        Some(self.program.name(name)).filter(|name| !["", "param", "indexable"].contains(name))
    }

    fn place(&self, name: Name, position: Position) -> String {
        match (self.name(name), position) {
            (Some(name), Position::Element(offset, strides)) => {
                format!("`{name}{}`", subscripts(offset, strides))
            }
            (Some(name), Position::Byte(_)) => format!("`{name}`"),
            (Some(name), Position::Texel(texel)) => format!("texel {} of `{name}`", triple(texel)),
            (Some(name), Position::Level(level)) => format!("level {level} of `{name}`"),
            (None, Position::Element(offset, strides)) => {
                format!("element {} of an array", subscripts(offset, strides))
            }
            (None, Position::Byte(byte)) => format!("byte {byte} of a variable"),
            (None, Position::Texel(texel)) => format!("texel {} of an image", triple(texel)),
            (None, Position::Level(level)) => format!("level {level} of an image"),
        }
    }

    fn who(&self, lane: usize, is_collective: bool, group: Option<[u32; 3]>) -> String {
        let one = match self.stage {
            Stage::Vertex => {
                return format!("vertex {}", group.unwrap_or_default()[0] as usize + lane);
            }
            Stage::Fragment => return "a fragment".into(),
            _ if is_collective => {
                format!("subgroup {}", lane / self.program.subgroup_size as usize)
            }
            _ => format!("invocation {}", triple(self.program.local_id(lane))),
        };
        group.map_or(one.clone(), |group| {
            format!("{one} of workgroup {}", triple(group))
        })
    }

    fn race(&self, fault: &Fault, race: Race) -> (String, Vec<(Site, String)>) {
        let is_between_groups = race.rivals == Rivals::OfTwoGroups;
        let (other, between) = if is_between_groups {
            ("workgroup", "and nothing orders workgroups")
        } else {
            ("invocation", "with no barrier between")
        };
        let names_groups = is_between_groups || !self.stage.has_workgroups();
        let now = self.who(
            fault.at.lane,
            race.is_collective,
            names_groups.then_some(fault.group),
        );
        let then = self.who(
            race.earlier.lane,
            race.earlier_is_collective,
            names_groups.then_some(race.earlier_group),
        );
        let message = format!(
            "{} is {} while another {other} {} {}",
            self.place(race.name, race.position),
            done(race.writes),
            if race.earlier_writes {
                "writes"
            } else {
                "reads"
            },
            if race.agrees {
                "the same value to it"
            } else {
                "it"
            }
        );
        let labels = vec![
            (
                fault.at.site,
                format!("{} by {now}, {between}", done(race.writes)),
            ),
            (
                race.earlier.site,
                format!("{} by {then}", done(race.earlier_writes)),
            ),
        ];
        (message, labels)
    }

    fn message(&self, cause: Cause) -> String {
        let missed = |miss: Miss, side: &str| {
            let place = self.place(miss.name, miss.position);
            match miss.position {
                Position::Texel(_) | Position::Level(_) => {
                    format!("{place} is {}, outside the image", done(miss.writes))
                }
                _ => format!("{place} is {}, {side}", done(miss.writes)),
            }
        };
        match cause {
            Cause::Race(_) => String::new(),
            Cause::DivergentBarrier {
                arrived,
                invocations,
                ..
            } => format!("only {arrived} of {invocations} invocations reach this barrier"),
            Cause::FixedIndex { name, index, length, .. } => match self.name(name) {
                Some(name) => {
                    format!("index {index} is outside `{name}`, whose length is {length}")
                }
                None => format!("index {index} is outside a length of {length}"),
            },
            Cause::BeforeResource(miss) => missed(miss, "before the start of its memory"),
            Cause::PastResource(miss) => missed(miss, "past the end of its memory"),
            Cause::Unset(name) => match self.name(name) {
                Some(name) => format!("`{name}` is read before it is set"),
                None => "a value is read before it is set".into(),
            },
            Cause::DivisionByZero { overflows: false } => "an integer is divided by zero".into(),
            Cause::DivisionByZero { overflows: true } => {
                "the lowest integer is divided by -1".into()
            }
            Cause::OverlongShift { amount, bits } => {
                format!("a shift or a bit field reaches bit {amount} of a {bits}-bit integer")
            }
            Cause::Overflow(format) => format!("a result is too large for {}", float_type(format)),
            Cause::Pole { op, led_to_nan } => {
                let then = if led_to_nan {
                    ", which becomes NaN"
                } else {
                    ""
                };
                format!("{} gives an infinity{then}", function(op))
            }
            Cause::ZeroByZero => "zero is divided by zero, which gives NaN".into(),
            Cause::IdleRead(miss) => missed(miss, "outside its memory"),
 Cause::HiddenOverflow(format) => format!("a result is too large for {}, and leads to a wrong finite value", float_type(format)),
 Cause::LargeTanh(value) => format!("`tanh` is given {}, whose exponential overflows", Number::Float(value)),
 Cause::TinyDivisor(format) => format!("the reciprocal of a divisor is too large for {}", float_type(format)),
 Cause::UndefinedResult(result) => undefined(result),
 Cause::Derivative { is_sample: true } => "an image is sampled with an implicit level of detail where part of the quad has left".into(),
 Cause::Derivative { .. } => "a derivative is taken where part of the quad has left".into(),
 Cause::NonUniformIndex(name, [a, b]) => format!("invocations pick descriptors {a} and {b} of {}, without nonuniformEXT", self.name(name).map_or("an array".into(), |name| format!("`{name}`"))),
 Cause::Unwritten { name, missing, scalars } => {
   let letters = if self.stage == Stage::Fragment { "rgba" } else { "xyzw" };
   let swizzle = String::from_iter(letters.chars().zip(0..).filter(|(_, bit)| missing >> bit & 1 == 1).map(|(letter, _)| letter));
   match self.name(name) {
     None => "an output is never written".into(),
     Some(name) if missing.count_ones() as usize >= scalars.min(64) => format!("`{name}` is never written"),
     Some(name) if scalars <= 4 => format!("`{name}.{swizzle}` is never written"),
     Some(name) => format!("part of `{name}` is never written"),
   }
 }
Cause::AbsentLane(lane) => format!(
                "lane {} is needed, but is not active in a subgroup of {}",
                lane as i32, self.program.subgroup_size
            ),
            Cause::EndlessLoop { turns } => format!("this loop has not ended after {turns} turns"),
        }
    }
}

#[derive(Clone)]
pub struct Words {
    pub message: String,
    /// The fault's own instruction, then the other one that it involves.
    pub labels: Vec<(Site, String)>,
    /// The word of the source that it is about, if there is one.
    pub subject: String,
    pub advice: Option<&'static str>,
}

impl Fault {
    pub fn words(&self, program: &Program, stage: Stage) -> Words {
        let name = match self.cause {
            Cause::FixedIndex { name, .. }
            | Cause::Unset(name)
            | Cause::NonUniformIndex(name, _)
            | Cause::Unwritten { name, .. } => Some(name),
            Cause::IdleRead(miss) | Cause::BeforeResource(miss) | Cause::PastResource(miss) => {
                Some(miss.name)
            }
            other => other.race().map(|race| race.name),
        };
        let (message, labels) = self.message_and_labels(&Speaker { program, stage });
        let subject = name
            .map(|name| program.name(name).to_owned())
            .unwrap_or_default();
        Words {
            message,
            labels,
            subject,
            advice: advice(self.cause),
        }
    }

    fn message_and_labels(&self, speaker: &Speaker) -> (String, Vec<(Site, String)>) {
        if let Some(race) = self.cause.race() {
            return speaker.race(self, race);
        }
        let who = |lane| speaker.who(lane, false, Some(self.group));
        let own = match self.cause {
            Cause::DivergentBarrier { absent, .. } => format!("{} does not come here", who(absent)),
            _ => format!("in {}", who(self.at.lane)),
        };
        let consequence = self.consequence.map(|(how, site)| {
            let label = match how {
                Use::Branch => "the value decides this branch",
                Use::Index => "the value is an index here",
                Use::Output => "the value reaches an output here",
                Use::Destination => "the value says where this writes",
            };
            (site, label.to_owned())
        });
        (
            speaker.message(self.cause),
            [(self.at.site, own)]
                .into_iter()
                .chain(consequence)
                .collect(),
        )
    }
}
