//! The files in `generated/` are what the compiler makes today.

use crate::support::{Sandbox, repository};

const EXAMPLES: [&str; 2] = ["hanoi.dve", "dining-table.pnml"];
const REFRESH: &str = "SPELUNK_REFRESH=1 cargo test --test cli generated";

#[test]
fn generated_files_are_fresh() {
    for (example, (emit, extension)) in EXAMPLES.into_iter().flat_map(|it| [(it, ("rust", "rs")), (it, ("ir", "ir"))]) {
        let fresh = Sandbox::new().run(&format!("compile models/{example} --emit {emit}")).exits(0).stdout;
        let path = repository("generated").join(example).with_extension(extension);
        if std::env::var_os("SPELUNK_REFRESH").is_some() {
            std::fs::write(&path, &fresh).unwrap();
        }
        let is_fresh = std::fs::read_to_string(&path).is_ok_and(|kept| kept == fresh);
        assert!(is_fresh, "{} is stale; run `{REFRESH}`", path.display());
    }
}
