//! A command as the user wrote it, and the file that its program is.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf, is_separator};

use anyhow::{Context, Result};

/// The words of a command, split as a shell would. On Windows a backslash belongs to a path.
pub fn split_command(command: &str) -> Result<Vec<String>> {
    let words = if cfg!(windows) { split_windows_command(command) } else { shlex::split(command) };
    words.context("a quotation mark is never closed")
}

/// Only double quotes group words, since a folder's name may have an apostrophe.
fn split_windows_command(command: &str) -> Option<Vec<String>> {
    let mut is_quoted = false;
    let words = command.split(|letter: char| {
        is_quoted ^= letter == '"';
        letter.is_whitespace() && !is_quoted
    });
    let words = words.filter(|word| !word.is_empty()).map(|word| word.replace('"', "")).collect();
    (!is_quoted).then_some(words)
}

/// The file that a program's name or path stands for, which on Windows may leave out `.exe`.
pub fn find_program(program: &str) -> Option<PathBuf> {
    let in_folder = |folder: &Path| {
        [EXE_SUFFIX, ""]
            .iter()
            .map(|suffix| folder.join(format!("{program}{suffix}")))
            .find(|file| file.is_file())
    };
    if program.contains(is_separator) {
        return in_folder(Path::new(""));
    }
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).find_map(|folder| in_folder(&folder))
}

#[cfg(test)]
mod tests {
    use super::split_windows_command;

    #[test]
    fn a_windows_command_keeps_its_backslashes_and_apostrophes() {
        let words = split_windows_command(
            r#" "C:\Program Files\sf.exe"  --net=\\host\O'Neil\a.nnue --to="a b\" "" "#,
        );
        assert_eq!(
            words.unwrap(),
            [r"C:\Program Files\sf.exe", r"--net=\\host\O'Neil\a.nnue", r"--to=a b\", ""]
        );
        assert_eq!(split_windows_command(r#""C:\sf.exe"#), None);
    }
}
