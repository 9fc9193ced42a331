//! The validator, optimiser, assembler and disassembler of SPIRV-Tools, which shaderc's archive holds.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null_mut, slice_from_raw_parts};

use super::allowances::Allowances;
use super::error::{Objection, TranslateError, Verdict};
use crate::manifest::target::TargetEnv;
use crate::spirv::binary::Module;

/// `spv_binary_t` when `T` is `u32`, `spv_text_t` when it is `u8`.
#[repr(C)]
struct Array<T> {
    start: *const T,
    length: usize,
}

/// `spv_diagnostic_t`.
#[repr(C)]
struct Report {
    line: usize,
    column: usize,
    index: usize,
    message: *const c_char,
    is_text: bool,
}

type Handle = *mut c_void;
type Consumer = extern "C" fn(c_int, *const c_char, *const c_void, *const c_char);

unsafe extern "C" {
    fn spvParseTargetEnv(name: *const c_char, env: *mut c_int) -> bool;
    fn spvContextCreate(env: c_int) -> Handle;
    fn spvContextDestroy(context: Handle);
    fn spvDiagnosticDestroy(report: *mut Report);
    fn spvBinaryDestroy(binary: *mut Array<u32>);
    fn spvTextDestroy(text: *mut Array<u8>);
    fn spvTextToBinary(
        context: Handle,
        text: *const u8,
        length: usize,
        binary: *mut *mut Array<u32>,
        report: *mut *mut Report,
    ) -> c_int;
    fn spvBinaryToText(
        context: Handle,
        words: *const u32,
        count: usize,
        options: u32,
        text: *mut *mut Array<u8>,
        report: *mut *mut Report,
    ) -> c_int;
    fn spvValidatorOptionsCreate() -> Handle;
    fn spvValidatorOptionsDestroy(options: Handle);
    fn spvValidatorOptionsSetFriendlyNames(options: Handle, on: bool);
    fn spvValidatorOptionsSetUniformBufferStandardLayout(options: Handle, on: bool);
    fn spvValidatorOptionsSetScalarBlockLayout(options: Handle, on: bool);
    fn spvValidatorOptionsSetWorkgroupScalarBlockLayout(options: Handle, on: bool);
    fn spvValidatorOptionsSetAllowLocalSizeId(options: Handle, on: bool);
    fn spvValidatorOptionsSetAllowOffsetTextureOperand(options: Handle, on: bool);
    fn spvValidatorOptionsSetAllowVulkan32BitBitwise(options: Handle, on: bool);
    fn spvValidateWithOptions(
        context: Handle,
        options: Handle,
        binary: *const Array<u32>,
        report: *mut *mut Report,
    ) -> c_int;
    fn spvOptimizerCreate(env: c_int) -> Handle;
    fn spvOptimizerDestroy(optimizer: Handle);
    fn spvOptimizerSetMessageConsumer(optimizer: Handle, consumer: Consumer);
    fn spvOptimizerRegisterPassFromFlag(optimizer: Handle, flag: *const c_char) -> bool;
    fn spvOptimizerOptionsCreate() -> Handle;
    fn spvOptimizerOptionsDestroy(options: Handle);
    fn spvOptimizerOptionsSetRunValidator(options: Handle, on: bool);
    fn spvOptimizerRun(
        optimizer: Handle,
        words: *const u32,
        count: usize,
        binary: *mut *mut Array<u32>,
        options: Handle,
    ) -> c_int;
}

/// A handle, with the function that frees it.
struct Owned(Handle, unsafe extern "C" fn(Handle));

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: each handle is paired with its own destructor, and is freed only here.
        unsafe { (self.1)(self.0) }
    }
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("our own names hold no NUL")
}

fn environment(target: TargetEnv) -> c_int {
    let mut env = 0;
    // SAFETY: both pointers outlive the call.
    let known = unsafe { spvParseTargetEnv(c_string(target.name()).as_ptr(), &mut env) };
    assert!(known, "SPIRV-Tools spells targets as we do");
    env
}

fn context(target: TargetEnv) -> Owned {
    // SAFETY: the environment is one that the library gave.
    Owned(
        unsafe { spvContextCreate(environment(target)) },
        spvContextDestroy,
    )
}

/// Runs a call that returns a status and may fill in a report. The error has a line of the text, or 0.
fn reported(call: impl FnOnce(*mut *mut Report) -> c_int) -> Result<(), (u32, Objection)> {
    let mut report = null_mut();
    let status = call(&mut report);
    // SAFETY: the report is null or the library's, with a message that ends in NUL; freeing null is allowed.
    let error = unsafe {
        let error = report.as_ref().map(|report| {
            (
                report.line as u32 + 1,
                Objection::of(CStr::from_ptr(report.message).to_string_lossy().trim_end()),
            )
        });
        spvDiagnosticDestroy(report);
        error
    };
    if status == 0 {
        Ok(())
    } else {
        Err(error.unwrap_or_else(|| (0, Objection(format!("SPIRV-Tools gave status {status}")))))
    }
}

/// # Safety
/// `binary` must be what a successful call returned; it is freed.
unsafe fn take_module(binary: *mut Array<u32>) -> Verdict<Module> {
    // SAFETY: the caller's promise.
    let words = unsafe {
        let words = (*slice_from_raw_parts((*binary).start, (*binary).length)).to_vec();
        spvBinaryDestroy(binary);
        words
    };
    Module::from_words(words).map_err(Objection::of)
}

pub fn validate(module: &Module, target: TargetEnv, allowed: Allowances) -> Verdict<()> {
    let context = context(target);
    let binary = Array {
        start: module.words().as_ptr(),
        length: module.words().len(),
    };
    // SAFETY: every handle and the words outlive the calls.
    reported(|report| unsafe {
        let options = Owned(spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
        // Names take time, and only the last verdict is shown.
        spvValidatorOptionsSetFriendlyNames(options.0, allowed.scalar_blocks);
        spvValidatorOptionsSetUniformBufferStandardLayout(options.0, allowed.standard_uniforms);
        spvValidatorOptionsSetScalarBlockLayout(options.0, allowed.scalar_blocks);
        spvValidatorOptionsSetWorkgroupScalarBlockLayout(
            options.0,
            allowed.scalar_workgroup_blocks,
        );
        spvValidatorOptionsSetAllowLocalSizeId(options.0, allowed.local_size_id);
        spvValidatorOptionsSetAllowOffsetTextureOperand(options.0, allowed.texture_offsets);
        spvValidatorOptionsSetAllowVulkan32BitBitwise(options.0, allowed.wide_bit_operations);
        spvValidateWithOptions(context.0, options.0, &binary, report)
    })
    .map_err(|(_, objection)| objection)
}

pub fn optimize(module: &Module, target: TargetEnv, passes: &[&str]) -> Verdict<Module> {
    thread_local!(static FIRST_ERROR: RefCell<Option<String>> = const { RefCell::new(None) });
    extern "C" fn remember(
        level: c_int,
        _: *const c_char,
        _: *const c_void,
        message: *const c_char,
    ) {
        const ERROR: c_int = 2;
        if level <= ERROR && !message.is_null() {
            // SAFETY: the library passes a string that ends in NUL and outlives this call.
            let message = unsafe { CStr::from_ptr(message) }
                .to_string_lossy()
                .into_owned();
            FIRST_ERROR.with_borrow_mut(|first| *first = first.take().or(Some(message)));
        }
    }
    FIRST_ERROR.take();
    let mut binary = null_mut();
    // SAFETY: every handle, string and the words outlive the calls; `binary` is read only after success.
    unsafe {
        let optimizer = Owned(spvOptimizerCreate(environment(target)), spvOptimizerDestroy);
        let options = Owned(spvOptimizerOptionsCreate(), spvOptimizerOptionsDestroy);
        spvOptimizerSetMessageConsumer(optimizer.0, remember);
        spvOptimizerOptionsSetRunValidator(options.0, false);
        let registered = passes
            .iter()
            .all(|pass| spvOptimizerRegisterPassFromFlag(optimizer.0, c_string(pass).as_ptr()));
        if registered
            && spvOptimizerRun(
                optimizer.0,
                module.words().as_ptr(),
                module.words().len(),
                &mut binary,
                options.0,
            ) == 0
        {
            return take_module(binary);
        }
    }
    Err(Objection(
        FIRST_ERROR
            .take()
            .unwrap_or_else(|| "it gave no reason".into()),
    ))
}

pub fn assemble(text: &str, target: TargetEnv) -> Result<Module, TranslateError> {
    let (context, mut binary) = (context(target), null_mut());
    // SAFETY: the context and the text outlive the call; `binary` is read only after success.
    unsafe {
        reported(|report| {
            spvTextToBinary(context.0, text.as_ptr(), text.len(), &mut binary, report)
        })
        .map_err(|(line, objection)| TranslateError {
            line,
            ..objection.into()
        })?;
        Ok(take_module(binary)?)
    }
}

/// The module as assembly, with ids named after their debug names and types.
pub fn disassemble(module: &Module) -> Verdict<String> {
    const INDENT_AND_FRIENDLY_NAMES: u32 = 1 << 3 | 1 << 6;
    let (context, words, mut text) = (context(TargetEnv::Vulkan1_4), module.words(), null_mut());
    // SAFETY: the context and the words outlive the call; `text` is read only after success, then freed.
    unsafe {
        reported(|report| {
            spvBinaryToText(
                context.0,
                words.as_ptr(),
                words.len(),
                INDENT_AND_FRIENDLY_NAMES,
                &mut text,
                report,
            )
        })
        .map_err(|(_, objection)| objection)?;
        let assembly =
            String::from_utf8_lossy(&*slice_from_raw_parts((*text).start, (*text).length))
                .into_owned();
        spvTextDestroy(text);
        Ok(assembly)
    }
}
