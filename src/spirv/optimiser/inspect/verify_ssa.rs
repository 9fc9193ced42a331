//! Checks the rules of an optimised function: its bodies end, its edges fit their joins, and each value is defined on
//! every path to its uses.

use rustc_hash::FxHashMap;

use crate::spirv::binary::Id;
use crate::spirv::optimiser::ssa::{
    Construct, EdgeKey, Form, JoinKey, OpKey, Origin, Ssa, SsaFunction, Statement, Statements,
};
use crate::spirv::optimiser::table::{Table, key};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BrokenSsa {
    #[error("a body does not end with the one statement that leaves it")]
    Ending,
    #[error("an edge leads to no construct around it")]
    StrayEdge,
    #[error("a join lists other edges than those that lead to it")]
    EdgesOfJoin,
    #[error("an edge passes the wrong number of values")]
    ArgumentCount,
    #[error("an edge passes {0}, which has the wrong type")]
    ArgumentType(Id),
    #[error("{0} is used where it may not have been defined")]
    NotDominated(Id),
    #[error("{0} is defined twice")]
    DefinedTwice(Id),
}

type Verdict<T = ()> = Result<T, BrokenSsa>;

key! {
    /// A stretch of code that is entered only at its start. Each comes after the one that dominates it.
    Stretch
}

struct Arrival {
    edge: EdgeKey,
    from: Stretch,
}

struct SsaVerifier<'a> {
    ssa: &'a Ssa<'a>,
    dominators: Table<Stretch, Option<Stretch>>,
    here: Stretch,
    homes: FxHashMap<Id, Stretch>,
    /// The edges so far of each join that may be jumped to from here.
    open: FxHashMap<JoinKey, Vec<Arrival>>,
}

pub fn verify_ssa(ssa: &Ssa, function: &SsaFunction) -> Verdict {
    let mut dominators = Table::default();
    let mut verifier = SsaVerifier {
        ssa,
        here: dominators.push(None),
        dominators,
        homes: FxHashMap::default(),
        open: FxHashMap::default(),
    };
    for &op in function.parameters.iter().chain(&function.variables) {
        verifier.op(op)?;
    }
    verifier.body(&function.body)
}

impl SsaVerifier<'_> {
    fn start_below(&mut self, dominator: Stretch) {
        self.here = self.dominators.push(Some(dominator));
    }

    fn common_dominator(&self, mut a: Stretch, mut b: Stretch) -> Stretch {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.dominators[*later].expect("only the first stretch has no dominator");
        }
        a
    }

    fn define(&mut self, value: Id) -> Verdict {
        self.homes
            .insert(value, self.here)
            .map_or(Ok(()), |_| Err(BrokenSsa::DefinedTwice(value)))
    }

    fn use_value(&self, value: Id) -> Verdict {
        let value = self.ssa.resolved(value);
        let is_available = match self.ssa.origin(value) {
            Origin::Declared(_) => true,
            // Of the input, only the globals have types here.
            Origin::Input => {
                self.ssa.type_of(value).is_some() || self.ssa.index.pointee(value).is_none()
            }
            _ => self
                .homes
                .get(&value)
                .is_some_and(|&home| self.common_dominator(home, self.here) == home),
        };
        is_available
            .then_some(())
            .ok_or(BrokenSsa::NotDominated(value))
    }

    fn op(&mut self, op: OpKey) -> Verdict {
        self.ssa
            .operands(op)
            .try_for_each(|operand| self.use_value(operand))?;
        self.ssa
            .result(op)
            .map_or(Ok(()), |result| self.define(result))
    }

    fn edge(&mut self, key: EdgeKey) -> Verdict {
        let edge = &self.ssa.edges[key];
        let parameters = &self.ssa.joins[edge.join].parameters;
        if edge.arguments.len() != parameters.len() {
            return Err(BrokenSsa::ArgumentCount);
        }
        for (&argument, &parameter) in edge.arguments.iter().zip(parameters) {
            self.use_value(argument)?;
            if self.ssa.type_of(argument) != self.ssa.type_of(parameter) {
                return Err(BrokenSsa::ArgumentType(argument));
            }
        }
        let arrivals = self.open.get_mut(&edge.join).ok_or(BrokenSsa::StrayEdge)?;
        arrivals.push(Arrival {
            edge: key,
            from: self.here,
        });
        Ok(())
    }

    /// Takes no further edge to a join, and gives the stretch that dominates it if it is ever reached.
    fn close(&mut self, join: JoinKey) -> Verdict<Option<Stretch>> {
        let arrivals = self.open.remove(&join).unwrap_or_default();
        let mut found = Vec::from_iter(arrivals.iter().map(|it| it.edge));
        let mut listed = self.ssa.joins[join].edges.clone();
        found.sort_unstable();
        listed.sort_unstable();
        if found != listed {
            return Err(BrokenSsa::EdgesOfJoin);
        }
        Ok(arrivals
            .iter()
            .map(|it| it.from)
            .reduce(|a, b| self.common_dominator(a, b)))
    }

    fn define_parameters(&mut self, join: JoinKey) -> Verdict {
        self.ssa.joins[join]
            .parameters
            .iter()
            .try_for_each(|&it| self.define(it))
    }

    /// Goes on from a join, and gives whether any edge leads to it.
    fn arrive(&mut self, join: JoinKey) -> Verdict<bool> {
        let Some(dominator) = self.close(join)? else {
            return Ok(false);
        };
        self.start_below(dominator);
        self.define_parameters(join).map(|()| true)
    }

    fn body(&mut self, body: &Statements) -> Verdict {
        let mut has_ended = false;
        for statement in body {
            if has_ended {
                return Err(BrokenSsa::Ending);
            }
            has_ended = !self.statement(statement)?;
        }
        has_ended.then_some(()).ok_or(BrokenSsa::Ending)
    }

    /// Gives whether control goes on to the next statement.
    fn statement(&mut self, statement: &Statement) -> Verdict<bool> {
        match *statement {
            Statement::Op(op) => return self.op(op).map(|()| true),
            Statement::Construct(ref construct) => return self.construct(construct),
            Statement::Stop(op) => self.op(op)?,
            Statement::Jump(edge) => self.edge(edge)?,
            Statement::Latch { back, test } => {
                self.edge(back)?;
                if let Some(test) = test {
                    self.use_value(test.condition)?;
                    self.edge(test.out)?;
                }
            }
        }
        Ok(false)
    }

    fn construct(&mut self, construct: &Construct) -> Verdict<bool> {
        let header = self.here;
        self.open.extend(
            self.ssa
                .joins_of(construct)
                .into_iter()
                .map(|join| (join, Vec::new())),
        );
        construct
            .form
            .chooser()
            .map_or(Ok(()), |chooser| self.use_value(chooser))?;
        match &construct.form {
            Form::If { arms, .. } => {
                for arm in arms {
                    self.start_below(header);
                    self.body(arm)?;
                }
            }
            Form::Switch { cases, .. } => {
                cases.iter().try_for_each(|case| self.edge(case.entry))?;
                for case in cases {
                    self.arrive(self.ssa.edges[case.entry].join)?;
                    self.body(&case.body)?;
                }
            }
            Form::Loop {
                entry,
                body,
                next,
                continuing,
                ..
            } => {
                let top = self.ssa.edges[*entry].join;
                self.edge(*entry)?;
                self.start_below(header);
                self.define_parameters(top)?;
                self.body(body)?;
                match self.arrive(*next)? {
                    true => self.body(continuing)?,
                    false if continuing.is_empty() => {}
                    false => return Err(BrokenSsa::Ending),
                }
                self.close(top)?;
            }
        }
        self.arrive(construct.exit)
    }
}
