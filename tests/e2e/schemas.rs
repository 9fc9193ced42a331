//! Holds the JSON Schemas to the program's own readers, with a real validator.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::project::{Project, Run, checkout, dist, run, shader_with, tool};

/// Reads YAML as editors do, and prints the files that the schema refuses.
const VALIDATOR: &str = "
import json, sys, pathlib, jsonschema, ruamel.yaml
schema = json.load(open('schema.json'))
jsonschema.Draft7Validator.check_schema(schema)
yaml = ruamel.yaml.YAML(typ='safe')
yaml.constructor.add_constructor('tag:yaml.org,2002:python/tuple', lambda reader, node: reader.construct_sequence(node))
for name in sys.argv[1:]:
    documents = yaml.load_all(pathlib.Path(name))
    if not all(jsonschema.Draft7Validator(schema).is_valid(json.loads(json.dumps(one))) for one in documents):
        print(name)
";

/// A kind of file, with a document that uses every key.
struct Format {
    project: Project,
    schema: Value,
    sample: Value,
    /// Reads `file.yaml`.
    command: &'static str,
}

impl Format {
    fn new(kind: &str, sample: Value, command: &'static str) -> Self {
        let declarations = "layout(constant_id = 0) const int N = 1;\nstruct Size { int n; };\nlayout(push_constant) uniform P { Size p; };\n";
        let source = shader_with(declarations, "t_out[gl_LocalInvocationID.x] = N + p.n;");
        let project = Project::with(&[("k.glsl", &source)]);
        project.spvkiln("build k.glsl -o plain").succeeds();
        project.write(
            "schema.json",
            project.spvkiln(&format!("schema {kind}")).succeeds().stdout,
        );
        Self {
            schema: project.json("schema.json"),
            project,
            sample,
            command,
        }
    }

    fn variants() -> Self {
        let sample = json!({"k": {
            "parameter_names_with_default_values": {"A": 1, "OPTIMIZE": "none", "VK_VERSION": 1.2, "COMPILER": "builtin"},
            "generate_variant_forall": {
                "B": [{"VALUE": 1, "SUFFIX": "one"}, {"RANGE": [2, 2]}, 3],
                "combination": {"parameter_names": ["D"], "combos": [{"parameter_values": [1], "suffix": "d"}]},
            },
            "shader_variants": [{"NAME": "first", "A": 2}],
            "computed": {"E": "1"}, "skip_if": "False", "define_parameters": "own", "language": "glsl", "stage": "comp",
            "defines": {"F": 1}, "compiler_args": [], "debug_info": "names", "spec_constants": [{"N": 2}], "program": [],
        }});
        Self::new("variants", sample, "build k.glsl file.yaml -o out")
    }

    fn cases() -> Self {
        let sample = json!([{
            "name": "adds", "variants": ["k"], "where": "True", "entry": "main", "define": "one = 1", "structs": {},
            "dispatch": [1], "spec": {"N": {"range": [2, 3]}}, "push": {"p": {"n": 1}}, "sizes": {"t_out": 4},
            "inputs": {"t_out": {"random": [0, 1], "seed": 1, "count": 4}}, "expect": {"t_out": {"values": [3], "count": 4}},
            "prints": [], "tolerance": {"abs": 0}, "filter": "linear", "generated": false, "allow": ["race"],
            "expect_failure": {"device": "another", "reason": "it is old"},
        }]);
        Self::new(
            "cases",
            sample,
            "test plain --cases file.yaml --device simulator",
        )
    }

    fn read(&self, document: &Value) -> Run {
        self.project.write("file.yaml", document.to_string());
        run(self
            .project
            .command(dist().join("spvkiln"))
            .args(self.command.split(' ')))
    }

    fn refused_by_schema(&self, files: &[String]) -> Vec<String> {
        let mut python = self.project.command(tool("python/bin/python3"));
        let printed = run(python.args(["-c", VALIDATOR]).args(files))
            .succeeds()
            .stdout;
        printed.lines().map(str::to_owned).collect()
    }

    /// The words that the reader lists as the right ones, once `wrong` stands at `place` in the sample.
    fn offered_by_reader(&self, place: &str, wrong: Value) -> BTreeSet<String> {
        let mut document = self.sample.clone();
        *document.pointer_mut(place).unwrap() = wrong;
        let message = self.read(&document).exits(1).stderr;
        let list = [
            "keys are ",
            "keys here are ",
            "kinds are ",
            "is not one of ",
        ]
        .iter()
        .find_map(|start| message.split_once(start)?.1.lines().next());
        list.unwrap_or_else(|| panic!("{message}"))
            .split(", ")
            .map(str::to_owned)
            .collect()
    }

    /// The keys or the words that the definition at `path` allows.
    fn offered_by_schema(&self, path: &str) -> BTreeSet<String> {
        let definition = self
            .schema
            .pointer(&format!("/definitions/{path}"))
            .unwrap();
        match definition["enum"].as_array() {
            Some(values) => values
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
            None => definition["properties"]
                .as_object()
                .unwrap()
                .keys()
                .cloned()
                .collect(),
        }
    }
}

/// Each document that differs from `value` in one place: by another value, a missing key, or a new one.
fn mutants(value: &Value) -> Vec<Value> {
    let mut all = Vec::from([
        json!(null),
        json!(true),
        json!(-7),
        json!("word"),
        json!([]),
        json!(["word"]),
        json!({}),
        json!({"word": 1}),
    ]);
    let changed = |change: &dyn Fn(&mut Value)| {
        let mut copy = value.clone();
        change(&mut copy);
        copy
    };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        all.extend(
            mutants(item)
                .iter()
                .map(|new| changed(&|copy| copy[index] = new.clone())),
        );
    }
    for (key, member) in value.as_object().into_iter().flatten() {
        all.extend(
            mutants(member)
                .iter()
                .map(|new| changed(&|copy| copy[key] = new.clone())),
        );
        all.push(changed(&|copy| {
            drop(copy.as_object_mut().unwrap().remove(key))
        }));
    }
    all.extend(
        value
            .is_object()
            .then(|| changed(&|copy| copy["word"] = json!({"word": 1}))),
    );
    all
}

#[test]
fn what_a_schema_refuses_its_reader_refuses_too() {
    for (format, top) in [(Format::variants(), "/k"), (Format::cases(), "/0")] {
        format.read(&format.sample).succeeds();
        let own = format.sample.pointer(top).unwrap();
        let mut files = Vec::new();
        for (number, part) in [own.clone()].into_iter().chain(mutants(own)).enumerate() {
            let mut document = format.sample.clone();
            *document.pointer_mut(top).unwrap() = part;
            files.push(format!("{number}.json"));
            format.project.write(&files[number], document.to_string());
        }
        let refused = format.refused_by_schema(&files);
        assert!(
            !refused.contains(&files[0]) && refused.len() > files.len() / 3,
            "{refused:?}"
        );
        let documents = refused.iter().map(|file| format.project.json(file));
        let taken = Vec::from_iter(
            documents
                .filter(|document| format.read(document).status != Some(1))
                .map(|document| document.to_string()),
        );
        assert!(
            taken.is_empty(),
            "only the schema refuses:\n{}",
            taken.join("\n")
        );
    }
}

#[test]
fn the_schemas_offer_the_keys_and_words_that_the_readers_know() {
    let (variants, cases) = (Format::variants(), Format::cases());
    let key = json!({"word": 1});
    for (format, place, wrong, definition) in [
        (&variants, "/k", &key, "entry"),
        (&variants, "/k/generate_variant_forall/B/0", &key, "choice"),
        (
            &variants,
            "/k/generate_variant_forall/combination",
            &key,
            "combination",
        ),
        (
            &variants,
            "/k/generate_variant_forall/combination/combos/0",
            &key,
            "combo",
        ),
        (
            &variants,
            "/k/language",
            &json!("word"),
            "entry/properties/language",
        ),
        (&variants, "/k/debug_info", &json!("word"), "debug_info"),
        (
            &variants,
            "/k/parameter_names_with_default_values/OPTIMIZE",
            &json!("word"),
            "OPTIMIZE",
        ),
        (
            &variants,
            "/k/parameter_names_with_default_values/VK_VERSION",
            &json!("word"),
            "VK_VERSION",
        ),
        (&cases, "/0", &key, "case"),
        (&cases, "/0/tolerance", &key, "case/properties/tolerance"),
        (
            &cases,
            "/0/expect_failure",
            &key,
            "case/properties/expect_failure",
        ),
        (&cases, "/0/allow", &json!("word"), "kind"),
        (
            &cases,
            "/0/dispatch",
            &json!({"values": 1, "word": 1}),
            "repeated",
        ),
        (
            &cases,
            "/0/dispatch",
            &json!({"range": 1, "word": 1}),
            "range",
        ),
        (
            &cases,
            "/0/dispatch",
            &json!({"random": 1, "word": 1}),
            "random",
        ),
    ] {
        assert_eq!(
            format.offered_by_schema(definition),
            format.offered_by_reader(place, wrong.clone()),
            "{definition}"
        );
    }
    // The message leaves out the stages' short names.
    assert!(
        variants
            .offered_by_schema("stage")
            .is_superset(&variants.offered_by_reader("/k/stage", json!("word")))
    );
}

#[test]
fn the_schemas_take_every_example() {
    let listed = Project::new().shell(&format!(
        "find {:?} {:?} -name '*.yaml'",
        checkout("examples"),
        checkout("tests/released")
    ));
    let (cases, variants): (Vec<_>, Vec<_>) = listed
        .stdout
        .lines()
        .map(str::to_owned)
        .partition(|path| path.ends_with(".test.yaml"));
    for (format, files) in [(Format::variants(), variants), (Format::cases(), cases)] {
        assert!(files.len() > 3);
        assert_eq!(format.refused_by_schema(&files), [""; 0]);
    }
}
