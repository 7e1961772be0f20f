//! The help, the manual page and the completions.

use crate::support::Sandbox;

#[test]
fn the_help_opens_with_examples() {
    for line in ["--help", "explore -h", "check --help"] {
        let help = Sandbox::new().run(line).exits(0);
        assert_eq!(help.stdout.lines().nth(2), Some("Examples:"), "{help}");
    }
}

#[test]
fn the_page_and_the_completions_have_the_commands_and_their_flags() {
    let page = Sandbox::new().run("man").exits(0).prints(".TH spelunk 1").prints(".SH \"SPELUNK CHECK\"");
    let mut all = vec![page.prints(r"\-\-checkpoint\-interval")];
    for shell in ["bash", "zsh", "fish"] {
        all.push(Sandbox::new().run(&format!("completions {shell}")).exits(0).prints("deadlock-free"));
    }
    assert!(all.iter().all(|run| !run.stdout.contains(spelunk_lab::watchdog::SUBCOMMAND)));
}
