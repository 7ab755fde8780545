//! Finds a second request after a reminder's text. A needless find costs a model call; a missed one swallows the request.

use super::{
    tokens::Token,
    words::{self, Input, POLITE, is},
};

/// These begin something new wherever they stand.
const TURNING: &str = "also|btw|plus|meanwhile|кстати|заодно|также|еще";
const JOINING: &str = "and|oh|then|now|ok|и|а|да|потом|сейчас";
const ASKING: &str = "hows|whos|wheres|whens|is|are|do|does|did|can|could|would|will|что|чем|зачем|куда|можешь";
const ENGLISH_ORDERS: &str =
    "search|translate|calculate|convert|explain|list|draft|make|watch|remember|help|compare|add|set";
/// A reminder's own verb is an infinitive, so one of these is always said to the assistant.
const RUSSIAN_ORDERS: &str = "найди|поищи|посмотри|узнай|скажи|подскажи|расскажи|покажи|пришли|отправь|проверь|переведи|\
    посчитай|напиши|составь|объясни|сделай|подбери|сравни|запомни|запиши|добавь|поставь|создай|следи|помоги|дай";

pub fn has_second_request(source: &str, body: Input) -> bool {
    let has_sentences = body.iter().rev().skip(1).any(|token| ends_sentence(source, token));
    has_sentences && source.trim_end().ends_with('?') || (1..body.len()).any(|at| begins_request(source, body, at))
}

fn begins_request(source: &str, body: Input, at: usize) -> bool {
    let word = body[at].text.as_str();
    let opening = body[..at].iter().rev().take(4).take_while(|token| is_opening(token)).count();
    let lead = &body[at - opening..at];
    let before = body[..at - opening].last();
    let is_turned = lead.iter().any(|token| is(TURNING, &token.text));
    let is_new_sentence = before.is_some_and(|token| ends_sentence(source, token));
    let is_joined = lead.iter().any(|token| is("and|и|а", &token.text));
    let is_order = is(words::IMPERATIVE, word) || is(ENGLISH_ORDERS, word);
    let is_question = is(words::QUESTION, word) || is(ASKING, word);
    // In «что гости пришли» the word is no order, and nothing sets it off.
    let is_set_off = is_turned || is_new_sentence || is_joined || before.is_some_and(|token| token.pause);
    before.is_some()
        && (is(RUSSIAN_ORDERS, word) && is_set_off
            || (is_turned || is_new_sentence) && (is_order || is_question)
            || is_joined && (is("whats|hows", word) || body.get(at + 1).is_some_and(|next| next.text == "me")))
}

fn is_opening(token: &Token) -> bool {
    [TURNING, JOINING, POLITE].iter().any(|list| is(list, &token.text))
}

fn ends_sentence(source: &str, token: &Token) -> bool {
    source[..token.end].ends_with(['.', '!', '?', ';'])
        || source[token.end..].trim_start_matches([' ', '\r']).starts_with('\n')
}
