//! One collection: read every source, drop what has been seen, and give the rest to the editor.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use futures::future::join_all;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Headline, opml};
use crate::{
    attention::Chat,
    fetch::{Fetcher, Validators},
    store::{Db, Tx, facts::Fact, ids::TriggerId},
    team::NoticeTopic,
    text,
    time::clock::DAY,
    triggers::{
        JobPurpose, Trigger, TriggerJob, TriggerState,
        feed::{self, FeedItem},
        history::{self, SlotOutcome},
    },
    wording::locale::Msg,
    work::{Depth, NewTask, StartedBy, Task, TaskPurpose},
};

pub(super) const MAX_NEW: usize = 60;
const MAX_EACH: usize = 100;
const DAYS_FRESH: u32 = 7;
/// A source that fails this many collections running gives one notice.
const LASTING: u32 = 3;

/// By source.
type ChannelMemo = BTreeMap<Url, SourceMemo>;

#[derive(Default, Serialize, Deserialize)]
struct SourceMemo {
    validators: Validators,
    failures: u32,
    /// The addresses and titles of its items at the last reading, as short digests.
    seen: Vec<String>,
}

enum SourceResult {
    Items(Vec<FeedItem>, Validators),
    Unchanged,
    /// The source is itself a list of feeds.
    List(String),
}

pub struct CollectedHeadlines {
    memo: ChannelMemo,
    yields: Vec<(Url, Result<SourceResult, Msg>)>,
}

pub async fn harvest(
    db: &Db,
    fetcher: &Fetcher,
    readers: &tokio::sync::Semaphore,
    id: TriggerId,
    sources: &[Url],
) -> Result<CollectedHeadlines> {
    let memo: ChannelMemo = Trigger::memo(&mut db.read(), id).await?.unwrap_or_default();
    let read = async |url: &Url| {
        let _reader = readers.acquire().await?;
        let known = memo
            .get(url)
            .map(|known| known.validators.clone())
            .unwrap_or_default();
        let Some(fetched) = fetcher.get(url.clone(), &known).await? else {
            return Ok(SourceResult::Unchanged);
        };
        let parse =
            move || match Some(text::from_xml(&fetched.body)).filter(|text| opml::is_list(text)) {
                Some(list) => Ok(SourceResult::List(list)),
                None => Ok(SourceResult::Items(
                    feed::items(&fetched)?.into_iter().take(MAX_EACH).collect(),
                    fetched.validators,
                )),
            };
        tokio::task::spawn_blocking(parse).await?
    };
    let yields = join_all(sources.iter().map(&read).collect::<Vec<_>>()).await;
    Ok(CollectedHeadlines {
        yields: sources
            .iter()
            .cloned()
            .zip(yields.into_iter().map(|found| found.map_err(Msg::of_error)))
            .collect(),
        memo,
    })
}

pub async fn collect(
    tx: &mut Tx,
    chat: &Chat,
    channel: &mut Trigger,
    job: TriggerJob,
    CollectedHeadlines { mut memo, yields }: CollectedHeadlines,
) -> Result<()> {
    let mut seen: HashSet<String> = memo.values().flat_map(|known| known.seen.clone()).collect();
    let run = sql!(
        "SELECT title, url FROM headlines WHERE trigger_id = $1 AND created_at > $2",
        channel.id,
        tx.now - DAY * DAYS_FRESH * 2
    );
    seen.extend(
        run.all::<Headline>(tx)
            .await?
            .iter()
            .filter_map(|old| Some(marks(&old.title, &old.url.parse().ok()?)))
            .flatten(),
    );
    let (mut new, mut problems, sources) = (Vec::new(), Vec::new(), yields.len());
    for (url, found) in yields {
        let known = memo.entry(url.clone()).or_default();
        let name = text::line(&feed::plain_address(&url), 60);
        match found {
            Ok(SourceResult::List(list)) if sources == 1 && job.purpose == JobPurpose::First => {
                return import_instead(tx, chat, channel, &job, &list).await;
            }
            Ok(SourceResult::List(_)) => problems.push(msg!(
                "channel-source-failed",
                name = name,
                reason = msg!("opml-alone")
            )),
            Ok(SourceResult::Unchanged) => known.failures = 0,
            Ok(SourceResult::Items(items, validators)) => {
                *known = SourceMemo {
                    validators,
                    failures: 0,
                    seen: items
                        .iter()
                        .flat_map(|item| marks(&item.title, &item.url))
                        .collect(),
                };
                let fresh = items.into_iter().filter(|item| {
                    item.published
                        .is_none_or(|at| tx.now.since(at) < DAY * DAYS_FRESH)
                });
                // Items with no address of their own all have the feed's.
                let unseen = fresh.filter(|item| matches!(marks(&item.title, &item.url).map(|mark| seen.insert(mark)), [true, is_new] if is_new || item.url == url));
                new.extend(unseen.enumerate());
            }
            Err(reason) => {
                known.failures += 1;
                let problem = msg!("channel-source-failed", name = name, reason = reason);
                if known.failures == LASTING && job.purpose == JobPurpose::Slot {
                    let news = msg!(
                        "channel-failing",
                        topic = &channel.text,
                        problem = problem.clone()
                    );
                    channel.tell(tx, chat, NoticeTopic::Failure, news).await?;
                }
                problems.push(problem);
            }
        }
    }
    let note = problems
        .first()
        .map(|problem| problem.plain(chat.language()));
    if problems.len() == sources && job.purpose == JobPurpose::First {
        history::settle(tx, job.entry, SlotOutcome::Unreadable, note).await?;
        return channel.not_started(tx, &job, problems.swap_remove(0)).await;
    }
    // Each source's first item comes before any source's second.
    new.sort_by_key(|(place, _)| *place);
    let new: Vec<FeedItem> = new
        .into_iter()
        .take(MAX_NEW)
        .map(|(_, item)| item)
        .collect();
    let outcome = if problems.len() == sources {
        SlotOutcome::Unreadable
    } else {
        give_to_editor(tx, chat, channel, &job, &new).await?
    };
    history::settle(tx, job.entry, outcome, note).await?;
    channel.keep_memo(tx, memo).await?;
    let now = tx.now;
    let lines = [msg!("channel-collected", count = new.len())]
        .into_iter()
        .chain(problems.into_iter().take(10));
    job.answer(tx, |person| {
        channel.report(now, person, &job, lines.collect())
    })
    .await
}

fn marks(title: &str, url: &Url) -> [String; 2] {
    let title: String = text::fold(title)
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    [title, feed::plain_address(url)].map(|mark| text::digest(&mark)[..16].into())
}

/// With one headline or none, no model, or no runs left today, the collection is only put on
/// record.
async fn give_to_editor(
    tx: &mut Tx,
    chat: &Chat,
    channel: &Trigger,
    job: &TriggerJob,
    new: &[FeedItem],
) -> Result<SlotOutcome> {
    let edits = new.len() > 1
        && Fact::HasModel.get(tx).await? == Some(true)
        && channel.hindrance(tx, chat).await?.is_none();
    let (_, earlier) = super::headlines(tx, channel.id, 1).await?;
    let earlier = earlier
        .iter()
        .map(|headline| format!("[Already run: {}]\n", headline.title));
    let numbered = (1..).zip(new).map(|(number, item)| {
        format!(
            "{number}. {} ({})\n",
            item.title,
            item.url.host_str().unwrap_or_default()
        )
    });
    let task = NewTask {
        by: StartedBy::Trigger(channel.id, Some(job.since)),
        goal: &channel.text,
        material: &earlier.chain(numbered).collect::<String>(),
        purpose: TaskPurpose::Editor,
        depth: Depth::Quick,
        result: (!edits)
            .then(|| msg!("channel-collected", count = new.len()).markdown(chat.language())),
        ..NewTask::default()
    };
    let task = Task::start(tx, chat, task).await?;
    for (number, item) in (1i64..).zip(new) {
        const INSERT: &str = "INSERT INTO headlines (trigger_id, title, url, task_id, number,
            rank, created_at) VALUES ($trigger_id, $title, $url, $task_id, $number, $number,
            $now)";
        sql!(
            INSERT,
            trigger_id = channel.id,
            title = item.title,
            url = item.url.as_str(),
            task_id = task.id,
            number = number,
            now = tx.now
        )
        .run(tx)
        .await?;
    }
    Ok(match new.len() {
        _ if edits => SlotOutcome::Ran,
        0 => SlotOutcome::Unchanged,
        _ => SlotOutcome::Changed,
    })
}

/// The address was that of a list of feeds, whose channels take this one's place.
async fn import_instead(
    tx: &mut Tx,
    chat: &Chat,
    channel: &mut Trigger,
    job: &TriggerJob,
    list: &str,
) -> Result<()> {
    history::settle(tx, job.entry, SlotOutcome::Changed, None).await?;
    channel.set_state(tx, TriggerState::Deleted).await?;
    let savepoint = tx.savepoint("import").await?;
    if let Err(error) = opml::import(tx, chat, list).await {
        tx.rollback_to(savepoint).await?;
        chat.say(tx, error.downcast()?).await?;
    }
    Ok(())
}
