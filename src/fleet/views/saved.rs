//! The views that a person has saved under a name.

use anyhow::Result;

use super::{FleetAction, FleetView, ViewContext};
use crate::{
    display::card::{Button, Card},
    store::{Conn, Json, Tx, ids::PersonId},
    text,
};

const MAX_SAVED: usize = 20;

impl FleetView {
    pub async fn saved(conn: &mut Conn, person: PersonId) -> Result<Vec<(String, FleetView)>> {
        let rows = sql!(
            "SELECT name, view FROM saved_views WHERE person_id = $1 ORDER BY name",
            person
        )
        .all(conn)
        .await?;
        Ok(rows
            .into_iter()
            .map(|(name, Json(view))| (name, view))
            .collect())
    }

    pub async fn save(&self, tx: &mut Tx, person: PersonId, name: &str) -> Result<()> {
        if FleetView::saved(tx, person).await?.len() >= MAX_SAVED {
            refuse!("views-too-many", limit = MAX_SAVED);
        }
        const UPSERT: &str = "INSERT INTO saved_views (person_id, name, view) VALUES ($1, $2, $3)
            ON CONFLICT (person_id, name) DO UPDATE SET view = $3";
        sql!(UPSERT, person, text::line(name, 30), Json(self))
            .run(tx)
            .await
            .map(drop)
    }

    pub async fn unsave(tx: &mut Tx, person: PersonId, name: &str) -> Result<()> {
        sql!(
            "DELETE FROM saved_views WHERE person_id = $1 AND name = $2",
            person,
            name
        )
        .run(tx)
        .await
        .map(drop)
    }
}

impl ViewContext<'_> {
    /// The person's saved views that are like this one, and a button that saves or drops it.
    pub(super) async fn with_saved(&mut self, card: Card, view: FleetView) -> Result<Card> {
        let mut saved = FleetView::saved(self.conn, self.person.id).await?;
        saved.retain(|(_, other)| std::mem::discriminant(other) == std::mem::discriminant(&view));
        let keep = match saved.iter().find(|(_, other)| *other == view) {
            Some((name, _)) => self.button(
                msg!("button-unsave-view"),
                FleetAction::Unsave {
                    name: name.clone(),
                    view: view.clone(),
                },
            ),
            None => self.button(
                msg!("button-save-view"),
                FleetAction::Save { view: view.clone() },
            ),
        };
        let card = card.rows_of(
            3,
            saved.iter().map(|(name, other)| {
                Button::new(format!("★ {name}"), other).current(*other == view)
            }),
        );
        Ok(card.row([keep, self.back(FleetView::Overview)]))
    }
}
