//! `--run DIR` names a run in every command, also in those that take a checkpoint or a list of players.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command};

/// Gives a command the flag, if it takes a run under another name.
pub fn add(command: Command) -> Command {
    let command = command.mut_subcommands(add);
    let flag = |name: &str| {
        let has_name =
            |flag: &&Arg| flag.get_long_and_visible_aliases().is_some_and(|all| all.contains(&name));
        command.get_arguments().find(has_name).map(|flag| flag.get_id().clone())
    };
    if flag("run").is_some() {
        command
    } else if lists_runs(&command) {
        // For the help and for a missing value. `into_lists` moves the values before they are parsed.
        let flag = Arg::new("run").long("run").value_name("DIR").action(ArgAction::Append);
        command.arg(flag.help("A run folder; the same as DIR alone in that place").help_heading(None))
    } else if let Some(id) = flag("checkpoint").or_else(|| flag("player")) {
        command.mut_arg(id, |flag| flag.visible_alias("run"))
    } else {
        command
    }
}

fn lists_runs(command: &Command) -> bool {
    command.get_positionals().any(|list| ["player", "players", "runs"].contains(&list.get_id().as_str()))
}

/// Turns each `--run DIR` of a command that lists players into `DIR`. So it keeps its place, which decides
/// whose side a result is from.
pub fn into_lists(program: &Command, words: Vec<OsString>) -> Vec<OsString> {
    if !words.get(1).and_then(|name| program.find_subcommand(name)).is_some_and(lists_runs) {
        return words;
    }
    let (mut words, mut kept) = (words.into_iter().peekable(), Vec::new());
    while let Some(word) = words.next() {
        let folder = match word.to_str() {
            Some("--run") => words.next_if(|value| !value.as_encoded_bytes().starts_with(b"--")),
            text => text.and_then(|text| text.strip_prefix("--run=")).map(OsString::from),
        };
        kept.push(folder.unwrap_or(word));
    }
    kept
}
