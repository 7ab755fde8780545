//! Finds a second request after a reminder's text. A needless find costs a model call; a missed one
//! swallows the request.

use super::{
    tokens::{Token, tokens},
    words::{self, POLITE, TokenInput, matches_any},
};

/// These begin something new wherever they stand.
const TURNING: &str = "also|btw|plus|meanwhile|кстати|заодно|также|еще";
const JOINING: &str = "and|oh|then|now|ok|и|а|да|потом|сейчас";
const ASKING: &str =
    "hows|whos|wheres|whens|is|are|do|does|did|can|could|would|will|что|чем|зачем|куда|можешь";
const ENGLISH_ORDERS: &str = "make|watch|help|add|set";
/// These are more often said to an assistant than planned for oneself.
const SERVICES: &str = "search|translate|calculate|convert|explain|list|draft|remember|compare|\
    summarize|summarise|find|write|cancel|delete|recommend|suggest|research|google";
/// A reminder's own verb is an infinitive, so one of these is always said to the assistant.
const RUSSIAN_ORDERS: &str = "найди|поищи|посмотри|узнай|скажи|подскажи|расскажи|покажи|пришли|\
    отправь|проверь|переведи|посчитай|напиши|составь|объясни|сделай|подбери|сравни|запомни|\
    запиши|добавь|поставь|создай|следи|помоги|дай|придумай|скинь|отмени|удали|убери|перенеси|\
    измени|предложи|посоветуй|выбери|сократи|перескажи|прочитай|подготовь|собери|загугли|погугли|\
    глянь|выясни|уточни|включи|выключи|забудь|сохрани|оцени|исправь|опиши|перечисли|рассчитай";
/// A question that begins so is no clause of time or place.
const PLAIN_QUESTION: &str = "what|whats|how|hows|who|why|сколько|почему|кто|како*|какая|какие";
/// After one of these, a question is a part of the reminder.
const INQUIRING: &str = "ask|check|find|see|know|decide|think|tell|спросить|узнать|уточнить|\
    проверить|выяснить|посмотреть|решить|подумать|посчитать|сказать|написать|записать|понять";

/// Whether a message seems to ask for more than one thing.
pub fn asks_twice(message: &str) -> bool {
    has_second_request(message, &tokens(message))
}

pub fn has_second_request(source: &str, body: TokenInput) -> bool {
    let has_sentences = body
        .iter()
        .rev()
        .skip(1)
        .any(|token| ends_sentence(source, token));
    has_sentences && source.trim_end().ends_with('?')
        || (1..body.len()).any(|at| begins_request(source, body, at))
}

fn begins_request(source: &str, body: TokenInput, at: usize) -> bool {
    let word = body[at].text.as_str();
    let opening = body[..at]
        .iter()
        .rev()
        .take(4)
        .take_while(|token| is_opening(token))
        .count();
    let lead = &body[at - opening..at];
    let before = body[..at - opening].last();
    let is_turned = lead.iter().any(|token| matches_any(TURNING, &token.text));
    let is_new_sentence = before.is_some_and(|token| ends_sentence(source, token));
    let is_joined = lead.iter().any(|token| matches_any("and|и|а", &token.text));
    let is_order = [words::IMPERATIVE, ENGLISH_ORDERS, SERVICES]
        .iter()
        .any(|list| matches_any(list, word));
    let is_question = matches_any(words::QUESTION, word) || matches_any(ASKING, word);
    // In «что гости пришли» the word is no order, and nothing sets it off.
    let is_set_off =
        is_turned || is_new_sentence || is_joined || before.is_some_and(|token| token.pause);
    let next = body.get(at + 1).map_or("", |next| next.text.as_str());
    let is_service =
        matches_any(SERVICES, word) && !matches_any("my|our|him|her|them|it|to|out|back", next);
    let is_own_question = matches_any(PLAIN_QUESTION, word)
        && !body[..at]
            .iter()
            .any(|token| matches_any(INQUIRING, &token.text));
    let is_for_assistant = matches_any(RUSSIAN_ORDERS, word) || is_service || is_own_question;
    let is_fresh_request = (is_turned || is_new_sentence) && (is_order || is_question);
    let is_added_request = is_joined && (matches_any("whats|hows", word) || next == "me");
    before.is_some() && (is_for_assistant && is_set_off || is_fresh_request || is_added_request)
}

fn is_opening(token: &Token) -> bool {
    [TURNING, JOINING, POLITE]
        .iter()
        .any(|list| matches_any(list, &token.text))
}

fn ends_sentence(source: &str, token: &Token) -> bool {
    source[..token.end].ends_with(['.', '!', '?', ';'])
        || source[token.end..]
            .trim_start_matches([' ', '\r'])
            .starts_with('\n')
}
