//! Records the target, which `cc` needs in order to find a C compiler when spelunk runs.

fn main() {
    println!("cargo::rustc-env=TARGET={}", std::env::var("TARGET").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=build.rs");
}
