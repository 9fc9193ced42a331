//! Holds the Python of templates to a real CPython.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::project::{Project, checkout, run, tool};

/// They fail the build, whatever catches them.
const REFUSED: [&str; 11] = [
    "breakpoint",
    "copyright",
    "credits",
    "exit",
    "help",
    "input",
    "license",
    "open",
    "quit",
    "re.Match:endpos",
    "re.Match:pos",
];
/// Their results depend on the caller, so `statements.py` compares them.
const IN_STATEMENTS: [&str; 7] = ["dir", "globals", "hash", "id", "locals", "print", "vars"];
/// These raise an error for some odd arguments that CPython takes. The manual says which.
const STRICTER: &str = "bytearray:extend bytearray:splitlines bytes:splitlines dict:pop exec itertools.dropwhile
    itertools.tee max memoryview:tobytes min operator.ge operator.gt operator.le operator.length_hint operator.lt
    parsing re.Match:expand re.Pattern:findall re.Pattern:finditer re.Pattern:fullmatch re.Pattern:match
    re.Pattern:scanner re.Pattern:search re.Pattern:sub re.Pattern:subn re.compile re.findall re.finditer re.fullmatch
    re.match re.search str str:splitlines";

fn cpython(project: &Project, arguments: &[&str]) -> String {
    run(project
        .command(tool("python/bin/python3"))
        .args(["-I", "-B", "-W", "ignore"])
        .args(arguments))
    .succeeds()
    .stdout
}

/// A template with `code` as its `$` lines.
fn as_template(code: &str) -> String {
    let line = |line: &str| {
        format!(
            "{}${}\n",
            " ".repeat(line.len() - line.trim_start().len()),
            line.trim_start()
        )
    };
    code.lines().map(line).collect()
}

#[test]
fn every_function_and_method_gives_cpythons_value_or_an_error() {
    let project = Project::new();
    project.write(
        "calls.py",
        fs::read(checkout("tests/python/calls.py")).unwrap(),
    );
    let listed = cpython(
        &project,
        &[&["calls.py"], &REFUSED[..], &IN_STATEMENTS].concat(),
    );
    let listed: BTreeMap<String, Option<Vec<String>>> = serde_json::from_str(&listed).unwrap();
    let expected: Vec<(String, Vec<String>)> = listed
        .into_iter()
        .filter_map(|(name, lines)| Some((name, lines?)))
        .collect();
    assert!(
        expected.len() > 550,
        "only {} callables were found",
        expected.len()
    );
    for (number, (name, _)) in expected.iter().enumerate() {
        project.write(
            &format!("s/t{number}.glsl"),
            format!("${{json.dumps(results({name:?}))}}\n"),
        );
    }
    project
        .spvkiln("expand s --prelude calls.py -o out --no-cache")
        .succeeds();

    let raises = |line: &str| line.contains(" -> raises ");
    let (mut differences, mut stricter) = (Vec::new(), BTreeSet::new());
    for (number, (name, theirs)) in expected.iter().enumerate() {
        let ours: Vec<String> =
            serde_json::from_str(&project.read(&format!("out/t{number}.glsl"))).unwrap();
        assert_eq!(ours.len(), theirs.len(), "{name}");
        for (ours, theirs) in ours
            .iter()
            .zip(theirs)
            .filter(|(ours, theirs)| ours != theirs)
        {
            if !raises(ours) {
                differences.push(format!("CPython: {theirs}\nspvkiln: {ours}"));
            } else if !raises(theirs) {
                stricter.insert(name.as_str());
            }
        }
    }
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(20)].join("\n")
    );
    assert_eq!(stricter, STRICTER.split_whitespace().collect());
}

#[test]
fn every_kind_of_statement_and_expression_gives_cpythons_result() {
    let project = Project::new();
    let all = fs::read_to_string(checkout("tests/python/statements.py")).unwrap();
    let snippets: Vec<&str> = all.split("\n\n").skip(1).collect();
    for (number, snippet) in snippets.iter().enumerate() {
        project.write(
            &format!("s/t{number}.glsl"),
            as_template(snippet) + "${ascii(r)}\n",
        );
    }
    project.spvkiln("expand s -o out").succeeds();
    for (number, snippet) in snippets.iter().enumerate() {
        let script = "import sys; names = {}; exec(sys.argv[1], names); print(ascii(names['r']))";
        assert_eq!(
            project.read(&format!("out/t{number}.glsl")),
            cpython(&project, &["-c", script, snippet]),
            "{snippet}"
        );
    }

    let unused = "import ast, sys\n\
        kinds = {kind for base in (ast.stmt, ast.expr, ast.pattern, ast.operator, ast.unaryop) for kind in base.__subclasses__()}\n\
        print(sorted(kind.__name__ for kind in kinds - {type(node) for node in ast.walk(ast.parse(sys.argv[1]))}))";
    assert_eq!(cpython(&project, &["-c", unused, &all]), "[]\n");
    assert!(
        IN_STATEMENTS
            .iter()
            .all(|name| all.contains(&format!("{name}(")))
    );
}

#[test]
fn what_is_refused_fails_even_when_it_is_caught_and_the_manual_lists_it() {
    let manual = fs::read_to_string(checkout("docs/reference/templates.md")).unwrap();
    let refused = REFUSED.map(|name| match name.split_once(':') {
        Some((_, member)) => (
            format!("Match.{member}"),
            format!("__import__('re').match('', '').{member}"),
        ),
        None => (name.to_owned(), format!("{name}()")),
    });
    let others = [
        ("\\d", "__import__('re').match(r'\\d', '\\u0663')"),
        ("os", "__import__('os')"),
        ("random", "__import__('random')"),
    ];
    for (name, code) in refused
        .into_iter()
        .chain(others.map(|(name, code)| (name.to_owned(), code.to_owned())))
    {
        let project = Project::with(&[(
            "t.glsl",
            &format!("$try:\n  ${code}\n$except BaseException:\n  caught\n"),
        )]);
        project
            .spvkiln("expand t.glsl -o out")
            .fails_with(&["does not offer", &name, "t.glsl:2"]);
        assert!(
            manual.contains(&format!("`{name}`")),
            "the manual does not list `{name}`"
        );
    }
}

#[test]
fn what_a_variant_changes_in_modules_classes_and_built_ins_is_gone_in_the_next() {
    let changes = "import builtins, json, math, re\n\
        seen = [hasattr(json, 'mark'), math.pi, len('ab'), hasattr(str.strip, 'mark'), len(re._cache), id(object())]\n\
        json.mark = str.strip.mark = re.compile('a')\n\
        math.pi, builtins.len = 3, abs";
    let project = Project::with(&[
        (
            "t.glsl",
            &(as_template(changes) + "${seen} ${object()} ${hash('a')} ${N * 0}\n"),
        ),
        (
            "t.yaml",
            "t: {generate_variant_forall: {N: [{RANGE: [1, 3]}]}}",
        ),
    ]);
    project
        .spvkiln("expand . -o .out -j 1 --no-cache")
        .succeeds();
    project
        .spvkiln("expand . -o .again -j 2 --no-cache")
        .succeeds();
    let first = project.read(".out/t_1.glsl");
    assert!(
        first.starts_with("[False, 3.141592653589793, 2, False, "),
        "{first}"
    );
    for other in [".out/t_2.glsl", ".out/t_3.glsl", ".again/t_1.glsl"] {
        assert_eq!(project.read(other), first);
    }
}

#[test]
fn a_set_keeps_the_order_of_insertion() {
    let project = Project::with(&[(
        "t.glsl",
        "$s = {9, 'b', 1, 'a'}\n${list(s)} ${s.pop()} ${s | {0}}\n",
    )]);
    project.spvkiln("expand t.glsl -o out").succeeds();
    assert_eq!(
        project.read("out/t.glsl"),
        "[9, 'b', 1, 'a'] 9 {'b', 1, 'a', 0}\n"
    );
}
