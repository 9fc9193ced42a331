//! Rewrites `a % b` to a call of the prelude's `_kiln_percent`: the sandbox has no `%` for strings.

use std::ops::Range;

use ruff_python_ast::visitor::{Visitor, walk_expr, walk_stmt};
use ruff_python_ast::{Expr, Operator, Stmt};
use ruff_text_size::Ranged;

/// Keeps every line where it was. Code that does not parse is left for the sandbox to report.
pub fn rewrite(code: &str) -> String {
    let mut rewriter = Rewriter { code, edits: Vec::new() };
    if let Ok(parsed) = ruff_python_parser::parse_module(code) {
        rewriter.visit_body(parsed.suite());
    }
    // Stable, so that of two edits at one place the outer expression's opens first and closes last.
    rewriter.edits.sort_by_key(|(range, _)| range.start);
    let (mut out, mut from) = (String::new(), 0);
    for (range, text) in rewriter.edits {
        out.extend([&code[from..range.start], &text]);
        from = range.end;
    }
    out + &code[from..]
}

struct Rewriter<'a> {
    code: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

impl Rewriter<'_> {
    fn insert(&mut self, at: usize, text: &str) {
        self.edits.push((at..at, text.to_owned()));
    }

    /// Where the operator stands after `left`, past brackets and comments.
    fn operator(&self, left: &Expr) -> usize {
        let mut in_comment = false;
        let found = self.code[left.end().to_usize()..].find(|c| {
            in_comment = (in_comment || c == '#') && c != '\n';
            c == '%' && !in_comment
        });
        left.end().to_usize() + found.unwrap_or(0)
    }
}

impl<'a> Visitor<'a> for Rewriter<'_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::BinOp(binary) if binary.op == Operator::Mod => {
                let start = expr.start().to_usize();
                // `return"%d"%x` needs a space; the start of a statement must not get one.
                let joined = self.code[..start].ends_with(char::is_alphanumeric);
                self.insert(start, if joined { " _kiln_percent(" } else { "_kiln_percent(" });
                self.visit_expr(&binary.left);
                let at = self.operator(&binary.left);
                self.edits.push((at..at + 1, ",".into()));
                self.visit_expr(&binary.right);
                self.insert(expr.end().to_usize(), ")");
            }
            _ => walk_expr(self, expr),
        }
    }

    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        match stmt {
            Stmt::AugAssign(assign) if assign.op == Operator::Mod && assign.target.is_name_expr() => {
                let at = self.operator(&assign.target);
                self.edits
                    .push((at..at + 2, format!("= _kiln_percent({}, (", &self.code[assign.target.range()])));
                self.visit_expr(&assign.value);
                self.insert(stmt.end().to_usize(), "))");
            }
            _ => walk_stmt(self, stmt),
        }
    }
}
