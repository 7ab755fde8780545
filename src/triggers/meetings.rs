//! A word before each meeting, with no model. The calendar is read again just before it is said, so
//! a meeting that was moved or cancelled is followed.

use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;

use super::{
    JobPurpose, JobRunner, Schedule, Trigger, TriggerForm, TriggerJob, TriggerKind, TriggerSource,
    TriggerState,
    edit::TypedEdit,
    history::{self, SlotCause, SlotOutcome},
    kind::{CheckNotices, KindBehaviour, KindList, KindRules, ReplyOrders, TriggerTiming},
    phrase::{self, Guess, LocalNow},
};
use crate::{
    attention::{Chat, Notice, once},
    calendar::{CalendarWindow, Occurrence},
    connections::{Connection, ConnectionKind, agenda},
    display::card::Button,
    store::{Tx, ids::TaskId},
    team::NoticeTopic,
    text,
    time::clock::{DAY, MINUTE, Timestamp},
    wording::locale::{self, Language, Msg},
};

/// How often the calendars are read for new meetings, and how late a word is still of use.
const POLL: Duration = MINUTE.saturating_mul(5);

const MAX_MINUTES: u32 = 1_440;

pub struct MeetingsKind;

#[async_trait]
impl KindBehaviour for MeetingsKind {
    fn rules(&self) -> KindRules {
        KindRules {
            needs_text: false,
            timing: TriggerTiming::OnCall,
            is_built_in: false,
            can_be_tested: false,
            check_notices: CheckNotices::InChat,
            reply_orders: ReplyOrders::Usual,
        }
    }

    fn details(&self, _: &Trigger, _: Timestamp) -> Vec<Msg> {
        Vec::new()
    }

    async fn receipt_warning(&self, _: &mut Tx, _: &Chat, _: &Trigger) -> Result<Option<Msg>> {
        Ok(None)
    }

    fn card_button(&self, _: &Trigger, _: Language) -> Option<Button> {
        None
    }

    fn own_list(&self, _: i64) -> Option<KindList> {
        None
    }

    fn can_ring(&self, _: &Trigger, _: Timestamp) -> bool {
        false
    }

    fn has_outside_text(&self, _: &Trigger, _: Timestamp) -> bool {
        true
    }

    fn runs_agent(&self, _: &Trigger) -> bool {
        false
    }

    fn edit(&self, form: &mut TriggerForm, typed: &TypedEdit) -> Result<Option<Guess>> {
        let minutes =
            read_request(typed.words, typed.now).or_else(|| read_minutes(typed.words, typed.now));
        form.source = source(minutes.ok_or(msg!("meetings-how"))?)?;
        Ok(None)
    }

    async fn fire(&self, tx: &mut Tx, trigger: &mut Trigger) -> Result<()> {
        trigger.next_at = None;
        if trigger.job.is_none() {
            let job = TriggerJob::new(JobPurpose::Slot, None, tx.now);
            trigger.start_job(tx, job).await?;
        }
        trigger.save(tx).await
    }

    async fn run_now(&self, _: &mut Tx, _: &mut Trigger, _: &Chat, _: JobPurpose) -> Result<()> {
        refuse!("trigger-cannot-run")
    }

    async fn run_job(
        &self,
        runner: &JobRunner<'_>,
        trigger: &Trigger,
        job: &TriggerJob,
    ) -> Result<()> {
        let calendars = Connection::ready_of(
            &mut runner.db.read(),
            trigger.person_id,
            ConnectionKind::Calendar,
        )
        .await?;
        for connection in calendars.iter().filter(|connection| !connection.is_refused) {
            runner.connector.refresh_agenda(connection).await?;
        }
        let Some((mut end, job)) = runner.finish(trigger.id, job).await? else {
            return Ok(());
        };
        let now = end.tx.now;
        let window = CalendarWindow {
            from: now - POLL,
            to: now + DAY * 7,
            zone: end.chat.person.zone,
        };
        let mut meetings = agenda::kept_events(&mut end.tx, trigger.person_id, window).await?;
        meetings.retain(|event| !event.is_all_day && event.start >= window.from);
        if job.purpose == JobPurpose::First {
            end.trigger.keep_memo(&mut end.tx, true).await?;
            history::settle(&mut end.tx, job.entry, SlotOutcome::Ran, None).await?;
            let next = meetings.iter().find(|event| event.start > now);
            let line = next.map(|next| {
                msg!(
                    "meetings-next",
                    title = &next.title,
                    when = locale::moment(next.start, now, window.zone)
                )
            });
            job.answer(&mut end.tx, |person| {
                end.trigger.report(now, person, &job, Vec::from_iter(line))
            })
            .await?;
        }
        if end.trigger.state == TriggerState::On {
            end.trigger.next_at =
                Some(announce_due(&mut end.tx, &end.chat, &end.trigger, &meetings).await?);
        }
        end.commit().await
    }

    async fn after_check(
        &self,
        _: &mut Tx,
        _: &Chat,
        _: &mut Trigger,
        _: Option<TaskId>,
    ) -> Result<()> {
        Ok(())
    }
}

/// Returns when to look next.
async fn announce_due(
    tx: &mut Tx,
    chat: &Chat,
    trigger: &Trigger,
    meetings: &[Occurrence],
) -> Result<Timestamp> {
    let TriggerSource::Meetings { minutes } = *trigger.source else {
        anyhow::bail!("a meeting alert has its minutes");
    };
    for meeting in meetings {
        let due_at = meeting.start - MINUTE * minutes;
        if due_at > tx.now {
            return Ok(due_at.min(tx.now + POLL));
        }
        let key = format!(
            "meeting {} {}",
            trigger.id,
            text::digest(&format!("{:?}", agenda::identity(meeting)))
        );
        if once::first_time(tx, &key, DAY * 2).await? {
            announce(tx, chat, trigger, meeting, key).await?;
        }
    }
    Ok(tx.now + POLL)
}

async fn announce(
    tx: &mut Tx,
    chat: &Chat,
    trigger: &Trigger,
    meeting: &Occurrence,
    key: String,
) -> Result<()> {
    let language = chat.language();
    let minutes = meeting.start.since(tx.now).as_secs().div_ceil(60) as u32;
    let time = locale::times(&[meeting.start.local(chat.person.zone).time()]);
    let mut card = language.card(msg!(
        "meeting-soon",
        title = &meeting.title,
        time = time,
        has_begun = minutes == 0,
        span = locale::minutes(minutes)
    ));
    // The link to a call is often only in the notes.
    let link = pattern!(r"https://[^\s<>]+")
        .find(&meeting.notes)
        .map(|link| link.as_str());
    let link = link.filter(|link| !meeting.location.contains(link));
    for place in [meeting.location.as_str(), link.unwrap_or_default()] {
        if !place.is_empty() {
            card = card.line(text::escape(place));
        }
    }
    history::add(tx, trigger.id, tx.now, SlotCause::Call, SlotOutcome::Ran).await?;
    let notice = Notice {
        dedup_key: Some(key),
        ..trigger.notice(NoticeTopic::Reminder, card)
    };
    notice.raise(tx, chat).await.map(drop)
}

fn source(minutes: u32) -> Result<TriggerSource, Msg> {
    (minutes <= MAX_MINUTES)
        .then_some(TriggerSource::Meetings { minutes })
        .ok_or(msg!("meetings-how"))
}

/// The minutes in "remind me ten minutes before each meeting", if the words say that and no more.
pub fn read_request(words: &str, now: LocalNow) -> Option<u32> {
    let request = pattern!(
        r"(?x)^(?:please\ )?(?:(?:remind|tell|ping|warn|notify)\ me\ )?(.+?)\ before\ (?:(?:each|every|any)\ (?:meeting|event)|(?:all\ )?(?:of\ )?(?:my\ )?(?:meetings|events))(?:,?\ please)?$
        | ^(?:(?:напоминай|напомни|предупреждай|предупреди|пиши)\ (?:мне\ |меня\ )?)?за\ (.+?)\ (?:до|перед)\ (?:кажд[а-я]+\ (?:встреч|событи)[а-я]+|(?:всех\ )?(?:моих\ )?(?:встреч|встречами|событий))$"
    );
    let words = text::fold(&text::line(words, 200));
    let found = request.captures(words.trim_end_matches(['.', '!']))?;
    read_minutes(found.get(1).or(found.get(2))?.as_str(), now)
}

/// A span as reminders read one, or a bare number of minutes.
pub fn read_minutes(words: &str, now: LocalNow) -> Option<u32> {
    if let Ok(minutes) = words.trim().parse() {
        return Some(minutes);
    }
    let span = words
        .trim()
        .trim_start_matches("за ")
        .trim_end_matches(" before");
    ["in", "через"].iter().find_map(|word| {
        match phrase::read_when(&format!("{word} {span}"), now)?.ok()? {
            (Schedule::Once(at), None) => {
                u32::try_from((at.since(now.moment).as_secs() + 30) / 60).ok()
            }
            _ => None,
        }
    })
}

pub async fn create(tx: &mut Tx, chat: &Chat, minutes: u32) -> Result<Trigger> {
    chat.must_be_private()?;
    if Connection::ready_of(tx, chat.person.id, ConnectionKind::Calendar)
        .await?
        .is_empty()
    {
        refuse!("calendar-not-connected");
    }
    let form = TriggerForm {
        source: source(minutes)?,
        ..TriggerForm::new("", Schedule::OnCall)
    };
    let mut trigger = match find_alike(tx, chat, minutes).await? {
        Some(known) => known,
        None => Trigger::create(tx, chat, TriggerKind::Meetings, form).await?,
    };
    trigger.confirm(tx, chat, None, None).await?;
    Ok(trigger)
}

/// A second alert for the same minutes would only say everything twice.
async fn find_alike(tx: &mut Tx, chat: &Chat, wanted: u32) -> Result<Option<Trigger>> {
    let select = sql!(
        "SELECT id FROM triggers WHERE person_id = $1 AND kind = $2 AND state = $3",
        chat.person.id,
        TriggerKind::Meetings,
        TriggerState::On
    );
    for id in select.column(tx).await? {
        let trigger = Trigger::load(tx, id).await?;
        if matches!(*trigger.source, TriggerSource::Meetings { minutes } if minutes == wanted) {
            return Ok(Some(trigger));
        }
    }
    Ok(None)
}
