//! Reading records as people write them.

use kauri_records::{Game, NoteKind, RecordError, Records};
use kauri_rules::Position;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::io::Read;

/// The published games (Ralf Gering, Wikinfo, CC BY-SA 2.5), and one in which North passes.
const FIRST: &str = "fDeFbDdEcCaBaBbDdF";
const SECOND: &str = "dBeFfBbDaAcBdAcCdDcEcAeDfBbEdEbDc";
const PASSING: &str = "bDcCdEeCfBaFcDbBfAaEcFcAfAbBbFabfAcAfBeDbCd";
const MIDDLE: &str = "8:0,7:3,0:1,2:2,9:3,0:1/2:1,3:1,2:0,1:0,1:0,10:0 2-13 s";

fn letters(game: &Game) -> String {
    game.plies.iter().map(|ply| ply.played.letter()).collect()
}

/// Each game's moves, or its error.
fn read(text: impl AsRef<[u8]>) -> Vec<String> {
    Records::new(text.as_ref()).map(|game| game.map_or_else(|error| error.to_string(), |game| letters(&game))).collect()
}

fn only(text: &str) -> Game {
    let mut games: Vec<_> = Records::new(text.as_bytes()).collect();
    assert_eq!(games.len(), 1, "{games:?}");
    games.remove(0).unwrap()
}

fn notes(game: &Game, kind: NoteKind) -> Vec<&str> {
    game.notes.iter().filter(|note| note.kind == kind).map(|note| note.text.as_str()).collect()
}

/// Fills in `#` (the move number), `S` and `N` for each pair of plies.
fn styled(moves: &str, pattern: &str) -> String {
    let letters: Vec<char> = moves.chars().collect();
    let fill = |pair: &[char], number: usize, c: char| match c {
        '#' => number.to_string(),
        'S' => pair[0].to_string(),
        'N' => pair.get(1).map_or(String::new(), char::to_string),
        _ => c.to_string(),
    };
    letters.chunks(2).zip(1..).flat_map(|(pair, n)| pattern.chars().map(move |c| fill(pair, n, c))).collect()
}

/// Asserts them all at once, so that one run shows every failure.
fn expect<T: AsRef<str>>(cases: impl IntoIterator<Item = (T, Vec<&'static str>)>) {
    let results = cases.into_iter().map(|(text, expected)| (read(text.as_ref()), expected, text));
    let wrong = results.filter(|(got, expected, _)| got != expected);
    let wrong: Vec<_> = wrong.map(|(got, _, text)| format!("{:?} gave {got:?}", text.as_ref())).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const PATTERNS: [&str; 30] = [
    "#. S N ",
    "#.S N;",
    "#.SN",
    "#. SN ",
    "#) S N\n",
    "(#) S N ",
    "#: S, N\r",
    "# S N\n",
    "#,S,N\r\n",
    "#\tS\tN\n",
    "#. S-N ",
    "#. S – N; ",
    "#. S N - ",
    "| # | S | N |\n",
    "**#.** S N  \n",
    "> #. S N\n",
    "#. S #... N ",
    "#. S\n#… N\n",
    "#.\nS N\n",
    "#. S N\n\n",
    "S N ",
    "S,N,",
    "S-N-",
    "S/N|",
    "S\nN\n",
    "S N\n\n",
    "SN ",
    "SN\n",
    "\"#\";\"S\";\"N\"\n",
    "#.\u{a0}S\u{2009}N\u{3000}",
];

#[test]
fn every_layout_reads_in_every_use_of_case() {
    let swap = |c: char| if c.is_lowercase() { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() };
    let mut cases = Vec::new();
    for (moves, pattern) in [FIRST, SECOND, PASSING].into_iter().flat_map(|moves| PATTERNS.map(|p| (moves, p))) {
        let text = styled(moves, pattern);
        for text in [text.to_lowercase(), text.to_uppercase(), text.chars().map(swap).collect(), text] {
            cases.push((format!("Game 1\n{text}\n\nGame 2\n{text}"), vec![moves, moves]));
            cases.push((format!("{text}\n\n{text}"), vec![moves, moves]));
            cases.push((text, vec![moves]));
        }
    }
    expect(cases);
}

#[test]
fn every_encoding_reads_alike() {
    let text = "Süd – Nord\r\n1.\u{a0}f D 2. e F 3. b (+1) D 4. d E 5. c C 6. a (+6;–1) {schön…}\r\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let marked = format!("\u{feff}{text}");
    let windows = text.chars().map(|c| [('–', 0x96), ('…', 0x85)].iter().find(|p| p.0 == c).map_or(c as u8, |p| p.1));
    for bytes in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
        windows.collect(),
        text.replace("\r\n", "\r").into_bytes(),
    ] {
        assert_eq!(Records::new(&bytes[..]).map(Result::unwrap).collect::<Vec<_>>(), [only(text)]);
    }
    assert_eq!(only(text).plies[10].comments, ["schön…"]);
    assert_eq!(only(text).warnings, []);
}

#[test]
fn prose_is_never_read_as_moves() {
    let prose = [
        "A bad face",
        "A game between friends",
        "Ada - Abe",
        "Dead",
        "a decade",
        "E. Smith - A. Jones",
        "21 Dec",
        "3 Feb 2008",
        "21. April 2008",
        "2008-04-21",
        "1. A short history",
        "2. Partie",
        "a) the first game",
        "B Group, round 3",
        "Plan B",
        "Better was 8. c D.",
        "After 8. b D! the game is over.",
        "8. b D! wins 25 seeds",
        "The opening 1. f D 2. e F is popular.",
        "South owns a b c d e f and North A B C D E F.",
        "I'd add a bead",
        "e.g. a cafe",
        "# 1. f D",
        "Played at 7:30 on board A",
        "https://example.org/a/b/c",
        "Move,South,North",
        "  F E D C B A\n  5 5 5 5 5 5\n  5 5 5 5 5 5\n  a b c d e f",
        "(see page 3)",
        "1. f D is the usual opening",
        "A. Sandler",
        "Copyright (c) 2008",
        "Ed",
        "A 2008 game",
        "9 a.m.",
    ];
    let mut cases = Vec::new();
    for (line, pattern) in prose.into_iter().flat_map(|line| ["#. S N ", "S N ", "SN"].map(|p| (line, p))) {
        let game = styled(FIRST, pattern);
        cases.push((format!("{line}\n{game}\n{line}\n"), vec![FIRST]));
        cases.push((format!("{line}\n\n{game}\n\n{line}\n\n{game}"), vec![FIRST, FIRST]));
    }
    expect(cases);
}

#[test]
fn moves_beside_prose_are_kept() {
    expect(
        [
            "Game 1: 1. f D 2. e F 3. b",
            "Moves: f D e F b",
            "Ann - Bob 1. f D 2. e F 3. b",
            "1. f D 2. e F 3. b - a fine move",
            "1. f D 2. e F 3. b a fine move",
            "1. f D 2. e F 3. b. A fine move",
            "1. f D 2. e F 3. b, a bad move",
            "1. f D 2. e F 3. b I resign",
            "1. f D 2. e F 3. b (+1) - A. Sandler won",
            "1. f D 2. e F bad! 3. b a bad face",
            "1. f D 2. e F. Then came 3. b",
            "f-D-e-F-b resigns",
            "<f> <D> <e> <F> <b>",
            "1. f D 2. e F 3. b c was better",
            "Move 1: f D\nMove 2: e F\nMove 3: b",
            "<p>1. f D 2. <b>e</b> F<br/>3. b</p>",
            "1. f D 2. e F 3. b\nBetter was 2. d E 3. a A 4. b B 5. c C.",
            "Game 2: f D e F b",
            "Ann\tBob\tf D e F b\t1-0",
            "1. f D a quiet start 2. e F 3. b",
            "1. f D a quiet start\n2. e F 3. b",
            "1. f good D 2. e F threatens pit a 3. b",
            "1. f D\nNow South has a choice.\n\n2. e F\nThen came 3. b",
            "1. f D\nIf 2. d then North wins.\n2. e F 3. b",
            "1. f D 2. e (2. d E 3. a (+1)) 2... F 3. b",
            "1. f D {a bad\nface, see 2. d} 2. e F [sic] 3. b // a b c",
            "1. f! D?! 2. e $1 F (!) 3. b+1 *",
            "1. f D 2. e F 3. b (\n+1)",
            "1. South: f North: D\n2. South: e North: F\n3. South: b",
            "1. f 2. D 3. e 4. F 5. b",
            "F d e f b",
            "１．ｆ Ｄ ２．ｅ Ｆ ３．ｂ",
            "f D e\nF b - and so on",
            "f D\nSouth thinks for a while.\ne F b",
            "[Event \"1. a B {x]\"] 1. f D 2. e F 3. b 1/2-1/2",
            "```\n1. f D\n2. e F\n3. b\n```",
            "[\"f\", \"D\", \"e\", \"F\", \"b\"]",
            "\"1. f D 2. e F 3. b\"",
        ]
        .map(|text| (text, vec!["fDeFb"])),
    );
    expect([("1. f A and North is fine", vec!["fA"]), ("1. f D 2. a resigns", vec!["fDa"])]);
}

#[test]
fn skipped_text_and_doubts_are_told() {
    let game = only("Club night\n1. f D 2. e (2. d E) F 3. b - a fine move\nThe end");
    assert_eq!(notes(&game, NoteKind::Skipped), ["Club night", "(2. d E)", "a fine move", "The end"]);
    assert_eq!(game.title.as_deref(), Some("Club night"));
    let doubts = |text| notes(&only(text), NoteKind::Reading).join("|");
    assert_eq!(doubts("1. f D 2. e F 3. b D"), "");
    assert!(doubts("1. f D 3. b F").contains("move 3 follows move 1"));
    assert!(doubts("1. f d 2. e f 3. b 4. e a 5. a").contains("move 3 should have 2 sowings, but has 1"));
    assert!(doubts("1. F d 2. E f").contains("capitals"));
}

#[test]
fn games_are_told_apart() {
    let wrapped = format!("{}\n{}", &SECOND[..16], &SECOND[16..]);
    expect([
        (format!("{FIRST}\n{SECOND}\n{PASSING}"), vec![FIRST, SECOND, PASSING]),
        (format!("{FIRST}, {SECOND}"), vec![FIRST, SECOND]),
        (format!("A.\n{FIRST} bad\n\nB.\n{SECOND}"), vec![FIRST, SECOND]),
        (format!("1. {FIRST}\n2. {SECOND}"), vec![FIRST, SECOND]),
        (format!("(1) {FIRST}\n(2) {SECOND}"), vec![FIRST, SECOND]),
        (format!("Game 1: {FIRST}\nGame 2: {SECOND}"), vec![FIRST, SECOND]),
        (format!("{FIRST} 8-31 {SECOND} 33-22"), vec![FIRST, SECOND]),
        (format!("{wrapped}\n{wrapped}"), vec![SECOND, SECOND]),
        (format!("{FIRST}\nc A"), vec!["fDeFbDdEcCaBaBbDdFcA"]),
        ("1. f D 2. e 1. d B".into(), vec!["fDe", "dB"]),
        ("1. f D\n1. d B".into(), vec!["fD", "dB"]),
        ("f D e F\n\nd B e F".into(), vec!["fDeF", "dBeF"]),
        ("[Event \"x\"]\nf D\n[Result \"*\"]\n\n[Event \"y\"]\nd B".into(), vec!["fD", "dB"]),
        (format!("[Position \"{MIDDLE}\"]\n11. c A\n\n1. f D"), vec!["cA", "fD"]),
        (format!("Position: {MIDDLE}\nc A\n{MIDDLE} moves c A e"), vec!["cA", "cAe"]),
        (format!("[FEN “{MIDDLE}”]\n\nc a\nFinal position: {MIDDLE}"), vec!["cA"]),
    ]);
}

#[test]
fn passes_may_be_written_or_left_out() {
    let (before, after) = PASSING.split_at(PASSING.find("abf").unwrap() + 1);
    let texts = ["pass", "(pass)", "Pass", "--", "-", "…", "passt", "North passes", "p", "0000"].map(|pass| {
        format!("{}16. a {pass} 17. b {pass} 18. {}", styled(&before[..30], "#. S N "), styled(&after[1..], "S N "))
    });
    expect(texts.map(|text| (text, vec![PASSING])));
}

#[test]
fn a_fault_names_line_ply_and_cause_and_spares_the_other_games() {
    for (text, message) in [
        ("1. f D\n2. f F", "line 2, ply 3: pit f holds no cowrie"),
        ("1. f D; 2. e G; 3. b D", "line 1, ply 4: \"G\" is not a pit"),
        ("1. f D 2. e g", "line 1, ply 4: \"g\" is not a pit"),
        ("1. g D 2. e F", "line 1, ply 1: \"g\" is not a pit"),
        ("1. f D 2. e Fx 3. b D", "line 1, ply 4: \"Fx\" is not a pit"),
        ("1. f D 2. e 7 3. b D", "line 1, ply 4: \"7\" is not a pit"),
        ("fDeGbDdE", "line 1, ply 4: \"G\" is not a pit"),
        ("1. e4 e5 2. d4", "line 1, ply 1: \"e4\" is not a pit"),
        ("1. f d 2. e F", "line 1, ply 2: d is South's pit, but North is to move"),
        ("1. F D 2. e F", "line 1, ply 1: F is North's pit, but South is to move"),
        ("1. f pass 2. e", "line 1, ply 2: North has a cowrie to play and cannot pass"),
        ("1. f D {oops\n2. e F", "line 1: a comment opened with { is not closed"),
        ("1. f D\n{oops 2. e F", "line 2: a comment opened with { is not closed"),
        ("1. f D {one\ntwo} 2. f", "line 2, ply 3"),
        ("[Position \"5:1 0-0 s\"]\n1. f", "line 1: the starting position cannot be read"),
    ] {
        let games = read(format!("{text}\n\n1. d B"));
        assert!(games.len() == 2 && games[0].starts_with(message) && games[1] == "dB", "{text:?} gave {games:?}");
    }
    assert!(read("")[0].contains("no moves found"));
    assert!(read("A bad face")[0].contains("no moves found"));
    assert!(read(b"PK\x03\x04\0\0\x08\x01 f D e F b D d E")[0].contains("not text"));
}

#[test]
fn notes_and_results_are_compared_with_the_rules() {
    let warned = |text: &str| only(text).warnings.iter().map(|warning| warning.ply).collect::<Vec<_>>();
    let opening = "1. f D 2. e F 3. b D 4. d E 5. c C 6. a";
    for note in ["(+6;-1)", "(−1, +6)", "(+6)(-1)", "[+6/-1]", "+6 -1", "( + 6 ; – 1 )", ""] {
        assert_eq!(warned(&format!("{opening} {note} B")), [0; 0], "{note}");
    }
    for note in ["(+6)", "(-1)", "+7", "(+0)", "(+99999999999999)"] {
        assert_eq!(warned(&format!("{opening} {note} B")), [11], "{note}");
    }
    for (result, wrong) in [("8-31", false), ("31 : 8", false), ("0-1", false), ("1-0", true), ("8-30", true)] {
        assert_eq!(warned(&format!("{FIRST} {result}")).len(), usize::from(wrong), "{result}");
    }
}

#[test]
fn endless_input_is_refused_or_streamed() {
    struct Endless(&'static [u8], usize);
    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            buffer.iter_mut().zip(self.1..).for_each(|(byte, at)| *byte = self.0[at % self.0.len()]);
            self.1 += buffer.len();
            Ok(buffer.len())
        }
    }
    let first = |text: &'static str| Records::new(Endless(text.as_bytes(), 0)).next().unwrap().unwrap_err().to_string();
    assert!(first("f").contains("longer than 1 MiB"));
    assert!(first("Just words\n").contains("text stand beside one game"));
    assert!(first("2. f D\n").contains("longer than 10000 plies"));

    let mut source = Endless(b"1. f D 2. e F\n", 0);
    assert_eq!(Records::new(&mut source).take(100).filter(Result::is_ok).count(), 100);
    assert!(source.1 < 20_000, "read {} bytes ahead", source.1);
}

fn random_game(choices: &[u8], skipped: usize) -> Game {
    let mut game = Game::new(Position::START);
    for (at, &choice) in choices.iter().enumerate() {
        if at == skipped {
            game = Game::new(game.end());
        }
        let moves: Vec<_> = game.end().moves().collect();
        let Some(&chosen) = moves.get(usize::from(choice) % moves.len().max(1)) else { break };
        game.play(chosen).unwrap();
    }
    game
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_written_game_reads_back(
        choices in prop::collection::vec(any::<u8>(), 1..200),
        skipped in 0..60usize,
        text in "[a-fA-F1-3 .:/{}()\\[\\]\"\\\\#\n\u{1b}｝]{0,20}",
    ) {
        let mut game = random_game(&choices, skipped);
        game.tags.push(("Event".into(), text.clone()));
        game.plies.iter_mut().step_by(7).for_each(|ply| ply.comments.push(text.clone()));
        let games: Result<Vec<Game>, RecordError> = Records::new(format!("{game}\n{game}").as_bytes()).collect();
        let games = games.unwrap();
        prop_assert_eq!(games.len(), 2);
        for again in games {
            prop_assert_eq!((again.start, letters(&again)), (game.start, letters(&game)));
            prop_assert_eq!((again.warnings, again.notes), (vec![], vec![]));
        }
    }

    #[test]
    fn any_text_gives_legal_games_or_printable_errors(
        text in "([a-gA-F]|[0-9]{1,2}[.:)]?|[ \n]|[-+;!?…–{}()\\[\\]\"#$/]|pass|word|5:1,|Position|\\PC|\u{1b}){0,80}",
        bytes in prop::collection::vec(any::<u8>(), 0..60),
    ) {
        for result in Records::new(text.as_bytes()).chain(Records::new(&bytes[..])) {
            match result {
                Ok(game) => prop_assert_eq!(game.start.play_line(&letters(&game)), Ok(game.end())),
                Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
            }
        }
    }

    #[test]
    fn any_text_gives_a_position_that_reads_back_or_an_error(at in 0..50usize, cut in 0..4usize, text in "[0-9:,/ sn–-]{0,4}|\\PC") {
        let edited = format!("{}{text}{}", &MIDDLE[..at], &MIDDLE[at + cut..]);
        if let Ok((position, _)) = Position::read(&edited, true) {
            prop_assert_eq!(Position::read(&position.to_string(), true), Ok((position, false)));
        }
    }
}

#[test]
fn an_open_parenthesis_does_not_turn_a_remark_into_moves() {
    expect(["#", "%", "//"].into_iter().flat_map(|sign| {
        [format!("1. f D {{sad :(}}\n2. e F\n{sign} 3. b D :)"), format!("1. f D 2. e F (so\n{sign} :) 3. b D")]
            .map(|text| (text, vec!["fDeF"]))
    }));
    expect([("// sad :(\n1. f D\n2. e F :)", vec!["fDeF"])]);
}
