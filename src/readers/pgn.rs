//! Splitting a PGN stream into games. It knows the form of a move, but no rules.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::MAX_TEXT_BYTES;
use super::pgn_game::{PgnGame, Roll, Tag};
use super::scanner::Scanner;
use crate::files;
use crate::game::Kind;

const MAX_PLIES: usize = 200_000;
const MAX_TAGS: usize = 200;
/// The bytes of a tag, and as many of a comment as are searched for a roll.
const MAX_TAG_BYTES: usize = 4096;
const MAX_TOKEN_BYTES: usize = 40;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads games one at a time. Its errors name the line but not the file.
pub(crate) struct PgnReader<R> {
    scanner: Scanner<R>,
    game: PgnGame,
    text: Vec<u8>,
    /// A tag that turned out to begin the next game.
    next_game_tag: Option<Tag>,
}

impl PgnReader<Box<dyn BufRead>> {
    /// Streams a file of plain text; any other is decoded whole, or refused by name.
    pub fn open(path: &Path) -> Result<Self> {
        let failure = || format!("cannot read {}", path.display());
        let mut file = BufReader::with_capacity(1 << 16, File::open(path).with_context(failure)?);
        let is_plain = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
        if file.fill_buf().with_context(failure)?.iter().all(is_plain) {
            return Ok(Self::new(Box::new(file)));
        }
        ensure!(path.is_file(), "{} is binary or compressed, not text", path.display());
        Ok(Self::new(Box::new(Cursor::new(files::read_text(path, MAX_TEXT_BYTES)?))))
    }
}

impl<R: BufRead> PgnReader<R> {
    pub fn new(source: R) -> Self {
        Self {
            scanner: Scanner::new(source),
            game: PgnGame::default(),
            text: Vec::new(),
            next_game_tag: None,
        }
    }

    /// The bytes read so far: up to the result of the last game, if it had one.
    pub fn offset(&self) -> u64 {
        self.scanner.offset
    }

    /// The next game, which lasts until the next call.
    pub fn next_game(&mut self) -> Result<Option<&PgnGame>> {
        self.game.clear();
        if let Some(tag) = self.next_game_tag.take() {
            self.game.line = tag.line;
            self.game.tags.push(tag);
        }
        while let Some(byte) = self.scanner.skip(is_blank)? {
            if self.game.is_empty() {
                self.game.line = self.scanner.line;
            }
            match byte {
                b'[' => self.tag()?,
                b'{' => self.comment_with_roll()?,
                b'(' => self.variation()?,
                b';' | b'%' => self.rest_of_line()?,
                b')' | b'}' | b']' => {
                    bail!("line {}: `{}` closes nothing", self.scanner.line, char::from(byte))
                }
                _ => self.word()?,
            }
            if self.game.terminated || self.next_game_tag.is_some() {
                break;
            }
        }
        self.check_result()?;
        Ok((self.game.terminated || !self.game.is_empty()).then_some(&self.game))
    }

    fn check_result(&mut self) -> Result<()> {
        let Some(Tag { value, line, .. }) = self.game.find("Result") else {
            return Ok(());
        };
        let tagged = result(value.replace(' ', "").as_bytes())
            .or(["", "?"].contains(&value.as_str()).then_some(None))
            .with_context(|| format!("line {line}: the Result `{value}` must be 1-0, 0-1, 1/2-1/2 or *"))?;
        let agree = tagged.zip(self.game.half_points).is_none_or(|(tagged, written)| tagged == written);
        ensure!(agree, "line {line}: the Result is {value}, but the moves end with another");
        self.game.half_points = tagged.or(self.game.half_points);
        Ok(())
    }

    fn tag(&mut self) -> Result<()> {
        let line = self.scanner.line;
        let (mut quoted, mut escaped) = (false, false);
        let in_tag = |byte| {
            quoted ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            !is_line_end(byte) && (quoted || byte != b']')
        };
        self.scanner.step();
        if self.scanner.keep(in_tag, &mut self.text, MAX_TAG_BYTES)? == Some(b']') {
            self.scanner.step();
        }
        ensure!(self.text.len() < MAX_TAG_BYTES, "line {line}: a tag is longer than {MAX_TAG_BYTES} bytes");
        // PGN's own encoding is Latin-1, but most files today are UTF-8.
        let text = str::from_utf8(&self.text)
            .map_or_else(|_| encoding_rs::WINDOWS_1252.decode(&self.text).0, Into::into);
        let (name, value) = text
            .split_once('"')
            .and_then(|(name, rest)| Some((name.trim(), rest.rsplit_once('"')?.0)))
            .with_context(|| format!("line {line}: a tag must have the form [Name \"value\"]"))?;
        let tag = Tag { name: name.to_owned(), value: unescape(value.trim()), line };
        let repeats = |key: &&str| name.eq_ignore_ascii_case(key) && self.game.find(key).is_some();
        if !self.game.moves.is_empty() || ["Event", "White", "Black", "Result", "FEN"].iter().any(repeats) {
            self.next_game_tag = Some(tag);
        } else {
            ensure!(self.game.tags.len() < MAX_TAGS, "line {line}: a game has more than {MAX_TAGS} tags");
            self.game.tags.push(tag);
        }
        Ok(())
    }

    fn rest_of_line(&mut self) -> Result<()> {
        self.scanner.skip(|byte| !is_line_end(byte))?;
        Ok(())
    }

    /// Reads a comment into `text`. A lost `}` would hide the games up to the next comment, so a
    /// comment may hold no line of tags, and no `{` after a line that ends in a result.
    fn comment(&mut self) -> Result<()> {
        let (line, mut after_result) = (self.scanner.line, false);
        let unclosed = || format!("line {line}: the comment that `{{` opens is never closed");
        let in_line = |byte| byte != b'}' && !is_line_end(byte);
        let ends_in_result = |text: &[u8]| {
            text.trim_ascii_end().rsplit(|&byte| is_blank(byte)).next().and_then(result).is_some()
        };
        let (mut end, mut last_line) =
            (self.scanner.keep(in_line, &mut self.text, MAX_TAG_BYTES)?, Vec::new());
        while end.with_context(unclosed)? != b'}' {
            after_result |= ends_in_result(if last_line.is_empty() { &self.text } else { &last_line });
            self.scanner.skip(is_blank)?;
            end = self.scanner.keep(in_line, &mut last_line, MAX_TAG_BYTES)?;
            ensure!(!(begins_with_tag(&last_line) || after_result && last_line.contains(&b'{')), unclosed());
            if self.text.len() < MAX_TAG_BYTES {
                self.text.push(b' ');
                self.text.extend_from_slice(&last_line);
            }
        }
        self.scanner.step();
        Ok(())
    }

    fn comment_with_roll(&mut self) -> Result<()> {
        let line = self.scanner.line;
        self.comment()?;
        if let Some(rest) = self.text.contains(&b'%').then(|| after(&self.text, b"[%roll")).flatten() {
            let face = rest.split(|&byte| byte == b']').next().and_then(|face| str::from_utf8(face).ok());
            let kind = face.and_then(|face| Kind::from_face(face.trim().parse().ok()?));
            let kind = kind.with_context(|| format!("line {line}: a roll must be from 1 to 6"))?;
            ensure!(self.game.rolls.len() < MAX_PLIES, "line {line}: a game has more than {MAX_PLIES} rolls");
            self.game.rolls.push(Roll { moves_before: self.game.move_lines.len(), kind, line });
        }
        Ok(())
    }

    fn variation(&mut self) -> Result<()> {
        let (line, mut depth) = (self.scanner.line, 0_u64);
        loop {
            match self.scanner.skip(|byte| !b"(){;[".contains(&byte))? {
                Some(b'{') => self.comment()?,
                Some(b';') => self.rest_of_line()?,
                Some(bracket @ (b'(' | b')')) => {
                    self.scanner.step();
                    depth = if bracket == b'(' { depth + 1 } else { depth - 1 };
                    if depth == 0 {
                        return Ok(());
                    }
                }
                _ => bail!("line {line}: the variation that `(` opens is never closed"),
            }
        }
    }

    fn word(&mut self) -> Result<()> {
        let line = self.scanner.line;
        let in_word =
            |byte| !is_blank(byte) && !matches!(byte, b'[' | b']' | b'{' | b'}' | b'(' | b')' | b';');
        self.scanner.keep(in_word, &mut self.text, MAX_TOKEN_BYTES)?;
        // Files that were joined have a byte order mark in the middle.
        let word = self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.text);
        if let Some(half_points) = result(word) {
            (self.game.terminated, self.game.half_points) = (true, half_points);
            return Ok(());
        }
        let word = without_number(word);
        let word = word.split(|&byte| byte == b'$').next().unwrap_or(word);
        if is_move(word) {
            ensure!(
                self.game.move_lines.len() < MAX_PLIES,
                "line {line}: a game has more than {MAX_PLIES} plies"
            );
            self.game.moves.extend_from_slice(word);
            self.game.moves.push(b' ');
            self.game.move_lines.push(line);
        } else if !is_annotation(word) {
            ensure!(!word.contains(&0), "line {line}: this is binary data, not text");
            let word = String::from_utf8_lossy(word);
            bail!("line {line}: `{}` is not a move, a result or a tag of PGN", word.escape_debug());
        }
        Ok(())
    }
}

/// White space, and the mark with which DOS ends a file.
fn is_blank(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x1a
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Whether a line begins as `[White "` does, and not as a comment's `[%clk 0:01]`.
fn begins_with_tag(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).strip_prefix(b"[") else {
        return false;
    };
    let rest = rest.trim_ascii_start();
    let name = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    name > 0 && rest[name..].trim_ascii_start().starts_with(b"\"")
}

fn after<'a>(text: &'a [u8], mark: &[u8]) -> Option<&'a [u8]> {
    text.windows(mark.len()).position(|window| window == mark).map(|start| &text[start + mark.len()..])
}

fn unescape(value: &str) -> String {
    let mut letters = value.chars().peekable();
    let mut plain = String::with_capacity(value.len());
    while let Some(letter) = letters.next() {
        let letter = letters.next_if(|next| letter == '\\' && matches!(next, '\\' | '"')).unwrap_or(letter);
        plain.push(if letter.is_control() { ' ' } else { letter });
    }
    plain
}

/// White's half points if the word is a result, where `*` has none.
fn result(word: &[u8]) -> Option<Option<u8>> {
    if word.first().is_some_and(u8::is_ascii_alphabetic) || word.last() == Some(&b'.') {
        return None;
    }
    match str::from_utf8(word).ok()? {
        "1-0" | "1–0" | "1:0" => Some(Some(2)),
        "1/2-1/2" | "1/2–1/2" | "½-½" | "½–½" | "0.5-0.5" => Some(Some(1)),
        "0-1" | "0–1" | "0:1" => Some(Some(0)),
        "*" => Some(None),
        _ => None,
    }
}

fn without_number(word: &[u8]) -> &[u8] {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut rest = &word[digits..];
    while let Some(shorter) = rest.strip_prefix(b".").or_else(|| rest.strip_prefix("…".as_bytes())) {
        rest = shorter;
    }
    let is_number = rest.len() < word.len() - digits || rest.is_empty() && word != b"0000";
    if is_number { rest } else { word }
}

/// Whether a word has the form of a move in any game like chess, since anyone's PGN can be rated.
fn is_move(word: &[u8]) -> bool {
    let marks = word.iter().rev().take_while(|byte| matches!(byte, b'+' | b'#' | b'!' | b'?')).count();
    let bare = &word[..word.len() - marks];
    let is_square = |pair: &[u8]| matches!((pair[0] | 0x20, pair[1]), (b'a'..=b'l', b'1'..=b'9'));
    let is_allowed =
        |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b':' | b'-' | b'=' | b'/' | b'@');
    bare.len() <= 9 && bare.windows(2).rev().take(3).any(is_square) && bare.iter().all(is_allowed)
        || matches!(bare, b"--" | b"0000" | b"Z0" | b"pass" | b"O-O" | b"O-O-O" | b"0-0" | b"0-0-0")
}

fn is_annotation(word: &[u8]) -> bool {
    word.is_empty()
        || word == b"e.p."
        || str::from_utf8(word).is_ok_and(|word| word.chars().all(|mark| "!?+-=/#~±∓⩲⩱∞".contains(mark)))
}
