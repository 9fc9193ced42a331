//! Reads the Khronos Vulkan Profiles JSON format, which `vulkaninfo --json` writes too.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Profile;
use super::block::{Block, Refusal};
use crate::manifest::target::{TargetEnv, Version};
use crate::support::diagnostic::{Diagnostic, Hint, Location};
use crate::support::json;

#[derive(Deserialize)]
struct Document {
    capabilities: BTreeMap<String, Block>,
    profiles: BTreeMap<String, Listed>,
    #[serde(skip)]
    path: PathBuf,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(rename = "api-version")]
    api_version: Version,
    capabilities: Vec<Choice>,
    /// Profiles that this one builds on.
    #[serde(default)]
    profiles: Vec<String>,
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected the name of a capability block, or a list of such names"
)]
enum Choice {
    One(String),
    AnyOf(Vec<String>),
}

impl Profile {
    /// The file that `argument` names, unless it names a built-in baseline.
    pub fn file_of(argument: &str) -> Option<PathBuf> {
        argument
            .parse::<TargetEnv>()
            .is_err()
            .then(|| split(argument).0.to_owned())
    }

    /// `argument` is a baseline such as `vulkan1.2`, a file, or `FILE#NAME` for one of a file's profiles.
    pub fn load(argument: &str) -> Result<Self, Diagnostic> {
        Self::load_among(&[argument.to_owned()], &Vec::new)
    }

    /// The one profile of `arguments` that has a `#NAME`, or else that no other builds on. What it builds on is looked
    /// for in its own file, then in the others, and last in the files that `more` gives.
    pub fn load_among(
        arguments: &[String],
        more: &dyn Fn() -> Vec<PathBuf>,
    ) -> Result<Self, Diagnostic> {
        if let Some(target) = arguments
            .iter()
            .find_map(|argument| argument.parse::<TargetEnv>().ok())
        {
            if arguments.len() > 1 {
                return Err(Diagnostic::new(format!(
                    "the baseline {target} cannot be given with another profile"
                )));
            }
            let mut baseline = Self {
                name: target.to_string(),
                ..Self::baseline(target.vulkan())
            };
            baseline.extensions.extend(
                (target == TargetEnv::Vulkan1_1Spirv1_4).then(|| "VK_KHR_spirv_1_4".to_owned()),
            );
            return Ok(baseline);
        }
        let documents = arguments
            .iter()
            .map(|argument| Document::read(split(argument).0));
        let documents: Vec<Document> = documents.collect::<Result<_, _>>()?;
        let (document, name) = choose(arguments, &documents)?;
        let mut profile = Self::baseline(document.profiles[name].api_version);
        profile.name = name.to_owned();
        // What the file says replaces the baseline, even where a device falls short of it.
        let core_limits = std::mem::take(&mut profile.limits);
        let library = Library {
            named: &documents,
            others: LazyCell::new(Box::new(|| {
                more()
                    .iter()
                    .flat_map(|path| Document::read(path))
                    .collect()
            })),
        };
        library.apply(document, name, &mut profile, &mut BTreeSet::new())?;
        profile.limits = core_limits.into_iter().chain(profile.limits).collect();
        Ok(profile)
    }

    /// What both have.
    fn meet(mut self, other: Self) -> Self {
        self.extensions = &self.extensions & &other.extensions;
        self.features = &self.features & &other.features;
        self.properties = &self.properties & &other.properties;
        self.subgroup_operations = &self.subgroup_operations & &other.subgroup_operations;
        self.subgroup_stages = &self.subgroup_stages & &other.subgroup_stages;
        self.required_subgroup_size_stages =
            &self.required_subgroup_size_stages & &other.required_subgroup_size_stages;
        self.limits.retain(|name, values| {
            let Some(others) = other.limits.get(name) else {
                return false;
            };
            let weaker = if name.starts_with("min") {
                u64::max
            } else {
                u64::min
            };
            values
                .iter_mut()
                .zip(others)
                .for_each(|(value, &other)| *value = weaker(*value, other));
            true
        });
        self
    }
}

fn split(argument: &str) -> (&Path, Option<&str>) {
    match argument
        .rsplit_once('#')
        .filter(|_| !Path::new(argument).exists())
    {
        Some((path, name)) => (Path::new(path), Some(name)),
        None => (Path::new(argument), None),
    }
}

fn choose<'a>(
    arguments: &'a [String],
    documents: &'a [Document],
) -> Result<(&'a Document, &'a str), Diagnostic> {
    let listed = || {
        documents.iter().flat_map(|document| {
            document
                .profiles
                .keys()
                .map(move |name| (document, name.as_str()))
        })
    };
    let is_base = |name: &str| {
        let mut all = documents
            .iter()
            .flat_map(|document| document.profiles.values());
        documents.len() > 1 && all.any(|listed| listed.profiles.iter().any(|base| base == name))
    };
    let asked = documents
        .iter()
        .zip(arguments)
        .filter_map(|(document, argument)| Some((document, split(argument).1?)));
    let mut candidates = Vec::from_iter(asked);
    if candidates.is_empty() {
        candidates.extend(listed().filter(|(_, name)| !is_base(name)));
    }
    let names = Vec::from_iter(listed().map(|(_, name)| name)).join(", ");
    let message = match candidates[..] {
        [(document, name)] if document.profiles.contains_key(name) => return Ok((document, name)),
        _ if names.is_empty() => "the file lists no profile".into(),
        _ => format!("choose one of the file's profiles with FILE#NAME: {names}"),
    };
    Err(documents[0].refuse((message, "profiles".into())))
}

impl Document {
    fn read(path: &Path) -> Result<Self, Diagnostic> {
        let text = crate::support::text::read(path).map_err(|error| {
            if path.exists() {
                error
            } else {
                error.note(
                    "a profile is a Vulkan Profiles JSON file, or one of vulkan1.0 to vulkan1.4",
                )
            }
        })?;
        let document = json::parse(path, &text, "profile").map_err(|error| {
            error.note("`spvkiln devices --save-profile FILE` writes a device's profile")
        })?;
        Ok(Self {
            path: path.to_owned(),
            text,
            ..document
        })
    }

    fn refuse(&self, (message, word): Refusal) -> Diagnostic {
        let (file, text) = (self.path.display().to_string(), &self.text);
        let line = text
            .rfind(&format!("\"{word}\""))
            .map(|at| crate::support::text::line_at(text, at));
        Diagnostic::new(message).at(line.map_or(Location::file(&file), |line| {
            Location::line(&file, text, line).at_word(&word)
        }))
    }

    /// A device may have any one of several blocks, so only what they share is sure.
    fn apply(&self, choice: &Choice, profile: &mut Profile) -> Result<(), Refusal> {
        let names = match choice {
            Choice::One(name) => std::slice::from_ref(name),
            Choice::AnyOf(names) => names,
        };
        let with_block = |name: &String| {
            let block = self.capabilities.get(name).ok_or_else(|| {
                (
                    format!("there is no capability block `{name}`"),
                    name.clone(),
                )
            })?;
            let mut extended = profile.clone();
            block.apply(&mut extended).map(|()| extended)
        };
        let each: Vec<Profile> = names
            .iter()
            .map(with_block)
            .collect::<Result<_, Refusal>>()?;
        if let Some(shared) = each.into_iter().reduce(Profile::meet) {
            *profile = shared;
        }
        Ok(())
    }
}

/// The files in which a profile's bases are looked for.
struct Library<'a> {
    named: &'a [Document],
    others: LazyCell<Vec<Document>, ReadOthers<'a>>,
}

type ReadOthers<'a> = Box<dyn FnOnce() -> Vec<Document> + 'a>;

impl Library<'_> {
    fn apply(
        &self,
        document: &Document,
        name: &str,
        profile: &mut Profile,
        applied: &mut BTreeSet<String>,
    ) -> Result<(), Diagnostic> {
        if !applied.insert(name.to_owned()) {
            return Ok(());
        }
        let listed = &document.profiles[name];
        for base in &listed.profiles {
            self.apply(self.holder_of(base, document)?, base, profile, applied)?;
        }
        for choice in &listed.capabilities {
            document
                .apply(choice, profile)
                .map_err(|refusal| document.refuse(refusal))?;
        }
        profile.mentioned.extend(
            document
                .capabilities
                .values()
                .flat_map(Block::names)
                .cloned(),
        );
        profile.files.push(document.path.clone());
        Ok(())
    }

    fn holder_of<'a>(
        &'a self,
        base: &str,
        asking: &'a Document,
    ) -> Result<&'a Document, Diagnostic> {
        let holders = |among: &'a [Document]| {
            let mut found = Vec::from_iter(
                among
                    .iter()
                    .filter(|document| document.profiles.contains_key(base)),
            );
            found.dedup_by_key(|document| &document.text);
            Some(found).filter(|found| !found.is_empty())
        };
        let found = holders(std::slice::from_ref(asking))
            .or_else(|| holders(self.named))
            .or_else(|| holders(&self.others));
        match found.unwrap_or_default()[..] {
            [only] => Ok(only),
            [] => {
                let error = asking.refuse((
                    format!("the profile `{base}` is required, but is not in this file"),
                    base.into(),
                ));
                Err(error.hint(Hint::DeclareBaseProfile))
            }
            [first, second, ..] => {
                let [first, second] = [first, second].map(|document| document.path.display());
                Err(asking.refuse((
                    format!("both {first} and {second} have the profile `{base}`"),
                    base.into(),
                )))
            }
        }
    }
}
