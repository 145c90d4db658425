//! Every released key of a tournament's file is still read. The keys of a training config are in the
//! `config.toml` of the stored runs.

use std::fs;

use chaturanga::arena::{PlayerSpec, Settings};

const EVENT_FILE: &str = r#"
version = 1
rules = "shatranj"
rule = ["elephant=silver"]
games = 4
tc = "40/1:00+0.1"
book = "book.epd"
opening_plies = 6
shuffle_book = true
seed = 1
concurrency = 2
timeout = 2.5
time-margin = 5
win_score = 900
win_moves = 4
draw_score = 10
draw_moves = 10
draw_after = 40
max_moves = 200
sprt = [0, 10]
sprt_model = "normalized"
alpha = 0.05
beta = 0.1
pgn = "games.pgn"
gauntlet = false
sample = 4
anchor = "random"
out = "results"
players = [
    "random",
    { player = "shipped", name = "Fast", movetime = 10, threads = 2, hash = 16, search = "mcts" },
    { player = "uci:engine", nodes = 100, variant = "shatranj", options = { Hash = 32 } },
]
"#;

#[test]
fn each_key_of_an_event_is_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in [EVENT_FILE, "nodes = 100\n[rules]\npreset = \"shatranj\"\nquiet_moves = 20"] {
        fs::write(&file, text).unwrap();
        Settings::read(file.path()).unwrap();
    }
    let mut settings = Settings::default();
    for (key, value) in
        [("movetime", "10"), ("sprt", "-5,5"), ("shuffle-book", "true"), ("rule", "goal=capture")]
    {
        settings.set(key, value).unwrap();
    }
    "uci:engine,tc=10+0.1,option.Skill Level=10".parse::<PlayerSpec>().unwrap();
}
