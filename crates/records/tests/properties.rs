//! Any game, in any style and among any prose, is read back exactly or refused.

use fastrand::Rng;
use kauri_records::{Game, RecordError, Records};
use kauri_rules::{Position, Side};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const MIDDLE: &str = "8:0,7:3,0:1,2:2,9:3,0:1/2:1,3:1,2:0,1:0,1:0,10:0 2-13 s";
const WORDS: &str = "a A bad face Ed Abe dead cafe b C e.g. I the game was better won North South move 1 2. 21 Dec 2008 \
                     7:30 - , . : ( ) :) :( ; ! Ada plan (c) and then Müller & wins";

fn letters(game: &Game) -> String {
    game.plies.iter().map(|ply| ply.played.letter()).collect()
}

fn play_on(rng: &mut Rng, start: Position, plies: usize) -> Game {
    let mut game = Game::new(start);
    while game.plies.len() < plies && game.end().winner().is_none() {
        game.play(rng.choice(game.end().moves().collect::<Vec<_>>()).unwrap()).unwrap();
    }
    game
}

fn random_game(rng: &mut Rng) -> Game {
    let skipped = if rng.bool() { 0 } else { rng.usize(1..12) };
    let plies = rng.usize(2..120);
    let mut game = play_on(rng, Position::START, skipped);
    game = play_on(rng, game.end(), plies);
    game.first_number = if skipped > 0 { rng.usize(1..40) } else { 1 };
    game
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    rng.choice(choices).unwrap()
}

/// A sentence of awkward words. It has a plain one at each end and between any two, or it would be a record itself.
fn prose(rng: &mut Rng) -> String {
    let words: Vec<&str> = WORDS.split(' ').collect();
    (0..rng.usize(1..5)).fold("Note".to_owned(), |text, _| format!("{text} {} this", pick(rng, &words)))
}

/// A game in a style that the manual lists. With `is_loose`, prose stands around it and between its lines.
fn styled(rng: &mut Rng, game: &Game, is_loose: bool) -> String {
    let number = pick(rng, &["#. ", "#.", "#) ", "#: ", "(#) ", "# ", ""]);
    let (between, after) = (pick(rng, &[" ", ", ", "-", "\t", ""]), pick(rng, &[" ", "; ", "\n", "\r\n"]));
    let case = rng.u8(..4);
    let pass = pick(rng, &["", "pass ", "(pass) ", "-- "]);
    let has_notes = rng.bool();
    let between = if (case > 1 || number.is_empty() && case > 0) && between.is_empty() { " " } else { between };
    let mut text = if is_loose { prose(rng) + "\n" } else { "[Round \"1\"]\n".to_owned() };
    text += &match (game.start == Position::START, rng.u8(..3)) {
        (true, 0) if is_loose => String::new(),
        (true, _) => "[Event \"Club night\"]\n".to_owned(),
        (false, 0) => format!("[FEN \"{}\"]\n\n", game.start),
        (false, 1) => format!("Study: {}\n", game.start),
        (false, _) => format!("{}\n", game.start),
    };
    let numbers = game.move_numbers();
    for (at, (ply, before)) in game.plies.iter().zip(game.positions()).enumerate() {
        let side = ply.played.side();
        let opens = at == 0 || numbers[at - 1] != numbers[at];
        if opens {
            text += &number.replace('#', &numbers[at].to_string());
        }
        text += if opens && at > 0 && side == Side::North { pass } else { "" };
        let is_small = [side == Side::South, side == Side::North, true, false][usize::from(case)];
        text.push(ply.played.on(if is_small { Side::South } else { Side::North }).letter());
        let extra = match rng.u8(..12) {
            0 => format!(" {{{}}} ", prose(rng)),
            1 => format!("{} ", pick(rng, &["!", "?!", " $14", " ±", " +-"])),
            2 => format!(
                " ({}) ",
                letters(&play_on(rng, before, 3)).chars().map(|c| format!("{c} ")).collect::<String>()
            ),
            _ => String::new(),
        };
        text += &if has_notes { format!(" {} ", ply.sowing.note()) } else { String::new() };
        text += if case == 0 { &extra } else { "" };
        let ends = numbers.get(at + 1) != Some(&numbers[at]);
        text += if ends { after } else { between };
        if is_loose && ends && rng.u8(..40) == 0 {
            text += &format!("\n{}\n", prose(rng));
        }
    }
    text + &if is_loose { format!("\n{}\n", prose(rng)) } else { String::new() }
}

/// How many of 3,000 files were read; the others were refused.
fn read_back(is_loose: bool) -> usize {
    let is_read = |&seed: &u64| {
        let rng = &mut Rng::with_seed(seed);
        let games: Vec<Game> = (0..rng.usize(1..3)).map(|_| random_game(rng)).collect();
        let text = games.iter().map(|game| styled(rng, game, is_loose) + "\n\n").collect::<String>();
        let read: Result<Vec<Game>, RecordError> = Records::new(text.as_bytes()).collect();
        assert!(is_loose || read.is_ok(), "{text}\n{read:?}");
        let summary = |games: &[Game]| games.iter().map(|game| (game.start, letters(game))).collect::<Vec<_>>();
        read.is_ok_and(|read| {
            assert_eq!(summary(&read), summary(&games), "{text}");
            true
        })
    };
    (0..3000).filter(is_read).count()
}

/// Lines that are little but pit letters, around and among numbered moves, never add a move or take one away.
#[test]
fn prose_full_of_pit_letters_never_changes_a_numbered_game() {
    let words: Vec<&str> =
        "a A b B c d e E f F Ed Abe be bad Dead cafe ACE faded e.g. i.e. A. B.C. - , plan was".split(' ').collect();
    let mut read = 0;
    for seed in 0..6000 {
        let rng = &mut Rng::with_seed(seed);
        let plies = rng.usize(3..30);
        let game = play_on(rng, Position::START, plies);
        let mut lines: Vec<String> = game.to_string().lines().map(str::to_owned).collect();
        let mut sentence: Vec<&str> = (0..rng.usize(1..5)).map(|_| pick(rng, &words)).collect();
        sentence.insert(rng.usize(..=sentence.len()), "this is");
        lines.insert(rng.usize(..=lines.len()), sentence.join(" "));
        let text = lines.join("\n");
        if let Ok(games) = Records::new(text.as_bytes()).collect::<Result<Vec<Game>, _>>() {
            // Several letters at the start of a line are moves with words after them, and so a game of their own.
            let is_letter = |word: &&&str| word.len() == 1;
            let has_own_game = sentence.iter().take_while(is_letter).count() >= 2;
            let read_games: Vec<String> = games.iter().map(letters).collect();
            assert!(read_games.contains(&letters(&game)) && (games.len() == 1 || has_own_game), "{text}");
            read += 1;
        }
    }
    assert!(read > 4000, "{read}");
}

#[test]
fn every_style_is_read() {
    assert_eq!(read_back(false), 3000);
}

#[test]
fn prose_never_changes_a_game() {
    assert!(read_back(true) > 1500);
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_written_game_reads_back(seed in any::<u64>(), text in "[a-fA-F1-3 .:;/{}()\\[\\]\"\\\\#\n\u{1b}｝]{0,20}") {
        let mut game = random_game(&mut Rng::with_seed(seed));
        game.tags.push(("Event".into(), text.clone()));
        game.plies.iter_mut().step_by(7).for_each(|ply| ply.comments.push(text.clone()));
        let games: Vec<Game> = Records::new(format!("{game}\n{game}").as_bytes()).collect::<Result<_, _>>().unwrap();
        prop_assert_eq!(games.len(), 2);
        for again in games {
            prop_assert_eq!((again.start, letters(&again), again.move_numbers()), (game.start, letters(&game), game.move_numbers()));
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
