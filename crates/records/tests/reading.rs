//! Reading records as people write them.

use kauri_records::{Game, NoteKind, Records};
use kauri_rules::Position;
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
    assert!(wrong.is_empty(), "{}", wrong[..wrong.len().min(30)].join("\n"));
}

const PATTERNS: [&str; 28] = [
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
    "SN ",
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
            let end = if pattern.contains('#') { "" } else { " *" };
            cases.push((format!("Game 1\n{text}{end}\n\nGame 2\n{text}"), vec![moves, moves]));
            cases.push((format!("{text}{end}\n\n{text}"), vec![moves, moves]));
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
        windows.collect(),
        text.replace("\r\n", "\r").into_bytes(),
    ] {
        assert_eq!(Records::new(&bytes[..]).map(Result::unwrap).collect::<Vec<_>>(), [only(text)]);
    }
    assert_eq!(only(text).plies[10].comments, ["schön…"]);
    assert_eq!(only(text).warnings, []);
    for bytes in [utf16(text, u16::to_le_bytes), marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect()] {
        assert!(matches!(&read(bytes)[..], [error] if error.contains("save it as plain UTF-8")));
    }
}

#[test]
fn names_in_windows_1252_keep_their_accents() {
    let names = "Zoë Müller Jörg Süß André Éloïse François Noël Søren Åsa Ægir Björk Þóra Guðrún João Conceição Iñaki \
                 Muñoz Núñez Ç Ø Ñ Ólafur Günther Väinö Häkkinen Niccolò Lluís Citroën Dvorák Èze Ouédraogo ÖÄÜ ½ °";
    for name in names.split(' ') {
        for text in
            [format!("[South \"{name}\"]\n1. f D"), format!("{name} vs {name}\n1. f D"), format!("1. f {{{name}}} D")]
        {
            let bytes: Vec<u8> = text.chars().map(|c| c as u8).collect();
            assert_eq!(Records::new(&bytes[..]).next().unwrap().unwrap(), only(&text));
        }
    }
    // Dashes, quotes, the ellipsis and the letters that Latin-1 lacks.
    let signs = [
        (0x96, '–'),
        (0x97, '—'),
        (0x92, '’'),
        (0x93, '“'),
        (0x84, '„'),
        (0x85, '…'),
        (0x9c, 'œ'),
        (0x8a, 'Š'),
        (0x80, '€'),
    ];
    for ((byte, sign), [before, after]) in
        signs.into_iter().flat_map(|sign| [["", ""], ["x", "ur"], ["so ", " 1"]].map(|text| (sign, text)))
    {
        let bytes = [b"1. f {", before.as_bytes(), &[byte], after.as_bytes(), b"} D"].concat();
        assert_eq!(
            Records::new(&bytes[..]).next().unwrap().unwrap().plies[0].comments,
            [format!("{before}{sign}{after}")]
        );
    }
}

#[test]
fn what_is_no_plain_text_is_refused_whole() {
    let form = "------ab12cd\r\nContent-Disposition: form-data; name=\"file\"\r\n\r\n1. f D\r\n------ab12cd--\r\n";
    for text in [form, "{\\rtf1\\ansi{\\fonttbl\\f0 Arial;}\\f0 1. f D 2. e F\\par}"] {
        assert!(matches!(&read(text)[..], [error] if error.contains("RTF or a form upload")), "{:?}", read(text));
    }
}

#[test]
fn the_end_of_a_game_is_taken_as_recorded() {
    let warnings = |tag: &str, closing: &str| only(&format!("[Result \"{tag}\"]\n1. f D {closing}")).warnings.len();
    assert_eq!(
        [("1-0", "1-0"), ("1-0", "31-8"), ("8:31", "8-31"), ("*", "*"), ("1-0", "")].map(|(a, b)| warnings(a, b)),
        [0; 5]
    );
    assert_eq!(
        [("1-0", "0-1"), ("31-8", "8-31"), ("31-8", "32-8"), ("*", "1-0"), ("0-1", "*")].map(|(a, b)| warnings(a, b)),
        [1; 5]
    );
    for text in ["1. f D 2. 0000 0-1", "1. f 0000 1-0", "f D 0000"] {
        assert_eq!(only(text).tag("Termination"), Some("forfeit"), "{text}");
    }
    assert_eq!(only("[Termination \"time\"] 1. f 0000").tag("Termination"), Some("time"));
    assert_eq!(only("1. f D").tag("Termination"), None);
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
        "I'd add a bead",
        "e.g. a cafe",
        "# 1. f D",
        "Played at 7:30 on board A",
        "https://example.org/a/b/c",
        "Move,South,North",
        "(see page 3)",
        "A. Sandler",
        "Copyright (c) 2008",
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
            "1. f D ; 2. e F ; 3. b",
            "1. f D ; 2. d is worse\n; 2. a\n2. e F 3. b",
            "0. f D\n1. e F\n2. b",
            "1.&nbsp;f&nbsp;D 2. e F 3. b",
            "1. f D 0:05 2. e +0.5 F 3. b 1:02:03",
            "Ann - Bob 1. f D 2. e F 3. b",
            "1. f D 2. e F 3. b - a fine move",
            "1. f D 2. e F 3. b. A fine move",
            "1. f D 2. e F 3. b, a bad move",
            "1. f D 2. e F 3. b I resign",
            "1. f D 2. e F 3. b, a bad face",
            "1. f D 2. e F 3. b aufgegeben",
            "1. f D 2. e F 3. b\n\nCheers,\nEd",
            "f D e F b\nEd",
            "f D // e F // b",
            "1,f,D,good\n2,e,F,not so good\n3,b",
            "Ed: 1. f D 2. e F 3. b",
            "[3/4/25, 10:12:01] Ed: 1. f D 2. e F 3. b =D",
            "A: 1. f 5s D 3s 2. e F 3. b\n-- \nAnn",
            "[FEN \"\"] 1. f D 2. e F 3. b",
            "| # | South | North |\n|:--|:-:|--:|\n| 1 | f | D |\n| 2 | e | F |\n| 3 | b |",
            "1. f {a smile :-{ } D 2. e F 3. b",
            "f-D-e-F-b resigns",
            "<f> <D> <e> <F> <b>",
            "Move 1: f D\nMove 2: e F\nMove 3: b",
            "<p>1. f D 2. <i>e</i> F<br/>3. b</p>",
            "Game 2: f D e F b",
            "Ann\tBob\tf D e F b\t1-0",
            "1. f D\nNow South has a choice.\n\n2. e F\nAnd then:\n3. b",
            "1. f D 2. e (2. d E 3. a (+1)) 2... F 3. b",
            "1. f D {a bad\nface, see 2. d} 2. e F 3. b // not bad",
            "1. f! D?! 2. e $1 F (!) 3. b+1 *",
            "1. f D 2. e F 3. b (\n+1)",
            "1. f 2. D 3. e 4. F 5. b",
            "F d e f b",
            "f D e\nF b - and so on",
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
    assert_eq!(notes(&game, NoteKind::Skipped), ["Club night", "a fine move", "The end"]);
    assert_eq!(game.title.as_deref(), Some("Club night"));
    let doubts = |text| notes(&only(text), NoteKind::Reading).join("|");
    assert_eq!(doubts("1. f D 2. e F 3. b D"), "");
    assert!(doubts("1. F d 2. E f").contains("capitals"));
}

#[test]
fn games_are_told_apart() {
    let wrapped = format!("{}\n{}", &SECOND[..16], &SECOND[16..]);
    expect([
        (format!("{FIRST}\n{SECOND}\n{PASSING}"), vec![FIRST, SECOND, PASSING]),
        ("id,moves\n1,fDeF\n2,dBeF".into(), vec!["fDeF", "dBeF"]),
        ("fDeF (0-1)\ndBeF".into(), vec!["fDeF", "dBeF"]),
        ("1. f D * 1. a B *".into(), vec!["fD", "aB"]),
        ("1. f D 2. e 1. a B".into(), vec!["fDe", "aB"]),
        ("[Event \"x\"]\n[Site \"y\"]\n[Event \"z\"]\n1. f D".into(), vec!["", "fD"]),
        (format!("Game 1: {FIRST}\nGame 2: {SECOND}"), vec![FIRST, SECOND]),
        (format!("{FIRST} 8-31 {SECOND} 33-22"), vec![FIRST, SECOND]),
        (format!("{wrapped}\n{wrapped}"), vec![SECOND, SECOND]),
        (format!("{FIRST}\nc A"), vec!["fDeFbDdEcCaBaBbDdFcA"]),
        ("1. f D 2. e\n1. d B".into(), vec!["fDe", "dB"]),
        ("f D e F 1-0\nd B e F *\nf D".into(), vec!["fDeF", "dBeF", "fD"]),
        ("f D 0-0\ne F 0-0".into(), vec!["fDeF"]),
        ("fDeF,Ann,Bob\ndBeF,Bob,Ann".into(), vec!["fDeF", "dBeF"]),
        ("1,Ann,Bob,fdef,31,8\n2,Bob,Ann,dbef,8,31".into(), vec!["fDeF", "dBeF"]),
        ("Ann\tBob\tf D e\nBob\tAnn\td B e".into(), vec!["fDe", "dBe"]),
        ("[Event \"x\"]\n[Site \"y\"]\n\n[Event \"z\"]\n\n1. f D".into(), vec!["", "fD"]),
        ("[Event \"x\"]\n\n*\n\n[Round \"2\"]\n\n1. f D".into(), vec!["", "fD"]),
        (format!("[FEN \"{MIDDLE}\"] *\n\n[Round \"2\"]\n\n1. f D"), vec!["", "fD"]),
        ("[Event \"x\"]\nf D\n[Result \"*\"]\n\n[Event \"y\"]\nd B".into(), vec!["fD", "dB"]),
        (format!("[Position \"{MIDDLE}\"]\n11. c A\n\n1. f D"), vec!["cA", "fD"]),
        (format!("Position: {MIDDLE}\nc A\n{MIDDLE} moves: c A e"), vec!["cA", "cAe"]),
    ]);
}

#[test]
fn passes_may_be_written_or_left_out() {
    let texts = ["pass", "(pass)", "Pass", "--", "-", "…", "p", "0000"]
        .map(|pass| format!("{}16. a {pass} 17. b {pass} 18. f A", styled(&PASSING[..30], "#. S N ")));
    expect(texts.map(|text| (text, vec![&PASSING[..34]])));
}

#[test]
fn a_fault_names_line_ply_and_cause_and_spares_the_other_games() {
    for (text, message) in [
        ("1. f D\n2. f F", "line 2, ply 3: pit f holds no cowrie"),
        ("1. f D; 2. e G; 3. b D", "line 1, ply 4: \"G\" is not a pit"),
        ("1. f D 2. e g", "line 1, ply 4: \"g\" is not a pit"),
        ("1. g D 2. e F", "line 1, ply 1: \"g\" is not a pit"),
        ("1. f D 2. e 7 3. b D", "line 1, ply 4: move 3 cannot follow move 2"),
        ("fDeGbDdE", "line 1, ply 4: \"G\" is not a pit"),
        ("1. e4 e5 2. d4", "line 1, ply 2: move 4 cannot follow move 1"),
        ("1. f d 2. e F", "line 1, ply 4: F breaks the letter case"),
        ("1. F D 2. e F", "line 1, ply 3: e breaks the letter case"),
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
    for line in ["Just words\n", "ab\n", "1.\n"] {
        assert!(first(line).contains("over 200000 words"), "{line}: {}", first(line));
    }
    assert!(first("2. f D\n").contains("longer than 10000 plies"));

    let mut source = Endless(b"1. f D 2. e F\n", 0);
    assert_eq!(Records::new(&mut source).take(100).filter(Result::is_ok).count(), 100);
    assert!(source.1 < 20_000, "read {} bytes ahead", source.1);
}

#[test]
fn a_smiley_does_not_turn_a_remark_into_moves() {
    expect(["#", "%", "//"].map(|sign| (format!("1. f D {{sad :(}}\n2. e F\n{sign} 3. b D :)"), vec!["fDeF"])));
    expect([("// sad :(\n1. f D\n2. e F :)", vec!["fDeF"]), ("1. f D ;) 2. e :D", vec!["fDe"])]);
}

#[test]
fn what_has_two_readings_is_refused_by_line() {
    let reached = Position::START.play_line("fDeF").unwrap();
    let cases = [
        ("1. f D\n1. e F\n1. b D", "line 2: this second move 1"),
        ("1. f D\n\n1. e F", "line 3: this second move 1"),
        ("f D e F\n\nd B e F", "line 3: \"dBeF\" may begin a game"),
        ("f D\nSouth thinks.\ne F b", "line 3: \"eFb\" may begin a game"),
        ("f D e F b\n\nA", "line 3: \"A\" may begin a game"),
        ("fDeF\ndBeF", "line 2: \"dBeF\" may begin a game"),
        ("1. f D 2. e F 3. b\nThanks,\nA", "line 3: \"A\" stands apart"),
        ("1. f D 2. e F 3. b\n- A", "line 2: \"A\" stands apart"),
        ("1. f D 2. e F 3. b D c", "line 1, ply 7: a move with no number"),
        ("1. f D 2. e F 3. b // A", "line 1: \"A\" stands apart"),
        ("fDeFbD 1-0\ndE 0-1", "line 2: \"dE\" may begin a game"),
        ("fDeFbD a draw", "line 1: \"a\" stands apart"),
        ("fDeFbD,1-0,d", "line 1: \"d\""),
        ("fDeFbD\n2d", "line 2: \"d\" stands apart"),
        ("<b>1. f D</b>", "line 1: \"b>1. f D\" has moves amid"),
        ("1. f D 2. e F\nBetter: 3. d", "line 2: the moves after this label"),
        ("1. f D 2. e F\nOr else, d B e", "line 2: the moves after this label"),
        ("Fd\nEf\nBd", "line 2: \"Ef\" may be a word or two moves"),
        ("fDeFb\nDd", "line 2: \"Dd\" among words"),
        ("f D e F b D e.g. a blunder", "line 1: \"f D e F b D e.g. a blunder\" has moves amid"),
        ("1. f D 2. e Fx 3. b D", "line 1: \"1. f D 2. e Fx 3. b D\" has moves amid"),
        ("[Event \"x\"]\n[FEN \"MIDDLE\"]\n[Event \"y\"]\nc A", "line 3: this tag may belong"),
        ("[FEN \"MIDDLE\"]\n\n[Event \"y\"]\nc A", "line 3: this tag may belong"),
        ("|1|f|D||\n|2|e||F|", "line 2: \"F\" stands apart"),
        ("1 f D\n2 e F\n3 b 1 D", "line 3, ply 6: move 1 cannot follow move 3"),
        ("1. f D 3. b F", "line 1, ply 3: move 3 cannot follow move 1"),
        ("1. f d 2. e f 3. b 4. e a", "line 1, ply 6: move 4 cannot follow move 3"),
        ("1. f d c 2. e f", "line 1, ply 4: move 2 cannot follow move 1"),
        ("1. f D 2. e F ; 3. b", "line 1: \"; 3. b\" may be a comment"),
        ("1. f D 2. e F 3. b C was better", "line 1: \"1. f D 2. e F 3. b C was better\" has moves amid"),
        ("1. f D 2. e F\nBetter is 3. d", "line 2: \"Better is 3. d\" has moves amid"),
        ("1. f D\nIf 2. d then North wins.\n2. e F", "line 2: \"If 2. d then North wins\" has moves amid"),
        ("The opening 1. f D is popular.", "line 1: \"The opening 1. f D is popular\" has moves amid"),
        ("1. f D 2. e - good, F", "line 1: \"F\" among words"),
        ("We tried f D e first.", "line 1: \"We tried f D e first\" has moves amid"),
        ("South: f e b\nNorth: d f d", "line 1: \"South: f e b\" has moves amid"),
        ("f (D) e (F)", "line 1, ply 1: (D) is no variation"),
        ("(f D e F)", "line 1: these moves are in parentheses"),
        ("1. f D (1... A 2. e", "line 1: a ( is not closed"),
        ("1. f D 2. e F) 3. b", "line 1: \"1. f D 2. e F) 3. b\" has a ) that closes nothing"),
        ("1. f D {oops 2. e F {good}", "line 1: a comment opened with {"),
        ("5 5 5 5 5 5\n5 5 5 5 5 5\n1. f D", "line 1: \"5 5 5 5 5 5\" looks like a board"),
        ("11. c A 12. e D", "line 1: the game begins with move 11"),
        ("1... D 2. e F", "line 1, ply 1: the moves begin with North's"),
        ("[Variant \"Kalah\"]\n1. f D", "line 1: this is a game of \"Kalah\""),
        ("{MIDDLE}\nc A e D", "line 2: a position above these moves"),
        ("# MIDDLE\nc A e D", "line 2: a position above these moves"),
        ("c A e D, MIDDLE", "line 1: this position is not one"),
        ("1. f D 2. e F\nMIDDLE\n3. c A", "line 2: this position is not one"),
        ("1. f D 2. e F\n\nREACHED\n\n1. b D", "line 3: this position may end one game"),
        ("Final position: 0:0,6:1,6:1,6:1,6:1,6:1/5:2,5:1,5:1,5:1,5:1,5:1 0-0 n\nA", "line 1: this position may be"),
        ("8:0,7:3,0:1,2:2,9:3,0:1/2:1,3:1,2:0,1:0,1:0,10:0\nc A e D", "line 1: the starting position cannot be read"),
        ("[Event \"x\"][FEN \"MIDDLE\"][FEN \"REACHED\"] c", "line 1: this tag may belong"),
    ];
    let wrong = cases.into_iter().filter_map(|(text, message)| {
        let games = read(text.replace("MIDDLE", MIDDLE).replace("REACHED", &reached.to_string()));
        (!games[0].starts_with(message)).then(|| format!("{text:?} gave {games:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn a_position_is_found_however_it_is_dressed() {
    assert!(read(format!("c A e D\n\nPosition: {MIDDLE}"))[1].starts_with("line 3: this position is not one"));
    let forms = [
        "Study 3: MIDDLE",
        "3. MIDDLE",
        "Ada - Bea, MIDDLE (South to move)",
        "**MIDDLE**",
        "`MIDDLE`",
        "> \"MIDDLE\"",
        "(MIDDLE)",
        "<code>MIDDLE</code>",
        "[FEN MIDDLE]",
        "[FEN “MIDDLE”]",
        "[Event \"a\"]\n[Start \"MIDDLE\"]\n[Event \"a\"]",
        "[Event \"a\"]\n\n[FEN \"MIDDLE\"]\n\n[South \"b\"]\n\n[North \"c\"]",
        "Endgame: MIDDLE\n\n[Event \"a\"]",
        "MIDDLE 0 11",
        "[FEN \"8:0,7:3,0:1,2:2,9:3,0:1/\n2:1,3:1,2:0,1:0,1:0,10:0 2-13 s\"]",
        "8:0,7:3,0:1,2:2,9:3,0:1\n/2:1,3:1,2:0,1:0,1:0,10:0\n2-13\ns",
        "8:0, 7:3, 0:1, 2:2, 9:3, 0:1 | 2:1, 3:1, 2:0, 1:0, 1:0, 10:0 (2 – 13), South to move",
        "8 : 0 7 : 3 0 : 1 2 : 2 9 : 3 0 : 1 / 2 : 1 3 : 1 2 : 0 1 : 0 1 : 0 10 : 0 2-13 S",
    ];
    for (form, moves) in
        forms.into_iter().flat_map(|form| [" c A e D", "\nc A e D", "\n\n11. c A 12. e D"].map(|m| (form, m)))
    {
        let game = only(&(form.replace("MIDDLE", MIDDLE) + moves));
        assert_eq!((game.start.to_string(), letters(&game)), (MIDDLE.into(), "cAeD".into()), "{form}");
    }
    let reached = Position::START.play_line("fD").unwrap();
    expect(
        [format!("1. f D\n{reached}\n2. e F"), format!("f D e F\nAfter move 1: {reached}")].map(|t| (t, vec!["fDeF"])),
    );
}

#[test]
fn variations_comments_glyphs_and_numbers_are_written_back() {
    let text = "11. c $1 ± (11. d?! $9 {or} (11. e) 11... A) A $14 ; too late\n12. e (see below) D! !? (12... G)";
    let game = only(&format!("[FEN \"{MIDDLE}\"]\n{text}"));
    let written = game.to_string();
    let expected =
        "11. c! ± (11. d?! $9 {or} (11. e) A) A $14 {too late}\n12. e {(see below)} D! !? (+9) {(12... G)}\n";
    assert_eq!(written, format!("[Position \"{MIDDLE}\"]\n{expected}"));
    assert!(game.warnings[0].message.contains("\"G\" is not a pit"));
    assert_eq!(only(&written).to_string(), written);
    assert_eq!(only(&format!("[FEN \"{MIDDLE} 0 11\"] c A e")).move_numbers(), [11, 11, 12]);
    assert_eq!(only(&format!("[FEN \"{MIDDLE}\"] 21. c 22. A 23. e")).move_numbers(), [11, 11, 12]);
    assert_eq!(only("1. f D 1/2-1/2").tag("Result"), Some("½-½"));
}

#[test]
fn a_link_to_the_explorer_is_a_record() {
    let position = MIDDLE.replace(' ', "+");
    expect([
        ("Our game: http://127.0.0.1:8612/?moves=fDeFb&ply=3.".to_owned(), vec!["fDeFb"]),
        (format!("/?position={position}&moves=cA\n<https://example.org/kauri/?view=play&moves=dB>"), vec!["cA", "dB"]),
        ("http://localhost/?moves=d#record=1.+f+%281.+d%29+1...+D+%7Bgood%7D+*".to_owned(), vec!["fD"]),
        ("[Site \"http://localhost/?moves=d\"]\n1. f D\nhttps://example.org/?page=2".to_owned(), vec!["fD"]),
    ]);
}
