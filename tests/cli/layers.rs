//! Holds the library to the layers in docs/architecture.md.

use std::collections::HashMap;
use std::path::Path;

/// The names of `store` that only some modules may use.
const RESERVED: [(&str, &[&str]); 4] = [
    ("Segment", &["store", "query"]),
    ("Column", &["store", "query"]),
    ("Columns", &["store", "query"]),
    ("Writer", &["store", "import", "change"]),
];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Each module's row in the table.
fn rows() -> HashMap<&'static str, usize> {
    let table = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with("| `"));
    let cells = table.map_while(|line| line.strip_prefix('|')?.split('|').next());
    cells.enumerate().flat_map(|(row, cell)| words(cell).map(move |module| (module, row))).collect()
}

/// The module of each name at the crate's root.
fn reexports() -> HashMap<&'static str, &'static str> {
    let statements = include_str!("../../src/lib.rs").split("\npub use ").skip(1);
    let paths = statements.filter_map(|rest| rest.split_once(';')?.0.split_once("::"));
    paths
        .flat_map(|(module, names)| words(names).filter(move |name| *name != module).map(move |name| (name, module)))
        .collect()
}

/// A file's code, without its comments and the tests at its end.
fn code(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let end = ["\n#[test]", "\n#[cfg(test)]\nmod tests {"].iter().filter_map(|start| text.find(start)).min();
    text[..end.unwrap_or(text.len())]
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Each path that starts with `crate::`, to the end of its braces if it has any.
fn crate_paths(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).map(|rest| {
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(rest.len());
        if rest[end..].starts_with('{') { rest.split(';').next().unwrap() } else { &rest[..end] }
    })
}

#[test]
fn a_module_uses_no_row_below_its_own() {
    let (rows, reexports, source) = (rows(), reexports(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let (mut faults, mut uses) = (Vec::new(), 0);
    for entry in walkdir::WalkDir::new(&source).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&source).unwrap().to_str().unwrap();
        let is_exempt = |word| ["bin", "lib", "tests", "testing", "fuzzing"].contains(&word);
        if !name.ends_with(".rs") || words(name).any(is_exempt) {
            continue;
        }
        let (module, code) = (words(name).next().unwrap(), code(&path));
        let row = rows.get(module).unwrap_or_else(|| panic!("docs/architecture.md has no row for {module}"));
        for path in crate_paths(&code) {
            let heads = if path.starts_with('{') { words(path).collect() } else { Vec::from_iter(words(path).next()) };
            for used in heads
                .into_iter()
                .map(|head| if rows.contains_key(head) { head } else { reexports.get(head).unwrap_or(&head) })
            {
                uses += 1;
                faults.extend((rows.get(used) > Some(row)).then(|| format!("{name} uses {used}")));
            }
            let reserved =
                RESERVED.iter().filter(|(word, _)| path.starts_with("store") && words(path).any(|used| used == *word));
            faults.extend(
                reserved.filter(|(_, owners)| !owners.contains(&module)).map(|(word, _)| format!("{name} uses {word}")),
            );
        }
        faults.extend(
            (module != "store" && words(&code).any(|word| word == "rusqlite")).then(|| format!("{name} uses SQL")),
        );
    }
    assert!(uses > 300, "the test no longer finds the imports");
    assert_eq!(faults, [""; 0]);
}
