//! Sjaak II: our rules as one of its variant files.

use anyhow::{Result, ensure};

use crate::game::{BareKing, Chariot, Elephant, Position, Rules, Stalemate};

/// The option that loads a variant file.
pub(super) const FILE_OPTION: &str = "Variant configuration file";

/// It counts plies in a signed byte.
const MAX_QUIET_MOVES: u16 = 63;

pub(super) fn definition(rules: &Rules) -> Result<String> {
    super::variant_file::check(rules, &[])?;
    ensure!(
        rules.bare_king == BareKing::Reply,
        "it does not offer the variant {rules}, and its variant files always let a bared Raja reply; \
         add `--rule bare_king=reply`"
    );
    let elephant = match rules.elephant {
        Elephant::Diagonal => "leap (2,2)",
        Elephant::Orthogonal => "leap (2,0)",
        Elephant::Silver => "aleap (1,1)|(1,-1)|(-1,-1)|(-1,1)|(0,1)",
    };
    let chariot = if rules.chariot == Chariot::Leap { "leap (2,0)" } else { "slide (H,V)" };
    // It plays best with the values that it has for shatranj, and estimates those of other armies.
    let has_values = (rules.elephant, rules.chariot) == (Elephant::Diagonal, Chariot::Slide);
    let pieces = [
        ('N', "leap (2,1)", Some(400)),
        ('B', elephant, Some(100)),
        ('R', chariot, Some(800)),
        ('Q', "leap (1,1)", Some(200)),
        ('K', "leap (0,1)|(1,1)\nFlags: royal", None),
        ('P', "step N\nCapture: step NE,NW\nPromotion: rank8, rank1, \"Q\"", Some(100)),
    ];
    let pieces = pieces.map(|(letter, moves, value)| {
        let value = value.filter(|_| has_values).map(|value| format!("Value: {value}\n")).unwrap_or_default();
        let (san, black) = (if letter == 'P' { ' ' } else { letter }, letter.to_ascii_lowercase());
        format!("Piece: {letter}\nSymbol: \"{san}\", \"{letter},{black}\"\nMove: {moves}\n{value}\n")
    });
    // It names the result of the side that gives the stalemate.
    let stalemate = match rules.stalemate {
        Stalemate::Loss => "win",
        Stalemate::Win => "loss",
        Stalemate::Draw => "draw",
    };
    let quiet_moves =
        if rules.quiet_moves == 0 { MAX_QUIET_MOVES } else { rules.quiet_moves.min(MAX_QUIET_MOVES) };
    Ok(format!(
        "Variant: {}\nBoard: 8x8\nFEN: \"{}\"\nXBoard pieces: \"PN.R.QBKpn.r.qbk\"\n\
         Zone: rank1 = a1,b1,c1,d1,e1,f1,g1,h1\nZone: rank8 = a8,b8,c8,d8,e8,f8,g8,h8\n\n{}\
         Rule: stalemate = {stalemate}\nRule: bare rule\nRule: loneking = loss\n\
         Rule: repeat{} = draw\nRule: movecountdraw = {quiet_moves}\n",
        super::variant_file::VARIANT,
        Position::start(*rules).fen(),
        pieces.concat(),
        rules.repetitions,
    ))
}
