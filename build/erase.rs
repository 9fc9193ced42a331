//! Overwrites functions of a compiled library with zeros, and with them the constants that nothing else uses.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use object::read::archive::ArchiveFile;
use object::{
    Architecture, Object, ObjectSection, ObjectSymbol, Relocation, RelocationKind,
    RelocationTarget, Section, SectionIndex, SectionKind, SymbolKind,
};

use crate::Result;

/// An offset in a section.
type Place = (SectionIndex, u64);

/// The functions are those whose symbols hold one of `names`. Nothing may call them afterwards.
pub fn functions(library: &Path, names: &[&str]) -> Result<()> {
    let mut file = File::options().read(true).write(true).open(library)?;
    // Cargo compiles the programs side by side.
    file.lock()?;
    let modified = file.metadata()?.modified()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;

    let mut ranges = Vec::new();
    for member in ArchiveFile::parse(&*bytes)?.members() {
        let member = member?;
        if member.name().ends_with(b".o") {
            let start = member.file_range().0;
            let found = to_erase(&object::File::parse(member.data(&*bytes)?)?, names)?;
            ranges.extend(found.iter().map(|at| start + at.start..start + at.end));
        }
    }
    if ranges.is_empty() {
        return Err(format!("no function's name holds one of {names:?}").into());
    }
    for range in ranges {
        file.seek(SeekFrom::Start(range.start))?;
        file.write_all(&vec![0; (range.end - range.start) as usize])?;
    }
    // Cargo would otherwise build again all that uses the library.
    Ok(file.set_modified(modified)?)
}

/// The ranges of the object's bytes.
fn to_erase(object: &object::File, names: &[&str]) -> Result<Vec<Range<u64>>> {
    let is_named = |symbol: &object::Symbol| {
        let text = symbol.name().unwrap_or_default();
        symbol.kind() == SymbolKind::Text && names.iter().any(|name| text.contains(name))
    };
    let mut code = Vec::new();
    for symbol in object.symbols().filter(is_named) {
        let Some((section, start)) = place_of(object, &symbol) else {
            continue;
        };
        let functions = object
            .symbols()
            .filter(|other| other.kind() == SymbolKind::Text);
        let places = functions.filter_map(|other| place_of(object, &other));
        let later = places.filter(|place| place.0 == section && place.1 > start);
        let size = object.section_by_index(section)?.size();
        code.push((
            section,
            start..later.map(|place| place.1).min().unwrap_or(size),
        ));
    }
    if code.is_empty() {
        return Ok(Vec::new());
    }

    let mut ranges = Vec::new();
    for (index, starts) in starts_of_constants(object, &code) {
        let section = object.section_by_index(index)?;
        let is_constant = matches!(
            section.kind(),
            SectionKind::ReadOnlyData | SectionKind::ReadOnlyString
        );
        let ends = starts.keys().skip(1).copied().chain([section.size()]);
        for ((&start, &users), end) in starts.iter().zip(ends) {
            if is_constant && users == Users::Function {
                ranges.extend(in_file(&section, start..end));
            }
        }
    }
    for (index, range) in code {
        let section = object.section_by_index(index)?;
        let parts = without_relocations(object, &section, range);
        ranges.extend(parts.into_iter().flat_map(|part| in_file(&section, part)));
    }
    Ok(ranges)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Users {
    None,
    Function,
    Others,
}

/// A constant starts wherever something points, or a symbol stands. It ends where the next one starts.
fn starts_of_constants(
    object: &object::File,
    code: &[(SectionIndex, Range<u64>)],
) -> HashMap<SectionIndex, BTreeMap<u64, Users>> {
    let mut starts: HashMap<_, BTreeMap<_, _>> = HashMap::new();
    let mut note = |(section, offset): Place, users: Users| {
        let known = starts
            .entry(section)
            .or_default()
            .entry(offset)
            .or_insert(users);
        *known = users.max(*known);
    };
    for symbol in object.symbols() {
        if let Some(place) = place_of(object, &symbol) {
            note(
                place,
                if symbol.is_global() {
                    Users::Others
                } else {
                    Users::None
                },
            );
        }
    }
    for section in object.sections() {
        for (offset, relocation) in section.relocations() {
            let is_own = code
                .iter()
                .any(|own| own.0 == section.index() && own.1.contains(&offset));
            if let Some(place) = target_of(object, &section, offset, &relocation) {
                note(
                    place,
                    if is_own {
                        Users::Function
                    } else {
                        Users::Others
                    },
                );
            }
        }
    }
    starts
}

fn place_of(object: &object::File, symbol: &object::Symbol) -> Option<Place> {
    let section = object.section_by_index(symbol.section_index()?).ok()?;
    Some((section.index(), symbol.address() - section.address()))
}

fn target_of(
    object: &object::File,
    section: &Section,
    offset: u64,
    relocation: &Relocation,
) -> Option<Place> {
    let RelocationTarget::Symbol(symbol) = relocation.target() else {
        return None;
    };
    let symbol = object.symbol_by_index(symbol).ok()?;
    let (target, start) = place_of(object, &symbol)?;
    if symbol.kind() != SymbolKind::Section {
        return Some((target, start));
    }
    let mut addend = relocation.addend();
    if relocation.has_implicit_addend() {
        let field = section.data().ok()?.get(offset as usize..)?.first_chunk()?;
        addend += i64::from(i32::from_le_bytes(*field));
    }
    // An instruction of x86 counts from its own end.
    if object.architecture() == Architecture::X86_64
        && relocation.kind() == RelocationKind::Relative
    {
        addend += 4;
    }
    Some((
        target,
        start
            .saturating_add_signed(addend)
            .min(object.section_by_index(target).ok()?.size()),
    ))
}

/// The linker reads the word that it relocates, and all the instructions of an access to a thread's variable.
fn without_relocations(
    object: &object::File,
    section: &Section,
    code: Range<u64>,
) -> Vec<Range<u64>> {
    let is_thread_local = |relocation: &Relocation| match relocation.target() {
        RelocationTarget::Symbol(symbol) => object
            .symbol_by_index(symbol)
            .is_ok_and(|symbol| symbol.kind() == SymbolKind::Tls),
        _ => false,
    };
    let own = section
        .relocations()
        .filter(|(offset, _)| code.contains(offset));
    let mut kept =
        Vec::from_iter(
            own.map(|(offset, relocation)| match is_thread_local(&relocation) {
                true => (offset.saturating_sub(4), offset + 12),
                false => (offset, offset + 4),
            }),
        );
    kept.sort_unstable();
    let mut parts = Vec::new();
    let mut from = code.start;
    for (start, end) in kept.into_iter().chain([(code.end, code.end)]) {
        parts.push(from..start);
        from = from.max(end);
    }
    parts
}

fn in_file(section: &Section, range: Range<u64>) -> Option<Range<u64>> {
    let (start, _) = section.file_range().filter(|_| !range.is_empty())?;
    Some(start + range.start..start + range.end)
}
