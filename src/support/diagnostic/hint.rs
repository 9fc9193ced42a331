//! Advice, in the terms of the entrance that the user came by.

use serde::{Deserialize, Serialize};

/// How the user runs spvkiln. Whoever sets a rule's attributes never sees the flags.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Entrance {
    #[default]
    CommandLine,
    Bazel,
    Nix,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hint {
    RaiseCompileTimeout,
    /// For a shader with no `#version`.
    GiveVersion,
    LeaveOutMisfits,
    /// Of this kind, such as `dxc`.
    DeclareCompiler(String),
    DeclareNewerTools,
    IncludeByName,
    DeclareHeader,
    ChooseHeader,
    /// What the Bazel target with this label can include.
    TargetSeesOnlyItsOwn(String),
    /// For the name of a header that no dependency declares.
    FindTargetOf(String),
    /// For an include in the Bazel target with this label.
    ChooseHeaderIn(String),
    /// For a profile that builds on one in another file.
    DeclareBaseProfile,
    /// For two templates of one name in different folders.
    NameByPath,
    /// For the compiler of this kind, with the argument.
    PassToCompiler(String, String),
    /// For builds that have a name in common.
    KeepBuildsApart,
    /// With the label of the Bazel target that does so, if there is one.
    UpdateLock(Option<String>),
    /// For a run that fails only for variants that could not be checked.
    AcceptUnchecked,
    /// For a run that fails only for those, or for errors that were found without a case.
    AcceptInBaseline,
}

impl Hint {
    pub fn words(&self, entrance: Entrance) -> String {
        let choose = |command_line: &str, bazel: &str, nix: &str| match entrance {
            Entrance::CommandLine => command_line.to_owned(),
            Entrance::Bazel => bazel.to_owned(),
            Entrance::Nix => nix.to_owned(),
        };
        let folders = choose("-I", "`includes`", "`includes`");
        match self {
            Self::RaiseCompileTimeout => {
                choose("--compile-timeout", "`compile_timeout`", "`compileTimeout`")
                    + " raises the limit"
            }
            Self::LeaveOutMisfits => {
                choose(
                    "--leave-out-misfits",
                    "`leave_out_misfits = True`",
                    "`leaveOutMisfits = true`",
                ) + " builds the rest and lists these"
            }
            Self::DeclareCompiler(kind) => choose(
                &format!("add --compiler {kind}=PATH"),
                &format!(
                    "add `compilers = {{LABEL: \"{kind}\"}}`, or register a toolchain for {kind}"
                ),
                &format!("add `compilers.{kind} = PROGRAM`"),
            ),
            Self::DeclareNewerTools => {
                let attribute = "a spirv-val and a spirv-opt in `compilers`";
                let how = choose(
                    "--compiler spirv-val=PATH --compiler spirv-opt=PATH",
                    attribute,
                    attribute,
                );
                format!("declare newer tools with {how}")
            }
            Self::IncludeByName => {
                format!("name its folder with {folders}, and include it by its name")
            }
            Self::DeclareHeader => choose(
                "name its folder with -I, or the file with --header; under --strict-includes, only --header declares it",
                "a missing dependency? Declare it with `hdrs` or `deps`",
                "name its folder in `includes`, or the file in `headers`; with `strictIncludes`, only `headers` declares it",
            ),
            Self::ChooseHeader => {
                format!("add its folder to the include, or choose one with {folders}")
            }
            Self::TargetSeesOnlyItsOwn(label) => format!(
                "{label} sees only its own files and the spirv_headers in its `deps`; add the missing header or dependency there"
            ),
            Self::FindTargetOf(header) => format!(
                "this names the target to add: bazel query 'attr(hdrs, \"[:/]{}\\b\", kind(spirv_headers, //...))'",
                header.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', ".")
            ),
            Self::ChooseHeaderIn(label) => format!(
                "add its package to the include in {label}, or set `includes` on the target whose header is meant"
            ),
            Self::DeclareBaseProfile => {
                let how = choose(
                    "with another --profile",
                    "in `profile_bases`",
                    "in `profileBases`",
                );
                format!("name the file that has it {how}")
            }
            Self::GiveVersion => {
                let how = choose("--std 450", "`std = \"450\"`", "`std = \"450\"`");
                format!("{how} gives one to every shader that has none")
            }
            Self::NameByPath => {
                let how = choose(
                    "with --names path",
                    "with `names = \"path\"`",
                    "with `names = \"path\"`",
                );
                format!("{how}, the folders below the source folder become part of each name")
            }
            Self::PassToCompiler(kind, argument) => {
                let how = choose(
                    &format!("--compiler-arg {kind}={argument}"),
                    &format!("`compiler_args = {{\"{kind}\": [\"{argument}\"]}}`"),
                    &format!("`compilerArgs.{kind} = [ \"{argument}\" ]`"),
                );
                format!("add {how}, or `compiler_args: [{argument}]` to the shader's entry")
            }
            Self::KeepBuildsApart => {
                let how = choose(
                    "run the command once for each folder",
                    "give each library a target of its own, rather than one with both in `deps`",
                    "call buildRegistry once for each build",
                );
                format!("rename one of each pair, or {how}")
            }
            Self::AcceptUnchecked => {
                let how = choose(
                    "--allow unchecked",
                    "`allow = [\"unchecked\"]`",
                    "`allow = [ \"unchecked\" ]`",
                );
                format!(
                    "a variant that could not be checked fails the run; give it a case, or accept all such with {how}"
                )
            }
            Self::AcceptInBaseline => {
                let how = choose(
                    "add --baseline FILE, and write that file once with --update-baseline",
                    "name an empty file as `baseline`, and fill it with `bazel run TARGET -- --update-baseline`",
                    "set `baseline`, and write that file with `--baseline FILE --update-baseline` on the command line",
                );
                format!("to accept what there is today and fail only on what is new, {how}")
            }
            Self::UpdateLock(Some(label)) => {
                format!("if that is meant, record it with `bazel run {label}`")
            }
            Self::UpdateLock(None) => {
                let on_result = "`spvkiln verify result --lock FILE --update`";
                format!(
                    "if that is meant, record it with {}",
                    choose("`--update`", "`--update`", on_result)
                )
            }
        }
    }
}
