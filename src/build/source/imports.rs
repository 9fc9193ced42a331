//! Reads Slang's `import` and `__include` declarations.

/// One declaration, which stands at the start of its line.
pub struct Import<'a> {
    /// As it is written: `lights.point_light`, or a path in quotes.
    pub target: &'a str,
}

impl<'a> Import<'a> {
    /// `line` must hold no comment.
    pub fn on(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        let line = line
            .strip_prefix("__exported ")
            .unwrap_or(line)
            .trim_start();
        let rest = ["import", "__import", "__include"]
            .iter()
            .find_map(|keyword| line.strip_prefix(keyword))?;
        let target = rest.split_once(';')?.0.trim();
        let is_dotted = rest.starts_with([' ', '\t'])
            && target
                .chars()
                .all(|c| c.is_alphanumeric() || "_.".contains(c));
        let import = Self { target };
        (import.path().is_some() || (is_dotted && !target.is_empty())).then_some(import)
    }

    pub fn path(&self) -> Option<&'a str> {
        self.target.strip_prefix('"')?.strip_suffix('"')
    }

    /// The files that it may mean, the preferred one first. Slang takes an underscore for a hyphen too.
    pub fn files(&self) -> Vec<String> {
        let stem = match self.path() {
            Some(path) => path.strip_suffix(".slang").unwrap_or(path).to_owned(),
            None => self.target.replace('.', "/"),
        };
        let mut files =
            Vec::from([stem.clone(), stem.replace('_', "-")].map(|stem| stem + ".slang"));
        files.dedup();
        files
    }
}

#[cfg(test)]
mod tests {
    use super::Import;

    #[test]
    fn an_import_names_files() {
        let files = |line| Import::on(line).map(|import| import.files().join(" "));
        assert_eq!(files("import util;").unwrap(), "util.slang");
        assert_eq!(
            files(" __exported import a.b_c ;").unwrap(),
            "a/b_c.slang a/b-c.slang"
        );
        assert_eq!(
            files("__include \"../part.slang\";").unwrap(),
            "../part.slang"
        );
        assert_eq!(files("importance;"), None);
        assert_eq!(files("import = 3;"), None);
    }
}
