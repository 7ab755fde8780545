//! One poll of a watch: read the page, then decide what that means.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Condition, Reading, Watch};
use crate::{
    attention::{Chat, Notice, policy::Urgency},
    clock::Moment,
    fetch::{Fetcher, Validators},
    ids::TriggerId,
    locale::{Arg, Msg},
    rich::Rich,
    secrets::Secrets,
    store::{Db, Tx, facts::Fact},
    team::{Person, Topic},
    text,
    triggers::{
        Errand, Purpose, Source, State, Trigger, check,
        history::{self, Outcome},
    },
};

/// This many failed polls in a row, over at least this long, give one notice.
const LASTING: (u32, Duration) = (3, Duration::from_secs(1_800));
/// Lines of a change that a model is shown.
const MOST_JUDGED: usize = 60;

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// The last good one.
    reading: Option<Reading>,
    validators: Validators,
    failures: u32,
    failing_since: Option<Moment>,
    has_warned: bool,
    /// The change that a model was last asked about.
    judged: Option<String>,
}

pub struct Look {
    memo: Memo,
    /// `None` when the server says that nothing has changed.
    found: Result<Option<(Reading, Validators)>, Msg>,
}

pub async fn look(
    db: &Db,
    fetcher: &Fetcher,
    secrets: &Secrets,
    id: TriggerId,
    watch: &Watch,
    errand: &Errand,
) -> Result<Look> {
    let memo: Memo = Trigger::memo(&mut db.read(), id).await?.unwrap_or_default();
    let known = if errand.purpose == Purpose::Slot { memo.validators.clone() } else { Validators::default() };
    let (watch, secrets) = (watch.clone(), secrets.clone());
    let found = async {
        let Some(fetched) = fetcher.get(watch.url.clone(), &known).await? else { return Ok(None) };
        let read = move || {
            let reading = watch.reading(&fetched)?;
            watch.holds(&reading)?;
            let reading = serde_json::from_str(&secrets.scrub(&serde_json::to_string(&reading)?))?;
            Ok(Some((reading, fetched.validators)))
        };
        tokio::task::spawn_blocking(read).await?
    };
    Ok(Look { found: found.await.map_err(Msg::of_error), memo })
}

pub async fn settle(tx: &mut Tx, chat: &Chat, trigger: &mut Trigger, errand: Errand, look: Look) -> Result<()> {
    let Source::Page(watch) = trigger.source.0.clone() else { return Ok(()) };
    let Look { mut memo, found } = look;
    let language = chat.language();
    let now = tx.now;
    let (reading, validators) = match found {
        Ok(found) => found.unzip(),
        Err(reason) => return unreadable(tx, chat, trigger, errand, memo, reason).await,
    };
    let holds = reading.as_ref().map(|reading| watch.holds(reading)).transpose()?.flatten() == Some(true);
    let lacks_model = matches!(watch.condition, Condition::Judged(_)) && Fact::HasModel.get(tx).await? != Some(true);
    let mut outcome = Outcome::Unchanged;
    if let Some(reading) = &reading {
        let answer = |person: &Person| {
            let mut lines = vec![msg!(
                "watch-now",
                reading = reading.describe(person.language),
                holds = holds && errand.purpose == Purpose::First
            )];
            lines.extend(lacks_model.then(|| msg!("trigger-needs-model")));
            trigger.report(now, person, &errand, lines)
        };
        errand.answer(tx, answer).await?;
    }
    let note = reading.as_ref().map(|reading| reading.describe(language).plain(language));
    if errand.purpose != Purpose::Test {
        if memo.has_warned {
            trigger.tell(tx, chat, Topic::State, msg!("watch-recovered", name = &trigger.text)).await?;
        }
        if let (Some(before), Some(after)) = (memo.reading.clone(), &reading) {
            outcome = compare(tx, chat, trigger, &errand, &mut memo, (&watch, &before, after)).await?;
        }
        // A change that cannot be judged now is still a change at the next poll.
        if let Some(reading) = reading.filter(|_| !matches!(outcome, Outcome::Busy | Outcome::Limit)) {
            (memo.reading, memo.validators) = (Some(reading.following(memo.reading)), validators.unwrap_or_default());
        }
        trigger.keep_memo(tx, Memo { failures: 0, failing_since: None, has_warned: false, ..memo }).await?;
    }
    history::settle(tx, errand.entry, outcome, note).await
}

async fn compare(
    tx: &mut Tx,
    chat: &Chat,
    trigger: &Trigger,
    errand: &Errand,
    memo: &mut Memo,
    (watch, before, after): (&Watch, &Reading, &Reading),
) -> Result<Outcome> {
    let language = chat.language();
    let Some(change) = after.change(before, language, None) else { return Ok(Outcome::Unchanged) };
    if let Condition::Judged(condition) = &watch.condition {
        if let Some((outcome, _)) = trigger.hindrance(tx, chat).await? {
            return Ok(outcome);
        }
        let goal = format!("Tell me only if this has just come true of {}: {condition}", watch.url);
        let material = Rich::from_markdown(&after.change(before, language, Some(MOST_JUDGED)).unwrap_or_default()).text;
        let material = format!("[Lines that have left the page (−) and come to it (＋):]\n{material}");
        let slot = Some(errand.since).filter(|_| errand.purpose == Purpose::Slot);
        check::start(tx, chat, trigger, slot, &goal, &material).await?;
        memo.judged = Some(change);
        return Ok(Outcome::Ran);
    }
    // A state alerts when it begins to hold. Other movements are only changes of state.
    let is_alert = match (&watch.condition, before, after) {
        (Condition::PriceDrop, Reading::Price(before), Reading::Price(after)) => after.amount < before.amount,
        _ => watch.holds(after)? != Some(false) && watch.holds(before)? != Some(true),
    };
    let heading = msg!("watch-alert", is_alert = is_alert, condition = watch.describe(language), link = link(watch));
    let mut notice = trigger.finding(
        if is_alert { Topic::Alert } else { Topic::State },
        language.card(heading).line(change),
        errand.since,
        language,
    );
    notice.sameness = Some(notice.post.card.markdown.clone());
    notice.trigger_is_off &= errand.purpose == Purpose::Slot;
    notice.raise(tx, chat).await.map(|_| Outcome::Changed)
}

fn link(watch: &Watch) -> Arg {
    Arg::Raw(text::link(&watch.place(), watch.url.as_str()))
}

/// A watch that cannot be read when it is made does not start. Later, only a lasting failure is told.
async fn unreadable(
    tx: &mut Tx,
    chat: &Chat,
    trigger: &mut Trigger,
    errand: Errand,
    mut memo: Memo,
    reason: Msg,
) -> Result<()> {
    history::settle(tx, errand.entry, Outcome::Unreadable, Some(reason.plain(chat.language()))).await?;
    match errand.purpose {
        Purpose::First => trigger.not_started(tx, &errand, reason).await,
        Purpose::Slot => {
            memo.failures += 1;
            let lasts =
                tx.now.since(*memo.failing_since.get_or_insert(tx.now)) >= LASTING.1 && memo.failures >= LASTING.0;
            if lasts && !std::mem::replace(&mut memo.has_warned, true) {
                let card = chat.language().card(msg!("watch-failing", name = &trigger.text, reason = reason));
                let card = card.row([trigger.switch(chat.language(), msg!("button-turn-off"), State::Off)]);
                trigger.notice(Topic::Failure, card).raise(tx, chat).await?;
            }
            trigger.keep_memo(tx, memo).await
        }
        _ => {
            errand
                .answer(tx, |person| {
                    person.language.card(msg!("watch-unreadable", name = &trigger.text, reason = reason)).into()
                })
                .await
        }
    }
}

/// The model could not say whether the last change matters, so the digest shows it.
pub async fn pass_on_unjudged(tx: &mut Tx, chat: &Chat, trigger: &Trigger) -> Result<()> {
    let memo: Memo = Trigger::memo(tx, trigger.id).await?.unwrap_or_default();
    if let (Source::Page(watch), Some(change)) = (&*trigger.source, memo.judged) {
        let card = chat.language().card(msg!("watch-unjudged", link = link(watch))).line(change);
        Notice { urgency: Urgency::Digest, ..trigger.notice(Topic::Alert, card) }.raise(tx, chat).await?;
    }
    Ok(())
}
