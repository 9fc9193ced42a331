//! Names the types and the numbers of each variant, template, program and OpenCL kernel.

use std::collections::{BTreeMap, HashMap};

use super::types::{Type, Types};
use crate::manifest::{
    Binding, DescriptorType, ElementType, Interface, Manifest, Member, joint_interface,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Item {
    Type(Type),
    Number(u32),
}

/// By a name in the shader, followed by what the item is to it, as in `camera_binding`.
pub type Items = BTreeMap<String, Item>;

/// Many variants have the same items, so each list is kept once.
#[derive(Default)]
pub struct Scopes {
    pub lists: Vec<Items>,
    /// Each scope's place in `lists`.
    pub by_name: BTreeMap<String, usize>,
    places: HashMap<Items, usize>,
}

impl Scopes {
    pub fn new(manifest: &Manifest, types: &mut Types) -> Self {
        let (mut scopes, mut common) = (Self::default(), BTreeMap::<&str, Items>::new());
        for variant in manifest
            .declared_variants()
            .into_iter()
            .filter(|variant| variant.interface.opencl.is_none())
        {
            let items = items_of(&variant.interface, types);
            let of_template = common
                .entry(&variant.template)
                .or_insert_with(|| items.clone());
            of_template.retain(|name, item| items.get(name) == Some(item));
            scopes.add(&variant.name, items);
        }
        for program in &manifest.programs {
            scopes.add(
                &program.name,
                items_of(&joint_interface(&manifest.stages_of(program)), types),
            );
        }
        for variant in manifest.declared_variants() {
            for kernel in variant
                .interface
                .opencl
                .iter()
                .flat_map(|program| &program.kernels)
            {
                scopes.add(
                    &format!("{}_{}", variant.name, kernel.name),
                    items_of(&kernel.interface, types),
                );
            }
        }
        common
            .into_iter()
            .for_each(|(template, items)| scopes.add(template, items));
        scopes
    }

    /// The first scope of a name keeps it.
    fn add(&mut self, name: &str, items: Items) {
        if !items.is_empty() && !self.by_name.contains_key(name) {
            let place = *self.places.entry(items).or_insert_with_key(|items| {
                self.lists.push(items.clone());
                self.lists.len() - 1
            });
            self.by_name.insert(name.to_owned(), place);
        }
    }
}

/// A name that would have two meanings gets none.
fn items_of(interface: &Interface, types: &mut Types) -> Items {
    let mut found = Finder {
        types,
        items: BTreeMap::new(),
    };
    found.add_block(
        "push_constants".into(),
        "push",
        &interface.push_constants,
        false,
    );
    found.add_structures("push", &interface.push_constants);
    interface
        .bindings
        .iter()
        .flat_map(Binding::declarations)
        .for_each(|binding| found.add_binding(binding));
    for constant in interface
        .spec_constants
        .iter()
        .filter(|constant| !constant.name.is_empty())
    {
        found.add(
            format!("{}_id", constant.name),
            Some(Item::Number(constant.id)),
        );
    }
    found
        .items
        .into_iter()
        .filter_map(|(name, item)| Some((name, item?)))
        .collect()
}

struct Finder<'a> {
    types: &'a mut Types,
    items: BTreeMap<String, Option<Item>>,
}

impl Finder<'_> {
    fn add(&mut self, name: String, item: Option<Item>) {
        let known = self.items.entry(name).or_insert_with(|| item.clone());
        known.take_if(|known| Some(&*known) != item.as_ref());
    }

    fn add_binding(&mut self, binding: &Binding) {
        let name = match binding.name.as_str() {
            "" => format!("set{}_binding{}", binding.set, binding.binding),
            name => name.to_owned(),
        };
        self.add(format!("{name}_set"), Some(Item::Number(binding.set)));
        self.add(
            format!("{name}_binding"),
            Some(Item::Number(binding.binding)),
        );
        if !binding.members.is_empty() {
            let is_stored = binding.descriptor_type == DescriptorType::StorageBuffer;
            self.add_block(format!("{name}_block"), &name, &binding.members, is_stored);
        }
        self.add_structures(&name, &binding.members);
    }

    /// The type of a block leaves out an array at its end whose length the host chooses. The elements of that array get
    /// a type, and so do those of any array that ends a storage buffer.
    fn add_block(&mut self, block: String, name: &str, members: &[Member], is_stored: bool) {
        let Some((last, others)) = members.split_last() else {
            return;
        };
        let is_open = last.layout.is_open_at(0);
        let ty = match is_open {
            true => self.types.of_members(others, Some(last.offset)),
            false => self.types.of_members(members, None),
        };
        self.add(block, ty.map(Item::Type));
        if is_open || (is_stored && !last.layout.lengths.is_empty()) {
            let element = self.types.element(&last.layout, 0);
            self.add(format!("{name}_element"), element.map(Item::Type));
        }
    }

    /// Names the structures among `members` by their paths.
    fn add_structures(&mut self, path: &str, members: &[Member]) {
        for member in members
            .iter()
            .filter(|member| member.layout.element == ElementType::Struct)
        {
            let path = if path == member.name {
                path.to_owned()
            } else {
                format!("{path}_{}", member.name)
            };
            let ty = self.types.innermost(&member.layout);
            self.add(format!("{path}_struct"), ty.map(Item::Type));
            self.add_structures(&path, &member.layout.members);
        }
    }
}
