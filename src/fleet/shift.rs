//! Who is on duty. It is a label, and not a calendar.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    accounting::audit::AuditAction,
    attention::{Chat, Notice},
    decisions::{Decision, list::QueueView},
    store::{Conn, Tx, facts::Fact, ids::PersonId},
    team::{NoticeTopic, Person},
    text,
    time::clock::Timestamp,
};

#[derive(Serialize, Deserialize)]
pub struct Shift {
    pub person: PersonId,
    pub note: String,
    pub since: Timestamp,
}

impl Shift {
    pub async fn current(conn: &mut Conn) -> Result<Option<Shift>> {
        Fact::Shift.get(conn).await
    }

    /// An agent's owner, else whoever is on duty, else the first owner.
    pub async fn answering_for(conn: &mut Conn, owner: Option<PersonId>) -> Result<Option<Person>> {
        let purpose = Shift::current(conn).await?.map(|shift| shift.person);
        let mut owners = Person::owners(conn).await?;
        owners.sort_by_key(|person| (Some(person.id) != owner, Some(person.id) != purpose));
        Ok(owners.into_iter().next())
    }

    /// An owner's name, `#id` or "me", and then the note.
    pub async fn read<'a>(
        conn: &mut Conn,
        by: &Person,
        typed: &'a str,
    ) -> Result<(Person, &'a str)> {
        let (name, note) = text::first_word(typed);
        let name = name.trim_end_matches([':', ',']);
        let to = match name.strip_prefix('#').and_then(|id| id.parse().ok()) {
            _ if text::matches_any("me|я", &text::fold(name)) => by.clone(),
            Some(id) => by.colleague(conn, PersonId(id)).await?,
            None => Person::owner_named(conn, name).await?,
        };
        to.must_be_owner()?;
        Ok((to, note))
    }

    /// What waited for whoever was on duty, and for the one who hands over, now waits for `to`.
    pub async fn hand_over(tx: &mut Tx, by: &Chat, to: Person, note: &str) -> Result<()> {
        for from in Shift::current(tx)
            .await?
            .map(|shift| shift.person)
            .into_iter()
            .chain([by.person.id])
        {
            Decision::pass_on(tx, from, to.id).await?;
        }
        let note = text::line(note, 500);
        by.actor()
            .did(tx, AuditAction::HandedOver, &format!("{} {note}", to.name))
            .await?;
        let since = tx.now;
        Fact::Shift
            .set(
                tx,
                Shift {
                    person: to.id,
                    note: note.clone(),
                    since,
                },
            )
            .await?;
        if to.id == by.person.id {
            return Ok(());
        }
        let language = to.language;
        let (page, entries) = QueueView::Waiting.page(tx, &to, "", 1).await?;
        let card = language.card(msg!(
            "shift-handed",
            name = &by.person.name,
            note = note,
            count = page.total
        ));
        let card = entries.iter().fold(card, |card, entry| {
            card.line(super::views::entry_line(entry, language))
        });
        let card = card.row([language.link(msg!("button-queue"), "decisions".into())]);
        let chat = Chat::home(tx, to).await?;
        Notice::new(NoticeTopic::Question, card)
            .raise(tx, &chat)
            .await
            .map(drop)
    }
}
