//! Writes one dispatch as a case.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::members::{self, text};
use super::modules::Target;
use super::relocation::{self, Relocation};
use super::tolerance::Written;
use crate::dispatch::data::{Format, Number, Scalar, Shape};
use crate::dispatch::job::Sampler;
use crate::dispatch::limits::{CASE_VALUES, RESOURCE_BYTES, RUN_BYTES};
use crate::manifest::{Binding, DescriptorType, Interface};
use crate::recorder::spool::{Dispatch, Miss, Place, Resource, Span, Spool};
use crate::scenarios::plan::name_of_slot;
use crate::support::diagnostic::Diagnostic;
use crate::support::digest::Digest;

/// What a file takes on a disk beside its bytes.
const FILE_COST: usize = 4096;

pub struct Draft {
    /// The same for two dispatches that differ only in their data.
    pub signature: Digest,
    /// All of the case but its first line, which names it.
    pub body: String,
    pub files: BTreeMap<String, Vec<u8>>,
    /// Whether it has all the contents that the shader reads.
    pub is_whole: bool,
    /// Of all its resources.
    pub size: u64,
    /// What it takes on a disk.
    pub cost: usize,
}

impl Draft {
    pub fn text(&self, name: &str) -> String {
        format!("- name: recorded {name}\n{}", self.body)
    }

    /// Whether the text of an earlier case has the same inputs, and expects other results.
    pub fn contradicts(&self, name: &str, earlier: &str) -> bool {
        let own = self.text(name);
        let [own, earlier] = [&own, earlier].map(|text| text.split_once("\n  expect:"));
        // The results are named by their digests, and the tolerance may have been edited.
        let results = |text: &str| text.split("\n  tolerance:").next().map(str::to_owned);
        own.zip(earlier).is_some_and(|(own, earlier)| {
            own.0 == earlier.0 && results(own.1) != results(earlier.1)
        })
    }
}

/// A resource as the case has it.
struct Item<'a> {
    name: String,
    resource: &'a Resource,
    /// `None` for a buffer that an address leads to.
    binding: Option<&'a Binding>,
    format: Option<Format>,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
}

impl Item<'_> {
    fn shape(&self) -> Option<Shape> {
        self.format
            .map(|format| Shape::texels(format, format.components()))
            .or_else(|| Some(Shape::block(&self.binding?.members)))
    }

    fn is_writable(&self) -> bool {
        self.binding.is_none_or(Binding::is_writable)
    }

    fn is_sampler(&self) -> bool {
        self.binding
            .is_some_and(|binding| binding.descriptor_type == DescriptorType::Sampler)
    }
}

pub struct Drafter<'a> {
    pub target: &'a Target,
    /// That of the target, with the dispatch's constants set.
    pub interface: &'a Interface,
    pub spool: &'a Spool,
    pub dispatch: &'a Dispatch,
    /// The contents of a larger resource are left out.
    pub most_bytes: usize,
}

/// The keys of a case, in order. Those that hold data do not count for its signature.
#[derive(Default)]
struct Keys {
    body: String,
    signed: String,
    files: BTreeMap<String, Vec<u8>>,
}

impl Keys {
    fn add(&mut self, key: &str, value: impl std::fmt::Display) {
        let line = format!("  {key}: {value}\n");
        self.body += &line;
        self.signed += &line;
    }

    fn add_map(&mut self, key: &str, pairs: impl IntoIterator<Item = (String, String)>) {
        for (number, (name, value)) in pairs.into_iter().enumerate() {
            let head = if number == 0 {
                format!("  {key}:\n")
            } else {
                String::new()
            };
            let is_data = key == "tolerance" || (key != "push" && value.starts_with("{file:"));
            _ = writeln!(self.body, "{head}    {}: {value}", text(&name));
            _ = writeln!(
                self.signed,
                "{head}{name}: {}",
                if is_data { "" } else { &value }
            );
        }
    }

    fn file(&mut self, bytes: &[u8]) -> String {
        let name = format!("{}.bin", &Digest::of(bytes).to_string()[..16]);
        let value = format!("{{file: \"{name}\"}}");
        self.files.insert(name, bytes.to_vec());
        value
    }
}

impl<'a> Drafter<'a> {
    pub fn draft(&self) -> Result<Result<Draft, Miss>, Diagnostic> {
        let Some(groups) = self.dispatch.groups else {
            return Ok(Err(Miss::Unfinished));
        };
        let mut push = self.dispatch.push.clone();
        push.resize(self.interface.push_constant_size as usize, 0);
        let items = self.items(&mut push)?;
        let sizes = || items.iter().map(|item| item.resource.size);
        if sizes().any(|size| size > RESOURCE_BYTES as u64)
            || sizes().sum::<u64>() > RUN_BYTES as u64 / 2
            || groups.iter().any(|&count| count as usize > CASE_VALUES)
        {
            return Ok(Err(Miss::LargeResource));
        }
        let mut keys = Keys::default();
        self.add_pipeline(&mut keys);
        keys.add("dispatch", format!("{groups:?}"));
        match members::of(&Shape::block(&self.interface.push_constants), &push) {
            Some(members) => keys.add_map("push", members),
            None => {
                let file = keys.file(&push);
                keys.add("push", file);
            }
        }
        let is_whole = self.add_resources(&items, &mut keys);
        if is_whole
            && items.iter().all(|item| {
                !item.resource.is_approximate && (item.after.is_some() || !item.is_writable())
            })
        {
            self.add_results(&items, &mut keys);
        }
        Ok(Ok(Draft {
            cost: FILE_COST
                + keys
                    .files
                    .values()
                    .map(|bytes| bytes.len().next_multiple_of(FILE_COST))
                    .sum::<usize>(),
            signature: Digest::of(&keys.signed),
            body: keys.body,
            files: keys.files,
            is_whole,
            size: sizes().sum(),
        }))
    }

    fn read(&self, span: Option<Span>) -> Result<Option<Vec<u8>>, Diagnostic> {
        span.filter(|span| span.length <= self.most_bytes)
            .map(|span| self.spool.bytes(span))
            .transpose()
    }

    /// The descriptors, and then the buffers that their contents and `push` lead to.
    fn items(&self, push: &mut [u8]) -> Result<Vec<Item<'a>>, Diagnostic> {
        let mut items = Vec::new();
        let mut addressed = Vec::new();
        let mut relocation = Relocation {
            buffers: Vec::new(),
            reached: Vec::new(),
        };
        for resource in &self.dispatch.resources {
            match resource.place {
                Place::Descriptor {
                    set,
                    binding,
                    element,
                } => {
                    let found = self.interface.bindings.iter().find(|known| {
                        known.slot() == (set, binding)
                            && (known.count == 0 || element < known.count)
                    });
                    items.extend(
                        found
                            .map(|binding| self.described(resource, binding, element))
                            .transpose()?,
                    );
                }
                Place::Address(start) => {
                    addressed.push(resource);
                    relocation.buffers.push((start, resource.size));
                }
            }
        }
        relocation.apply(push, Some(&Shape::block(&self.interface.push_constants)));
        let first = items.len();
        let mut next = 0;
        while next < first + relocation.reached.len() {
            if let Some(place) = next.checked_sub(first) {
                let resource = addressed[relocation.reached[place]];
                items.push(Item {
                    name: format!("memory_{}", place + 1),
                    resource,
                    binding: None,
                    format: None,
                    before: self.read(resource.before)?,
                    after: self.read(resource.after)?,
                });
            }
            let item = &mut items[next];
            let shape = item.shape();
            for bytes in item.before.iter_mut().chain(&mut item.after) {
                relocation.apply(bytes, shape.as_ref());
            }
            next += 1;
        }
        Ok(items)
    }

    fn described(
        &self,
        resource: &'a Resource,
        binding: &'a Binding,
        element: u32,
    ) -> Result<Item<'a>, Diagnostic> {
        let has_name = |other: &Binding| {
            other.declarations().any(|declared| {
                declared.name == binding.name || declared.block.as_ref() == Some(&binding.name)
            })
        };
        let is_unique = !binding.name.is_empty()
            && self
                .interface
                .bindings
                .iter()
                .filter(|other| has_name(other))
                .count()
                == 1;
        let name = if is_unique {
            binding.name.clone()
        } else {
            name_of_slot(binding.slot())
        };
        let image = binding.image.as_ref();
        let compares = image.is_some_and(|image| image.depth)
            || self.target.subject.usage.compares_depths(binding.slot());
        let format = if resource.format == Some(Format::DEPTH) && !compares {
            Format::named("r32f")
        } else {
            resource.format
        };
        // A case cannot say that an image has another format than the shader declares.
        let declared = image.and_then(|image| image.format.as_deref());
        let is_describable =
            declared.is_none_or(|declared| format.is_some_and(|format| format.name() == declared));
        Ok(Item {
            name: if binding.count == 1 {
                name
            } else {
                format!("{name}[{element}]")
            },
            resource,
            binding: Some(binding),
            format: format.filter(|_| is_describable),
            before: self.read(resource.before.filter(|_| is_describable))?,
            after: self.read(resource.after.filter(|_| is_describable))?,
        })
    }

    fn add_pipeline(&self, keys: &mut Keys) {
        let Target {
            names,
            subject,
            saved,
        } = self.target;
        let setup = &self.dispatch.setup;
        keys.add(
            "variants",
            format!(
                "[{}]",
                Vec::from_iter(names.iter().map(|name| text(name))).join(", ")
            ),
        );
        keys.add("optional", true);
        if saved.is_some() {
            keys.add("generated", false);
        }
        if self.interface.entry_points.len() > 1 {
            keys.add("entry", text(&setup.entry));
        }
        let uses_subgroups = !subject.variant.needs.subgroup_operations.is_empty()
            || !self.interface.cooperative_matrices.is_empty();
        if let Some(size) = setup.subgroup_size.filter(|size| {
            uses_subgroups && crate::devices::simulator::SUBGROUP_SIZES.contains(size)
        }) {
            keys.add(
                "subgroup_size",
                subject.variant.required_subgroup_size.unwrap_or(size),
            );
        }
        match (setup.robustness.buffers, setup.robustness.images) {
            (true, true) => keys.add("robust_access", true),
            (true, false) => keys.add("robust_access", "buffers"),
            (false, true) => keys.add("robust_access", "images"),
            (false, false) => {}
        }
        let constants = &subject.variant.interface.spec_constants;
        let given = constants.iter().filter_map(|constant| {
            // A set of constants that ships would otherwise give it another value than its default.
            let default =
                || (!subject.variant.spec_sets.is_empty()).then(|| constant.default_entry().1);
            let mut bytes = setup
                .constants
                .get(&constant.id)
                .cloned()
                .or_else(default)?;
            bytes.resize(8, 0);
            let is_unique = constants
                .iter()
                .filter(|other| other.is_called(&constant.name))
                .count()
                == 1
                && !constant.name.is_empty();
            Some((
                if is_unique {
                    constant.name.clone()
                } else {
                    constant.id.to_string()
                },
                members::number(Scalar::of(constant.element), &bytes),
            ))
        });
        keys.add_map("spec", given);
    }

    /// Gives whether all that the shader reads is known.
    fn add_resources(&self, items: &[Item], keys: &mut Keys) -> bool {
        let each = |value: &dyn Fn(&Item) -> Option<String>| {
            Vec::from_iter(
                items
                    .iter()
                    .filter_map(|item| Some((item.name.clone(), value(item)?))),
            )
        };
        let addressed = items
            .iter()
            .filter(|item| item.binding.is_none())
            .enumerate();
        keys.add_map(
            "addresses",
            addressed.map(|(place, item)| {
                (
                    item.name.clone(),
                    format!("{:#x}", relocation::address(place)),
                )
            }),
        );
        keys.add_map(
            "formats",
            each(&|item| {
                Some(
                    item.format
                        .filter(|_| {
                            item.binding
                                .and_then(|binding| binding.image.as_ref())
                                .is_some_and(|image| image.format.is_none())
                        })?
                        .to_string(),
                )
            }),
        );
        keys.add_map(
            "samplers",
            each(&|item| {
                item.resource
                    .sampler
                    .filter(|sampler| *sampler != Sampler::default())
                    .map(sampler)
            }),
        );
        keys.add_map(
            "sizes",
            each(&|item| Some(format!("{:?}", item.resource.extent?))),
        );
        let groups = overlaps(items);
        let (mut inputs, mut sizes, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
        for (index, item) in items
            .iter()
            .enumerate()
            .filter(|(_, item)| !item.is_sampler())
        {
            let is_alone = groups.iter().flatten().all(|&(other, _)| other != index);
            let block = item.binding.filter(|binding| {
                binding.descriptor_type.served_by() == DescriptorType::UniformBuffer
                    && binding.aliases.is_empty()
                    && is_alone
            });
            if let Some(members) = block
                .zip(item.before.as_ref())
                .and_then(|(block, bytes)| members::of(&Shape::block(&block.members), bytes))
            {
                inputs.extend(
                    members
                        .into_iter()
                        .map(|(member, value)| (format!("{}.{member}", item.name), value)),
                );
                continue;
            }
            let is_described =
                item.format.is_some() || item.binding.is_none_or(|binding| binding.image.is_none());
            if item.resource.extent.is_none() && item.resource.size > 0 && is_described {
                sizes.push((item.name.clone(), item.resource.size.to_string()));
            }
            match &item.before {
                Some(bytes) => inputs.push((item.name.clone(), keys.file(bytes))),
                None if item
                    .binding
                    .is_none_or(|binding| self.target.subject.usage.is_read(binding.slot())) =>
                {
                    unknown.push(text(&item.name))
                }
                None => {}
            }
        }
        keys.add_map("byte_sizes", sizes);
        if !groups.is_empty() {
            let group =
                |group: &Vec<(usize, u64)>| {
                    format!(
                        "{{{}}}",
                        Vec::from_iter(group.iter().map(|&(index, offset)| format!(
                            "{}: {offset}",
                            text(&items[index].name)
                        )))
                        .join(", ")
                    )
                };
            keys.add(
                "overlaps",
                format!("[{}]", Vec::from_iter(groups.iter().map(group)).join(", ")),
            );
        }
        keys.add_map("inputs", inputs);
        if !unknown.is_empty() {
            keys.add("unknown", format!("[{}]", unknown.join(", ")));
        }
        unknown.is_empty()
    }

    /// The tolerance is that of a comparison between devices, by the largest value that was written.
    fn add_results(&self, items: &[Item], keys: &mut Keys) {
        let mut expected = Vec::new();
        let mut written = Written::default();
        // A buffer that an address leads to has no type, so what is bound as well speaks for it.
        let groups = overlaps(items);
        let is_covered = |index: usize| {
            items[index].binding.is_none()
                && groups.iter().any(|group| {
                    group.iter().any(|&(other, _)| other == index)
                        && group.iter().any(|&(other, _)| {
                            items[other].binding.is_some_and(Binding::is_writable)
                        })
                })
        };
        for (_, item) in items
            .iter()
            .enumerate()
            .filter(|&(index, item)| item.is_writable() && !is_covered(index))
        {
            let (Some(before), Some(after)) = (&item.before, &item.after) else {
                continue;
            };
            let shape = item.shape().unwrap_or(Shape::Array {
                length: None,
                stride: 4,
                inner: Box::new(Shape::Scalar(Scalar::Float(4))),
            });
            let mut has_values = false;
            shape.each(0, after.len(), &mut |offset, scalar| {
                has_values = true;
                let is_new = before[offset..][..scalar.size()] != after[offset..][..scalar.size()];
                match scalar.read(&after[offset..]) {
                    Number::Int(_) => written.has_integers = true,
                    Number::Float(value) if is_new && scalar.range().is_none() => {
                        written.add(value)
                    }
                    Number::Float(_) => {}
                }
            });
            expected.extend(has_values.then(|| (item.name.clone(), keys.file(after))));
        }
        let has_narrow_texels = items.iter().any(|item| {
            item.is_writable() && item.format.is_some_and(|format| format.scalar().size() < 4)
        });
        let share = if self.target.subject.usage.low_precision || has_narrow_texels {
            1e-2
        } else {
            1e-4
        };
        let tolerance = [
            ("abs", written.absolute_tolerance(share)),
            ("rel", share),
            ("ulp", 2.0),
        ];
        if !expected.is_empty() {
            keys.add_map("expect", expected);
            keys.add_map(
                "tolerance",
                tolerance.map(|(kind, value)| (kind.to_owned(), format!("{value:.1e}"))),
            );
        }
    }
}

fn sampler(
    Sampler {
        is_linear,
        is_normalised,
        addressing,
    }: Sampler,
) -> String {
    format!(
        "{{filter: {}, addressing: {addressing}, normalized: {is_normalised}}}",
        if is_linear { "linear" } else { "nearest" }
    )
}

/// Each piece of memory in which something that is written overlaps something else: the items, with their offsets.
fn overlaps(items: &[Item]) -> Vec<Vec<(usize, u64)>> {
    let placed = items.iter().enumerate().filter(|(_, item)| {
        item.format.is_some() || item.binding.is_none_or(|binding| binding.image.is_none())
    });
    let mut placed =
        Vec::from_iter(placed.filter_map(|(index, item)| Some((item.resource.memory?, index))));
    placed.sort_unstable();
    let mut groups = Vec::<Vec<(usize, u64)>>::new();
    let (mut first, mut end) = (0, None);
    for ((memory, start), index) in placed {
        if end.is_none_or(|end| (memory, start) >= end) {
            groups.push(Vec::new());
            first = start;
        }
        end = end.max(Some((memory, start + items[index].resource.size)));
        groups
            .last_mut()
            .expect("the first starts a group")
            .push((index, start - first));
    }
    groups.retain(|group| {
        group.len() > 1 && group.iter().any(|&(index, _)| items[index].is_writable())
    });
    groups.sort();
    groups
}
