//! The modules that are written in Python: CPython's own, as RustPython carries them, and a few of ours.

/// What a script may import, with the modules inside each.
pub const OFFERED: [&str; 24] = [
    "__future__",
    "abc",
    "bisect",
    "builtins",
    "collections",
    "contextlib",
    "copy",
    "dataclasses",
    "enum",
    "fractions",
    "functools",
    "heapq",
    "itertools",
    "json",
    "keyword",
    "math",
    "numbers",
    "operator",
    "re",
    "string",
    "struct",
    "sys",
    "textwrap",
    "typing",
];

/// What the interpreter imports in a script's name.
pub const FOR_THE_INTERPRETER: [&str; 7] = [
    "_pycodecs",
    "_warnings",
    "annotationlib",
    "copyreg",
    "encodings",
    "types",
    "warnings",
];

/// The library imports these for functions that need a host. They are there, and empty.
pub const EMPTY: [&str; 7] = [
    "importlib",
    "importlib.machinery",
    "linecache",
    "os",
    "token",
    "tokenize",
    "atexit",
];

macro_rules! files {
    ($folder:expr; $($file:literal)*) => {
        &[$(($file, include_str!(concat!($folder, "/", $file, ".py")))),*]
    };
}

const CPYTHON: &[(&str, &str)] = files!(env!("SPVKILN_PYTHON_LIBRARY");
    "__future__" "_collections_abc" "_pycodecs" "_weakrefset" "abc" "annotationlib" "ast" "_ast_unparse" "bisect"
    "collections/__init__" "collections/_defaultdict" "contextlib" "copy" "copyreg" "codecs" "dataclasses"
    "encodings/__init__" "encodings/aliases" "encodings/ascii" "encodings/latin_1" "encodings/unicode_escape"
    "encodings/utf_16" "encodings/utf_16_be" "encodings/utf_16_le" "encodings/utf_32" "encodings/utf_32_be"
    "encodings/utf_32_le" "encodings/utf_8" "encodings/utf_8_sig"
    "enum" "fractions" "functools" "heapq" "inspect"
    "json/__init__" "json/decoder" "json/encoder" "json/scanner" "keyword" "numbers" "operator"
    "re/__init__" "re/_casefix" "re/_compiler" "re/_constants" "re/_parser" "reprlib"
    "string/__init__" "string/templatelib" "textwrap" "types" "typing" "weakref"
);

const OURS: &[(&str, &str)] = files!("modules"; "dis" "math" "struct" "warnings");

pub struct Source {
    pub text: &'static str,
    pub is_package: bool,
}

pub fn source(module: &str) -> Option<Source> {
    let path = module.replace('.', "/");
    OURS.iter()
        .chain(CPYTHON)
        .find_map(|(file, text)| match file.strip_prefix(&path)? {
            "" => Some(Source {
                text,
                is_package: false,
            }),
            "/__init__" => Some(Source {
                text,
                is_package: true,
            }),
            _ => None,
        })
}
