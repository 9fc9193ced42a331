//! Warns of parameters and flags that nothing reads, and of names that look like a slip.
//!
//! A name counts as read if code mentions it, whether or not that code runs for any variant.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use super::Settings;
use super::mentions::Mentions;
use super::plan::Plan;
use super::unit::{Text, Unit};
use crate::build::source::{identifiers, without_comments};
use crate::build::template::{ENVIRONMENT_DEFAULTS, python_names};
use crate::build::toolchain::ExternalKind;
use crate::build::variants::{BUILT_IN, Entry};
use crate::manifest::profile::Profile;
use crate::support::diagnostic::{Diagnostic, nearest};
use crate::support::source_file::SourceFile;

/// Python's ways to reach a name without spelling it.
const REFLECTIVE: [&str; 5] = ["eval", "exec", "globals", "locals", "vars"];

pub struct Readers<'a> {
    units: &'a [Unit],
    settings: &'a Settings,
    preludes: &'a [Arc<SourceFile>],
    /// Every shader and header that was expanded, by its path.
    templates: BTreeMap<&'a str, Template<'a>>,
}

struct Template<'a> {
    file: &'a SourceFile,
    entry: Option<&'a Entry>,
    /// What its own Python mentions.
    own_names: BTreeSet<String>,
    /// The same, with all that this leads to.
    names: BTreeSet<String>,
    /// Its expansions, with every header that they may be compiled with.
    texts: Vec<&'a Text>,
    mentions: Rc<Mentions>,
}

impl<'a> Readers<'a> {
    pub fn new(
        units: &'a [Unit],
        plan: &'a Plan,
        settings: &'a Settings,
        preludes: &'a [Arc<SourceFile>],
    ) -> Self {
        let shared: BTreeSet<&str> = preludes
            .iter()
            .flat_map(|prelude| identifiers(&prelude.text))
            .collect();
        let mut templates = BTreeMap::new();
        let mentions = Rc::default();
        for unit in units {
            let texts = || unit.texts.iter().map(|resolved| &*resolved.text);
            let files: BTreeMap<&str, &SourceFile> = texts()
                .map(|text| (text.origin.path.as_str(), &*text.origin))
                .collect();
            for (path, file) in files {
                let entry = plan.of(Path::new(path)).map(|(entry, _)| entry);
                let template = templates
                    .entry(path)
                    .or_insert_with(|| Template::new(file, entry, &shared, settings, &mentions));
                template.texts.extend(texts());
            }
        }
        Self {
            units,
            settings,
            preludes,
            templates,
        }
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let parameters = self
            .templates
            .values()
            .flat_map(Template::unread_parameters);
        let env = self
            .settings
            .env
            .keys()
            .filter_map(|key| self.unread_env(key));
        let defines = self
            .settings
            .defines
            .keys()
            .filter_map(|head| self.unread_define(identifiers(head).next()?));
        parameters
            .chain(env)
            .chain(defines)
            .chain(self.idle_flags())
            .chain(self.overridden_flags())
            .collect()
    }

    fn python_names(&self) -> impl Iterator<Item = &str> {
        self.templates
            .values()
            .flat_map(|template| &template.own_names)
            .map(String::as_str)
    }

    fn unread_env(&self, key: &str) -> Option<Diagnostic> {
        let overrides = |template: &Template| {
            template
                .entry
                .is_some_and(|entry| entry.places.contains_key(key))
        };
        let readers: Vec<&Template> = self
            .templates
            .values()
            .filter(|template| template.names.contains(key))
            .collect();
        let warning = Diagnostic::new(format!("nothing reads `--env {key}`"));
        if BUILT_IN.contains(&key) || readers.iter().any(|template| !overrides(template)) {
            None
        } else if !readers.is_empty() {
            Some(
                warning
                    .note("every template that names it has a parameter of that name, which wins"),
            )
        } else if self
            .templates
            .values()
            .any(|template| template.uses_macro(key))
        {
            Some(warning.note(format!(
                "--env gives values to templates, and defines no macro; `-D {key}=VALUE` does"
            )))
        } else {
            Some(warning.suggest(key, built_in_names().chain(self.python_names())))
        }
    }

    fn unread_define(&self, name: &str) -> Option<Diagnostic> {
        if self
            .templates
            .values()
            .any(|template| template.uses_macro(name))
        {
            return None;
        }
        let warning = Diagnostic::new(format!("nothing reads `-D {name}`"));
        if built_in_names()
            .chain(self.python_names())
            .any(|known| known == name)
        {
            return Some(warning.note(format!(
                "a macro is no parameter; `--env {name}=VALUE` gives one to templates"
            )));
        }
        Some(warning.suggest(
            name,
            self.templates.values().flat_map(Template::tested_macros),
        ))
    }

    fn idle_flags(&self) -> Vec<Diagnostic> {
        let (settings, mut warnings) = (self.settings, Vec::new());
        let mut check = |is_idle: bool, flag: &str, why: &str| {
            warnings.extend(
                is_idle.then(|| Diagnostic::new(format!("nothing reads {flag}")).note(why)),
            );
        };
        let templates = || self.templates.values();
        check(
            settings.flags.auto_use_mediump
                && !templates().any(|template| template.names.contains("PRECISION")),
            "--auto-use-mediump",
            "it sets `PRECISION`, which no template names",
        );
        let has_u16 = |template: &Template| {
            ["u16vec", "int16"]
                .iter()
                .any(|word| template.file.text.contains(word))
        };
        check(
            settings.flags.replace_u16vecn && !templates().any(has_u16),
            "--replace-u16vecn",
            "no source has a 16-bit unsigned type",
        );
        let variants = self.units.iter().flat_map(|unit| &unit.variants);
        check(
            settings.flags.std.is_some()
                && variants
                    .clone()
                    .all(|variant| variant.options.std.is_none()),
            "--std",
            "it is for GLSL shaders that have no `#version` line, and there is none",
        );
        let mut mentioned: BTreeSet<&str> = self.python_names().collect();
        // A prelude may serve only a later one.
        for prelude in self.preludes.iter().rev() {
            let is_read = identifiers(&prelude.text).any(|name| mentioned.contains(name));
            check(
                !is_read,
                &format!("--prelude {}", prelude.path),
                "no template names anything in it",
            );
            mentioned.extend(identifiers(&prelude.text).filter(|_| is_read));
        }
        let used: BTreeSet<ExternalKind> = variants
            .filter_map(|variant| Some(variant.compiler.as_ref()?.0.kind))
            .collect();
        for kind in settings
            .externals
            .keys()
            .filter(|kind| kind.is_compiler() && !used.contains(kind))
            .filter(|kind| !settings.registered.contains(kind))
        {
            let warning =
                Diagnostic::new(format!("{kind} is declared, but no variant asks for it"));
            warnings.push(match kind {
                ExternalKind::Glslc => warning.note(
                    "set the parameter `COMPILER: glslc`, or pass --env COMPILER=glslc for all",
                ),
                _ => warning,
            });
        }
        warnings
    }

    /// The flags that every variant overrides with a parameter of its own.
    fn overridden_flags(&self) -> Vec<Diagnostic> {
        let Settings {
            flags: given, env, ..
        } = self.settings;
        let variants = || self.units.iter().flat_map(|unit| &unit.variants);
        let all_set = |name: &str| {
            let is_set = |value: &serde_json::Value| !value.is_null() && *value != true;
            variants().next().is_some()
                && variants().all(|variant| variant.parameters.get(name).is_some_and(is_set))
        };
        let flags = [
            ("-O", "OPTIMIZE", given.optimization.is_some()),
            ("--target-env", "VK_VERSION", given.target_env.is_some()),
        ];
        let flags = flags
            .into_iter()
            .filter(|flag| flag.2 && !given.are_defaults)
            .map(|(flag, name, _)| (flag.to_owned(), name));
        let of_env = BUILT_IN.into_iter().filter(|name| env.contains_key(*name));
        flags
            .chain(of_env.map(|name| (format!("--env {name}"), name)))
            .filter(|(_, name)| all_set(name))
            .map(|(flag, name)| {
                Diagnostic::new(format!("nothing reads `{flag}`")).note(format!(
                    "every variant has the parameter `{name}`, which wins"
                ))
            })
            .collect()
    }

    /// These are errors: a misspelt name would choose the code for a lesser device.
    pub fn unknown_device_names(&self, device: &Profile) -> Vec<Diagnostic> {
        let texts = self
            .units
            .iter()
            .flat_map(|unit| &unit.texts)
            .map(|resolved| &resolved.text);
        let asked: BTreeMap<_, &SourceFile> = texts
            .flat_map(|text| {
                text.expansion
                    .device_lacks
                    .iter()
                    .map(|asked| ((&text.origin.path, asked), &*text.origin))
            })
            .collect();
        let unknown = asked
            .into_iter()
            .filter(|((_, (_, name)), _)| !device.known_names().any(|known| known == name));
        let error = |((_, (line, name)), file): ((_, &(u32, String)), &SourceFile)| {
            Diagnostic::new(format!(
                "neither Vulkan nor the profile knows `{name}`"
            ))
            .at(file.line(*line).at_word(name))
            .suggest(name, device.known_names())
            .note("a name that is newer than spvkiln can be looked for in `DEVICE[\"features\"]` or `DEVICE[\"extensions\"]`")
        };
        unknown.map(error).collect()
    }
}

fn built_in_names<'a>() -> impl Iterator<Item = &'a str> {
    BUILT_IN
        .into_iter()
        .chain(ENVIRONMENT_DEFAULTS.map(|(name, _)| name))
        .chain(["FORMAT"])
}

impl<'a> Template<'a> {
    fn new(
        file: &'a SourceFile,
        entry: Option<&'a Entry>,
        preludes: &BTreeSet<&str>,
        settings: &Settings,
        mentions: &Rc<Mentions>,
    ) -> Self {
        let mut own_names = python_names(file);
        let skip_if = entry.and_then(|entry| entry.skip_if.as_ref());
        own_names.extend(
            skip_if
                .into_iter()
                .flat_map(|(code, _)| identifiers(code))
                .map(str::to_owned),
        );
        let computed = entry.into_iter().flat_map(|entry| &entry.computed);
        own_names.extend(
            computed
                .flat_map(|one| identifiers(&one.code))
                .map(str::to_owned),
        );
        let mut names = own_names.clone();
        names.extend(preludes.iter().map(|&name| name.to_owned()));
        if names.contains("FORMAT") {
            names.extend(
                [
                    "DTYPE",
                    "FLOAT_IMAGE_FORMAT",
                    "INT_IMAGE_FORMAT",
                    "UINT_IMAGE_FORMAT",
                ]
                .map(str::to_owned),
            );
        }
        if names.contains("device_has") || names.contains("device_limit") {
            names.insert("DEVICE".into());
        }
        if settings.flags.auto_use_mediump && names.contains("PRECISION") {
            let declared = entry
                .into_iter()
                .flat_map(|entry| entry.places.keys())
                .chain(settings.env.keys());
            names.extend(declared.filter(|name| name.ends_with("DTYPE")).cloned());
        }
        Self {
            file,
            entry,
            own_names,
            names,
            texts: Vec::new(),
            mentions: mentions.clone(),
        }
    }

    fn unread_parameters(&self) -> Vec<Diagnostic> {
        let Some(entry) = self.entry else {
            return Vec::new();
        };
        let is_read = |name: &str| {
            BUILT_IN.contains(&name)
                || self.names.contains(name)
                || (entry.define_parameters && self.uses_macro(name))
        };
        let unread = entry.places.iter().filter(|(name, _)| !is_read(name));
        unread
            .filter_map(|(name, place)| Some(self.explain(entry, name)?.at(place.clone())))
            .collect()
    }

    /// A default that nothing reads is normal, unless it looks like a mistake.
    fn explain(&self, entry: &Entry, name: &str) -> Option<Diagnostic> {
        let mut axes = entry.families.iter().flat_map(|family| family.axes.iter());
        let is_axis = axes.any(|axis| axis.names.iter().any(|known| known == name));
        let is_close = |known: &&str| {
            strsim::osa_distance(known, &name.to_uppercase()) <= 1 + usize::from(known.len() > 8)
        };
        let built_in = nearest(name, built_in_names().filter(|known| *known != "NAME"))
            .into_iter()
            .find(is_close);
        let is_defined = || {
            self.texts
                .iter()
                .flat_map(|text| &text.expansion.scan.macros)
                .any(|(known, _)| known == name)
        };
        let what = if is_axis { "axis" } else { "parameter" };
        let warning = Diagnostic::new(format!(
            "nothing reads the {what} `{name}` of `{}`",
            entry.key
        ));
        if built_in.is_some() {
            Some(warning.suggest(name, built_in))
        } else if self.tested_macros().any(|tested| tested == name) && !is_defined() {
            Some(warning.note("the shader tests a macro of that name; `define_parameters: true` makes each parameter a macro"))
        } else if is_axis && !self.varies_unseen(entry) {
            let python = self.own_names.iter().map(String::as_str);
            Some(
                warning
                    .suggest(name, python.chain(self.tested_macros()))
                    .note("its variants differ only in their names"),
            )
        } else {
            None
        }
    }

    /// Whether the template looks names up as it runs, and each of its variants has a text of its own.
    fn varies_unseen(&self, entry: &Entry) -> bool {
        let own = self
            .texts
            .iter()
            .filter(|text| text.origin.path == self.file.path);
        let code = |text: &&Text| {
            let code = without_comments(&text.expansion.text);
            String::from_iter(code.split_whitespace())
        };
        let mut codes = HashSet::new();
        REFLECTIVE.iter().any(|name| self.names.contains(*name))
            && !entry.define_parameters
            && own.map(code).all(|code| codes.insert(code))
    }

    fn tested_macros(&self) -> impl Iterator<Item = &str> {
        let conditions = self
            .texts
            .iter()
            .flat_map(|text| &text.expansion.scan.conditions);
        conditions.flat_map(|(_, condition)| identifiers(condition))
    }

    /// Whether shader code has the word `name` other than where it is defined, or could paste it together.
    fn uses_macro(&self, name: &str) -> bool {
        // Headers come last, and are shared, so they are asked first.
        let mut texts = self.texts.iter().rev();
        texts.any(|text| self.mentions.has(&text.expansion, name))
    }
}
