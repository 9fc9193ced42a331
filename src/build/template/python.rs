//! Runs a template's Python in the sandbox.

use std::cell::RefCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::error::{ExpandError, ExpandFault};
use super::expansion::TooLarge;
use super::names::PRELUDE;
use super::reader::{Content, KEEP, Line};
use super::translate::{TEMPLATE, TO_TEXT, Translation, WRITE, is_plain, joins};
use super::{Expansion, ExpansionJob, explain};
use crate::build::variants::{Parameters, Value};
use crate::support::diagnostic::Diagnostic;
use crate::support::limits;
use crate::support::python::{
    self, Failure, Helpers, Limits, PosArgs, PyObjectRef, PyResult, PyStrRef, Run, Script,
    VirtualMachine,
};

const LIMITS: Limits = Limits {
    time: limits::TEMPLATE_TIME,
    memory: limits::TEMPLATE_MEMORY,
};

thread_local! {
    static HELPERS: &'static Helpers = Box::leak(Box::new(Helpers::new(PRELUDE)));
}

pub struct PythonTemplate {
    lines: Rc<[Line]>,
    translation: Rc<Translation>,
    /// The user's preludes, then the template. None for a template that is all text.
    scripts: Vec<Script>,
}

/// What a run has written.
#[derive(Default, Serialize, Deserialize)]
struct Sheet {
    expansion: Expansion,
    /// The template line at which the text grew too large.
    overflow: Option<u32>,
}

impl PythonTemplate {
    pub fn parse(job: &ExpansionJob) -> Result<Self, ExpandError> {
        let lines = job.lines().map_err(|report| ExpandError {
            report: report.into(),
            kind: ExpandFault::Syntax,
        })?;
        let translation = Translation::of(&lines);
        let mut scripts = Vec::new();
        if !lines.iter().all(is_plain) {
            let preludes = (1..).zip(job.preludes.iter().map(|prelude| &prelude.text));
            for (number, text) in preludes.chain([(TEMPLATE, &translation.code)]) {
                scripts.push(
                    Script::statements(text, number).map_err(|failure| explain(job, &failure))?,
                );
            }
        }
        Ok(Self {
            lines: lines.into(),
            translation: translation.into(),
            scripts,
        })
    }

    pub fn run(&self, job: &ExpansionJob) -> Result<Expansion, ExpandError> {
        let sheet = self.fill(job).map_err(|failure| explain(job, &failure))?;
        match sheet.overflow {
            Some(line) => Err(Diagnostic::new(TooLarge).at(job.template.line(line)).into()),
            None => Ok(sheet.expansion),
        }
    }

    fn fill(&self, job: &ExpansionJob) -> Result<Sheet, Failure> {
        let parameters = &job.parameters;
        let Some((template, preludes)) = self.scripts.split_last() else {
            let mut sheet = Sheet::default();
            sheet.write(&self.lines, &[]);
            return Ok(sheet);
        };
        let helpers = HELPERS.with(|helpers| *helpers);
        python::run(&self.scripts, Some(helpers), LIMITS, |run| {
            let sheet = Rc::new(RefCell::new(Sheet::default()));
            self.provide_names(run, helpers, parameters, &sheet)?;
            if job.is_expression {
                let (name, own) = (job.template.name.clone(), sheet.clone());
                let keep = move |result: PyObjectRef, vm: &VirtualMachine| -> PyResult<()> {
                    own.borrow_mut().expansion.computed =
                        vec![(name.clone(), python::value(&result, vm)?)];
                    Ok(())
                };
                run.provide(KEEP, python::function(KEEP, keep, run.vm))?;
            }
            for prelude in preludes {
                run.execute(prelude)?;
            }
            for (name, value) in parameters {
                run.set(name, python::object(value, run.vm)?)?;
            }
            let result = run.execute(template);
            let mut sheet = sheet.take();
            sheet.expansion.printed = run.printed().lines().map(str::to_owned).collect();
            if sheet.overflow.is_some() {
                Ok(sheet)
            } else {
                result.map(|_| sheet)
            }
        })
    }

    fn provide_names(
        &self,
        run: &Run,
        helpers: &Helpers,
        parameters: &Parameters,
        sheet: &Rc<RefCell<Sheet>>,
    ) -> PyResult<()> {
        let vm = run.vm;
        let (lines, own) = (self.lines.clone(), sheet.clone());
        let write = move |first: usize, values: PosArgs<PyStrRef>, vm: &VirtualMachine| {
            let values = values.into_vec();
            let texts: Vec<&str> = values
                .iter()
                .map(|value| python::utf8(value, vm))
                .collect::<PyResult<_>>()?;
            own.borrow_mut()
                .write(lines.get(first..).unwrap_or_default(), &texts);
            own.borrow().stop_if_full(vm)
        };
        run.provide(WRITE, python::function(WRITE, write, vm))?;
        run.provide(TO_TEXT, vm.ctx.types.str_type.to_owned())?;

        let (translation, own) = (self.translation.clone(), sheet.clone());
        let write_text = move |text: PyStrRef, vm: &VirtualMachine| -> PyResult<usize> {
            own.borrow_mut()
                .push(python::utf8(&text, vm)?, running_line(&translation));
            own.borrow().stop_if_full(vm).map(|()| text.char_len())
        };
        run.provide(
            "OUT_STREAM",
            python::stream(python::function("write", write_text, vm), vm)?,
        )?;

        let (translation, own) = (self.translation.clone(), sheet.clone());
        let device_lacks = move |name: PyStrRef| {
            own.borrow_mut()
                .expansion
                .device_lacks
                .insert((running_line(&translation), name.to_string()));
        };
        let private = vm.ctx.new_dict();
        private.set_item(
            "_device_lacks",
            python::function("device_has", device_lacks, vm),
            vm,
        )?;
        let own = parameters.clone();
        let all = move |vm: &VirtualMachine| {
            python::object(
                &Value::Dict(
                    own.iter()
                        .map(|(name, value)| (name.as_str().into(), value.clone()))
                        .collect(),
                ),
                vm,
            )
        };
        private.set_item("_parameters", python::function("parameters", all, vm), vm)?;
        run.provide_all(helpers, &private)
    }
}

/// The template's line that is running, or 0.
fn running_line(translation: &Translation) -> u32 {
    let place = python::places_now()
        .into_iter()
        .find(|place| place.script == TEMPLATE);
    place
        .and_then(|place| translation.origin(place.line))
        .map_or(0, |origin| origin.line)
}

impl Sheet {
    /// Writes the first of `lines` with these values in its holes, and the plain lines that follow it in its block.
    fn write(&mut self, lines: &[Line], values: &[&str]) {
        let following = lines
            .windows(2)
            .take_while(|pair| joins(&pair[0], &pair[1]))
            .map(|pair| &pair[1]);
        let mut values = values.iter();
        for line in lines.first().into_iter().chain(following) {
            let Content::Text { literals, .. } = &line.content else {
                continue;
            };
            for literal in literals {
                self.push(literal, line.number);
                self.push(values.next().unwrap_or(&""), line.number);
            }
            self.push("\n", line.number);
        }
    }

    fn push(&mut self, text: &str, line: u32) {
        if self.expansion.push(text, line).is_err() {
            self.overflow.get_or_insert(line);
        }
    }

    fn stop_if_full(&self, vm: &VirtualMachine) -> PyResult<()> {
        self.overflow
            .map_or(Ok(()), |_| Err(vm.new_overflow_error(TooLarge.to_string())))
    }
}
