//! One poll of a watch: read the page, then decide what that means.

use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Condition, WatchReading, WatchRequest};
use crate::{
    attention::{Chat, Notice, policy::Urgency},
    display::rich::RichText,
    fetch::{Fetcher, Validators},
    security::secrets::Secrets,
    store::{Db, Tx, facts::Fact, ids::TriggerId},
    team::{NoticeTopic, Person},
    text,
    time::clock::Timestamp,
    triggers::{
        JobPurpose, Trigger, TriggerJob, TriggerSource, TriggerState, check,
        history::{self, SlotOutcome},
    },
    wording::locale::{Arg, Msg},
};

/// This many failed polls in a row, over at least this long, give one notice.
const LASTING: (u32, Duration) = (3, Duration::from_secs(1_800));
/// Lines of a change that a model is shown.
const MAX_JUDGED: usize = 60;

#[derive(Default, Serialize, Deserialize)]
struct WatchMemo {
    /// The last good one.
    reading: Option<WatchReading>,
    validators: Validators,
    failures: u32,
    failing_since: Option<Timestamp>,
    has_warned: bool,
    /// The change that a model was last asked about.
    judged: Option<String>,
}

pub struct PollResult {
    memo: WatchMemo,
    /// `None` when the server says that nothing has changed.
    found: Result<Option<(WatchReading, Validators)>, Msg>,
}

pub async fn look(
    db: &Db,
    fetcher: &Fetcher,
    secrets: &Secrets,
    id: TriggerId,
    watch: &WatchRequest,
    job: &TriggerJob,
) -> Result<PollResult> {
    let memo: WatchMemo = Trigger::memo(&mut db.read(), id).await?.unwrap_or_default();
    let known = if job.purpose == JobPurpose::Slot {
        memo.validators.clone()
    } else {
        Validators::default()
    };
    let watch = watch.clone();
    let secrets = secrets.clone();
    let found = async {
        let Some(fetched) = fetcher.get(watch.url.clone(), &known).await? else {
            return Ok(None);
        };
        let read = move || {
            let reading = watch.reading(&fetched)?;
            watch.holds(&reading)?;
            let reading = serde_json::from_str(&secrets.scrub(&serde_json::to_string(&reading)?))?;
            Ok(Some((reading, fetched.validators)))
        };
        tokio::task::spawn_blocking(read).await?
    };
    Ok(PollResult {
        found: found.await.map_err(Msg::of_error),
        memo,
    })
}

pub async fn settle(
    tx: &mut Tx,
    chat: &Chat,
    trigger: &mut Trigger,
    job: TriggerJob,
    look: PollResult,
) -> Result<()> {
    let TriggerSource::Page(watch) = trigger.source.0.clone() else {
        return Ok(());
    };
    let PollResult { mut memo, found } = look;
    let language = chat.language();
    let now = tx.now;
    let (reading, validators) = match found {
        Ok(found) => found.unzip(),
        Err(reason) => return unreadable(tx, chat, trigger, job, memo, reason).await,
    };
    let holds = reading
        .as_ref()
        .map(|reading| watch.holds(reading))
        .transpose()?
        .flatten()
        == Some(true);
    let lacks_model = matches!(watch.condition, Condition::Judged(_))
        && Fact::HasModel.get(tx).await? != Some(true);
    let mut outcome = SlotOutcome::Unchanged;
    if let Some(reading) = &reading {
        let answer = |person: &Person| {
            let mut lines = vec![msg!(
                "watch-now",
                reading = reading.describe(person.language),
                holds = holds && job.purpose == JobPurpose::First
            )];
            lines.extend(lacks_model.then(|| msg!("trigger-needs-model")));
            trigger.report(now, person, &job, lines)
        };
        job.answer(tx, answer).await?;
    }
    let note = reading
        .as_ref()
        .map(|reading| reading.describe(language).plain(language));
    if job.purpose != JobPurpose::Test {
        if memo.has_warned {
            trigger
                .tell(
                    tx,
                    chat,
                    NoticeTopic::State,
                    msg!("watch-recovered", name = &trigger.text),
                )
                .await?;
        }
        if let (Some(before), Some(after)) = (memo.reading.clone(), &reading) {
            outcome = compare(tx, chat, trigger, &job, &mut memo, (&watch, &before, after)).await?;
        }
        // A change that cannot be judged now is still a change at the next poll.
        if let Some(reading) =
            reading.filter(|_| !matches!(outcome, SlotOutcome::Busy | SlotOutcome::Limit))
        {
            (memo.reading, memo.validators) = (
                Some(reading.following(memo.reading)),
                validators.unwrap_or_default(),
            );
        }
        trigger
            .keep_memo(
                tx,
                WatchMemo {
                    failures: 0,
                    failing_since: None,
                    has_warned: false,
                    ..memo
                },
            )
            .await?;
    }
    history::settle(tx, job.entry, outcome, note).await
}

async fn compare(
    tx: &mut Tx,
    chat: &Chat,
    trigger: &Trigger,
    job: &TriggerJob,
    memo: &mut WatchMemo,
    (watch, before, after): (&WatchRequest, &WatchReading, &WatchReading),
) -> Result<SlotOutcome> {
    let language = chat.language();
    let Some(change) = after.change(before, language, None) else {
        return Ok(SlotOutcome::Unchanged);
    };
    if let Condition::Judged(condition) = &watch.condition {
        if let Some((outcome, _)) = trigger.hindrance(tx, chat).await? {
            return Ok(outcome);
        }
        let goal = format!(
            "Tell me only if this has just come true of {}: {condition}",
            watch.url
        );
        let material = RichText::from_markdown(
            &after
                .change(before, language, Some(MAX_JUDGED))
                .unwrap_or_default(),
        )
        .text;
        let material =
            format!("[Lines that have left the page (−) and come to it (＋):]\n{material}");
        let slot = Some(job.since).filter(|_| job.purpose == JobPurpose::Slot);
        check::start(tx, chat, trigger, slot, &goal, &material).await?;
        memo.judged = Some(change);
        return Ok(SlotOutcome::Ran);
    }
    // A state alerts when it begins to hold. Other movements are only changes of state.
    let is_alert = match (&watch.condition, before, after) {
        (Condition::PriceDrop, WatchReading::Price(before), WatchReading::Price(after)) => {
            after.amount < before.amount
        }
        _ => watch.holds(after)? != Some(false) && watch.holds(before)? != Some(true),
    };
    let heading = msg!(
        "watch-alert",
        is_alert = is_alert,
        condition = watch.describe(language),
        link = link(watch)
    );
    let mut notice = trigger.finding(
        if is_alert {
            NoticeTopic::Alert
        } else {
            NoticeTopic::State
        },
        language.card(heading).line(change),
        job.since,
        language,
    );
    notice.sameness = Some(notice.post.card.markdown.clone());
    notice.trigger_is_off &= job.purpose == JobPurpose::Slot;
    notice.raise(tx, chat).await.map(|_| SlotOutcome::Changed)
}

fn link(watch: &WatchRequest) -> Arg {
    Arg::Raw(text::link(&watch.place(), watch.url.as_str()))
}

/// A watch that cannot be read when it is made does not start. Later, only a lasting failure is
/// told.
async fn unreadable(
    tx: &mut Tx,
    chat: &Chat,
    trigger: &mut Trigger,
    job: TriggerJob,
    mut memo: WatchMemo,
    reason: Msg,
) -> Result<()> {
    history::settle(
        tx,
        job.entry,
        SlotOutcome::Unreadable,
        Some(reason.plain(chat.language())),
    )
    .await?;
    match job.purpose {
        JobPurpose::First => trigger.not_started(tx, &job, reason).await,
        JobPurpose::Slot => {
            memo.failures += 1;
            let lasts = tx.now.since(*memo.failing_since.get_or_insert(tx.now)) >= LASTING.1
                && memo.failures >= LASTING.0;
            if lasts && !std::mem::replace(&mut memo.has_warned, true) {
                let card = chat.language().card(msg!(
                    "watch-failing",
                    name = &trigger.text,
                    reason = reason
                ));
                let card = card.row([trigger.switch(
                    chat.language(),
                    msg!("button-turn-off"),
                    TriggerState::Off,
                )]);
                trigger
                    .notice(NoticeTopic::Failure, card)
                    .raise(tx, chat)
                    .await?;
            }
            trigger.keep_memo(tx, memo).await
        }
        _ => {
            job.answer(tx, |person| {
                person
                    .language
                    .card(msg!(
                        "watch-unreadable",
                        name = &trigger.text,
                        reason = reason
                    ))
                    .into()
            })
            .await
        }
    }
}

/// The model could not say whether the last change matters, so the digest shows it.
pub async fn pass_on_unjudged(tx: &mut Tx, chat: &Chat, trigger: &Trigger) -> Result<()> {
    let memo: WatchMemo = Trigger::memo(tx, trigger.id).await?.unwrap_or_default();
    if let (TriggerSource::Page(watch), Some(change)) = (&*trigger.source, memo.judged) {
        let card = chat
            .language()
            .card(msg!("watch-unjudged", link = link(watch)))
            .line(change);
        Notice {
            urgency: Urgency::Digest,
            ..trigger.notice(NoticeTopic::Alert, card)
        }
        .raise(tx, chat)
        .await?;
    }
    Ok(())
}
