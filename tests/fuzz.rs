//! Mutates real inputs of the parsers that are the hub's own. It is seeded: `TEST_SEED` chooses
//! other cases, and `TEST_FUZZ` multiplies their number.

use adjutant::testing::{
    display::card::Card,
    documents::html::{self, PagePart},
    sql,
    telegram::render,
    triggers::{
        TriggerKind, feed,
        phrase::{self, LocalNow, RequestSource},
        watch::{Condition, WatchRequest, money},
    },
    wording::locale::Language,
};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::support::*;

/// What parsers stumble over: numbers at the edge of a type, letters that change length with their
/// case, digits that are not ASCII, and marks that open or close something.
const AWKWARD: &[&str] = &[
    "0",
    "00",
    "-1",
    "24",
    "31",
    "60",
    "366",
    "9999",
    "65536",
    "4294967295",
    "2147483648",
    "9223372036854775807",
    "99999999999999999999999",
    "1e308",
    "NaN",
    ".",
    ",",
    ":",
    "/",
    "-",
    "–",
    "*",
    "**",
    "_",
    "~~",
    "`",
    "```",
    "\\",
    "|",
    "[",
    "](",
    ")",
    "<",
    ">",
    "> ",
    "#",
    "&#0;",
    "&#x1F600;",
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    " ",
    "\u{a0}",
    "\u{202f}",
    "\u{200b}",
    "\u{200d}",
    "\u{feff}",
    "\u{301}",
    "\u{202e}",
    "\0",
    "İ",
    "ß",
    "ẞ",
    "ﬁ",
    "Ё",
    "й",
    "٣",
    "５",
    "²",
    "½",
    "🦀",
    "👨‍👩‍👧",
    "$",
    "₽",
    "k",
    "млн",
];

struct Mutator {
    random: StdRng,
    samples: Vec<String>,
}

impl Mutator {
    fn of(samples: impl IntoIterator<Item = impl Into<String>>) -> Mutator {
        Mutator {
            random: StdRng::seed_from_u64(number("TEST_SEED", 8420)),
            samples: samples.into_iter().map(Into::into).collect(),
        }
    }

    fn range(&mut self, text: &str) -> std::ops::Range<usize> {
        let start = text.floor_char_boundary(self.random.random_range(0..=text.len()));
        start..text.ceil_char_boundary(start + self.random.random_range(0..12usize).pow(2) / 4)
    }

    fn next(&mut self) -> String {
        let mut text = self.samples.choose(&mut self.random).unwrap().clone();
        for _ in 0..self.random.random_range(1..5) {
            let range = self.range(&text);
            let other = self.samples.choose(&mut self.random).unwrap().clone();
            let awkward = *AWKWARD.choose(&mut self.random).unwrap();
            let borrowed = &other[self.range(&other)];
            let digits = text[range.start..]
                .find(|letter: char| letter.is_ascii_digit())
                .map(|at| at + range.start);
            match self.random.random_range(0..9) {
                0 => text.replace_range(range, ""),
                1 => text.replace_range(range.clone(), &text[range].to_uppercase()),
                2 => text.insert_str(
                    range.start,
                    &text[range].repeat(self.random.random_range(1..12usize).pow(2)),
                ),
                3 => text.replace_range(range, borrowed),
                4 => {
                    text = format!(
                        "{} {}",
                        &text[..range.start],
                        other.split_once(' ').map_or("", |(_, rest)| rest)
                    )
                }
                5 | 6 => text.replace_range(digits.map_or(range, |at| at..at + 1), awkward),
                _ => text.insert_str(range.start, awkward),
            }
        }
        text
    }

    /// Tries every case, and names the shortest that fail.
    #[track_caller]
    fn run(mut self, cases: u64, check: impl Fn(&str) + std::panic::RefUnwindSafe) {
        let inputs = (0..cases * number("TEST_FUZZ", 1)).map(|_| self.next());
        let mut failed: Vec<String> = inputs
            .filter(|input| std::panic::catch_unwind(|| check(input)).is_err())
            .take(100)
            .collect();
        failed.sort_by_key(String::len);
        failed.truncate(5);
        assert_eq!(failed, [""; 0]);
    }
}

#[test]
fn time_phrases() {
    let now = LocalNow {
        moment: moment("2027-03-27T23:30:00+01:00"),
        zone: chrono_tz::Europe::Berlin,
    };
    let lines = include_str!("triggers/phrases.txt")
        .lines()
        .filter_map(|line| Some(line.split_once(" => ")?.0.trim()));
    Mutator::of(lines).run(1_000, |typed| {
        let requests = [
            RequestSource::InChat,
            RequestSource::As(TriggerKind::Reminder),
            RequestSource::As(TriggerKind::Run),
        ]
        .map(|asked| phrase::read(typed, asked, now));
        let readings = requests
            .into_iter()
            .flatten()
            .map(|request| request.when)
            .chain(phrase::read_when(typed, now));
        for (schedule, _) in readings.flatten() {
            assert!(
                schedule
                    .next(now.moment, now.zone)
                    .is_none_or(|slot| slot > now.moment)
            );
            assert!(
                !schedule
                    .describe(now.moment, now.zone)
                    .plain(Language::Ru)
                    .is_empty()
            );
        }
        let _ = (
            phrase::read_hours(typed),
            phrase::read_times(typed),
            WatchRequest::read(&format!("https://shop.example {typed}"), None, now),
        );
    });
}

#[test]
fn prices() {
    let amounts = [
        "$1,299.00",
        "1 299,90 ₽",
        "EUR 12.345,67",
        "от 5 тыс. руб.",
        "CHF 1'050.-",
        "was £80 now £64.50",
        "below 1.5k usd",
    ];
    Mutator::of(amounts).run(5_000, |line| {
        let prepared = money::prepared(line);
        for money::WrittenAmount { range, price, .. } in money::find(&prepared) {
            assert!(
                prepared.get(range).is_some() && price.amount.is_finite() && price.amount >= 0.0
            );
            assert!(!price.show(Language::Ru).is_empty());
        }
        assert!(money::alone(line).is_none_or(|price| price.amount.is_finite()));
        assert!(adjutant::testing::accounting::money::parse(line).is_none_or(|amount| amount >= 0));
    });

    Mutator::of(
        include_str!("triggers/shops.txt")
            .split("\n== ")
            .filter_map(|page| Some(page.split_once('\n')?.1)),
    )
    .run(500, |html| {
        for condition in [
            Condition::PriceChange,
            Condition::InStock,
            Condition::Change,
        ] {
            let reading = crate::triggers::prices::read(html, condition);
            ["NaN", "$inf"]
                .iter()
                .filter(|word| !html.contains(**word))
                .for_each(|word| lacks(&reading, word));
        }
        for part in [PagePart::Content, PagePart::Whole, PagePart::Links] {
            match html::read(html, None, part) {
                Ok(page) => assert!(page.text.len() <= html.len() * 3),
                Err(error) => has(error.to_string(), "nests more than"),
            }
        }
    });
}

#[test]
fn feeds() {
    let samples = [
        "<rss><channel><item><title><![CDATA[<b>A</b>]]> &amp; b</title><link>/a</link><pubDate>Tue, 11 May 2027 07:00:00 GMT</pubDate></item></channel></rss>",
        "<feed xml:base='/x/'><entry><title mode='base64'>QQ==</title><link rel='alternate' href='b'/><updated>2027-05-11</updated></entry></feed>",
        r#"{"version": "https://jsonfeed.org/version/1", "items": [{"id": 1, "content_html": "<p>Я</p>", "url": "/c"}]}"#,
    ];
    Mutator::of(samples).run(2_000, |feed| {
        for item in feed::items(&fetched("text/xml", feed)).unwrap_or_default() {
            assert!(item.url.scheme().starts_with("http") && !item.title.contains('\n'));
        }
    });
}

#[test]
fn markdown_to_telegram() {
    let pages = [
        include_str!("../README.md"),
        include_str!("../docs/agent-api.md"),
        include_str!("../docs/reminders.md"),
    ];
    let nested = [
        "> **a _b `c` [d ~~e~~](https://example.com/a_(b))_**\n> > - [ ] f\n\n```rust\ng\n```",
        "1. a\n   - b\n\n     > c\n\n![d](tg://x)",
    ];
    let samples = pages
        .iter()
        .flat_map(|page| page.split("\n\n"))
        .chain(pages)
        .chain(nested.into_iter().cycle().take(30));
    Mutator::of(samples).run(600, |markdown| {
        for part in render::parts(&Card::new(markdown), Default::default(), None)
            .into_iter()
            .flat_map(|part| [part.plain(), part])
        {
            assert_eq!(
                would_take(
                    &json!({ "chat_id": 1, "text": part.rich.text, "entities": part.entities() })
                ),
                Ok(())
            );
        }
    });
}

/// Forged data presses nothing. Real buttons are then pressed in any order, stale ones included.
#[test]
fn button_data() {
    let hub = TestHub::start();
    let owner = hub.owner();
    let from = json!({ "id": OWNER, "is_bot": false, "first_name": "Olga" });
    hub.agent("Scout").wants("Drop staging?");
    for words in [
        "remind me tomorrow at 9 to call",
        "/task one",
        "/memory tea",
        "/webhook",
        "/tasks",
        "/schedule",
        "/settings",
        "/memory",
        "/fleet",
        "/kb",
        "/inbox",
        "/policies",
        "/agents",
        "/costs",
    ] {
        owner.says(words);
    }
    let buttons = || -> Vec<(Shown, String)> {
        let of = |shown: Shown| {
            shown
                .keys()
                .filter_map(|key| Some((shown.clone(), key["callback_data"].as_str()?.into())))
                .collect::<Vec<_>>()
        };
        owner.heard().into_iter().flat_map(of).collect()
    };
    let mut seen = buttons();
    let before = owner.chat();
    let cases = 100 * number("TEST_FUZZ", 1).isqrt();
    let mut mutator = Mutator::of(seen.iter().map(|(_, data)| data.clone()));
    let real: Vec<_> = seen.iter().map(|(_, data)| render::pressed(data)).collect();
    for data in (0..cases)
        .map(|_| mutator.next())
        .filter(|data| !real.contains(&render::pressed(data)))
    {
        assert!(
            hub.telegram
                .press(&from, OWNER, &seen[0].0, &data)
                .is_some(),
            "{data:?} was not refused"
        );
    }
    hub.settle();
    assert_eq!(owner.chat(), before);

    for _ in 0..cases {
        let now = buttons();
        let random = &mut mutator.random;
        let (shown, data) = if random.random_bool(0.8) {
            now.choose(random)
        } else {
            None
        }
        .or(seen.choose(random))
        .unwrap()
        .clone();
        hub.telegram.press(&from, OWNER, &shown, &data);
        hub.settle();
        seen.push((shown, data));
    }
    assert_eq!(
        hub.rows::<(String,)>(sql!("SELECT error FROM updates WHERE error IS NOT NULL")),
        []
    );
}
