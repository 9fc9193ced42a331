//! Runs scripts so that each run starts afresh, without paying for a new interpreter.
//!
//! Scripts that can only touch what they make run in the worker's own interpreter, with new globals. All
//! others run in a forked copy of the worker.

use std::cell::{Cell, RefCell};

use rustpython_vm::builtins::PyDictRef;
use rustpython_vm::gc_state::gc_state;
use rustpython_vm::scope::Scope;
use rustpython_vm::signal::user_signal_channel;
use rustpython_vm::{Interpreter, PyObjectRef, PyResult, Settings, VirtualMachine};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::failure::{self, Failure};
use super::limits::{Guard, Limits};
use super::script::{Helpers, Script};
use super::{builtins, corrections, identity, import};

/// Reference cycles are collected between runs, once they hold this much.
const GARBAGE_BYTES: isize = 64 << 20;

struct Sandbox {
    interpreter: Interpreter,
    guard: Guard,
    garbage: Cell<isize>,
}

thread_local! {
    // Never dropped: the interpreter's own thread-locals may go first.
    static SANDBOX: &'static Sandbox = Box::leak(Box::new(Sandbox::new()));
}

/// One run's names.
pub struct Run<'a> {
    pub vm: &'a VirtualMachine,
    globals: PyDictRef,
    builtins: PyDictRef,
    /// Each forms a cycle with the functions in it, so it is emptied after the run.
    helper_globals: RefCell<Vec<PyDictRef>>,
}

/// Calls `work` with a new [`Run`], in which it may execute `scripts`.
pub fn run<T: Serialize + DeserializeOwned>(
    scripts: &[Script],
    helpers: Option<&Helpers>,
    limits: Limits,
    work: impl FnOnce(&Run) -> PyResult<T>,
) -> Result<T, Failure> {
    let sandbox = SANDBOX.with(|sandbox| *sandbox);
    // Loading is slow, so it is done once and outside the limits. The script's own `import` reports errors.
    sandbox.interpreter.enter(|vm| {
        _ = helpers.map(|helpers| helpers.load(vm));
        scripts
            .iter()
            .flat_map(|script| &script.imports)
            .for_each(|name| _ = import::load(name, vm));
    });
    if scripts.iter().all(|script| script.self_contained) {
        return sandbox.run(limits, work);
    }
    #[cfg(unix)]
    return super::fork::in_copy(|| {
        sandbox.guard.start_watching();
        sandbox.run(limits, work)
    })
    .unwrap_or_else(|error| Err(failure::Cause::Internal(error.to_string()).into()));
    #[cfg(not(unix))]
    Sandbox::new().run(limits, work)
}

impl Sandbox {
    fn new() -> Self {
        let mut settings = Settings::default();
        settings.hash_seed = Some(0);
        settings.ignore_environment = true;
        // When a collection runs, and so a `__del__`, would depend on the runs before.
        gc_state().disable();
        let (interrupt, interrupts) = user_signal_channel();
        let guard = Guard::new(interrupt);
        let builder = Interpreter::builder(settings);
        let hidden = import::hidden_modules(&builder.ctx);
        let interpreter = builder
            .add_native_modules(&hidden)
            .init_hook(|vm| vm.set_user_signal_channel(interrupts))
            .build();
        interpreter.enter(|vm| {
            identity::hide_addresses(vm);
            corrections::count_arguments(vm);
            let mend = |()| corrections::apply("builtins", &vm.builtins.clone().into(), vm);
            let started = import::install(vm)
                .and_then(|()| builtins::install(vm))
                .and_then(mend);
            started
                .map_err(|exception| Failure::of(&exception, vm))
                .expect("the interpreter starts");
        });
        Self {
            interpreter,
            guard,
            garbage: Cell::new(0),
        }
    }

    fn run<T>(&self, limits: Limits, work: impl FnOnce(&Run) -> PyResult<T>) -> Result<T, Failure> {
        self.interpreter.enter(|vm| {
            let (result, left_over) = self.guard.within(limits, || {
                // Loading the modules may have left one.
                failure::take_refusal();
                let run = Run::new(vm).map_err(|exception| Failure::of(&exception, vm))?;
                let result = work(&run).map_err(|exception| Failure::of(&exception, vm));
                let refusal = failure::take_refusal();
                run.globals.clear();
                run.builtins.clear();
                run.helper_globals
                    .take()
                    .iter()
                    .for_each(|globals| globals.clear());
                identity::forget();
                refusal.map_or(result, Err)
            });
            self.garbage.set(self.garbage.get() + left_over);
            if self.garbage.get() > GARBAGE_BYTES {
                self.garbage.set(0);
                self.guard.within(limits, || gc_state().collect_force(2));
            }
            // A generator that was left unfinished may have run its `finally` since.
            builtins::take_printed();
            result
        })
    }
}

impl<'a> Run<'a> {
    fn new(vm: &'a VirtualMachine) -> PyResult<Self> {
        let (globals, builtins) = (vm.ctx.new_dict(), builtins::for_scripts(vm)?);
        globals.set_item("__builtins__", builtins.clone().into(), vm)?;
        Ok(Self {
            vm,
            globals,
            builtins,
            helper_globals: RefCell::default(),
        })
    }

    /// Sets a global.
    pub fn set(&self, name: &str, value: impl Into<PyObjectRef>) -> PyResult<()> {
        self.globals.set_item(name, value.into(), self.vm)
    }

    /// Adds a built-in name, which `globals()` does not list.
    pub fn provide(&self, name: &str, value: impl Into<PyObjectRef>) -> PyResult<()> {
        self.builtins.set_item(name, value.into(), self.vm)
    }

    /// Provides what `helpers` list in `__all__`. They have `globals` to themselves, so a script that reuses
    /// one of their names breaks no other.
    pub fn provide_all(&self, helpers: &Helpers, globals: &PyDictRef) -> PyResult<()> {
        let vm = self.vm;
        self.helper_globals.borrow_mut().push(globals.clone());
        vm.run_code_obj(
            helpers.load(vm),
            Scope::with_builtins(None, globals.clone(), vm),
        )?;
        let names = globals.get_item("__all__", vm)?;
        for name in vm.extract_elements_with(&names, Ok)? {
            self.builtins
                .set_item(&*name, globals.get_item(&*name, vm)?, vm)?;
        }
        Ok(())
    }

    pub fn execute(&self, script: &Script) -> PyResult {
        self.vm.run_code_obj(
            script.load(self.vm),
            Scope::with_builtins(None, self.globals.clone(), self.vm),
        )
    }

    pub fn import(&self, module: &str) -> PyResult {
        import::load(module, self.vm)
    }

    /// What has been printed so far.
    pub fn printed(&self) -> String {
        builtins::take_printed()
    }
}
