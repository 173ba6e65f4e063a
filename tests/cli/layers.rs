//! Imports go one way between the folders of `src/`, tests included.

use std::{collections::BTreeMap, fs, path::Path};

/// A folder may import only from later lines.
const LAYERS: [&[&str]; 7] = [
    &["cli"],
    &["analysis"],
    &["pipeline"],
    &["read", "report", "method"],
    &["write"],
    &["data"],
    &["kernel"],
];

type Module = Vec<String>;

fn root() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Each file's module, and its text less the comments.
fn sources(module: Module, found: &mut Vec<(Module, String)>) {
    for path in fs::read_dir(root().join(module.join("/"))).unwrap().map(|entry| entry.unwrap().path()) {
        let inner = [module.clone(), vec![path.file_stem().unwrap().to_str().unwrap().to_owned()]].concat();
        if path.is_dir() {
            sources(inner, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            found.push((if path.ends_with("mod.rs") { module.clone() } else { inner }, code));
        }
    }
}

/// Adds the paths of the tree at the start of `text`, such as `a::{b, c::d}`, and gives what follows it.
fn read_tree<'a>(text: &'a str, mut path: Module, found: &mut Vec<Module>) -> &'a str {
    let mut text = text.trim_start();
    if let Some(inner) = text.strip_prefix('{') {
        text = inner;
        loop {
            text = read_tree(text, path.clone(), found);
            let end = text.find([',', '}']).unwrap();
            let is_last = text[end..].starts_with('}');
            text = &text[end + 1..];
            if is_last {
                return text;
            }
        }
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    match name {
        "super" => drop(path.pop()),
        _ => path.push(name.to_owned()),
    }
    match rest.strip_prefix("::") {
        Some(rest) => read_tree(rest, path, found),
        None => {
            found.push(path);
            rest
        }
    }
}

/// Every path that `code` begins with `crate::` or `super::`, in a `use` or anywhere else.
fn paths_in(module: &Module, code: &str) -> Vec<Module> {
    let mut found = Vec::new();
    for (at, start) in code.match_indices("crate::") {
        read_tree(&code[at + start.len()..], Vec::new(), &mut found);
    }
    let is_first = |&(at, _): &(usize, &str)| !code[..at].ends_with("::") && !code[..at].ends_with("::{");
    for (at, _) in code.match_indices("super::").filter(is_first) {
        read_tree(&code[at..], module.clone(), &mut found);
    }
    found
}

/// Each import between two folders with the same parent, and a file that makes it.
fn imports() -> BTreeMap<[String; 2], String> {
    let (mut files, mut imports) = (Vec::new(), BTreeMap::new());
    sources(Vec::new(), &mut files);
    for (module, code) in files {
        for path in paths_in(&module, &code) {
            let Some(fork) = module.iter().zip(&path).position(|(a, b)| a != b) else { continue };
            let folders = [&module, &path].map(|side| side[..=fork].join("/"));
            if folders
                .iter()
                .all(|folder| !folder.is_empty() && !folder.ends_with('/') && root().join(folder).is_dir())
            {
                imports.insert(folders, module.join("/"));
            }
        }
    }
    imports
}

#[test]
fn imports_go_down_the_layers() {
    let layer = |folder: &String| LAYERS.iter().position(|layer| layer.contains(&folder.as_str())).unwrap();
    let imports = imports();
    assert!(imports.contains_key(&["cli".into(), "analysis".into()]));
    for ([from, to], file) in imports.iter().filter(|([from, _], _)| !from.contains('/')) {
        assert!(layer(from) < layer(to), "{file} imports {to}");
    }
}

#[test]
fn no_folders_import_each_other_in_a_circle() {
    let imports = imports();
    assert!(imports.contains_key(&["analysis/vae".into(), "analysis/pca".into()]));
    // A folder that imports none of those left lies on no circle.
    let mut left: Vec<&[String; 2]> = imports.keys().collect();
    while let Some(end) = left.iter().position(|[_, to]| left.iter().all(|[from, _]| from != to)) {
        left.remove(end);
    }
    assert!(left.is_empty(), "{left:?}");
}
