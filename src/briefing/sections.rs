//! What goes into a digest. Gathering an item marks it, so it appears in exactly one.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    accounting::money,
    attention::Chat,
    decisions::{Decision, DecisionKind, list},
    display::{
        card::{self, Button, ListPage},
        rich::RichText,
    },
    fleet::{census::Census, runs::RunFilter},
    run::usage,
    store::{
        Conn, Tx,
        ids::{DecisionId, DigestId, PersonId, TriggerId},
    },
    team::Person,
    text,
    time::clock::{DAY, Timestamp},
    triggers::channel::Headline,
    wording::locale::{Arg, Language},
    work::reported,
};

const MAX_NOTICES: usize = 25;
const MAX_WORK: usize = 8;
const MAX_CHANNELS: usize = 6;
const HEADLINES_EACH: i64 = 5;

/// Markdown, in the person's language.
#[derive(Default, Serialize, Deserialize)]
pub struct DigestSections {
    pub heading: String,
    /// Every section in full.
    pub plain: String,
    /// A short line for each item, to stand under the assistant's text.
    pub sources: String,
    /// They open the cards of the reviews that were held for it.
    #[serde(default)]
    pub links: Vec<Button>,
}

pub async fn count_waiting(conn: &mut Conn, person: PersonId) -> Result<i64> {
    sql!(
        "SELECT count(*) FROM notices WHERE outcome = 'waiting' AND person_id = $1",
        person
    )
    .value(conn)
    .await
}

/// When a person's last digest was.
pub async fn last_digest(conn: &mut Conn, person: PersonId) -> Result<Timestamp> {
    sql!(
        "SELECT coalesce(max(created_at), 0) FROM digests WHERE person_id = $1",
        person
    )
    .value(conn)
    .await
}

/// Unattended work that has ended, or decisions that were made, and have been in no digest.
pub async fn has_work(conn: &mut Conn, person: &Person) -> Result<bool> {
    let since = last_digest(conn, person.id).await?;
    const COUNT: &str = "SELECT count(*) FROM tasks JOIN runs ON runs.id = run_id
        WHERE undigested AND person_id = $1 AND status IN ('done', 'failed')";
    Ok(sql!(COUNT, person.id).value::<i64>(conn).await? > 0
        || list::made(conn, person, since).await? != (0, 0))
}

impl DigestSections {
    pub async fn gather(
        tx: &mut Tx,
        chat: &Chat,
        id: DigestId,
        since: Timestamp,
    ) -> Result<DigestSections> {
        let language = chat.language();
        let hour = chrono::Timelike::hour(&tx.now.local(chat.person.zone));
        let part = Arg::Raw(
            match hour {
                4..12 => "morning",
                12..17 => "afternoon",
                _ => "evening",
            }
            .into(),
        );
        let mut sections = DigestSections {
            heading: msg!("digest-heading", part = part).markdown(language),
            ..DigestSections::default()
        };
        sections.notices(tx, chat, id).await?;
        sections.link_reviews(tx, chat, id).await?;
        sections.work(tx, chat).await?;
        sections.decisions(tx, chat, since).await?;
        sections.fleet(tx, chat).await?;
        if let Some(cost) = usage::spent(tx, chat.person.id, since).await? {
            sections.plain += &format!(
                "\n\n{}",
                msg!("digest-spent", cost = cost).markdown(language)
            );
        }
        if chat.person.is_owner()
            && let Some(cost) = reported::spent(tx, since).await?
        {
            let line = msg!("digest-spent-outside", cost = money::dollars(cost));
            sections.plain += &format!("\n\n{}", line.markdown(language));
        }
        sections.headlines(tx, chat, id).await?;
        Ok(sections)
    }

    /// Each item is its full form and its short one.
    fn add(
        &mut self,
        title: String,
        items: Vec<(String, String)>,
        total: usize,
        language: Language,
    ) {
        if !items.is_empty() {
            let more = (total > items.len())
                .then(|| msg!("and-more", count = total - items.len()).markdown(language));
            let (full, short): (Vec<_>, Vec<_>) = items
                .into_iter()
                .chain(more.map(|more| (more.clone(), more)))
                .unzip();
            self.plain += &format!("\n\n{title}\n{}", full.join("\n"));
            self.sources += &format!("\n{}", short.join("\n"));
        }
    }

    /// It reads the same in full and under the assistant's text.
    fn add_line(&mut self, line: &str) {
        self.plain += &format!("\n\n{line}");
        self.sources += &format!("\n{line}");
    }

    async fn notices(&mut self, tx: &mut Tx, chat: &Chat, id: DigestId) -> Result<()> {
        // What was urgent comes first.
        const FIRST: &str = "SELECT text, count FROM notices WHERE outcome = 'waiting'
            AND person_id = $1 ORDER BY reason = 'digest', id LIMIT $2";
        let shown: Vec<(String, i64)> = sql!(FIRST, chat.person.id, MAX_NOTICES as i64)
            .all(tx)
            .await?;
        const ALL: &str = "UPDATE notices SET outcome = 'digested', digest_id = $2, chat_id = $3,
            unread = TRUE WHERE outcome = 'waiting' AND person_id = $1";
        let total = sql!(ALL, chat.person.id, id, chat.id).run(tx).await?;
        let item = |(text, count): (String, i64)| {
            let link = RichText::from_markdown(&text)
                .links()
                .next()
                .map(|url| format!(" {}", text::link("↗", url.as_str())))
                .unwrap_or_default();
            let line = |limit| {
                format!(
                    "• {}{}{link}",
                    card::gist(&text, limit),
                    if count > 1 {
                        format!(" ×{count}")
                    } else {
                        String::new()
                    }
                )
            };
            (line(400), line(100))
        };
        self.add(
            msg!("digest-notices").markdown(chat.language()),
            shown.into_iter().map(item).collect(),
            total as usize,
            chat.language(),
        );
        Ok(())
    }

    async fn link_reviews(&mut self, tx: &mut Tx, chat: &Chat, id: DigestId) -> Result<()> {
        const HELD: &str = "SELECT id FROM decisions WHERE status = 'pending' AND kind = $3
            AND id IN (SELECT decision_id FROM notices WHERE person_id = $1 AND digest_id = $2)
            ORDER BY tier DESC, place, id";
        let held: Vec<DecisionId> = sql!(HELD, chat.person.id, id, DecisionKind::Review)
            .column(tx)
            .await?;
        let language = chat.language();
        for id in held.iter().take(ListPage::SIZE as usize) {
            self.links
                .push(Decision::load(tx, *id).await?.named_link(language));
        }
        self.links.extend(
            (held.len() as i64 > ListPage::SIZE)
                .then(|| language.link(msg!("button-queue"), "decisions".into())),
        );
        Ok(())
    }

    /// The runs of one trigger make one line.
    async fn work(&mut self, tx: &mut Tx, chat: &Chat) -> Result<()> {
        const TOTALS: &str = "SELECT title, count(*), count(CASE
            WHEN status = 'failed' THEN 1 END) FROM tasks JOIN runs ON runs.id = run_id
                      WHERE undigested AND person_id = $1 AND status IN ('done', 'failed')
                      GROUP BY title ORDER BY 3 DESC, min(tasks.id)";
        let rows: Vec<(String, i64, i64)> = sql!(TOTALS, chat.person.id).all(tx).await?;
        const ENDED: &str = "UPDATE tasks SET undigested = FALSE
            WHERE undigested AND person_id = $1
                     AND (SELECT status FROM runs WHERE runs.id = run_id) IN ('done', 'failed',
                     'cancelled')";
        sql!(ENDED, chat.person.id).run(tx).await?;
        let item = |(title, runs, failed): &(String, i64, i64)| {
            let line = msg!(
                "digest-work-row",
                title = title,
                runs = *runs,
                failed = *failed
            )
            .markdown(chat.language());
            (line.clone(), line)
        };
        self.add(
            msg!("digest-work").markdown(chat.language()),
            rows.iter().take(MAX_WORK).map(item).collect(),
            rows.len(),
            chat.language(),
        );
        Ok(())
    }

    async fn decisions(&mut self, tx: &mut Tx, chat: &Chat, since: Timestamp) -> Result<()> {
        let (approved, rejected) = list::made(tx, &chat.person, since).await?;
        let counts = list::counts(tx, &chat.person).await?;
        let left = counts.waiting + counts.snoozed;
        if approved + rejected + left > 0 {
            let mut line = msg!(
                "digest-decisions",
                approved = approved,
                rejected = rejected,
                left = left
            )
            .markdown(chat.language());
            let proposals = crate::knowledge::Proposal::count_waiting(tx, &chat.person).await?;
            line.extend((proposals > 0).then(|| {
                format!(
                    "\n{}",
                    msg!("digest-proposals", count = proposals).markdown(chat.language())
                )
            }));
            self.add_line(&line);
        }
        Ok(())
    }

    /// It adds a line to an owner's digest, and is no reason for one.
    async fn fleet(&mut self, tx: &mut Tx, chat: &Chat) -> Result<()> {
        let census = Census::take(tx).await?;
        if chat.person.is_owner() && census.deployed().count() > 1 {
            let states = census
                .states()
                .into_iter()
                .map(|(state, count)| state.counted(count))
                .collect::<Vec<_>>();
            let failed = RunFilter::Failed.count(tx).await?;
            let line =
                msg!("digest-fleet", states = states, failed = failed).markdown(chat.language());
            self.add_line(&line);
        }
        Ok(())
    }

    async fn headlines(&mut self, tx: &mut Tx, chat: &Chat, id: DigestId) -> Result<()> {
        const CHANNELS: &str = "SELECT id, text FROM triggers
            WHERE person_id = $1 AND state = 'on' AND kind = 'channel' ORDER BY id";
        let mut shown = 0;
        let mut told = HashSet::new();
        for (channel, topic) in sql!(CHANNELS, chat.person.id)
            .all::<(TriggerId, String)>(tx)
            .await?
        {
            const TAKE: &str = "UPDATE headlines SET digest_id = $digest_id
                WHERE id IN ( SELECT id FROM headlines WHERE trigger_id = $trigger_id
                AND created_at > $since AND rank IS NOT NULL AND digest_id IS NULL
                ORDER BY rank, task_id DESC LIMIT $limit) RETURNING rank, title, url";
            let mut rows: Vec<(i64, String, String)> = sql!(
                TAKE,
                trigger_id = channel,
                since = tx.now - DAY,
                digest_id = id,
                limit = HEADLINES_EACH
            )
            .all(tx)
            .await?;
            rows.sort();
            rows.retain(|(_, title, url)| told.insert((title.clone(), url.clone())));
            shown += usize::from(!rows.is_empty());
            let items: Vec<_> = rows
                .into_iter()
                .map(|(_, title, url)| Headline { title, url }.markdown())
                .map(|line| (line.clone(), line))
                .collect();
            self.add(
                format!("**{}**", text::escape(&topic)),
                items,
                0,
                chat.language(),
            );
            if shown == MAX_CHANNELS {
                break;
            }
        }
        Ok(())
    }
}
