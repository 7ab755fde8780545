//! A channel is a topic with sources. Its new headlines are collected on a schedule and ranked by
//! an editor.

mod collect;
mod opml;

use anyhow::Result;
use chrono::NaiveTime;
use url::Url;

pub use self::{
    collect::{CollectedHeadlines, collect, harvest},
    opml::{import, is_list},
};
use super::{
    Schedule, Trigger, TriggerForm, TriggerKind, TriggerSource, calendar::ScheduleDays, edit,
    phrase::LocalNow,
};
use crate::{
    attention::Chat,
    display::card::ListPage,
    store::{
        Conn, Tx,
        ids::{TaskId, TriggerId},
    },
    team::Person,
    text,
    time::clock::Timestamp,
};

const MAX_SOURCES: usize = 100;

/// A topic, addresses and a schedule, as typed in any order.
pub struct ChannelRequest {
    pub topic: String,
    pub sources: Vec<Url>,
    pub schedule: Option<Schedule>,
}

#[derive(sqlx::FromRow)]
pub struct Headline {
    pub title: String,
    pub url: String,
}

impl ChannelRequest {
    pub fn read(words: &str, now: LocalNow) -> Result<ChannelRequest> {
        // "Node.js" is a topic, when there are addresses with their scheme beside it.
        let is_source = |word: &&str| {
            edit::address(word).is_some() && (word.contains('/') || !words.contains("://"))
        };
        let (sources, rest): (Vec<&str>, Vec<&str>) = words.split_whitespace().partition(is_source);
        let (schedule, topic) = edit::take_schedule(&rest.join(" "), now);
        let sources: Vec<Url> = sources.into_iter().filter_map(edit::address).collect();
        if sources.len() > MAX_SOURCES {
            refuse!("channel-too-many", limit = MAX_SOURCES);
        }
        Ok(ChannelRequest {
            topic: text::line(topic.trim_matches([':', ',', '-', '—', ' ']), 200),
            sources,
            schedule,
        })
    }

    /// Makes the channel, or adds to the one that has this topic. The receipt follows the first
    /// collection.
    pub async fn apply(self, tx: &mut Tx, chat: &Chat) -> Result<Trigger> {
        let first = self.sources.first().ok_or(msg!("channel-help"))?;
        let topic = if self.topic.is_empty() {
            first.host_str().unwrap_or_default().into()
        } else {
            self.topic
        };
        let own = sql!(
            "SELECT * FROM triggers WHERE chat_id = $1 AND person_id = $2 AND kind = 'channel'
             AND state IN ('on', 'off')",
            chat.id,
            chat.person.id
        );
        let same = own
            .readable::<Trigger>(tx)
            .await?
            .into_iter()
            .find(|channel| text::fold(&channel.text) == text::fold(&topic));
        let mut form = same.as_ref().map_or(
            TriggerForm::new(&topic, before_digests(tx.now, &chat.person)),
            Trigger::form,
        );
        let mut sources = if let TriggerSource::Feeds(sources) = form.source {
            sources
        } else {
            Vec::new()
        };
        for source in self.sources {
            if !sources.contains(&source) {
                sources.push(source);
            }
            if sources.len() > MAX_SOURCES {
                refuse!("channel-too-many", limit = MAX_SOURCES);
            }
        }
        (form.source, form.schedule) = (
            TriggerSource::Feeds(sources),
            self.schedule.unwrap_or(form.schedule),
        );
        let undo = same.as_ref().map(Trigger::restorer);
        let mut channel = match same {
            Some(mut channel) => channel.reshape(tx, form).await.map(|()| channel)?,
            None => Trigger::create(tx, chat, TriggerKind::Channel, form).await?,
        };
        if let Some(receipt) = channel.confirm(tx, chat, None, undo).await? {
            chat.send(tx, receipt).await?;
        }
        Ok(channel)
    }
}

fn before_digests(now: Timestamp, person: &Person) -> Schedule {
    let mut times: Vec<NaiveTime> = person
        .notification_prefs
        .digests
        .iter()
        .map(|time| *time - chrono::TimeDelta::minutes(30))
        .collect();
    times.sort();
    Schedule::Calendar {
        days: ScheduleDays::Every {
            days: 1,
            from: now.local(person.zone).date_naive(),
        },
        times,
    }
}

/// Those that the editor kept: the latest collection first, and each in its rank.
pub async fn headlines(
    conn: &mut Conn,
    channel: TriggerId,
    page: i64,
) -> Result<(ListPage, Vec<Headline>)> {
    let page = ListPage::of(
        page,
        sql!(
            "SELECT count(rank) FROM headlines WHERE trigger_id = $1",
            channel
        )
        .value(conn)
        .await?,
    );
    const ROWS: &str = "SELECT * FROM headlines WHERE trigger_id = $1 AND rank IS NOT NULL
        ORDER BY task_id DESC, rank LIMIT $2 OFFSET $3";
    Ok((
        page,
        sql!(ROWS, channel, ListPage::SIZE, page.offset())
            .all(conn)
            .await?,
    ))
}

/// Keeps these of a collection's headlines, in this order, and drops the rest. Returns those kept.
pub async fn rank(tx: &mut Tx, collection: TaskId, numbers: &[i64]) -> Result<Vec<Headline>> {
    sql!(
        "UPDATE headlines SET rank = NULL WHERE task_id = $1",
        collection
    )
    .run(tx)
    .await?;
    let mut kept = Vec::new();
    for (rank, number) in (1i64..).zip(numbers).take(collect::MAX_NEW * 2) {
        const UPDATE: &str = "UPDATE headlines SET rank = $3 WHERE task_id = $1 AND number = $2
            AND rank IS NULL RETURNING title, url";
        kept.extend(sql!(UPDATE, collection, *number, rank).optional(tx).await?);
    }
    if kept.is_empty() && !numbers.is_empty() {
        refuse!(
            "tool-arguments",
            cause = "none of these is the number of a headline"
        );
    }
    Ok(kept)
}

impl Headline {
    pub fn markdown(&self) -> String {
        format!("• {}", text::link(&self.title, &self.url))
    }
}
