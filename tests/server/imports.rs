//! Imports point down the list of layers, never up.

use std::fs;
use std::path::Path;

use crate::support::files;

const LAYERS: &[&str] = &[
    "cli",
    "web",
    "slack",
    "actions",
    "backup",
    "gateway",
    "runtime",
    "providers",
    "knowledge",
    "tools",
    "store",
    "net",
    "domain",
];

#[test]
fn no_layer_imports_from_above() {
    let (source, rank) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), |name: &str| LAYERS.iter().position(|layer| *layer == name));
    for file in files(&source).iter().filter(|file| file.extension().is_some_and(|extension| extension == "rs")) {
        let path: Vec<_> = file.strip_prefix(&source).unwrap().iter().map(|part| part.to_str().unwrap()).collect();
        if ["lib.rs", "main.rs"].contains(&path[0]) {
            continue;
        }
        let (own, text) = (rank(path[0]).expect("a layer is not on the list"), fs::read_to_string(file).unwrap());
        let depth = path.len() - usize::from(path.ends_with(&["mod.rs"]));
        // Anything but `crate::layer` would hide where an import leads.
        let mut outward = text.split("#[cfg(test)]").take(1).filter(|code| code.contains(&"super::".repeat(depth)));
        assert!(outward.next().is_none(), "{path:?} leaves its layer by `super`");
        for after in text.split("crate::").skip(1) {
            let group = after.strip_prefix('{').and_then(|group| group.split_once('}'));
            for import in group.map_or(vec![after], |(group, _)| group.split(", ").collect()) {
                let target = import.split(|each: char| !each.is_alphanumeric()).next().unwrap();
                assert!(rank(target).is_some_and(|other| other >= own), "{path:?} imports from `{target}`");
            }
        }
    }
}

#[test]
fn the_channels_crate_knows_no_database_and_no_gateway() {
    let manifest: toml::Table = include_str!("../../channels/Cargo.toml").parse().unwrap();
    let is_foreign = |name: &&String| ["diesel", "sqlite", "postgres", "sotto", "actix"].iter().any(|word| name.contains(word));
    assert_eq!(manifest["dependencies"].as_table().unwrap().keys().find(is_foreign), None);
}
