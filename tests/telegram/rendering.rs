use adjutant::testing::{display::rich::RichText, text};
use proptest::prelude::*;

use crate::support::*;

fn answer(markdown: &str) -> Shown {
    let hub = TestHub::start();
    hub.model.script([says(markdown)]);
    hub.owner().says("go");
    hub.owner().last()
}

#[test]
fn markdown_becomes_entities() {
    let shown = answer(
        "# 🦀 Title\n\n**bold** _it_ ~~old~~ `a<b` [site](https://example.com) [home](http://localhost/x)\n\n\
         > quoted\n\n1. one\n   - inner\n2. two\n\n```rust\nlet a = 1;\n```\n<b>not html</b>",
    );
    insta::assert_snapshot!(format!("{}\n\n{:?}", shown.text, shown.styles()));
}

#[test]
fn a_narrow_table_is_aligned_and_a_wide_one_goes_row_by_row() {
    assert_eq!(
        answer("|Item|Цена|\n|-|-|\n|Kettle|40|").text,
        "Item    Цена\n------  ----\nKettle  40"
    );
    let wide = answer(
        "|Item|Verdict|\n|-|-|\n|Kettle|Boils a litre in three minutes, and is rather loud|",
    );
    assert_eq!(
        wide.text,
        "Item: Kettle\nVerdict: Boils a litre in three minutes, and is rather loud"
    );
}

#[test]
fn a_persons_markup_stays_text() {
    let hub = TestHub::start();
    let typed = "*a* _b_ `c` <i>d</i> [e](https://example.com) &amp; \\n";
    hub.owner().says(&format!("/memory {typed}"));
    assert_eq!(hub.owner().last().text, format!("☑️ Remembered: {typed}"));
    assert!(hub.owner().last().styles().is_empty());
}

#[test]
fn long_code_is_split_at_lines_and_stays_code() {
    let hub = TestHub::start();
    let lines: Vec<String> = (0..600)
        .map(|number| format!("строка {number} 3 < 5"))
        .collect();
    hub.model
        .script([says(format!("```\n{}\n```", lines.join("\n")))]);
    hub.owner().says("go");

    let parts = hub.owner().heard();
    assert_eq!(
        parts
            .iter()
            .flat_map(|part| part.text.lines())
            .collect::<Vec<_>>(),
        lines
    );
    assert!(
        parts
            .iter()
            .all(|part| part.styles() == [("pre".into(), part.text.clone())])
    );
}

fn markdown(longest: usize) -> impl Strategy<Value = String> {
    let pieces = [
        "*",
        "**",
        "_",
        "`",
        "```",
        "~~",
        "\n",
        "\n\n",
        " ",
        "    ",
        "> ",
        "- ",
        "1. ",
        "# ",
        "|",
        "|-|-|\n",
        "[",
        "]",
        "<b>",
        "](https://example.com)",
        "](tg://x)",
        "&amp;",
        "\\",
        "word",
        "слово",
        "🦀",
        "👨‍👩‍👧",
        "e\u{301}",
        ". ",
        "\t",
        "\u{a0}",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..longest)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn escaped_text_shows_as_it_was_typed(typed in markdown(30)) {
        let rich = RichText::from_markdown(&format!("a {} z", text::escape(&typed)));
        prop_assert_eq!((rich.text, rich.spans.len()), (format!("a {typed} z"), 0));
    }

    #[test]
    fn splitting_loses_nothing_and_cuts_no_character(source in markdown(300), units in 16usize..200) {
        let whole = RichText::from_markdown(&source);
        let parts = whole.split(units, 10);
        let dense = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(parts.iter().map(|part| dense(&part.text)).collect::<String>(), dense(&whole.text));
        for part in parts {
            prop_assert!(part.text.encode_utf16().count() <= units);
            prop_assert!(!part.text.starts_with(['\u{301}', '\u{200d}']) && !part.text.ends_with('\u{200d}'), "cut inside a character");
            prop_assert!(part.spans.iter().all(|span| part.text.get(span.range.clone()).is_some_and(|text| !text.is_empty())));
        }
    }

    #[test]
    fn clipping_keeps_to_its_limit(source in markdown(60), limit in 8usize..60) {
        let clipped = text::clip(&source, limit);
        prop_assert!(clipped.chars().count() <= limit && source.starts_with(clipped.trim_end_matches('…')));
    }
}

#[test]
fn telegram_takes_whatever_a_model_writes() {
    let hub = TestHub::start();
    let mut runner = proptest::test_runner::TestRunner::new(seeded(40));
    let sent = runner.run(&markdown(2_500), |source| {
        hub.model.script([says(source)]);
        hub.owner().says("/new");
        hub.owner().asks("go");
        prop_assert_eq!(hub.telegram.state().mistakes.len(), 0);
        Ok(())
    });
    sent.unwrap();
}

#[test]
fn sums_keep_their_stars_and_thinking_is_not_shown() {
    assert_eq!(
        answer("<think>Hmm.</think>\n2*3*4 = *24*").text,
        "2*3*4 = 24"
    );
}
