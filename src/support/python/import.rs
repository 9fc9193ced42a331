//! `import`, from the modules that the program carries and nowhere else.

use rustpython_vm::builtins::{PyDict, PyDictRef, PyModuleDef, PyStrRef};
use rustpython_vm::function::{FuncArgs, OptionalArg};
use rustpython_vm::{AsObject, Context, FromArgs, PyObjectRef, PyResult, VirtualMachine, import};

use super::failure::refuse;
use super::library::{self, EMPTY, FOR_THE_INTERPRETER, OFFERED};
use super::library_code::{IN_LIBRARY, run_library_code};
use super::{corrections, math, packing};

/// The part of `sys` that scripts see.
const SYS_FOR_SCRIPTS: [&str; 14] = [
    "byteorder",
    "exc_info",
    "exception",
    "exit",
    "float_info",
    "getrecursionlimit",
    "intern",
    "maxsize",
    "maxunicode",
    "setrecursionlimit",
    "stderr",
    "stdout",
    "unraisablehook",
    "version_info",
];

/// The part of `sys` that tells where the program is.
const SYS_PATHS: [&str; 8] = [
    "_base_executable",
    "_stdlib_dir",
    "base_exec_prefix",
    "base_prefix",
    "exec_prefix",
    "executable",
    "path",
    "prefix",
];

/// Empty modules, to take the place of the interpreter's own that read the clock or describe the host.
pub(super) fn hidden_modules(context: &Context) -> Vec<&'static PyModuleDef> {
    let empty = |name| PyModuleDef {
        name: context.intern_str(name),
        doc: None,
        methods: &[],
        slots: Default::default(),
    };
    ["_sysconfig", "_sysconfigdata", "time"]
        .map(|name| &*Box::leak(Box::new(empty(name))))
        .into()
}

pub(super) fn install(vm: &VirtualMachine) -> PyResult<()> {
    for name in SYS_PATHS {
        vm.sys_module.dict().pop_item(name, vm)?;
    }
    vm.builtins.set_attr(
        "__import__",
        vm.new_function("__import__", import_statement),
        vm,
    )?;
    let find_codec = |name: PyObjectRef, vm: &VirtualMachine| {
        let encodings = load("encodings", vm)?;
        vm.call_method(&encodings, "search_function", (name,))
    };
    vm.state
        .codec_registry
        .register(vm.new_function("find_codec", find_codec).into(), vm)
}

#[derive(FromArgs)]
struct Import {
    #[pyarg(any)]
    name: PyStrRef,
    #[pyarg(any, optional)]
    globals: OptionalArg<PyObjectRef>,
    #[pyarg(any, optional, name = "locals")]
    _locals: OptionalArg<PyObjectRef>,
    #[pyarg(any, optional)]
    fromlist: OptionalArg<PyObjectRef>,
    #[pyarg(any, default = 0)]
    level: usize,
}

fn import_statement(import: Import, vm: &VirtualMachine) -> PyResult {
    let importer = import
        .globals
        .into_option()
        .and_then(|globals| globals.downcast::<PyDict>().ok());
    let package = importer
        .map(|globals| globals.get_item_opt(IN_LIBRARY, vm))
        .transpose()?
        .flatten();
    let mut name = import.name.to_string();
    let top = name.split('.').next().unwrap_or_default().to_owned();
    match package {
        Some(package) if import.level > 0 => {
            name = format!("{}.{name}", package.str(vm)?)
                .trim_end_matches('.')
                .to_owned();
        }
        Some(_) => {}
        None if name == "builtins" => return builtins_for_scripts(vm),
        None if name == "sys" => return sys_for_scripts(vm),
        None if import.level == 0
            && OFFERED
                .iter()
                .chain(&FOR_THE_INTERPRETER)
                .any(|offered| *offered == top) => {}
        None => return Err(refuse(format!("the module `{name}`"), vm)),
    }
    let module = load(&name, vm)?;
    let wanted = import
        .fromlist
        .into_option()
        .filter(|names| !vm.is_none(names));
    let wanted = wanted
        .map(|names| vm.extract_elements_with(&names, |name| name.str(vm)))
        .transpose()?;
    let Some(wanted) = wanted.filter(|names| !names.is_empty()) else {
        return load(&top, vm);
    };
    for inner in wanted.iter().map(|inner| format!("{name}.{inner}")) {
        if library::source(&inner).is_some() {
            load(&inner, vm)?;
        }
    }
    Ok(module)
}

pub(super) fn load(name: &str, vm: &VirtualMachine) -> PyResult {
    let modules: PyDictRef = vm.sys_module.get_attr("modules", vm)?.try_into_value(vm)?;
    let inside = name.rsplit_once('.');
    let parent = inside.map(|(parent, _)| load(parent, vm)).transpose()?;
    if let Some(module) = modules.get_item_opt(name, vm)? {
        return Ok(module);
    }
    let forget = |_: &_| _ = modules.del_item(name, vm);
    let source = library::source(name);
    if source.is_none() && !EMPTY.contains(&name) {
        let module = import::import_builtin(vm, name).map_err(|_| {
            let kind = vm.ctx.exceptions.module_not_found_error.to_owned();
            vm.new_exception_msg(kind, format!("No module named '{name}'").into())
        })?;
        return corrections::apply(name, &module, vm)
            .inspect_err(forget)
            .map(|()| module);
    }
    let globals = vm.ctx.new_dict();
    let module: PyObjectRef = vm.new_module(name, globals.clone(), None).into();
    modules.set_item(name, module.clone(), vm)?;
    if let Some(source) = source {
        let package = if source.is_package {
            name
        } else {
            inside.map_or("", |(parent, _)| parent)
        };
        globals.set_item(IN_LIBRARY, vm.new_pyobj(package), vm)?;
        run_module(name, source.text, globals, vm)
            .and_then(|_| corrections::apply(name, &module, vm))
            .inspect_err(forget)?;
    }
    if let (Some(parent), Some((_, last))) = (parent, inside) {
        parent.set_attr(vm.ctx.intern_str(last), module.clone(), vm)?;
    }
    Ok(module)
}

fn run_module(name: &str, text: &str, globals: PyDictRef, vm: &VirtualMachine) -> PyResult {
    match name {
        "math" => math::define(&globals, vm)?,
        "struct" => packing::define(&globals, vm)?,
        _ => {}
    }
    run_library_code(name, text, globals, vm)
}

/// The run's own copy.
fn builtins_for_scripts(vm: &VirtualMachine) -> PyResult {
    let names = vm.current_globals().get_item("__builtins__", vm)?;
    Ok(match names.downcast::<PyDict>() {
        Ok(names) => vm.new_module("builtins", names, None).into(),
        Err(module) => module,
    })
}

fn sys_for_scripts(vm: &VirtualMachine) -> PyResult {
    let module = vm.new_module("sys", vm.ctx.new_dict(), None);
    for name in SYS_FOR_SCRIPTS {
        module.set_attr(name, vm.sys_module.get_attr(name, vm)?, vm)?;
    }
    let other = |arguments: FuncArgs, vm: &VirtualMachine| -> PyResult {
        let name: PyStrRef = arguments.bind(vm)?;
        if name.to_string().starts_with("__") {
            return Err(vm.new_attribute_error(format!("module 'sys' has no attribute '{name}'")));
        }
        Err(refuse(format!("`sys.{name}`"), vm))
    };
    module.set_attr("__getattr__", vm.new_function("__getattr__", other), vm)?;
    Ok(module.as_object().to_owned())
}
