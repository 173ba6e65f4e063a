use std::{fs, path::Path};

fn sources(folder: &Path, found: &mut Vec<(String, String)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            sources(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push((path.display().to_string(), fs::read_to_string(path).unwrap()));
        }
    }
}

#[test]
fn imports_go_one_way() {
    let forbidden: [(&[&str], &[&str]); 4] = [
        (&["pipeline"], &["cli"]),
        (&["read", "write", "report"], &["cli", "pipeline"]),
        (&["method"], &["cli", "pipeline", "read", "write", "report"]),
        (&["data", "kernel"], &["cli", "pipeline", "read", "write", "report", "method"]),
    ];
    for (layers, above) in forbidden {
        let mut files = Vec::new();
        for layer in layers {
            sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer), &mut files);
        }
        for (path, text) in files {
            let code = text.split("#[cfg(test)]").next().unwrap();
            let imports = code.split("use crate::").skip(1).map(|rest| rest.split(';').next().unwrap());
            for import in imports {
                for name in above {
                    let is_imported =
                        import.split(['{', ',']).any(|item| item.trim().starts_with(&format!("{name}::")));
                    assert!(!is_imported, "{path} imports {name}");
                }
            }
        }
    }
}
