//! The search's signatures.

use std::process::Command;

#[test]
fn the_signatures_change_only_with_a_search_or_the_shipped_model() {
    let mut bench = Command::new(env!("CARGO_BIN_EXE_chaturanga-eval"));
    let output = String::from_utf8(bench.args(["bench", "--time", "0"]).output().unwrap().stdout).unwrap();
    assert!(
        matches!(
            output.split_whitespace().collect::<Vec<_>>()[..],
            ["signature", "nodes", "690292", "382888", "nodes", _, "nps"]
        ),
        "if this change is meant, write its counts here and give its match result:\n{output}"
    );
}
